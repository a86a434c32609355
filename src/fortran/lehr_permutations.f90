! Tours, cycles, assignments and queens. Solutions count from 1, or as their file does.
module lehr_permutations
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result
    use lehr_solving, only: solve_and_free
    use lehr_files, only: solve_file, open_tour, tsp, hamilton, qap
    implicit none
    private
    public :: lehr_tsp, lehr_tsp_matrix, lehr_hamilton, lehr_qap, lehr_queens

    interface lehr_tsp
        module procedure tsp_coordinates, tsp_file
    end interface
    interface lehr_hamilton
        module procedure hamilton_edges, hamilton_file
    end interface
    interface lehr_qap
        module procedure qap_matrices, qap_file
    end interface

    interface
        type(c_ptr) function c_tsp_coordinates(coordinates, cities, dimensions, metric, error) &
            bind(c, name='lehr_tsp_coordinates')
            import
            real(c_double), intent(in) :: coordinates(*)
            integer(c_size_t), value :: cities, dimensions
            character(kind=c_char), intent(in), optional :: metric(*)
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_tsp_matrix(distances, cities, error) bind(c, name='lehr_tsp_matrix')
            import
            real(c_double), intent(in) :: distances(*)
            integer(c_size_t), value :: cities
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_hamilton(ends, edges, nodes, error) bind(c, name='lehr_hamilton')
            import
            integer(c_int32_t), intent(in) :: ends(*)
            integer(c_size_t), value :: edges, nodes
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_fix_edges(problem, ends, edges, error) &
            bind(c, name='lehr_tour_fix_edges')
            import
            type(c_ptr), value :: problem
            integer(c_int32_t), intent(in) :: ends(*)
            integer(c_size_t), value :: edges
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_qap(flow, distance, n, error) bind(c, name='lehr_qap')
            import
            real(c_double), intent(in) :: flow(*), distance(*)
            integer(c_size_t), value :: n
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_queens(n, first, error) bind(c, name='lehr_queens')
            import
            integer(c_size_t), value :: n
            integer(c_int), value :: first
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    ! City k is at coordinates(:, k), which has 2 or 3 values.
    type(lehr_result) function tsp_coordinates(coordinates, options, metric, fixed_edges, open, &
                                               first, last) result(found)
        real(real64), intent(in) :: coordinates(:, :)
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: metric
        integer, intent(in), optional :: fixed_edges(:, :)
        logical, intent(in), optional :: open
        integer, intent(in), optional :: first, last
        character(kind=c_char), allocatable :: named(:)
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call to_c(metric, named)
        call require_finite(error, 'coordinates', coordinates)
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_tsp_coordinates(coordinates, size(coordinates, 2, c_size_t), &
                                        size(coordinates, 1, c_size_t), named, error)
        call open_cities(problem, size(coordinates, 2), error, open, first, last)
        call solve_tour(problem, size(coordinates, 2), fixed_edges, error, options, found)
        call ieee_set_status(callers)
    end function

    ! distances(i, j) is the cost of going from i to j.
    type(lehr_result) function lehr_tsp_matrix(distances, options, fixed_edges, open, first, last) &
        result(found)
        real(real64), intent(in) :: distances(:, :)
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: fixed_edges(:, :)
        logical, intent(in), optional :: open
        integer, intent(in), optional :: first, last
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        integer :: i, j
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call require_size(error, 'size(distances, 2)', size(distances, 2), size(distances, 1))
        do j = 1, size(distances, 2)
            do i = 1, size(distances, 1)
                if (i == j .or. distances(i, j) > -infinity) cycle ! infinity forbids an edge
                call refuse_value(error, 'distances', [i, j], distances(i, j))
            end do
            if (error%status /= lehr_ok) exit
        end do
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_tsp_matrix(transpose(distances), size(distances, 1, c_size_t), error)
        call open_cities(problem, size(distances, 1), error, open, first, last)
        call solve_tour(problem, size(distances, 1), fixed_edges, error, options, found)
        call ieee_set_status(callers)
    end function

    type(lehr_result) function hamilton_edges(n, edges, options, fixed_edges) result(found)
        integer, intent(in) :: n, edges(:, :)
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: fixed_edges(:, :)
        type(c_error) :: error
        type(c_ptr) :: problem
        call require_pairs(error, 'edges', edges, n)
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_hamilton(edges - 1, size(edges, 2, c_size_t), int(n, c_size_t), error)
        call solve_tour(problem, n, fixed_edges, error, options, found)
    end function

    ! Checks here, so that the message counts from 1 as the caller does.
    subroutine require_city(error, name, city, n)
        type(c_error), intent(inout) :: error
        character(*), intent(in) :: name
        integer, intent(in) :: city, n
        character(200) :: message
        if (city >= 1 .and. city <= n) return
        write (message, '(a, " must be from 1 to ", i0, ", not ", i0)') name, n, city
        call fail(error, lehr_error_input, message)
    end subroutine

    subroutine open_cities(problem, n, error, open, first, last)
        type(c_ptr), intent(in) :: problem
        integer, intent(in) :: n
        type(c_error), intent(inout) :: error
        logical, intent(in), optional :: open
        integer, intent(in), optional :: first, last
        if (present(first)) call require_city(error, 'first', first, n)
        if (present(last)) call require_city(error, 'last', last, n)
        call open_tour(problem, 1, error, open, first, last)
    end subroutine

    subroutine solve_tour(problem, n, fixed_edges, error, options, found)
        type(c_ptr), intent(in) :: problem
        integer, intent(in) :: n
        integer, intent(in), optional :: fixed_edges(:, :)
        type(c_error), intent(inout) :: error
        type(lehr_options), intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        if (present(fixed_edges)) then
            call require_pairs(error, 'fixed_edges', fixed_edges, n)
            if (error%status == lehr_ok) error%status = &
                c_fix_edges(problem, fixed_edges - 1, size(fixed_edges, 2, c_size_t), error)
        end if
        call solve_and_free(problem, error, options, found, 1)
    end subroutine

    type(lehr_result) function tsp_file(path, options, format, open, first, last) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        logical, intent(in), optional :: open
        integer, intent(in), optional :: first, last
        call solve_file(tsp, path, format, options, found, open=open, first=first, last=last)
    end function

    type(lehr_result) function hamilton_file(path, options, format) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        call solve_file(hamilton, path, format, options, found)
    end function

    ! Minimises sum(flow * distance(p, p)) over permutations p.
    type(lehr_result) function qap_matrices(flow, distance, options) result(found)
        real(real64), intent(in) :: flow(:, :), distance(:, :)
        type(lehr_options), intent(in), optional :: options
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call require_size(error, 'size(flow, 2)', size(flow, 2), size(flow, 1))
        call require_size(error, 'size(distance, 1)', size(distance, 1), size(flow, 1))
        call require_size(error, 'size(distance, 2)', size(distance, 2), size(flow, 1))
        call require_finite(error, 'flow', flow)
        call require_finite(error, 'distance', distance)
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_qap(transpose(flow), transpose(distance), size(flow, 1, c_size_t), error)
        call solve_and_free(problem, error, options, found, 1)
        call ieee_set_status(callers)
    end function

    type(lehr_result) function qap_file(path, options) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        call solve_file(qap, path, options=options, found=found)
    end function

    ! The solution is each row's column.
    type(lehr_result) function lehr_queens(n, options) result(found)
        integer, intent(in) :: n
        type(lehr_options), intent(in), optional :: options
        type(c_error) :: error
        call solve_and_free(c_queens(int(max(n, 0), c_size_t), 1, error), error, options, found, 0)
    end function
end module
