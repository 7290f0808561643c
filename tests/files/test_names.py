"""MPI-IO by the names of its files."""

import pytest
from pytest import approx

ODD = "=it's <b>\x1b[31m"


@pytest.fixture(scope="module")
def profile(build, shared_job):
    shared_job.mpirun(2, build.compile("files/named.c", link=True))
    return shared_job.profile()


def counts(profile, name):
    """Calls, bytes written and bytes read, each by rank."""
    metrics = ("calls", "bytes_written", "bytes_read")
    return [profile.table("files", metric).get(name) for metric in metrics]


def test_each_form_counts_for_its_own_file(profile):
    assert counts(profile, ODD) == [[4, 4], [100, 100], [40, 40]]
    assert counts(profile, "split") == [[7, 7], [200, 200], [23, 23]]
    assert counts(profile, "later") == [[5, 5], [300, 300], [30, 30]]
    assert counts(profile, "missing")[0] == [1, 1]


def test_the_files_have_the_time_of_their_calls_and_waits(profile):
    calls = [n for n in profile["nodes"] if n["name"].startswith(("MPI_File", "MPI_Wait"))]
    in_files = sum(sum(times) for times in profile.table("files", "time").values())
    assert in_files == approx(sum(node["metrics"]["time"]["sum"] for node in calls), rel=1e-3)


def test_later_names_are_joined_by_their_numbers_and_then_all(profile):
    calls = profile.table("files")
    assert len(calls) == 64 + 32 + 1
    assert calls["step59.h5"] == [1, 0]
    assert calls["step*.h5"] == [40, 0]
    assert calls["(other files)"] == [50 - 31, 0]


def test_the_view_joins_a_series_and_keeps_names_text(profile, shared_job):
    text = shared_job.report("files", "--top", 100, "out").stdout
    (row,) = [line.split() for line in text.splitlines() if "step" in line]
    assert row[-2:] == ["100", "step*.h5"]
    assert "=it's <b>" in text and "\x1b" not in text
    assert "step59.h5" in shared_job.report("files", "--all", "out").stdout


def test_sql_has_the_files(profile, shared_job):
    query = "SELECT bytes_written FROM nodes WHERE kind = 'file' AND name = 'split'"
    assert shared_job.report("query", query, "out").stdout.split()[-1] == "400"


@pytest.mark.parametrize("flags", [[], ["-DF08"]], ids=["mpi", "mpi_f08"])
def test_fortran_names_lose_their_padding(build, job, flags):
    job.mpirun(1, build.launcher, build.compile("files/named.F90", *flags))
    assert counts(job.profile(), "fortran data") == [[6], [100], [20]]
