"""What all solving commands share: flags, output and exit statuses."""

import csv
import json
import os
import pty
import subprocess

import instances
import pytest
from outcomes import course


@pytest.fixture
def torus(tmp_path):
    return instances.torus(tmp_path / "torus.txt", 24)


def test_the_result_has_the_contracts_keys_and_repeats(lehr, torus):
    result = lehr.json("maxcut", torus, "--steps", "1e6")
    assert result["sense"] == "max" and result["stop"] == "steps"
    assert isinstance(result["objective"], int) and set(result["solution"]) == {0, 1}
    assert 0 < result["steps"] <= 1e6 and result["seconds"] > 0 and result["threads"] >= 1
    flags = [f"--{key}={result[key]}" for key in ("seed", "chains", "simd", "exchange")]
    again = lehr.json("maxcut", "-", "--steps", "1e6", *flags, stdin=torus.read_text())
    assert course(again) == course(result)


def test_output_and_trace_hold_the_result(lehr, torus, tmp_path):
    done = lehr("maxcut", torus, "--steps=1e7", "--output=out.json", "--trace=trace.csv")
    result = json.loads((tmp_path / "out.json").read_text())
    assert done.stdout.startswith(f"cut: {result['objective']}\n") and done.stderr == ""
    rows = list(csv.DictReader((tmp_path / "trace.csv").read_text().splitlines()))
    assert [float(row["best"]) for row in rows] == result["history"]["best"]
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "out.json",
        "torus.txt",
        "trace.csv",
    ]


def test_a_result_serves_as_a_solution_and_a_start(lehr, torus, tmp_path):
    result = lehr.json("maxcut", torus, "--steps=1e7", "--output=out.json")
    plain = " ".join(map(str, result["solution"]))
    for source, stdin in (("out.json", None), ("-", json.dumps(result)), ("-", plain)):
        assert (
            lehr.json("score", "maxcut", torus, source, stdin=stdin)["objective"]
            == result["objective"]
        )
    started = lehr.json("maxcut", torus, "--steps=1e4", "--start=out.json")
    assert started["objective"] >= result["objective"]
    assert "-:" in lehr("score", "maxcut", torus, "-", stdin="0 1", status=2).stderr


def test_chains_take_several_starts_in_turn(lehr, tmp_path):
    (tmp_path / "pair.txt").write_text("# vartype=SPIN\n0 1 -5\n0 0 1\n")
    (tmp_path / "starts.txt").write_text("1 1\n-1 -1\n")
    flags = ("ising", "pair.txt", "--finals", "--chains=5", "--sweeps=3", "--temperatures=0")
    samples = lehr.json(*flags, "--starts=starts.txt")["samples"]
    assert samples["objectives"] == [-4, -6, -4, -6, -4]
    assert "2" in lehr(*flags, "--start=starts.txt", status=2).stderr
    assert lehr.json(*flags, "--start=1,1")["samples"]["objectives"] == [-4] * 5
    assert "1,x: No such file" in lehr(*flags, "--start=1,x", status=2).stderr
    assert "multiple of 2" in lehr(*flags, "--starts=-", stdin="1 1 1", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--steps", "0"], '--steps takes a whole number from 1 to 1e18, not "0"'),
        (["--time", "soon"], '"soon"'),
        (["--pause-after", "-1"], "--pause-after takes"),
        (["--time"], "--time needs a value"),
        (["--tempo", "3"], "unknown option --tempo"),
        (["--json=yes"], "takes no value"),
        (["--repeat", "0"], "--repeat"),
        (["-t", "3"], "unknown option -t"),
        (["another.txt"], "another.txt: No such file"),
        (["--steps=1e17", "--output=absent/out.json"], "cannot write absent/out.json"),
        (["--steps=1e17", "--trace=."], "cannot write ."),
        (["--steps=1e17", "--checkpoint=absent/run"], "cannot write absent/run"),
        (["--output=torus.txt"], "would overwrite torus.txt"),
        (["--output=run", "--checkpoint=run"], "would overwrite run"),
        (["--output=./run", "--checkpoint=run"], "would overwrite ./run"),
        (["--checkpoint=torus.txt"], "would overwrite torus.txt"),
        (["--start=absent.txt"], "absent.txt"),
    ],
)
def test_bad_usage_is_named_before_the_run(lehr, torus, arguments, message):
    before = torus.read_text()
    done = lehr("maxcut", torus, *arguments, status=2)
    assert message in done.stderr and done.stdout == ""
    assert torus.read_text() == before


