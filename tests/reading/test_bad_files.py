"""A file that cannot be read gets a message with its name and the cause."""

import os
import random

import h5py
import pytest
from reading.by_layout import change


def newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2


def without_names(path):
    with h5py.File(path, "r+") as file:
        del file["nodes/name"]


FAULTS = {
    "such file": lambda path: path.unlink(),
    "is empty": lambda path: path.write_bytes(b""),
    "is cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "not an HDF5 file": lambda path: path.write_text("rank,time\n" * 500),
    "not a regular file": lambda path: (path.unlink(), os.mkfifo(path)),
    "of another program": lambda path: h5py.File(path, "w").close(),
    "has format version 2": newer,
    "is damaged": without_names,
}


def refusal(job, path):
    message = job.report("export", path.name, status=2).stderr
    assert message.count("\n") == 1 and path.name in message
    return message


@pytest.mark.parametrize("cause", FAULTS)
def test_the_viewer_names_the_cause(job, solver, cause):
    FAULTS[cause](solver)
    assert cause in refusal(job, solver)


@pytest.mark.parametrize("cause", FAULTS)
def test_python_names_the_cause(pmpiprof, solver, cause):
    FAULTS[cause](solver)
    with pytest.raises(pmpiprof.ProfileError, match=f"solver.h5.*{cause}"):
        pmpiprof.read(solver).nodes


@pytest.mark.parametrize(
    "name, values, kind, cause",
    [
        ("nodes/parent", [-1, 1, 1, 0, -1], None, "nodes: entry 1"),
        ("nodes/parent", [-1, 0, 1, 0, 0], None, "nodes: entry 4"),
        ("nodes/parent", [-1, 0], None, "wrong length"),
        ("nodes/parent", [-1, 0, 1, 0, -1], "f4", "wrong type"),
        ("nodes/parent", [[-1, 0, 1, 0, -1]], None, "not one column"),
        ("nodes/name", ["main", "same", "send", "same", "world"], None, "nodes: entry 3"),
        ("nodes/site", [-1, -1, 2, -1, -1], None, "nodes: entry 2"),
        ("sites/caller", [0, 0], None, "sites: entry 0"),
        ("sites/module", [0, 1], None, "sites: entry 1"),
        ("message_sizes/size_class", [0, 1, 36], None, "message_sizes: entry 2"),
        ("nodes/metric/time/max_rank", [2] * 5, None, "time: entry 0"),
        ("nodes/metric/time/stddev", [float("nan")] * 5, None, "time: entry 0"),
        ("ranks/id", [1, 1], None, "ranks: entry 1"),
        ("ranks/row_count", [4, 2**32 - 1], None, "ranks: entry 1"),
        ("ranks/first_row", [0, 2**64 - 1], None, "too short"),
        ("rows/node", [0, 1, 1, 4, 0, 1, 2, 3, 4], None, "rows: entry 2"),
        ("rows/node", [0, 1, 2, 4, 0, 1, 2, 3, 5], None, "rows: entry 8"),
        ("messages/to", [1, 2], None, "messages: entry 1"),
        ("positions/node", [5], None, "positions: entry 0"),
        ("positions/peer", [-4], None, "positions: entry 0"),
    ],
)
def test_values_are_checked(job, solver, name, values, kind, cause):
    change(solver, name, values, kind)
    assert cause in refusal(job, solver)


def test_a_huge_length_allocates_nothing(job, solver):
    with h5py.File(solver, "r+") as file:
        del file["nodes/parent"]
        file.create_dataset("nodes/parent", (2**40,), "i4", chunks=(16,))
    assert "longer than the file can hold" in refusal(job, solver)


def test_no_other_file_is_opened(job, solver):
    with h5py.File(solver, "r+") as file:
        del file["nodes/parent"]
        file["nodes/parent"] = h5py.ExternalLink("other.h5", "/nodes/parent")
    assert "a link to another file" in refusal(job, solver)


def test_changed_bytes_never_give_other_numbers(job, uneven):
    sound, expected = uneven.read_bytes(), job.report("export", uneven).stdout
    path, chance, refused = job.folder / "changed.h5", random.Random(1), 0
    for _ in range(40):
        content = bytearray(sound)
        for _ in range(2):
            content[chance.randrange(len(content))] ^= chance.randrange(1, 256)
        path.write_bytes(content)
        result = job.report("export", path.name, status=None)
        assert result.returncode in (0, 2)
        assert path.name in result.stderr if result.returncode else result.stdout == expected
        refused += result.returncode == 2
    assert refused > 0
