"""pip installs the package into a new environment, far from the checkout."""

import json
import os
import re
import sys
import sysconfig
import zipfile

import pytest

QUICK = ("--no-index", "--no-build-isolation", "--config-settings=setup-args=-Doptimization=0")
SCRIPT = """
import importlib.metadata, sys, scipy.linalg, lehr, lehr.plot
assert lehr.__file__.startswith(sys.prefix)
assert lehr.__version__ == importlib.metadata.version("lehr")
print(lehr.queens(8).fun, lehr.Sampler().sample_qubo({(0, 0): -2}).first.energy)
print(lehr.maxcut([(0, 1), (1, 2), (2, 3), (3, 0)], chains=256, sweeps=99, threads=2).fun)
print(open("/proc/self/maps").read())
"""
ALONE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
CARRIED = ("libcsv", "libgomp", "libhwloc", "libjansson")


@pytest.fixture
def python(run, tmp_path):
    """The new environment borrows pip and the dependencies, so that it needs no network."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "new")
    packages = next(tmp_path.glob("new/lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return lambda *arguments: run(tmp_path / "new/bin/python", *arguments, cwd=tmp_path, env=ALONE)


def test_a_wheel_for_other_machines(python, run, repository, examples, tmp_path):
    script = repository / "src/install/portable_wheel.py"
    run(sys.executable, script, f"git+{repository.as_uri()}", tmp_path, *QUICK, env=ALONE)
    (wheel,) = tmp_path.glob("lehr-*-abi3-manylinux*.whl")
    archive = zipfile.ZipFile(wheel)
    names = archive.namelist()
    assert {"lehr/py.typed", "lehr/_core.pyi"} < {*names}
    assert not [name for name in names if name.endswith((".h", ".a", ".pc"))]
    for library in CARRIED:
        (notice,) = (name for name in names if f"/licenses/{library}" in name)
        assert b"Copyright" in archive.read(notice)
    assert any(name.endswith("/licenses/LGPL-2.1") for name in names)

    python("-m", "pip", "install", "--no-index", f"{wheel}[dimod,plot]")
    answers, cut, *mapped = python("-c", SCRIPT).splitlines()
    assert (answers, cut) == ("0 -2.0", "4")
    assert all(
        any(f"lehr.libs/{name}" in line for line in mapped) for name in ("libcsv", "libgomp")
    )
    needs = run("ldd", *tmp_path.glob("new/lib/python*/site-packages/lehr.scripts/lehr"))
    assert set(CARRIED) <= set(re.findall(r"/lehr\.libs/(lib[a-z]+)", needs))

    def command(*arguments):
        return json.loads(run(tmp_path / "new/bin/lehr", *arguments, "--json", env=ALONE))

    formula = command("minimize", "(x - 2)^2 + 1", "--var=x=0:5", "--steps=300")
    assert formula["objective"] == pytest.approx(1)
    assert command("hamilton", examples / "knight.edges")["feasible"]
    (tmp_path / "line.csv").write_text("t,y\n0,1\n1,3\n2,4\n3,8\n")
    fit = command("fit", tmp_path / "line.csv", "y = a + b*t", "--var=a=-9:9", "--var=b=-9:9")
    assert fit["solution"] == pytest.approx([0.7, 2.2])
