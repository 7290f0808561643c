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
