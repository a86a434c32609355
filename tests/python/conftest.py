"""The package is imported from the build folder, here and in child processes."""

import os
import sys
from pathlib import Path

import pytest

PACKAGES = Path(os.environ.get("LEHR_BUILD", Path(__file__).parents[2] / "build")) / "src/python"
sys.path.insert(0, str(PACKAGES.resolve()))
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture
def command(lehr):
    """The command, under a name that leaves `lehr` to the package."""
    return lehr


@pytest.fixture(autouse=True)
def _children_find_the_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PACKAGES.resolve()))
