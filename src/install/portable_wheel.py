"""Builds a wheel that carries its shared libraries, and their notices from Debian's packages.

Usage: portable_wheel.py SOURCE FOLDER [OPTIONS OF PIP]
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

OLDEST_PYTHON = "cp310"  # the limited API that the extension is built for
LICENCES = Path("/usr/share/common-licenses")

# auditwheel moves the command beside the libraries, and leaves a script that starts it. Unlike that
# one, this finds it after pip's --user too, and keeps Python's ignored signals from its programs.
LAUNCHER = """#!python
import importlib.util, os, signal, sys

for ignored in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(ignored, signal.SIG_DFL)
packages = os.path.dirname(os.path.dirname(importlib.util.find_spec("lehr").origin))
os.execv(os.path.join(packages, "lehr.scripts", "lehr"), sys.argv)
"""


def run(*command: str | Path) -> str:
    # auditwheel looks for patchelf, and pip for Meson, beside this Python.
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    done = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PATH": path}
    )
    if done.returncode:
        sys.exit(f"{done.stdout}failed: {' '.join(map(str, command))}")
    return done.stdout


def run_module(*arguments: str | Path) -> None:
    run(sys.executable, "-m", *arguments)


def only_file(folder: Path, pattern: str = "*") -> Path:
    (found,) = folder.glob(pattern)
    return found


def carried_packages(unpacked: Path) -> list[tuple[str, str]]:
    """The name and version of each package whose library auditwheel has copied."""
    bill = json.loads(only_file(unpacked, "*.dist-info/sboms/auditwheel*.json").read_text())
    parts = [part for part in bill["components"] if part["purl"].startswith("pkg:deb/")]
    if len(parts) != len(list((unpacked / "lehr.libs").iterdir())):
        sys.exit("a library that the wheel needs is in no Debian package, so its notice is unknown")
    return [(part["name"], part["version"]) for part in parts]


def add_notices(unpacked: Path) -> None:
    folder = only_file(unpacked, "*.dist-info") / "licenses"
    folder.mkdir(exist_ok=True)
    for package, version in carried_packages(unpacked):
        notice = Path("/usr/share/doc", package, "copyright").read_text()
        heading = (
            f"lehr.libs holds the library of {package} {version}, changed only in its names.\n"
            f"Its source is the distribution's: apt-get source {package}={version}\n"
            f"The licences that this notice finds in {LICENCES} are in this folder.\n\n"
        )
        (folder / f"{package}.txt").write_text(heading + notice)
        for name in re.findall(rf"{LICENCES}/([\w.-]*\w)", notice):
            shutil.copy(LICENCES / name, folder)


def build(source: str, folder: Path, options: list[str], scratch: Path) -> Path:
    run_module("pip", "wheel", "--no-deps", "-w", scratch / "plain", *options, source)
    run_module("auditwheel", "repair", "-w", scratch / "whole", only_file(scratch / "plain"))
    run_module("wheel", "unpack", "-d", scratch / "unpacked", only_file(scratch / "whole"))
    unpacked = only_file(scratch / "unpacked")
    only_file(unpacked, "lehr/_core.*.so").rename(unpacked / "lehr/_core.abi3.so")
    add_notices(unpacked)
    only_file(unpacked, "*.data/scripts/lehr").write_text(LAUNCHER)
    (packed := scratch / "packed").mkdir()
    run_module("wheel", "pack", "-d", packed, unpacked)
    # Later headers take None to be immortal, which it is not in earlier versions.
    oldest = ["--python-tag", OLDEST_PYTHON] if sys.version_info < (3, 12) else []
    run_module("wheel", "tags", "--remove", "--abi-tag", "abi3", *oldest, only_file(packed))
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(only_file(packed), folder))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit("free-threaded Python has no limited API: build the wheel with an ordinary one")
    with tempfile.TemporaryDirectory() as scratch:
        print(build(sys.argv[1], Path(sys.argv[2]), sys.argv[3:], Path(scratch)))


if __name__ == "__main__":
    main()
