"""lehr minimize --command."""

import os
import signal

import pytest

BOWL = """awk '{ printf "%.17g\\n", ($1 - 0.3)^2 + ($2 - 2)^2 }'"""
BOX = ["--var=a=0:1", "--var=b=0:5", "--seed=1"]


@pytest.fixture
def program(tmp_path):
    """Writes a script, in which $HERE is the test's folder, and gives the command that runs it."""

    def write(body):
        path = tmp_path / "my model"
        path.write_text(f"#!/bin/sh\nHERE='{tmp_path}'\n{body}\n")
        path.chmod(0o755)
        return ["minimize", "--command", "./my model", *BOX]

    return write


def test_each_run_has_an_empty_folder_that_is_then_removed(lehr, program, tmp_path):
    (tmp_path / "scratch").mkdir()
    command = program(f'[ -z "$(ls -A)" ] || exit 1\nmkdir out; pwd >>"$HERE/log"\n{BOWL}')
    result = lehr.json(*command, "--steps=60", env={"TMPDIR": str(tmp_path / "scratch")})
    assert result["solution"] == pytest.approx([0.3, 2], abs=1e-5)
    assert result["calls"]["failed"] == 0
    assert len(set((tmp_path / "log").read_text().split())) == result["steps"] == 60
    assert not list((tmp_path / "scratch").iterdir())


def test_arguments_reach_no_shell_and_local_files_are_found(lehr, tmp_path):
    (tmp_path / "model.sh").write_text(f'printf "%s\\n" "$@" >"{tmp_path}/arguments"; echo 1')
    lehr("minimize", "--command", "sh model.sh 'a b' $(id) ; *", *BOX, "--steps=2")
    assert (tmp_path / "arguments").read_text().splitlines() == ["a b", "$(id)", ";", "*"]


def test_reads_the_last_line_as_fortran_writes_it(lehr, program):
    command = program("seq 100000; printf '   1.5D+01 \\r\\n\\n'")
    assert lehr.json(*command, "--steps=2")["objective"] == 15


def test_runs_overlap_only_under_threads(lehr, program, tmp_path):
    command = program(
        f'mkdir "$HERE/busy" || touch "$HERE/overlap"\nsleep 0.01; rmdir "$HERE/busy"\n{BOWL}'
    )
    lehr(*command, "--steps=20", "--chains=4")
    assert not (tmp_path / "overlap").exists()
    assert lehr.json(*command, "--steps=100", "--threads=4")["threads"] == 4
    assert (tmp_path / "overlap").exists()


@pytest.mark.parametrize("failure", ["exit 3", "kill -KILL $$", "echo oops; exit", "sleep 100"])
def test_a_failed_run_is_rejected_and_counted(lehr, program, tmp_path, failure):
    body = 'read a b\ncase $b in 4*) echo >>"$HERE/log"; {};; esac\necho $a $b | {}'
    timeout = ["--timeout=0.3s"] if "sleep" in failure else []
    result = lehr.json(*program(body.format(failure, BOWL)), "--steps=50", *timeout)
    assert result["calls"]["failed"] >= len((tmp_path / "log").read_text()) > 0
    assert result["solution"] == pytest.approx([0.3, 2], abs=0.1)


@pytest.mark.parametrize("budget", ["--steps=5", "--time=1h"])
def test_a_program_that_never_works_ends_the_run_with_its_error(lehr, program, budget):
    said = lehr(*program("echo 'mesh.dat: not found' >&2; exit 7"), budget, status=1).stderr
    assert "exited with status 7" in said
    assert "mesh.dat: not found" in said


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("./absent", 2, "cannot run ./absent"),
        ("echo 'F = 1", 2, "quote is not closed"),
        ("absent-program", 2, "put ./ before"),
        (" ", 2, "no program"),
        ("echo F = 1", 1, "printed 'F = 1'"),
        ("true", 1, "printed nothing"),
    ],
)
def test_says_what_is_wrong_with_a_command(lehr, command, status, message):
    assert message in lehr("minimize", "--command", command, *BOX, status=status).stderr


def test_a_pause_that_also_hits_the_program_changes_nothing(lehr, program, tmp_path):
    """The fifteenth run signals lehr and itself, as a batch system signals a whole job."""
    command = program(
        f'echo >>"$HERE/log"\n[ $(wc -l <"$HERE/log") = 15 ] && kill -TERM $PPID $$\n{BOWL}'
    )
    command += ["--steps=40"]
    assert lehr.json(*command, "--checkpoint=run.lehr", status=75)["steps"] == 15
    resumed, straight = lehr.json(*command, "--checkpoint=run.lehr"), lehr.json(*command)
    assert resumed["calls"]["failed"] == 0
    assert resumed["solution"] == straight["solution"]
    assert len((tmp_path / "log").read_text()) == 40 + 40 + 1


def test_a_second_ctrl_c_leaves_no_program_running(lehr, program, tmp_path, monkeypatch):
    """Reading the pipe ends only once the program and its child have let go of it."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    os.mkfifo(tmp_path / "pipe")
    command = program(
        'exec >"$HERE/pipe"; kill -INT $PPID; sleep 0.2; kill -INT $PPID; sleep 9; pwd'
    )
    with lehr.start(*command) as run:
        assert (tmp_path / "pipe").read_text() == ""
        assert run.wait() == -signal.SIGINT
