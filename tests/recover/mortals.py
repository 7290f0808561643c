"""Starts mortal.c, follows its progress, and ends it."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

SOURCE = Path(__file__).with_name("mortal.c")
STEPS = 25


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    (number,) = [n for n, text in enumerate(lines, 1) if f"/* {comment} */" in text]
    return f"mortal.c:{number}"


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the job did not get there"
        time.sleep(0.003)
    return result


def is_alive(pid):
    """A process keeps its files until its last thread has gone."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return state != "Z" or len(os.listdir(f"/proc/{pid}/task")) > 1
    except OSError:
        return False


def children_of(pid):
    with contextlib.suppress(OSError):
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return []


def kill_at_once(launcher, pids):
    """As a batch system does, with no time to write.

    The launcher is held, or it might see the first death and give the others a SIGTERM."""
    launcher.send_signal(signal.SIGSTOP)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    launcher.send_signal(signal.SIGCONT)


def rows(text):
    """The cells of each row in the table of places."""
    table = text[text.index("Ranks  ") :].split("\n\n")[0]
    return [re.split(r"  +", line.strip()) for line in table.splitlines()[1:]]


class Mortal:
    """A running job. `groups` has a number of ranks, and the launcher's flags, for each group."""

    def __init__(self, job, how, groups=((2, ()),), steps=STEPS, paths=0, output="out"):
        self.job, self.output = job, output
        self.size = sum(count for count, _ in groups)
        for stale in [*job.folder.glob("progress.*"), job.folder / "go"]:
            stale.unlink(missing_ok=True)
        program = job.build.compile("recover/mortal.c", link=True)
        words = []
        for count, flags in groups:
            words += [":", "-n", count, job.build.launcher, *flags, program, how, steps, paths]
        self.process = self.start(words[1:])

    def start(self, words):
        return self.job.start(self.job.build.mpiexec, *words, PMPIPROF_OUTPUT=self.output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.kill()

    def progress(self):
        """For each rank that has started: its process id, its steps and its phase."""
        files = sorted(self.job.folder.glob("progress.*"))
        reports = [file.read_text().split() for file in files]
        return [(int(pid), int(steps), phase) for pid, steps, phase in filter(None, reports)]

    def reach(self, *phases):
        until(lambda: sum(phase in phases for _, _, phase in self.progress()) == self.size)

    def status(self, *flags):
        return self.job.report("status", *flags, self.output).stdout

    def status_with(self, text, count=1, flags=()):
        def look():
            status = self.status(*flags)
            if status.count(text) >= count:
                return status
            time.sleep(0.1)

        return until(look, seconds=30)

    def release(self):
        (self.job.folder / "go").touch()

    def end(self, pids=()):
        _, self.errors = self.process.communicate(timeout=90)
        pids = [*pids, *(pid for pid, _, _ in self.progress())]
        until(lambda: not any(map(is_alive, pids)))
        return self.process.returncode

    def kill(self):
        pids = [pid for pid, _, _ in self.progress() if is_alive(pid)]
        pids += [child for pid in pids for child in children_of(pid)]
        kill_at_once(self.process, pids)
        if not pids:
            self.process.terminate()
        self.end(pids)


def dying(job, at, of=signal.SIGKILL, with_parent=True):
    """The words before a command. h5-report works in a child, which dies with its parent."""
    preload = job.build.compile("recover/dies_at_rename.c", "-D_GNU_SOURCE", "-shared", "-fPIC")
    words = ["env", f"LD_PRELOAD={preload}", f"DIE_AT={at}", f"DIE_OF={int(of)}"]
    return words + ["DIE_WITH_PARENT=1"] * with_parent
