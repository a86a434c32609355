"""The manual's examples and commands run, and its tables match the program."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
EXAMPLES = ROOT / "docs/examples"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = [
    path
    for path in sorted([*EXAMPLES.glob("*.c"), *EXAMPLES.glob("*.cpp")])
    if "int main(" in path.read_text()
]
OUTPUTS = {
    "partition.c": r"the heaps differ by 2\n",
    "cut.c": r"cut 4 after \S+ s, with sides( [01]){5}\n",
    "knapsack.c": r"value 18, feasible\n",
    "from_gsl.c": r"-0.998 at x = 1.05\n",
    "timetable.c": r"feasible, with 1?\d back-to-back exams\n",
    "vector.cpp": r"0 1 2 3 4 5 6 7 8 9 \n",
}


def commands_in(page):
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    return re.findall(r"^\$ (.*)$", "".join(blocks).replace("\\\n", ""), re.M)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "examples")


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.name)
def test_example_builds_and_runs(source, build, folder):
    compiler = "cc" if source.suffix == ".c" else "c++"
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    libraries = [f"-L{build}/src", f"-Wl,-rpath,{build}/src", "-llehr", "-lm"]
    subprocess.run([compiler, *flags, source, *libraries, "-o", folder / "example"], check=True)
    output = subprocess.check_output([folder / "example"], cwd=folder, text=True, timeout=60)
    assert re.fullmatch(OUTPUTS.get(source.name, r"(?s).+"), output)


@pytest.mark.parametrize("page", [p for p in PAGES if commands_in(p)], ids=lambda path: path.name)
def test_commands_run(page, build, folder):
    environment = {**os.environ, "PATH": f"{build}/src/cli:{os.environ['PATH']}"}
    for command in commands_in(page):
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        stated = re.search(r"# exits (\d+)", command)
        assert done.returncode == (int(stated[1]) if stated else 0), (command, done.stderr)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("partition.c", "custom"),
        ("cut.c", "c-api"),
        ("minimize.f90", "fortran"),
        ("projects.lp", "constrained"),
        ("requeue.sh", "batch-jobs"),
    ],
)
def test_a_quoted_example_is_the_file(name, page):
    assert (EXAMPLES / name).read_text() in (ROOT / f"docs/{page}.md").read_text()


def test_the_reference_is_the_commands_own_help(lehr):
    heading = "Options of every solving command:\n"
    options = lehr("maxcut", "--help").stdout.split(heading)[1]
    assert options in (ROOT / "docs/command-line.md").read_text()
