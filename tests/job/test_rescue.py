"""A rank that ends early copies its data to the output folder, and ends as it would have."""

import signal

import pytest
from job.lives import life, names


@pytest.mark.parametrize(
    "death, status", [("abort=5", 5), ("exit=6", 6), (f"raise={signal.SIGTERM:d}", -signal.SIGTERM)]
)
def test_the_copy_outlasts_the_hosts_own_disk(job, death, status):
    steps = ("init", "barrier", "region=work", death)
    # Without mpirun, to see the rank's own status: MPICH's can report 1 in its place.
    job.run(life(job)[1], *steps, status=status)
    job.run(*life(job), *steps, status=status, PMPIPROF_OUTPUT="out")
    assert job.live_files() == []
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    assert profile.per_rank("work") == profile.per_rank("MPI_Barrier") == [1]
    assert len(profile["open"]) == death.startswith("abort")


def test_a_copy_that_fails_names_its_own_cause(job):
    result = job.run(*life(job), "region=work", "limit-files=600", PMPIPROF_OUTPUT="out")
    assert "the profile was not made: File too large" in result.stderr


def test_a_flushed_copy_outlasts_a_kill_and_the_hosts_own_disk(job):
    job.mpirun(1, *life(job), "init", "region=work", "flush", "region=work", "raise=9", status=None)
    (live,) = job.live_files()
    live.unlink()
    job.report("recover", "out")
    assert job.profile().per_rank("work") == [1]


def test_a_rank_that_exits_early_hangs_no_one(job):
    steps = ("init", "barrier", "1:region=last", "1:exit=6", "finalize")
    assert job.mpirun(2, *life(job), *steps, status=None).returncode != 0
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"] and profile.per_rank("last") == [0, 1]


@pytest.mark.threads
def test_a_thread_can_exit_while_the_reduction_waits(job):
    steps = ("init", "region=work", "1:wait=never", "watchdog", "finalize")
    assert job.mpirun(2, *life(job), *steps, status=None).returncode != 0
    assert any(name.endswith(".0.live") for name in names(job.folder / "out/live"))


@pytest.mark.parametrize(
    "steps, printed",
    [
        (("catch=15", "init"), "caught TERM\n"),
        (("init", "catch=15"), "caught TERM\n"),
        (("ignore=15", "init"), ""),
    ],
)
def test_the_programs_own_choice_for_sigterm_stands(job, steps, printed):
    result = job.mpirun(1, *life(job), *steps, "raise=15", "flush", "sum", "finalize")
    assert result.stdout == printed + "sum 1\n"
    assert job.profile()["complete"]
    assert "live" not in names(job.folder / "out")


@pytest.mark.parametrize("way", ["signal", "sigaction"])
def test_a_handler_that_passes_sigterm_on_still_ends_the_program(job, way):
    steps = ("init", f"chain-by-{way}=15", "raise=15", "say=survived", "finalize")
    result = job.mpirun(1, *life(job), *steps, status=None)
    assert result.returncode != 0
    assert "caught TERM" in result.stdout and "survived" not in result.stdout
