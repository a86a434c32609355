! The built-in models: arrays in Fortran's order, and solutions that count from 1.
module model_cases
    use checks
    implicit none
    integer, parameter :: ring(2, 5) = reshape([1, 3, 3, 5, 5, 2, 2, 4, 4, 1], [2, 5])
    real(real64), parameter :: weights(5) = [3, 4, 1, 5, 2]
contains
    subroutine spins()
        type(lehr_result) :: found
        found = lehr_maxcut(5, ring)
        call check_objective(found, 4d0, 'an odd ring')
        found = lehr_maxcut(6, ring, weights)
        call check_objective(found, 14d0, 'a weighted ring')
        call check(size(found%solution) == 6 .and. found%solution(5) == found%solution(2), 'sides')
        found = lehr_ising(5, ring, -weights, linear=weights, offset=0.5d0)
        call check_objective(found, -29.5d0, 'a magnet')
        call check(all(found%solution == -1), 'its spins')
        found = lehr_qubo(5, ring, weights, linear=-weights)
        call check_objective(found, -8d0, 'a QUBO')
        found = lehr_qubo(reshape([-3d0, 0d0, 1d0, 4d0, -2d0, 0d0, -3d0, 0d0, 1d0], [3, 3]))
        call check_objective(found, -4d0, 'a matrix')
        call check(all(found%solution == [1, 0, 1]), 'its bits')
    end subroutine

    subroutine tours()
        type(lehr_result) :: found
        type(lehr_options) :: options
        real(real64) :: distances(5, 5), corners(2, 4)
        integer :: k
        distances = 9
        do k = 1, 5
            distances(ring(1, k), ring(2, k)) = 1
        end do
        found = lehr_tsp_matrix(distances)
        call check(all(found%solution == ring(1, :)), 'from row to column')
        found = lehr_hamilton(5, ring)
        call check(found%feasible .and. sum(found%solution) == 15, 'a cycle')
        corners = reshape([0, 0, 3, 4, 3, 0, 0, 4], [2, 4])
        call options%set('start', [1, 2, 3, 4])
        call options%set('samples', 1)
        found = lehr_tsp(corners, options)
        call check_objective(found, 14d0, 'a rectangle')
        call check(all(found%numbers('samples.solutions') == found%solution), 'samples from 1')
        found = lehr_tsp(corners, metric='manhattan', fixed_edges=reshape([1, 2], [2, 1]))
        call check_objective(found, 20d0, 'a fixed diagonal')
        call check_objective(lehr_tsp(corners, open=.true.), 10d0, 'a path')
        found = lehr_tsp(corners, first=2, last=1)
        call check_objective(found, 11d0, 'a path between opposite corners')
        call check(found%solution(1) == 2 .and. found%solution(4) == 1, 'its ends')
        found = lehr_tsp_matrix(distances, last=ring(1, 1))
        call check(all(found%solution == cshift(ring(1, :), 1)), 'a path along the ring')
    end subroutine

    subroutine assignment_and_queens()
        type(lehr_result) :: found
        real(real64) :: flow(5, 5), distance(5, 5)
        integer :: i, j
        distance = reshape([(modulo(i*i*7, 31), i=1, 25)], [5, 5])
        flow = -distance(ring(2, :), ring(2, :)) ! least where the two line up
        found = lehr_qap(flow, distance, brief(5000))
        call check_objective(found, -sum(distance**2), 'a planted assignment')
        call check(all(found%solution == ring(2, :)), 'its locations')
        found = lehr_queens(12)
        associate (q => found%solution)
            call check(all([((all(abs(q(i) - q(j)) /= [0, i - j]), j=1, i - 1), i=1, 12)]), 'peace')
            call check(minval(q) == 1, 'columns from 1')
        end associate
    end subroutine

    subroutine a_network()
        type(lehr_result) :: trained, predicted
        real(real64), parameter :: bits(2, 4) = reshape([0, 0, 0, 1, 1, 0, 1, 1], [2, 4])
        real(real64), parameter :: labels(4) = [2, 7, 7, 2]
        trained = lehr_train(bits, labels, brief(20000), hidden=[4, 3], activation='tanh', &
                             task='classify', holdout=0d0)
        call check(all(trained%numbers('network.hidden') == [4, 3]), 'layers'//trained%message)
        predicted = lehr_predict(trained, bits(:, 2:))
        call check(all(predicted%x == labels(2:)), 'exclusive or')
        call check_failure(lehr_predict(trained, transpose(bits)), lehr_error_usage, 'not 4')
    end subroutine

    subroutine files()
        type(lehr_result) :: found, predicted
        character(40) :: padded = 'capitals.csv'
        integer :: unit
        found = lehr_tsp(padded, brief(1000))
        call check(found%text('names', 2) /= found%text('names'), 'names'//found%message)
        found = lehr_hamilton('knight.edges', format='edges')
        call check(found%feasible, 'a knight''s tour'//found%message)
        open (newunit=unit, file='pair.txt')
        write (unit, '(a)') '2 1', '1 2 -3'
        close (unit)
        call check_objective(lehr_maxcut('pair.txt'), 0d0, 'a cut')
        call check_objective(lehr_ising('pair.txt', format='gset'), -3d0, 'spins')
        call check_objective(lehr_qubo('pair.txt', format='biqmac'), -6d0, 'bits')
        open (newunit=unit, file='pair.dat')
        write (unit, '(a)') '2', '0 1 2 0', '0 3 5 0'
        close (unit)
        call check_objective(lehr_qap('pair.dat'), 11d0, 'QAPLIB')
        open (newunit=unit, file='sizes.csv')
        write (unit, '(a)') 'size,weight', 'small,1', 'small,2', 'big,8', 'big,9'
        close (unit)
        found = lehr_train('sizes.csv', brief(2000), label='size', holdout=0d0)
        predicted = lehr_predict(found, reshape([8.5d0], [1, 1]))
        call check(found%text('network.classes', nint(predicted%x(1))) == 'big', 'words')
    end subroutine

    subroutine reading_options()
        type(lehr_options) :: options
        integer :: unit
        open (newunit=unit, file='corners.txt')
        write (unit, '(a)') 'a|b|c', '0|7|0', '3|7|4', '3|8|0', '0|9|4'
        close (unit)
        call options%set('separator', '|')
        call options%set('header', .true.)
        call options%set('columns', 'x=a,y=c')
        call check_objective(lehr_tsp('corners.txt', options), 14d0, 'chosen columns')
        call check_objective(lehr_tsp('corners.txt', options, first=4), 10d0, 'a path from a file')
        call check_failure(lehr_queens(4, options), lehr_error_usage, 'separator')
    end subroutine

    subroutine a_model_with_constraints()
        type(lehr_model) :: model, faulty
        type(lehr_result) :: found
        integer :: unit
        model%maximize = .true.
        call model%add_variables(4, names=['tent ', 'stove', 'rope ', 'lamp '])
        call model%add_rows(1, upper=[10d0])
        call model%add_terms([10d0, 13d0, 7d0, 8d0], [1, 2, 3, 4])
        call model%add_terms([4d0, 6d0, 3d0, 5d0], [1, 2, 3, 4], rows=[1, 1, 1, 1])
        call check_objective(lehr_solve(model, brief(5000)), 23d0, 'a knapsack')
        call model%add_clause([-1, -2])
        call model%add_variables(1, lower=[-2d0], upper=[3d0])
        call model%add_terms([-1d0, 2d0], reshape([5, 5, 5, -1], [2, 2]))
        found = lehr_solve(model, brief(20000))
        call check_objective(found, 21d0, 'a clause and products')
        call check(all(found%x == [0, 1, 1, 0, 1]), 'its values')
        call check(found%text('names', 3) == 'rope' .and. found%text('names', 5) == 'x5', 'names')
        faulty = model
        call faulty%add_terms([1d0], [6])
        call check_failure(lehr_solve(faulty), lehr_error_input, 'no variable 6')
        call model%add_rows(1, lower=[4d0])
        call model%add_terms([1d0], [5], [2])
        found = lehr_solve(model, brief(5000))
        call check(.not. found%feasible .and. found%text('violated') == 'r2', 'a broken row')
        open (newunit=unit, file='pair.lp')
        write (unit, '(a)') 'max', 'a + 2 b', 'st', 'a + b <= 1', 'bin', 'a b', 'end'
        close (unit)
        call check_objective(lehr_solve('pair.lp', brief(1000)), 2d0, 'an LP file')
    end subroutine

    ! This program traps on invalid operations, which any comparison with this NaN is.
    subroutine signalling_nans()
        real(real64), parameter :: nan = transfer(shiftl(8189_int64, 50), 1d0)
        real(real64) :: values(5), matrix(4, 4)
        type(lehr_model) :: model
        values = weights
        values(2) = nan
        matrix = 1
        matrix(1, 2) = nan
        call check_failure(lehr_qubo(matrix), lehr_error_input, 'q(1, 2) is NaN')
        call check_failure(lehr_qubo(5, ring, values), lehr_error_input, 'values(2)')
        call check_failure(lehr_ising(5, ring, weights, values), lehr_error_input, 'linear(2)')
        call check_failure(lehr_maxcut(5, ring, values), lehr_error_input, 'weights(2)')
        call check_failure(lehr_tsp(matrix(:2, :)), lehr_error_input, 'coordinates(1, 2)')
        call check_failure(lehr_tsp_matrix(matrix), lehr_error_input, 'distances(1, 2)')
        call check_failure(lehr_qap(matrix, matrix), lehr_error_input, 'flow(1, 2)')
        call check_failure(lehr_train(matrix, weights(:4)), lehr_error_input, 'features(1, 2)')
        call check_failure(lehr_predict(lehr_train(reshape(weights, [4, 4], weights), &
                                                   weights(:4), brief(100)), matrix), &
                           lehr_error_input, 'features(1, 2)')
        call model%add_variables(5, upper=weights)
        call model%add_terms(values, ring(1, :))
        call check_failure(lehr_solve(model), lehr_error_input, 'not finite')
    end subroutine

    subroutine mistakes()
        call check_failure(lehr_maxcut(5, ring - 1), lehr_error_input, 'edges(:, 1) is 0 and 2')
        call check_failure(lehr_maxcut(5, transpose(ring)), lehr_error_usage, 'must be 2, not 5')
        call check_failure(lehr_ising(5, ring, weights(2:)), lehr_error_usage, 'size(values)')
        call check_failure(lehr_qubo(1d0*ring), lehr_error_usage, 'size(q, 2)')
        call check_failure(lehr_tsp(1d0*ring, metric='crow'), lehr_error_usage, 'crow')
        call check_failure(lehr_tsp(1d0*ring, first=0), lehr_error_input, 'from 1 to 5, not 0')
        call check_failure(lehr_tsp('absent.tsp'), lehr_error_input, 'absent.tsp')
        call check_failure(lehr_qap(1d0*ring, 1d0*ring), lehr_error_usage, 'size(flow, 2)')
    end subroutine
end module

program models
    use model_cases
    call spins()
    call tours()
    call assignment_and_queens()
    call a_network()
    call files()
    call reading_options()
    call a_model_with_constraints()
    call signalling_nans()
    call mistakes()
end program
