! What lehr/core.h declares, and strings on their way to and from it.
module lehr_c
    use, intrinsic :: iso_c_binding
    implicit none
    public

    ! As constants, since to compute them would set off the caller's floating-point traps.
    real(c_double), parameter :: infinity = transfer(shiftl(2047_c_int64_t, 52), 1.0_c_double)
    real(c_double), parameter :: nan = transfer(shiftl(4095_c_int64_t, 51), 1.0_c_double)

    enum, bind(c)
        enumerator :: lehr_ok, lehr_error_usage, lehr_error_input, lehr_error_memory, &
            lehr_error_system, lehr_error_objective
    end enum
    enum, bind(c)
        enumerator :: field_real, field_integer, field_flag, field_text
    end enum

    type, bind(c) :: c_error
        integer(c_int) :: status = lehr_ok
        character(kind=c_char) :: message(1020)
    end type

    type :: c_string
        character(kind=c_char), allocatable :: letters(:)
    end type

    type, bind(c) :: lehr_progress
        real(c_double) :: best, current, temperature, acceptance, seconds, fraction
        integer(c_int64_t) :: steps
    end type

    type, bind(c) :: c_field
        type(c_ptr) :: name = c_null_ptr
        integer(c_int) :: type = field_real, rank = 1
        integer(c_size_t) :: count = 0, columns = 0
        type(c_ptr) :: numbers = c_null_ptr, texts = c_null_ptr
        integer(c_int64_t) :: integer = 0
    end type

    type, bind(c) :: c_result
        real(c_double) :: objective
        type(c_ptr) :: solution
        integer(c_size_t) :: length
        type(c_ptr) :: state
        logical(c_bool) :: feasible
        integer(c_int) :: stop
        integer(c_int64_t) :: steps, seed
        real(c_double) :: seconds
        integer(c_int) :: chains, threads
        type(c_ptr) :: fields
        integer(c_size_t) :: field_count
    end type

    ! Checks values here, so that the message counts from 1 as the caller does.
    interface require_finite
        module procedure require_finite_list, require_finite_matrix
    end interface

    interface
        type(c_ptr) function c_options_new() bind(c, name='lehr_options_new')
            import
        end function
        subroutine c_options_free(options) bind(c, name='lehr_options_free')
            import
            type(c_ptr), value :: options
        end subroutine
        integer(c_int) function c_set(options, name, text, error) bind(c, name='lehr_set')
            import
            type(c_ptr), value :: options
            character(kind=c_char), intent(in) :: name(*), text(*)
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_set_list(options, name, values, count, error) &
            bind(c, name='lehr_set_list')
            import
            type(c_ptr), value :: options
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), intent(in) :: values(*)
            integer(c_size_t), value :: count
            type(c_error), intent(inout) :: error
        end function
        subroutine c_set_schedule(options, schedule, user) bind(c, name='lehr_set_schedule')
            import
            type(c_ptr), value :: options, user
            type(c_funptr), value :: schedule
        end subroutine
        subroutine c_set_progress(options, progress, user) bind(c, name='lehr_set_progress')
            import
            type(c_ptr), value :: options, user
            type(c_funptr), value :: progress
        end subroutine
        type(c_ptr) function c_solve(problem, options, error) bind(c, name='lehr_solve')
            import
            type(c_ptr), value :: problem, options
            type(c_error), intent(inout) :: error
        end function
        subroutine c_result_free(found) bind(c, name='lehr_result_free')
            import
            type(c_ptr), value :: found
        end subroutine
        subroutine c_problem_free(problem) bind(c, name='lehr_problem_free')
            import
            type(c_ptr), value :: problem
        end subroutine
        pure integer(c_size_t) function c_length(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! These are subroutines because gfortran keeps the length of a function's string in a static.

    subroutine from_c(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(address, letters, [c_length(address)])
        allocate (character(size(letters)) :: text)
        text = transfer(letters, text)
    end subroutine

    ! Without `text`, `terminated` is unallocated, and so reaches an optional C argument as NULL.
    subroutine to_c(text, terminated)
        character(*), intent(in), optional :: text
        character(kind=c_char), allocatable, intent(out) :: terminated(:)
        if (present(text)) terminated = transfer(trim(text)//c_null_char, [c_null_char])
    end subroutine

    type(c_ptr) function address_of(terminated)
        character(kind=c_char), allocatable, target, intent(in) :: terminated(:)
        address_of = c_null_ptr
        if (allocated(terminated)) address_of = c_loc(terminated)
    end function

    ! Records a failure, unless one came before.
    subroutine fail(error, status, message)
        type(c_error), intent(inout) :: error
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: message
        if (error%status /= lehr_ok) return
        error%status = status
        error%message(:len_trim(message) + 1) = transfer(trim(message)//c_null_char, [c_null_char])
    end subroutine

    subroutine require_size(error, name, found, wanted)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        integer, intent(in) :: found, wanted
        character(200) :: message
        if (found == wanted) return
        write (message, '(a, " must be ", i0, ", not ", i0)') name, wanted, found
        call fail(error, lehr_error_usage, message)
    end subroutine

    subroutine require_finite_list(error, name, values)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        real(c_double), intent(in) :: values(:)
        integer :: k
        do k = 1, size(values)
            if (abs(values(k)) < infinity) cycle
            call refuse_value(error, name, [k], values(k))
            return
        end do
    end subroutine

    subroutine require_finite_matrix(error, name, values)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        real(c_double), intent(in) :: values(:, :)
        integer :: i, j
        do j = 1, size(values, 2)
            do i = 1, size(values, 1)
                if (abs(values(i, j)) < infinity) cycle
                call refuse_value(error, name, [i, j], values(i, j))
                return
            end do
        end do
    end subroutine

    subroutine refuse_value(error, name, place, value)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        integer, intent(in) :: place(:)
        real(c_double), intent(in) :: value
        character(200) :: subscripts, message
        write (subscripts, '(*(i0, :, ", "))') place
        write (message, '(a, "(", a, ") is ", g0, ", which is not finite")') &
            name, trim(subscripts), value
        call fail(error, lehr_error_input, message)
    end subroutine

    ! Checks pairs here, so that the message counts from 1 as the caller does.
    subroutine require_pairs(error, name, pairs, most)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        integer, intent(in) :: pairs(:, :), most
        character(200) :: message
        integer :: k
        call require_size(error, 'size('//name//', 1)', size(pairs, 1), 2)
        if (error%status /= lehr_ok) return
        do k = 1, size(pairs, 2)
            if (all(pairs(:, k) >= 1 .and. pairs(:, k) <= most)) cycle
            write (message, '(a, "(:, ", i0, ") is ", i0, " and ", i0, a, i0)') &
                name, k, pairs(:, k), ', but both must be from 1 to ', most
            call fail(error, lehr_error_input, message)
            return
        end do
    end subroutine
end module
