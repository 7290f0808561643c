"""A handler of the program's runs on the program's stack, which a garbage collector relies on."""

import platform

import pytest


@pytest.fixture(scope="module")
def program(build):
    return build.compile("sampling/collector.c", link=True)


@pytest.mark.parametrize("config", ["", "callers=3, sample, sample_rate=1000"])
@pytest.mark.parametrize("place", ["main", "thread", "blocking_thread", "coroutine"])
def test_no_handler_runs_on_a_stack_of_the_profiler(job, program, place, config):
    assert job.mpirun(2, program, place, PMPIPROF_CONFIG=config).stdout == "strays 0\n" * 2
    assert min(job.profile().per_rank("step 1/MPI_Send")) > 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="handlers are moved only on x86-64")
@pytest.mark.parametrize("place", ["main", "thread"])
def test_nor_on_the_samplers_signal_stack(job, program, place):
    run = job.mpirun(1, program, place, "onstack", PMPIPROF_CONFIG="sample, sample_rate=1000")
    assert run.stdout == "strays 0\n"
    assert [path for path in job.profile().paths() if path.endswith("/work")]


def test_a_thread_that_waits_for_a_stopped_one_can_be_stopped(build, job):
    program = build.compile("sampling/stopped_world.c", link=True)
    assert job.mpirun(1, program, PMPIPROF_CONFIG="quiet").stdout == "strays 0\n"
