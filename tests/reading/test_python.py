"""The Python package."""

import json
import sys

import h5py
import pandas as pd
import pytest
from harness import TESTS
from reading import by_layout
from reading.by_layout import node


def records(table):
    return table.astype(object).where(table.notna(), None).to_dict("records")


def assert_same_as_query(job, profile, **old_spellings):
    names = "callers inlined messages message_sizes positions timelines events transfers".split()
    names += "links critical_path wait_totals waits placements cpu_sets topology".split()
    names += "outside_totals predecessors devices streams device_losses".split()
    names += "payloads memberships".split()
    tables = {name: getattr(profile, name) for name in names}
    tables |= {name: getattr(profile, name).reset_index() for name in ("nodes", "ranks")}
    tables["rank_values"] = profile.rank_values().reset_index()
    for name, table in tables.items():
        result = job.report("query", "-f", "json", f"SELECT * FROM {name}", profile.path)
        expected = [pytest.approx(row, rel=1e-12, abs=0) for row in json.loads(result.stdout)]
        columns = list(json.loads(result.stdout)[0]) if expected else list(table)
        assert set(table) - set(columns) == set(old_spellings.get(name, ()))
        assert records(table.assign(run=1)[columns]) == expected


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


@pytest.mark.parametrize("name", ["whole", "died"])
def test_the_files_of_the_first_release(job, pmpiprof, name):
    assert_same_as_query(job, pmpiprof.read(TESTS / f"reading/format1/{name}.h5"))


def test_the_timeline_has_what_the_program_did(job, pmpiprof):
    path = TESTS / "reading/format1/whole.h5"
    profile = pmpiprof.read(path)
    visits = profile.events.join(profile.nodes.name, on="node")
    received = profile.transfers.query("is_receive").merge(visits, on=["rank", "event"])
    assert received.groupby(["rank", "peer", "name"]).bytes.sum().to_dict() == {
        (0, 2, "MPI_Sendrecv"): 12000,
        (1, 0, "MPI_Sendrecv"): 4000,
        (2, 1, "MPI_Sendrecv"): 8000,
    }
    with h5py.File(path, locking=False) as file:
        starts = file["events/start"][:].tolist()
    result = job.report("query", "-f", "json", "SELECT start_ns FROM events", path)
    assert [row["start_ns"] for row in json.loads(result.stdout)] == starts
    assert profile.events.start_ns.tolist() == starts
    for name in ("timelines", "events", "transfers"):
        some = getattr(profile, name).query("rank != 1")
        assert records(profile.table(name, ranks=[2, 0])) == records(some)


AWKWARD = {"Calls": 3, "run": 5, "node": 7, "path": 11, "peak_searches": 13}
SPREAD = ["", "_min", "_max", "_mean", "_stddev", "_min_rank", "_max_rank"]


def recorded_now(job):
    counters = [f"{name}={amount}" for name, amount in AWKWARD.items()]
    program = job.build.compile("reading/programs/counts.c", link=True)
    job.mpirun(2, program, *counters, PMPIPROF_TRACE="on", PMPIPROF_CALLERS="2")
    return job.folder / "out/profile.h5"


def of_the_first_release(job):
    amounts = {name: [amount] * 2 for name, amount in AWKWARD.items()}
    return by_layout.write(job.folder / "old.h5", [node("main", **amounts)])


@pytest.mark.parametrize("make", [recorded_now, of_the_first_release])
def test_a_counter_has_the_name_of_sql_and_its_old_one(job, pmpiprof, make):
    profile = pmpiprof.read(make(job))
    old = [stem + ending for stem in ("Calls", "run", "node") for ending in SPREAD]
    old.remove("run")  # the query has a column of that name too
    nodes, rows = profile.nodes.query("in_tree and depth == 0"), profile.rank_values()
    for name in ("Calls", "run", "node"):
        assert nodes[name].sum() == nodes[f"metric_{name}"].sum() == 2 * AWKWARD[name]
    assert rows.Calls.equals(rows.metric_Calls) and rows.run.equals(rows.metric_run)
    profile.nodes.drop(columns="node", inplace=True)  # reset_index() needs that name
    old.remove("node")
    assert_same_as_query(job, profile, nodes=old, rank_values=["Calls"])


def test_a_table_has_the_same_types_when_it_is_empty(pmpiprof, solver):
    traced, plain = pmpiprof.read(TESTS / "reading/format1/whole.h5"), pmpiprof.read(solver)
    for name in ("timelines", "events", "transfers"):
        assert dict(getattr(plain, name).dtypes) == dict(getattr(traced, name).dtypes)


def test_rules_are_stored_not_guessed(job, pmpiprof):
    path = recorded_now(job)
    result = job.report("query", "-f", "json", "SELECT name, rule, role FROM metrics", path)
    rows = {row["name"]: (row["rule"], row["role"]) for row in json.loads(result.stdout)}
    assert rows["peak_searches"] == rows["Calls"] == ("with_descendants", "counter")
    assert (rows["time"], rows["calls"]) == (("with_children", "time"), ("own", "calls"))
    sql = "SELECT node_column, rank_column FROM metrics WHERE name = 'path'"
    assert job.report("query", "-f", "csv", sql, path).stdout.split()[1] == '"metric_path","path"'
    rules = {name: rule for name, (rule, _) in rows.items()}
    assert pmpiprof.read(path).rules == job.profile()["rules"] == rules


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
    with pytest.raises(KeyError, match="no table event: there are timelines, messages"):
        pmpiprof.read(solver).table("event")
    assert not hasattr(pmpiprof.read(solver), "event")
    with pytest.raises(pmpiprof.ProfileError, match="h5-report recover"):
        pmpiprof.read(job.folder)


def test_importing_is_light_and_reading_needs_no_mpi(job, solver):
    code = f"""import sys, pmpiprof
print({{"pandas", "h5py"}} & set(sys.modules), len(pmpiprof.read({str(solver)!r}).nodes))
print("libmpi" in open("/proc/self/maps").read())"""
    result = job.run(sys.executable, "-c", code, PYTHONPATH=job.build.prefix / "lib/python")
    assert result.stdout.split() == ["set()", "5", "False"]
