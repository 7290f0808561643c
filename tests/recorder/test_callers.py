import pytest


def barriers(build, job, *flags):
    job.mpirun(2, build.launcher, *flags, build.compile("recorder/callers.c"))
    counts = {}
    for node in job.profile().nodes("MPI_Barrier"):
        frames = [node["site"], *node["site"].get("callers", [])]
        counts[" < ".join(frame["function"] for frame in frames)] = node["metrics"]["calls"]["sum"]
    return counts


def test_the_call_site_alone_is_the_default(build, job):
    assert barriers(build, job) == {"synchronize": 8}


@pytest.mark.parametrize("count, outer", [(2, ""), (3, " < main")])
def test_callers_tell_the_users_of_a_helper_apart(build, job, count, outer):
    assert barriers(build, job, "--callers", count) == {
        f"synchronize < assemble{outer}": 2,
        f"synchronize < solve{outer}": 6,
    }
