! Training multilayer networks, and predicting with them.
module lehr_networks
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result, copy_failure
    use lehr_solving, only: solve_and_free
    implicit none
    private
    public :: lehr_train, lehr_predict

    type, bind(c) :: c_training
        type(c_ptr) :: hidden
        integer(c_size_t) :: layers
        type(c_ptr) :: activation, weights, task
        real(c_double) :: holdout, decay
    end type

    type, bind(c) :: c_examples
        integer(c_size_t) :: rows, inputs
        type(c_ptr) :: features, values
        type(c_ptr) :: texts = c_null_ptr, names = c_null_ptr, label = c_null_ptr
    end type

    type :: c_string
        character(kind=c_char), allocatable :: letters(:)
    end type

    ! What a c_field points to.
    type :: strings
        type(c_string) :: name
        type(c_string), allocatable :: words(:)
        type(c_ptr), allocatable :: addresses(:)
    end type

    interface
        type(c_training) function c_training_defaults() bind(c, name='lehr_training_defaults')
            import
        end function
        type(c_ptr) function c_network(examples, training, error) bind(c, name='lehr_network')
            import
            type(c_examples), intent(in) :: examples
            type(c_training), intent(in) :: training
            type(c_error), intent(inout) :: error
        end function
        type(c_ptr) function c_predictor_new(fields, count, error) &
            bind(c, name='lehr_predictor_new')
            import
            type(c_field), intent(in) :: fields(*)
            integer(c_size_t), value :: count
            type(c_error), intent(inout) :: error
        end function
        subroutine c_predictor_free(predictor) bind(c, name='lehr_predictor_free')
            import
            type(c_ptr), value :: predictor
        end subroutine
        integer(c_int) function c_predict(predictor, features, rows, inputs, predictions, error) &
            bind(c, name='lehr_predict')
            import
            type(c_ptr), value :: predictor
            real(c_double), intent(in) :: features(*)
            integer(c_size_t), value :: rows, inputs
            real(c_double), intent(out) :: predictions(*)
            type(c_error), intent(inout) :: error
        end function
    end interface

contains

    ! Example k is features(:, k), with the label labels(k).
    type(lehr_result) function lehr_train(features, labels, options, hidden, activation, weights, &
                                          task, holdout, decay) result(found)
        real(real64), contiguous, target, intent(in) :: features(:, :), labels(:)
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: hidden(:)
        character(*), intent(in), optional :: activation, weights, task
        real(real64), intent(in), optional :: holdout, decay
        integer(c_int32_t), allocatable, target :: units(:)
        type(c_string), target :: words(3)
        type(c_training) :: training
        type(c_error) :: error
        type(c_ptr) :: problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers) ! the default decay is NaN
        call ieee_set_halting_mode(ieee_all, .false.)
        training = c_training_defaults()
        if (present(hidden)) then
            units = [hidden, 0] ! an empty array has no address
            training%hidden = c_loc(units)
            training%layers = size(hidden)
        end if
        call to_c(activation, words(1)%letters)
        call to_c(weights, words(2)%letters)
        call to_c(task, words(3)%letters)
        training%activation = address_of(words(1)%letters)
        training%weights = address_of(words(2)%letters)
        training%task = address_of(words(3)%letters)
        if (present(holdout)) training%holdout = holdout
        if (present(decay)) training%decay = decay
        call require_size(error, 'size(labels)', size(labels), size(features, 2))
        problem = c_null_ptr
        if (error%status == lehr_ok) &
            problem = c_network(c_examples(size(features, 2), size(features, 1), c_loc(features), &
                                           c_loc(labels)), training, error)
        call solve_and_free(problem, error, options, found)
        call ieee_set_status(callers)
    end function

    ! The result's `x` is a prediction for each of features(:, k).
    type(lehr_result) function lehr_predict(trained, features) result(found)
        type(lehr_result), target, intent(in) :: trained
        real(real64), intent(in) :: features(:, :)
        type(strings), allocatable, target :: kept(:)
        type(c_field), allocatable :: fields(:)
        type(c_error) :: error
        type(c_ptr) :: predictor
        integer :: k
        allocate (kept(size(trained%fields)), fields(size(trained%fields)))
        do k = 1, size(fields)
            call point_at(trained, k, kept(k), fields(k))
        end do
        predictor = c_predictor_new(fields, size(fields, kind=c_size_t), error)
        found%message = ''
        found%stop = ''
        allocate (found%x(size(features, 2)), found%solution(0), found%fields(0))
        if (error%status == lehr_ok) &
            error%status = c_predict(predictor, features, size(features, 2, c_size_t), &
                                     size(features, 1, c_size_t), found%x, error)
        if (error%status /= lehr_ok) call copy_failure(error, found)
        call c_predictor_free(predictor)
    end function

    subroutine point_at(trained, k, kept, field)
        type(lehr_result), target, intent(in) :: trained
        integer, intent(in) :: k
        type(strings), target, intent(out) :: kept
        type(c_field), intent(out) :: field
        integer :: i
        associate (from => trained%fields(k))
            call to_c(from%name, kept%name%letters)
            field%name = address_of(kept%name%letters)
            field%count = size(from%numbers) + size(from%words)
            if (size(from%numbers) > 0) field%numbers = c_loc(from%numbers)
            if (size(from%words) == 0) return
            allocate (kept%words(field%count), kept%addresses(field%count))
            do i = 1, size(from%words)
                call to_c(from%words(i)%text, kept%words(i)%letters)
                kept%addresses(i) = address_of(kept%words(i)%letters)
            end do
            field%type = field_text
            field%texts = c_loc(kept%addresses)
        end associate
    end subroutine
end module
