! A problem of your own: the library's callbacks, in terms of a state's bindings.
module lehr_moves
    use, intrinsic :: iso_fortran_env, only: int8
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_states
    use lehr_results, only: lehr_result
    use lehr_solving, only: solve_and_free
    implicit none
    private
    public :: lehr_anneal

    type, bind(c) :: c_step
        type(c_ptr) :: random
        real(c_double) :: temperature
        type(c_ptr) :: user, scratch
        integer(c_int) :: chain
        logical(c_bool) :: no_move
    end type

    type, bind(c) :: c_custom_problem
        type(c_ptr) :: user
        integer(c_size_t) :: state_size = 0
        type(c_funptr) :: create, copy, destroy
        type(c_ptr) :: start = c_null_ptr
        type(c_funptr) :: initialize, evaluate
        type(c_funptr) :: perturb = c_null_funptr, propose = c_null_funptr
        type(c_funptr) :: commit = c_null_funptr, undo = c_null_funptr
        integer(c_size_t) :: scratch_size = 0
        type(c_funptr) :: violations = c_null_funptr
        integer(c_size_t) :: size = 0
        logical(c_bool) :: thread_safe = .false., reversible = .false.
        type(c_ptr) :: fingerprint
        type(c_funptr) :: save = c_null_funptr, load = c_null_funptr
    end type

    interface
        type(c_ptr) function c_custom(description, error) bind(c, name='lehr_custom')
            import
            type(c_custom_problem), intent(in) :: description
            type(c_error), intent(inout) :: error
        end function
        subroutine c_random_seed(random, seed, stream) bind(c, name='lehr_random_seed')
            import
            integer(c_int64_t), intent(out) :: random(4)
            integer(c_int64_t), value :: seed, stream
        end subroutine
    end interface

