"""The process that starts MPI is the rank, though the launcher started its parent."""

import signal

import pytest
from job.lives import ORDINARY, apart, life, messages, names


def check_is_only_profile(job):
    assert (names(job.folder), job.live_files()) == (["out", "tmp"], [])
    profile = job.profile()
    assert profile["complete"] and profile["warnings"] == []
    return profile


@pytest.mark.parametrize("forks", [1, 2])
def test_one_rank_goes_on_in_a_child(job, forks):
    ranks = [*life(job), *ORDINARY], [*life(job), *["hand-over"] * forks, *ORDINARY]
    result = job.mpirun(1, *apart(*ranks))
    assert (result.stdout, messages(result)) == ("sum 3\n", [])
    assert check_is_only_profile(job).per_rank("MPI_Allreduce") == [1, 1]


@pytest.mark.parametrize("flags", [(), ("--cpu", "--trace", "--sample")])
def test_the_child_goes_on_with_the_parents_regions(job, flags):
    launcher, program = life(job)
    steps = ("region=before", "begin=all", "hand-over", "region=between", "init", "sum", "end=all")
    job.mpirun(2, launcher, *flags, program, *steps, "finalize")
    profile = check_is_only_profile(job)
    for path in ("before", "all", "all/between", "all/MPI_Allreduce"):
        assert profile.per_rank(path) == [1, 1]


def test_the_child_survives_a_kill(job):
    steps = ("region=before", "hand-over", "init", "sum", f"raise={signal.SIGKILL:d}")
    job.mpirun(1, *life(job), *steps, status=None)
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("before") == profile.per_rank("MPI_Allreduce") == [1]


# TSan ends a child that starts a thread, as MPI_Init does, if its parent had one running.
@pytest.mark.parametrize(
    "threads", [pytest.param("short-threads=1", marks=pytest.mark.threads), "busy-thread"]
)
def test_a_child_of_a_parent_with_threads_is_recorded(job, threads):
    job.mpirun(2, *life(job), "region=before", threads, "shell=sleep 1", "hand-over", *ORDINARY)
    profile = check_is_only_profile(job)
    assert profile.per_rank("before") == profile.per_rank("MPI_Allreduce") == [1, 1]


def test_a_child_of_a_parent_with_much_data_takes_part_unrecorded(job):
    forking = [*life(job), "regions=50000", "hand-over", *ORDINARY]
    result = job.mpirun(1, *apart([*life(job), *ORDINARY], forking))
    assert result.stdout == "sum 3\n"
    assert "this rank is not recorded: it was forked" in messages(result)[0]
    profile = job.profile()
    assert (profile["rank_ids"], profile.per_rank("MPI_Allreduce")) == ([0], [1])


def test_a_child_that_records_first_leaves_no_file(job):
    assert job.mpirun(1, *life(job), "fork", *ORDINARY).stdout == "child 0\nsum 1\n"
    assert check_is_only_profile(job).paths() == {"MPI_Init_thread", "MPI_Allreduce"}
