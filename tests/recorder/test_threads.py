import pytest


@pytest.fixture(scope="module")
def program(build):
    return build.compile("recorder/threads.c", link=True)


@pytest.fixture(scope="module")
def team(program, shared_job):
    shared_job.mpirun(2, program, "team")
    return shared_job.profile()


@pytest.mark.threads
def test_threads_lose_no_counts(team):
    assert team.per_rank("team/work") == [200000, 200000]
    assert team.per_rank("team") == [1, 1]


@pytest.mark.threads
def test_a_path_passes_through_a_thread_that_records_nothing(team):
    assert team.per_rank("team/left open/grandchild") == [4, 4]


@pytest.mark.threads
def test_regions_end_with_their_thread(team):
    assert team.per_rank("team/left open") == [4, 4]
    assert team.per_rank("team/left open/MPI_Send") == [4, 4]


def test_other_threads_add_nothing_to_main_time_or_to_their_creator(team):
    assert team.per_rank("team/work", "main_time") == [0, 0]
    assert min(team.per_rank("team/work", "time")) > 0
    assert team.per_rank("team", "self_time") == team.per_rank("team", "time")
    assert team.per_rank("team", "main_time") == team.per_rank("team", "time")


def test_finished_threads_take_no_memory(program, job):
    job.mpirun(1, program, "churn")
    profile = job.profile()
    assert profile.per_rank("churn/grandchild") == [12000]
    assert profile["warnings"] == []
