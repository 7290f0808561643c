"""Every way of dying leaves a profile."""

import random
import time

import pytest
from recover.mortals import STEPS, Mortal, line_of, rows


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def open_paths(profile):
    return {entry["rank"]: profile["nodes"][entry["node"]]["path"] for entry in profile["open"]}


@pytest.mark.parametrize("how", ["abort", "exit", "_exit", "crash", "kill", "time limit"])
def test_a_dead_job_has_exact_counts_and_says_where_it_was(job, how):
    if how in ("abort", "time limit"):
        job.grant_time_to_end()
    with Mortal(job, how) as mortal:
        mortal.reach("ending")
        mortal.status_with("MPI_Recv")
        if how == "time limit":
            mortal.process.terminate()
        else:
            mortal.release()
        mortal.end()
    assert "h5-report recover out" in job.report("out", status=2).stderr

    said = job.report("recover", "out").stderr
    profile = job.profile()
    assert not profile["complete"]
    assert profile.per_rank("step") == [STEPS, STEPS]
    assert profile.per_rank("step/MPI_Sendrecv", "bytes_sent") == [12 * STEPS, 12 * STEPS]
    assert profile.per_rank("ending") == [1, 1]
    assert profile.per_rank("ending/MPI_Recv") == [0, 0]
    assert open_paths(profile)[0] == "ending/MPI_Recv"
    assert said.count("last seen") == said.count("profile is incomplete:") == 1
    waiter, last = sorted(rows(said[said.index("last seen here") :]))
    assert waiter[:2] == ["0", "ended"] and waiter[3].endswith(line_of("receives"))
    outside = f"outside MPI, after MPI_Sendrecv at step {line_of('exchanges')}"
    assert last[3].endswith(line_of("aborts") if how == "abort" else outside)
    assert last[-1] == "ending"
    assert job.live_files() == []

    job.report("recover", "out")
    assert job.profile() == profile


def test_recoveries_at_the_same_time_agree(job):
    with Mortal(job, "cycle", paths=500) as mortal:
        mortal.reach("ending")
    recoveries = [job.start(job.build.viewer, "recover", "out") for _ in range(4)]
    messages = [recovery.communicate(timeout=90)[1] for recovery in recoveries]
    assert [recovery.returncode for recovery in recoveries] == [0] * 4, messages
    assert job.profile().per_rank("step") == [STEPS, STEPS]
    assert names_in(job.folder / "out") == ["job.txt", "live", "profile.h5", "ranks", "summary.txt"]


def test_recovering_a_running_job_takes_nothing_from_it(job):
    with Mortal(job, "wait") as mortal:
        mortal.reach("ending")
        assert "still running" in job.report("recover", "out").stderr
        assert not job.profile()["complete"]
        assert len(job.live_files()) == 2
        mortal.release()
        assert mortal.end() == 0
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("ending/MPI_Recv") == [1, 0]
    assert names_in(job.folder / "out") == ["profile.h5", "ranks", "summary.txt"]


def test_ranks_that_ran_alone_are_merged(job):
    with Mortal(job, "wait", groups=[(3, ["--alone"])]) as mortal:
        mortal.release()
        assert mortal.end() == 0
    job.report("recover", "out")
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("step") == [STEPS] * 3
    assert names_in(job.folder / "out") == ["profile.h5", "ranks", "summary.txt"]
    job.report("recover", "out")
    assert job.profile() == profile


def test_the_limit_on_rows_holds_for_a_dead_job(job):
    with Mortal(job, "cycle", groups=[(3, ["--max-rows", 1])]) as mortal:
        mortal.reach("ending")
    job.report("recover", "out")
    profile = job.profile()
    assert profile.nodes("step")[0]["metrics"]["calls"]["sum"] == 3 * STEPS
    assert any("max_rows" in str(warning) for warning in profile["warnings"])


def check_nothing_is_lost(job, mortal, paths):
    reported = [steps for _, steps, _ in mortal.progress()]
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank(f"path {paths - 1}") == [1, 1]
    for path in ("step", "step/MPI_Sendrecv") if any(reported) else ():
        for counted, least in zip(profile.per_rank(path), reported, strict=True):
            assert least <= counted <= least + 1
    assert job.live_files() == []


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_any_moment_of_the_run(job, seed):
    with Mortal(job, "finish", steps=10**9, paths=1) as mortal:
        mortal.reach("steps")
        time.sleep(random.Random(seed).uniform(0, 0.2))
    check_nothing_is_lost(job, mortal, 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_kill_at_any_moment_of_finalization(job, seed):
    """The delays span the reduction, the spool and the helper, from 1 to 300 ms."""
    with Mortal(job, "finish", paths=5000) as mortal:
        mortal.reach("ending")
        mortal.release()
        mortal.reach("finalize")
        time.sleep(0.001 * 300 ** ((seed + random.Random(seed).random()) / 10))
    check_nothing_is_lost(job, mortal, 5000)
    assert not list((job.folder / "out").glob("profile.h5.*"))