def test_no_command_writes_over_its_input(lehr, tmp_path):
    (tmp_path / "c.csv").write_text("x,y\n0,0\n1,0\n0,1\n")
    lehr("train", "c.csv", "--steps=100", "--output=net.json")
    for command in ("tsp c.csv --tour ./c.csv", "predict net.json c.csv --output c.csv"):
        assert "would overwrite" in lehr(*command.split(), status=2).stderr


def test_no_output_replaces_a_template(lehr, tmp_path):
    (tmp_path / "deck").write_text("{x}\n")
    flags = ("--command=cat in", "--var=x=0:1", "--template=deck:in", "--output=./deck")
    assert "would overwrite" in lehr("minimize", *flags, status=2).stderr


def test_a_result_keeps_the_start_that_a_resumption_needs(lehr, torus):
    lehr("maxcut", torus, "--steps=1e4", "--output=out.json")
    again = ("maxcut", torus, "--steps=1e4", "--start=out.json", "--output=out.json")
    lehr(*again)
    assert "would overwrite" in lehr(*again, "--checkpoint=run", status=2).stderr


def test_output_to_a_descriptor_keeps_the_log(lehr, torus, tmp_path):
    with (tmp_path / "log").open("w") as log:
        print("keep", file=log, flush=True)
        command = [lehr.path, "maxcut", torus, "--steps=1e4", "--output=/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    lines = (tmp_path / "log").read_text().splitlines()
    assert lines[:2] == ["keep", f"cut: {json.loads(lines[-1])['objective']}"]


def test_a_checkpoint_keeps_its_sense(lehr):
    flags = ("x^2", "--var=x=-1:2", "--steps=100", "--checkpoint=run")
    lehr("maximize", *flags)
    assert "another problem" in lehr("minimize", *flags, status=2).stderr


def test_help_and_version(lehr):
    assert "maxcut FILE" in lehr("--help").stdout
    assert lehr("help", "maxcut").stdout == lehr("maxcut", "-h").stdout
    assert "Usage" in lehr(status=2).stderr
    assert "unknown command" in lehr("maxkut", status=2).stderr
    assert lehr("--version").stdout.startswith("lehr ")


def test_a_full_disk_is_a_failure_and_the_result_is_still_printed(lehr, torus):
    done = lehr("maxcut", torus, "--steps=1e4", "--output=/dev/full", status=1)
    assert "No space left" in done.stderr and done.stdout.startswith("cut: ")


def test_a_terminal_gets_a_bar_unless_quiet(lehr, torus):
    for flags, expected in (([], True), (["--quiet"], False)):
        reader, terminal = pty.openpty()
        command = [lehr.path, "maxcut", torus, "--time=0.6", *flags]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.write(terminal, b"end")
        shown = os.read(reader, 65536)
        assert (b"\r[#" in shown and b"best cut" in shown and b"steps/s" in shown) == expected
        os.close(reader)
        os.close(terminal)


def test_topology_says_where_and_why(lehr):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")

    def placement(*flags, **environment):
        return lehr.json("topology", *flags, env=environment)["placement"]

    assert placement("--threads", len(cpus))["cpus"] != []
    assert placement("--pin", f"{cpus[1]},{cpus[0]}")["cpus"] == [cpus[1], cpus[0]]
    assert "more threads than CPUs" in placement("--threads", len(cpus) + 1, "--pin=on")["reason"]
    assert "OpenMP binds" in placement(OMP_PROC_BIND="true")["reason"]
    assert not placement(OMP_PROC_BIND="false")["pinned"]
    assert lehr.json("topology", env={"OMP_NUM_THREADS": "1"})["threads"] == 1
    narrow = ["taskset", "-c", str(cpus[1]), lehr.path, "topology", "--pin=on", "--json"]
    assert json.loads(subprocess.check_output(narrow))["placement"]["cpus"] == [cpus[1]]


def test_fewer_threads_than_asked_change_nothing(lehr, torus):
    flags = ("maxcut", torus, "--steps=1e7", "--chains=256", "--seed=1", "--threads=4")
    limited = lehr.json(*flags, env={"OMP_THREAD_LIMIT": "2", "OMP_DYNAMIC": "true"})
    assert limited["threads"] <= 2 and course(limited) == course(lehr.json(*flags))
