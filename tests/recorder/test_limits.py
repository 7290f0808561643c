import pytest


@pytest.fixture(scope="module")
def program(build):
    return build.compile("recorder/limits.c", link=True)


def test_paths_past_the_limit_go_to_overflow(program, job):
    run = job.mpirun(1, program, "wide", PMPIPROF_MAX_NODES=100)
    profile = job.profile()
    # MPI_Init_thread, "early" and 98 others have nodes.
    assert profile.per_rank("97") == [1] and "98" not in profile.paths()
    assert profile.per_rank("overflow") == [902 + 2]
    assert profile.per_rank("overflow", "bytes_sent") == [4]
    assert profile.per_rank("early") == [2]
    assert run.stderr.count("passed 100 nodes") == 1


def test_regions_past_the_depth_limit_go_to_overflow(program, job):
    run = job.mpirun(1, program, "deep")
    profile = job.profile()
    assert profile.per_rank("/".join("d" * 4096)) == [1]
    assert profile.per_rank("overflow") == [6000 - 4096]
    assert profile.per_rank("after") == [1]
    assert run.stderr.count("more than 4096 deep") == 1


@pytest.mark.unsanitized("it would be a tenth of the whole run")
def test_a_million_paths_fit(program, job):
    run = job.mpirun(1, program, "million", PMPIPROF_REPORT_RANKS="none")
    assert "overflow" not in run.stderr
    sql = "SELECT count(*) FROM nodes WHERE kind = 'region'"
    assert job.report("query", "--format", "csv", sql, "out").stdout.split()[-1] == "1001000"
