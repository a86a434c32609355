"""The pictures show the result's own numbers, whether it is in memory or was saved."""

import subprocess
import sys

import lehr
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def panels(result, names=None):
    """Each panel's lines, as arrays of points."""
    figure = lehr.plot.figure(result, names)
    figure.draw_without_rendering()
    return {
        axes.get_label(): [line.get_xydata() for line in axes.lines]
        for axes in figure.axes
        if axes.get_label()
    }


def test_a_tour_and_its_history(tmp_path):
    cities = np.random.default_rng(1).random((40, 2))
    result = lehr.tsp(cities, steps=3000, seed=1)
    result.save(tmp_path / "tour.json")
    for drawn in panels(result), panels(tmp_path / "tour.json"):
        assert list(drawn) == ["tour", "energy", "temperature"]
        assert drawn["tour"][0] == pytest.approx(cities[[*result.x, result.x[0]]])
        assert drawn["energy"][0][:, 1] == pytest.approx(result.history.current)
        assert drawn["energy"][1][-1, 1] == pytest.approx(result.fun)
        assert drawn["temperature"][0][:, 1] == pytest.approx(result.history.temperature)


def test_a_map_has_longitude_across():
    places = np.array([(51.5, -0.1), (48.9, 2.4), (40.4, -3.7), (52.5, 13.4)])
    result = lehr.tsp(places, metric="great-circle")
    assert panels(result, ["tour"])["tour"][0][:-1] == pytest.approx(places[result.x, ::-1])


def test_a_ladder_from_the_command(command, examples, tmp_path):
    flags = ("--exchange=tempering", "--sweeps=500", "--output=result.json")
    result = command.json("maxcut", examples / "graph.txt", *flags)
    swaps, moves = panels(tmp_path / "result.json")["ladder"]
    assert swaps[:, 1].tolist() == result["ladder"]["swap_rate"]
    assert moves[:, 0].tolist() == result["ladder"]["temperature"]


def test_a_fit_from_python_and_from_the_command(command, tmp_path):
    (tmp_path / "line.csv").write_text("t,y\n0,1\n1,3\n2,4\n3,8\n")
    bounds = ("--var=a=-9:9", "--var=b=-9:9")
    command("fit", "line.csv", "y = a + b*t", *bounds, "--steps=500", "--output=fit.json")
    own = lehr.fit(lambda t, a, b: a + b * t, [0, 1, 2, 3], [1, 3, 4, 8], [(-9, 9)] * 2, steps=500)
    for drawn in panels(own), panels(tmp_path / "fit.json"):
        assert drawn["fit"][0].tolist() == [[0, 1], [1, 3], [2, 4], [3, 8]]
        assert drawn["residuals"][1][:, 1] == pytest.approx([0.3, 0.1, -1.1, 0.7], abs=1e-6)


def test_names_are_not_read_as_formulas():
    result = lehr.fit(lambda t, a: a * t, [1, 2], [2, 5], [(0, 9)], steps=100)
    result.fit.columns = {r"$\cost{ in $": [1, 2]}
    assert panels(result, ["fit"])


def test_the_best_of_several_trials_is_loaded(command, examples, tmp_path):
    done = command("maxcut", examples / "graph.txt", "--repeat=6", "--sweeps=1", "--json")
    (tmp_path / "trials.json").write_text(done.stdout, encoding="utf-16")
    cuts = [int(line.split(":")[1].split(",")[0]) for line in done.stdout.splitlines()[:6]]
    assert lehr.load(tmp_path / "trials.json").fun == max(cuts)


def test_results_for_several_files_are_not_taken_for_trials(command, examples, tmp_path):
    graphs = examples / "graph.txt", examples / "knight.edges"
    command("maxcut", *graphs, "--sweeps=9", "--output=both.json")
    with pytest.raises(ValueError, match="several files"):
        panels(tmp_path / "both.json")


def test_axes_have_the_users_names_and_no_offsets(command, tmp_path):
    (tmp_path / "drift.csv").write_text("Day,U (V)\n0,8.53000001\n1,8.53000003\n2,8.53000004\n")
    command("fit", "drift.csv", "u_v = a + b*day", "--var=a=0:9", "--var=b=-1:1", "--output=f.json")
    table = pd.read_csv(tmp_path / "drift.csv")
    own = lehr.fit(
        lambda t, a, b: a + b * t, table.Day, table["U (V)"], [(0, 9), (-1, 1)], steps=500
    )
    for result in own, tmp_path / "f.json":
        figure = lehr.plot.figure(result, ["fit"])
        figure.draw_without_rendering()
        (axes,) = figure.axes
        assert (axes.get_xlabel(), axes.get_ylabel()) == ("Day", "U (V)")
        assert axes.yaxis.get_offset_text().get_text() == ""


