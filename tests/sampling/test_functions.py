import pytest

TINY = "main/hot()/tiny(int)"


@pytest.fixture(scope="module")
def program(build):
    return build.compile("sampling/functions.cpp", "-finstrument-functions", link=True)


@pytest.fixture(scope="module")
def profile(program, shared_job):
    shared_job.mpirun(2, program)
    return shared_job.profile()


def test_counts_are_exact(profile):
    calls = [
        n["metrics"]["calls"]["sum"] for n in profile["nodes"] if n["name"] == "fibonacci(int)"
    ]
    assert (len(calls), sum(calls)) == (10, 2 * 177)
    assert profile.per_rank("main/MPI_Init") == [1, 1]
    assert {node["kind"] for node in profile.nodes("main")} == {"function"}


def test_a_throttled_function_is_still_counted_and_disclosed(profile):
    assert profile.per_rank(TINY) == [300000, 300000]
    assert profile.per_rank(TINY, "untimed_calls") == [300000 - 98 * 1024] * 2
    assert profile.per_rank(f"{TINY}/rare()") == [1, 1]
    assert min(profile.per_rank(TINY, "time")) >= 0.02
    (warning,) = profile["warnings"]
    assert "throttled" in str(warning)


def test_a_region_outlives_the_function_that_began_it(profile):
    assert profile.per_rank("main/talk()/guarded") == [2, 2]
    assert profile.per_rank("main/talk()/guarded/MPI_Barrier") == [2, 2]
    guards = [node for node in profile["nodes"] if "Guard" in node["name"]]
    assert [node["metrics"]["calls"]["sum"] for node in guards] == [4, 4]


def test_a_function_that_was_jumped_out_of_ends_with_its_caller(profile):
    assert profile.per_rank("main/jumped_over()/jump()") == [1, 1]
    assert profile.per_rank("main/talk()") == [2, 2]


def test_throttling_can_be_turned_off(program, job):
    job.mpirun(1, program, PMPIPROF_THROTTLE=0)
    profile = job.profile()
    assert profile.per_rank(TINY) == [300000]
    assert "untimed_calls" not in profile["metrics"] and profile["warnings"] == []
