! Max-Cut, Ising and QUBO, from pairs, from a matrix or from a file.
module lehr_spins
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result
    use lehr_solving, only: solve_and_free
    use lehr_files, only: solve_file, maxcut, ising, qubo
    implicit none
    private
    public :: lehr_maxcut, lehr_ising, lehr_qubo

    interface lehr_maxcut
        module procedure maxcut_edges, maxcut_file
    end interface
    interface lehr_ising
        module procedure ising_pairs, ising_file
    end interface
    interface lehr_qubo
        module procedure qubo_entries, qubo_matrix, qubo_file
    end interface

    abstract interface
        type(c_ptr) function constructor(n, linear, count, rows, columns, values, offset, error) &
            bind(c)
            import
            integer(c_size_t), value :: n, count
            real(c_double), intent(in), optional :: linear(*)
            integer(c_int32_t), intent(in) :: rows(*), columns(*)
            real(c_double), intent(in) :: values(*)
            real(c_double), value :: offset
            type(c_error), intent(inout) :: error
        end function
    end interface
    procedure(constructor), bind(c, name='lehr_ising') :: c_ising
    procedure(constructor), bind(c, name='lehr_qubo') :: c_qubo

    interface
        type(c_ptr) function c_maxcut(n, count, from, to, weights, error) &
            bind(c, name='lehr_maxcut')
            import
            integer(c_size_t), value :: n, count
            integer(c_int32_t), intent(in) :: from(*), to(*)
            real(c_double), intent(in), optional :: weights(*)
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    ! Edge k joins edges(1, k) and edges(2, k). The solution is each vertex's side, 0 or 1.
    type(lehr_result) function maxcut_edges(n, edges, weights, options) result(found)
        integer, intent(in) :: n, edges(:, :)
        real(real64), intent(in), optional :: weights(:)
        type(lehr_options), intent(in), optional :: options
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call require_pairs(error, 'edges', edges, n)
        if (present(weights)) &
            call require_size(error, 'size(weights)', size(weights), size(edges, 2))
        if (present(weights)) call require_finite(error, 'weights', weights)
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_maxcut(int(n, c_size_t), size(edges, 2, c_size_t), edges(1, :) - 1, &
                               edges(2, :) - 1, weights, error)
        call solve_and_free(problem, error, options, found, 0)
        call ieee_set_status(callers)
    end function

    ! Minimises offset + sum(linear * s) + sum(values * s(pairs(1, :)) * s(pairs(2, :))).
    type(lehr_result) function ising_pairs(n, pairs, values, linear, offset, options) result(found)
        integer, intent(in) :: n, pairs(:, :)
        real(real64), intent(in) :: values(:)
        real(real64), intent(in), optional :: linear(:), offset
        type(lehr_options), intent(in), optional :: options
        call from_pairs(c_ising, n, pairs, values, linear, offset, options, found)
    end function

    ! The same, for variables of 0 or 1.
    type(lehr_result) function qubo_entries(n, pairs, values, linear, offset, options) result(found)
        integer, intent(in) :: n, pairs(:, :)
        real(real64), intent(in) :: values(:)
        real(real64), intent(in), optional :: linear(:), offset
        type(lehr_options), intent(in), optional :: options
        call from_pairs(c_qubo, n, pairs, values, linear, offset, options, found)
    end function

    ! Minimises dot_product(x, matmul(q, x)).
    type(lehr_result) function qubo_matrix(q, options) result(found)
        real(real64), intent(in) :: q(:, :)
        type(lehr_options), intent(in), optional :: options
        integer, allocatable :: pairs(:, :)
        logical, allocatable :: kept(:, :)
        type(c_error) :: error
        type(ieee_status_type) :: callers
        integer :: i, j, k
        call require_size(error, 'size(q, 2)', size(q, 2), size(q, 1))
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call require_finite(error, 'q', q)
        call ieee_set_status(callers)
        if (error%status /= lehr_ok) then
            call solve_and_free(c_null_ptr, error, options, found)
            return
        end if
        kept = abs(q) > 0
        allocate (pairs(2, count(kept)))
        k = 0
        do j = 1, size(q, 2)
            do i = 1, size(q, 1)
                if (.not. kept(i, j)) cycle
                k = k + 1
                pairs(:, k) = [i, j]
            end do
        end do
        call from_pairs(c_qubo, size(q, 1), pairs, pack(q, kept), options=options, found=found)
    end function

    subroutine from_pairs(construct, n, pairs, values, linear, offset, options, found)
        procedure(constructor) :: construct
        integer, intent(in) :: n, pairs(:, :)
        real(real64), intent(in) :: values(:)
        real(real64), intent(in), optional :: linear(:), offset
        type(lehr_options), intent(in), optional :: options
        type(lehr_result), intent(out) :: found
        type(c_error) :: error
        type(c_ptr) :: problem
        real(real64) :: constant
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        constant = 0
        if (present(offset)) constant = offset
        call require_pairs(error, 'pairs', pairs, n)
        call require_size(error, 'size(values)', size(values), size(pairs, 2))
        if (present(linear)) call require_size(error, 'size(linear)', size(linear), n)
        call require_finite(error, 'values', values)
        if (present(linear)) call require_finite(error, 'linear', linear)
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = construct(int(n, c_size_t), linear, size(values, kind=c_size_t), &
                                pairs(1, :) - 1, pairs(2, :) - 1, values, constant, error)
        call solve_and_free(problem, error, options, found, 0)
        call ieee_set_status(callers)
    end subroutine

    type(lehr_result) function maxcut_file(path, options, format) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        call solve_file(maxcut, path, format, options, found)
    end function

    type(lehr_result) function ising_file(path, options, format) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        call solve_file(ising, path, format, options, found)
    end function

    ! `problem` picks one of those in an OR-Library file.
    type(lehr_result) function qubo_file(path, options, format, problem) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        integer, intent(in), optional :: problem
        call solve_file(qubo, path, format, options, found, problem)
    end function
end module
