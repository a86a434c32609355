! What the test programs share.
module checks
    use, intrinsic :: iso_fortran_env, only: int8, int64, real32, real64
    use lehr
    implicit none
contains
    subroutine check(holds, claim)
        logical, intent(in) :: holds
        character(*), intent(in) :: claim
        if (.not. holds) error stop 'failed: '//claim
    end subroutine

    subroutine check_objective(found, wanted, claim)
        type(lehr_result), intent(in) :: found
        real(real64), intent(in) :: wanted
        character(*), intent(in) :: claim
        call check(found%status == lehr_ok, claim//': '//found%message)
        call check(abs(found%objective - wanted) < 1d-8, claim)
    end subroutine

    subroutine check_failure(found, status, words)
        type(lehr_result), intent(in) :: found
        integer, intent(in) :: status
        character(*), intent(in) :: words
        call check(found%status == status .and. index(found%message, words) > 0, &
                   words//' in "'//found%message//'"')
        call check(size(found%x) + size(found%solution) == 0, 'no solution beside '//words)
    end subroutine

    type(lehr_options) function brief(steps)
        integer, intent(in) :: steps
        call brief%set('seed', 1)
        call brief%set('steps', steps)
    end function
end module
