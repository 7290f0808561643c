"""Live files on the file systems of a container: overlayfs, and small ones that are full."""

import contextlib
import os
import signal

import pytest
from job.lives import life, messages
from namespaces import Namespaces
from recover.mortals import STEPS, Mortal, children_of, is_alive, rows, until

OWN_PIDS = ("unshare", "--pid", "--fork", "--mount-proc", "--kill-child")


@pytest.fixture
def mounts(job):
    with Namespaces(job, "--mount") as namespaces:
        yield namespaces


@pytest.fixture
def overlay(mounts, job):
    """TMPDIR is on overlayfs. Its layers are in memory, since an overlay cannot rest on another."""
    (job.folder / "layers").mkdir()
    mounts.set_up("mount", "-t", "tmpfs", "layers", "layers")
    mounts.set_up("mkdir", "layers/low", "layers/up", "layers/work")
    options = "lowerdir=layers/low,upperdir=layers/up,workdir=layers/work"
    mounts.set_up("mount", "-t", "overlay", "-o", options, "overlay", job.tmp)
    mounts.set_up(*OWN_PIDS, "true")
    return mounts


def clean(job, *prefix):
    return job.run(*prefix, job.build.launcher, "--live-dir", job.tmp, "--clean-live").stdout


@pytest.mark.parametrize("reader", [(), OWN_PIDS], ids=["same pids", "other pids"])
def test_running_ranks_keep_their_files_on_overlayfs(overlay, reader):
    job = overlay.job
    with Mortal(job, "wait") as mortal:
        mortal.reach("ending")
        assert "Removed 0 files, 0 KiB. Kept those of 1 running job" in clean(job, *reader)
        said = job.run(*reader, job.build.launcher, "--collect", "out").stderr
        assert "collected 2 of 2 ranks" in said and len(overlay.live_files(job.tmp)) == 2
        status = job.run(*reader, job.build.viewer, "status", "out").stdout
        assert {row[1] for row in rows(status)} == {"running"}
    # The copies were made while the ranks ran, and must not pass for running ranks now.
    assert "Removed 2 files" in clean(job, *reader)
    assert {row[1] for row in rows(mortal.status())} == {"ended"}
    job.report("recover", "out")
    assert job.profile().per_rank("step") == [STEPS] * 2


@contextlib.contextmanager
def unruly(job, how, *prefix):
    """Gives the process, and the id that it printed."""
    program = job.build.compile("recover/unruly.c", "-D_GNU_SOURCE", link=True)
    with job.start(*prefix, program, how) as process:
        try:
            yield process, int(process.stdout.readline())
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: not is_alive(pid))


@pytest.mark.parametrize(
    "how", ["closes-descriptors", "child-ends", "first-thread-ends", "main-thread-ends"]
)
def test_an_unruly_process_runs_until_it_is_killed(overlay, how):
    with unruly(overlay.job, how) as (_, pid):
        assert "Kept those of 1 running job" in clean(overlay.job)
        kill(pid)
        assert "Removed 1 file," in clean(overlay.job)


def test_a_forked_child_does_not_keep_its_parent_alive(overlay):
    with unruly(overlay.job, "child-stays") as (parent, child):
        assert "Kept those of 1 running job" in clean(overlay.job)
        kill(parent.pid)
        assert "Removed 1 file," in clean(overlay.job) and is_alive(child)


@pytest.mark.parametrize("reader", [(), OWN_PIDS], ids=["from outside", "from beside"])
def test_a_process_in_another_pid_namespace(overlay, reader):
    with unruly(overlay.job, "closes-descriptors", *OWN_PIDS) as (process, pid):
        assert pid == 1 and "Kept those of 1 running job" in clean(overlay.job, *reader)
        kill(*children_of(process.pid))
        assert "Removed 1 file," in clean(overlay.job, *reader)


def small_disk(mounts, folder, size, fill=False):
    mounts.set_up("mount", "-t", "tmpfs", "-o", f"size={size}", "small", folder)
    if fill:
        mounts.set_up("fallocate", "--length", size, folder / "filler")


def on_a_small_tmpdir(mounts, size, **options):
    """Open MPI itself keeps the folder that has room."""
    job = mounts.job
    small = job.folder / "small"
    small.mkdir()
    small_disk(mounts, small, size, **options)
    job.env |= {"OMPI_MCA_orte_tmpdir_base": str(job.tmp), "TMPDIR": str(small)}
    job.env |= {"PRTE_MCA_prte_tmpdir_base": str(job.tmp)}
    return small


def notices(mortal):
    return [line for line in mortal.errors.splitlines() if line.startswith("pmpiprof: ")]


@pytest.mark.parametrize("size, fill", [("64k", True), ("1m", False)], ids=["full", "nearly full"])
def test_a_full_tmpdir_gives_way_to_the_next_folder(mounts, size, fill):
    job, small = mounts.job, on_a_small_tmpdir(mounts, size, fill=fill)
    with Mortal(job, "cycle", groups=[(3, ())], paths=20000) as mortal:
        mortal.reach("ending")
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("path 19999") == [1] * 3 and profile["warnings"] == []
    (notice,) = notices(mortal)
    assert f"{small} is full or nearly so. Live data goes to /" in notice


def test_the_lack_of_a_live_file_is_told_once_at_the_start(mounts):
    job, small = mounts.job, on_a_small_tmpdir(mounts, "64k", fill=True)
    groups = [(1, ["--quiet", "--live-dir", job.tmp]), (2, ["--live-dir", small])]
    with Mortal(job, "cycle", groups=groups) as mortal:
        mortal.reach("ending")
    (notice,) = notices(mortal)
    assert "would not survive a crash" in notice and "No space left on device" in notice


@pytest.mark.parametrize("start", [(), ("init",)], ids=["serial", "mpi"])
def test_a_process_that_is_alone_tells_of_it_once(mounts, start):
    job, small = mounts.job, on_a_small_tmpdir(mounts, "64k", fill=True)
    launcher, program = life(job)
    words = (launcher, "--alone", "--live-dir", small, program, "region=work", *start, "raise=9")
    (notice,) = messages(job.mpirun(1, *words, status=None))
    assert "would not survive a crash" in notice


def test_a_disk_that_fills_up_later_is_named_in_the_profile(mounts):
    job, small = mounts.job, on_a_small_tmpdir(mounts, "512k")
    with Mortal(job, "cycle", groups=[(2, ["--live-dir", small])], paths=20000) as mortal:
        mortal.reach("ending")
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("path 0") == [1, 1] and "path 19999" not in profile.paths()
    assert f"{small}/pmpiprof-0: No space left on device" in str(profile["warnings"])
