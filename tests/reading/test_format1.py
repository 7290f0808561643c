"""Every version reads the stored profiles of format 1 whole. The programs in format1/ made them.

Counts follow from ring.cpp. What it cannot fix, such as times, is read again with h5py."""

from collections import Counter

import pytest
from harness import TESTS
from reading.stored import assert_same, query, stored
from timelines import Timeline

WHOLE, DIED, TABLES = (TESTS / f"reading/format1/{name}.h5" for name in ("whole", "died", "tables"))
HALO = "main/steps/step(int, int)/halo"
RUNTIMES, FILE = "main/use_runtimes()", "main/use_file(int)"
VIEWS = "summary tree flat sites samples ranks matrix sizes communicators files loops intervals"
each = pytest.mark.parametrize("path", [WHOLE, DIED, TABLES], ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def whole(shared_job):
    return shared_job.profile(WHOLE)


@pytest.mark.parametrize(
    "path, kind, metric, values",
    [
        ("main", "function", "calls", [1, 1, 1]),
        ("main/compute(double)", "function", "calls", [0, 0, 1]),
        (HALO, "region", "calls", [4, 4, 4]),
        (HALO, "region", "cells", [40, 80, 120]),
        (f"{HALO}/MPI_Sendrecv", "mpi", "bytes_sent", [4000, 8000, 12000]),
        (f"{HALO}/MPI_Sendrecv", "mpi", "bytes_received", [12000, 4000, 8000]),
        (f"{FILE}/MPI_File_write_at", "mpi", "bytes_written", [2048] * 3),
        (f"{FILE}/MPI_File_read_at", "mpi", "bytes_read", [512] * 3),
        (f"{RUNTIMES}/fill", "kernel", "calls", [1, 1, 1]),
        (f"{RUNTIMES}/field (Host) -> saved (Host)", "copy", "bytes_copied", [800] * 3),
        (f"{RUNTIMES}/omp parallel", "parallel", "peak_threads", [2, 2, 2]),
        (f"{RUNTIMES}/omp parallel/team", "region", "calls", [2, 2, 2]),
    ],
)
def test_the_tree_has_what_the_program_did(whole, path, kind, metric, values):
    assert [node["kind"] for node in whole.nodes(path)] == [kind]
    assert whole.per_rank(path, metric) == values


def test_so_have_the_other_tables(whole):
    assert (whole["format_version"], whole["complete"], whole["job_size"]) == (1, True, 3)
    assert whole.matrix() == {(0, 1): (4, 4000), (1, 2): (4, 8000), (2, 0): (4, 12000)}
    assert whole.table("communicators") == {"MPI_COMM_WORLD": [5, 5, 5]}
    assert whole.table("loops") == {"steps": [4, 4, 4]}
    assert whole.table("intervals") == {"checkpoint": [1, 1, 1]}
    assert whole.table("counters") == {"cells": [4, 4, 4]}
    assert [row["first"] for row in whole["iteration_ranges"]] == [0, 1, 2, 3]
    metadata = {"mesh": 'größe "7"', "offset": -5, "seed": 2**64 - 1, "step": 0.25}
    assert metadata.items() <= whole["metadata"].items()
    [warning] = whole["warnings"]
    assert "'never begun'" in warning and "rank 2" in warning

    [call] = whole.nodes(f"{HALO}/MPI_Sendrecv")
    sites = [(site["function"], site["line"]) for site in (call["site"], *call["site"]["callers"])]
    assert sites == [("step(int, int)", 30), ("main", 78)]
    sizes = {size["min_bytes"]: size["count"] for size in call["sizes"]}
    assert sizes == {512: 8, 1024: 8, 2048: 8}


@each
def test_every_node_and_statistic_is_read(job, path):
    nodes = query(job, path, "nodes ORDER BY node")
    expected = [
        {key: entry[key] for key in ("kind", "name", "in_tree", "number", "ranks_present")}
        | {"parent": entry["parent"] if entry["parent"] >= 0 else None}
        for entry in stored(path, "nodes")
    ]
    for metric in stored(path, "metrics"):
        name = metric["name"]
        for entry, spread in zip(expected, stored(path, f"nodes/metric/{metric['key']}")):
            entry[name] = spread.pop("sum")
            entry |= {f"{name}_{key}": value for key, value in spread.items() if key != "sum_high"}
    for entry, visit in zip(expected, stored(path, "nodes/visit")):
        if visit["count"]:
            entry |= {f"visit_{key}": visit[key] for key in ("min", "max", "mean", "stddev")}
    assert_same(nodes, expected)


@each
def test_every_rank_and_row_is_read(job, path):
    ranks = [
        {"rank": rank["id"], "pid": rank["pid"], "host": "node0", **totals}
        | {"executable": rank.get("executable")}
        for rank, totals in zip(stored(path, "ranks"), stored(path, "ranks/total"))
    ]
    for rank in ranks:
        rank["core_wait_time"] = rank["core_wait_time"] or None
    assert_same(query(job, path, "ranks ORDER BY rank"), ranks)

    rows = [row | values for row, values in zip(stored(path, "rows"), stored(path, "rows/metric"))]
    rows.sort(key=lambda row: (row["rank"], row["node"]))
    assert_same(query(job, path, "rank_values ORDER BY rank, node"), rows)


@each
def test_every_fact_is_read(job, path):
    facts = {(fact["scope"], fact["key"]): fact for fact in stored(path, "metadata")}
    read = {(fact["scope"], fact["key"]): fact["value"] for fact in query(job, path, "metadata")}
    assert {key: str(value) for key, value in read.items()} == {
        key: str(fact[fact["type"]]) for key, fact in facts.items()
    }


def test_the_timeline_is_read(job):
    timeline = Timeline(job, output=WHOLE).check()
    assert timeline.matrix() == {(0, 1): (4, 4000), (1, 2): (4, 8000), (2, 0): (4, 12000)}
    names = [node["name"] for node in stored(WHOLE, "nodes")]
    events = [(event["rank"], names[event["node"]]) for event in stored(WHOLE, "events")]
    assert timeline.counts() == Counter(events)


def test_the_dead_job_is_where_it_died(job):
    died = job.profile(DIED)
    assert not died["complete"]
    assert died.matrix() == {(0, 1): (4, 4000), (1, 0): (4, 8000)}
    waiting, aborting = died["open"]
    assert died["nodes"][aborting["node"]]["path"] == "main/die(int)/last/MPI_Abort"
    assert died["nodes"][waiting["node"]]["path"] == "main/die(int)/last/MPI_Recv"
    assert (waiting["rank"], waiting["peer"], waiting["tag"]) == (0, 1, 42)


def test_every_view_and_export_reads_it(job):
    exports = [f"export --format={name}" for name in ("csv", "folded", "hatchet", "html")]
    for words in [*VIEWS.split(), "counters", f"diff {WHOLE.name}", *exports]:
        arguments = [WHOLE if word == WHOLE.name else word for word in words.split()]
        assert job.report(*arguments, WHOLE).stdout, words


def test_python_reads_it(pmpiprof):
    with pmpiprof.read(WHOLE) as profile:
        [call] = profile.nodes.query("name == 'MPI_Sendrecv'").index
        assert list(profile.per_rank("bytes_sent").loc[call]) == [4000, 8000, 12000]
        assert len(profile.rank_values()) == len(stored(WHOLE, "rows"))
        assert profile.metadata["seed"] == 2**64 - 1
