! Functions of real variables, with or without constraints, and least squares.
module lehr_functions
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_callbacks
    use lehr_settings, only: lehr_options, take
    use lehr_results, only: lehr_result, copy_error
    use lehr_solving, only: solve
    implicit none
    private
    public :: lehr_minimize, lehr_minimize_constrained, lehr_fit, lehr_choices

    interface lehr_minimize
        module procedure minimize_function, minimize_object
    end interface

    ! The only values that a variable may take. They replace its bounds.
    type :: lehr_choices
        real(real64), allocatable :: values(:)
    end type

    ! A spec in the making, and what it will point to.
    type :: description
        type(c_function_spec) :: spec
        integer(c_int), allocatable :: kinds(:)
        type(lehr_choices), allocatable :: choices(:)
        type(callbacks) :: given
        type(c_string) :: fingerprint
        type(c_error) :: error
    end type

    enum, bind(c)
        enumerator :: variable_integer = 1, variable_log = 2, variable_categorical = 4
    end enum

    ! In the order of lehr_loss.
    character(*), parameter :: losses(*) = ['squares', 'soft_l1', 'huber  ', 'cauchy ', 'arctan ']

    type, bind(c) :: c_choices
        type(c_ptr) :: values = c_null_ptr
        integer(c_size_t) :: count = 0
    end type

    interface
        type(c_ptr) function c_function(spec, error) bind(c, name='lehr_function')
            import
            type(c_function_spec), intent(in) :: spec
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_covariance(problem, x, covariance, freedom, error) &
            bind(c, name='lehr_fit_covariance')
            import
            type(c_ptr), value :: problem, freedom
            real(c_double), intent(in) :: x(*)
            real(c_double), intent(out) :: covariance(*)
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    type(lehr_result) function minimize_function(f, lower, upper, options, gradient, whole, &
                                                 logarithmic, thread_safe, expensive, fingerprint, &
                                                 constraints, categorical, choices) result(found)
        procedure(value_function) :: f
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), categorical(:)
        logical, intent(in), optional :: thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_choices), intent(in), optional :: choices(:)
        procedure(gradient_routine), optional :: gradient
        type(lehr_constraints), intent(in), optional :: constraints
        type(description) :: made
        call describe(made, size(lower), whole, logarithmic, categorical, choices, thread_safe, &
                      expensive, fingerprint, constraints)
        made%given%value => f
        if (present(gradient)) made%given%gradient => gradient
        call search(made, lower, upper, options, found)
    end function

    type(lehr_result) function minimize_object(f, lower, upper, options, gradient, whole, &
                                               logarithmic, thread_safe, expensive, fingerprint, &
                                               constraints, categorical, choices) result(found)
        class(lehr_objective), target, intent(in) :: f
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), categorical(:)
        logical, intent(in), optional :: thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_choices), intent(in), optional :: choices(:)
        procedure(gradient_routine), optional :: gradient
        type(lehr_constraints), intent(in), optional :: constraints
        type(description) :: made
        call describe(made, size(lower), whole, logarithmic, categorical, choices, thread_safe, &
                      expensive, fingerprint, constraints)
        made%given%object => f
        if (present(gradient)) made%given%gradient => gradient
        call search(made, lower, upper, options, found)
    end function

    ! One call of `f` gives the objective and the values of all the constraints.
    type(lehr_result) function lehr_minimize_constrained(f, lower, upper, constraints, options, &
                                                         whole, logarithmic, thread_safe, &
                                                         expensive, fingerprint, categorical, &
                                                         choices) result(found)
        procedure(constrained_routine) :: f
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), categorical(:)
        logical, intent(in), optional :: thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_choices), intent(in), optional :: choices(:)
        type(lehr_constraints), intent(in) :: constraints
        type(description) :: made
        call describe(made, size(lower), whole, logarithmic, categorical, choices, thread_safe, &
                      expensive, fingerprint, constraints)
        made%given%constrained => f
        call search(made, lower, upper, options, found)
    end function

    ! Minimises the sum of squares of `count` residuals, or of a robust loss of them.
    type(lehr_result) function lehr_fit(residuals, count, lower, upper, options, whole, &
                                        logarithmic, thread_safe, expensive, fingerprint, &
                                        constraints, categorical, choices, jacobian, loss, &
                                        loss_scale) result(found)
        procedure(residual_routine) :: residuals
        integer, intent(in) :: count
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), categorical(:)
        logical, intent(in), optional :: thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_choices), intent(in), optional :: choices(:)
        type(lehr_constraints), intent(in), optional :: constraints
        procedure(jacobian_routine), optional :: jacobian
        character(*), intent(in), optional :: loss
        real(real64), intent(in), optional :: loss_scale
        type(description) :: made
        call describe(made, size(lower), whole, logarithmic, categorical, choices, thread_safe, &
                      expensive, fingerprint, constraints)
        made%given%residuals => residuals
        made%spec%residual_count = max(count, 0)
        if (present(jacobian)) made%given%jacobian => jacobian
        if (present(loss_scale)) made%spec%loss_scale = loss_scale
        if (present(loss)) made%spec%loss = findloc(losses == loss, .true., 1) - 1
        if (made%spec%loss < 0) call fail(made%error, lehr_error_usage, &
                                          'loss must be squares, soft_l1, huber, cauchy or arctan')
        call search(made, lower, upper, options, found)
    end function

    subroutine describe(made, n, whole, logarithmic, categorical, choices, thread_safe, expensive, &
                        fingerprint, constraints)
        type(description), intent(out) :: made
        integer, intent(in) :: n
        logical, intent(in), optional :: whole(:), logarithmic(:), categorical(:)
        logical, intent(in), optional :: thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_choices), intent(in), optional :: choices(:)
        type(lehr_constraints), intent(in), optional :: constraints
        allocate (made%kinds(n), source=0)
        if (present(whole)) call mark('size(whole)', whole, variable_integer)
        if (present(logarithmic)) call mark('size(logarithmic)', logarithmic, variable_log)
        if (present(categorical)) call mark('size(categorical)', categorical, variable_categorical)
        if (present(choices)) call require_size(made%error, 'size(choices)', size(choices), n)
        if (present(choices)) made%choices = choices
        if (present(thread_safe)) made%spec%thread_safe = thread_safe
        if (present(expensive)) made%spec%expensive = expensive
        if (present(constraints)) made%given%constraints = constraints
        call to_c(fingerprint, made%fingerprint%letters)
    contains
        subroutine mark(name, chosen, kind)
            character(*), intent(in) :: name
            logical, intent(in) :: chosen(:)
            integer(c_int), intent(in) :: kind
            call require_size(made%error, name, size(chosen), n)
            if (made%error%status == lehr_ok) made%kinds = made%kinds + merge(kind, 0, chosen)
        end subroutine
    end subroutine

    type(c_choices) function listed(choices)
        type(lehr_choices), target, intent(in) :: choices
        listed = c_choices()
        if (.not. allocated(choices%values)) return
        if (size(choices%values) == 0) return
        listed = c_choices(c_loc(choices%values), size(choices%values))
    end function

    integer function take_workers(options, error) result(workers)
        type(lehr_options), intent(inout) :: options
        type(c_error), intent(inout) :: error
        character(kind=c_char), allocatable :: letters(:)
        character(20) :: digits
        integer :: status
        workers = 0
        call take(options, 'workers', letters)
        if (.not. allocated(letters)) return
        write (digits, '(20a)', iostat=status) letters(:size(letters) - 1)
        if (status == 0) read (digits, '(i20)', iostat=status) workers
        if (status /= 0 .or. workers < 1) &
            call fail(error, lehr_error_usage, 'workers takes a count')
    end function

    subroutine search(made, lower, upper, options, found)
        type(description), target, intent(inout) :: made
        real(real64), contiguous, target, intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        type(c_choices), allocatable, target :: lists(:)
        type(c_string), target :: log_file
        type(lehr_options) :: rest
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        integer :: k
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        if (present(options)) rest = options
        call take(rest, 'log', log_file%letters)
        made%spec%log_file = address_of(log_file%letters)
        made%spec%workers = take_workers(rest, made%error)
        call require_size(made%error, 'size(upper)', size(upper), size(lower))
        call connect(made%given, made%spec, made%error)
        made%spec%n = size(lower)
        made%spec%lower = c_loc(lower)
        made%spec%upper = c_loc(upper)
        made%spec%kinds = c_loc(made%kinds)
        made%spec%fingerprint = address_of(made%fingerprint%letters)
        if (allocated(made%choices)) then
            lists = [(listed(made%choices(k)), k=1, size(made%choices))]
            made%spec%choices = c_loc(lists)
        end if
        problem = c_null_ptr
        if (made%error%status == lehr_ok) problem = c_function(made%spec, made%error)
        call solve(problem, made%error, rest, found)
        if (associated(made%given%residuals) .and. found%status == lehr_ok) &
            call add_covariance(problem, made%error, found)
        call c_problem_free(problem)
        call ieee_set_status(callers)
    end subroutine

    subroutine add_covariance(problem, error, found)
        type(c_ptr), intent(in) :: problem
        type(c_error), intent(inout) :: error
        type(lehr_result), intent(inout) :: found
        integer :: k
        allocate (found%covariance(size(found%x), size(found%x)))
        if (c_covariance(problem, found%x, found%covariance, c_null_ptr, error) == lehr_ok) then
            found%standard_errors = [(sqrt(found%covariance(k, k)), k=1, size(found%x))]
        else
            call copy_error(error, found)
        end if
    end subroutine
end module
