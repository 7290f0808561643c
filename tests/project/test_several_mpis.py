"""Builds for two MPIs in one prefix. The other build is the tree beside this one."""

import shlex
import shutil
import sys

import pytest
from harness import Build
from job.lives import messages
from project.installs import PROGRAMS, assert_profiles_solver, job_with_install

SOLVER = [PROGRAMS / "driver.c", PROGRAMS / "solver.c"]
NAMES = {"openmpi": "Open MPI", "mpich": "MPICH"}


@pytest.fixture(scope="module")
def other(build, tmp_path_factory):
    tree = build.prefix.with_name("mpich" if build.mpi == "openmpi" else "openmpi")
    if build.mpicc.name != f"mpicc.{build.mpi}" or not (tree / "bin/pmpiprof").exists():
        pytest.skip("it needs the presets openmpi and mpich")
    return Build(tree, tmp_path_factory.mktemp("other"))


@pytest.fixture(scope="module")
def prefix(shared_job, other):
    for tree in (shared_job.build.prefix, other.prefix):
        shared_job.run("cmake", "--install", tree, "--prefix", "first")
    return (shared_job.folder / "first").rename(shared_job.folder / "moved")


@pytest.fixture
def first(build, prefix, tmp_path):
    return job_with_install(build, prefix, tmp_path / "first")


@pytest.fixture
def second(other, prefix, tmp_path):
    job = job_with_install(other, prefix, tmp_path / "second")
    job.run(other.mpicc, *SOLVER, "-o", "app")
    return job


def preloaded(job, *command, **env):
    """The MPI of the build that a command gets, which must print LD_PRELOAD."""
    path = job.run(job.build.launcher, *command, **env).stdout.strip()
    return (job.folder / path).resolve().name.rpartition("-")[2]


def test_the_version_names_both(first, other):
    version = first.run(first.build.launcher, "--version").stdout
    ours, theirs = version.partition(", for ")[2].split(" and ")
    assert ours.startswith(NAMES[first.build.mpi]) and theirs.startswith(NAMES[other.mpi])


@pytest.mark.parametrize("start", [[], ["env", "A=1"], ["sh", "-c", "./app; exit"]])
def test_each_program_gets_its_build(first, second, start):
    first.run(first.build.mpicc, *SOLVER, "-o", "app")
    for job in (first, second):
        assert_profiles_solver(job, job.build.launcher, *start, "./app")


def test_the_plain_names_stay_with_the_first(first):
    first.run(first.build.mpicc, *SOLVER, "-o", "app")
    assert_profiles_solver(first, "env", f"LD_PRELOAD={first.build.library}", "./app")
    lib, tag = first.build.library.parent, first.build.mpi
    assert f"mpi={tag}\n" in (lib / "pkgconfig/pmpiprof.pc").read_text()
    assert f'MPI "{tag}"' in (lib / "cmake/pmpiprof/pmpiprofConfig.cmake").read_text()
    assert (lib / "pmpiprof/caliper/lib/libcaliper.so").resolve().name.endswith(tag)


@pytest.mark.parametrize("how", ["pkg-config", "cmake"])
def test_the_second_is_linked_by_its_own_name(second, how):
    job, lib, tag = second, second.build.library.parent, second.build.mpi
    if how == "cmake":
        job.run("cmake", "-S", PROGRAMS, "-B", ".", f"-Dpmpiprof_DIR={lib}/pmpiprof/{tag}")
        job.run("cmake", "--build", ".")
    else:
        search = {"PKG_CONFIG_PATH": lib / "pkgconfig"}
        flags = job.run("pkg-config", "--libs", f"pmpiprof-{tag}", **search).stdout
        job.run(job.build.mpicc, *SOLVER, *shlex.split(flags), "-o", "driver")
    assert_profiles_solver(job, "./driver")


def test_without_mpirun_an_argument_or_the_flag_tells(first, second):
    show, tag = ["sh", "-c", "echo $LD_PRELOAD"], second.build.mpi
    assert preloaded(second, *show) == first.build.mpi
    assert preloaded(second, *show, "./app") == tag
    for typed in (tag, f" {NAMES[tag].upper()} "):
        assert preloaded(second, "--mpi", typed, *show) == tag


@pytest.mark.parametrize("command", [[sys.executable, "script"], ["./script"]])
def test_python_gets_the_build_for_its_mpi4py(second, command):
    job, package = second, second.folder / "site/mpi4py"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("open('imported', 'w')\n")
    job.run(job.build.mpicc, "-shared", "-fPIC", SOLVER[1], "-o", package / "MPI.abi3.so")
    script = job.folder / "script"
    script.write_text(
        f"#!/usr/bin/env {sys.executable}\nimport os\nprint(os.getenv('LD_PRELOAD'))\n"
    )
    script.chmod(0o755)
    assert preloaded(job, *command, PYTHONPATH=package.parent) == job.build.mpi
    assert not (job.folder / "imported").exists()


def test_a_real_mpi4py_is_profiled_with_no_mpirun(first, second):
    suited = [job for job in (first, second) if job.build.suits_mpi4py()]
    if not suited:
        pytest.skip("mpi4py is built for another MPI")
    job, code = suited[0], "from mpi4py import MPI; MPI.COMM_WORLD.Barrier()"
    job.run(job.build.launcher, "--output=out", sys.executable, "-c", code)
    assert job.profile().per_rank("MPI_Barrier") == [1]


def test_prefixes_that_are_named_as_debians_find_each_other(build, other, tmp_path):
    family = tmp_path / "pmpiprof"
    for each in (build, other):
        for folder in ("bin", "lib"):
            copy = family / each.mpi / folder
            skipped = shutil.ignore_patterns("*.a")
            shutil.copytree(each.prefix / folder, copy, symlinks=True, ignore=skipped)
    job = job_with_install(other, family / build.mpi, tmp_path / "job")
    job.run(other.mpicc, *SOLVER, "-o", "app")
    assert_profiles_solver(job, job.build.launcher, "./app")


def test_an_mpi_with_no_build_runs_unprofiled(first):
    job = first
    job.run(
        "cc", "-shared", "-Wl,-soname,libmpi_abi.so.1", "-xc", "/dev/null", "-o", "libmpi_abi.so.1"
    )
    job.run("cc", PROGRAMS / "plain.c", "-Wl,--no-as-needed,-rpath,$ORIGIN", "./libmpi_abi.so.1")
    (message,) = messages(job.run(job.build.launcher, "./a.out", status=7))
    assert message.startswith(
        "./a.out is built for MPI ABI (libmpi_abi.so.1) and this pmpiprof for"
    )
    assert all(name in message for name in NAMES.values()) and "runs unprofiled" in message
    result = job.run(job.build.launcher, "--mpi=mpiabi", "sh", "-c", "echo $LD_PRELOAD")
    assert result.stdout == "\n" and "--mpi names MPI ABI" in messages(result)[0]
