"""Writes profiles with h5py alone, by docs/file-format.md, so that every value is known."""

from urllib.parse import quote

import h5py
import numpy as np

SECOND = 10**9
NOT_MEASURED = 2**64 - 1
BUILT_IN = {
    "calls": "count",
    **dict.fromkeys(["time", "main_time", "self_time", "time_before"], "nanoseconds"),
    **dict.fromkeys(["bytes_sent", "bytes_received", "bytes_written", "bytes_read"], "bytes"),
}
TOTALS = {
    **dict.fromkeys(["run_time", "mpi_time", "useful_time", "thread_mpi_time"], "nanoseconds"),
    **{"core_wait_time": "nanoseconds", "events": "count", "profiler_time": "nanoseconds"},
    **{"mpi_calls": "count", "bytes_sent": "bytes", "bytes_received": "bytes", "threads": "count"},
}
SPREAD = "sum:u8 sum_high:u8 min:u8 max:u8 mean:f8 stddev:f8 min_rank:i4 max_rank:i4"
TABLES = {
    "nodes": "parent:i4 kind:S in_tree:? name:S site:i4 number:u8 ranks_present:u4",
    "nodes/visit": "count:u8 sum:u8 sum_high:u8 min:u8 max:u8 mean:f8 stddev:f8",
    "sites": "module:i4 offset:u8 caller:i4 function:S file:S line:u4",
    "modules": "path:S build_id:S",
    "metrics": "name:S key:S unit:S optional:? rank_count:u4 first_rank:i4",
    "totals": f"name:S unit:S {SPREAD}",
    "message_sizes": "node:i4 size_class:u4 count:u8",
    "metadata": "scope:S key:S type:S text:S integer:i8 unsigned:u8 real:f8 rank:i4",
    "warnings": "text:S rank_count:u4",
    "warning_ranks": "warning:i4 rank:i4",
    "ranks": "id:i4 pid:i4 host:S finished:? has_rows:? first_row:u8 row_count:u4 "
    "first_message:u8 message_count:u4 first_position:u8 position_count:u4",
    "rows": "rank:i4 node:i4 visit_min:u8 visit_max:u8 visit_stddev:u8",
    "messages": "from:i4 to:i4 count:u8 bytes:u8",
    "positions": "rank:i4 thread:u4 node:i4 in_call:? peer:i4 tag:i4 elapsed:u8",
}


def node(name, parent=-1, kind="region", site=-1, **metrics):
    """Each metric is a list by rank. A rank with no calls has not reached the node."""
    return {"name": name, "parent": parent, "kind": kind, "site": site, "calls": [1, 1], **metrics}


def times(total, own):
    total, own = ([round(value * SECOND) for value in values] for values in (total, own))
    return {"time": total, "main_time": total, "self_time": own}


# Rank 1 alone refines, and rank 0 alone could count cycles.
SOLVER = [
    node("main", **times([8, 10], [1, 1]), cycles=[900, None]),
    node("solve", 0, calls=[4, 4], **times([7, 6], [4, 5.5]), cycles=[700, None]),
    node("MPI_Send", 1, "mpi", 1, calls=[10, 20], **times([3, 0.5], [3, 0.5]))
    | {"bytes_sent": [2**53 + 1, 2000], "cycles": [200, None]},
    node("refine", 0, calls=[0, 1], **times([0, 3], [0, 3])),
    node("MPI_COMM_WORLD", kind="communicator", calls=[10, 20], **times([3, 0.5], [3, 0.5])),
]


def put(file, group, layout, entries, unit=None):
    for place, column in enumerate(layout.split()):
        name, kind = column.split(":")
        values = [entry[place] for entry in entries]
        if kind == "S":
            values = [text.encode(errors="surrogateescape") for text in values]
        dataset = file.create_dataset(f"{group}/{name}", data=np.array(values, kind))
        if unit and kind in ("u8", "f8") and name != "sum_high":
            dataset.attrs["unit"] = unit


def spread(values):
    known = [value for value in values if value is not None]
    least, most, total = min(known), max(known), sum(known)
    deviation = np.std(np.array(known, float))
    extremes = values.index(least), values.index(most)
    return (total % 2**64, total >> 64, least, most, total / len(known), deviation, *extremes)


