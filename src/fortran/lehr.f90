! lehr: parallel simulated annealing (docs/fortran.md).
!
! Each solver is a function that returns a lehr_result, whose `status` is 0 or comes with a
! `message`. Nothing needs to be freed. Nodes, rows and locations count from 1.
module lehr
    use lehr_c, only: lehr_progress, lehr_ok, lehr_error_usage, lehr_error_input, &
                      lehr_error_memory, lehr_error_system, lehr_error_objective
    use lehr_settings, only: lehr_options
    use lehr_states, only: lehr_state, lehr_simple_state, lehr_incremental_state, lehr_step
    use lehr_results, only: lehr_result
    use lehr_callbacks, only: lehr_objective, lehr_constraints
    use lehr_functions, only: lehr_minimize, lehr_minimize_constrained, lehr_fit, lehr_choices
    use lehr_moves, only: lehr_anneal
    use lehr_spins, only: lehr_maxcut, lehr_ising, lehr_qubo
    use lehr_permutations, only: lehr_tsp, lehr_tsp_matrix, lehr_hamilton, lehr_qap, lehr_queens
    use lehr_networks, only: lehr_train, lehr_predict
    use lehr_models, only: lehr_model, lehr_solve
    implicit none
    public
end module
