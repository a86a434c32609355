! Functions, fits, options and results.
module function_cases
    use checks
    implicit none
    real(real64), parameter :: low(3) = -5, high(3) = 5, centre(3) = [1d0, -2.4d0, 0.5d0]
    real(real64), parameter :: t(4) = [0, 1, 2, 3], y(4) = [1, 3, 4, 8]
    integer :: calls = 0

    type, extends(lehr_objective) :: shifted
        real(real64), allocatable :: centre(:)
    contains
        procedure :: value
    end type
contains
    real(real64) function value(self, x)
        class(shifted), intent(in) :: self
        real(real64), intent(in) :: x(:)
        value = sum((x - self%centre)**2)
    end function

    real(real64) function bowl(x)
        real(real64), intent(in) :: x(:)
        calls = calls + 1
        bowl = sum((x - centre)**2)
    end function

    subroutine slopes(x, value, gradient)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: value, gradient(:)
        value = bowl(x)
        gradient = 2*(x - centre)
    end subroutine

    subroutine line(x, residuals)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: residuals(:)
        residuals = y - x(1) - x(2)*t
    end subroutine

    subroutine line_slopes(x, residuals, jacobian)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: residuals(:), jacobian(:, :)
        call line(x, residuals)
        jacobian(:, 1) = -1
        jacobian(:, 2) = -t
    end subroutine

    subroutine sums(x, values)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: values(:)
        values = [x(1) + x(2), x(3)]
    end subroutine

    subroutine bowl_and_sums(x, value, values)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: value, values(:)
        value = bowl(x)
        call sums(x, values)
    end subroutine

    logical function impatient(progress)
        type(lehr_progress), intent(in) :: progress
        impatient = progress%steps > 0 .and. progress%fraction < 1
    end function

    real(real64) function broken(fraction, hot, cold)
        real(real64), intent(in) :: fraction, hot, cold
        broken = merge(-7, 1, hot > cold .and. fraction == 0)
    end function

    subroutine procedures_and_objects()
        type(lehr_result) :: found, shared
        type(lehr_options) :: options
        type(shifted) :: object
        real(real64) :: wide(6)
        wide = [-5, 9, -5, 9, -5, 9]
        found = lehr_minimize(bowl, wide(::2), high, brief(2000), gradient=slopes)
        call check_objective(found, 0d0, 'a bowl')
        call check(all(abs(found%x - centre) < 1d-4), 'the centre')
        call check(found%steps == calls .and. found%stop == 'steps', 'the count of calls')
        call check(found%number('calls.gradient') > 0, 'the gradient is used')
        found = lehr_minimize(bowl, low, high, brief(2000), whole=[.false., .true., .false.])
        call check_objective(found, 0.16d0, 'a whole variable')

        object%centre = -centre
        options = brief(8000)
        call options%set('chains', 4)
        call options%set('threads', 2)
        found = lehr_minimize(object, low, high, options)
        shared = lehr_minimize(object, low, high, options, thread_safe=.true.)
        call check(found%threads == 1 .and. shared%threads == 2, 'threads only if safe')
        call check(all(found%x == shared%x) .and. all(abs(found%x + centre) < 1d-4), 'an object')
    end subroutine

    subroutine a_fit()
        type(lehr_result) :: found
        found = lehr_fit(line, 4, low(:2), high(:2), brief(500))
        call check_objective(found, 1.8d0, 'the sum of squares')
        call check(all(abs(found%x - [0.7d0, 2.2d0]) < 1d-6), 'the line')
        call check(all(abs(found%standard_errors**2 - [0.63d0, 0.18d0]) < 1d-6), 'its errors')
        found = lehr_fit(line, 4, low(:2), high(:2), brief(500), jacobian=line_slopes)
        call check(abs(found%covariance(1, 2) + 0.27d0) < 1d-6, 'its covariance')
        call check(found%number('calls.gradient') > 0, 'the Jacobian is used')
        ! Only the third residual is beyond the scale, so the other three balance its pull of 0.5.
        found = lehr_fit(line, 4, low(:2), high(:2), brief(500), loss='huber', loss_scale=0.5d0)
        call check(all(abs(found%x - [11, 32]/14d0) < 1d-4), 'a robust line'//found%message)
        call check_failure(lehr_fit(line, 4, low(:2), high(:2), loss='l1'), &
                           lehr_error_usage, 'huber')
    end subroutine

    subroutine constraints_and_lists()
        type(lehr_result) :: found
        type(lehr_constraints) :: limits
        type(lehr_choices) :: lists(3)
        limits = lehr_constraints(2, sums, lower=[0.6d0, -9d0], upper=[0.6d0, 0d0])
        found = lehr_minimize(bowl, low, high, brief(2000), constraints=limits)
        call check(found%feasible .and. all(abs(found%x - [2d0, -1.4d0, 0d0]) < 1d-3), 'both bind')
        call check(all(abs(found%numbers('constraints') - [0.6d0, 0d0]) < 1d-5), 'their values')
        found = lehr_minimize_constrained(bowl_and_sums, low, high, lehr_constraints(2), &
                                          brief(2000))
        call check(abs(found%objective - 0.25d0) < 1d-5, 'both at most 0'//found%message)
        limits%count = 3
        call check_failure(lehr_minimize(bowl, low, high, constraints=limits), lehr_error_usage, &
                           'size(constraints%lower)')
        lists(2)%values = [4d0, -2.5d0, -2d0]
        found = lehr_minimize(bowl, low, high, brief(2000), choices=lists, &
                              categorical=[.true., .false., .false.])
        call check_objective(found, 0.01d0, 'a list and a category')
    end subroutine

    subroutine a_log()
        type(lehr_result) :: found
        type(lehr_options) :: options
        options = brief(50)
        call options%set('log', 'bowl.csv')
        call options%set('workers', 4)
        calls = 0
        found = lehr_minimize(bowl, [0d0, 0d0, 0d0], [1d0, 1d0, 1d0], options, whole=low < 0)
        found = lehr_minimize(bowl, [0d0, 0d0, 0d0], [1d0, 1d0, 1d0], options, whole=low < 0)
        call check_objective(found, 6.01d0, 'a logged corner')
        call check(calls <= 8, 'nothing is evaluated twice')
    end subroutine

    subroutine options_and_fields()
        type(lehr_result) :: found
        type(lehr_options) :: options
        character(30) :: name = 'exchange', word = 'none'
        call options%set(name, word)
        call options%set('steps', 0)
        call options%set('steps', 1e3_real32)
        call options%set('seed', 2_int64**62 + 1)
        call options%set('maximize', .true.)
        call options%set('start', [-5d0, 5d0, -5d0])
        found = lehr_minimize(bowl, low, high, options)
        call check_objective(found, 36 + 7.4d0**2 + 5.5d0**2, 'the highest corner')
        call check(found%seed == 2_int64**62 + 1, 'a long seed')
        call check(found%text('exchange') == 'none' .and. found%text('absent') == '', 'texts')
        call check(all(found%numbers('at_bound') == [-1, 1, -1]), 'a list')
        call check(size(found%numbers('absent')) == 0, 'no list')

        options = lehr_options(progress=impatient)
        call options%set('time', '1m')
        found = lehr_minimize(bowl, low, high, options)
        call check(found%stop == 'cancelled', 'progress cancels')
        options = brief(5000)
        options%schedule => broken
        call options%set('moves', 'plain')
        found = lehr_maxcut(3, reshape([1, 2, 2, 3, 3, 1], [2, 3]), options=options)
        call check_failure(found, lehr_error_objective, 'the temperature -7')
    end subroutine

    subroutine mistakes()
        type(lehr_options) :: options
        call check_failure(lehr_minimize(bowl, low, high(:2)), lehr_error_usage, 'size(upper)')
        call check_failure(lehr_minimize(bowl, high, low), lehr_error_input, 'wrong order')
        call check_failure(lehr_minimize(bowl, low, high, logarithmic=low < 0), &
                           lehr_error_input, 'logarithmic')
        call check_failure(lehr_fit(line, 0, low, high), lehr_error_usage, 'count')
        call options%set('stesp', 5)
        call check_failure(lehr_minimize(bowl, low, high, options), lehr_error_usage, '"stesp"')
    end subroutine
end module

program functions
    use function_cases
    call procedures_and_objects()
    call a_fit()
    call constraints_and_lists()
    call a_log()
    call options_and_fields()
    call mistakes()
end program
