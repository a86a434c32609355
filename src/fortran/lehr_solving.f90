! The one solve that every problem goes through.
!
! The library reckons with infinities and NaN, which -ffpe-trap would take for faults, so whatever
! gives it reals masks the traps first. Each procedure must do so itself, because Fortran restores
! them when it returns.
module lehr_solving
    use, intrinsic :: ieee_exceptions
    use lehr_c
    use lehr_settings, only: lehr_options, apply
    use lehr_results, only: lehr_result, copy_result, copy_error, copy_failure
    implicit none
    private
    public :: solve, solve_and_free

contains

    ! Reports `error` if that holds a failure already. With `shift`, a solution is whole numbers,
    ! which the caller counts that much higher than the problem does.
    subroutine solve(problem, error, options, found, shift)
        type(c_ptr), intent(in) :: problem
        type(c_error), intent(inout) :: error
        type(lehr_options), target, intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        integer, intent(in), optional :: shift
        type(c_ptr) :: handle, address
        type(c_result), pointer :: answer
        type(c_error) :: copying
        type(ieee_status_type) :: callers
        integer :: start_shift
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        start_shift = 0
        if (present(shift)) start_shift = shift
        handle = c_options_new()
        if (.not. c_associated(handle)) call fail(error, lehr_error_memory, 'out of memory')
        if (error%status == lehr_ok .and. present(options)) &
            call apply(options, handle, start_shift, error)
        address = c_null_ptr
        if (error%status == lehr_ok) address = c_solve(problem, handle, error)
        if (c_associated(address)) then
            call c_f_pointer(address, answer)
            call copy_result(answer, found, copying, shift)
            if (error%status /= lehr_ok) call copy_error(error, found)
            if (copying%status /= lehr_ok) call copy_failure(copying, found)
        else
            call copy_failure(error, found)
        end if
        call c_result_free(address)
        call c_options_free(handle)
        call ieee_set_status(callers)
    end subroutine

    subroutine solve_and_free(problem, error, options, found, shift)
        type(c_ptr), intent(in) :: problem
        type(c_error), intent(inout) :: error
        type(lehr_options), target, intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        integer, intent(in), optional :: shift
        call solve(problem, error, options, found, shift)
        call c_problem_free(problem)
    end subroutine
end module
