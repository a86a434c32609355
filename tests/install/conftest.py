"""A release of the working tree. Builds from it are not optimised, which keeps them quick."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def run():
    """Runs a command, and gives its output."""

    def run(*command, **keywords):
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=600, **keywords
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def repository(run, tmp_path_factory):
    """The working tree as a commit, since releases are made from those."""
    folder = tmp_path_factory.mktemp("repository") / "lehr"
    unwanted = {".git", *(path.name for path in ROOT.glob("build*"))}
    shutil.copytree(ROOT, folder, ignore=lambda at, _: unwanted if at == str(ROOT) else ())
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    run("git", *author, "commit", "--no-gpg-sign", "--message=Release", cwd=folder)
    return folder
