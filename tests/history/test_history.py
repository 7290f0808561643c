"""The history of real ranks: what it holds, and how it reaches each reader."""

import csv
import json
import re
import shlex
import sys

import pytest
from harness import TESTS
from plans import run_as_planned

MIB = 1 << 20


def run(job, *arguments, ranks=2, flags=()):
    program = job.build.compile("history/paces.c")
    job.mpirun(ranks, job.build.launcher, *flags, program, *arguments)
    return job.profile()


def bins_of(profile, rank):
    return [entry for entry in profile["history"] if entry["rank"] == rank]


def total(bins, key):
    return sum(entry[key] for entry in bins)


def check_coverage(profile, rank):
    bins, end = bins_of(profile, rank), 0
    for entry in bins:
        assert entry["start"] == pytest.approx(end, abs=1e-10)
        assert 0 <= entry["mpi_time"] <= entry["duration"]
        end += entry["duration"]
    assert end == pytest.approx(profile["rank_details"][rank]["run_time"], abs=1e-10)
    return bins


def test_bins_merge_and_still_add_up_to_the_totals(job):
    profile = run(job, "slows", 1)
    for rank in 0, 1:
        bins = check_coverage(profile, rank)
        assert 16 <= len(bins) < 64
        assert total(bins, "calls") == 240
        details = profile["rank_details"][rank]
        assert total(bins, "mpi_time") == pytest.approx(details["mpi_time"], abs=1e-7)
        assert total(bins, "bytes_sent") == details["bytes_sent"] == 120 * 8
    (step,) = profile.nodes("MPI_Allreduce")
    code = [entry for entry in profile["history_code"] if entry["node"] == step["id"]]
    assert total([entry for entry in code if entry["rank"] == 1], "calls") == 120


