"""Two callers of one call site are different code in findings, views and comparisons."""

import re
import signal
import time

import pytest
from places.programs import build_with_solver, flow, line_of, run_flow, view
from viewer.figures import assert_figures_are_quoted

pytestmark = pytest.mark.alone("on a shared core, each of MPICH's calls takes a time slice")

CALLS = {
    "library": "MPI_Allreduce in solver_norm",
    "wrapper": f"MPI_Barrier at global_sum {flow('global_sum')}",
}


def call_from(way, caller):
    return f"{CALLS[way]}, from {caller} {flow(f'{caller} ends')}"


def lines_of(way, caller):
    end = f"; it ends at global_sum {flow('global_sum')}" if way == "wrapper" else ""
    return f"in {caller}, {flow(f'{caller} starts')}-{line_of('flow', f'{caller} ends')}{end}"


def imbalances(job):
    return [
        found for found in view(job, "summary", "out")["findings"] if "before" in found["where"]
    ]


@pytest.mark.parametrize("way", CALLS)
def test_the_uneven_caller_is_blamed_and_not_the_heavy_one(job, way):
    run_flow(job, way, 90, 90, 10, 70)
    finding = imbalances(job)[0]
    assert (finding["kind"], finding["rank"]) == ("imbalance", 1)
    assert finding["where"] == f"the code before {call_from(way, 'velocity')}"
    assert finding["text"].startswith("Rank 1 spends")
    assert finding["text"].endswith(f"That code is {lines_of(way, 'velocity')}.")
    assert f"--node={flow('velocity ends')} " in finding["evidence"]
    assert_figures_are_quoted(job, finding)

    waits = view(job, "waits", "out")
    assert waits["sites"][0]["where"] == waits["causes"][0]["where"] == call_from(way, "velocity")
    assert waits["sites"][0]["because_of"][0]["where"] == call_from(way, "velocity")
    assert f"The first is {lines_of(way, 'velocity')}." in job.report("waits", "out").stdout
    assert call_from(way, "pressure") in job.report("history", "--rank", 0, "out").stdout


@pytest.mark.parametrize("way", CALLS)
def test_two_faults_that_cancel_at_their_site_are_both_found(job, way):
    run_flow(job, way, 70, 10, 10, 70)
    found = {(found["kind"], found["rank"], found["where"]) for found in imbalances(job)[:2]}
    assert found == {
        ("imbalance", 0, f"the code before {call_from(way, 'pressure')}"),
        ("imbalance", 1, f"the code before {call_from(way, 'velocity')}"),
    }


def test_the_option_node_picks_the_calls_under_a_place(job):
    run_flow(job, "library", 0, 0, 0, 0)

    def calls(text):
        table = job.report("ranks", "--node", text, "--metric", "calls", "out").stdout
        return [int(line.split()[-1]) for line in table.splitlines()[1:3]]

    assert calls("MPI_Allreduce") == calls("solver_norm") == [12, 12]
    assert calls(flow("pressure ends")) == [6, 6]
    assert calls("pressure") == [12, 12]
    assert calls(" mpi_barrier  FROM Pressure\n") == calls("solver_norm from velocity") == [6, 6]
    refusal = job.report("ranks", "--node", "main from pressure", "out", status=2).stderr
    assert "no name or call site holds" in refusal
    rows = view(job, "waits", "--all", "--node", flow("velocity ends"), "out")["sites"]
    assert [row["where"] for row in rows] == [call_from("library", "velocity")]


@pytest.mark.parametrize("way", CALLS)
def test_a_diff_tells_apart_callers_that_changed_differently(job, way):
    run_flow(job, way, 60, 60, 10, 10, output="old")
    run_flow(job, way, 30, 30, 90, 90, output="new")
    diff = view(job, "diff", "old", "new")
    changes = {change["where"]: change for change in diff["changes"]}
    assert changes[f"code before {call_from(way, 'velocity')}"]["trend"] == "slower"
    assert changes[f"code before {call_from(way, 'pressure')}"]["trend"] == "faster"
    assert f"Within that: code before {call_from(way, 'velocity')}" in " ".join(
        job.report("diff", "old", "new", status=1).stdout.split()
    )


def test_a_diff_with_a_run_that_has_no_paths_goes_by_site(job):
    run_flow(job, "library", 30, 30, 0, 0, output="old", flags=["--no-call-paths"])
    run_flow(job, "library", 30, 30, 60, 60, output="new")
    largest = view(job, "diff", "old", "new")["detail"]
    assert re.fullmatch(r"code before MPI_Allreduce at solver\+0x\w+", largest["where"])
    assert (largest["old"]["calls"], largest["new"]["calls"]) == (24, 24)


def test_a_hung_job_shows_each_ranks_caller_and_the_last_call_of_one_outside_mpi(job, build):
    command = [build.launcher, build_with_solver(build, "flow"), "hang", 0, 0, 0, 0]
    process = job.start(build.mpiexec, "-n", 3, *command, PMPIPROF_OUTPUT="out")
    expected = [
        f"MPI_Allreduce in solver_norm, from hang {flow(f'rank {r} hangs')}" for r in (0, 1)
    ]
    outside = f"outside MPI, after MPI_Barrier in solver_exchange, from hang {flow('last call')}"
    deadline, status = time.monotonic() + 120, ""
    while not all(text in status for text in [*expected, outside]) and time.monotonic() < deadline:
        time.sleep(0.1)
        status = job.report("status", "out", status=None).stdout
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert all(text in status for text in [*expected, outside]), status

    job.report("recover", "out")
    summary = job.report("summary", "out").stdout
    for rank, call in enumerate(expected):
        assert f"rank {rank}: last seen in {call}" in summary
    last = [pair for pair in job.profile()["predecessors"] if pair["node"] is None]
    assert [pair["rank"] for pair in last] == [2]
