"""Writes a fortnight's roster for ten nurses as roster.lp, for lehr solve."""

import random

import pulp

nurses = ["Ada", "Bo", "Cai", "Dee", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jo"]
days = range(1, 15)
needed = {"early": 3, "late": 2, "night": 1}
shifts = list(needed)

model = pulp.LpProblem("roster", pulp.LpMinimize)
works = {
    (nurse, day, shift): model.add_variable(f"{nurse}_{day}_{shift}", cat="Binary")
    for nurse in nurses
    for day in days
    for shift in shifts
}

# How much each nurse minds each shift. Put your own figures here.
random.seed(1)
model += pulp.lpSum(random.randrange(10) * variable for variable in works.values())

for day in days:
    for shift in shifts:
        staff = pulp.lpSum(works[nurse, day, shift] for nurse in nurses)
        model += staff == needed[shift], f"cover_{day}_{shift}"

for nurse in nurses:
    on = {day: pulp.lpSum(works[nurse, day, shift] for shift in shifts) for day in days}
    model += pulp.lpSum(on.values()) >= 8, f"least_{nurse}"
    model += pulp.lpSum(on.values()) <= 9, f"most_{nurse}"
    for day in days:
        model += on[day] <= 1, f"one_shift_{nurse}_{day}"
    for day in days[:-1]:
        rest = works[nurse, day, "night"] + works[nurse, day + 1, "early"]
        model += rest <= 1, f"rest_{nurse}_{day}"
    for day in days[:-5]:
        model += pulp.lpSum(on[day + i] for i in range(6)) <= 5, f"day_off_{nurse}_{day}"

model.writeLP("roster.lp")
