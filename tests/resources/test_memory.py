"""The peak of memory, and memory that keeps growing. Its patterns are in the unit tests."""

import json

import pytest
from viewer.figures import assert_figures_are_quoted

MIB = 1 << 20


def run(job, pattern, *flags, ranks=2, **options):
    program = job.build.compile("resources/grows.c", "-fno-builtin")
    return job.mpirun(ranks, job.build.launcher, *flags, program, pattern, **options)


def summary(job, output="out"):
    return json.loads(job.report("summary", "--format", "json", output).stdout)


def growth(job):
    return [found for found in summary(job)["findings"] if found["kind"] == "memory_growth"]


def test_a_leak_is_found_and_comes_last(job):
    result = run(job, "leak")
    found = summary(job)["findings"][-1]
    assert (found["kind"], found["rank"], found["reliable"]) == ("memory_growth", 1, True)
    assert (found["gain_seconds"], found["has_gain"]) == (0, False)
    assert_figures_are_quoted(job, found)
    assert "keeps growing" in result.stderr
    assert ". Memory keeps growing\n" in (job.folder / "out/summary.txt").read_text()


def test_a_leak_is_found_in_a_job_that_was_killed(job):
    run(job, "dies", status=None)
    job.report("recover", "out")
    (found,) = growth(job)
    assert found["rank"] == 1
    assert "it may have run out of memory" in found["text"]
    assert summary(job)["peak_resident"] > 70 * MIB


@pytest.mark.unsanitized("freed memory stays resident there")
def test_a_peak_between_two_calls_counts_and_fails_no_diff(job):
    run(job, "none", "--waits=off", output="old")
    run(job, "spike", "--waits=off")
    small, large = [rank["peak_resident"] for rank in job.profile()["rank_details"]]
    assert large - small == pytest.approx(100 * MIB, abs=8 * MIB)
    verdict = summary(job)
    assert (verdict["peak_resident"], verdict["peak_resident_rank"]) == (large, 1)
    checks = {check["kind"]: check for check in verdict["checks"]}
    assert checks["binding"]["checked"]
    assert checks["memory_growth"]["reason"] == "no history; run with --waits=on"
    no_change_in_time = ("--min-time", 1000)
    assert "% more" in job.report("diff", *no_change_in_time, "old", "out").stdout.split("Peak")[1]
    diff = json.loads(job.report("diff", "-f", "json", *no_change_in_time, "old", "out").stdout)
    assert (diff["regression"], diff["new"]["peak_resident"]) == (False, large)


@pytest.mark.unsanitized("a million calls take long there")
@pytest.mark.parametrize("in_file", [True, False])
def test_the_profilers_own_timeline_is_no_leak(job, in_file):
    flags = ["--trace", "--trace-memory=128"]
    run(job, "calls", *flags, *([] if in_file else ["--live-dir=/proc/none"]), ranks=1)
    query = "select max(resident) - min(resident), max(anonymous) - min(anonymous) from history"
    resident, anonymous = map(
        int, job.report("query", "-f", "csv", query, "out").stdout.split()[-1].split(",")
    )
    assert resident > 12 * MIB > 4 * MIB > anonymous
    assert growth(job) == []
