"""lehr minimize --log."""

import csv
import itertools
import resource
import subprocess

import pytest

GRID = [f"--var={name}=1:5:int" for name in "abc"]
BOWL = ["minimize", "(x - 1)^2 + (y - 2)^2", "--var=x=0:5", "--var=y=0:5", "--log=log.csv"]


@pytest.fixture
def model(tmp_path):
    """A program that notes each line of input in the file "runs"."""
    path = tmp_path / "model"
    path.write_text(
        f'#!/bin/sh\nread a b c; echo $a $b $c >>"{tmp_path}/runs"\n'
        "echo $(( (a*7 + b*b*3 + c*a) % 23 + a ))\n"
    )
    path.chmod(0o755)
    return ["minimize", "--command=./model", "--seed=1"]


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_200_runs_cover_a_grid_of_125_points_once(lehr, model, tmp_path):
    result = lehr.json(*model, *GRID, "--steps=200", "--log=log.csv", "--threads=4")
    runs = (tmp_path / "runs").read_text().splitlines()
    assert sorted(runs) == [" ".join(x) for x in itertools.product("12345", repeat=3)]
    rows = rows_of(tmp_path / "log.csv")
    assert sorted(f"{row['a']} {row['b']} {row['c']}" for row in rows) == sorted(runs)
    assert result["objective"] == min(float(row["objective"]) for row in rows)


def test_a_later_run_repeats_nothing_even_with_other_bounds(lehr, model, tmp_path):
    first = lehr.json(*model, *GRID, "--steps=40", "--log=log.csv")
    wider = [f"--var={name}=1:6:int" for name in "abc"]
    assert (
        lehr.json(*model, *wider, "--steps=40", "--log=log.csv")["objective"] <= first["objective"]
    )
    runs = (tmp_path / "runs").read_text().splitlines()
    assert len(runs) == len(set(runs)) == len(rows_of(tmp_path / "log.csv")) > 70


def test_each_row_is_there_before_the_next_run_begins(lehr, tmp_path):
    command = f"--command=sh -c 'wc -l <{tmp_path}/log.csv'"
    lehr("minimize", command, "--var=x=0:1", "--steps=6", "--log=log.csv")
    values = [int(row["objective"]) for row in rows_of(tmp_path / "log.csv")]
    assert values == list(range(1, max(len(values), 5) + 1))


def test_holds_labels_constraints_and_exact_numbers_as_text(lehr, tmp_path):
    arguments = ["minimize", "x/3 + k", "--var=x=0:1", '--var=k=a"b,@cmd,-O2', "--log=log.csv"]
    for limit in (0.5, 0.25):
        result = lehr.json(*arguments, f"--subject-to=3*x >= {limit}", "--steps=300")
        assert result["solution"] == pytest.approx([limit / 3, 0], abs=1e-6)
    rows = rows_of(tmp_path / "log.csv")
    assert {row["k"] for row in rows} == {'a"b', "'@cmd", "'-O2"}
    assert all(float(row["constraint1"]) == 3 * float(row["x"]) for row in rows)
    assert len({(row["x"], row["k"]) for row in rows}) == len(rows)


def test_a_changed_program_is_refused_until_the_log_is_vouched_for(lehr, model, tmp_path):
    arguments = [*model, *GRID, "--steps=5", "--log=log.csv"]
    lehr(*arguments)
    with (tmp_path / "model").open("a") as file:
        file.write("# another version\n")
    assert "log.csv:2: this evaluation is of another" in lehr(*arguments, status=2).stderr
    header, *lines = (tmp_path / "log.csv").read_text().splitlines()
    quoted = ",".join(f'"{heading}"' for heading in header.split(","))
    resaved = [quoted, *(line[: line.rindex(",") + 1] for line in lines)]
    (tmp_path / "log.csv").write_text("\r\n".join(resaved), encoding="utf-8-sig")
    lehr(*arguments)
    runs = (tmp_path / "runs").read_text().splitlines()
    assert len(runs) == len(set(runs)) == len(rows_of(tmp_path / "log.csv"))


def test_a_line_cut_short_is_dropped_and_failures_at_the_end_are_tried_again(lehr, tmp_path):
    (tmp_path / "log.csv").write_text("n,objective,function\n1,,\n2,50,\n3,,\n4,-1")
    result = lehr.json("minimize", "n", "--var=n=1:4:int", "--log=log.csv", "--steps=100")
    assert result["solution"] == [3]
    assert sorted(row["objective"] for row in rows_of(tmp_path / "log.csv")[3:]) == ["3", "4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my precious notes", "is no log of"),
        ("x,y,objective,function\r1,2,3,\r", "is no log of"),
        ("x,y,objective,function\n1,b,3,\n", ":2: cannot read"),
    ],
)
def test_leaves_another_file_as_it_is(lehr, tmp_path, text, message):
    (tmp_path / "log.csv").write_text(text)
    assert message in lehr(*BOWL, status=2).stderr
    assert (tmp_path / "log.csv").read_bytes() == text.encode()


def test_a_full_disk_loses_no_answer(lehr, tmp_path):
    done = subprocess.run(
        [lehr.path, *BOWL, "--steps=500"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout[:8]) == (1, "minimum:")
    assert "cannot write the log log.csv" in done.stderr
    lehr(*BOWL, "--steps=50")
    assert all(row["function"] for row in rows_of(tmp_path / "log.csv"))
