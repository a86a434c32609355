\ Three depots, each with a cost of opening, supply three shops.
Minimize
 cost: 10 a + 14 b + 9 c + a1 + 2 a2 + 4 a3 + 3 b1 + 1.5 b2 + b3 + 2 c1 + 3 c2 + 2.5 c3
Subject To
 shop1: a1 + b1 + c1 = 2.5
 shop2: a2 + b2 + c2 = 3
 shop3: a3 + b3 + c3 = 4.25
 room_a: a1 + a2 + a3 - 6 a <= 0
 room_b: b1 + b2 + b3 - 7 b <= 0
 room_c: c1 + c2 + c3 - 5 c <= 0
Binaries
 a b c
End
