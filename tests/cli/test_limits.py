"""A size that is only claimed is refused at once, under caps on memory and processor time."""

import resource
import subprocess

import pytest

TSPLIB = "TYPE: {}\nDIMENSION: SIZE\n{}\nEOF\n"
CLAIMS = {
    "gset": ("maxcut", "SIZE SIZE\n1 2 1\n"),
    "isolated vertices": ("maxcut", "SIZE 1\n1 2 1\n"),
    "matrix market": (
        "maxcut",
        "%%MatrixMarket matrix coordinate real symmetric\nSIZE SIZE SIZE\n",
    ),
    "dense matrix": ("qubo", "%%MatrixMarket matrix array real general\nSIZE SIZE\n1\n"),
    "qbsolv": ("qubo", "p qubo 0 SIZE SIZE SIZE\n0 0 1\n"),
    "cities": ("tsp", TSPLIB.format("TSP", "EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0")),
    "distances": (
        "tsp",
        TSPLIB.format(
            "ATSP",
            "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1",
        ),
    ),
    "cycle": (
        "hamilton",
        TSPLIB.format("HCP", "EDGE_DATA_FORMAT: EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n-1"),
    ),
    "qaplib": ("qap", "SIZE\n0 1\n1 0\n"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (500 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


def check_refused(lehr, *arguments, stdin=""):
    command = [lehr.path, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, preexec_fn=cap, check=False
    )
    assert done.returncode in (1, 2) and done.stderr.startswith("lehr: ") and not done.stdout


@pytest.mark.parametrize("size", [10**8 - 1, 10**9, 2**32 + 5, 10**30])
@pytest.mark.parametrize("name", CLAIMS)
def test_a_header(lehr, name, size):
    kind, text = CLAIMS[name]
    check_refused(lehr, kind, "-", stdin=text.replace("SIZE", str(size)))


@pytest.mark.parametrize("size", [10**8 - 1, 2**31 - 5, 10**30])
@pytest.mark.parametrize("text", ["p cnf SIZE 1\n1 0\n", "SIZE 0\n"])
def test_a_formula(lehr, text, size):
    check_refused(lehr, "solve", "-", "--format=cnf", stdin=text.replace("SIZE", str(size)))


@pytest.mark.parametrize("index", [10**8 - 1, 10**9])
def test_an_index(lehr, index):
    check_refused(lehr, "ising", "-", stdin=f"# vartype=SPIN\n0 {index} 1\n")


@pytest.mark.parametrize(
    "command",
    [
        "queens 1000000000",
        "minimize x1 --dim 1000000000 --bounds 0:1",
        "minimize x1 --dim 99999999 --bounds 0:1",
        "queens 100000 --chains 1e7",
        "train - --hidden 1000000000",
    ],
)
def test_an_argument(lehr, command):
    check_refused(lehr, *command.split(), stdin="a,b\n1,x\n2,y\n")
