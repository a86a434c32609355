! The Fortran twin of call.c.
module workloads
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use lehr
    implicit none
    real(real64), allocatable :: rows(:, :)
contains
    real(real64) function ripples(x)
        real(real64), intent(in) :: x(:)
        ripples = sum(x*x - 10*cos(x))
    end function

    subroutine shortfall(x, values)
        real(real64), intent(in) :: x(:)
        real(real64), intent(out) :: values(:)
        values(1) = 4 - sum(x)/size(x)
    end subroutine

    subroutine wave(p, residuals)
        real(real64), intent(in) :: p(:)
        real(real64), intent(out) :: residuals(:)
        residuals = rows(2, :) - p(1)*exp(-p(2)*rows(1, :))*cos(p(3)*rows(1, :) + p(4))
    end subroutine

    subroutine read_rows(path)
        character(*), intent(in) :: path
        integer :: unit, lines, status
        open (newunit=unit, file=path, action='read')
        do lines = 0, huge(lines) - 1
            read (unit, *, iostat=status)
            if (status /= 0) exit
        end do
        rewind (unit)
        rows = spread([0d0, 0d0], 2, lines - 1)
        read (unit, *)
        read (unit, *) rows
        close (unit)
    end subroutine

    real(real64) function solved(kind, operand, steps)
        character(*), intent(in) :: kind, operand, steps
        type(lehr_options) :: options
        type(lehr_result) :: found
        integer :: n
        call options%set('seed', 1)
        call options%set('threads', 1)
        if (steps /= '0') call options%set('steps', steps)
        select case (kind)
        case ('maxcut'); found = lehr_maxcut(operand, options)
        case ('ising'); found = lehr_ising(operand, options)
        case ('qubo'); found = lehr_qubo(operand, options)
        case ('tsp'); found = lehr_tsp(operand, options)
        case ('hamilton'); found = lehr_hamilton(operand, options)
        case ('qap'); found = lehr_qap(operand, options)
        case ('train'); found = lehr_train(operand, options)
        case ('solve'); found = lehr_solve(operand, options)
        case ('measure')
            call options%set('measure', .true.)
            call options%set('temperatures', [1d0, 1.5d0, 2d0, 3d0])
            found = lehr_ising(operand, options)
        case ('queens')
            read (operand, *) n
            found = lehr_queens(n, options)
        case ('minimize')
            read (operand, *) n
            found = lehr_minimize(ripples, spread(-25d0, 1, n), spread(55d0, 1, n), options)
        case ('constrained')
            read (operand, *) n
            found = lehr_minimize(ripples, spread(-25d0, 1, n), spread(55d0, 1, n), options, &
                                  constraints=lehr_constraints(1, shortfall))
        case ('fit')
            call read_rows(operand)
            found = lehr_fit(wave, size(rows, 2), [0d0, 0d0, 0d0, -3.2d0], &
                             [10d0, 2d0, 30d0, 3.2d0], options)
        end select
        if (found%status /= lehr_ok) error stop found%message
        solved = found%objective
    end function
end module

program call_fortran
    use, intrinsic :: iso_fortran_env, only: output_unit
    use workloads
    implicit none
    character(1000) :: words(3)
    integer(int64) :: began, ended, rate
    real(real64) :: objective
    integer :: k, status
    do k = 1, 3
        call get_command_argument(k, words(k))
    end do
    do
        read (*, *, iostat=status)
        if (status /= 0) exit
        call system_clock(began, rate)
        objective = solved(words(1), words(2), words(3))
        call system_clock(ended)
        print *, objective, real(ended - began, real64)/rate
        flush (output_unit)
    end do
end program
