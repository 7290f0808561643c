"""A profile as pandas tables. Times are in seconds."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from . import queries, rank_tables, tables
from .columns import Array, Columns
from .metrics import Metric, read_metrics

Result = TypeVar("Result")
RANK_TABLES = [name for name in rank_tables.TABLES if name not in ("ranks", "rows")]


class Profile:
    """Each table is read when it is first used, so the file stays open until close()."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = Columns(Path(path))
        self.path = self._file.path
        self._absolute_path = str(self.path.absolute())
        with self._file.reading():
            self.complete = bool(self._file.attributes["complete"])
            self.job_size = int(self._file.attributes["job_size"])
            self.run = tables.facts(self._file, "run")
            self.settings = tables.facts(self._file, "setting")
            self.metadata = tables.facts(self._file, "program")
            self.warnings = self._file.text("warnings/text")
            self._metrics = {metric.name: metric for metric in read_metrics(self._file)}
            stated = self._file.has("metrics/rule")
            self.rules = dict(zip(self._metrics, self._file.text("metrics/rule") if stated else ()))
        self.units = {
            name: metric.unit.removeprefix("nano") for name, metric in self._metrics.items()
        }

    def __repr__(self) -> str:
        return f"pmpiprof.read({str(self.path)!r})"

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """One row per node, with each metric's sum and spread over ranks."""
        return self._build(tables.nodes)

    @cached_property
    def callers(self) -> pd.DataFrame:
        """The frames of each call path. The innermost is at level 1."""
        return self._build(tables.callers)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """One row per rank, with its host and totals."""
        return self._build(rank_tables.ranks)

    @cached_property
    def message_sizes(self) -> pd.DataFrame:
        """How many messages each node had in each range of sizes, over all ranks."""
        return self._build(tables.message_sizes)

    @cached_property
    def inlined(self) -> pd.DataFrame:
        """The functions that were inlined around each module and address, innermost first."""
        return self._build(tables.inlined)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What to fix, as the summary lists it. It needs h5-report."""
        found = queries.query("SELECT * FROM findings", [self._absolute_path]).drop(columns="run")
        flags = dict.fromkeys(["is_main", "gain_is_bound", "certain", "reliable"], bool)
        return found.astype(flags).set_index("finding")

    @cached_property
    def efficiency(self) -> pd.Series:
        """The efficiencies by name, with NaN for those that are not known. It needs h5-report."""
        run = queries.query("SELECT * FROM runs", [self._absolute_path]).iloc[0]
        figures = run.filter(regex="_efficiency$").astype(float)
        return figures.rename(lambda name: name.removesuffix("_efficiency")).rename("efficiency")

    def table(self, name: str, ranks: int | Iterable[int] | None = None) -> pd.DataFrame:
        """One of RANK_TABLES, such as "events". Reads only the ranks that are asked for."""
        if name not in RANK_TABLES:
            raise KeyError(f"there is no table {name}: there are {', '.join(RANK_TABLES)}")
        chosen = self._choose(ranks)
        with self._file.reading():
            return rank_tables.table(self._file, name, chosen)

    def rank_values(
        self,
        metrics: str | Iterable[str] | None = None,
        ranks: int | Iterable[int] | None = None,
    ) -> pd.DataFrame:
        """One row for each rank and node that it reached. Reads only what is asked for."""
        names = [metrics] if isinstance(metrics, str) else metrics
        wanted = [self._metric(name) for name in (self._metrics if names is None else names)]
        chosen = self._choose(ranks)
        with self._file.reading():
            return rank_tables.rank_values(self._file, chosen, wanted, visits=metrics is None)

    def per_rank(self, metric: str, ranks: int | Iterable[int] | None = None) -> pd.DataFrame:
        """Nodes by ranks. A node that a rank never reached is 0; what was not measured is NaN."""
        wanted, chosen = self._metric(metric), self._choose(ranks)
        with self._file.reading():
            return rank_tables.per_rank(self._file, chosen, wanted)

    def _build(self, table: Callable[[Columns], Result]) -> Result:
        with self._file.reading():
            return table(self._file)

    def _metric(self, name: str) -> Metric:
        if name not in self._metrics:
            raise KeyError(f"{self.path} has no metric {name}: it has {', '.join(self._metrics)}")
        return self._metrics[name]

    def _choose(self, ranks: int | Iterable[int] | None) -> Array:
        ids = self.ranks.index
        wanted = ids if ranks is None else list(ranks) if isinstance(ranks, Iterable) else [ranks]
        absent = np.setdiff1d(wanted, ids)
        if len(absent):
            raise KeyError(f"{self.path} has no rank {absent[0]}")
        return np.isin(ids, wanted)


def _add_member(name: str) -> None:
    def read(profile: Profile) -> pd.DataFrame:
        """The table of this name, with all ranks."""
        return profile.table(name)

    member = cached_property(read)
    member.__set_name__(Profile, name)
    setattr(Profile, name, member)


for _name in RANK_TABLES:
    _add_member(_name)
