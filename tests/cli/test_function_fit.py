"""lehr fit."""

import math

import function_nist
import pytest

LINE = "x,y,w\n1,2.1,1\n2,3.9,2\n3,6.2,1\n4,7.8,0\n5,10.1,1\n"
BOX = ["--var=a=-10:10", "--var=b=-10:10", "--steps=500", "--seed=1"]


def fit(lehr, table, equation, *flags):
    return lehr.json("fit", "-", equation, *BOX, *flags, stdin=table)


def test_a_line_matches_the_closed_form(lehr):
    result = fit(lehr, LINE, "y = a + b*x")
    assert result["solution"] == pytest.approx([0.05, 1.99], abs=1e-7)
    assert result["objective"] == pytest.approx(0.107)
    variance = 0.107 / 3
    assert result["standard_errors"] == pytest.approx([(variance * k) ** 0.5 for k in (1.1, 0.1)])
    assert result["fit"]["columns"] == {"x": [1, 2, 3, 4, 5]}
    assert result["fit"]["fitted"] == pytest.approx([0.05 + 1.99 * x for x in range(1, 6)])
    assert "comma" in result["input"]["format"]


def test_either_side_may_hold_columns_and_parameters(lehr):
    assert fit(lehr, LINE, "Y - a = b*X")["solution"] == pytest.approx([0.05, 1.99], abs=1e-7)
    french = LINE.replace("x", "durée")
    assert fit(lehr, french, "y = a + b*durée")["objective"] == pytest.approx(0.107)
    growth = "t,Cell count\n" + "".join(f"{t},{math.exp(1 + t / 900)}\n" for t in range(5000))
    result = fit(lehr, growth, "log(cell_count) = a + b*t")
    assert result["solution"] == pytest.approx([1, 1 / 900])
    assert len(result["fit"]["observed"]) <= 2000


def test_a_weight_counts_a_row_that_many_times(lehr):
    weighted = fit(lehr, LINE, "y = a + b*x", "--weights=w")
    repeated = fit(lehr, "1,2.1\n2,3.9\n2,3.9\n3,6.2\n5,10.1\n", "c2 = a + b*c1")
    assert weighted["solution"] == pytest.approx(repeated["solution"], abs=1e-7)
    assert weighted["objective"] == pytest.approx(repeated["objective"])
    assert (weighted["fit"]["rows"], weighted["fit"]["freedom"]) == (4, 2)


def test_a_row_of_weight_0_may_have_no_value(lehr):
    result = fit(lehr, LINE.replace("7.8", "-1"), "log(y) = a + b/(x - 4)", "--weights=w")
    assert result["fit"]["columns"] == {"x": [1, 2, 3, 5]}


@pytest.mark.parametrize("name", ["Pmax_bar", "pmax_bar_", "Tmax_C + 1", "2*time_s + 2"])
def test_a_run_of_signs_in_a_column_name_is_one_underscore(lehr, name):
    table = "Time (s),Tmax (°C),Pmax (bar)\n0,1,2\n1,3,4\n2,5,6\n3,7,8\n"
    result = lehr.json("fit", "-", f"{name} = a", "--var=a=-9:9", "--steps=99", stdin=table)
    assert result["solution"] == pytest.approx([5])


def test_rows_with_missing_cells_are_skipped_on_request(lehr):
    gaps = "x,y,w,note\n0,,1,a\n1,2.1,1,\n2,3.9,2,b\nNA,5,1,c\n3,6.2,1,d\n4,9,,e\n5,10.1,1,f\n"
    arguments = ["fit", "-", "y = a + b*x", "--weights=w", *BOX]
    assert "--skip-missing" in lehr(*arguments, stdin=gaps, status=2).stderr
    result = lehr.json(*arguments, "--skip-missing", stdin=gaps)
    assert result["solution"] == pytest.approx(lehr.json(*arguments, stdin=LINE)["solution"])
    assert (result["fit"]["rows"], result["fit"]["skipped"]) == (4, 3)
    assert "3 skipped" in lehr(*arguments, "--skip-missing", stdin=gaps).stdout


