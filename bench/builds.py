"""The builds of lehr that can be measured: the working tree's, and any commit's."""

import hashlib
import json
import multiprocessing
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
# Built commits and remembered results. Deleting it costs only time.
CACHE = Path(os.environ.get("LEHR_CACHE", ROOT / "build-bench")).resolve()


@dataclass(frozen=True)
class Build:
    name: str
    folder: Path

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Calls it in a process that takes this build for the working tree's."""
        return worker(self).submit(function, *arguments).result()


@cache
def worker(build: Build) -> ProcessPoolExecutor:
    """One process cannot load two builds of the library."""
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with patch.dict(os.environ, LEHR_BUILD=str(build.folder)):
        pool.submit(os.getpid).result()  # starts the process
    return pool


TREE = Build("lehr", Path(os.environ.get("LEHR_BUILD", ROOT / "build")).resolve())


def output_of(*command: object, folder: Path = ROOT) -> str:
    """Ends the program, with the command's own words, if it fails."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{done.stdout}{done.stderr}failed: {' '.join(words)}")
    return done.stdout.strip()


def lend_moves(source: Path) -> None:
    """Gives a commit the working tree's problems, so that only the library differs."""
    folder, listing = source / "bench/moves", source / "bench/meson.build"
    if not folder.exists():
        folder.mkdir()
        listing.write_text(listing.read_text() + "subdir('moves')\n")
    for ours in (ROOT / "bench/moves").iterdir():
        theirs = folder / ours.name
        if not theirs.exists() or theirs.read_bytes() != ours.read_bytes():
            theirs.write_bytes(ours.read_bytes())


def build_commit(revision: str) -> Build:
    """Builds it once, with its own `dev`, which knows the packages that it needs."""
    commit = output_of("git", "rev-parse", "--verify", "--short=7", f"{revision}^{{commit}}")
    source = CACHE / commit
    configured = source / "build/configured"
    if not configured.exists():
        print(f"building {commit} in {source}", file=sys.stderr)
        source.mkdir(parents=True, exist_ok=True)
        output_of("git", "archive", f"--output={source}/source.tar", commit)
        output_of("tar", "-xf", "source.tar", folder=source)
        output_of("./dev", "build", "build.ninja", folder=source)
        output_of("meson", "configure", "build", "-Dbench=true", "-Dtests=disabled", folder=source)
        configured.touch()
    lend_moves(source)
    output_of("ninja", "-C", source / "build")
    return Build(commit, source / "build")


def remembered(key: object, compute: Callable[[], T]) -> T:
    """Computes a JSON value once for each key, and keeps it on disk."""
    path = CACHE / "results" / hashlib.sha256(repr(key).encode()).hexdigest()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(compute()))
        draft.replace(path)
    value: T = json.loads(path.read_text())
    return value
