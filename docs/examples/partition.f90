! Split numbers into two heaps of equal sum.
module heaps
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr
    implicit none
    integer, parameter :: numbers(*) = [814, 67, 452, 1203, 95, 731, 388, 540, 276, 919, 153, 602]

    type, extends(lehr_simple_state) :: split
        logical :: left(size(numbers)) = .false.
    contains
        procedure :: evaluate, perturb
    end type
contains
    real(real64) function evaluate(self)
        class(split), intent(in) :: self
        evaluate = abs(sum(merge(numbers, -numbers, self%left)))
    end function

    subroutine perturb(self, step)
        class(split), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
        integer :: k
        k = step%pick(size(numbers))
        self%left(k) = .not. self%left(k)
    end subroutine
end module

program partition
    use heaps
    implicit none
    type(lehr_result) :: best

    best = lehr_anneal(split(), thread_safe=.true.)
    if (best%status /= lehr_ok) error stop best%message
    print '(a, i0)', 'the heaps differ by ', nint(best%objective)
    select type (state => best%state)
    type is (split)
        print '(*(i0, :, " "))', pack(numbers, state%left .eqv. state%left(1))
    end select
end program
