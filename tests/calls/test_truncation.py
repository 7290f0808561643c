"""A receive that is too short fails as it does without the profiler, and moves nothing."""

import pytest

PERSISTENT = 1


def run_both(job, *arguments):
    command = job.build.compile("calls/truncated.c"), *arguments
    alone = job.mpirun(2, *command).stdout
    assert len(alone.splitlines()) == 64
    assert job.mpirun(2, job.build.launcher, *command).stdout == alone


def test_every_wait_and_test_reaches_the_handler_as_it_does_alone(job):
    run_both(job)


def test_every_wait_and_test_returns_as_it_does_alone(job):
    run_both(job, "return")
    profile = job.profile()
    completing = [path for path in profile.paths() if path.startswith(("MPI_Wait", "MPI_Test"))]
    assert len(completing) == 8
    assert sum(profile.per_rank(path, "bytes_received")[0] for path in completing) == 64 * 4
    assert profile["warnings"] == []


@pytest.mark.parametrize("variant", [0, PERSISTENT])
def test_an_error_that_is_fatal_alone_is_fatal(job, variant):
    command = job.build.compile("calls/truncated.c"), variant
    alone = job.mpirun(2, *command, status=None)
    profiled = job.mpirun(2, job.build.launcher, *command, status=None)
    assert (profiled.returncode == 0) == (alone.returncode == 0)
