"""The findings of common patterns of waiting, and of their healthy twins, on real ranks."""

import json

import pytest
from plans import run_as_planned, unless_a_poller_lost_its_core
from viewer.figures import assert_figures_are_quoted

pytestmark = pytest.mark.alone("its ranks poll on both cores")

# The ranks, then the kind of finding and its rank. See patterns.c.
PATTERNS = {
    "halo": (4, "imbalance", 0),
    "moving_halo": (2, "moving_imbalance", None),
    "pairs": (2, "imbalance", 1),
    "moving_pairs": (2, "moving_imbalance", None),
    "wavefront": (4, "dependency", None),
    "manager": (4, "imbalance", 2),
    "moving_manager": (4, "moving_imbalance", None),
    "reduce": (4, "imbalance", 2),
    "input": (4, "serial", 0),
    "polls": (2, "imbalance", 1),
    "late_receiver": (2, "dependency", 0),
    "coupled": (4, "role_imbalance", 0),
}
ROLES = {"manager": [[0], [1, 2, 3]], "moving_manager": [[0], [1, 2, 3]]}
ROLES["coupled"] = ROLES["manager"]
# A run with a fault is planned to take 0.72 s, but for these. Every twin takes 0.24 s.
SECONDS = {"input": 0.6, "late_receiver": 0.48}
ABOUT_WORK = {"imbalance", "serial", "moving_imbalance", "dependency", "role_imbalance"}


def summarize(job, build, name, fault):
    ranks = PATTERNS[name][0]
    if ranks > 2 and build.mpi != "openmpi":
        pytest.skip("MPICH spins when it has more ranks than cores")
    program = build.compile("viewer/patterns.c", "-O0")
    seconds = SECONDS.get(name, 0.72) if fault else 0.24
    run_as_planned(job, seconds, ranks, build.launcher, program, name, fault)
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    assert [role["ranks"] for role in summary["roles"]] == ROLES.get(name, [])
    return summary


def large_findings(summary):
    """A busy machine delays ranks, which adds small findings and those about cores or transfer."""
    return [
        finding
        for finding in summary["findings"]
        if finding["kind"] in ABOUT_WORK and finding["gain_seconds"] > 0.15 * summary["run_seconds"]
    ]


@pytest.mark.parametrize("name", PATTERNS)
def test_one_cause_is_one_finding(job, build, name):
    _, kind, rank = PATTERNS[name]
    findings = large_findings(summarize(job, build, name, 1))
    with unless_a_poller_lost_its_core(job, name == "polls"):
        assert [finding["kind"] for finding in findings] == [kind]
    (finding,) = findings
    assert rank in (None, finding["rank"])
    assert ("MPI_Irecv, or send without blocking" in finding["text"]) == (name == "late_receiver")
    assert_figures_are_quoted(job, finding)


def test_the_example_of_a_pipeline_is_a_dependency(job, build):
    if build.mpi != "openmpi":
        pytest.skip("MPICH spins when it has more ranks than cores")
    job.mpirun(3, build.launcher, build.compile("../examples/pipeline.c", "-O2"))
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    (finding,) = [finding for finding in summary["findings"] if finding["kind"] in ABOUT_WORK]
    assert (finding["kind"], finding["rank"], summary["roles"]) == ("dependency", 0, [])
    assert "MPI_Send at read_frame" in finding["where"]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_healthy_twin_has_none(job, build, name):
    assert large_findings(summarize(job, build, name, 0)) == []
