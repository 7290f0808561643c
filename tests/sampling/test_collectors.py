"""A handler of the program's runs on the program's stack, which a garbage collector relies on."""

import pytest


@pytest.fixture(scope="module")
def program(build):
    return build.compile("sampling/collector.c", link=True)


@pytest.mark.parametrize("config", ["", "callers=3, sample, sample_rate=1000"])
@pytest.mark.parametrize("place", ["main", "thread", "blocking_thread", "coroutine"])
def test_no_handler_runs_on_a_stack_of_the_profiler(job, program, place, config):
    assert job.mpirun(2, program, place, PMPIPROF_CONFIG=config).stdout == "strays 0\n" * 2
    assert min(job.profile().per_rank("step 1/MPI_Send")) > 0
