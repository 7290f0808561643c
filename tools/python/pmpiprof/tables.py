"""The tables of the whole job. Their columns are those of `h5-report query`."""

from __future__ import annotations

import numpy as np
import pandas as pd

from . import first_release
from .columns import SCHEMA, Array, Columns, with_gaps
from .metrics import Metric, add_columns, read_metrics, sql_stems

STATISTICS = ("min", "max", "mean", "stddev", "min_rank", "max_rank")
PATH_DEPTH: int = SCHEMA["path_depth"]


def _paths(parents: list[int], names: list[str]) -> tuple[list[int], list[str]]:
    """The file holds no paths, which would take up to PATH_DEPTH times the room of the names."""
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
    if file.has("sites/label"):
        sites.insert(0, "site", file.text("sites/label"))
    else:
        sites.insert(0, "site", first_release.site_labels(sites, file.raw("sites/caller")))
    return sites


def _spread(file: Columns, metric: Metric) -> list[object]:
    if not metric.measured:
        return [np.nan] * (1 + len(STATISTICS))
    group = f"nodes/metric/{metric.key}"
    return [
        file.sums(group, metric.unit),
        *(file.numbers(f"{group}/{name}") for name in STATISTICS),
    ]


def _wholes(file: Columns) -> Array:
    if file.has("nodes/part_of"):
        return file.raw("nodes/part_of")
    return np.full_like(file.raw("nodes/parent"), -1)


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
    wholes = _wholes(file)
    columns["part_of"] = with_gaps(wholes, wholes < 0)
    endings = ["", *(f"_{name}" for name in STATISTICS)]
    values = {metric.name: _spread(file, metric) for metric in read_metrics(file)}
    add_columns(
        columns, values, endings, sql_stems(file, "node_column", ["node", *columns], endings)
    )
    return pd.DataFrame(columns).rename_axis("node")


def callers(file: Columns) -> pd.DataFrame:
    firsts, outer = file.raw("nodes/site").tolist(), file.raw("sites/caller").tolist()
    frames = []
    for node in np.flatnonzero(_wholes(file) >= 0).tolist():
        level, site = 1, firsts[node]
        while site >= 0:
            frames.append((node, level, site))
            level, site = level + 1, outer[site] if outer[site] < site else -1
    places = pd.DataFrame(frames, columns=["node", "level", "site"], dtype=np.int64)
    sites = _sites(file).drop(columns="site").reindex(places.pop("site"))
    return pd.concat([places, sites.reset_index(drop=True)], axis="columns")


def message_sizes(file: Columns) -> pd.DataFrame:
    classes = file.numbers("message_sizes/size_class")
    return pd.DataFrame(
        {
            "node": file.raw("message_sizes/node"),
            "min_bytes": 2**classes // 2,
            "max_bytes": with_gaps(2**classes - 1, classes == SCHEMA["size_classes"] - 1),
            "count": file.numbers("message_sizes/count"),
        }
    )


def inlined(file: Columns) -> pd.DataFrame:
    rows = []
    if file.has("inlined"):
        functions, files = file.text("inlined/function"), file.text("inlined/call_file")
        lines, modules = file.raw("inlined/call_line").tolist(), file.text("modules/path")
        names = ("module", "offset", "first_inlined", "inlined_count")
        # Sites that differ only in their callers share their entries.
        sites = dict.fromkeys(zip(*(file.raw(f"sites/{name}").tolist() for name in names)))
        rows = [
            (modules[module], hex(offset), i - first, functions[i], files[i], lines[i])
            for module, offset, first, count in sites
            for i in range(first, first + count)
        ]
    known = [(*row[:3], *(value or None for value in row[3:])) for row in rows]
    headings = ["module", "address", "level", "function", "call_file", "call_line"]
    return pd.DataFrame(known, columns=headings).astype({"level": int, "call_line": "Int64"})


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
