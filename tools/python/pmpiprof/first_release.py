"""Labels and names as the first release made them, whose files store neither.

Later files hold what `h5-report` would show, so nothing is ever added here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

import pandas as pd

from .columns import Array


def site_labels(sites: pd.DataFrame, callers: Array) -> list[str]:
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


def stems(
    names: Iterable[str], columns: Iterable[str], endings: Sequence[str], as_sql: bool
) -> list[str]:
    """The start of each metric's columns. That release spelled some differently in SQL."""

    def key(name: str) -> bytes:
        return name.encode().lower() if as_sql else name.encode()

    taken = {key(name) for name in columns}
    found = []
    for name in names:
        while any(key(name + ending) in taken for ending in endings):
            name = f"metric_{name}"
        taken |= {key(name + ending) for ending in endings}
        found.append(name)
    return found