contains

    ! Every chain begins at a copy of `start`. The result's `state` is the best one.
    type(lehr_result) function lehr_anneal(start, options, variables, thread_safe, reversible, &
                                           fingerprint) result(found)
        class(lehr_state), intent(in) :: start
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: variables
        logical, intent(in), optional :: thread_safe, reversible
        character(*), intent(in), optional :: fingerprint
        character(kind=c_char), allocatable, target :: name(:)
        type(box), target :: first
        type(c_custom_problem) :: given
        type(c_error) :: error
        allocate (first%state, source=start)
        call to_c(fingerprint, name)
        given%user = c_loc(first)
        given%fingerprint = address_of(name)
        given%create = c_funloc(create)
        given%copy = c_funloc(copy)
        given%destroy = c_funloc(destroy)
        given%initialize = c_funloc(initialize)
        given%evaluate = c_funloc(evaluate)
        select type (start)
        class is (lehr_simple_state)
            given%perturb = c_funloc(perturb)
        class is (lehr_incremental_state)
            given%propose = c_funloc(propose)
            given%commit = c_funloc(commit)
            given%undo = c_funloc(undo)
        end select
        call find_overrides(start, given)
        if (present(variables)) given%size = variables
        if (present(thread_safe)) given%thread_safe = thread_safe
        if (present(reversible)) given%reversible = reversible
        call solve_and_free(c_custom(given, error), error, options, found)
    end function

    ! Asks a state of its own which of the optional bindings have been given something to do.
    subroutine find_overrides(start, given)
        class(lehr_state), intent(in) :: start
        type(c_custom_problem), intent(inout) :: given
        class(lehr_state), allocatable :: trial
        integer(int8), allocatable :: bytes(:)
        integer(c_int64_t), target :: random(4)
        type(lehr_step) :: step
        call c_random_seed(random, 0_c_int64_t, 0_c_int64_t)
        step = lehr_step(c_loc(random), 1, 1, .false.)
        allocate (trial, source=start)
        call trial%initialize(step)
        if (trial%violations() >= 0) given%violations = c_funloc(violations)
        call trial%save(bytes)
        if (allocated(bytes)) given%save = c_funloc(save)
        if (allocated(bytes)) given%load = c_funloc(load)
    end subroutine

    function unboxed(address)
        type(c_ptr), intent(in) :: address
        type(box), pointer :: unboxed
        call c_f_pointer(address, unboxed)
    end function

    type(lehr_step) function step_of(step)
        type(c_step), intent(in) :: step
        step_of = lehr_step(step%random, step%temperature, step%chain + 1, .false.)
    end function

    type(c_ptr) function create(user) bind(c, name='')
        type(c_ptr), value :: user
        type(box), pointer :: made, first
        integer :: status
        first => unboxed(user)
        create = c_null_ptr
        allocate (made, stat=status)
        if (status /= 0) return
        allocate (made%state, source=first%state, stat=status)
        if (status == 0) create = c_loc(made)
        if (status /= 0) deallocate (made)
    end function

    subroutine copy(to, from, user) bind(c, name='')
        type(c_ptr), value :: to, from, user
        type(box), pointer :: new, old
        new => unboxed(to)
        old => unboxed(from)
        ! gfortran's polymorphic assignment leaks allocatable components.
        deallocate (new%state)
        allocate (new%state, source=old%state)
    end subroutine

    subroutine destroy(address, user) bind(c, name='')
        type(c_ptr), value :: address, user
        type(box), pointer :: held
        held => unboxed(address)
        deallocate (held)
    end subroutine

    subroutine initialize(address, step) bind(c, name='')
        type(c_ptr), value :: address
        type(c_step), intent(inout) :: step
        type(box), pointer :: held
        type(lehr_step) :: own
        call copy(address, step%user, step%user)
        held => unboxed(address)
        own = step_of(step)
        call held%state%initialize(own)
    end subroutine

    real(c_double) function evaluate(address, user) bind(c, name='')
        type(c_ptr), value :: address, user
        type(box), pointer :: held
        held => unboxed(address)
        evaluate = held%state%evaluate()
    end function

    integer(c_int64_t) function violations(address, user) bind(c, name='')
        type(c_ptr), value :: address, user
        type(box), pointer :: held
        held => unboxed(address)
        violations = held%state%violations()
    end function

    subroutine perturb(address, step) bind(c, name='')
        type(c_ptr), value :: address
        type(c_step), intent(inout) :: step
        type(box), pointer :: held
        type(lehr_step) :: own
        held => unboxed(address)
        own = step_of(step)
        select type (state => held%state)
        class is (lehr_simple_state)
            call state%perturb(own)
        end select
        step%no_move = own%no_move
    end subroutine

    function incremental(address)
        type(c_ptr), intent(in) :: address
        class(lehr_incremental_state), pointer :: incremental
        type(box), pointer :: held
        held => unboxed(address)
        incremental => null()
        select type (state => held%state)
        class is (lehr_incremental_state)
            incremental => state
        end select
    end function

    real(c_double) function propose(address, step) bind(c, name='')
        type(c_ptr), value :: address
        type(c_step), intent(inout) :: step
        class(lehr_incremental_state), pointer :: state
        type(lehr_step) :: own
        state => incremental(address)
        own = step_of(step)
        propose = state%propose(own)
        step%no_move = own%no_move
    end function

    subroutine commit(address, step) bind(c, name='')
        type(c_ptr), value :: address, step
        class(lehr_incremental_state), pointer :: state
        state => incremental(address)
        call state%commit()
    end subroutine

    subroutine undo(address, step) bind(c, name='')
        type(c_ptr), value :: address, step
        class(lehr_incremental_state), pointer :: state
        state => incremental(address)
        call state%undo()
    end subroutine

    integer(c_size_t) function save(address, bytes, capacity, user) bind(c, name='')
        type(c_ptr), value :: address, user
        integer(c_size_t), value :: capacity
        integer(c_int8_t), intent(inout) :: bytes(capacity)
        integer(int8), allocatable :: saved(:)
        type(box), pointer :: held
        held => unboxed(address)
        call held%state%save(saved)
        save = size(saved, kind=c_size_t)
        if (save <= capacity) bytes(:save) = saved
    end function

    logical(c_bool) function load(address, bytes, count, user) bind(c, name='')
        type(c_ptr), value :: address, user
        integer(c_size_t), value :: count
        integer(c_int8_t), intent(in) :: bytes(count)
        type(box), pointer :: held
        held => unboxed(address)
        call held%state%load(bytes)
        load = .true.
    end function
end module
