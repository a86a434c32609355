! Problems and tables from files. The options 'columns', 'header', 'separator' and 'encoding' say
! how to read them.
module lehr_files
    use, intrinsic :: ieee_exceptions
    use lehr_c
    use lehr_settings, only: lehr_options, take
    use lehr_results, only: lehr_result
    use lehr_solving, only: solve_and_free
    implicit none
    private
    public :: solve_file, open_tour, read_table, c_table_free
    public :: maxcut, ising, qubo, tsp, hamilton, qap, constrained

    enum, bind(c) ! the first three are lehr_spin_kind
        enumerator :: maxcut, ising, qubo, tsp, hamilton, qap, constrained
    end enum

    type, bind(c) :: c_reading
        type(c_ptr) :: format, columns, header, separator, encoding
    end type

    ! What a c_reading points to.
    type :: reading_words
        type(c_string) :: format, columns, header, separator, encoding
    end type

    abstract interface
        type(c_ptr) function reader(path, reading, error) bind(c)
            import
            character(kind=c_char), intent(in) :: path(*)
            type(c_reading), intent(in) :: reading
            type(c_error), intent(inout) :: error
        end function
    end interface
    procedure(reader), bind(c, name='lehr_tsp_read_as') :: c_tsp_read
    procedure(reader), bind(c, name='lehr_hamilton_read_as') :: c_hamilton_read
    procedure(reader), bind(c, name='lehr_qap_read_as') :: c_qap_read
    procedure(reader), bind(c, name='lehr_table_read_as') :: c_table_read

    interface
        type(c_ptr) function c_read_spins(kind, path, reading, number, error) &
            bind(c, name='lehr_read_spins_as')
            import
            integer(c_int), value :: kind, number
            character(kind=c_char), intent(in) :: path(*)
            type(c_reading), intent(in) :: reading
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_constrained_read(path, format, error) &
            bind(c, name='lehr_constrained_read')
            import
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), value :: format
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_tsp_open(problem, first, last, error) &
            bind(c, name='lehr_tsp_open')
            import
            type(c_ptr), value :: problem
            integer(c_int32_t), intent(in), optional :: first, last
            type(c_error), intent(inout) :: error
        end function
        subroutine c_table_free(table) bind(c, name='lehr_table_free')
            import
            type(c_ptr), value :: table
        end subroutine
    end interface

contains

    type(c_reading) function take_reading(options, words) result(reading)
        type(lehr_options), intent(inout) :: options
        type(reading_words), target, intent(inout) :: words
        call take(options, 'columns', words%columns%letters)
        call take(options, 'header', words%header%letters)
        call take(options, 'separator', words%separator%letters)
        call take(options, 'encoding', words%encoding%letters)
        reading = c_reading(address_of(words%format%letters), address_of(words%columns%letters), &
                            address_of(words%header%letters), &
                            address_of(words%separator%letters), address_of(words%encoding%letters))
    end function

    ! Leaves in `options` those that are for the solve.
    type(c_ptr) function read_table(path, options, error)
        character(*), intent(in) :: path
        type(lehr_options), intent(inout) :: options
        type(c_error), intent(inout) :: error
        type(reading_words), target :: words
        read_table = c_table_read(trim(path)//c_null_char, take_reading(options, words), error)
    end function

    ! Makes a tour a path, if any of the last three asks for that. Their numbers exceed the
    ! library's by `origin`.
    subroutine open_tour(problem, origin, error, open, first, last)
        type(c_ptr), intent(in) :: problem
        integer, intent(in) :: origin
        type(c_error), intent(inout) :: error
        logical, intent(in), optional :: open
        integer, intent(in), optional :: first, last
        integer(c_int32_t), allocatable :: c_first, c_last ! absent unless allocated
        logical :: wanted
        wanted = present(first) .or. present(last)
        if (present(open)) wanted = wanted .or. open
        if (present(first)) c_first = first - origin
        if (present(last)) c_last = last - origin
        if (wanted .and. error%status == lehr_ok) &
            error%status = c_tsp_open(problem, c_first, c_last, error)
    end subroutine

    ! `number` picks one of the problems in an OR-Library file, and the rest are for open_tour.
    subroutine solve_file(kind, path, format, options, found, number, open, first, last)
        integer(c_int), intent(in) :: kind
        character(*), intent(in) :: path
        character(*), intent(in), optional :: format
        type(lehr_options), intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        integer, intent(in), optional :: number, first, last
        logical, intent(in), optional :: open
        character(:), allocatable :: name
        type(reading_words), target :: words
        type(lehr_options) :: rest
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        integer :: chosen
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        if (present(options)) rest = options
        call to_c(format, words%format%letters)
        name = trim(path)//c_null_char
        chosen = 0
        if (present(number)) chosen = number
        select case (kind)
        case (tsp)
            problem = c_tsp_read(name, take_reading(rest, words), error)
            call open_tour(problem, 0, error, open, first, last)
        case (hamilton)
            problem = c_hamilton_read(name, take_reading(rest, words), error)
        case (qap)
            problem = c_qap_read(name, take_reading(rest, words), error)
        case (constrained)
            problem = c_constrained_read(name, address_of(words%format%letters), error)
        case default
            problem = c_read_spins(kind, name, take_reading(rest, words), chosen, error)
        end select
        if (kind == constrained) then
            call solve_and_free(problem, error, rest, found)
        else
            call solve_and_free(problem, error, rest, found, 0)
        end if
        call ieee_set_status(callers)
    end subroutine
end module
