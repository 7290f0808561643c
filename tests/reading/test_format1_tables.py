"""Every version reads the tables that were added to format 1. format1/tables.c made the files."""

import h5py
import pytest
from harness import TESTS
from reading.stored import assert_same, query, stored
from timelines import Timeline

TABLES, ARCHIVED = (TESTS / f"reading/format1/{name}.h5" for name in ("tables", "archived"))
ADDED = """cpu_sets critical_path device_losses devices history history_code links memberships
    outside_totals payloads placements predecessors streams topology wait_totals waits""".split()
DATES = {"critical_path": {"start": "start_ns"}, "links": {"posted": "posted_ns"}}
VIEWS = """summary tree flat sites samples hot ranks waits critical-path threads devices history
    binding memory matrix sizes communicators files fleet""".split()
EXPORTS = [f"export --format={name}" for name in ("cali", "csv", "folded", "hatchet", "html")]
both = pytest.mark.parametrize("path", [TABLES, ARCHIVED], ids=lambda path: path.stem)


def as_shown(table):
    """The stored entries, with the names of SQL, and with null for an index that is none."""
    names = DATES.get(table, {})
    return [
        {
            names.get(key, key): None if value == -1 and key.endswith(("node", "path")) else value
            for key, value in entry.items()
        }
        for entry in stored(TABLES, table, dates=names)
    ]


def filled_tables(path):
    with h5py.File(path, locking=False) as file:
        names = list(file)
    return {name for name in names if stored(path, name)}


def test_each_table_of_this_version_has_a_stored_example(uneven):
    with h5py.File(uneven) as file:
        written = set(file)
    examples = map(filled_tables, TABLES.parent.glob("*.h5"))
    assert written - set().union(*examples) == set()


@pytest.mark.parametrize("table", ADDED)
def test_sql_and_pandas_read_every_entry(job, pmpiprof, table):
    expected = as_shown(table)
    assert_same(query(job, TABLES, table), expected)
    with pmpiprof.read(TABLES) as profile:
        frame = profile.table(table).reset_index()
    read = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert_same(read, expected)


@both
def test_call_paths_tell_the_callers_apart(job, path):
    caller = "SELECT function FROM callers WHERE callers.node = path.node AND level = 1"
    sends = f"""(SELECT path.calls, path.bytes_sent, ({caller}) AS caller FROM nodes AS path
        JOIN nodes AS call ON path.part_of = call.node WHERE call.name = 'MPI_Isend' ORDER BY 2)"""
    assert [tuple(row.values()) for row in query(job, path, sends)] == [
        (15, 1500, "main"),
        (15, 15000, "velocity"),
    ]
    assert [row["function"] for row in query(job, path, "inlined")] == ["pressure"]


@both
def test_the_tree_has_what_the_program_did(job, path):
    profile = job.profile(path)
    assert profile["complete"]
    assert profile.matrix() == {pair: (10, 5500) for pair in [(0, 1), (1, 2), (2, 0)]}
    assert profile.per_rank("relax") == [5] * 3
    assert profile.per_rank("launch/stencil", "time") == [0.002] * 3
    assert profile.per_rank("copy/copy to host", "bytes_copied") == [4096] * 3
    assert profile.table("files", "bytes_written") == {"data": [2048] * 3}
    assert [loss["dropped_records"] for loss in profile["device_losses"]] == [3] * 3


def test_the_timeline_is_read(job):
    timeline = Timeline(job, output=TABLES).check()
    assert timeline.matrix() == {pair: (10, 5500) for pair in [(0, 1), (1, 2), (2, 0)]}


def test_the_archived_job_has_the_findings_of_its_digest(job):
    findings = query(job, ARCHIVED, "findings")
    assert [(found["kind"], found["rank"], found["location"]) for found in findings] == [
        ("shared_cores", 1, "node0"),
        ("imbalance", 2, "relax"),
    ]
    [run] = query(job, ARCHIVED, "runs")
    assert (run["program"], run["user"], run["job_size"]) == ("tables", "nobody", 3)


@both
def test_every_view_and_export_reads_it(job, path):
    for words in [*VIEWS, *EXPORTS]:
        assert job.report(*words.split(), path).stdout, words
    assert job.report("diff", TABLES, path).stdout
