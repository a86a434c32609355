"""lehr train and lehr predict."""

import csv
import json
import math
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "checkpoints/network.json"
QUICK = ("--seed", 1, "--sweeps", 300, "--output", "net.json")
HALVES = "".join(f"{i},{i % 3},{'low' if i < 10 else 'high'}\n" for i in range(20))


def rows_of(text):
    return list(csv.reader(text.splitlines()))


@pytest.mark.parametrize(
    "design", [(), ("--hidden", "6,4", "--activation", "step"), ("--weights", "ternary")]
)
def test_predict_repeats_the_reported_scores(lehr, examples, design):
    path = examples / "firings.csv"
    result = lehr.json("train", path, "--ignore", "batch", *design, *QUICK)
    rows = rows_of(lehr("predict", "net.json", path, "--keep", "outcome").stdout)[1:]
    parts = result["training"], result["held_out"]
    assert result["network"]["inputs"] == ["celsius", "hours", "thickness"]
    assert result["training"]["accuracy"] > 0.85
    assert sum(part["rows"] for part in parts) == len(rows) == 80
    assert sum(a == b for a, b in rows) == round(sum(p["accuracy"] * p["rows"] for p in parts))


def test_a_stored_network_still_predicts(lehr, examples):
    done = lehr("predict", STORED, examples / "planned.csv", "--keep", "batch")
    assert done.stdout == "batch,outcome\n81,strained\n82,sound\n83,sagged\n"


def test_columns_are_matched_by_name_however_the_file_was_saved(lehr):
    text = "\ufeffPlans\r\n\r\nHours;note;CELSIUS;Thickness\r\n1,0;a;410;10\r\n7,5;b;615;6\r\n"
    lehr("predict", STORED, "-", "--output", "out.csv", stdin=text)
    assert (lehr.folder / "out.csv").read_text() == "outcome\nstrained\nsagged\n"
    assert (
        'no column "hours"' in lehr("predict", STORED, "-", stdin="celsius\n1\n", status=2).stderr
    )


def test_a_regression_answers_in_the_labels_units(lehr):
    text = "y,x\n" + "".join(f"{1000 + 5 * (x / 10) ** 2},{x / 10}\n" for x in range(-30, 31))
    result = lehr.json("train", "-", "--label", "y", *QUICK, stdin=text)
    assert (result["network"]["task"], result["held_out"]["r2"] > 0.99) == ("regress", True)
    header, row = rows_of(lehr("predict", "net.json", "-", stdin="x\n2.05\n").stdout)
    assert (header, float(row[0])) == (["y"], pytest.approx(1021, abs=1))


def test_a_table_without_a_header_has_numbered_columns(lehr):
    lehr("train", "-", *QUICK, stdin=HALVES)
    assert lehr("predict", "net.json", "-", stdin="1,1\n18,0\n").stdout == "3\nlow\nhigh\n"


def test_labels_stay_text_in_a_spreadsheet(lehr):
    text = "a,b,@c\n" + HALVES.replace("low", "=1+1").replace("high", '"x, ""y"""')
    lehr("train", "-", *QUICK, stdin=text)
    output = lehr("predict", "net.json", "-", stdin="a,b\n1,1\n18,0\n").stdout
    assert rows_of(output) == [["'@c"], ["'=1+1"], ['x, "y"']]


def test_codes_keep_their_zeros(lehr):
    lehr("train", "-", *QUICK, stdin=HALVES.replace("low", "01").replace("high", "10"))
    assert lehr("predict", "net.json", "-", stdin="1,1\n18,0\n").stdout == "3\n01\n10\n"


def test_predict_overwrites_no_input_and_takes_the_best_trial(lehr):
    (lehr.folder / "a.csv").write_text(HALVES)
    lehr("train", "a.csv", "--label", 1, "--ignore", 3, *QUICK, "--repeat", 3)
    trials = map(json.loads, (lehr.folder / "net.json").read_text().splitlines())
    best = min((trial for trial in trials if "network" in trial), key=lambda t: t["objective"])
    alone = lehr("predict", "-", "a.csv", stdin=json.dumps(best)).stdout
    assert lehr("predict", "net.json", "a.csv").stdout == alone
    for path in ("a.csv", "net.json"):
        lehr("predict", "net.json", "a.csv", "--output", path, status=2)


def test_a_lone_label_draws_a_warning(lehr):
    assert not lehr("train", "-", *QUICK, "--quiet", stdin=HALVES).stderr
    done = lehr("train", "-", *QUICK, stdin=HALVES + "5,1,lwo\n")
    assert 'only line 21 has the label "lwo"' in done.stderr


