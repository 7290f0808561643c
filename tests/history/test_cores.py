"""Shared cores are a finding only where they delay the run."""

import json

import pytest
from plans import run_as_planned

pytestmark = pytest.mark.alone("a neighbour on the core would really delay the run")

ABOUT_CORES = {"binding", "shared_cores"}


def findings(job, pattern, yields, *flags):
    program = job.build.compile("history/cores.c", "-D_GNU_SOURCE")
    words = job.build.launcher, *flags, program, pattern
    if pattern.endswith("_steps"):
        job.mpirun(3, *words, OMPI_MCA_mpi_yield_when_idle=yields)
    else:
        run_as_planned(job, 0.9, 3, *words, OMPI_MCA_mpi_yield_when_idle=yields)
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    waits = [rank["core_wait_time"] for rank in job.profile()["rank_details"]]
    assert max(waits) > 0.2 * summary["run_seconds"]
    return [finding["kind"] for finding in summary["findings"]]


@pytest.mark.parametrize("yields", [0, 1])
@pytest.mark.parametrize("pattern", ["one_worker", "polling", "turns"])
def test_ranks_that_only_wait_need_no_core(job, pattern, yields):
    assert not ABOUT_CORES & set(findings(job, pattern, yields))


def test_totals_alone_tell_that_the_one_worker_had_a_core(job):
    assert not ABOUT_CORES & set(findings(job, "one_worker", 1, "--waits=off"))


@pytest.mark.parametrize("yields", [0, 1])
@pytest.mark.parametrize("pattern", ["long_steps", "short_steps"])
def test_ranks_that_compute_on_one_core_are_delayed(job, pattern, yields):
    assert findings(job, pattern, yields)[0] == "binding"
