"""The tables in which each rank has entries of its own. schema.json describes them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .columns import SCHEMA, WHOLE, Array, Columns, in_unit, with_gaps
from .metrics import Metric, add_columns, sql_stems

TABLES: dict[str, Any] = SCHEMA["tables"]


class Entries:
    """Some ranks' part of one table. `chosen` has a flag for each rank."""

    def __init__(self, file: Columns, name: str, chosen: Array) -> None:
        self.file, self.name, self.layout = file, name, TABLES[name]
        # A file has no timeline unless it was traced, and no table that is newer than itself.
        in_timeline = self.layout.get("heads", name) == "timelines"
        self.exists = "traced_count" in file.attributes or not in_timeline
        if "is_new" in self.layout:
            self.exists = file.has(name)
        firsts, self.counts = np.flatnonzero(chosen), np.ones(chosen.sum(), int)
        if "heads" in self.layout and self.exists:
            firsts = file.raw(f"{self.layout['heads']}/{self.layout['first']}")[chosen]
            self.counts = file.raw(f"{self.layout['heads']}/{self.layout['count']}")[chosen]
        elif "heads" in self.layout:
            self.counts *= 0
        self.runs = [WHOLE] if chosen.all() else _runs(firsts, self.counts)

    def raw(self, name: str) -> Array:
        return np.concatenate([self.file.raw(f"{self.name}/{name}", run) for run in self.runs])

    def stored(self, heading: str) -> Array:
        field = self.layout["columns"][heading]
        is_absent = "is_new" in field and not self.file.has(f"{self.name}/{field['name']}")
        if is_absent or not self.exists:
            none = -1 if "has_gaps" in field else 0
            return np.full(self.counts.sum(), none, field["type"].replace("flag", "bool"))
        return self.raw(field["name"])

    def column(self, heading: str) -> Array | pd.Series:
        field = self.layout["columns"][heading]
        if field["type"] == "text":
            texts = list(self.raw(field["name"])) if self.exists else []
            return pd.Series(
                [text.decode(errors="replace") or None for text in texts], dtype=object
            )
        stored = self.stored(heading)
        if "is_optional" in field:
            missing = stored == np.iinfo(np.uint64).max
            stored[missing] = 0
            return with_gaps(in_unit(stored, field.get("unit", "")), missing)
        values = in_unit(stored, field.get("unit", ""))
        if "known_if" in field:
            return with_gaps(values, self.stored(field["known_if"]) == 0)
        return with_gaps(values, values < 0) if "has_gaps" in field else values

    def columns(self, headings: Iterable[str] | None = None) -> dict[str, object]:
        return {heading: self.column(heading) for heading in headings or self.layout["columns"]}


def _runs(firsts: Array, counts: Array) -> list[slice]:
    """Neighbours are joined, since each read unpacks a chunk."""
    runs: list[slice] = []
    for first, count in zip(firsts.tolist(), counts.tolist()):
        start = runs.pop().start if runs and runs[-1].stop == first else first
        runs.append(slice(start, first + count))
    return runs or [slice(0, 0)]


def table(file: Columns, name: str, chosen: Array) -> pd.DataFrame:
    entries = Entries(file, name, chosen)
    frame = pd.DataFrame(entries.columns())
    if "heads" not in entries.layout:
        frame.insert(0, "rank", np.repeat(file.raw("ranks/id")[chosen], entries.counts))
    if "number" in entries.layout:
        frame.insert(1, entries.layout["number"], frame.groupby(frame.columns[0]).cumcount())
    return frame


def _head_column(file: Columns, field: dict[str, Any]) -> object:
    path = f"ranks/{field['name']}"
    if field["type"] != "text":
        return file.raw(path)
    if "is_new" not in field:
        return file.text(path)
    return [text or None for text in file.text(path)] if file.has(path) else None


def ranks(file: Columns) -> pd.DataFrame:
    fields = TABLES["ranks"]["columns"]
    columns = {heading: _head_column(file, field) for heading, field in fields.items()}
    columns |= {name: file.numbers(f"ranks/total/{name}") for name in file.text("totals/name")}
    columns |= {name: np.nan for name in SCHEMA["totals"] if name not in columns}
    frame = pd.DataFrame(columns).set_index("rank")
    # Zero is the file's mark for no value.
    return frame.replace({"core_wait_time": 0.0, "peak_resident": 0}, np.nan)


def _values(rows: Entries, chosen: Array, metric: Metric) -> Array | pd.Series:
    missing = np.repeat(~rows.file.raw(f"ranks/measured/{metric.key}")[chosen], rows.counts)
    values = rows.raw(f"metric/{metric.key}")
    values[missing] = 0
    values = in_unit(values, metric.unit)
    return with_gaps(values, missing) if missing.any() else values


def rank_values(
    file: Columns, chosen: Array, wanted: list[Metric], visits: bool = True
) -> pd.DataFrame:
    rows = Entries(file, "rows", chosen)
    columns = rows.columns(None if visits else ("rank", "node"))
    values = {metric.name: [_values(rows, chosen, metric)] for metric in wanted}
    add_columns(columns, values, [""], sql_stems(file, "rank_column", rows.layout["columns"], [""]))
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
    frame = pd.DataFrame(grid, columns=ids).rename_axis(index="node", columns="rank")
    for rank in ids[~measured]:
        frame[rank] = np.nan
    return frame
