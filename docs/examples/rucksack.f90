! Pack the most valuable rucksack that weighs at most 10.
program rucksack
    use lehr
    implicit none
    type(lehr_model) :: model
    type(lehr_result) :: best

    model%maximize = .true.
    call model%add_variables(4)
    call model%add_rows(1, upper=[10d0])
    call model%add_terms([10d0, 13d0, 7d0, 8d0], [1, 2, 3, 4])
    call model%add_terms([4d0, 6d0, 3d0, 5d0], [1, 2, 3, 4], rows=[1, 1, 1, 1])
    best = lehr_solve(model)
    if (.not. best%feasible) error stop best%message//best%text('violated')
    print '(a, 4i2)', 'take', nint(best%x)
end program
