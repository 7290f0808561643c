"""Builds the tables of a profile. Their columns are those of `h5-report query`."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .columns import WHOLE, Array, Columns, in_unit, with_gaps

STATISTICS = ("min", "max", "mean", "stddev", "min_rank", "max_rank")
PATH_DEPTH = 256
LAST_SIZE_CLASS = 35


class Metric(NamedTuple):
    name: str
    key: str
    unit: str
    measured: bool


def metrics(file: Columns) -> list[Metric]:
    names, keys, units = (file.text(f"metrics/{column}") for column in ("name", "key", "unit"))
    return list(map(Metric, names, keys, units, file.raw("metrics/rank_count") > 0))


def _free_name(name: str, taken: Container[str], endings: Sequence[str] = ("",)) -> str:
    """A program may call its own metric anything, `name` and `time_max` included."""
    while any(name + ending in taken for ending in endings):
        name = f"metric_{name}"
    return name


def _paths(parents: list[int], names: list[str]) -> tuple[list[int], list[str]]:
    depths: list[int] = []
    paths: list[str] = []
    heads: list[str] = []  # the start of the paths of a node's children
    for parent, name in zip(parents, names):
        depth = depths[parent] + 1 if parent >= 0 else 0
        head = heads[parent] if parent >= 0 else ""
        gap = f"({depth - PATH_DEPTH} more)/" if depth > PATH_DEPTH else ""
        depths.append(depth)
        paths.append(head + gap + name)
        heads.append(f"{head}{name}/" if depth < PATH_DEPTH else head)
    return depths, paths


def _site_labels(sites: pd.DataFrame, callers: Array) -> list[str]:
    labels: list[str] = []
    for site, caller in zip(sites.itertuples(), callers):
        if pd.notna(site.file) and pd.notna(site.line):
            label = f"{os.path.basename(site.file)}:{site.line}"
        elif pd.notna(site.module):
            label = f"{os.path.basename(site.module)}+{site.address}"
        else:
            label = site.address
        label = f"{site.function} {label}" if pd.notna(site.function) else label
        labels.append(f"{label} <- {labels[caller]}" if caller >= 0 else label)
    return labels


def _sites(file: Columns) -> pd.DataFrame:
    modules = pd.Series(file.text("modules/path"), dtype=object)
    lines = file.numbers("sites/line")
    sites = pd.DataFrame(
        {
            "function": [text or None for text in file.text("sites/function")],
            "file": [text or None for text in file.text("sites/file")],
            "line": with_gaps(lines, lines == 0),
            "module": modules.reindex(file.raw("sites/module")).to_numpy(),
            "address": [hex(offset) for offset in file.raw("sites/offset")],
        }
    )
    sites.insert(0, "site", _site_labels(sites, file.raw("sites/caller")))
    return sites


def nodes(file: Columns) -> pd.DataFrame:
    parents, names = file.raw("nodes/parent"), file.text("nodes/name")
    depths, paths = _paths(parents.tolist(), names)
    columns = {
        "parent": with_gaps(parents, parents < 0),
        "depth": depths,
        "kind": file.text("nodes/kind"),
        "in_tree": file.raw("nodes/in_tree"),
        "name": names,
        "path": paths,
        **_sites(file).reindex(file.raw("nodes/site")).reset_index(drop=True),
        "number": file.numbers("nodes/number"),
        "ranks_present": file.numbers("nodes/ranks_present"),
    }
    unvisited = file.raw("nodes/visit/count") == 0
    for name in ("mean", "min", "max", "stddev"):
        columns[f"visit_{name}"] = with_gaps(file.numbers(f"nodes/visit/{name}"), unvisited)
    endings = ["", *(f"_{name}" for name in STATISTICS)]
    for metric in metrics(file):
        stem, group = (
            _free_name(metric.name, columns, endings),
            f"nodes/metric/{metric.key}",
        )
        columns[stem] = file.sums(group, metric.unit) if metric.measured else np.nan
        for name in STATISTICS:
            values = file.numbers(f"{group}/{name}") if metric.measured else np.nan
            columns[f"{stem}_{name}"] = values
    return pd.DataFrame(columns).rename_axis("node")


def ranks(file: Columns) -> pd.DataFrame:
    columns: dict[str, object] = {"host": file.text("ranks/host")}
    columns |= {name: file.raw(f"ranks/{name}") for name in ("pid", "finished", "has_rows")}
    columns |= {name: file.numbers(f"ranks/total/{name}") for name in file.text("totals/name")}
    table = pd.DataFrame(columns, index=pd.Index(file.raw("ranks/id"), name="rank"))
    return table.replace({"core_wait_time": 0.0}, np.nan)  # the file's mark for no value


def _runs(file: Columns, chosen: Array) -> list[slice]:
    """The rows of the chosen ranks. Neighbours are joined, since each read unpacks a chunk."""
    runs: list[slice] = []
    counts = file.raw("ranks/row_count")[chosen].tolist()
    for first, count in zip(file.raw("ranks/first_row")[chosen].tolist(), counts):
        start = runs.pop().start if runs and runs[-1].stop == first else first
        runs.append(slice(start, first + count))
    return runs or [slice(0, 0)]


def rank_values(
    file: Columns, chosen: Array, wanted: list[Metric], visits: bool = True
) -> pd.DataFrame:
    """`chosen` has a flag for each rank."""
    runs = [WHOLE] if chosen.all() else _runs(file, chosen)

    def rows(name: str) -> Array:
        return np.concatenate([file.raw(f"rows/{name}", run) for run in runs])

    columns = {"rank": rows("rank"), "node": rows("node")}
    for name in ("visit_min", "visit_max", "visit_stddev") if visits else ():
        columns[name] = in_unit(rows(name), "nanoseconds")
    counts = file.raw("ranks/row_count")[chosen]
    for metric in wanted:
        missing = np.repeat(~file.raw(f"ranks/measured/{metric.key}")[chosen], counts)
        values = rows(f"metric/{metric.key}")
        values[missing] = 0
        values = in_unit(values, metric.unit)
        columns[_free_name(metric.name, columns)] = (
            with_gaps(values, missing) if missing.any() else values
        )
    return pd.DataFrame(columns).set_index(["rank", "node"])


def per_rank(file: Columns, chosen: Array, metric: Metric) -> pd.DataFrame:
    ids = file.raw("ranks/id")[chosen]
    measured = file.raw(f"ranks/measured/{metric.key}")[chosen]
    usable = chosen.copy()
    usable[chosen] = measured
    values = rank_values(file, usable, [metric], visits=False).iloc[:, 0]
    grid = np.zeros((len(file.raw("nodes/parent")), len(ids)), values.dtype)
    places = np.searchsorted(ids, values.index.get_level_values("rank"))
    grid[values.index.get_level_values("node"), places] = values
    table = pd.DataFrame(grid, columns=ids).rename_axis(index="node", columns="rank")
    for rank in ids[~measured]:
        table[rank] = np.nan
    return table


def messages(file: Columns) -> pd.DataFrame:
    sources = {"sender": "from", "receiver": "to", "count": "count", "bytes": "bytes"}
    return pd.DataFrame({name: file.numbers(f"messages/{key}") for name, key in sources.items()})


def message_sizes(file: Columns) -> pd.DataFrame:
    classes = file.numbers("message_sizes/size_class")
    return pd.DataFrame(
        {
            "node": file.raw("message_sizes/node"),
            "min_bytes": 2**classes // 2,
            "max_bytes": with_gaps(2**classes - 1, classes == LAST_SIZE_CLASS),
            "count": file.numbers("message_sizes/count"),
        }
    )


def positions(file: Columns) -> pd.DataFrame:
    names = ("rank", "thread", "node", "in_call", "peer", "tag")
    columns = {name: file.numbers(f"positions/{name}") for name in names}
    columns["node"] = with_gaps(columns["node"], columns["node"] < 0)
    return pd.DataFrame(columns | {"seconds": file.numbers("positions/elapsed")})


def facts(file: Columns, scope: str) -> dict[str, str | int | float]:
    values = {
        name: file.raw(f"metadata/{name}").tolist() for name in ("integer", "unsigned", "real")
    }
    values["text"] = file.text("metadata/text")
    entries = zip(*(file.text(f"metadata/{name}") for name in ("scope", "key", "type")))
    return {
        key: values[kind][index]
        for index, (found, key, kind) in enumerate(entries)
        if found == scope and kind in values
    }