def test_flags_say_how_the_table_is_read(lehr):
    table = LINE.replace("x", "durée").replace(",", "|").encode("windows-1252")
    flags = ["--encoding=windows-1252", "--separator=|", "--header=yes", "--columns=t=durée,v=2"]
    result = fit(lehr, table, "v = a + b*t", *flags)
    assert result["objective"] == pytest.approx(0.107)
    assert result["input"]["encoding"] == "windows-1252"


def test_says_which_parameters_have_no_standard_error(lehr):
    text = lehr("fit", "-", "y = a + b*x", "--var=a=1:9", "--var=b=0:9", stdin=LINE).stdout
    assert "a = 1  (on its lower bound)" in text
    assert "+/-" in text
    assert fit(lehr, LINE, "y = (a + b)*x")["standard_errors"] == [None, None]


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (LINE, ["a + b*x"], "no equation"),
        (LINE, ["y = a + b*z"], "'z' is not declared"),
        (LINE, ["y = a + x"], "--var b is not in the equation"),
        (LINE, ["y = a = b*x"], "'=' has no place"),
        (LINE, ["y = a + b*x", "--var=x=0:1"], "both a column and a --var"),
        (LINE, ["log(y - 3) = a + b*x"], ":2: the left side is"),
        (LINE, ["y = a + b*x", "--weights=w - 1"], ":5: the weight is -1"),
        (LINE, ["y = a + b*x", "--weights=1/w"], ":5: the weight is inf"),
        (LINE, ["y = a + b*x", "--weights=0"], "every weight is 0"),
        (LINE, ["y = a + b*x", "--weights=a"], "cannot use a --var"),
        (LINE.replace("6.2", ""), ["y = a + b*x"], ":4"),
        ("x,y\n1,2.1\n2,3.9\n3,6.2\nTotal,12.2\n", ["y = a + b"], ":5"),
        ("x,y\n1,\n,2\n", ["y = a + b*x", "--skip-missing"], "every row has a missing cell"),
        (LINE, ["y = a + b*x", "--loss=huber"], "goes with --loss-scale"),
        (LINE, ["y = a + b*x", "--loss=l2", "--loss-scale=1"], "choose squares"),
        ("1,2\n3,4\n", ["y = a + b*x"], "c1 to c2"),
    ],
)
def test_refuses_with_the_cause(lehr, table, arguments, message):
    assert message in lehr("fit", "-", *arguments, *BOX, stdin=table, status=2).stderr


def test_names_a_row_at_which_the_equation_never_has_a_value(lehr):
    said = lehr("fit", "-", "y = a + b/(x - 3)", *BOX, stdin=LINE, status=1).stderr
    assert ":4: the equation has no value" in said


def test_a_checkpoint_belongs_to_its_data(lehr):
    fit(lehr, LINE, "y = a + b*x", "--checkpoint=run.lehr")
    fit(lehr, LINE.replace(",", "\t"), "y = a + b*x", "--checkpoint=run.lehr")
    arguments = ["fit", "-", "y = a + b*x", *BOX, "--checkpoint=run.lehr"]
    assert "problem" in lehr(*arguments, stdin=LINE.replace("6.2", "6.3"), status=2).stderr


@pytest.mark.parametrize("name", ["Bennett5", "BoxBOD", "Hahn1", "MGH10", "Nelson", "Thurber"])
def test_matches_nist(lehr, data, name):
    problem = function_nist.read(data / "nist" / f"{name}.dat")
    flags = [
        *problem.flags(),
        "--seed=1",
        "--steps=3e5",
        f"--target={problem.squares * 1.000000001}",
    ]
    result = lehr.json("fit", "-", problem.equation, *flags, stdin=problem.table())
    assert result["stop"] == "target"
    assert result["standard_errors"] == pytest.approx(problem.errors, rel=1e-3)
