"""Processes that die before they have an output folder: inside MPI_Init, or without any MPI."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from job.lives import FINISHED, ORDINARY, apart, life, names
from recover.mortals import is_alive, kill_at_once, rows, until

CRASH = ("begin=main", "region=work", "region=work", f"raise={int(signal.SIGSEGV)}")


def serial(job, *steps, flags=("--alone", "--output", "out"), shell=()):
    launcher, program = life(job)
    return job.run(launcher, *flags, *shell, program, *steps, status=None)


def recovered(job, folder="out"):
    job.report("recover", folder)
    return job.profile(folder)


def listed_outputs(job):
    listing = job.run(job.build.launcher, "--live-dir", job.tmp, "--list-live").stdout
    return re.findall(r"^  output: +(.*)", listing, re.M)


@pytest.mark.parametrize("flags", [["--alone"], ["--alone", "--cpu"], []])
def test_a_serial_program_that_crashes(job, flags):
    assert serial(job, *CRASH, flags=[*flags, "--output", "a/out"]).returncode == -signal.SIGSEGV
    assert names(job.folder) == ["tmp"]
    (job.folder / "link").symlink_to(".")
    profile = recovered(job, "link/./a/out/")
    assert not profile["complete"] and profile["warnings"] == []
    assert (profile.per_rank("main"), profile.per_rank("main/work")) == ([1], [2])
    assert job.live_files() == [] and recovered(job, "a/out") == profile
    assert " ".join(CRASH) in job.report("a/out").stdout


def test_the_listing_names_the_default_folder(job):
    serial(job, *CRASH, flags=["--alone"])
    (output,) = listed_outputs(job)
    assert output.startswith(f"{job.folder}/pmpiprof-life-")
    assert recovered(job, output).per_rank("main/work") == [2]


def test_an_output_that_the_program_sets_late(job):
    program = job.build.compile("recover/moves_output.c", link=True)
    job.run(program, status=-signal.SIGKILL, PMPIPROF_OUTPUT="first")
    assert "No such file" in job.report("recover", "first", status=2).stderr
    assert recovered(job, "second").per_rank("work") == [1]


@pytest.mark.parametrize("ranks", [0, 2], ids=["no launcher", "two ranks"])
@pytest.mark.parametrize("start", [(), ("init", "finalize-at-exit")], ids=["serial", "mpi"])
def test_a_shell_does_not_cover_the_crash_of_its_program(job, ranks, start):
    job.grant_time_to_end()
    launcher, program = life(job)
    meet = ("barrier",) if start else ()
    steps = (*start, "region=work", *meet, f"raise={int(signal.SIGKILL)}")
    # Each shell waits for the others, so that the launcher does not end it first.
    script = f'"$@"; touch done.$$; until [ $(ls done.* | wc -l) -ge {ranks} ]; do sleep 0.1; done'
    words = (launcher, "--alone", "--output", "out", "bash", "-c", script, "bash", program, *steps)
    job.run(*((job.build.mpiexec, "-n", ranks) if ranks else ()), *words, status=None)
    assert recovered(job).per_rank("work") == [1] * max(ranks, 1)
    assert names(job.folder, "out*") == ["out"]


def test_a_crashed_rank_joins_those_that_ended_well(job):
    launcher, program = life(job)
    good = (launcher, "--alone", program, "region=work")
    bad = ("sh", "-c", '"$@"; true', "sh", *good, "region=work", f"raise={int(signal.SIGKILL)}")
    job.mpirun(1, *apart(good, bad, good))
    assert recovered(job).per_rank("work") == [1, 2, 1]


def test_an_earlier_profile_makes_way_and_a_later_one_does_not(job):
    serial(job, "region=earlier")
    serial(job, *CRASH)
    assert "The earlier profile moved to" in job.report("recover", "out").stderr
    (earlier,) = names(job.folder, "out-*")
    assert job.profile(earlier).paths() == {"earlier"}
    assert job.profile().per_rank("main/work") == [2]

    serial(job, "region=crashed", "raise=9")
    serial(job, "region=later")
    assert recovered(job).paths() == {"later"}
    (output,) = listed_outputs(job)
    assert recovered(job, output).paths() == {"crashed"}


def test_of_two_crashes_the_later_gets_the_folder(job):
    for name in ("first", "second"):
        serial(job, f"region={name}", "raise=9")
    assert recovered(job).paths() == {"second"}
    (output,) = listed_outputs(job)
    assert recovered(job, output).paths() == {"first"}


def test_what_a_dead_job_left_is_not_displaced(job):
    job.mpirun(1, *life(job), "init", "region=first", "raise=9", status=None)
    serial(job, *CRASH)
    said = job.report("recover", "out").stderr
    assert "first" in job.profile().paths()
    advice = shlex.split(re.search("For its profile, run: (.*)", said)[1])
    assert recovered(job, advice[2]).per_rank("main/work") == [2]


def killed_child(job):
    return f"shell={life(job)[1]} region=worker raise=9; true"


def test_a_killed_child_of_a_rank_is_no_later_job(job):
    launcher, program = life(job)
    job.mpirun(2, launcher, "--alone", program, "init", killed_child(job), "barrier", "finalize")
    assert "later job" not in job.run(launcher, "--collect", "out").stderr
    assert "later job" not in job.report("recover", "out").stderr
    assert job.profile().per_rank("MPI_Barrier") == [1, 1]
    workers = [recovered(job, output).per_rank("worker") for output in listed_outputs(job)]
    assert workers == [[1], [1]]


def test_a_program_that_crashed_gets_the_folder_before_its_child(job):
    serial(job, "region=parent", killed_child(job), "raise=9")
    assert recovered(job).paths() == {"parent"}
    (output,) = listed_outputs(job)
    assert recovered(job, output).paths() == {"worker"}


@pytest.mark.parametrize("collects", [False, True])
def test_the_advice_leads_to_a_live_dir_of_the_jobs_own(job, collects):
    launcher, flag = life(job)[0], ("--live-dir", job.folder / "own")
    flag[1].mkdir()
    serial(job, *CRASH, flags=["--alone", "--output", "out", *flag])
    assert "--live-dir, give that to h5-report" in job.report("recover", "out", status=2).stderr
    assert "--live-dir, give that before" in job.run(launcher, "--collect", "out", status=2).stderr
    if collects:
        job.run(launcher, *flag, "--collect", "out")
    job.report("recover", *(() if collects else flag), "out")
    assert job.profile().per_rank("main/work") == [2]


def test_a_running_process_is_left_alone(job):
    launcher, program = life(job)
    steps = ("region=work", "touch=ready", "wait=go", "region=work")
    with job.start(launcher, "--alone", "--output", "out", program, *steps) as process:
        until((job.folder / "ready").exists)
        result = job.report("recover", "out", status=None)
        (job.folder / "go").touch()
        process.communicate()
    assert result.returncode == 2 and names(job.folder / "out") == FINISHED
    assert job.profile().per_rank("work") == [2]


def pid_of(file):
    return int(file.name.split("-")[1])


def waits_in_init(file):
    """Nothing sleeps between the making of the call's node and the real MPI_Init."""
    state = Path(f"/proc/{pid_of(file)}/stat")
    return b"MPI_Init" in file.read_bytes() and state.read_text().rpartition(") ")[2][0] == "S"


