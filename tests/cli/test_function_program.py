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


@pytest.mark.parametrize("name", ["out.txt", "./out.txt", "data/out.txt", "../{folder}/out.txt"])
@pytest.mark.parametrize("start", ["./model", "sh model", "env ./model", "sh -c '{body}' -"])
def test_no_run_can_write_a_file_of_the_users(lehr, tmp_path, start, name):
    body = 'echo 1 >>"$1"; wc -l <"$1"'
    (tmp_path / "model").write_text(f"#!/bin/sh\n{body}\n")
    (tmp_path / "model").chmod(0o755)
    (tmp_path / "data").mkdir()
    name = name.format(folder=tmp_path.name)
    (tmp_path / name).write_text("mine\n")
    command = f"--command={start.format(body=body)} {name}"
    assert lehr.json("maximize", command, *BOX, "--steps=4")["objective"] == 2
    assert (tmp_path / name).read_text() == "mine\n"


def test_a_folder_is_copied_and_a_script_stays_beside_its_modules(lehr, tmp_path):
    (tmp_path / "mesh/fine").mkdir(parents=True)
    (tmp_path / "mesh/fine/size").write_text("7\n")
    (tmp_path / "helper").write_text('cat "$1/fine/size"; rm -r "$1"')
    (tmp_path / "model").write_text('. "$(dirname "$0")/helper"')
    assert lehr.json("minimize", "--command=sh -e model mesh", *BOX, "--steps=3")["objective"] == 7
    assert (tmp_path / "mesh/fine/size").exists()


def test_values_go_into_arguments(lehr):
    command = """awk -v a={a} 'BEGIN { printf "%.17g", (a - 0.3)^2 + ({b} - 2)^2 }'"""
    result = lehr.json("minimize", "--command", command, *BOX, "--steps=60")
    assert result["solution"] == pytest.approx([0.3, 2], abs=1e-5)


def test_values_go_into_templates_and_runs_are_kept(lehr, tmp_path):
    (tmp_path / "deck.in").write_text('{"a": {a}, "b": [{b:8.3f}], "c": "${a} {c} {a:%n}"}')
    (tmp_path / "job").write_text("#!/bin/sh\necho oops >&2; echo {a}")
    (tmp_path / "job").chmod(0o755)
    flags = ["--template=deck.in:input/deck", "--template=job", "--keep-runs=runs", "--steps=8"]
    for _ in range(2):
        lehr("minimize", "--command=./job", *BOX, *flags, "--threads=4")
    folders = sorted((tmp_path / "runs").iterdir())
    assert [folder.name for folder in folders] == [f"{i:06}" for i in range(1, 17)]
    for folder in folders:
        a, b = (folder / "lehr.stdin").read_text().split()
        expected = f'{{"a": {a}, "b": [{float(b):8.3f}], "c": "${{a}} {{c}} {{a:%n}}"}}'
        assert (folder / "input/deck").read_text() == expected
        assert (folder / "lehr.stdout").read_text() == a + "\n"
        assert (folder / "lehr.stderr").read_text() == "oops\n"


@pytest.mark.parametrize(
    ("text", "flag", "message"),
    [
        ("{a} {B}", "deck", "{B} names no --var, and no {b}"),
        ("a b", "deck", "no place for a value"),
        ("{a} {b}", "deck:../deck", "no name within a run's folder"),
        ("{a} {b}", "absent", "cannot read absent"),
    ],
)
def test_refuses_a_template_that_would_not_work(lehr, tmp_path, text, flag, message):
    (tmp_path / "deck").write_text(text)
    assert message in lehr("minimize", "--command=true", "--template", flag, *BOX, status=2).stderr


def test_one_search_keeps_all_workers_busy(lehr, program, tmp_path):
    """Each run counts those under way."""
    (tmp_path / "busy").mkdir()
    body = 'touch "$HERE/busy/$$"; sleep 0.1; ls "$HERE/busy" | wc -l >>"$HERE/log"\n'
    command = program(f'{body}sleep 0.05; rm "$HERE/busy/$$"\n{BOWL}')
    result = lehr.json(*command, "--workers=6", "--steps=30")
    assert (result["chains"], result["threads"]) == (1, 6)
    assert 2 < max(map(int, (tmp_path / "log").read_text().split())) <= 6


def test_threads_change_no_result(lehr, program):
    one, four = (lehr.json(*program(BOWL), "--steps=40", f"--threads={n}") for n in (1, 4))
    assert one["solution"] == four["solution"]


def test_a_checkpoint_belongs_to_the_programs_code(lehr, program):
    flags = ["--steps=4", "--checkpoint=run.lehr"]
    lehr(*program("echo 1"), *flags)
    lehr(*program("echo 1"), *flags)
    assert "problem" in lehr(*program("echo 2"), *flags, status=2).stderr
