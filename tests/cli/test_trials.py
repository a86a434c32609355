"""--repeat, and reading saved results back."""

import json
import math

import instances
import numpy as np
import pytest
from scipy.stats import binomtest


@pytest.fixture
def torus(tmp_path):
    return instances.torus(tmp_path / "torus.txt", 24)


def trials_of(lehr, *arguments, status=0):
    done = lehr(*arguments, "--json", status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def runs_needed(rate):
    return 1 if rate >= 0.99 else math.log(0.01) / math.log(1 - rate)


def test_repeat_reports_each_trial_and_the_time_to_solution(lehr, torus):
    flags = ("maxcut", torus, "--sweeps=20", "--chains=1")
    trials = trials_of(lehr, *flags, "--repeat=30", "--seed=5")
    assert [trial["seed"] for trial in trials] == list(range(5, 35))
    assert trials[3]["solution"] == lehr.json(*flags, "--seed=8")["solution"]
    values = [trial["objective"] for trial in trials]
    rate, mean = values.count(max(values)) / 30, sum(trial["seconds"] for trial in trials) / 30
    summary = trials[-1]["trials"]
    assert summary["success_rate"] == rate < 1
    assert (summary["best"], summary["mean"]) == (max(values), pytest.approx(np.mean(values)))
    assert summary["time_to_solution"] == pytest.approx(mean * runs_needed(rate))
    assert "success rate: 0 " in lehr(*flags, "--repeat=2", "--target=1e6").stdout


@pytest.mark.parametrize("rank", [0, 10, 19, None])
def test_the_intervals_are_wilsons_and_the_mean_times(lehr, torus, rank):
    flags = ("maxcut", torus, "--sweeps=20", "--chains=1", "--repeat=20", "--seed=1")
    values = sorted(trial["objective"] for trial in trials_of(lehr, *flags))
    target = values[-1] + 1 if rank is None else values[rank]
    trials = trials_of(lehr, *flags, f"--target={target}")
    summary, successes = trials[-1]["trials"], sum(t["objective"] >= target for t in trials)
    low, high = binomtest(successes, 20).proportion_ci(method="wilsoncc")
    assert summary["success_rate_interval"] == pytest.approx([low, high])
    seconds = np.array([trial["seconds"] for trial in trials])
    factor = math.exp(1.959964 * seconds.std(ddof=1) / math.sqrt(20) / seconds.mean())
    least, most = summary["time_to_solution_interval"]
    assert least == pytest.approx(runs_needed(high) * seconds.mean() / factor)
    assert most == (pytest.approx(runs_needed(low) * seconds.mean() * factor) if low else None)


def test_the_best_trial_is_a_feasible_one(lehr, tmp_path):
    """With most roads closed, a tour that uses closed ones has a lower objective."""
    size, draw = 14, np.random.default_rng(1)
    roads = np.triu(np.where(draw.random((size, size)) < 0.25, draw.integers(1, 99, size), 0), 1)
    roads[range(size - 1), range(1, size)] = roads[0, -1] = 500
    lengths = np.where(roads + roads.T + np.eye(size), roads + roads.T, np.inf)
    np.savetxt(tmp_path / "roads.csv", lengths, "%g", ",")
    flags = ("tsp", "roads.csv", "--moves=plain", "--sweeps=8", "--chains=1", "--seed=1")
    trials = trials_of(lehr, *flags, "--repeat=200", "--output=all.json", "--tour=best.tour")
    valid = [trial["objective"] for trial in trials if trial["feasible"]]
    assert min(trial["objective"] for trial in trials) < min(valid)
    summary = trials[-1]["trials"]
    assert (summary["feasible"], summary["best"]) == (len(valid), min(valid))
    assert summary["successes"] == valid.count(min(valid))
    assert summary["mean"] == pytest.approx(np.mean(valid))
    for saved in ("all.json", "best.tour"):
        assert lehr.json("score", "tsp", "roads.csv", saved)["objective"] == min(valid)


def test_saved_trials_rank_by_feasibility_and_violation(lehr):
    def trial(solution, objective, **standing):
        common = {"sense": "min", "feasible": False}
        return json.dumps(common | standing | {"solution": solution, "objective": objective})

    worse, better = [1, 2, 3, 4], [1, 3, 2, 4]
    for lines in (
        [trial(worse, 0, violations=1), trial(better, 9, feasible=True)],
        [trial(worse, 0, violations=6), trial(better, 9, violations=2), trial(worse, None)],
        [trial(worse, 0, violations=1, violation=7.5), trial(better, 9, violations=2, violation=1)],
    ):
        score = lehr.json("score", "queens", 4, "-", stdin="\n".join(lines), status=3)
        assert score["objective"] == 2


def test_a_broken_trial_is_named_by_its_line(lehr):
    text = '\n{"solution": [1]}\n{\n"solution": [1]}\n\n{"solution": [1'
    assert "-:6: " in lehr("score", "queens", 1, "-", stdin=text, status=2).stderr


def test_a_result_is_matched_by_its_names(lehr):
    lehr("minimize", "(a-1)^2+(b-2)^2", "--var=a=0:5", "--var=b=0:5", "--output=out.json")
    turned = ("minimize", "a+10*b", "--var=b=0:5", "--var=a=0:5")
    assert lehr.json("score", *turned, "out.json")["objective"] == pytest.approx(21)
    renamed = ("minimize", "a+10*c", "--var=a=0:5", "--var=c=0:5")
    assert lehr.json("score", *renamed, "out.json")["objective"] == pytest.approx(21)
    both = ("minimize", "a+10*c", "--var=c=0:5", "--var=a=0:5")
    assert 'no value for "c"' in lehr("score", *both, "out.json", status=2).stderr


def test_pythons_results_of_arrays_count_from_zero(lehr, tmp_path, build, monkeypatch):
    monkeypatch.syspath_prepend(build / "src/python")
    package = pytest.importorskip("lehr")
    draw = np.random.default_rng(1)
    flow, distance = draw.integers(0, 9, (2, 7, 7))
    np.savetxt(tmp_path / "q.dat", np.vstack([flow, distance]), "%d", header="7", comments="")
    points = draw.random((9, 2))
    np.savetxt(tmp_path / "c.csv", points, delimiter=",", header="x,y", comments="")
    for problem, result in (
        (("queens", 8), package.queens(8)),
        (("qap", "q.dat"), package.qap(flow, distance)),
        (("qap", "q.dat"), package.qap(tmp_path / "q.dat")),
        (("tsp", "c.csv"), package.tsp(points)),
    ):
        result.save(tmp_path / "saved.json")
        assert lehr.json("score", *problem, "saved.json")["objective"] == pytest.approx(result.fun)


def test_each_of_several_files_gets_its_own_result(lehr, build, monkeypatch):
    for name, objective in ("a", "x - y"), ("b", "5 y - 5 x"), ("c", "x + y"):
        (lehr.folder / f"{name}.lp").write_text(f"min {objective}\nbin x y\nend\n")
    lehr("solve", "a.lp", "b.lp", "--output=both.json")
    assert lehr.json("score", "solve", "./a.lp", "both.json")["objective"] == -1
    assert "other files" in lehr("score", "solve", "c.lp", "both.json", status=2).stderr
    monkeypatch.syspath_prepend(build / "src/python")
    package = pytest.importorskip("lehr")
    assert package.load(lehr.folder / "both.json", file="a.lp").fun == -1
    with pytest.raises(ValueError, match="choose one with file="):
        package.load(lehr.folder / "both.json")


def test_several_files_give_their_warnings(lehr):
    (lehr.folder / "a.lp").write_text("max x\nend\n")
    assert "a.lp: warning: x has reached" in lehr("solve", "a.lp", "a.lp").stderr
