"""Fixtures for the tests that drive built programs. LEHR_BUILD names the build folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("LEHR_BUILD", ROOT / "build")).resolve()
sys.path.append(str(ROOT / "bench"))  # for its seeded instances


class Command:
    """Runs lehr in a scratch folder, and checks its exit status unless that is None."""

    def __init__(self, folder):
        self.path = BUILD / "src/cli/lehr"
        self.folder = folder

    def __call__(self, *arguments, status=0, stdin=None, env=None):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin or "",
            capture_output=True,
            text=not isinstance(stdin, bytes),
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            timeout=120,
            check=False,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **keywords):
        return json.loads(self(*arguments, "--json", **keywords).stdout)

    def start(self, *arguments):
        return subprocess.Popen(
            [self.path, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=self.folder,
        )


@pytest.fixture
def lehr(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def examples():
    return ROOT / "docs/examples"


@pytest.fixture(scope="session")
def data():
    """The folder of public instances."""
    if not os.environ.get("LEHR_DATA"):
        pytest.skip("LEHR_DATA is not set")
    return Path(os.environ["LEHR_DATA"]).resolve()
