"""Files as other programs and people write them: the right value, or a refusal and its remedy."""

import itertools
import math
import random
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "files"
QUICK = ("--seed", 1, "--steps", 2e4, "--threads", 1)


def lines_of(name):
    return (FILES / name).read_text().splitlines()


def value(lehr, command, text, *flags):
    return lehr.json(command, "-", *QUICK, *flags, stdin=text)["objective"]


def refusal(lehr, command, text, *flags):
    return lehr(command, "-", *flags, stdin=text, status=2).stderr


@pytest.mark.parametrize(
    ("command", "name", "flags", "best"),
    [
        ("qubo", "one_percent.mtx", (), -8),
        ("qubo", "offset.qs", (), 5),
        ("qubo", "offset.qs", ("--format", "biqmac"), 5),
        ("qubo", "dense_n.txt", (), -11),
        ("ising", "q.qh", (), -2.5),
        ("maxcut", "netrepo_pattern.mtx", (), 20),
        ("maxcut", "graph.col", (), 20),
        ("maxcut", "snap.txt", (), 20),
        ("ising", "graph.col", (), 26 - 2 * 20),
        ("ising", "snap.txt", (), 26 - 2 * 20),
        ("maxcut", "nx_default.edgelist", (), 99),
        ("hamilton", "netrepo_pattern.mtx", (), 0),
        ("hamilton", "graph.col", (), 0),
        ("hamilton", "snap.txt", (), 0),
        ("tsp", "legs.tsv", ("--columns", "distance_m"), 239624),
        ("tsp", "legs.tsv", ("--columns", "1,2,3"), 239624),
        ("tsp", "latitud.csv", ("--columns", "latitud,longitud"), 4221.09),
        ("tsp", "latitud.csv", ("--columns", "lon=3,lat=latitud"), 4221.09),
        ("tsp", "latitud.csv", ("--format", "latlon"), 4221.09),
        ("tsp", "pandas_noindex.csv", ("--header", "yes"), 2771.80),
        ("tsp", "matrix_names.csv", (), 2903.7),
    ],
)
def test_a_file_gives_its_right_value(lehr, command, name, flags, best):
    result = lehr.json(command, FILES / name, *QUICK, *flags)
    assert result["objective"] == pytest.approx(best, abs=0.006)
    assert value(lehr, command, (FILES / name).read_text(), *flags) == result["objective"]


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("legs.tsv", "--columns COST"),
        ("latitud.csv", "--columns lat=A,lon=B"),
        ("pandas_noindex.csv", "--header yes"),
        ("unit.tsp", "--format xy for real distances"),
    ],
)
def test_cities_that_could_mean_two_things_are_refused(lehr, name, remedy):
    assert remedy in lehr("tsp", FILES / name, status=2).stderr


def test_tsplib_gives_real_distances_on_request(lehr):
    rows = [line.split() for line in lines_of("unit.tsp") if line[0].isdigit()]
    first, *others = [(float(x), float(y)) for _, x, y in rows]
    shortest = min(
        sum(map(math.dist, (first, *order), (*order, first)))
        for order in itertools.permutations(others)
    )
    result = lehr.json("tsp", FILES / "unit.tsp", "--format", "xy", *QUICK)
    assert result["objective"] == pytest.approx(shortest)


def test_a_matrix_market_file_without_its_banner_is_refused(lehr):
    assert "banner" in refusal(lehr, "qubo", "\n".join(lines_of("one_percent.mtx")[1:]))


def test_pandas_index_leaves_no_doubt_about_its_header(lehr):
    header, *rows = lines_of("pandas_noindex.csv")
    text = f",{header}\n" + "".join(f"{k},{row}\n" for k, row in enumerate(rows))
    assert value(lehr, "tsp", text) == pytest.approx(2771.80, abs=0.006)


def weighted_edges():
    words = [line.rstrip("}").split() for line in lines_of("nx_default.edgelist")]
    return [(int(row[0]), int(row[1]), int(row[3])) for row in words]


@pytest.mark.parametrize("names", ["0 1 2 3 4 5 6 7 8 9 10 11", "c p e a n b d f g h Zo\u00eb x"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{i} {j} {w}"),
        ("", "{i},{j},{w}"),
        ("", "{i} {j} {{'colour': 'red', 'weight': np.float64({w})}}"),
        ("", "{i};{j};{w},0"),
        ("source,target,weight\n", "{i},{j},{w}"),
        ("Friends\n\nWeight\tTo\tFrom\tSince\n", "{w}\t{j}\t{i}\t1999"),
        (",u,v,weight\n", "{k},{i},{j},{w}"),
        ("# u v w\n", "{i} {j} {w}\n{j} {i} {w}"),
    ],
)
def test_edges_give_one_cut_however_they_are_written(lehr, names, header, row):
    names, edges = names.split(), weighted_edges()
    rows = [row.format(k=k, i=names[i], j=names[j], w=w) for k, (i, j, w) in enumerate(edges)]
    result = lehr.json("maxcut", "-", *QUICK, stdin=header + "\n".join(rows))
    side = dict(zip(result.get("names", names), result["solution"], strict=True))
    assert result["objective"] == 99
    assert sum(w for i, j, w in edges if side[names[i]] != side[names[j]]) == 99


