"""Give each job a machine: write the model with dimod, and sample it with lehr."""

import itertools

import dimod
import lehr

costs = {"turn": (3, 5), "mill": (2, 6), "bore": (4, 4), "grind": (5, 1)}
hours = {"turn": 3, "mill": 4, "bore": 2, "grind": 3}
machines = range(2)
on = {(job, k): dimod.Binary((job, k)) for job, k in itertools.product(costs, machines)}

model = dimod.ConstrainedQuadraticModel()  # type: ignore[no-untyped-call]
setup = 3 * on["bore", 1] * on["grind", 1]  # these two need different tools
model.set_objective(sum(costs[job][k] * chosen for (job, k), chosen in on.items()) + setup)
for job in costs:
    model.add_constraint(sum(on[job, k] for k in machines) == 1, label=job)
for k in machines:
    model.add_constraint(sum(hours[job] * on[job, k] for job in costs) <= 7, label=k)

best = lehr.Sampler().sample_cqm(model).filter(lambda row: row.is_feasible).first
print([pair for pair in on if best.sample[pair]], f"cost {best.energy:g}")
