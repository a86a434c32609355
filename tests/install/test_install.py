"""Outside projects build against an install made from `meson dist`'s archive."""

import os
import re
import shutil
from pathlib import Path

import pytest
from common import OPEN_MPI

OUTSIDE = Path(__file__).parent / "outside"
SOLVED = "8 queens, 0 attacks\n"


@pytest.fixture(scope="module")
def source(run, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("meson", "setup", "-Dauto_features=disabled", folder / "build", repository)
    run("meson", "dist", "-C", folder / "build", "--no-tests", "--formats=gztar")
    (archive,) = folder.glob("build/meson-dist/lehr-*.tar.gz")
    run("tar", "xf", archive, cwd=folder)
    return next(folder.glob("lehr-*"))


@pytest.fixture(scope="module")
def prefix(run, source, tmp_path_factory):
    """Built as on a cluster that lacks libcsv."""
    folder = tmp_path_factory.mktemp("install")
    options = [f"--prefix={folder}/prefix", "--libdir=lib", "-Doptimization=0"]
    options += [f"-D{part}=disabled" for part in ("tables", "tests")]
    report = run("meson", "setup", *options, folder / "build", source)
    assert re.search(r"CSV tables \(libcsv\) *: NO", report)
    run("meson", "install", "-C", folder / "build")
    shutil.rmtree(folder / "build")
    return folder / "prefix"


@pytest.fixture
def found(prefix):
    """An environment in which the install is found."""
    paths = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    return {**os.environ, **paths, **OPEN_MPI, "OMPI_MCA_ess_singleton_isolated": "1"}


@pytest.mark.parametrize("library", ["liblehr.so", "liblehr_mpi.so"])
def test_libraries_are_versioned_and_export_what_the_headers_declare(run, prefix, library):
    assert f"[{library}.1]" in run("readelf", "-d", prefix / "lib" / library)
    exported = run("nm", "-D", "--defined-only", "-j", prefix / "lib" / library).split()
    headers = "include/lehr_mpi.h" if "mpi" in library else "include/lehr/*.h"
    text = "".join(path.read_text() for path in prefix.glob(headers))
    for_mpi = {"lehr_solve_in", "lehr_solve_all_in", "lehr_agree"}
    assert {*exported} - for_mpi == {*re.findall(r"^LEHR_API [^(]*?(lehr_\w+)\(", text, re.M)}


def test_the_static_library_keeps_to_its_prefix(run, prefix):
    symbols = run("nm", "-g", "--defined-only", "-j", prefix / "lib/liblehr.a").split()
    assert [name for name in symbols if not name.startswith("lehr_")] == []


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc++", "-std=c++11")])
def test_each_header_compiles_alone(run, prefix, language):
    strict = [*language, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    headers = sorted(prefix.glob("include/**/*.h"))
    assert len(headers) > 10
    run("mpicc", *strict, "-DOMPI_SKIP_MPICXX", f"-I{prefix}/include", *headers)


@pytest.mark.parametrize(
    ("compiler", "program", "package"),
    [
        (["cc"], "main.c", "lehr"),
        (["c++", "-xc++"], "main.c", "lehr"),
        (["gfortran"], "main.f90", "lehr-fortran"),
        (["mpicc"], "ranks.c", "lehr-mpi"),
    ],
)
def test_pkg_config(run, found, tmp_path, compiler, program, package):
    flags = run("pkg-config", "--cflags", "--libs", package, env=found).split()
    run(*compiler, OUTSIDE / program, *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", env=found) == SOLVED


def test_static_linking(run, found, tmp_path):
    flags = run("pkg-config", "--static", "--cflags", "--libs", "lehr", env=found).split()
    # hwloc's own private libraries are of no use beside its shared library.
    unneeded = run("pkg-config", "--static", "--libs", "hwloc").split()
    flags = ["-l:liblehr.a" if flag == "-llehr" else flag for flag in flags if flag not in unneeded]
    run("cc", OUTSIDE / "main.c", *flags, "-lhwloc", "-lm", cwd=tmp_path)
    assert run(tmp_path / "a.out") == SOLVED


@pytest.mark.parametrize("kind", ["SHARED", "STATIC"])
def test_cmake_finds_an_install_that_was_moved(run, prefix, found, tmp_path, kind):
    moved = shutil.copytree(prefix, tmp_path / "a new place", symlinks=True)
    package = moved / "lib/cmake/lehr/lehrConfig.cmake"  # as -Ddefault_library would have it
    package.write_text(package.read_text().replace("SHARED", kind))
    run("cmake", "-G", "Ninja", "-S", OUTSIDE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={moved}")
    run("cmake", "--build", tmp_path)
    assert str(prefix) not in (tmp_path / "build.ninja").read_text()
    for program in ("from_c", "from_fortran", "ranks"):
        assert run(tmp_path / program, env={**found, "LD_LIBRARY_PATH": ""}) == SOLVED


@pytest.mark.parametrize("way", ["installed", "subproject"])
def test_meson(run, source, found, tmp_path, way):
    project = shutil.copytree(OUTSIDE, tmp_path / "project")
    if way == "subproject":
        shutil.copytree(source, project / "subprojects/lehr")
    mode = "forcefallback" if way == "subproject" else "nofallback"
    run("meson", "setup", f"--wrap-mode={mode}", "-Ddebug=false", "b", cwd=project, env=found)
    run("ninja", "-C", project / "b")
    for program in ("from_c", "from_fortran"):
        assert run(project / "b" / program) == SOLVED


def test_the_command_runs_and_says_what_it_lacks(run, prefix):
    assert '"objective":0' in run(prefix / "bin/lehr", "queens", 8, "--json")
    assert "lacks libcsv" in " ".join(run(prefix / "bin/lehr", "--help").split())


def test_the_man_page_has_every_command_and_flag(run, prefix):
    page = prefix / "share/man/man1/lehr.1"
    assert run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', page) == ""
    manual = run("man", "-l", page, env={**os.environ, "MANWIDTH": "200"})
    overview = run(prefix / "bin/lehr", "--help")
    for name in re.findall(r"^  ([a-z]+) ", overview, re.M):
        assert f"lehr {name}" in manual
    for flag in re.findall(r"^  (--[\w-]+)", run(prefix / "bin/lehr", "tsp", "--help"), re.M):
        assert flag in manual
    assert "Paused with a checkpoint" in manual


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("lehr ma", "maxcut maximize"),
        ("lehr tsp --to", "--tour"),
        ("lehr maxcut --to", ""),
        ("lehr tsp --checkpoint-", "--checkpoint-every"),
        ("lehr qap a.dat --exchange t", "tempering"),
        ("lehr tsp --format = la", "latlon"),
        ("lehr score ham", "hamilton"),
        ("lehr tsp citi", ""),
    ],
)
def test_completion(run, prefix, line, offered):
    script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _lehr; echo "${COMPREPLY[*]}"'
    completion = prefix / "share/bash-completion/completions/lehr"
    assert run("bash", "-c", script, completion, *line.split()).strip() == offered