def test_text_columns_are_categories(lehr):
    shift = {"red": 0, "green": 50, "a=b": 20, "": -30}
    rows = [(colour, x) for x in range(15) for colour in shift]
    text = "colour,x,y\n" + "".join(f"{c},{x},{shift[c] + x + 0.5}\n" for c, x in rows)
    result = lehr.json("train", "-", "--hidden", 0, *QUICK, stdin=text)
    assert result["network"]["inputs"] == [f"colour={colour}" for colour in shift] + ["x"]
    assert result["input"]["categorical"] == ["colour"]
    output = lehr("predict", "net.json", "-", stdin="X,Colour\n3,green\n4,\n5,a=b\n").stdout
    assert list(map(float, output.split()[1:])) == pytest.approx([53.5, -25.5, 25.5], abs=0.5)
    unknown = lehr("predict", "net.json", "-", stdin="x,colour\n3,blue\n", status=2).stderr
    assert 'holds "blue", which is no category' in unknown


def test_empty_cells_are_flagged_and_reported(lehr):
    cells = [("" if x % 8 == 0 else "NA" if x % 8 == 1 else x) for x in range(80)]
    labels = [200.5 if cell in ("", "NA") else cell + 0.5 for cell in cells]
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(cells, labels, strict=True)) + "7,\n"
    flags = ("--hidden", 0, "--holdout", 0, *QUICK)
    done = lehr("train", "-", *flags, stdin=text)
    assert "20 took their column's mean" in done.stdout
    assert "1 without a label left out" in done.stdout
    result = lehr.json("train", "-", *flags, stdin=text)
    assert (result["input"]["filled_cells"], result["input"]["rows_left_out"]) == (20, 1)
    predicted = [float(y) for y in lehr("predict", "net.json", "-", stdin=text).stdout.split()[1:]]
    assert predicted == pytest.approx([*labels, 7.5], abs=1)
    rmse = math.dist(predicted[:80], labels) / math.sqrt(80)
    assert rmse == pytest.approx(result["training"]["rmse"], rel=1e-3, abs=1e-4)


def test_row_numbers_and_empty_columns_are_no_inputs(lehr):
    text = "Id,b,c,notes\n" + HALVES.replace("\n", ",\n")
    result = lehr.json("train", "-", "--label", "c", *QUICK, stdin=text)
    assert (result["network"]["inputs"], result["input"]["ignored"]) == (["b"], ["Id", "notes"])


def test_a_result_scores_the_same(lehr, examples):
    path = examples / "firings.csv"
    loss = lehr.json("train", path, *QUICK)["objective"]
    assert lehr.json("score", "train", path, "net.json")["objective"] == loss


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (HALVES + "5,1%,low\n", (), ':22: column "b" holds "1%"'),
        (HALVES + "5,1,Low\n", (), "spell them alike"),
        (HALVES + "5,1,LOW\n", ("--label", "a"), "spell them alike"),
        ("".join(f"n{k},{k},{k % 2}\n" for k in range(9)), (), "--ignore"),
        (HALVES, ("--label", "d"), 'the header has "a", "b", "c"'),
        (HALVES, ("--task", "regress"), "needs a finite number"),
        (HALVES, ("--hidden", "4,,2"), "counts of units"),
        (HALVES, ("--holdout", "20"), "below 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_tables_and_flags_name_the_cause(lehr, text, flags, message):
    assert message in lehr("train", "-", *flags, stdin="a,b,c\n" + text, status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "version 99"),
        ({"weights": [1]}, "network.weights"),
        ({"input_columns": ["a", "b", "c"]}, "network.input_columns"),
        ({"hidden": "x"}, "network.hidden"),
    ],
)
def test_a_damaged_network_is_refused(lehr, examples, change, message):
    text = json.dumps({"network": json.loads(STORED.read_text())["network"] | change})
    assert message in lehr("predict", "-", examples / "planned.csv", stdin=text, status=2).stderr


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_public_tables_are_learnt(lehr, data, name):
    result = lehr.json("train", data / f"tables/{name}.csv", *QUICK)
    assert result["held_out"]["accuracy"] >= 0.9


def test_an_id_is_an_input_only_if_it_is_chosen(lehr):
    table = "id,x,y\n1,5,2.5\n2,3,4\n3,8,6\n4,1,8\n"
    for flags, inputs in ([], ["x"]), (["--columns=id,x,y"], ["id", "x"]):
        result = lehr.json("train", "-", "--steps=100", *flags, stdin=table)
        assert result["network"]["inputs"] == inputs


@pytest.mark.parametrize("form", ["${}", "{}%", "-{} \u20ac"])
def test_amounts_are_classes_only_if_told(lehr, form):
    table = "x,y\n" + "".join(f"{x},{form.format(x / 2)}\n" for x in (1, 4, 2, 9))
    assert "plain numbers" in lehr("train", "-", stdin=table, status=2).stderr
    lehr("train", "-", "--task=classify", "--steps=100", stdin=table)
