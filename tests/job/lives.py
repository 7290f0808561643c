"""What the tests of a job's start and end share."""

import contextlib
import os
import signal
import time

ORDINARY = ("init", "sum", "finalize")
FINISHED = ["profile.h5", "ranks", "summary.txt"]


def life(job):
    """The launcher and the program that takes its steps from its arguments."""
    return job.build.launcher, job.build.compile("job/life.c", "-D_GNU_SOURCE")


def preloadable(job, source):
    return job.build.compile(f"job/{source}", "-D_GNU_SOURCE", "-shared", "-fPIC")


def messages(result):
    """The lines that the library printed."""
    prefix = "pmpiprof: "
    return [line[len(prefix) :] for line in result.stderr.splitlines() if line.startswith(prefix)]


def names(folder, pattern="*"):
    return sorted(path.name for path in folder.glob(pattern))


def note(folder):
    lines = (folder / "job.txt").read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines)


def apart(*groups):
    """The words after `mpiexec -n 1` for one rank of each command."""
    words = list(groups[0])
    for group in groups[1:]:
        words += [":", "-n", 1, *group]
    return words


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def started(job, *words, **env):
    """An mpiexec that does not outlive the test."""
    process = job.start(job.build.mpiexec, *words, **{"PMPIPROF_OUTPUT": "out"} | env)
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate()


@contextlib.contextmanager
def waiting(job, **env):
    """A job of two ranks that waits inside the block, and then ends well."""
    steps = ("init", "region=first", "barrier", "1:touch=ready", "wait=go", "finalize")
    with started(job, "-n", 2, *life(job), *steps, **env) as process:
        wait_until((job.folder / "ready").exists)
        yield process
        (job.folder / "go").touch()
        _, process.errors = process.communicate(timeout=120)
        assert process.returncode == 0, process.errors
