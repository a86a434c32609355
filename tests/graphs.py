"""Seeded inputs for the tests that drive the command."""

import random


def write_torus(path, side, seed=1):
    """A Max-Cut instance on a square torus with weights of 1 and -1."""
    draw = random.Random(seed)
    edges = [
        f"{x * side + y + 1} {(x + dx) % side * side + (y + dy) % side + 1} {draw.choice((1, -1))}"
        for x in range(side)
        for y in range(side)
        for dx, dy in ((1, 0), (0, 1))
    ]
    path.write_text(f"{side * side} {len(edges)}\n" + "\n".join(edges) + "\n")
    return path


def course(result):
    """What a step budget and a seed fix, wherever and however the run was made."""
    keys = ("objective", "solution", "stop", "steps", "chains", "best_steps", "samples", "ladder")
    return {key: result.get(key) for key in keys} | {"current": result["history"]["current"]}
