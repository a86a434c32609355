\ Choose projects within a budget. Two of them are worth more together.
Maximize
 value: 9 bridge + 7 clinic + 6 depot + 5 ferry + 0.5 buses + [ 8 clinic * depot ] / 2
Subject To
 budget: 8 bridge + 5 clinic + 4 depot + 3 ferry + buses <= 15
 crossing: bridge + ferry = 1
 garage: buses - 6 depot <= 0
Bounds
 buses <= 6
Generals
 buses
Binaries
 bridge clinic depot ferry
End
