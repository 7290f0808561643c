"""A process is killed while it writes under a temporary name. No such name is left for good."""

import os
import shutil
import signal
import time

import pytest
from job.lives import FINISHED, ORDINARY, life, names
from recover.mortals import STEPS, Mortal, dying

REPORTS = ["profile.h5", "ranks", "ranks/rank-0.txt", "ranks/rank-1.txt", "summary.txt"]


def contents(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def unfinished(job):
    """What the folder of a dead job of two ranks holds after a recovery."""
    name = (job.folder / "out/job.txt").read_text().split()[1]
    return ["job.txt", "live", f"live/{name}.0.live", f"live/{name}.1.live", *REPORTS]


@pytest.mark.parametrize("at", ["profile.h5", "summary.txt", "rank-1.txt"])
def test_rank_0_tidies_up_after_its_killed_helper(job, at):
    (job.folder / "moved/bin").mkdir(parents=True)
    launcher = shutil.copy(job.build.launcher, job.folder / "moved/bin")
    shutil.copytree(job.build.library.parent, job.folder / "moved/lib", symlinks=True)
    helper = job.folder / "moved/bin/h5-report"
    helper.write_text(f'#!/bin/sh\nexec {" ".join(dying(job, at))} {job.build.viewer} "$@"\n')
    helper.chmod(0o755)
    assert "h5-report failed" in job.mpirun(2, launcher, life(job)[1], *ORDINARY).stderr
    left = set(contents(job.folder / "out"))
    assert left <= {"job.txt", "profile.spool", *REPORTS} and not any(at in name for name in left)
    job.report("recover", "out")
    assert contents(job.folder / "out") == REPORTS


@pytest.mark.parametrize("at", [".1.live", "profile.h5", "summary.txt", "rank-1.txt"])
def test_a_recovery_tidies_up_after_a_killed_one(job, at):
    with Mortal(job, "cycle") as mortal:
        mortal.reach("ending")
    job.run(*dying(job, at), job.build.viewer, "recover", "out", status=-signal.SIGKILL)
    assert set(contents(job.folder / "out")) - set(unfinished(job))
    job.report("recover", "out")
    assert contents(job.folder / "out") == unfinished(job)
    assert job.profile().per_rank("step") == [STEPS] * 2


@pytest.mark.parametrize(
    "at, steps",
    [("profile.spool", ORDINARY), ("out/live/", ("init", "sum", "0:flush", "barrier"))],
    ids=["spool", "copy"],
)
def test_a_recovery_tidies_up_after_a_killed_rank(job, at, steps):
    job.mpirun(2, *dying(job, at, with_parent=False), *life(job), *steps, status=None)
    assert [name for name in contents(job.folder / "out") if ".part" in name]
    job.report("recover", "out")
    assert [name for name in contents(job.folder / "out") if ".part" in name] == []
    assert job.profile().per_rank("MPI_Allreduce")[0] == 1


def test_the_next_job_tidies_up_and_spares_the_users_files(job):
    job.mpirun(2, *life(job), *ORDINARY)
    (job.folder / "out/summary.txt.backup").touch()
    job.run(*dying(job, "summary.txt"), job.build.viewer, "recover", "out", status=-signal.SIGKILL)
    assert len(names(job.folder / "out", "summary.txt.*")) == 2
    job.mpirun(2, *life(job), *ORDINARY)
    assert names(job.folder / "out") == [*FINISHED, "summary.txt.backup"]


@pytest.mark.parametrize(
    "number, with_parent", [(signal.SIGTERM, True), (signal.SIGHUP, True), (signal.SIGKILL, False)]
)
def test_an_interrupted_export_leaves_nothing(job, number, with_parent):
    job.mpirun(1, *life(job), *ORDINARY)
    export = (job.build.viewer, "export", "--format", "json", "-o", "run.json", "out")
    words = dying(job, "run.json", number, with_parent)
    job.run(words[0], "--default-signal", *words[1:], *export, status=-number)
    assert names(job.folder) == ["out", "tmp"]


def test_what_another_host_may_be_writing_stays_for_an_hour(job):
    with Mortal(job, "cycle") as mortal:
        mortal.reach("ending")
    job.report("recover", "out")
    out = job.folder / "out"
    (out / ".pmpiprof-turn").mkdir()
    extras = [out / ".pmpiprof-turn", out / ".job.txt", out / f"{unfinished(job)[2]}.part"]
    for path in extras:
        path.touch()
    job.report("recover", "out")
    assert all(path.exists() for path in extras)
    for path in extras:
        os.utime(path, (time.time() - 4000,) * 2)
    job.report("recover", "out")
    assert contents(out) == unfinished(job)
