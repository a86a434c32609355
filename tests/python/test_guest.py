"""lehr as a guest in the interpreter: exceptions, Ctrl-C, threads, forks and memory."""

import concurrent.futures
import gc
import multiprocessing
import shutil
import signal
import subprocess
import sys
import time
import traceback
import tracemalloc

import lehr
import numpy as np
import pytest

GRAPH = np.triu(np.random.default_rng(1).integers(-1, 2, (60, 60)), 1)
BOX = [(-1, 1)] * 3


class Failure(Exception):
    pass


def cut(seed):
    result = lehr.maxcut(GRAPH, sweeps=300, chains=128, threads=2, seed=seed)
    return result.x.tolist(), result.threads


def bowl(seed):
    return lehr.minimize(lambda x: np.abs(x).sum(), BOX, steps=2000, seed=seed).x.tolist()


@pytest.mark.parametrize(
    "run",
    [
        lambda fail: lehr.minimize(lambda x: fail(x.sum()), BOX, time=60),
        lambda fail: lehr.minimize(lambda x: fail(x.sum(0)), BOX, vectorized=True, time=60),
        lambda fail: lehr.minimize(sum, BOX, jac=lambda x: fail(np.ones(3)), time=60),
        lambda fail: lehr.minimize(sum, BOX, callback=lambda x, f: fail(False), time=60, seed=1),
        lambda fail: lehr.fit(lambda t, a: fail(a * t), [1, 2], [2, 3], BOX[:1], time=60),
        lambda fail: lehr.maxcut(GRAPH, progress=lambda now: fail(False), time=60),
        lambda fail: lehr.maxcut(GRAPH, schedule=lambda *_: fail(1.0), time=60),
    ],
)
def test_an_exception_stops_the_run_and_is_raised_again(run):
    calls = []

    def fail(answer):
        calls.append(answer)
        if len(calls) == 3:
            raise Failure
        return answer

    began = time.monotonic()
    with pytest.raises(Failure) as caught:
        run(fail)
    assert len(calls) == 3
    assert time.monotonic() - began < 30
    assert traceback.extract_tb(caught.tb)[-1].name == "fail"


def test_an_exception_leaves_the_best_so_far():
    values = []

    def failing(x):
        if len(values) == 50:
            raise Failure
        values.append(x @ x)
        return values[-1]

    with pytest.raises(Failure) as caught:
        lehr.minimize(failing, {"a": (1, 2), "b": (1, 2)})
    assert (caught.value.result.fun, caught.value.result.names) == (min(values), ["a", "b"])


def test_a_failed_save_leaves_the_best_so_far(tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    options = {"checkpoint": folder / "run", "checkpoint_every": 0.2, "time": 60}
    with pytest.raises(OSError, match="scratch") as caught:
        lehr.maxcut(GRAPH, progress=lambda now: shutil.rmtree(folder, True), **options)
    best = caught.value.result
    assert best.fun == GRAPH[best.x[:, None] != best.x].sum() > 0
    assert (best.stop, best.success) == ("failed", False)


def test_progress_may_cancel():
    seen = []
    result = lehr.maxcut(GRAPH, time=60, progress=lambda now: seen.append(now) or True)
    assert result.stop == "cancelled"
    assert 0 < seen[0].fraction < 1 and seen[0].steps > 0


@pytest.mark.parametrize(
    "call",
    [
        "lehr.tsp(np.random.rand(500, 2), time=60)",
        "lehr.tsp(np.random.rand(500, 2), time=60, checkpoint='saved')",
        "lehr.minimize(sum, [(0, 1)] * 500, time=60)",
        "lehr.minimize(sum, [(0, 1)] * 500, time=60, checkpoint='saved', fingerprint='sum')",
    ],
)
def test_ctrl_c_leaves_the_best_so_far(call, tmp_path):
    script = f"""
import signal, lehr, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
print(flush=True)
try:
    {call}
except KeyboardInterrupt as interrupt:
    print(len(interrupt.result.x), interrupt.result.stop)
"""
    pipes = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        output = child.communicate(timeout=30)[0]
    saving = "checkpoint" in call
    assert output.split() == ["500", "paused" if saving else "cancelled"]
    assert (tmp_path / "saved").exists() == saving


def test_other_threads_run_during_a_solve():
    stop = []
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(lehr.maxcut, GRAPH, time=60, progress=lambda now: stop)
        time.sleep(0.05)
        stop.append(True)
        assert running.result().stop == "cancelled"


@pytest.mark.parametrize("solve", [cut, bowl])
def test_solves_in_threads_agree_with_solves_in_turn(solve):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solve, range(8))) == list(map(solve, range(8)))


def test_a_forked_child_uses_threads_after_its_parent_has():
    expected = list(map(cut, range(4)))
    assert expected[0][1] == 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(cut, range(4)).get(timeout=60) == expected


def test_a_function_may_itself_call_lehr():
    def inner(x):
        return lehr.minimize(lambda y: (y[0] - 0.5) ** 2 + x[0] ** 2, BOX[:1], steps=40, seed=1).fun

    assert lehr.minimize(inner, BOX[:1], steps=60).fun < 1e-3


def test_repeated_calls_keep_no_objects():
    def held_after(rounds):
        for _ in range(rounds):
            lehr.qubo(GRAPH, sweeps=1, progress=bool)
            lehr.minimize(sum, BOX, jac=np.ones_like, callback=lambda x, f: None, steps=60)
            with pytest.raises(ZeroDivisionError):
                lehr.minimize(lambda x: 1 / 0, BOX)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = held_after(20)
        assert held_after(100) - before < 3000
    finally:
        tracemalloc.stop()


def test_the_extras_are_not_imported_until_used():
    script = "import lehr, sys; print({'dimod', 'matplotlib', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
