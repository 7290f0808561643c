"""Rank 0's settings govern the job, and the profile records the run."""

import re

from job.lives import ORDINARY, apart, life, names, started


def rank(job, *variables):
    return ["env", *variables, *life(job), "region=before", *ORDINARY]


def test_other_ranks_follow_rank_0_but_keep_their_live_dir(job):
    (job.folder / "own").mkdir()
    result = job.mpirun(
        1,
        *apart(
            rank(job, "PMPIPROF_QUIET=on"),
            rank(job, "PMPIPROF_ENABLE=off"),
            rank(job, "PMPIPROF_OUTPUT=wrong", "PMPIPROF_LIVE_DIR=own"),
        ),
        PMPIPROF_QUIET=None,
    )
    assert (result.stdout, result.stderr) == ("sum 6\n", "")
    assert names(job.folder) == ["out", "own", "tmp"]
    assert len(names(job.folder / "own", "pmpiprof-*")) == 1
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Allreduce") == [1, 1, 1]
    assert profile.per_rank("before") == [1, 0, 1]


def test_off_on_rank_0_is_off_everywhere(job):
    result = job.mpirun(1, *apart(rank(job, "PMPIPROF_ENABLE=off"), rank(job)))
    assert (result.stdout, result.stderr) == ("sum 3\n", "")
    assert names(job.folder) == ["tmp"]
    assert job.live_files() == []


def test_the_run_is_recorded_and_summarized_once(job):
    steps = (*ORDINARY, "say=it's two")
    result = job.mpirun(2, *life(job), *steps, SECRET="do-not-record", PMPIPROF_QUIET=None)
    assert (job.folder / "out/summary.txt").read_text().split()[0] == result.stderr.split()[0]
    assert result.stderr.count(result.stderr.splitlines()[0]) == 1
    profile = job.profile()
    run = profile["metadata"]["pmpiprof"]
    assert run["command"] == f"{life(job)[1]} init sum finalize 'say=it'\\''s two'"
    assert (run["program"], run["directory"]) == ("life", str(job.folder))
    name = {"openmpi": "Open MPI v", "mpich": "MPICH "}[job.build.mpi]
    assert re.fullmatch(name + r"[\d.]+\w*", run["mpi_library"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", run["date"])
    assert run["settings"]["output"] == "out"
    assert "do-not-record" not in str(profile)


def test_a_bad_setting_gets_one_warning(job):
    result = job.mpirun(3, *life(job), *ORDINARY, PMPIPROF_CALERS="2")
    assert result.stderr.count("PMPIPROF_CALERS") == 1
    assert "PMPIPROF_CALLERS" in result.stderr


def test_a_rank_without_the_profiler_is_pointed_out(job):
    steps = ("init", "wait=never")
    with started(job, "-n", 1, *apart([*life(job), *steps], [life(job)[1], *steps])) as process:
        line = process.stderr.readline()
    assert "Every rank must load the profiler" in line and "--alone" in line
