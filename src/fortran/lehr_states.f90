! The types that a problem of your own extends, and what its moves know of their chain.
module lehr_states
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int8, real64
    implicit none
    private
    public :: lehr_step, lehr_state, lehr_simple_state, lehr_incremental_state, box

    ! Draw from it alone, and runs repeat.
    type :: lehr_step
        type(c_ptr) :: random
        real(real64) :: temperature ! 0 in the quench, and 1 while temperatures are calibrated
        integer :: chain            ! from 1
        logical :: no_move          ! set it, with the state untouched, to pass
    contains
        procedure :: uniform, normal, pick
    end type

    ! A state is copied as by assignment, so let it point to large data that never change.
    type, abstract :: lehr_state
    contains
        procedure(evaluate), deferred :: evaluate
        procedure :: initialize, violations, save, load
    end type

    type, abstract, extends(lehr_state) :: lehr_simple_state
    contains
        procedure(perturb), deferred :: perturb
    end type

    ! Either `propose` notes a move in the state and `commit` makes it, or `propose` makes it and
    ! `undo` takes it back.
    type, abstract, extends(lehr_state) :: lehr_incremental_state
    contains
        procedure(propose), deferred :: propose
        procedure :: commit => rest, undo => rest
    end type

    ! A state as the library holds it.
    type :: box
        class(lehr_state), allocatable :: state
    end type

    abstract interface
        real(real64) function evaluate(self)
            import
            class(lehr_state), intent(in) :: self
        end function
        subroutine perturb(self, step)
            import
            class(lehr_simple_state), intent(inout) :: self
            type(lehr_step), intent(inout) :: step
        end subroutine
        ! Returns the change in the objective.
        real(real64) function propose(self, step)
            import
            class(lehr_incremental_state), intent(inout) :: self
            type(lehr_step), intent(inout) :: step
        end function
    end interface

    interface
        real(c_double) function c_uniform(random) bind(c, name='lehr_random_uniform')
            import
            type(c_ptr), value :: random
        end function
        real(c_double) function c_normal(random) bind(c, name='lehr_random_normal')
            import
            type(c_ptr), value :: random
        end function
        integer(c_int32_t) function c_below(random, bound) bind(c, name='lehr_random_below')
            import
            type(c_ptr), value :: random
            integer(c_int32_t), value :: bound
        end function
    end interface

contains

    ! In [0, 1).
    real(real64) function uniform(self)
        class(lehr_step), intent(inout) :: self
        uniform = c_uniform(self%random)
    end function

    ! With mean 0 and variance 1.
    real(real64) function normal(self)
        class(lehr_step), intent(inout) :: self
        normal = c_normal(self%random)
    end function

    ! A whole number from 1 to n.
    integer function pick(self, n)
        class(lehr_step), intent(inout) :: self
        integer, intent(in) :: n
        pick = c_below(self%random, n) + 1
    end function

    ! Changes a copy of the start into a chain's own first state.
    subroutine initialize(self, step)
        class(lehr_state), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
    end subroutine

    ! The number of broken constraints; negative if the problem has none to count.
    integer function violations(self)
        class(lehr_state), intent(in) :: self
        violations = -1
    end function

    ! For checkpoints: all that moves change, as from transfer().
    subroutine save(self, bytes)
        class(lehr_state), intent(in) :: self
        integer(int8), allocatable, intent(out) :: bytes(:)
    end subroutine

    ! Puts those bytes back, into a copy of the start.
    subroutine load(self, bytes)
        class(lehr_state), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
    end subroutine

    subroutine rest(self)
        class(lehr_incremental_state), intent(inout) :: self
    end subroutine
end module
