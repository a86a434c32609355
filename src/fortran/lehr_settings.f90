! Options, as a plain value. The library checks them when a solve begins.
module lehr_settings
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    use lehr_c
    implicit none
    private
    public :: lehr_options, apply, take

    type :: setting
        character(:), allocatable :: name, text
        real(real64), allocatable :: numbers(:)
        logical :: taken = .false.
    end type

    type :: lehr_options
        ! Called about ten times a second. Returning true cancels the run.
        procedure(progress_function), pointer, nopass :: progress => null()
        ! The temperature at a fraction (0 to 1) of an anneal.
        procedure(schedule_function), pointer, nopass :: schedule => null()
        type(setting), allocatable, private :: settings(:)
    contains
        generic :: set => set_text, set_switch, set_int32, set_int64, set_real32, set_real64, &
            set_integers, set_reals
        procedure, private :: set_text, set_switch, set_int32, set_int64, set_real32, set_real64, &
            set_integers, set_reals
    end type

    abstract interface
        logical function progress_function(progress)
            import
            type(lehr_progress), intent(in) :: progress
        end function
        real(real64) function schedule_function(fraction, hot, cold)
            import
            real(real64), intent(in) :: fraction, hot, cold
        end function
    end interface

contains

    ! The place of an empty setting of this name.
    integer function place(self, name)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        type(setting), allocatable :: longer(:)
        if (.not. allocated(self%settings)) allocate (self%settings(0))
        do place = 1, size(self%settings)
            if (self%settings(place)%name == name) exit
        end do
        if (place > size(self%settings)) then
            allocate (longer(place))
            longer(:place - 1) = self%settings
            call move_alloc(longer, self%settings)
        end if
        self%settings(place) = setting()
        self%settings(place)%name = trim(name)
    end function

    subroutine set_text(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name, value
        integer :: k
        k = place(self, name)
        self%settings(k)%text = trim(adjustl(value))
    end subroutine

    subroutine set_reals(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        real(real64), intent(in) :: value(:)
        integer :: k
        k = place(self, name)
        self%settings(k)%numbers = value
    end subroutine

    subroutine set_integers(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        integer, intent(in) :: value(:)
        call self%set(name, real(value, real64))
    end subroutine

    subroutine set_switch(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        logical, intent(in) :: value
        if (name == 'header') then
            call self%set(name, merge('yes', 'no ', value))
        else
            call self%set(name, merge('on ', 'off', value))
        end if
    end subroutine

    subroutine set_int32(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        integer(int32), intent(in) :: value
        call self%set(name, int(value, int64))
    end subroutine

    ! In digits, since a seed may have more of them than a real holds.
    subroutine set_int64(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        integer(int64), intent(in) :: value
        character(20) :: digits
        write (digits, '(i0)') value
        call self%set(name, digits)
    end subroutine

    subroutine set_real32(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        real(real32), intent(in) :: value
        call self%set(name, [real(value, real64)])
    end subroutine

    subroutine set_real64(self, name, value)
        class(lehr_options), intent(inout) :: self
        character(*), intent(in) :: name
        real(real64), intent(in) :: value
        call self%set(name, [value])
    end subroutine

    ! Removes a setting that is not for the solve itself. `terminated` is its text, if it is there.
    subroutine take(options, name, terminated)
        type(lehr_options), intent(inout) :: options
        character(*), intent(in) :: name
        character(kind=c_char), allocatable, intent(out) :: terminated(:)
        integer :: k
        if (.not. allocated(options%settings)) return
        do k = 1, size(options%settings)
            associate (given => options%settings(k))
                if (given%name /= name .or. .not. allocated(given%text)) cycle
                call to_c(given%text, terminated)
                given%taken = .true.
            end associate
        end do
    end subroutine

    logical(c_bool) function report(progress, user) bind(c, name='')
        type(lehr_progress), intent(in) :: progress
        type(c_ptr), value :: user
        type(lehr_options), pointer :: options
        call c_f_pointer(user, options)
        report = options%progress(progress)
    end function

    real(c_double) function temperature(fraction, hot, cold, user) bind(c, name='')
        real(c_double), value :: fraction, hot, cold
        type(c_ptr), value :: user
        type(lehr_options), pointer :: options
        call c_f_pointer(user, options)
        temperature = options%schedule(fraction, hot, cold)
    end function

    ! Sets the library's options. The caller numbers a solution `shift` higher than it does.
    subroutine apply(options, handle, shift, error)
        type(lehr_options), target, intent(in) :: options
        type(c_ptr), intent(in) :: handle
        integer, intent(in) :: shift
        type(c_error), intent(inout) :: error
        integer :: k, status
        if (associated(options%progress)) &
            call c_set_progress(handle, c_funloc(report), c_loc(options))
        if (associated(options%schedule)) &
            call c_set_schedule(handle, c_funloc(temperature), c_loc(options))
        if (.not. allocated(options%settings)) return
        do k = 1, size(options%settings)
            if (options%settings(k)%taken) cycle
            associate (given => options%settings(k))
                if (allocated(given%text)) then
                    status = c_set(handle, given%name//c_null_char, given%text//c_null_char, error)
                else
                    status = c_set_list(handle, given%name//c_null_char, &
                                        given%numbers - merge(shift, 0, is_start(given%name)), &
                                        size(given%numbers, kind=c_size_t), error)
                end if
            end associate
            if (status /= lehr_ok) return
        end do
    end subroutine

    logical function is_start(name)
        character(*), intent(in) :: name
        is_start = name == 'start' .or. name == 'starts'
    end function
end module