def test_data_counts_in_the_bin_that_moved_it(job):
    bins = check_coverage(run(job, "moves_data"), 1)
    assert [entry["bytes_sent"] for entry in bins[:4]] == [MIB, MIB, MIB, 0]
    assert [entry["bytes_received"] for entry in bins[:4]] == [MIB, MIB, MIB, 0]
    assert [entry["process_read"] // MIB for entry in bins[:4]] == [0, 0, 0, 64]
    assert [entry["process_written"] // MIB for entry in bins[:4]] == [0, 0, 0, 32]
    assert bins[3]["resident"] - bins[2]["resident"] >= 63 * MIB
    (writing,) = [entry for entry in bins if entry["bytes_written"]]
    assert writing["bytes_written"] == MIB <= writing["process_written"]


def test_what_cannot_be_measured_is_null_for_every_reader(job):
    first = check_coverage(run(job, "no_descriptors", ranks=1), 0)[0]
    unknown = ["resident", "anonymous", "process_read", "process_written", "core_wait_time"]
    assert [first[key] for key in unknown] == [None] * 5
    assert first["calls"] == 1
    query = "select count(*) as n from history where bin = 0 and resident is null"
    assert job.report("query", query, "out").stdout.split()[-1] == "1"
    code = "import pmpiprof; print(pmpiprof.read('out').history.resident.isna()[0])"
    python = job.run(sys.executable, "-c", code, PYTHONPATH=job.build.prefix / "lib/python")
    assert python.stdout == "True\n"
    assert job.report("history", "--rank", 0, "out").stdout.splitlines()[2].count(" - ") == 2


def test_the_profilers_own_reading_is_not_the_programs(job):
    bins = bins_of(run(job, "new_phase", ranks=1), 0)
    assert total(bins, "process_read") == 0


def test_a_killed_job_keeps_its_history_up_to_the_end(job):
    program = job.build.compile("history/paces.c")
    job.mpirun(2, job.build.launcher, program, "hangs", status=None)
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    for rank in 0, 1:
        bins = check_coverage(profile, rank)
        assert (total(bins, "calls"), total(bins, "bytes_sent")) == (40, 160)
        assert bins[0]["resident"] > 0
    if job.build.mpi == "mpich":
        return  # Its launcher kills at once, so nothing tells how long rank 0 was in its call.
    last = bins_of(profile, 0)[-1]
    assert last["mpi_time"] == pytest.approx(last["duration"], abs=1e-8) and last["duration"] > 0.4
    assert (last["calls"], last["resident"], last["process_read"]) == (0, None, None)


def test_without_waits_there_is_no_history(job):
    assert run(job, "straggles", flags=["--waits=off"])["history"] == []
    said = job.report("history", "out").stdout
    assert said == "This job has no history: the setting waits was off.\n"


@pytest.mark.parametrize("scope", [[], ["--rank", 0]])
def test_an_old_profile_gives_empty_tables_and_the_reason(job, scope):
    old = TESTS / "reading/format1/whole.h5"
    table = job.report("history", *scope, "-f", " CSV", old)
    (headings,) = csv.reader(table.stdout.splitlines())
    assert headings[:2] == ["start", "duration"] and "a release of pmpiprof" in table.stderr
    assert json.loads(job.report("history", *scope, "-f", "json", old).stdout) == []


def slowdowns(job):
    findings = json.loads(job.report("summary", "--format", "json", "out").stdout)["findings"]
    return [finding for finding in findings if finding["kind"] == "slowdown"]


def test_the_rank_that_slows_down_is_named_with_the_figures_of_its_evidence(job):
    program = job.build.compile("history/paces.c")
    run_as_planned(job, 80 * 0.009 + 40 * 0.041, 2, job.build.launcher, program, "slows", 1)
    bins = bins_of(job.profile(), 1)
    (found,) = slowdowns(job)
    assert found["rank"] == 1
    assert found["where"].startswith("the code before MPI_Allreduce at step paces.c:")
    calls_by_then = total([each for each in bins if each["start"] < found["from_seconds"]], "calls")
    assert 130 <= calls_by_then <= 180
    evidence = job.report(*shlex.split(found["evidence"])[1:]).stdout
    assert found["text"].split(" Look for")[0] in " ".join(evidence.split())


def test_a_new_phase_is_no_slowdown(job):
    run(job, "new_phase")
    assert not slowdowns(job)


def test_the_views_agree_with_the_table(job):
    bins = bins_of(run(job, "moves_data"), 1)
    own = json.loads(job.report("history", "--rank", 1, "--format", "json", "out").stdout)
    assert [entry | {"rank": 1} for entry in own] == bins
    text = job.report("history", "--rank", 1, "out").stdout.splitlines()
    assert "Work/call" in text[1] and text[2 + len(bins)] == ""
    assert "1.00 MiB" in text[2] and "MPI_Sendrecv_replace at " in text[2]

    rows = list(csv.DictReader(job.report("history", "--format", "csv", "out").stdout.splitlines()))
    sent = sum(float(row["bytes_sent_per_second_mean"]) * float(row["duration"]) for row in rows)
    assert (len(rows), sent) == (20, pytest.approx(3 * MIB))
    heat = job.report("history", "--metric", "bytes_sent", "out").stdout.splitlines()
    assert heat[0].startswith("Bytes sent")
    assert [re.fullmatch(r" +(\d) \|[.:+*#]+ +\|", line)[1] for line in heat[2:4]] == ["0", "1"]
    assert "no such metric" in job.report("history", "--metric", "heat", "out", status=2).stderr


def test_percentages_are_of_the_headlines_run(job):
    runs = [rank["run_time"] for rank in run(job, "straggles", ranks=3)["rank_details"]]
    rows = re.findall(r"^ *([\d.]+)% +([\d.]+) (m?s) .*?  (\S.*)$", job.report("out").stdout, re.M)
    for share, time, unit, _ in rows:
        seconds = float(time) / (1000 if unit == "ms" else 1)
        assert float(share) == pytest.approx(100 * seconds / max(runs), rel=0.01, abs=0.06)
    (idle,) = [float(share) for share, *_, where in rows if "finished or paused" in where]
    assert idle == pytest.approx(100 * (1 - sum(runs) / 3 / max(runs)), abs=0.06)
