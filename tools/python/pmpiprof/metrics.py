"""A profile's metrics, and the names of their columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from . import first_release
from .columns import Columns


class Metric(NamedTuple):
    name: str
    key: str
    unit: str
    measured: bool


def read_metrics(file: Columns) -> list[Metric]:
    names, keys, units = (file.text(f"metrics/{column}") for column in ("name", "key", "unit"))
    return list(map(Metric, names, keys, units, file.raw("metrics/rank_count") > 0))


def sql_stems(
    file: Columns, stored_as: str, columns: Collection[str], endings: Sequence[str]
) -> dict[str, str]:
    """By metric, the start of its columns' names in SQL, where they follow `columns`."""
    names = file.text("metrics/name")
    if file.has(f"metrics/{stored_as}"):
        return dict(zip(names, file.text(f"metrics/{stored_as}")))
    return dict(zip(names, first_release.stems(names, ["run", *columns], endings, as_sql=True)))


def add_columns(
    columns: dict[str, object],
    values: Mapping[str, Sequence[object]],
    endings: Sequence[str],
    stems: Mapping[str, str],
) -> None:
    """Adds a metric's column for each ending, by the name that scripts have used and by SQL's."""
    usual = first_release.stems(values, columns, endings, as_sql=False)
    for stem, metric in [*zip(usual, values), *((stems[name], name) for name in values)]:
        for ending, column in zip(endings, values[metric]):
            columns.setdefault(stem + ending, column)
