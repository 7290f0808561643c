"""profile.h5 is what docs/file-format.md says, for h5py and for later versions."""

import fcntl
import re

import h5py
import pytest
from harness import ROOT
from reading import by_layout
from reading.by_layout import node


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: getattr(item, "dtype", None)}))
    return {name: "S" if kind.kind == "S" else kind.str for name, kind in found.items() if kind}


def test_names_and_types_are_the_fixed_ones(uneven, job):
    expected = datasets(by_layout.write(job.folder / "plain.h5", [node("main")]))
    assert expected.items() <= datasets(uneven).items()


def test_every_column_is_documented(uneven):
    words = set(
        re.findall(
            r"\w+", " ".join(re.findall("`.*?`", (ROOT / "docs/file-format.md").read_text()))
        )
    )
    with h5py.File(uneven) as file:
        names = {*file.attrs, *(word for name in datasets(uneven) for word in name.split("/"))}
    assert names - words == set()


def test_columns_are_compressed_with_built_in_filters(uneven):
    with h5py.File(uneven) as file:
        columns = [file[name] for name in datasets(uneven)]
        assert {item.ndim for item in columns} == {1}
        long = {(item.compression, item.fletcher32) for item in columns if item.nbytes > 256}
        short = {item.id.get_create_plist().get_layout() for item in columns if item.nbytes <= 256}
        assert (long, short) == ({("gzip", True)}, {h5py.h5d.COMPACT})
        assert file["rows/metric/time"].attrs["unit"] == "nanoseconds"
        assert file["nodes/metric/bytes_sent/max"].attrs["unit"] == "bytes"


def test_h5py_reads_exact_values(uneven):
    with h5py.File(uneven) as file:
        assert [file.attrs[name] for name in ("format_version", "complete", "job_size")] == [
            1,
            True,
            3,
        ]
        names = list(file["nodes/name"].asstr())
        step, refine, send = map(names.index, ["step", "refine", "MPI_Sendrecv"])
        assert file["nodes/parent"][refine] == step
        assert file["nodes/ranks_present"][refine] == 1
        spread = {name: column[step] for name, column in file["nodes/metric/calls"].items()}
        assert spread.pop("stddev") == pytest.approx((2 / 3) ** 0.5)
        assert spread == dict(sum=6, sum_high=0, min=1, max=3, mean=2, min_rank=0, max_rank=2)
        nodes = file["rows/node"][:]
        assert list(file["rows/rank"][nodes == refine]) == [2]
        assert list(file["rows/metric/bytes_sent"][nodes == send]) == [100, 200, 300]
        messages = zip(*(file["messages"][name] for name in ("from", "to", "count", "bytes")))
        assert list(messages) == [(0, 1, 1, 100), (1, 2, 1, 200), (2, 0, 1, 300)]


def test_a_file_written_from_the_documentation_is_read(job, solver):
    profile = job.profile(solver)
    assert profile.per_rank("main/solve/MPI_Send", "bytes_sent") == [2**53 + 1, 2000]
    assert profile.per_rank("main/refine", "time") == [0, 3]
    assert profile.nodes("main")[0]["metrics"]["cycles"]["per_rank"] == [900, None]


def test_what_a_later_version_adds_is_tolerated(job):
    nodes = [
        node("x", kind=kind, later=[1, 2])
        for kind in ("region", "future", "far future", "future row")
    ]
    path = by_layout.write(job.folder / "later.h5", nodes + [node("inside", 1, calls=[3, 4])])
    with h5py.File(path, "r+") as file:
        file["nodes/colour"] = file["new/table"] = [1, 2]
        file.attrs["new"] = "attribute"
        file["metrics/unit"][-1] = b"joules"
        file["metadata/type"][0] = b"list"
        file["totals/name"][-1] = b"energy"
    profile = job.profile(path)
    assert [entry["kind"] for entry in profile.nodes("x")] == ["region", "other", "other"]
    assert profile.per_rank("x/inside") == [3, 4]
    assert "later" not in profile["metrics"]


def test_no_lock_is_needed(job, solver, pmpiprof):
    with solver.open() as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert job.profile(solver)["ranks"] == 2
        assert pmpiprof.read(solver).job_size == 2


def test_a_summary_reads_no_rows(job, solver):
    with h5py.File(solver, "r+") as file:
        del file["rows"]
    job.report("summary", solver)
    assert "solver.h5 is damaged: /rows/" in job.report("export", solver, status=2).stderr
