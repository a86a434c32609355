"""The transition of the 3D +-J spin glass, near T = 1.1. Usage: glass.py [SAMPLES]"""

import sys

import lehr
import lehr.plot
import matplotlib.pyplot as plt
import numpy as np

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 3840
TEMPERATURES = [0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 1.7, 1.95]
random = np.random.default_rng(1)


def glass(side: int) -> dict[tuple[int, int], int]:
    """Random couplings between each site of a periodic cube and the next along each axis."""
    sites = np.arange(side**3).reshape(side, side, side)
    after = np.concatenate([np.roll(sites, -1, axis).ravel() for axis in range(3)])
    pairs = zip(np.tile(sites.ravel(), 3).tolist(), after.tolist(), strict=True)
    return dict(zip(pairs, random.choice([-1, 1], len(after)).tolist(), strict=True))


figure, axes = plt.subplots(layout="constrained")
for side, sweeps in {4: 2000, 6: 10_000}.items():
    result = lehr.ising_each(
        [glass(side) for _ in range(SAMPLES)],
        measure=True,
        temperatures=TEMPERATURES,
        coordinates=np.indices((side, side, side)).reshape(3, -1).T,
        sweeps=sweeps,
        history=0,
        seed=1,
    )
    ladder, at = result.ladder, TEMPERATURES.index(1.1)
    length, length_error = ladder["q_length"][at] / side, ladder["q_length_error"][at] / side
    print(f"L = {side}: xi / L = {length:.4f} +- {length_error:.4f},", end=" ")
    print(f"Binder ratio {ladder['q_binder'][at]:.4f} +- {ladder['q_binder_error'][at]:.4f}")
    print(ladder.get("verdict", "in equilibrium"))
    lehr.plot.averages(result, axes, "q_length", scale=side, label=f"L = {side}")
axes.set_ylabel(r"$\xi / L$")
axes.legend()
figure.savefig("glass.png", dpi=150)
