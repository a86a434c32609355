"""Once a state is found, every way out hands it over."""

import fcntl
import json
import os
import resource
import signal
import subprocess
import time

import instances
import pytest


@pytest.fixture
def torus(tmp_path):
    return instances.torus(tmp_path / "torus.txt", 24)


def run(lehr, *arguments, **keywords):
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | keywords
    command = [lehr.path, *map(str, arguments)]
    return subprocess.run(command, cwd=lehr.folder, text=True, timeout=60, check=False, **keywords)


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def documents(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def is_true_to(lehr, torus, result):
    score = lehr.json("score", "maxcut", torus, "-", stdin=json.dumps(result))
    return score["objective"] == result["objective"]


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("flags", [[], ["--json"], ["--repeat=3"], ["--repeat=3", "--json"]])
def test_a_closed_pipe_loses_no_file(lehr, torus, tmp_path, closed_pipe, flags):
    files = ("--output=out.json", "--trace=trace.csv")
    done = run(lehr, "maxcut", torus, "--steps=1e5", *files, *flags, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, "")
    trials = documents((tmp_path / "out.json").read_text())
    assert len(trials) == (3 if "--repeat=3" in flags else 1)
    assert (tmp_path / "trace.csv").read_text().startswith("steps,")


def test_trials_that_nobody_reads_end(lehr, torus, closed_pipe):
    done = run(lehr, "maxcut", torus, "--steps=1e6", "--repeat=1e7", stdout=closed_pipe)
    assert done.returncode == 128 + signal.SIGPIPE


def test_files_do_not_wait_for_a_slow_reader(lehr, tmp_path):
    with lehr.start("queens", "1e5", "--json", "--output=out.json") as process:
        assert process.stdout.read(1) == "{"
        saved = (tmp_path / "out.json").read_text()
        assert saved == "{" + process.stdout.read()


def test_a_closed_standard_output_stays_out_of_the_files(lehr, torus, tmp_path):
    flags = ("--steps=1e4", "--repeat=2", "--output=out.json")
    done = run(lehr, "maxcut", torus, *flags, preexec_fn=lambda: os.close(1))
    assert done.returncode == 1 and "standard output" in done.stderr
    assert is_true_to(lehr, torus, json.loads((tmp_path / "out.json").read_text()))


@pytest.mark.parametrize("flags", [["--output=out.json"], ["--output=out.json", "--repeat=3"]])
def test_a_file_that_fails_leaves_the_old_one_and_prints_the_solution(lehr, torus, tmp_path, flags):
    (tmp_path / "out.json").write_text("old")
    small = limit(resource.RLIMIT_FSIZE, 500)
    done = run(lehr, "maxcut", torus, "--steps=1e5", *flags, preexec_fn=small)
    assert done.returncode == 1 and "cannot write out.json: File too large" in done.stderr
    [result] = documents(done.stdout)
    assert is_true_to(lehr, torus, result)
    assert (tmp_path / "out.json").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["out.json", "torus.txt"]


def test_a_save_that_fails_hands_over_the_best_so_far(lehr, torus, tmp_path):
    flags = ("--time=1h", "--checkpoint=run", "--checkpoint-every=10ms", "--json")
    done = run(lehr, "maxcut", torus, *flags, preexec_fn=limit(resource.RLIMIT_FSIZE, 500))
    assert done.returncode == 1 and "cannot write run: File too large" in done.stderr
    [result] = documents(done.stdout)
    assert result["stop"] == "failed" and is_true_to(lehr, torus, result)
    assert os.listdir(tmp_path) == ["torus.txt"]


def test_a_full_standard_output_leaves_standard_error(lehr, torus):
    with open("/dev/full", "w") as full:
        done = run(lehr, "maxcut", torus, "--steps=1e5", "--json", stdout=full)
    assert done.returncode == 1 and "No space left" in done.stderr
    assert is_true_to(lehr, torus, *documents(done.stderr))


def megabytes_needed(lehr, *arguments):
    command = ["/usr/bin/env", "bash", "-c", 'ulimit -v "$0" && exec "$@"']
    for megabytes in range(20, 400, 20):
        limited = [*command, str(megabytes << 10), lehr.path, *map(str, arguments), "--threads=1"]
        if (
            subprocess.run(limited, cwd=lehr.folder, capture_output=True, check=False).returncode
            == 0
        ):
            return megabytes
    pytest.fail("no limit was enough")


def test_writing_takes_no_memory(lehr, torus):
    """As a tree of JSON values, these two million numbers would take 100 MB."""
    finals = ("maxcut", torus, "--finals", "--chains=4000", "--sweeps=1")
    plain = megabytes_needed(lehr, *finals)
    assert megabytes_needed(lehr, *finals, "--json", "--output=out.json") == plain


def test_trials_take_no_memory(lehr):
    trials = ("queens", 2000, "--output=out.json")
    assert megabytes_needed(lehr, *trials, "--repeat=500") == megabytes_needed(lehr, *trials)


def catches(process, number):
    with open(f"/proc/{process.pid}/status") as status:
        mask = next(line for line in status if line.startswith("SigCgt")).split()[1]
    return int(mask, 16) >> (number - 1) & 1


def started(lehr, *arguments, ignoring=()):
    def set_signals():
        for number in STOPS:
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    command = [lehr.path, *map(str, arguments), "--json"]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, cwd=lehr.folder, preexec_fn=set_signals
    )
    while not catches(process, signal.SIGUSR1):
        assert process.poll() is None
    time.sleep(0.05)
    return process


