! Find the lowest point of Rosenbrock's valley.
program minimize
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr
    implicit none
    type(lehr_options) :: options
    type(lehr_result) :: best

    call options%set('target', 1d-12)
    call options%set('time', '10s')
    best = lehr_minimize(valley, [-5d0, -5d0], [5d0, 5d0], options)
    if (best%status /= lehr_ok) error stop best%message
    print '(a, 2f7.3)', 'lowest at', best%x
contains
    real(real64) function valley(x)
        real(real64), intent(in) :: x(:)
        valley = (1 - x(1))**2 + 100*(x(2) - x(1)**2)**2
    end function
end program
