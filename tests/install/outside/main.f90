program main
    use lehr
    implicit none
    type(lehr_result) :: board
    board = lehr_queens(8)
    print '(i0, " queens, ", i0, " attacks")', size(board%solution), nint(board%objective)
end program
