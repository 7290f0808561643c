"""Threads that use the whole API at once. Most of the value is in the run under TSan."""

import pytest

pytestmark = pytest.mark.threads

STEPS = 4 * 6 * 100


def run(job, scenario, *flags):
    job.mpirun(
        1, job.build.launcher, *flags, job.build.compile("recorder/crowd.c", link=True), scenario
    )
    return job.profile()


def total(profile, name, metric="calls"):
    """Over all paths, since a process region moves the threads at any moment."""
    nodes = [node for node in profile["nodes"] if node["name"] == name]
    return sum(node["metrics"].get(metric, {"sum": 0})["sum"] for node in nodes)


@pytest.mark.parametrize("flags", ["", "--trace --cpu"])
@pytest.mark.parametrize("scenario", ["news", "flushes"])
def test_threads_lose_nothing_to_the_main_threads_changes(job, scenario, flags):
    profile = run(job, scenario, *flags.split())
    assert [total(profile, f"name {step}") for step in range(100)] == [4 * 6] * 100
    assert total(profile, "MPI_Waitall", "bytes_received") == 4 * STEPS
    assert profile.table("intervals") == {"handed": [STEPS]}
    assert total(profile, "unseen") == 0


def test_regions_stay_balanced_while_another_thread_pauses_the_process(job):
    profile = run(job, "pauses")
    assert profile.per_rank("after") == [1]
    assert total(profile, "unseen") == 0
    assert profile["warnings"] == []
