"""diff and scaling name what makes real ranks wait: with measures of waiting, without, and mixed.

Each pattern of patterns.c but `large` makes a run on two ranks 0.72 s longer than `even`."""

import functools
import json
import os

import pytest
from harness import TESTS
from plans import run_as_planned, unless_a_poller_lost_its_core

pytestmark = pytest.mark.alone("a rank that loses its core between two polls seems to work")

LINES = (TESTS / "compare/patterns.c").read_text().splitlines()


def call(name, comment):
    line = next(number for number, text in enumerate(LINES, 1) if f"/* {comment} */" in text)
    return f"{name} at main patterns.c:{line}"


WORK = call("MPI_Irecv", "halo")
CAUSES = {
    "uneven": (f"code before {WORK}", 1),
    "polling": (f"code before {WORK}", 1),
    "moving": (f"code before {WORK}", None),
    "pipeline": ("code before " + call("MPI_Send", "stage"), None),
    "tail": ("code before MPI_Finalize", 0),
}
patterns = pytest.mark.parametrize("pattern", CAUSES)
both = pytest.mark.parametrize("waits", ["on", "off"])


@pytest.fixture(scope="module")
def run(shared_job):
    build = shared_job.build
    program = build.compile("compare/patterns.c")

    @functools.cache
    def run(pattern, waits, ranks=2):
        name = f"{pattern}-{waits}-{ranks}"
        words, options = (build.launcher, program, pattern), {"PMPIPROF_WAITS": waits}
        if pattern == "large":
            shared_job.mpirun(ranks, *words, output=name, **options)
        else:
            # Runs are compared with each other, so they all keep one pace.
            seconds = 1.68 / ranks + 0.72 * (pattern != "even")
            run_as_planned(
                shared_job, seconds, ranks, *words, output=name, paces=(1, 1, 1), **options
            )
        return name

    return run


def compare(job, view, *names):
    return json.loads(job.report(view, "--format=json", *names, status=None).stdout)


@patterns
@pytest.mark.parametrize("old, new", [("on", "on"), ("off", "off"), ("off", "on")])
def test_diff_names_the_code_and_not_the_call_that_waits(shared_job, run, pattern, old, new):
    names = run("even", old), run(pattern, new)
    diff = compare(shared_job, "diff", *names)
    assert diff["regression"] and diff["evidence"] == ("path" if old == "on" else "totals")
    with unless_a_poller_lost_its_core(shared_job, pattern == "polling", names[1]):
        assert diff["cause"]["part"] == "outside"
        assert (diff["detail"]["where"], diff["detail"]["rank"]) == CAUSES[pattern]
    assert diff["detail"]["guess"] == (old == "off" and pattern in ("moving", "pipeline"))
    assert "Effect" in [statement["heading"] for statement in diff["statements"]]

    back = compare(shared_job, "diff", *reversed(names))
    assert (back["trend"], back["cause"]["part"]) == ("faster", "outside")


@patterns
@both
def test_scaling_puts_waiting_down_to_its_cause(shared_job, run, pattern, waits):
    nodes = compare(shared_job, "scaling", run("even", waits, 1), run(pattern, waits))["nodes"]
    outside, before = sorted(nodes[:2], key=lambda node: node["part"], reverse=True)
    with unless_a_poller_lost_its_core(shared_job, pattern == "polling", run(pattern, waits)):
        assert (outside["part"], outside["stops_at"]) == ("outside", 2)
        assert (before["where"], before["rank"]) == CAUSES[pattern]


@both
def test_larger_messages_are_the_fault_of_their_call(shared_job, run, waits):
    diff = compare(shared_job, "diff", "--threshold=1", run("even", waits), run("large", waits))
    (send,) = (row for row in diff["changes"] if row["where"] == call("MPI_Send", "send"))
    assert send["counts_changed"] and not send["waiting"]
    assert diff["cause"]["name"] in ("MPI_Send", "MPI_Wait")


@both
def test_code_that_scales_is_found_before_another_call(shared_job, run, waits):
    nodes = compare(shared_job, "scaling", run("even", waits, 1), run("even", waits))["nodes"]
    (work,) = (node for node in nodes if node["where"] == f"code before {WORK}")
    assert work["seconds"][0] > 1.4 and work["stops_at"] is None


def test_equal_runs_differ_in_nothing_whatever_is_known_of_them(shared_job, run):
    names = run("moving", "off"), run("moving", "on")
    for pair in names, names[::-1]:
        diff = compare(shared_job, "diff", "--threshold=25", "--min-share=25", *pair)
        assert (diff["regression"], diff["cause"]) == (False, None)
        assert {change["trend"] for change in diff["changes"]} == {"noise"}


def test_both_views_point_out_a_run_that_shared_cores(shared_job, run):
    build, core = shared_job.build, min(os.sched_getaffinity(0))
    program = build.compile("compare/patterns.c")
    shared_job.mpirun(2, "taskset", "-c", core, build.launcher, program, "busy", output="crowded")
    for view, other in ("diff", run("even", "on")), ("scaling", run("even", "on", 1)):
        text = shared_job.report(view, other, "crowded", status=None).stdout
        assert "Shared cores: in crowded, " in text
    assert compare(shared_job, "diff", "crowded", "crowded")["new"]["shared_cores"]
