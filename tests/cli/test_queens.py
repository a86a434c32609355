"""lehr queens."""

import pytest


def is_solution(columns):
    size = len(columns)
    lines = ({c + slope * row for row, c in enumerate(columns)} for slope in (-1, 1))
    return sorted(columns) == list(range(1, size + 1)) and all(len(s) == size for s in lines)


@pytest.mark.parametrize("size", ["1", "4", "6", "100", "1e5"])
def test_boards_are_solved(lehr, size):
    result = lehr.json("queens", size, "--seed", 1)
    assert (result["stop"], len(result["solution"])) == ("solved", float(size))
    assert is_solution(result["solution"])


def test_a_small_board_is_drawn(lehr):
    board = [line.split() for line in lehr("queens", 8, "--seed", 1).stdout.splitlines()[2:10]]
    assert [row.index("Q") + 1 for row in board] == lehr.json("queens", 8, "--seed", 1)["solution"]
    assert len(lehr("queens", 1000).stdout) < 600


@pytest.mark.parametrize("size", [2, 3])
def test_impossible_boards_exit_3(lehr, size):
    assert "No arrangement" in lehr("queens", size, status=3).stdout
    assert lehr.json("queens", size, status=3)["objective"] == 1


@pytest.mark.parametrize("size", ["0", "2.5", "eight", "1e10", "nan"])
def test_bad_sizes_are_named(lehr, size):
    assert f'"{size}"' in lehr("queens", size, status=2).stderr


def test_score_counts_pairs(lehr):
    assert lehr.json("score", "queens", 4, "-", stdin="2 4 1 3")["objective"] == 0
    assert lehr.json("score", "queens", 4, "-", stdin="1 2 3 4", status=3)["objective"] == 6
