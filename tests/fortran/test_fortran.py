"""The Fortran module, with run-time checks and the address sanitizer on."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
CHECKED = [
    *("gfortran", "-std=f2018", "-g", "-frecursive", "-fsanitize=address"),
    *("-fcheck=all,no-array-temps", "-ffpe-trap=invalid,zero,overflow"),
]


@pytest.fixture(scope="module")
def modules(tmp_path_factory, examples):
    folder = shutil.copytree(examples, tmp_path_factory.mktemp("fortran") / "examples")
    in_order = (ROOT / "src/fortran/meson.build").read_text().split("]")[0]
    sources = [ROOT / f"src/fortran/{name}.f90" for name in re.findall(r"'(lehr\w*)'", in_order)]
    command = [*CHECKED, "-fc-prototypes", "-c", *sources, HERE / "checks.f90"]
    (folder / "declared.h").write_bytes(subprocess.check_output(command, cwd=folder))
    return folder


@pytest.mark.parametrize("name", ["functions", "moves", "models"])
def test_program(name, modules, build):
    libraries = [*modules.glob("*.o"), f"-L{build}/src", f"-Wl,-rpath,{build}/src", "-llehr"]
    subprocess.run([*CHECKED, HERE / f"{name}.f90", *libraries], cwd=modules, check=True)
    subprocess.run(["./a.out"], cwd=modules, timeout=100, check=True)


def test_the_types_have_the_layout_of_the_headers(modules):
    declared = (modules / "declared.h").read_text()
    types = dict(re.findall(r"^typedef struct (\w+) \{\n(.*?)^\}", declared, re.M | re.S))
    assert len(types) == 11
    lines = ["#include <lehr.h>"]
    for name, body in types.items():
        ours, theirs = f"struct f_{name}", re.sub("^c_", "lehr_", name)
        lines += [f"{ours} {{{body}}};", f'_Static_assert(sizeof({ours}) == sizeof({theirs}), "");']
        for member in re.findall(r"(\w+)(?:\)\(\)|\[\d+\])?;", body):
            offsets = f"offsetof({ours}, {member}) == offsetof({theirs}, {member})"
            lines.append(f'_Static_assert({offsets}, "");')
    command = ["cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("minimize", "lowest at  1.000  1.000\n"),
        ("partition", "the heaps differ by 2\n814 "),
        ("rucksack", "take 1 1 0 0\n"),
    ],
)
def test_example(name, output, build, examples, tmp_path):
    source, library = examples / f"{name}.f90", build / "src/fortran/liblehr_fortran.a"
    flags = ["-O2", "-Wall", "-Werror", f"-I{library}.p", f"-Wl,-rpath,{build}/src"]
    subprocess.run(
        ["gfortran", *flags, source, library, build / "src/liblehr.so"], cwd=tmp_path, check=True
    )
    assert subprocess.check_output([tmp_path / "a.out"], text=True).startswith(output)
