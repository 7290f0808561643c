"""pmpiprof, an MPI profiler. Importing the package loads neither pandas nor MPI."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from .errors import ProfileError
from .markers import (
    Interval,
    configure,
    counter_add,
    flush,
    is_active,
    loop,
    metadata_set,
    pause,
    paused,
    region,
    region_begin,
    region_end,
    resume,
)

if TYPE_CHECKING:
    import pandas as pd

    from .profile import Profile

__all__ = [
    "Interval",
    "ProfileError",
    "configure",
    "counter_add",
    "flush",
    "is_active",
    "loop",
    "metadata_set",
    "pause",
    "paused",
    "query",
    "read",
    "region",
    "region_begin",
    "region_end",
    "resume",
]


def read(path: str | os.PathLike[str]) -> Profile:
    """Opens an output folder, or a profile.h5. Raises ProfileError if it cannot be read."""
    from .profile import Profile

    return Profile(path)


def query(sql: str, *paths: str | os.PathLike[str]) -> pd.DataFrame:
    """Runs `h5-report query` over profiles or archives. Warns of each job that it skips."""
    from . import queries

    return queries.query(sql, [os.fspath(path) for path in paths])
