"""What the summary says of ranks that are blocked, with and without samples."""

import json
import shlex

import pytest
from harness import TESTS
from viewer.figures import assert_figures_are_quoted

pytestmark = pytest.mark.alone("on a shared core, the watcher can look too late")

BLOCKED = 0.4  # seconds, in all of a rank's steps


def run(job, build, ranks, *arguments, flags=(), **options):
    program = build.compile("files/stalls.c")
    job.mpirun(ranks, build.launcher, *flags, program, *arguments, **options)


def summary_of(job):
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    # Other programs may keep the cores busy.
    summary["findings"] = [f for f in summary["findings"] if f["kind"] != "shared_cores"]
    return summary


def prose(job, *view):
    return " ".join(job.report(*view, "out").stdout.split())


def place(mark):
    lines = (TESTS / "files/stalls.c").read_text().splitlines()
    return f"stalls.c:{next(n for n, line in enumerate(lines, 1) if f'/* {mark} */' in line)}"


@pytest.mark.parametrize(
    "case, kind, words",
    [
        ("sleeps", "blocked", [f"asleep in sleeps {place('the sleep')}", "remove the sleep"]),
        ("reads", "blocked", [f"on a pipe in reads {place('the read')}", "The other end"]),
        ("writes", "file_io", [place("the write"), "write on other\\x1b[31m", "Move less data"]),
    ],
)
def test_one_blocked_rank_gets_one_finding_with_advice_that_fits(job, build, case, kind, words):
    run(job, build, 2, case, 1, flags=("--sample", "--sample-rate", 250))
    summary = summary_of(job)
    found = [finding for finding in summary["findings"] if finding["gain_seconds"] > BLOCKED / 4]
    (finding,) = [each for each in found if each["where"] == case]
    assert (finding["kind"], finding["rank"]) == (kind, 1)
    assert all(phrase in finding["text"] for phrase in words), finding["text"]
    assert kind == "file_io" or "file" not in finding["text"]
    assert found == [finding] or not finding["reliable"]
    assert case in job.report(*shlex.split(finding["evidence"])[1:]).stdout
    assert_figures_are_quoted(job, finding)
    assert "\x1b" not in prose(job, "files") + prose(job, "samples") + prose(job, "tree")


def test_a_run_that_is_blocked_in_read_has_a_table_that_adds_up(job, build):
    run(job, build, 1, "reads", "all", flags=["--sample"])
    assert [finding["where"] for finding in summary_of(job)["findings"]] == ["reads"]
    table = job.report("summary", "--all", "out").stdout.split("% run")[1].split("\nTime is")[0]
    rows = [row.split() for row in table.splitlines()[1:]]
    totals = job.profile()["rank_totals"]
    no_core = 100 * totals["core_wait_time"]["sum"] / totals["run_time"]["sum"]
    assert 95 - no_core < sum(float(row[0].strip("<%")) for row in rows if "%" in row[0]) < 103
    assert "read" in rows[0]


def test_a_wait_for_a_thread_that_works_is_no_fault(job, build):
    run(job, build, 1, "delegates", "all", flags=["--sample"])
    assert "blocked" not in [finding["kind"] for finding in summary_of(job)["findings"]]
    assert summary_of(job)["outside_mpi"]["thread_cpu_seconds"] >= BLOCKED * 0.9


def test_time_that_is_blocked_inside_mpi_stays_with_its_call(job, build):
    run(job, build, 1, "blocks_in_mpi", "all", flags=["--sample"])
    profile = job.profile()
    (frame,) = profile.nodes("main/blocks_in_mpi/MPI_Reduce_local")
    assert frame["metrics"]["blocked_time"]["sum"] > BLOCKED / 2
    assert not [node for node in profile["nodes"] if node["parent"] == frame["id"]]
    assert profile["outside_totals"][0]["blocked_time"] < BLOCKED / 10


def test_by_default_the_summary_says_that_it_was_blocked(job, build):
    run(job, build, 1, "reads", "all")
    (counts,) = job.profile()["outside_totals"]
    assert BLOCKED * 0.7 < counts["blocked_time"] <= counts["time"] - counts["cpu_time"] + 1e-6
    assert counts["file_blocked_time"] == 0
    assert (counts["process_read"], counts["process_written"]) == (10000, 10000)
    summary = summary_of(job)
    assert not summary["healthy"] and summary["findings"] == []
    assert "blocked outside MPI" in prose(job) and "--sample shows where" in prose(job)


def test_sleep_is_told_from_polling_in_mpi(job, build):
    run(job, build, 1, "sleeps_then_polls", "all")
    (counts,) = job.profile()["outside_totals"]
    assert counts["blocked_time"] > BLOCKED / 2


@pytest.mark.parametrize("flags", [[], ["--sample"]], ids=["default", "sampled"])
def test_a_job_that_was_killed_has_its_blocked_time(job, build, flags):
    run(job, build, 1, "sleeps", "all", "dies", flags=flags, status=None)
    job.report("recover", "out")
    summary = summary_of(job)
    assert not summary["complete"] and summary["outside_mpi"]["blocked_seconds"] > BLOCKED / 2
    assert [finding["where"] for finding in summary["findings"]] == ["sleeps"] * len(flags)