def put_metrics(file, nodes, rows):
    names = dict.fromkeys(key for entry in nodes for key in entry)
    extra = [name for name in names if name not in {*BUILT_IN, "name", "parent", "kind", "site"}]
    entries = []
    for name, unit in (BUILT_IN | dict.fromkeys(extra, "count")).items():
        by_node = [entry.get(name, [0, 0]) for entry in nodes]
        known = [all(values[rank] is not None for values in by_node) for rank in (0, 1)]
        by_node = [[values[rank] if known[rank] else None for rank in (0, 1)] for values in by_node]
        first = known.index(True) if any(known) else 0
        key = quote(name, safe="")
        entries.append((name, key, unit, name in extra, sum(known), first))
        spreads = [spread(values) for values in by_node] if any(known) else []
        put(file, f"nodes/metric/{key}", SPREAD, spreads, unit)
        values = [[by_node[index][rank] if known[rank] else NOT_MEASURED] for rank, index in rows]
        put(file, "rows/metric", f"{key}:u8", values, unit)
        file[f"ranks/measured/{key}"] = known
    put(file, "metrics", TABLES["metrics"], entries)


def write(path, nodes=SOLVER):
    """A job of two ranks."""
    rows = [(rank, i) for rank in (0, 1) for i, entry in enumerate(nodes) if entry["calls"][rank]]
    counts = [sum(row[0] == rank for row in rows) for rank in (0, 1)]
    totals = dict.fromkeys(TOTALS, [0, 0]) | {"run_time": [8 * SECOND, 10 * SECOND]}
    tables = {
        "nodes": [
            (entry["parent"], entry["kind"], entry["kind"] not in ("communicator", "future row"))
            + (entry["name"], entry["site"], 0, np.count_nonzero(entry["calls"]))
            for entry in nodes
        ],
        "nodes/visit": [(2, 4 * SECOND, 0, SECOND, 3 * SECOND, 2e9, 1e9)] * len(nodes),
        "sites": [(0, 0x10, -1, "", "", 0), (0, 0x20, 0, "send", "src/a.c", 19)],
        "modules": [("/bin/app", "00ff")],
        "totals": [(name, unit, *spread(totals[name])) for name, unit in TOTALS.items()],
        "message_sizes": [(0, 0, 1), (0, 7, 29), (0, 35, 2)],
        "metadata": [
            ("run", "program", "text", "app", 0, 0, 0, 0),
            ("setting", "quiet", "text", "on", 0, 0, 0, 0),
            ("program", "nodes", "integer", "", -5, 0, 0, 0),
            ("program", "seed", "unsigned", "", 0, 2**64 - 1, 0, 0),
            ("program", "step", "real", "", 0, 0, 0.25, 0),
        ],
        "warnings": [("No cycles", 1)],
        "warning_ranks": [(0, 1)],
        "ranks": [
            (0, 100, "a", True, True, 0, counts[0], 0, 1, 0, 0),
            (1, 101, "b", True, True, counts[0], counts[1], 1, 1, 0, 1),
        ],
        "rows": [(*row, SECOND, 3 * SECOND, SECOND) for row in rows],
        "messages": [(0, 1, 10, 2**53 + 1), (1, 0, 20, 2000)],
        "positions": [(1, 2, 0, True, 0, 7, SECOND // 2)],
    }
    with h5py.File(path, "w") as file:
        file.attrs.update(pmpiprof_version="0", format_version=1, complete=True, first_rank=0)
        file.attrs.update(job_size=2, rank_count=2, finished_count=2, host_count=2)
        for group, entries in tables.items():
            put(file, group, TABLES[group], entries, "nanoseconds" * (group == "nodes/visit"))
        file["positions/elapsed"].attrs["unit"] = "nanoseconds"
        for name, unit in TOTALS.items():
            put(file, "ranks/total", f"{name}:u8", [[value] for value in totals[name]], unit)
        put_metrics(file, nodes, rows)
    return path


def change(path, name, values, kind=None):
    """Replaces a dataset, and keeps its type unless another is given."""
    with h5py.File(path, "r+") as file:
        kind = kind or file[name].dtype
        del file[name]
        file[name] = np.array(values, kind)


def damage_rows(path):
    change(path, "rows/node", [99] * 9)
