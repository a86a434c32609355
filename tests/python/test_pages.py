"""The manual's Python runs."""

import re
import runpy
import shutil
import sys

import pytest


@pytest.mark.parametrize("page", ["../README.md", "python.md", "plots.md"])
def test_the_blocks_of_a_page_run_in_order(page, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "examples"))
    blocks = re.findall(r"^```python\n(.*?)^```", (examples.parent / page).read_text(), re.M | re.S)
    assert blocks
    exec("".join(blocks), {})


def test_the_picture(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["picture.py", tmp_path / "word.png"])
    runpy.run_path(str(examples / "picture.py"))
    assert (tmp_path / "word.png").stat().st_size > 10_000
