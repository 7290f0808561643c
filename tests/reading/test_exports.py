"""h5-report export, as CSV, folded stacks and Hatchet's JSON."""

import csv
import json

import h5py
import pytest
from reading import by_layout
from reading.by_layout import SECOND, node, times

SEND = "MPI_Send at send a.c:19 <- app+0x10"


def export(job, form, *arguments):
    return job.report("export", "--format", form, *arguments).stdout


def table(job, *arguments):
    return list(csv.DictReader(export(job, "csv", *arguments).splitlines()))


def stacks(job, *arguments):
    lines = (line.rsplit(" ", 1) for line in export(job, "folded", *arguments).splitlines())
    return {stack: int(value) for stack, value in lines}


def hatchet(job, *arguments):
    exported = json.loads(export(job, "hatchet", *arguments))
    assert len(exported["column_metadata"]) == len(exported["columns"])
    return exported, [dict(zip(exported["columns"], row, strict=True)) for row in exported["data"]]


def test_csv_has_exact_values(job, solver):
    send = table(job, solver)[2]
    assert (send["path"], send["parent"], send["line"]) == ("main/solve/MPI_Send", "1", "19")
    assert (send["time"], send["time_mean"], send["time_min_rank"]) == ("3.5", "1.75", "1")
    assert send["bytes_sent"] == str(2**53 + 2001)


def test_csv_of_one_rank(job, solver):
    assert "refine" not in [row["name"] for row in table(job, "--rank", 0, solver)]
    main = table(job, "--rank", 1, solver)[0]
    assert (main["time"], main["cycles"]) == ("10", "")


def test_names_stay_text_in_a_spreadsheet(job):
    cells = {
        name: f"'{name}" for name in ["=1+1", " +A1", "-2", "@SUM(A1)", "007", "1/2", "true", "'a"]
    }
    cells |= {name: f"'{name}" for name in ["Mar 3", "12:30 PM", "1e5", "#N/A"]}
    cells |= {"a;=1": "a;'=1", "\t=1": r"\t=1", "a\r\n=1": r"a\x0d\n=1", "\udcff": "\ufffd"}
    cells |= {name: name for name in ['a,"b"', "3d_fft", "marker 3", "1é", "é", "%s"]}
    path = by_layout.write(job.folder / "names.h5", [node(name) for name in cells])
    assert [row["name"] for row in table(job, path)] == list(cells.values())


def test_folded_stacks_hold_own_time(job, solver):
    seconds = {"main": 2, "main;solve": 9.5, f"main;solve;{SEND}": 3.5, "main;refine": 3}
    assert stacks(job, solver) == {stack: value * SECOND for stack, value in seconds.items()}
    assert stacks(job, "--metric", " Main_Time", solver) == stacks(job, solver)
    assert sum(stacks(job, "--rank", 1, solver).values()) == 10 * SECOND


def test_folded_stacks_of_other_metrics(job, solver):
    assert list(stacks(job, "--metric", "calls", solver).values()) == [2, 8, 30, 1]
    assert list(stacks(job, "--metric", "cycles", solver).values()) == [200, 500, 200]


@pytest.mark.parametrize(
    "metric, cause",
    [
        ("tme", "no metric 'tme': it has calls, time"),
        ("failed", "could not be measured"),
        ("peak_resident", "is a peak"),
    ],
)
def test_a_metric_that_cannot_be_drawn(job, metric, cause):
    path = by_layout.write(
        job.folder / "a.h5", [node("a", failed=[None] * 2, peak_resident=[1, 1])]
    )
    assert cause in job.report("export", "-f", "folded", "-m", metric, path, status=2).stderr


def test_a_name_is_one_frame(job):
    nodes = [node(name, **times([1, 1], [1, 1])) for name in ("a;b", "level 3", "x\ny", "")]
    path = by_layout.write(job.folder / "names.h5", nodes)
    assert list(stacks(job, path)) == ["a,b", "level_3", r"x\ny", "(unnamed)"]


def test_deep_paths_are_shortened(job, pmpiprof):
    path = by_layout.write(job.folder / "deep.h5", [node("f", i - 1) for i in range(300)])
    paths = [row["path"] for row in table(job, path)]
    assert (paths[256], paths[299]) == ("f/" * 256 + "f", "f/" * 256 + "(43 more)/f")
    assert list(pmpiprof.read(path).nodes.path) == paths


def test_hatchet_has_a_row_for_each_node_and_rank(job, solver):
    exported, rows = hatchet(job, solver)
    tree = [(entry["label"], entry.get("parent")) for entry in exported["nodes"]]
    assert tree == [("main", None), ("solve", 0), (SEND, 1), ("refine", 0)]
    assert [(row["mpi.rank"], row["path"]) for row in rows] == [divmod(i, 4) for i in range(8)]
    assert [row["time"] for row in rows] == [1, 4, 3, 0, 1, 5.5, 0.5, 3]
    assert [row["time (inc)"] for row in rows] == [8, 7, 3, 0, 10, 6, 0.5, 3]
    assert [row["cycles (inc)"] for row in rows] == [900, 700, 200, 0] + [None] * 4
    metadata = [exported[key] for key in ("mpi.world.size", "seed", "pmpiprof.program.nodes")]
    assert metadata == [2, 2**64 - 1, -5]


def test_hatchet_gets_no_ranks_unless_it_gets_all(job, solver):
    exported, rows = hatchet(job, "--rank", 1, solver)
    assert "mpi.rank" not in exported["columns"] and rows[0]["time (inc)"] == 10
    with h5py.File(solver, "r+") as file:
        file["ranks/has_rows"][1] = False
    exported, rows = hatchet(job, solver)
    assert "mpi.rank" not in exported["columns"] and rows[0]["time (inc)"] == 18


def test_damaged_rows_leave_no_file(job, solver):
    by_layout.damage_rows(solver)
    job.report("export", "-f", "hatchet", "-o", "out.json", solver, status=2)
    assert not list(job.folder.glob("out.json*"))
