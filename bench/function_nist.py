"""NIST's nonlinear regression problems, as equations and bounds for `lehr fit`."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Fit:
    name: str
    equation: str
    columns: list[str]
    rows: list[list[str]]
    bounds: dict[str, tuple[float, float]]
    errors: list[float]
    squares: float

    @property
    def target(self) -> float:
        """Lanczos1's certified sum is at the level of rounding."""
        return max(self.squares * (1 + 1e-6), 1e-20)

    def table(self) -> str:
        return "".join(",".join(row) + "\n" for row in [self.columns, *self.rows])

    def flags(self) -> list[str]:
        return [f"--var={name}={low!r}:{high!r}" for name, (low, high) in self.bounds.items()]


def section(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.DOTALL | re.MULTILINE)
    if not match:
        raise ValueError(f"not a NIST file: nothing matches {pattern}")
    return match[1]


def read(path: Path) -> Fit:
    """Each parameter lies between 0 and ten times its larger start, on its certified side."""
    text = path.read_text()
    equation = section(r"^\s*((?:log\[y\]|y)\s+=.*?)\+\s+e\s*$", text[text.index("Model:") :])
    bounds, errors = {}, []
    for name, numbers in re.findall(r"^\s*(b\d+) =(.*)$", text, re.MULTILINE):
        first, second, certified, error = map(float, numbers.split())
        reach = 10 * max(abs(first), abs(second))
        bounds[name] = (0.0, reach) if certified > 0 else (-reach, 0.0)
        errors.append(error)
    columns, *rows = (line.split() for line in text.rsplit("Data:", 1)[1].splitlines())
    return Fit(
        name=path.stem,
        equation=" ".join(equation.replace("[", "(").replace("]", ")").split()),
        columns=columns,
        rows=[row for row in rows if row],
        bounds=bounds,
        errors=errors,
        squares=float(section(r"Residual Sum of Squares:\s*(\S+)", text)),
    )
