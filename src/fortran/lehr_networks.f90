! Training multilayer networks, and predicting with them.
module lehr_networks
    use, intrinsic :: ieee_exceptions
    use, intrinsic :: iso_fortran_env, only: real64
    use lehr_c
    use lehr_settings, only: lehr_options
    use lehr_results, only: lehr_result, copy_failure
    use lehr_solving, only: solve_and_free
    use lehr_files, only: read_table, c_table_free
    implicit none
    private
    public :: lehr_train, lehr_predict

    interface lehr_train
        module procedure train_arrays, train_file
    end interface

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
        type(c_ptr) function c_network_table(table, label, ignore, ignored, training, error) &
            bind(c, name='lehr_network_table')
            import
            type(c_ptr), value :: table, label, ignore
            integer(c_size_t), value :: ignored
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
    type(lehr_result) function train_arrays(features, labels, options, hidden, activation, &
                                            weights, task, holdout, decay) result(found)
        real(real64), contiguous, target, intent(in) :: features(:, :), labels(:)
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: hidden(:)
        character(*), intent(in), optional :: activation, weights, task
        real(real64), intent(in), optional :: holdout, decay
        type(c_examples) :: examples
        type(c_error) :: error
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        call require_finite(error, 'features', features)
        call require_finite(error, 'labels', labels)
        call ieee_set_status(callers)
        call require_size(error, 'size(labels)', size(labels), size(features, 2))
        examples = c_examples(size(features, 2), size(features, 1), c_loc(features), c_loc(labels))
        call train(error, options, hidden, activation, weights, task, holdout, decay, found, &
                   examples=examples)
    end function

    ! Learns the column `label` of a CSV file, or else its last, from all the others.
    type(lehr_result) function train_file(path, options, label, hidden, activation, weights, task, &
                                          holdout, decay) result(found)
        character(*), intent(in) :: path
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: hidden(:)
        character(*), intent(in), optional :: label, activation, weights, task
        real(real64), intent(in), optional :: holdout, decay
        type(c_error) :: error
        call train(error, options, hidden, activation, weights, task, holdout, decay, found, &
                   path=path, label=label)
    end function

    subroutine train(error, options, hidden, activation, weights, task, holdout, decay, found, &
                     examples, path, label)
        type(c_error), intent(inout) :: error
        type(lehr_options), intent(in), optional :: options
        integer, intent(in), optional :: hidden(:)
        character(*), intent(in), optional :: activation, weights, task, path, label
        real(real64), intent(in), optional :: holdout, decay
        type(lehr_result), intent(out) :: found
        type(c_examples), intent(in), optional :: examples
        integer(c_int32_t), allocatable, target :: units(:)
        type(c_string), target :: words(4)
        type(c_training) :: training
        type(lehr_options) :: rest
        type(c_ptr) :: table, problem
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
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
        call to_c(label, words(4)%letters)
        training%activation = address_of(words(1)%letters)
        training%weights = address_of(words(2)%letters)
        training%task = address_of(words(3)%letters)
        if (present(holdout)) training%holdout = holdout
        if (present(decay)) training%decay = decay
        problem = c_null_ptr
        if (present(options)) rest = options
        if (present(path)) then
            table = read_table(path, rest, error)
            if (c_associated(table)) &
                problem = c_network_table(table, address_of(words(4)%letters), c_null_ptr, &
                                          0_c_size_t, training, error)
            call c_table_free(table)
        else if (error%status == lehr_ok) then
            problem = c_network(examples, training, error)
        end if
        call solve_and_free(problem, error, rest, found)
        call ieee_set_status(callers)
    end subroutine

    ! The result's `x` is a prediction for each of features(:, k). If the labels were words, it is
    ! the place of the class in the field 'network.classes'.
    type(lehr_result) function lehr_predict(trained, features) result(found)
        type(lehr_result), target, intent(in) :: trained
        real(real64), intent(in) :: features(:, :)
        type(strings), allocatable, target :: kept(:)
        type(c_field), allocatable :: fields(:)
        type(c_error) :: error
        type(c_ptr) :: predictor
        logical, allocatable :: is_classes(:)
        integer :: k
        type(ieee_status_type) :: callers
        call ieee_get_status(callers)
        call ieee_set_halting_mode(ieee_all, .false.)
        allocate (kept(size(trained%fields)), fields(size(trained%fields)))
        do k = 1, size(fields)
            call point_at(trained, k, kept(k), fields(k))
        end do
        is_classes = [(trained%fields(k)%name == 'network.classes', k=1, size(fields))]
        predictor = c_predictor_new(fields, size(fields, kind=c_size_t), error)
        call require_finite(error, 'features', features)
        found%message = ''
        found%stop = ''
        allocate (found%x(size(features, 2)), found%solution(0), found%fields(0))
        if (error%status == lehr_ok) &
            error%status = c_predict(predictor, features, size(features, 2, c_size_t), &
                                     size(features, 1, c_size_t), found%x, error)
        if (error%status /= lehr_ok) call copy_failure(error, found)
        if (any(fields%type == field_text .and. is_classes)) found%x = found%x + 1
        call c_predictor_free(predictor)
        call ieee_set_status(callers)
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