def signalled(process, *numbers):
    for number in numbers:
        process.send_signal(number)
    output = process.communicate(timeout=60)[0]
    return process.returncode, json.loads(output)


STOPS = [
    signal.Signals[f"SIG{name}"] for name in ("INT", "TERM", "USR1", "HUP", "XCPU", "USR2", "ALRM")
]


@pytest.mark.parametrize("number", STOPS, ids=lambda number: number.name)
def test_a_signal_writes_the_best_so_far(lehr, torus, number):
    job = ("maxcut", torus, "--time=1h")
    status, result = signalled(started(lehr, *job, "--output=out.json"), number)
    assert (status, result["stop"]) == (128 + number, "cancelled")
    assert lehr.json("score", "maxcut", torus, "out.json")["objective"] == result["objective"]
    status, result = signalled(started(lehr, *job, "--checkpoint=run"), number)
    assert (status, result["stop"]) == (75, "paused")
    resumed = lehr.json("maxcut", torus, "--checkpoint=run", "--pause-after=10ms", status=75)
    assert resumed["seed"] == result["seed"] and resumed["seconds"] > result["seconds"]


def test_nohup_is_respected_and_a_background_job_can_be_interrupted(lehr, torus):
    process = started(lehr, "maxcut", torus, "--time=1h", ignoring=[signal.SIGHUP, signal.SIGINT])
    assert not catches(process, signal.SIGHUP)
    assert signalled(process, signal.SIGHUP, signal.SIGINT)[0] == 128 + signal.SIGINT


def test_a_checkpoint_is_locked_against_every_path_to_it(lehr, torus, tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "link").symlink_to("scratch/run")
    job = ("maxcut", torus, "--time=1h")
    process = started(lehr, *job, "--checkpoint=link")
    try:
        while not (tmp_path / "scratch/run.lehr-lock").exists():
            assert process.poll() is None and not (tmp_path / "link.lehr-lock").exists()
        assert "in use" in lehr(*job, "--checkpoint=scratch/run", status=2).stderr
        with (tmp_path / "scratch/run.lehr-lock").open("w") as lock, pytest.raises(BlockingIOError):
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        status, _ = signalled(process, signal.SIGTERM)
    assert status == 75 and (tmp_path / "link").is_symlink()
    assert os.listdir(tmp_path / "scratch") == ["run"]


def test_what_a_killed_save_left_is_swept(lehr, torus, tmp_path):
    others = ["run.lehr-notes", "run2.lehr-0123abcd"]
    for name in ("run.lehr-lock", "run.lehr-0123abcd", *others):
        (tmp_path / name).touch()
    lehr("maxcut", torus, "--steps=1e4", "--checkpoint=run")
    assert sorted(os.listdir(tmp_path)) == ["run", *others, "torus.txt"]


@pytest.mark.parametrize(
    ("array", "job"), [({}, "7"), ({"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "3"}, "7_3")]
)
def test_the_slurm_script_requeues_only_its_own_task(lehr, torus, tmp_path, examples, array, job):
    for name, body in (("srun", 'shift; exec "$@"'), ("scontrol", 'echo "$@" >requests')):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}:{lehr.path.parent}:{os.environ['PATH']}"
    script = ["bash", examples / "requeue.sh", "maxcut", torus, "--time=1h", "--pause-after=10ms"]
    environment = {"PATH": path, "SLURM_JOB_ID": "7"} | array
    done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, check=False)
    assert done.returncode == 75 and (tmp_path / f"lehr-{job}.checkpoint").exists()
    assert (tmp_path / "requests").read_text() == f"requeue {job}\n"