def test_the_readable_result_names_its_variables(lehr):
    assert "solution: up=1 down=-1" in lehr("ising", "-", stdin="up up -1\nup down 2\n").stdout


def test_edges_that_are_mostly_mirrored_are_not_doubled(lehr):
    edges = weighted_edges()
    text = "".join(f"{i} {j} {w}\n" for i, j, w in edges + [(j, i, w) for i, j, w in edges[1:]])
    assert "--format edges" in refusal(lehr, "maxcut", text, "--format", "coo")
    assert "--format edges" in refusal(lehr, "maxcut", text)
    assert "--format edges" in refusal(lehr, "ising", text)
    assert value(lehr, "maxcut", text, "--format", "edges") == 99


def test_a_matrix_gives_one_tour_however_it_is_labelled(lehr):
    cells = [line.split(",")[1:] for line in lines_of("matrix_names.csv")[1:]]
    numbers, letters = [str(k) for k in range(9)], list("xyzabcdef")

    def table(header=None, labels=None, sign=","):
        rows = (
            [[label, *row] for label, row in zip(labels, cells, strict=True)] if labels else cells
        )
        return "".join(sign.join(row) + "\n" for row in ([header] if header else []) + rows)

    backwards = [["", *letters[::-1]]] + [
        [a, *b[::-1]] for a, b in zip(letters, cells, strict=True)
    ]
    for text in [
        table(),
        table(sign=" "),
        table(letters),
        table(numbers),
        table(labels=letters),
        table(["", *letters], letters),
        table(["", *numbers], numbers),
        table(["city", *numbers], numbers),
        table(letters, letters, sign=" "),
        table(["", *letters], letters).replace(",0.0", ",-"),
        "".join(",".join(row) + "\n" for row in backwards),
    ]:
        assert value(lehr, "tsp", text) == pytest.approx(2903.7), text


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(lehr, encoding):
    (lehr.folder / "a.csv").write_text("name,x,y\nMünchen,0,0\nKöln,3,0\nUlm,3,4\n", encoding)
    assert "--encoding" in lehr("tsp", "a.csv", status=2).stderr
    result = lehr.json("tsp", "a.csv", "--encoding", encoding, *QUICK)
    assert (result["names"][0], result["input"]["encoding"]) == ("München", encoding)


def test_a_cycle_and_its_proof_use_the_nodes_names(lehr):
    ring = "Ash Birch\nCedar Birch\nCedar Elm\nElm Ash\n"
    assert lehr.json("hamilton", "-", stdin=ring)["names"] == ["Ash", "Birch", "Cedar", "Elm"]
    output = lehr("hamilton", "-", stdin=ring + "Elm Oak\n", status=3).stdout
    assert 'node "Oak" has degree 1' in output


def test_a_row_of_totals_is_no_example(lehr):
    text = "name,x,y\na,1,3.1\nb,2,4.1\nc,3,5\nd,4,6\nTotal,10,18.2\n"
    assert ":6: this row holds the totals" in refusal(lehr, "train", text, "--ignore", "name")


def test_a_wide_table_is_trained_and_predicted(lehr):
    draw, width = random.Random(1), 20000
    rows = [[f"g{k}" for k in range(width)] + ["y"]]
    rows += [[str(draw.randrange(9)) for _ in range(width)] + ["ab"[k % 2]] for k in range(10)]
    (lehr.folder / "wide.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    flags = ("--hidden", 0, "--steps", 100, "--threads", 1, "--output", "net.json")
    assert lehr.json("train", "wide.csv", *flags)["network"]["inputs"] == rows[0][:-1]
    assert len(lehr("predict", "net.json", "wide.csv").stdout.split()) == 11


@pytest.mark.parametrize("table", ["x,y\n1,2,5\n2,4,5\n3,6,5\n", "x y\n1 2 .1\n2 4 .1\n3 6 .2\n"])
def test_a_column_that_counts_is_not_taken_for_row_names(lehr, table):
    done = lehr("fit", "-", "y=a*x", "--var=a=0:9", stdin=table, status=2)
    assert "header" in done.stderr


def test_a_numbered_list_that_happens_to_be_square_is_no_matrix(lehr):
    entries = "id,i,j,q\n1,1,1,-5\n2,1,2,7\n3,2,2,-3\n4,3,3,-1\n"
    assert lehr.json("qubo", "-", stdin=entries)["objective"] == -6
