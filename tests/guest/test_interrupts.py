"""A signal handler may call MPI while the profiler is adding a path, or a call to its excerpt."""

import platform

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs the trap flag")


@pytest.fixture
def program(build):
    return build.compile("guest/interrupts.c", "-D_GNU_SOURCE", link=True)


def test_a_handler_needs_the_lock_after_every_instruction(job, program):
    assert job.mpirun(1, program, seconds=60).stdout == "stepped\n"
    assert job.profile().per_rank("outer/stepped") == [1]


def test_a_handler_aborts_while_the_lock_is_being_taken(job, program):
    result = job.mpirun(1, program, "abort", status=None, seconds=60)
    assert result.returncode != 0 and "stepped" not in result.stdout
    job.report("recover", "out")
    assert job.profile().per_rank("outer") == [1]


@pytest.mark.unsanitized(
    "instrumented code takes so many steps that the calls overfill the excerpt"
)
def test_a_handler_calls_mpi_while_a_call_is_being_added_to_the_excerpt(job):
    program = job.build.compile("guest/interrupted_calls.c", "-D_GNU_SOURCE")
    barriers = int(job.mpirun(1, job.build.launcher, program, seconds=60).stdout)
    profile = job.profile()
    assert barriers > 20 and profile.per_rank("MPI_Barrier") == [barriers]
    assert "critical_before" in profile.nodes("MPI_Barrier")[0]["metrics"]


def test_a_handler_makes_the_tables_grow_while_they_are_being_searched(job):
    program = job.build.compile("guest/interrupted_search.c", "-D_GNU_SOURCE", "-pthread")
    job.mpirun(1, job.build.launcher, program, seconds=60)
    assert job.profile().per_rank("MPI_Comm_compare") == [300]
