"""The system fails the profiler, and the program does not notice."""

import os
import shlex
import shutil

import pytest
from job.lives import FINISHED, ORDINARY, apart, life, messages, names, preloadable

MANY_PATHS = ("init", "regions=3000", "sum", "finalize")


def faulty(job, steps=MANY_PATHS, **faults):
    faults["LD_PRELOAD"] = preloadable(job, "faults.c")
    return ["env", *(f"{name}={value}" for name, value in faults.items()), *life(job), *steps]


def follow_advice(job, result):
    (message,) = messages(result)
    command = shlex.split(message.split("run: ")[1])
    assert command == ["h5-report", "recover", str(job.folder / "out")]
    job.report(*command[1:])
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Allreduce") == [1, 1]
    return message


@pytest.mark.unsanitized("the preload replaces malloc")
def test_a_full_disk_leaves_the_data_on_the_hosts(job):
    result = job.mpirun(2, *faulty(job, FULL_FOLDER=job.folder / "out", FULL_BYTES=1000))
    assert result.stdout == "sum 3\n"
    (live_dir,) = {file.parent for file in job.live_files()}
    message = follow_advice(job, result)
    assert "No space left on device" in message and str(live_dir) in message


def test_a_limit_on_file_size_does_not_kill_the_program(job):
    result = job.mpirun(2, *life(job), "init", "sum", "limit-files=1000", "finalize")
    assert result.stdout == "sum 3\n"
    assert "File too large" in follow_advice(job, result)


def assert_kept_in_memory(job, result, cause):
    assert result.stdout == "sum 3\n"
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("path 2999") == [1, 1]
    assert ["kept in memory" in text and cause in text for text in profile["warnings"]] == [True]
    assert job.live_files() == []


@pytest.mark.parametrize("room", [0, 100000])
@pytest.mark.unsanitized("the preload replaces malloc")
def test_a_full_live_dir(job, room):
    words = faulty(job, FULL_FOLDER=job.tmp, FULL_BYTES=room)
    result = job.mpirun(2, *words, PMPIPROF_LIVE_DIR=job.tmp)
    assert_kept_in_memory(job, result, "No space left on device")


def test_a_missing_live_dir(job):
    result = job.mpirun(2, *life(job), *MANY_PATHS, PMPIPROF_LIVE_DIR="missing")
    assert_kept_in_memory(job, result, "missing: No such file or directory")


@pytest.mark.parametrize("planted", ["link", "open folder"])
def test_what_is_planted_in_a_shared_live_dir_is_not_used(job, planted):
    bait = private = job.tmp / f"pmpiprof-{os.geteuid()}"
    if planted == "link":
        bait = job.folder / "bait"
        private.symlink_to(bait)
    bait.mkdir()
    bait.chmod(0o700 if planted == "link" else 0o777)
    untouched = bait.stat().st_mtime_ns
    result = job.mpirun(2, *life(job), *MANY_PATHS, PMPIPROF_LIVE_DIR=job.tmp)
    assert_kept_in_memory(job, result, str(private))
    assert bait.stat().st_mtime_ns == untouched


@pytest.mark.parametrize("good", [(0, 0), (0, 10**6), (10**6, 0), (5, 20), (20, 10)])
@pytest.mark.unsanitized("the preload replaces malloc")
def test_failed_allocations_harm_no_rank(job, good):
    result = job.mpirun(1, *apart(*(faulty(job, ORDINARY, GOOD_ALLOCATIONS=n) for n in good)))
    assert result.stdout == "sum 3\n"
    assert "memory" in result.stderr


@pytest.mark.unsanitized("the preload replaces malloc")
def test_a_rank_that_cannot_send_its_data_leaves_it_in_the_folder(job):
    ranks = (faulty(job, ORDINARY), faulty(job, ORDINARY, GOOD_ALLOCATIONS=2))
    job.mpirun(1, *apart(*ranks))
    job.report("recover", "out")
    assert job.profile().per_rank("MPI_Allreduce") == [1, 1]


@pytest.fixture
def helper(job):
    """Where a moved install looks for h5-report."""
    (job.folder / "moved/bin").mkdir(parents=True)
    shutil.copy(job.build.launcher, job.folder / "moved/bin")
    shutil.copytree(job.build.library.parent, job.folder / "moved/lib", symlinks=True)
    return job.folder / "moved/bin/h5-report"


def run_with(job, helper, script, *steps, **env):
    if script:
        helper.write_text(f"#!/bin/sh\n{script}\n")
        helper.chmod(0o755)
    steps = (*steps, *ORDINARY, "0:say=after")
    result = job.mpirun(2, helper.with_name("pmpiprof"), life(job)[1], *steps, **env)
    assert result.stdout == "sum 3\nafter\n"
    return result


@pytest.mark.parametrize(
    "script, cause",
    [(None, "No such file"), ("echo noise; kill -9 $$", "failed"), ("exec sleep 600", "after 1 s")],
)
def test_a_missing_failing_or_hung_helper_leaves_the_spool(job, helper, script, cause):
    limit = 1 if "sleep" in str(script) else None
    result = run_with(job, helper, script, PMPIPROF_HELPER_SECONDS=limit)
    assert names(job.folder / "out") == ["job.txt", "profile.spool"]
    message = follow_advice(job, result)
    assert str(helper) in message and cause in message
    assert names(job.folder / "out") == FINISHED


def test_a_rank_that_fails_at_the_end_does_not_get_rank_0_killed(job, helper):
    helper.write_text(f'#!/bin/sh\nsleep 3; exec "{job.build.viewer}" "$@"\n')
    helper.chmod(0o755)
    steps = (*ORDINARY, "0:say=after", "exit=3")
    result = job.mpirun(2, helper.with_name("pmpiprof"), life(job)[1], *steps, status=3)
    assert "sum 3\nafter\n" in result.stdout
    assert names(job.folder / "out") == FINISHED


def test_what_rank_0_printed_outlasts_a_kill_while_it_waits(job, helper):
    helper.write_text("#!/bin/sh\nkill -9 $PPID\n")
    helper.chmod(0o755)
    command = (helper.with_name("pmpiprof"), life(job)[1], *ORDINARY)
    job.mpirun(1, "sh", "-c", 'exec "$@" > printed', "sh", *command, status=None)
    assert (job.folder / "printed").read_text() == "sum 1\n"


def test_the_helper_inherits_nothing_of_the_rank(job, helper):
    script = 'echo "$@" > words; env > variables; ls /proc/$$/fd > descriptors'
    run_with(job, helper, script, "leak=77", SECRET="1")
    assert (job.folder / "words").read_text() == f"recover --quiet {job.folder}/out\n"
    variables = (job.folder / "variables").read_text()
    assert "TMPDIR=" in variables
    assert [word for word in ("LD_PRELOAD", "PMI", "OMPI", "SECRET") if word in variables] == []
    assert "77" not in (job.folder / "descriptors").read_text().split()
