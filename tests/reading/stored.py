"""Reads a stored profile with h5py and with SQL, to compare the two."""

import json

import h5py
from pytest import approx


def stored(path, group, dates=()):
    """The entries of a table, with times in seconds. The columns `dates` stay in nanoseconds."""

    def values(key, column):
        if column.dtype.kind in "SO":
            return list(column.asstr())
        in_time = column.attrs.get("unit") == "nanoseconds" and key not in dates
        return [value / 1e9 if in_time else value for value in column[:].tolist()]

    with h5py.File(path, locking=False) as file:
        columns = {
            key: values(key, item) for key, item in file[group].items() if hasattr(item, "dtype")
        }
    return [dict(zip(columns, entry)) for entry in zip(*columns.values())]


def query(job, path, table):
    return json.loads(job.report("query", "--format=json", f"SELECT * FROM {table}", path).stdout)


def assert_same(read, expected):
    """Only the rounding of nanoseconds to seconds may differ."""
    assert len(read) == len(expected) > 0
    for ours, theirs in zip(read, expected):
        assert {key: ours[key] for key in theirs} == approx(theirs, rel=1e-14, abs=0)
