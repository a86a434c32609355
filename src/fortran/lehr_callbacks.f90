! The user's procedures for a function, and the library's way of calling them.
module lehr_callbacks
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    implicit none
    private
    public :: lehr_objective, lehr_constraints, callbacks, c_function_spec, connect
    public :: value_function, gradient_routine, constrained_routine, residual_routine
    public :: jacobian_routine

    ! Extend it to give a function data of its own.
    type, abstract :: lehr_objective
    contains
        procedure(value_method), deferred :: value
    end type

    abstract interface
        real(real64) function value_method(self, x)
            import
            class(lehr_objective), intent(in) :: self
            real(real64), intent(in) :: x(:)
        end function
        real(real64) function value_function(x)
            import
            real(real64), intent(in) :: x(:)
        end function
        subroutine gradient_routine(x, value, gradient)
            import
            real(real64), intent(in) :: x(:)
            real(real64), intent(out) :: value, gradient(:)
        end subroutine
        subroutine residual_routine(x, residuals)
            import
            real(real64), intent(in) :: x(:)
            real(real64), intent(out) :: residuals(:)
        end subroutine
        ! jacobian(i, j) is the derivative of values(i) by x(j).
        subroutine jacobian_routine(x, values, jacobian)
            import
            real(real64), intent(in) :: x(:)
            real(real64), intent(out) :: values(:), jacobian(:, :)
        end subroutine
        subroutine constrained_routine(x, value, constraints)
            import
            real(real64), intent(in) :: x(:)
            real(real64), intent(out) :: value, constraints(:)
        end subroutine
    end interface

    ! lower <= values <= upper. A missing bound is infinite, but with neither, values <= 0.
    type :: lehr_constraints
        integer :: count = 0
        procedure(residual_routine), pointer, nopass :: values => null()
        real(real64), allocatable :: lower(:), upper(:)
        real(real64) :: tolerance = 0 ! or else the library's own
        procedure(jacobian_routine), pointer, nopass :: jacobian => null()
    end type

    type :: callbacks
        class(lehr_objective), pointer :: object => null()
        procedure(value_function), pointer, nopass :: value => null()
        procedure(gradient_routine), pointer, nopass :: gradient => null()
        procedure(constrained_routine), pointer, nopass :: constrained => null()
        procedure(residual_routine), pointer, nopass :: residuals => null()
        procedure(jacobian_routine), pointer, nopass :: jacobian => null()
        type(lehr_constraints) :: constraints
    end type

    type, bind(c) :: c_function_spec
        integer(c_size_t) :: n = 0
        type(c_ptr) :: lower = c_null_ptr, upper = c_null_ptr
        type(c_ptr) :: kinds = c_null_ptr, names = c_null_ptr
        type(c_funptr) :: value = c_null_funptr, gradient = c_null_funptr, change = c_null_funptr
        type(c_funptr) :: batch = c_null_funptr, residuals = c_null_funptr
        integer(c_size_t) :: residual_count = 0
        type(c_ptr) :: user = c_null_ptr, fingerprint = c_null_ptr
        logical(c_bool) :: maximize = .false., thread_safe = .false., expensive = .false.
        integer(c_int) :: loss = 0
        integer(c_size_t) :: workers = 0
        type(c_ptr) :: choices = c_null_ptr
        type(c_funptr) :: jacobian = c_null_funptr, batch_residuals = c_null_funptr
        real(c_double) :: loss_scale = 0
        integer(c_size_t) :: constraint_count = 0
        type(c_ptr) :: constraint_lower = c_null_ptr, constraint_upper = c_null_ptr
        real(c_double) :: constraint_tolerance = 0
        type(c_funptr) :: constrained = c_null_funptr, constraints = c_null_funptr
        type(c_funptr) :: constraint_jacobian = c_null_funptr
        type(c_ptr) :: known = c_null_ptr
        integer(c_size_t) :: known_count = 0
        type(c_ptr) :: log_file = c_null_ptr, labels = c_null_ptr
        integer(c_int64_t) :: revision = 0
    end type

contains

    subroutine connect(given, spec, error)
        type(callbacks), target, intent(in) :: given
        type(c_function_spec), intent(inout) :: spec
        type(c_error), intent(inout) :: error
        spec%user = c_loc(given)
        if (associated(given%object)) spec%value = c_funloc(call_object)
        if (associated(given%value)) spec%value = c_funloc(call_value)
        if (associated(given%gradient)) spec%gradient = c_funloc(call_gradient)
        if (associated(given%constrained)) spec%constrained = c_funloc(call_constrained)
        if (associated(given%residuals)) spec%residuals = c_funloc(call_residuals)
        if (associated(given%jacobian)) spec%jacobian = c_funloc(call_jacobian)
        associate (limits => given%constraints)
            spec%constraint_count = max(limits%count, 0)
            spec%constraint_tolerance = limits%tolerance
            if (associated(limits%values)) spec%constraints = c_funloc(call_constraints)
            if (associated(limits%jacobian)) &
                spec%constraint_jacobian = c_funloc(call_constraint_jacobian)
            if (allocated(limits%lower)) then
                call require_size(error, 'size(constraints%lower)', size(limits%lower), &
                                  limits%count)
                if (size(limits%lower) > 0) spec%constraint_lower = c_loc(limits%lower)
            end if
            if (allocated(limits%upper)) then
                call require_size(error, 'size(constraints%upper)', size(limits%upper), &
                                  limits%count)
                if (size(limits%upper) > 0) spec%constraint_upper = c_loc(limits%upper)
            end if
        end associate
    end subroutine

    real(c_double) function call_object(x, n, user) bind(c, name='')
        integer(c_size_t), value :: n
        real(c_double), intent(in) :: x(n)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call_object = given%object%value(x)
    end function

    real(c_double) function call_value(x, n, user) bind(c, name='')
        integer(c_size_t), value :: n
        real(c_double), intent(in) :: x(n)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call_value = given%value(x)
    end function

    real(c_double) function call_gradient(x, n, gradient, user) bind(c, name='')
        integer(c_size_t), value :: n
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: gradient(n)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%gradient(x, call_gradient, gradient)
    end function

    subroutine call_residuals(x, n, residuals, m, user) bind(c, name='')
        integer(c_size_t), value :: n, m
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: residuals(m)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%residuals(x, residuals)
    end subroutine

    subroutine call_jacobian(x, n, values, jacobian, m, user) bind(c, name='')
        integer(c_size_t), value :: n, m
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: values(m), jacobian(m, n)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%jacobian(x, values, jacobian)
    end subroutine

    real(c_double) function call_constrained(x, n, values, m, user) bind(c, name='')
        integer(c_size_t), value :: n, m
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: values(m)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%constrained(x, call_constrained, values)
    end function

    subroutine call_constraints(x, n, values, m, user) bind(c, name='')
        integer(c_size_t), value :: n, m
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: values(m)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%constraints%values(x, values)
    end subroutine

    subroutine call_constraint_jacobian(x, n, values, jacobian, m, user) bind(c, name='')
        integer(c_size_t), value :: n, m
        real(c_double), intent(in) :: x(n)
        real(c_double), intent(out) :: values(m), jacobian(m, n)
        type(c_ptr), value :: user
        type(callbacks), pointer :: given
        call c_f_pointer(user, given)
        call given%constraints%jacobian(x, values, jacobian)
    end subroutine
end module
