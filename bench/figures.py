"""Runs the commands of docs/benchmarks.md, and rewrites the table under each. It takes 90 minutes.

A command's output stands between its block and the comment "end", or "end: tables 1 3" to keep only
some of its tables. After that, "without a | b" leaves out those columns. The whole output is also
saved in the cache.
"""

import argparse
import re
import shlex
import subprocess
import sys
import time
from itertools import compress

from builds import CACHE, ROOT

PAGE = ROOT / "docs/benchmarks.md"
FIGURE = re.compile(
    r"```sh\n\./dev bench (?P<command>[^\n]*)\n```\n"
    r"(?P<tables>(?:(?!```).)*?)"
    r"<!-- end(?:: tables (?P<kept>[\d ]+?))?(?: without (?P<dropped>[^\n]+?))? -->",
    re.DOTALL,
)
TITLED_TABLE = re.compile(r"^(.+)\n\n((?:\|.*\n)+)", re.MULTILINE)


def without(rows: str, dropped: list[str]) -> str:
    cells = [row.split("|") for row in rows.splitlines()]
    shown = [heading.strip() not in dropped for heading in cells[0]]
    return "".join("|".join(compress(row, shown)) + "\n" for row in cells)


def tables_of(command: str, kept: str | None, dropped: str | None) -> str:
    suite, *arguments = shlex.split(command)
    script = ROOT / f"bench/{suite}.py"
    output = subprocess.check_output([sys.executable, script, *arguments], text=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "figures.md").open("a") as record:
        record.write(f"\n# {command}\n\n{output}")
    headings = dropped.split(" | ") if dropped else []
    found = TITLED_TABLE.findall(output)
    tables = [f"\n{title}:\n\n{without(rows, headings)}" for title, rows in found]
    chosen = [tables[int(number) - 1] for number in kept.split()] if kept else tables
    return "".join(chosen) + "\n"


def refresh(command: str, kept: str | None, dropped: str | None) -> None:
    """The page is read again afterwards, so that it may be edited meanwhile."""
    tables = tables_of(command, kept, dropped)
    page = PAGE.read_text()
    figure = next(found for found in FIGURE.finditer(page) if found["command"] == command)
    PAGE.write_text(page[: figure.start("tables")] + tables + page[figure.end("tables") :])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starts", nargs="*", default=[""], help="only commands that begin so")
    starts, failures = tuple(parser.parse_args().starts), 0
    for figure in FIGURE.finditer(PAGE.read_text()):
        if not figure["command"].startswith(starts):
            continue
        began = time.monotonic()
        try:
            refresh(figure["command"], figure["kept"], figure["dropped"])
        except subprocess.CalledProcessError as failure:
            print(failure, file=sys.stderr)
            failures += 1
        print(f"{time.monotonic() - began:5.0f} s  {figure['command']}", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
