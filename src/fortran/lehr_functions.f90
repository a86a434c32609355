! Functions of real variables, and least squares.
module lehr_functions
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result, copy_failure
    use lehr_solving, only: solve
    implicit none
    private
    public :: lehr_minimize, lehr_fit, lehr_objective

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
    end interface

    interface lehr_minimize
        module procedure minimize_function, minimize_object
    end interface

    type :: callbacks
        class(lehr_objective), pointer :: object => null()
        procedure(value_function), pointer, nopass :: value => null()
        procedure(gradient_routine), pointer, nopass :: gradient => null()
        procedure(residual_routine), pointer, nopass :: residuals => null()
    end type

    enum, bind(c)
        enumerator :: variable_integer = 1, variable_log = 2
    end enum

    type, bind(c) :: c_function_spec
        integer(c_size_t) :: n = 0
        type(c_ptr) :: lower = c_null_ptr, upper = c_null_ptr
        type(c_ptr) :: kinds = c_null_ptr, names = c_null_ptr
        type(c_funptr) :: value = c_null_funptr, gradient = c_null_funptr, change = c_null_funptr
        type(c_funptr) :: batch = c_null_funptr, residuals = c_null_funptr
        integer(c_size_t) :: residual_count = 0
        type(c_ptr) :: user = c_null_ptr, fingerprint = c_null_ptr
        logical(c_bool) :: maximize = .false., thread_safe = .false., expensive = .false.
        integer(c_size_t) :: workers = 0
        type(c_ptr) :: choices = c_null_ptr
        type(c_funptr) :: jacobian = c_null_funptr, batch_residuals = c_null_funptr
        integer(c_int) :: loss = 0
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

    interface
        type(c_ptr) function c_function(spec, error) bind(c, name='lehr_function')
            import
            type(c_function_spec), intent(in) :: spec
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_standard_errors(problem, x, errors, freedom, error) &
            bind(c, name='lehr_standard_errors')
            import
            type(c_ptr), value :: problem, freedom
            real(c_double), intent(in) :: x(*)
            real(c_double), intent(out) :: errors(*)
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    type(lehr_result) function minimize_function(f, lower, upper, options, gradient, whole, &
                                                 logarithmic, thread_safe, expensive, fingerprint) &
        result(found)
        procedure(value_function) :: f
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        procedure(gradient_routine), optional :: gradient
        logical, intent(in), optional :: whole(:), logarithmic(:), thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(callbacks) :: given
        given%value => f
        if (present(gradient)) given%gradient => gradient
        call search(given, 0, lower, upper, options, whole, logarithmic, thread_safe, expensive, &
                    fingerprint, found)
    end function

    type(lehr_result) function minimize_object(f, lower, upper, options, gradient, whole, &
                                               logarithmic, thread_safe, expensive, fingerprint) &
        result(found)
        class(lehr_objective), target, intent(in) :: f
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        procedure(gradient_routine), optional :: gradient
        logical, intent(in), optional :: whole(:), logarithmic(:), thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(callbacks) :: given
        given%object => f
        if (present(gradient)) given%gradient => gradient
        call search(given, 0, lower, upper, options, whole, logarithmic, thread_safe, expensive, &
                    fingerprint, found)
    end function

    ! Minimises the sum of squares of `count` residuals.
    type(lehr_result) function lehr_fit(residuals, count, lower, upper, options, whole, &
                                        logarithmic, thread_safe, expensive, fingerprint) &
        result(found)
        procedure(residual_routine) :: residuals
        integer, intent(in) :: count
        real(real64), intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(callbacks) :: given
        given%residuals => residuals
        call search(given, count, lower, upper, options, whole, logarithmic, thread_safe, &
                    expensive, fingerprint, found)
    end function

    subroutine search(given, count, lower, upper, options, whole, logarithmic, thread_safe, &
                      expensive, fingerprint, found)
        type(callbacks), target, intent(in) :: given
        integer, intent(in) :: count
        real(real64), contiguous, target, intent(in) :: lower(:), upper(:)
        type(lehr_options), intent(in), optional :: options
        logical, intent(in), optional :: whole(:), logarithmic(:), thread_safe, expensive
        character(*), intent(in), optional :: fingerprint
        type(lehr_result), intent(out) :: found
        integer(c_int), allocatable, target :: kinds(:)
        character(kind=c_char), allocatable, target :: name(:)
        type(c_function_spec) :: spec
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers) ! bounds may be infinite, and standard errors NaN
        call ieee_set_halting_mode(ieee_all, .false.)
        allocate (kinds(size(lower)), source=0)
        call require_size(error, 'size(upper)', size(upper), size(lower))
        if (present(whole)) call mark('size(whole)', whole, variable_integer)
        if (present(logarithmic)) call mark('size(logarithmic)', logarithmic, variable_log)
        call to_c(fingerprint, name)
        spec = c_function_spec(size(lower), c_loc(lower), c_loc(upper), c_loc(kinds), &
                               residual_count=max(count, 0), user=c_loc(given), &
                               fingerprint=address_of(name))
        if (present(thread_safe)) spec%thread_safe = thread_safe
        if (present(expensive)) spec%expensive = expensive
        if (associated(given%object)) spec%value = c_funloc(call_object)
        if (associated(given%value)) spec%value = c_funloc(call_value)
        if (associated(given%gradient)) spec%gradient = c_funloc(call_gradient)
        if (associated(given%residuals)) spec%residuals = c_funloc(call_residuals)
        problem = c_null_ptr
        if (error%status == lehr_ok) problem = c_function(spec, error)
        call solve(problem, error, options, found)
        if (associated(given%residuals) .and. size(found%x) > 0) then
            allocate (found%standard_errors(size(found%x)))
            if (c_standard_errors(problem, found%x, found%standard_errors, c_null_ptr, error) &
                /= lehr_ok) call copy_failure(error, found)
        end if
        call c_problem_free(problem)
        call ieee_set_status(callers)
    contains
        subroutine mark(name, chosen, kind)
            character(*), intent(in) :: name
            logical, intent(in) :: chosen(:)
            integer(c_int), intent(in) :: kind
            call require_size(error, name, size(chosen), size(kinds))
            if (error%status == lehr_ok) kinds = kinds + merge(kind, 0, chosen)
        end subroutine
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
end module
