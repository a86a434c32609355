! A result, copied out of the library so that nothing is left to free.
module lehr_results
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use lehr_c
    use lehr_states, only: lehr_state, box
    implicit none
    private
    public :: lehr_result, copy_result, copy_error, copy_failure

    type :: word
        character(:), allocatable :: text
    end type

    type :: field
        character(:), allocatable :: name
        real(real64), allocatable :: numbers(:)
        type(word), allocatable :: words(:)
    end type

    type :: lehr_result
        integer :: status = lehr_ok
        character(:), allocatable :: message ! why it failed, or else empty
        real(real64) :: objective = 0
        real(real64), allocatable :: x(:)        ! the best point of a function
        integer, allocatable :: solution(:)      ! or the best spins, tour, assignment or board
        class(lehr_state), allocatable :: state  ! or the best state of your own
        real(real64), allocatable :: standard_errors(:), covariance(:, :) ! of a fit
        logical :: feasible = .false.
        character(:), allocatable :: stop
        integer(int64) :: steps = 0, seed = 0
        real(real64) :: seconds = 0
        integer :: chains = 0, threads = 0
        type(field), allocatable :: fields(:)
    contains
        procedure :: number, numbers, text
    end type

contains

    ! A field of the JSON result, such as 'history.best'; empty if there is none.
    function numbers(self, name)
        class(lehr_result), intent(in) :: self
        character(*), intent(in) :: name
        real(real64), allocatable :: numbers(:)
        integer :: k
        allocate (numbers(0))
        do k = 1, size(self%fields)
            if (self%fields(k)%name == name) numbers = self%fields(k)%numbers
        end do
    end function

    ! NaN unless the field is one number.
    real(real64) function number(self, name)
        class(lehr_result), intent(in) :: self
        character(*), intent(in) :: name
        associate (found => self%numbers(name))
            number = nan
            if (size(found) == 1) number = found(1)
        end associate
    end function

    ! A field of text, or one item of a list of texts; empty if there is none.
    function text(self, name, item)
        class(lehr_result), intent(in) :: self
        character(*), intent(in) :: name
        integer, intent(in), optional :: item
        character(:), allocatable :: text
        integer :: k, wanted
        text = ''
        wanted = 1
        if (present(item)) wanted = item
        do k = 1, size(self%fields)
            if (self%fields(k)%name == name .and. wanted >= 1 .and. &
                wanted <= size(self%fields(k)%words)) text = self%fields(k)%words(wanted)%text
        end do
    end function

    subroutine copy_field(from, to, status)
        type(c_field), intent(in) :: from
        type(field), intent(inout) :: to
        integer, intent(out) :: status
        real(c_double), pointer :: values(:)
        type(c_ptr), pointer :: texts(:)
        integer :: k
        if (from%type == field_text) then
            call c_f_pointer(from%texts, texts, [from%count])
            allocate (to%numbers(0), to%words(from%count), stat=status)
            do k = 1, merge(size(texts), 0, status == 0)
                call from_c(texts(k), to%words(k)%text)
            end do
        else
            allocate (to%numbers(from%count), to%words(0), stat=status)
            if (status /= 0 .or. from%count == 0) return
            call c_f_pointer(from%numbers, values, [from%count])
            to%numbers(:) = values
        end if
    end subroutine

    ! With `shift`, the solution is whole numbers, and is raised by that much.
    subroutine copy_result(from, to, error, shift)
        type(c_result), intent(in) :: from
        type(lehr_result), intent(out) :: to
        type(c_error), intent(inout) :: error
        integer, intent(in), optional :: shift
        type(c_field), pointer :: fields(:)
        real(c_double), pointer :: solution(:)
        type(box), pointer :: best
        integer :: k, status
        to%message = ''
        to%objective = from%objective
        to%feasible = from%feasible
        to%steps = from%steps
        to%seed = from%seed
        to%seconds = from%seconds
        to%chains = from%chains
        to%threads = from%threads
        call c_f_pointer(from%fields, fields, [from%field_count])
        allocate (to%fields(size(fields)), to%x(merge(0_c_size_t, from%length, present(shift))), &
                  to%solution(merge(from%length, 0_c_size_t, present(shift))), stat=status)
        if (status == 0 .and. from%length > 0) then
            call c_f_pointer(from%solution, solution, [from%length])
            if (present(shift)) to%solution(:) = int(solution) + shift
            if (.not. present(shift)) to%x(:) = solution
        end if
        do k = 1, size(fields)
            if (status /= 0) exit
            associate (copy => to%fields(k))
                call from_c(fields(k)%name, copy%name)
                ! The solution may be large, and has been copied already.
                call copy_field(merge(c_field(), fields(k), copy%name == 'solution'), copy, status)
                if (status /= 0) exit
                if (copy%name == 'stop') to%stop = copy%words(1)%text
                if (copy%name == 'samples.solutions' .and. present(shift)) &
                    copy%numbers = copy%numbers + shift
            end associate
        end do
        if (status /= 0) call fail(error, lehr_error_memory, 'out of memory')
        if (.not. c_associated(from%state)) return
        call c_f_pointer(from%state, best)
        call move_alloc(best%state, to%state)
    end subroutine

    ! For a failure that has left a best solution.
    subroutine copy_error(error, to)
        type(c_error), target, intent(in) :: error
        type(lehr_result), intent(inout) :: to
        type(c_ptr) :: address
        address = c_loc(error%message) ! as an argument, gfortran would pass a length with it
        to%status = error%status
        call from_c(address, to%message)
    end subroutine

    subroutine copy_failure(error, to)
        type(c_error), target, intent(in) :: error
        type(lehr_result), intent(out) :: to
        call copy_error(error, to)
        to%objective = nan
        to%stop = ''
        allocate (to%x(0), to%solution(0), to%fields(0))
    end subroutine
end module
