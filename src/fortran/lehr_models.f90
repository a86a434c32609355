! Models with constraints, built from sparse arrays or read from a file.
module lehr_models
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result
    use lehr_solving, only: solve_and_free
    use lehr_files, only: solve_file, constrained
    implicit none
    private
    public :: lehr_model, lehr_solve

    interface lehr_solve
        module procedure solve_model, solve_model_file
    end interface

    enum, bind(c)
        enumerator :: part_variables, part_rows, part_terms, part_clause
    end enum

    ! The arguments of one call of the library's builder. Those left unallocated reach it as NULL.
    type :: part
        integer :: kind = part_terms, count = 0, degree = 0
        real(c_double), allocatable :: lower(:), upper(:), coefficients(:)
        logical(c_bool), allocatable :: whole(:)
        integer(c_int32_t), allocatable :: rows(:), factors(:)
        character(:), allocatable :: names(:) ! each ends in a null
    end type

    ! A plain value, which is handed to the library at each solve. Variables and rows count from 1
    ! in the order of adding, and -k stands for 1 - x(k) where x(k) is binary.
    type :: lehr_model
        logical :: maximize = .false.
        integer, private :: variable_count = 0, row_count = 0, part_count = 0
        type(part), allocatable, private :: parts(:)
        type(c_error), private :: error = c_error(lehr_ok, c_null_char)
    contains
        procedure :: add_variables, add_rows, add_clause
        generic :: add_terms => add_linear, add_products
        procedure, private :: add_linear, add_products, append, require_variables
    end type

    interface
        type(c_ptr) function c_builder_new() bind(c, name='lehr_builder_new')
            import
        end function
        subroutine c_variables(builder, count, lower, upper, whole, names) &
            bind(c, name='lehr_builder_variables')
            import
            type(c_ptr), value :: builder
            integer(c_size_t), value :: count
            real(c_double), intent(in), optional :: lower(*), upper(*)
            logical(c_bool), intent(in), optional :: whole(*)
            type(c_ptr), intent(in) :: names(*)
        end subroutine
        subroutine c_rows(builder, count, lower, upper, names) bind(c, name='lehr_builder_rows')
            import
            type(c_ptr), value :: builder
            integer(c_size_t), value :: count
            real(c_double), intent(in), optional :: lower(*), upper(*)
            type(c_ptr), intent(in) :: names(*)
        end subroutine
        subroutine c_terms(builder, count, degree, rows, variables, coefficients) &
            bind(c, name='lehr_builder_terms')
            import
            type(c_ptr), value :: builder
            integer(c_size_t), value :: count, degree
            integer(c_int32_t), intent(in), optional :: rows(*)
            integer(c_int32_t), intent(in) :: variables(*)
            real(c_double), intent(in) :: coefficients(*)
        end subroutine
        subroutine c_clause(builder, literals, count, weight) bind(c, name='lehr_builder_clause')
            import
            type(c_ptr), value :: builder
            integer(c_int32_t), intent(in) :: literals(*)
            integer(c_size_t), value :: count
            real(c_double), value :: weight
        end subroutine
        type(c_ptr) function c_finish(builder, maximize, error) bind(c, name='lehr_builder_finish')
            import
            type(c_ptr), value :: builder
            logical(c_bool), value :: maximize
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    subroutine append(self, next)
        class(lehr_model), intent(inout) :: self
        type(part), intent(in) :: next
        type(part), allocatable :: longer(:)
        if (.not. allocated(self%parts)) allocate (self%parts(1))
        if (self%part_count == size(self%parts)) then
            allocate (longer(2*self%part_count))
            longer(:self%part_count) = self%parts
            call move_alloc(longer, self%parts)
        end if
        self%part_count = self%part_count + 1
        self%parts(self%part_count) = next
    end subroutine

    ! Variables or rows. Their default names count from 1, as the caller does.
    subroutine describe(next, error, letter, before, lower, upper, names)
        type(part), intent(inout) :: next
        type(c_error), intent(inout) :: error
        character, intent(in) :: letter
        integer, intent(in) :: before
        real(real64), intent(in), optional :: lower(:), upper(:)
        character(*), intent(in), optional :: names(:)
        integer, parameter :: longest_default = 12
        integer :: k
        if (next%count < 0) call fail(error, lehr_error_usage, 'a count must not be negative')
        if (present(lower)) call require_size(error, 'size(lower)', size(lower), next%count)
        if (present(upper)) call require_size(error, 'size(upper)', size(upper), next%count)
        if (present(names)) call require_size(error, 'size(names)', size(names), next%count)
        if (error%status /= lehr_ok) return
        if (present(lower)) next%lower = lower
        if (present(upper)) next%upper = upper
        if (present(names)) then
            allocate (character(len(names) + 1) :: next%names(next%count))
            do k = 1, next%count
                next%names(k) = trim(names(k))//c_null_char
            end do
        else
            allocate (character(longest_default) :: next%names(next%count))
            do k = 1, next%count
                write (next%names(k), '(a, i0, a)') letter, before + k, c_null_char
            end do
        end if
    end subroutine

    ! They are binary unless `lower`, `upper` or `whole` says otherwise.
    subroutine add_variables(self, count, lower, upper, whole, names)
        class(lehr_model), intent(inout) :: self
        integer, intent(in) :: count
        real(real64), intent(in), optional :: lower(:), upper(:)
        logical, intent(in), optional :: whole(:)
        character(*), intent(in), optional :: names(:)
        type(part) :: next
        next%kind = part_variables
        next%count = count
        call describe(next, self%error, 'x', self%variable_count, lower, upper, names)
        if (present(whole)) call require_size(self%error, 'size(whole)', size(whole), count)
        if (present(whole)) next%whole = logical(whole, c_bool)
        self%variable_count = self%variable_count + count
        call self%append(next)
    end subroutine

    ! lower <= the sum of a row's terms <= upper. A side that is left out has no bound.
    subroutine add_rows(self, count, lower, upper, names)
        class(lehr_model), intent(inout) :: self
        integer, intent(in) :: count
        real(real64), intent(in), optional :: lower(:), upper(:)
        character(*), intent(in), optional :: names(:)
        type(part) :: next
        next%kind = part_rows
        next%count = count
        call describe(next, self%error, 'r', self%row_count, lower, upper, names)
        self%row_count = self%row_count + count
        call self%append(next)
    end subroutine

    ! Checks them here, so that the message counts from 1, and numbers them as the library does.
    subroutine require_variables(self, given, factors)
        class(lehr_model), intent(inout) :: self
        integer, intent(in) :: given(:)
        integer(c_int32_t), allocatable, intent(out) :: factors(:)
        character(200) :: message
        integer :: k
        factors = merge(given - 1, given, given > 0)
        k = findloc(given == 0 .or. abs(given) > self%variable_count, .true., 1)
        if (k == 0) return
        write (message, '("there is no variable ", i0, ": ", i0, " have been added")') &
            abs(given(k)), self%variable_count
        call fail(self%error, lehr_error_input, message)
    end subroutine

    ! Term k is coefficients(k) * x(variables(k)).
    subroutine add_linear(self, coefficients, variables, rows)
        class(lehr_model), intent(inout) :: self
        real(real64), intent(in) :: coefficients(:)
        integer, intent(in) :: variables(:)
        integer, intent(in), optional :: rows(:)
        call self%add_products(coefficients, reshape(variables, [1, size(variables)]), rows)
    end subroutine

    ! Term k is coefficients(k) * product(x(variables(:, k))). It goes to rows(k); or to the
    ! objective if that is 0, or there are no `rows`.
    subroutine add_products(self, coefficients, variables, rows)
        class(lehr_model), intent(inout) :: self
        real(real64), intent(in) :: coefficients(:)
        integer, intent(in) :: variables(:, :)
        integer, intent(in), optional :: rows(:)
        type(part) :: next
        character(200) :: message
        integer :: k
        next%count = size(variables, 2)
        next%degree = size(variables, 1)
        next%coefficients = coefficients
        call require_size(self%error, 'size(coefficients)', size(coefficients), next%count)
        call self%require_variables(reshape(variables, [size(variables)]), next%factors)
        if (present(rows)) then
            call require_size(self%error, 'size(rows)', size(rows), next%count)
            next%rows = rows - 1
            k = findloc(rows < 0 .or. rows > self%row_count, .true., 1)
            if (k > 0) then
                write (message, '("there is no row ", i0, ": ", i0, " have been added")') &
                    rows(k), self%row_count
                call fail(self%error, lehr_error_input, message)
            end if
        end if
        call self%append(next)
    end subroutine

    ! One of the literals must be 1; or with a weight, that is the cost if none is.
    subroutine add_clause(self, literals, weight)
        class(lehr_model), intent(inout) :: self
        integer, intent(in) :: literals(:)
        real(real64), intent(in), optional :: weight
        type(part) :: next
        next%kind = part_clause
        next%count = size(literals)
        next%coefficients = [infinity]
        if (present(weight)) next%coefficients = [weight]
        call self%require_variables(literals, next%factors)
        call self%append(next)
    end subroutine

    subroutine hand_over(given, builder)
        type(part), target, intent(in) :: given
        type(c_ptr), intent(in) :: builder
        type(c_ptr), allocatable :: names(:)
        integer(c_size_t) :: count
        integer :: k
        count = given%count
        if (allocated(given%names)) names = [(c_loc(given%names(k) (1:1)), k=1, given%count)]
        select case (given%kind)
        case (part_variables)
            call c_variables(builder, count, given%lower, given%upper, given%whole, names)
        case (part_rows)
            call c_rows(builder, count, given%lower, given%upper, names)
        case (part_terms)
            call c_terms(builder, count, int(given%degree, c_size_t), given%rows, given%factors, &
                         given%coefficients)
        case (part_clause)
            call c_clause(builder, given%factors, count, given%coefficients(1))
        end select
    end subroutine

    ! The result's `x` has every variable's value.
    type(lehr_result) function solve_model(model, options) result(found)
        type(lehr_model), target, intent(in) :: model
        type(lehr_options), intent(in), optional :: options
        type(c_error) :: error
        type(c_ptr) :: builder, problem
        type(ieee_status_type) :: callers
        integer :: k
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        error = model%error
        problem = c_null_ptr
        if (error%status == lehr_ok) then
            builder = c_builder_new()
            do k = 1, model%part_count
                call hand_over(model%parts(k), builder)
            end do
            problem = c_finish(builder, logical(model%maximize, c_bool), error)
        end if
        call solve_and_free(problem, error, options, found)
        call ieee_set_status(callers)
    end function

    type(lehr_result) function solve_model_file(path, options, format) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        character(*), intent(in), optional :: format
        call solve_file(constrained, path, format, options, found)
    end function
end module
