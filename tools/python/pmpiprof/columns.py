"""The columns of profile.h5, as arrays. docs/file-format.md has the layout."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import ProfileError

FORMAT_VERSION = 1
WHOLE = slice(None)
SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_bytes())

Array = NDArray[Any]


def _find(path: Path) -> Path:
    if path.is_dir():
        if not (path / "profile.h5").exists():
            raise ProfileError(
                f"{path} has no profile.h5. If its job died, try: h5-report recover {path}"
            )
        path /= "profile.h5"
    if not path.is_file():
        cause = "it is not a regular file" if path.exists() else "there is no such file"
        raise ProfileError(f"cannot read {path}: {cause}")
    if path.stat().st_size == 0:
        raise ProfileError(f"{path} is empty")
    return path


def _open(path: Path) -> h5py.File:
    try:
        # Many cluster file systems have no locks, and a profile never changes.
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        if error.errno:
            raise ProfileError(f"cannot read {path}: {os.strerror(error.errno)}") from error
        if "signature not found" in str(error):
            raise ProfileError(f"{path} is not a profile: it is not an HDF5 file") from error
        cause = "cut short" if "truncated file" in str(error) else "damaged"
        raise ProfileError(f"{path} is {cause}: {error}") from error


def in_unit(values: Array, unit: str) -> Array:
    """Times become seconds. Counts become signed if they fit, so that a difference cannot wrap."""
    if unit == "nanoseconds":
        return values / 1e9
    if values.dtype.kind == "u" and values.max(initial=0) < np.uint64(2**63):
        return values.astype(np.int64)
    return values


def with_gaps(values: Array, missing: Array) -> pd.Series:
    """Marks values as missing. Integers stay exact, in a type of pandas that can have gaps."""
    if values.dtype.kind in "iu":
        return pd.Series(pd.arrays.IntegerArray(values, missing))
    return pd.Series(values).mask(missing)


class Columns:
    """An open file, of a version that this package reads."""

    def __init__(self, path: Path) -> None:
        self.path = _find(path)
        self._file = _open(self.path)
        with self.reading():
            self.attributes = dict(self._file.attrs)
            if "pmpiprof_version" not in self.attributes:
                raise ProfileError(
                    f"{self.path} is not a profile: it is the HDF5 file of another program"
                )
            version = self.attributes["format_version"]
            if version > FORMAT_VERSION:
                raise ProfileError(
                    f"{self.path} has format version {version}, and this package reads up to "
                    f"version {FORMAT_VERSION}. Use a newer pmpiprof"
                )

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns what goes wrong with a damaged file into a ProfileError."""
        if not self._file:
            raise ProfileError(f"{self.path} has been closed")
        try:
            yield
        except (OSError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise ProfileError(f"{self.path} is damaged: {error}") from error

    def has(self, name: str) -> bool:
        return name in self._file

    def raw(self, name: str, entries: slice = WHOLE) -> Array:
        return np.asarray(self._file[name][entries])

    def numbers(self, name: str, entries: slice = WHOLE) -> Array:
        return in_unit(self.raw(name, entries), self._file[name].attrs.get("unit", ""))

    def text(self, name: str) -> list[str]:
        return [entry.decode(errors="replace") for entry in self.raw(name)]

    def sums(self, group: str, unit: str) -> Array:
        low, high = self.raw(f"{group}/sum"), self.raw(f"{group}/sum_high")
        return in_unit(high * 2.0**64 + low if high.any() else low, unit)
