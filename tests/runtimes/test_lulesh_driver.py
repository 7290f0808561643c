"""examples/lulesh, on a small program that prints what LULESH prints."""

import re
import sys

import pytest
from harness import ROOT


@pytest.fixture
def drive(build, job):
    program = build.compile("runtimes/like_lulesh.c")
    start = [sys.executable, ROOT / "examples/lulesh", program, "--pmpiprof", build.launcher]
    start += ["--mpirun", build.mpiexec, "--ranks", " 1, "]
    return lambda *words, status: job.run(*start, *words, status=status)


def test_it_reports_the_result_the_hot_spots_and_the_cost(drive, job):
    out = drive(status=0).stdout
    assert "Ranks: 1. Final energy 1.000000e+00, the same without the profiler" in out
    assert re.search(r"^MPI_Allreduce +5 ", out, re.M)
    assert re.search(r"^Overhead: 6 events x \d+ ns = ", out, re.M)
    assert job.profile("lulesh-profiles/ranks-1").per_rank("MPI_Allreduce") == [5]


def test_a_changed_result_is_a_failure(drive):
    assert "2.000000e+00, but 1.000000e+00 without" in drive("--", "fickle", status=1).stdout


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--ranks", "1,4"], "needs a cube, such as 8 or 27, not '4'"),
        (["--ranks", "9" * 400], "needs a cube"),
        (["--ranks", ""], "needs a cube"),
        (["--mpirun", "no-such-command"], "cannot run no-such-command"),
        (["--mpirun", "mpirun 'open"], "--mpirun: No closing quotation"),
        (["--pmpiprof", "missing"], "there is no program missing"),
        (["--", "-q"], "printed no final energy"),
    ],
)
def test_a_mistake_is_named(drive, words, cause):
    assert cause in drive(*words, status=2).stderr
