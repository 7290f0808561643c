"""The Python package."""

import json
import sys

import h5py
import pandas as pd
import pytest
from reading import by_layout
from reading.by_layout import node


def records(table):
    return table.astype(object).where(table.notna(), None).to_dict("records")


def assert_same_as_query(job, profile):
    tables = {name: getattr(profile, name) for name in ("messages", "message_sizes", "positions")}
    tables |= {name: getattr(profile, name).reset_index() for name in ("nodes", "ranks")}
    tables["rank_values"] = profile.rank_values().reset_index()
    for name, table in tables.items():
        result = job.report("query", "-f", "json", f"SELECT * FROM {name}", profile.path)
        expected = [pytest.approx(row, rel=1e-12, abs=0) for row in json.loads(result.stdout)]
        assert records(table.assign(run=1)) == expected


def test_tables_are_those_of_a_query(job, pmpiprof, solver):
    assert_same_as_query(job, pmpiprof.read(solver))


def test_a_real_job(job, pmpiprof, uneven):
    with pmpiprof.read(uneven.parent) as profile:
        assert_same_as_query(job, profile)
        refine = profile.nodes.query("path == 'step/refine'").index[0]
        assert list(profile.per_rank("calls").loc[refine]) == [0, 0, 1]
        assert list(profile.per_rank("calls", ranks=[2, 0]).loc[refine]) == [0, 1]
    with pytest.raises(pmpiprof.ProfileError, match="has been closed"):
        profile.rank_values()


def test_a_profile_without_sites_and_with_odd_metrics(job, pmpiprof):
    nodes = [node("\udcff", path=[1, 2], failed=[None] * 2, bytes_read=[2**63, 2**63])]
    path = by_layout.write(job.folder / "odd.h5", nodes)
    with h5py.File(path) as file:
        columns = list(file["sites"])
    for name in columns:
        by_layout.change(path, f"sites/{name}", [])
    assert_same_as_query(job, pmpiprof.read(path))


def test_the_description_of_the_run(pmpiprof, solver):
    profile = pmpiprof.read(str(solver))
    assert profile.metadata == {"nodes": -5, "seed": 2**64 - 1, "step": 0.25}
    assert (profile.run, profile.settings) == ({"program": "app"}, {"quiet": "on"})
    assert (profile.complete, profile.warnings) == (True, ["No cycles"])
    assert (profile.units["time"], profile.units["cycles"]) == ("seconds", "count")


def test_counts_are_exact_and_gaps_are_not_zero(pmpiprof, solver):
    profile = pmpiprof.read(solver)
    assert profile.per_rank("bytes_sent").loc[2].tolist() == [2**53 + 1, 2000]
    assert records(profile.per_rank("cycles"))[1] == {0: 700, 1: None}
    assert profile.rank_values("cycles").cycles[1, 1] is pd.NA
    assert profile.rank_values(["time"], ranks=1).time.tolist() == [10, 6, 0.5, 3, 0.5]
    assert profile.rank_values(ranks=[]).empty


def test_wrong_requests(job, pmpiprof, solver):
    with pytest.raises(KeyError, match="no metric tme: it has calls, time"):
        pmpiprof.read(solver).per_rank("tme")
    with pytest.raises(KeyError, match="no rank 2"):
        pmpiprof.read(solver).rank_values(ranks=[1, 2])
    with pytest.raises(pmpiprof.ProfileError, match="h5-report recover"):
        pmpiprof.read(job.folder)


def test_importing_is_light_and_reading_needs_no_mpi(job, solver):
    code = f"""import sys, pmpiprof
print({{"pandas", "h5py"}} & set(sys.modules), len(pmpiprof.read({str(solver)!r}).nodes))
print("libmpi" in open("/proc/self/maps").read())"""
    result = job.run(sys.executable, "-c", code, PYTHONPATH=job.build.prefix / "lib/python")
    assert result.stdout.split() == ["set()", "5", "False"]
