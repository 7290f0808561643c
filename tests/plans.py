"""Checks the times of programs that follow a plan (see plan.h), however busy the machine is."""

import contextlib
import re
import shutil

import pytest

# Between the program's reading of the clock and the profiler's.
GAP = 0.02


class Lateness:
    """What a program printed about itself."""

    def __init__(self, run):
        self.lines = re.findall(r"(?m)^(.*) was late by (\d+) ns$", run.stdout)

    def around(self, name, planned, spans):
        """Equals a time that the profiler made from so many spans between the plan's events.

        No event was early, and none was later than the program says, so no span is off by more."""
        late = [int(nanoseconds) / 1e9 for each, nanoseconds in self.lines if each == name]
        assert late, f"the program has no plan '{name}'"
        return pytest.approx(planned, abs=GAP + spans * sum(late))


def run_as_planned(job, seconds, ranks, *command, output="out", paces=(1, 3, 9), **options):
    """For a test of findings, which are about the planted fault only if the run kept to its plan.

    A run that took a tenth longer than `seconds` is repeated at a slower pace, where the same
    delays weigh less. The last one stands in any case. Returns the run, and its pace."""
    for pace in paces:
        shutil.rmtree(job.folder / output, ignore_errors=True)
        run = job.mpirun(ranks, *command, output=output, PACE=pace, **options)
        if job.profile(output)["rank_totals"]["run_time"]["max"] <= 1.1 * pace * seconds:
            break
    return run, pace


@contextlib.contextmanager
def unless_a_poller_lost_its_core(job, polls, output="out"):
    """A rank that loses its core between two polls seems to work, and no pace makes up for that.

    If the program `polls` and that has happened for a twentieth of the run, a failure is a skip."""
    try:
        yield
    except AssertionError:
        ranks = job.profile(output)["rank_details"]
        if polls and any(rank["core_wait_time"] > rank["run_time"] / 20 for rank in ranks):
            pytest.skip("a rank that polls had to share its core")
        raise
