! States of one's own, with allocatable parts, in each form of move.
module move_cases
    use checks
    implicit none
    integer, parameter :: shuffled(*) = [4, 8, 1, 6, 10, 2, 9, 3, 7, 5]

    type, extends(lehr_simple_state) :: simple
        integer, allocatable :: order(:)
    contains
        procedure :: evaluate => penalized, perturb, violations
    end type

    type, extends(lehr_incremental_state) :: noting
        integer, allocatable :: order(:)
        integer :: pair(2) = 1
    contains
        procedure :: evaluate, propose, commit => swap, save, load
    end type

    type, extends(noting) :: undoing
    contains
        procedure :: propose => make, commit => keep, undo => take_back, initialize
    end type
contains
    real(real64) function disorder(order)
        integer, intent(in) :: order(:)
        integer :: k
        disorder = sum(abs(order - [(k, k=1, size(order))]))
    end function

    real(real64) function penalized(self)
        class(simple), intent(in) :: self
        penalized = disorder(self%order) + 1.5d0*self%violations()
    end function

    integer function violations(self)
        class(simple), intent(in) :: self
        violations = merge(1, 0, self%order(1) == 1)
    end function

    subroutine perturb(self, step)
        class(simple), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
        integer :: i, j
        i = step%pick(size(self%order))
        j = 1 + int(step%uniform()*size(self%order))
        step%no_move = i == j
        if (i /= j) self%order([i, j]) = self%order([j, i])
    end subroutine

    real(real64) function evaluate(self)
        class(noting), intent(in) :: self
        evaluate = disorder(self%order)
    end function

    real(real64) function propose(self, step)
        class(noting), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
        self%pair(1) = step%pick(size(self%order))
        self%pair(2) = step%pick(size(self%order))
        associate (items => self%order(self%pair))
            propose = sum(abs(items - self%pair(2:1:-1)) - abs(items - self%pair))
        end associate
    end function

    subroutine swap(self)
        class(noting), intent(inout) :: self
        integer :: first
        first = self%order(self%pair(1))
        self%order(self%pair(1)) = self%order(self%pair(2))
        self%order(self%pair(2)) = first
    end subroutine

    subroutine save(self, bytes)
        class(noting), intent(in) :: self
        integer(int8), allocatable, intent(out) :: bytes(:)
        bytes = transfer(self%order, [0_int8])
    end subroutine

    subroutine load(self, bytes)
        class(noting), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        self%order = transfer(bytes, self%order)
    end subroutine

    real(real64) function make(self, step)
        class(undoing), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
        make = propose(self, step)
        call swap(self)
    end function

    subroutine keep(self)
        class(undoing), intent(inout) :: self
    end subroutine

    subroutine take_back(self)
        class(undoing), intent(inout) :: self
        call swap(self)
    end subroutine

    subroutine initialize(self, step)
        class(undoing), intent(inout) :: self
        type(lehr_step), intent(inout) :: step
        call check(step%chain >= 1 .and. abs(step%normal()) < 9, 'the step')
        self%order = cshift(shuffled, step%chain)
    end subroutine

    function order_in(found)
        type(lehr_result), intent(in) :: found
        integer :: order_in(size(shuffled))
        call check(found%status == lehr_ok, found%message)
        select type (state => found%state)
        class is (noting)
            order_in = state%order
        class is (simple)
            order_in = state%order
        end select
    end function

    subroutine each_form()
        type(lehr_options) :: options
        type(lehr_result) :: found
        type(simple) :: plain
        type(noting) :: noted
        type(undoing) :: unset
        plain%order = shuffled
        noted%order = shuffled
        options = brief(20000)
        call options%set('check', .true.)
        call options%set('chains', 4)
        call options%set('threads', 2)
        found = lehr_anneal(plain, options)
        call check(all(order_in(found) == [2, 1, 3, 4, 5, 6, 7, 8, 9, 10]), 'a constraint')
        call check(found%feasible .and. found%threads == 1, 'one thread unless safe')
        found = lehr_anneal(noted, options, variables=10, thread_safe=.true.)
        call check(disorder(order_in(found)) == 0 .and. found%threads == 2, 'commit')
        found = lehr_anneal(unset, options)
        call check(disorder(order_in(found)) == 0, 'undo')
    end subroutine

    subroutine a_checkpoint()
        type(lehr_options) :: options
        type(lehr_result) :: first, again
        type(noting) :: start
        start%order = shuffled
        call options%set('steps', 50)
        call options%set('checkpoint', 'run.lehr')
        first = lehr_anneal(start, options, fingerprint='sorting')
        again = lehr_anneal(start, options, fingerprint='sorting')
        call check(all(order_in(first) == order_in(again)) .and. first%seed == again%seed, 'resume')
        again = lehr_anneal(start, options, fingerprint='other')
        call check_failure(again, lehr_error_input, 'another problem')
    end subroutine
end module

program moves
    use move_cases
    call each_form()
    call a_checkpoint()
end program
