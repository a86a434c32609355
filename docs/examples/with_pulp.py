"""Pack a rucksack: write the model with PuLP, and solve it with lehr."""

import lehr
import pulp

worth = {"tent": 10, "stove": 15, "rope": 7, "lamp": 8}
weight = {"tent": 4, "stove": 6, "rope": 3, "lamp": 5}

model = pulp.LpProblem("rucksack", pulp.LpMaximize)
take = {item: model.add_variable(item, cat="Binary") for item in worth}
model += pulp.lpSum(worth[item] * take[item] for item in take)
model += pulp.lpSum(weight[item] * take[item] for item in take) <= 10, "load"

model.writeLP("rucksack.lp")
result = lehr.solve("rucksack.lp")
if not result.feasible:
    raise SystemExit(f"these rows are broken: {result.violated}")
model.assignVarsVals(dict(zip(result.names, result.x.tolist(), strict=True)))
print([item for item in take if take[item].value()], f"are worth {model.objective.value():g}")
