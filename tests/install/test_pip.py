"""pip installs the package into a new environment, far from the checkout."""

import os
import sys
import sysconfig
import zipfile

import pytest

QUICK = "--config-settings=setup-args=-Doptimization=0"
SCRIPT = """
import importlib.metadata, sys, lehr, lehr.plot
assert lehr.__file__.startswith(sys.prefix)
assert lehr.__version__ == importlib.metadata.version("lehr")
print(lehr.queens(8).fun, lehr.Sampler().sample_qubo({(0, 0): -2}).first.energy)
"""
ALONE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture
def python(run, tmp_path):
    """The new environment borrows pip and the dependencies, so that it needs no network."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "new")
    packages = next(tmp_path.glob("new/lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return lambda *arguments: run(tmp_path / "new/bin/python", *arguments, cwd=tmp_path, env=ALONE)


def test_a_wheel_built_from_a_git_url(python, repository, tmp_path):
    offline = ("--no-index", "--no-build-isolation")
    python("-m", "pip", "wheel", *offline, "--no-deps", QUICK, f"git+{repository.as_uri()}")
    (wheel,) = tmp_path.glob("lehr-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"lehr/py.typed", "lehr/_core.pyi"} < {*names}
    assert [name for name in names if not name.startswith("lehr/") and "-info/" not in name] == []
    python("-m", "pip", "install", *offline, f"{wheel}[dimod,plot]")
    assert python("-c", SCRIPT) == "0 -2.0\n"