@contextlib.contextmanager
def killed_at_the_end(job, *words, **env):
    with job.start(job.build.mpiexec, "-n", 1, *words, **env) as process:
        try:
            yield
        finally:
            pids = [pid_of(file) for file in job.live_files()]
            kill_at_once(process, pids)
            until(lambda: not any(map(is_alive, pids)))
            (job.folder / "never").touch()
            process.terminate()
            # Open MPI's launcher has been seen to stay for ever after its ranks were killed.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=20)
            process.kill()


@pytest.mark.parametrize("output", ["out", None])
def test_a_job_that_is_killed_while_mpi_starts(job, output):
    rank = (*life(job), "region=early", "init")
    absent = (life(job)[1], "wait=never")
    with killed_at_the_end(job, *apart(rank, absent, rank), PMPIPROF_OUTPUT=output):
        until(lambda: sum(map(waits_in_init, job.live_files())) == 2)
    (folder,) = listed_outputs(job)
    assert not output or folder == str(job.folder / output)
    said = job.report("recover", folder).stderr
    profile = job.profile(folder)
    assert profile["rank_ids"] == [0, 2] and "no data of rank 1" in str(profile["warnings"])
    assert profile.per_rank("early") == [1, 1] and job.live_files() == []
    (row,) = rows(said[said.index("last seen here") :])
    assert row[:2] == ["0,2", "ended"] and row[3].startswith("MPI_Init_thread at ")


def test_a_job_that_is_killed_just_after_rank_0_took_the_folder(job):
    """Rank 0 stops there because it has something to say, and its standard error is full."""
    job.mpirun(1, *life(job), *ORDINARY)
    os.mkfifo(job.folder / "full")
    rank = (*life(job), "region=early", "init")
    muffled = ("sh", "-c", 'exec "$@" 2>full', "sh", *rank)
    with open(job.folder / "full", "r+b", buffering=0) as pipe:
        os.set_blocking(pipe.fileno(), False)
        while pipe.write(bytes(4096)):
            pass
        with killed_at_the_end(job, *apart(muffled, rank), PMPIPROF_OUTPUT="out"):
            until((job.folder / "out/job.txt").exists)
    profile = recovered(job)
    assert profile.per_rank("early") == [1, 1] and profile["warnings"] == []
    assert len(names(job.folder, "out-*")) == 1 and job.live_files() == []


def test_a_damaged_plan_is_passed_over(job):
    serial(job, *CRASH)
    (file,) = job.live_files()
    whole = file.read_bytes()
    start = whole.index(f"{job.folder}/out\0".encode())
    for damaged in (whole[: start + 3], whole[: start - 72] + b"\xff" * 72 + whole[start:]):
        file.write_bytes(damaged)
        assert "No such file" in job.report("recover", "out", status=2).stderr
        assert file.read_bytes() == damaged
