"""What the tests of jobs with several writers share."""

import shutil

import h5py
import numpy
from job.lives import FINISHED, names

SHARES = "profile.spool.shares"


def program(job):
    return job.build.compile("reduce/many_rows.c", link=True)


def with_helper(job, script):
    """The variables for a job whose h5-report is this script. It finds the real one in $real."""
    moved = job.folder / "moved"
    (moved / "bin").mkdir(parents=True)
    (moved / "lib").mkdir()
    for library in job.build.library.parent.glob(f"{job.build.library.name}*"):
        shutil.copy(library, moved / "lib", follow_symlinks=False)
    helper = moved / "bin/h5-report"
    helper.write_text(f"#!/bin/sh\nreal={job.build.viewer}\ncd {job.folder}\n{script}\n")
    helper.chmod(0o755)
    return {"LD_LIBRARY_PATH": moved / "lib"}


def check_values(folder, ranks, regions, present=None):
    """Holds a profile of many_rows.c to what that did, as h5py reads it."""
    present = list(range(ranks)) if present is None else present
    with h5py.File(folder / "profile.h5", locking=False) as file:
        assert file.attrs["complete"] == (len(present) == ranks)
        assert list(file["ranks/id"]) == present
        labels = [name.decode() for name in file["nodes/name"][:]]
        is_region = file["nodes/kind"][:] == b"region"
        nodes, owners, calls = (file["rows"][name][:] for name in ("node", "rank", "metric/calls"))
        assert list(owners) == list(numpy.repeat(present, file["ranks/row_count"][:]))
        for rank, first, count in zip(present, file["ranks/first_row"], file["ranks/row_count"]):
            rows = slice(int(first), int(first + count))
            found = {labels[n]: c for n, c in zip(nodes[rows], calls[rows]) if is_region[n]}
            assert found == {f"r{k}": 1 + (rank + k) % 3 for k in range(regions + 37 * rank)}
        columns = (file["messages"][name][:] for name in ("from", "to", "bytes"))
        assert list(zip(*columns)) == [(n, (n + 1) % ranks, n + 1) for n in present]


def check_finished(job, ranks, regions):
    check_values(job.folder / "out", ranks, regions)
    assert names(job.folder / "out") == FINISHED and job.live_files() == []
    assert names(job.folder / "out/ranks") == sorted(f"rank-{n}.txt" for n in range(ranks))


def content(folder):
    """All that a reader can get from an output folder."""
    found = {}

    def add(name, item):
        found[name] = dict(item.attrs)
        if isinstance(item, h5py.Dataset):
            values = item[:]
            found[name] |= {"type": item.dtype, "values": values.tobytes()}

    with h5py.File(folder / "profile.h5", locking=False) as file:
        add("/", file)
        file.visititems(add)
    for path in folder.rglob("*"):
        if path.name != "profile.h5":
            found[str(path.relative_to(folder))] = path.is_file() and path.read_bytes()
    return found
