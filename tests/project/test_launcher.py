"""The launcher's command line, and what it does with programs that it cannot profile."""

import shutil
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
NAMES = {"openmpi": "Open MPI", "mpich": "MPICH"}


def variables(job, *flags, **env):
    lines = job.run(job.build.launcher, *flags, "env", **env).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if line.startswith(("PMPIPROF", "LD_PRELOAD")))


@pytest.mark.parametrize(
    "flags, name, value",
    [
        (["--quiet"], "QUIET", "on"),
        (["--no-quiet"], "QUIET", "off"),
        (["--Quiet", "OFF"], "QUIET", "OFF"),
        (["--quiet", "--"], "QUIET", "on"),
        (["--max_nodes=5", "--MAX-NODES", "6"], "MAX_NODES", "6"),
        (["--output", "a b=c"], "OUTPUT", "a b=c"),
    ],
)
def test_a_flag_replaces_its_variable(job, flags, name, value):
    name = f"PMPIPROF_{name}"
    assert variables(job, *flags, **{name: "1"})[name] == value


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--ouptut=x"], "there is no flag '--ouptut' (did you mean --output?)"),
        (["-quiet"], "there is no flag '-quiet' (did you mean --quiet?)"),
        (["--no-quite"], "there is no flag '--no-quite' (did you mean --no-quiet?)"),
        (["-np", "2"], "-np is for mpirun, which comes first: mpirun -n 2 pmpiprof ./app"),
        (["--quiet=onn"], "--quiet takes on or off, not 'onn' (did you mean 'on'?)"),
        (["--callers"], "--callers takes a whole number from 1 to 16, not 'touch'"),
        (["--output="], "--output needs a value"),
        (["--output", "--quiet"], "--output needs a value"),
        (["--no-output"], "--output takes a value, so there is no --no-output"),
        (["--mpi=intel"], "--mpi takes openmpi, mpich or mpiabi, not 'intel'"),
        (["--alone=on"], "--alone takes no value"),
    ],
)
def test_a_bad_flag_is_refused_before_the_program_starts(job, flags, message):
    result = job.run(job.build.launcher, *flags, "touch", "started", status=2)
    assert (result.stdout, result.stderr) == ("", f"pmpiprof: {message}\n")
    assert not (job.folder / "started").exists()


def test_the_program_keeps_its_arguments_output_and_status(job):
    script = 'printf "%s|" "$@"; exit 42'
    result = job.run(job.build.launcher, "sh", "-c", script, "sh", "--help", "", "a b", status=42)
    assert (result.stdout, result.stderr) == ("--help||a b|", "")
    assert [path.name for path in job.folder.rglob("*")] == ["tmp"]


def test_the_library_goes_before_other_preloads(job):
    preloads = variables(job, LD_PRELOAD="libm.so.6")["LD_PRELOAD"].split(":")
    assert preloads[1:] == ["libm.so.6"]
    assert Path(preloads[0]).name == "libpmpiprof.so"


def test_it_takes_the_place_of_a_profiler_that_was_preloaded(job):
    before = f"{job.build.library} libm.so.6::{job.build.library.resolve()}:libdl.so.2 "
    preloads = variables(job, LD_PRELOAD=before)["LD_PRELOAD"].split(":")
    assert preloads == [str(job.build.library), "libm.so.6", "libdl.so.2"]


def test_a_program_that_cannot_start_is_explained(job):
    launcher = job.build.launcher
    script = job.folder / "job.sh"
    script.write_bytes(b"#!/bin/sh\r\n")
    assert "no program is named" in job.run(launcher, "--quiet", status=2).stderr
    assert "cannot run ./none: No such file" in job.run(launcher, "./none", status=127).stderr
    assert "Permission denied" in job.run(launcher, "./job.sh", status=126).stderr
    script.chmod(0o755)
    assert "Try: ./job.sh" in job.run(launcher, "job.sh", status=127, PATH="/usr/bin").stderr
    assert "its line ends" in job.run(launcher, "./job.sh", status=127).stderr


def test_a_launcher_without_its_library_says_so(job):
    shutil.copy(job.build.launcher, job.tmp)
    assert "Move the install as a whole" in job.run("tmp/pmpiprof", "true", status=2).stderr


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_program_runs_with_one_warning(job, linking):
    job.run("cc", linking, PROGRAMS / "plain.c", "-o", "plain")
    result = job.run(job.build.launcher, "./plain", status=7)
    assert result.stderr.startswith("pmpiprof: ./plain is statically linked, so it runs unprofiled")
    assert job.run(job.build.launcher, "./plain", status=7, PMI_RANK=1).stderr == ""


def test_a_program_built_with_asan_starts(job):
    job.run("gcc", "-fsanitize=address", PROGRAMS / "plain.c", "-o", "plain")
    assert (
        job.run(job.build.launcher, "./plain", status=7, LSAN_OPTIONS="detect_leaks=0").stderr == ""
    )


@pytest.mark.parametrize("through_library", [False, True])
def test_a_program_for_the_other_mpi_runs_unprofiled(job, through_library):
    other = "mpich" if job.build.mpi == "openmpi" else "openmpi"
    if not shutil.which(f"mpicc.{other}"):
        pytest.skip(f"{other} is not installed")
    if through_library:
        job.run(f"mpicc.{other}", "-shared", "-fPIC", PROGRAMS / "solver.c", "-o", "libsolver.so")
        job.run("cc", PROGRAMS / "driver.c", "-L.", "-lsolver", "-Wl,-rpath,$ORIGIN")
    else:
        job.run(f"mpicc.{other}", PROGRAMS / "driver.c", PROGRAMS / "solver.c")
    result = job.run(f"mpiexec.{other}", "-n", 2, job.build.launcher, "--output=out", "./a.out")
    assert result.stdout == "sum 1\n"
    [message] = [line for line in result.stderr.splitlines() if line.startswith("pmpiprof")]
    assert f"./a.out is built for {NAMES[other]} (" in message
    assert f"this pmpiprof for {NAMES[job.build.mpi]} " in message
    assert not (job.folder / "out").exists()