def test_a_long_descent_is_spread_over_the_panel():
    best = 8.53 + np.append(10.0 ** -np.arange(10), 0)
    history = {"seconds": np.arange(1, 12), "best": best, "current": best}
    lehr.plot.energy({"sense": "min", "history": history}, axes := plt.figure().gca())
    heights = (axes.transData - axes.transAxes).transform(axes.lines[1].get_xydata())[:, 1]
    assert heights[0] <= 1 and heights[-1] >= 0
    assert np.diff(heights).max() < -0.04


def test_a_best_value_that_is_not_feasible_is_drawn_apart():
    history = {"seconds": [1, 2, 3, 4], "best": [1, 2, 5, 4], "violation": [2, 1, 0, 0]}
    history["current"] = history["best"]
    lehr.plot.energy({"sense": "min", "history": history}, axes := plt.figure().gca())
    np.testing.assert_equal(axes.lines[1].get_ydata(), [np.nan, np.nan, 5, 4])
    np.testing.assert_equal(axes.lines[2].get_ydata(), [1, 2, 5, np.nan])


def test_panels_that_would_show_nothing_are_left_out():
    line = lehr.fit(lambda t, a: a * t, [1, 2], [2, 5], [(0, 9)], steps=100)
    line.history = {"seconds": [1, 2], "best": [3, 3], "current": [3, 3], "temperature": [0, 0]}
    assert list(panels(line)) == ["fit", "residuals"]
    line.history["best"] = [4, 3]
    assert list(panels(line)) == ["fit", "residuals", "energy"]


def test_a_few_cities_are_named_where_they_lie():
    places = {"Ely": (0, 0), "Rye": (4, 3), "Looe": (4, 0), "Wem": (0, 3), "Ayr": (2, 5)}
    (axes,) = lehr.plot.figure(lehr.tsp(places), ["tour"]).axes
    assert {text.get_text(): text.xy for text in axes.texts} == places


def test_predictions_of_values_and_of_classes():
    x = np.linspace(-1, 1, 20)[:, None]
    line = lehr.train(x, 3 * x[:, 0] + 0.25, hidden=(), decay=0, steps=5000, seed=1)
    training, held_out = panels(line)["predictions"][:2]
    assert (len(training), len(held_out)) == (16, 4)
    assert training[:, 1] == pytest.approx(training[:, 0], abs=0.05)
    sides = lehr.train(x, ["left"] * 7 + ["right"] * 13, holdout=0, decay=0, steps=20000, seed=1)
    (image,) = lehr.plot.figure(sides, ["predictions"]).axes[0].images
    assert image.get_array().tolist() == [[7, 0], [0, 13]]


def test_feasibility_and_the_times_of_trials():
    trials = [lehr.queens(300, moves="plain", seed=seed) for seed in range(3)]
    drawn = panels(trials)
    assert drawn["feasibility"][0][:, 1].tolist() == trials[0].history.violation.tolist()
    assert drawn["times"][0][1:-1, 0].tolist() == sorted(trial.best_seconds for trial in trials)
    assert drawn["times"][0][1:-1, 1] == pytest.approx([1 / 3, 2 / 3, 1])


def test_the_module_as_a_command(command, tmp_path):
    def plot(*arguments):
        words = [sys.executable, "-m", "lehr.plot", *arguments]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    command("queens", 30, "--output=board.json")
    done = plot("board.json")
    assert (done.stdout, done.stderr) == ("board.png\n", "")
    assert plt.imread(tmp_path / "board.png").std() > 0
    refused = plot("board.png")
    assert refused.returncode == 2
    assert "board.png is not a result of lehr" in refused.stderr


def test_a_panel_without_data_is_refused():
    with pytest.raises(ValueError, match="no ladder"):
        panels(lehr.queens(8), ["ladder"])
    with pytest.raises(ValueError, match="no history"):
        panels(lehr.queens(8, history=0))
