"""Calls to another runtime than MPI, and visits on a device's clock. See devices.c."""

import h5py
import pytest
from timelines import Timeline

SECOND = 10**9
STENCIL, COPY = "step/launch/stencil", "step/launch/copy"
CALLS = {"step/launch": 4, "first": 2, "second": 1, "exchange": 1, "synchronize": 1}
FIRST_TRACK = 1_000_000


@pytest.fixture(scope="module")
def program(build):
    """Not CMake's copy of it: under TSan only the harness links in the right order."""
    lib = build.library.parent
    return build.compile(
        "recorder/devices.c", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lpmpiprof_pretend"
    )


@pytest.fixture(scope="module")
def profile(program, shared_job):
    shared_job.mpirun(2, program, "whole", PMPIPROF_TRACE="on")
    return shared_job.profile()


@pytest.fixture(scope="module")
def file(profile, shared_job):
    with h5py.File(shared_job.folder / "out/profile.h5") as opened:
        yield opened


def sums(file, metric, *names):
    """Over all ranks and all nodes of these names, in the file's whole nanoseconds."""
    column = zip(file["nodes/name"].asstr(), file[f"nodes/metric/{metric}/sum"])
    return sum(int(value) for name, value in column if name in names)


def device_events(file):
    """Each rank's, as (name, track, start, duration), from the start of its first."""
    names = file["nodes/name"].asstr()[:]
    columns = [file[f"events/{key}"][:].tolist() for key in ("node", "thread", "start", "duration")]
    found = {}
    for rank, node, thread, start, duration in zip(file["events/rank"], *columns):
        if thread >= FIRST_TRACK:
            found.setdefault(rank, []).append((start, names[node], thread - FIRST_TRACK, duration))
    return {
        rank: [(name, track, start - min(rows)[0], end) for start, name, track, end in sorted(rows)]
        for rank, rows in found.items()
    }


def test_calls_are_nodes_with_a_name_a_site_and_classes(profile, file):
    assert profile["warnings"] == []
    assert {node["path"] for node in profile["nodes"] if node["kind"] == "call"} == set(CALLS)
    for path, count in CALLS.items():
        assert profile.per_rank(path) == [count, count]
    assert profile.nodes("first")[0]["site"] == profile.nodes("second")[0]["site"]
    assert profile.nodes("first")[0]["site"]["file"].endswith("devices.c")
    classes = dict(zip(file["nodes/name"].asstr(), file["nodes/classes"].asstr()))
    names = "launch", "synchronize", "first", "MPI_Barrier"
    assert [classes[name] for name in names] == ["nonblocking", "wait", "", "collective"]


def test_a_call_is_no_mpi_call_and_no_mpi_time(file):
    assert file["ranks/total/mpi_calls"][:].tolist() == [6, 6]
    in_run = "MPI_Barrier", "MPI_Op_create", "MPI_Reduce_local", "MPI_Op_free"
    # Each of the ten rows and two totals is rounded to a nanosecond.
    assert abs(int(sum(file["ranks/total/mpi_time"])) - sums(file, "time", *in_run)) <= 6


def test_the_time_before_an_mpi_call_runs_through_other_calls(profile):
    waited = zip(
        profile.per_rank("MPI_Barrier", "time_before"), profile.per_rank("synchronize", "time")
    )
    assert all(before > inside >= 0.1 for before, inside in waited)
    assert profile.per_rank("synchronize", "time_before") == [0, 0]


def test_an_mpi_call_inside_a_call_is_its_child(profile):
    assert profile.per_rank("exchange/MPI_Barrier") == [1, 1]
    whole, inner = (profile.per_rank(path, "time") for path in ("exchange", "exchange/MPI_Barrier"))
    own = [a - b for a, b in zip(whole, inner)]
    assert profile.per_rank("exchange", "self_time") == pytest.approx(own, abs=1e-12)


@pytest.mark.threads
def test_device_visits_hang_under_their_launch_with_exact_times(profile):
    kinds = {node["path"]: node["kind"] for node in profile["nodes"]}
    assert [path for path, kind in sorted(kinds.items()) if kind == "device"] == [COPY, STENCIL]
    assert profile.per_rank(STENCIL) == [3, 3]
    assert profile.per_rank(STENCIL, "time") == profile.per_rank(STENCIL, "self_time") == [6, 12]
    assert profile.per_rank(STENCIL, "main_time") == [0, 0]
    visit = profile.nodes(STENCIL)[0]["visit"]
    assert (visit["min"], visit["mean"], visit["max"]) == (1, 3, 6)
    assert visit["stddev"] == pytest.approx((8 / 3) ** 0.5, rel=1e-9)
    assert profile.per_rank(COPY, "time") == [1.000000001, 1.000000001]
    assert profile.per_rank(COPY, "bytes_copied") == [4096, 4096]


def test_device_time_is_in_no_node_of_the_host(file):
    launches = sums(file, "time", "launch")
    assert 0 < launches < SECOND
    assert sums(file, "self_time", "launch") == sums(file, "main_time", "launch") == launches
    assert sums(file, "self_time", "step") == sums(file, "time", "step") - launches
    assert sums(file, "self_time", "later") == sums(file, "time", "later") < SECOND


def test_each_stream_has_a_track(file, shared_job):
    found = device_events(file)
    for rank in 0, 1:
        assert [(name, track, length) for name, track, _, length in found[rank]] == [
            ("stencil", 0, (rank + 1) * SECOND),
            ("copy", 7, SECOND + 1),
            ("stencil", 0, (rank + 1) * 2 * SECOND),
            ("stencil", 0, (rank + 1) * 3 * SECOND),
        ]
        # Dates are stretched by the drift against rank 0's clock, which is at most 0.1%.
        starts = [start for _, _, start, _ in found[rank]]
        assert starts == pytest.approx([0, 5, 10 * SECOND, 20 * SECOND], rel=0.001, abs=1)
    timeline = Timeline(shared_job).check()
    assert timeline.track_names("thread").count("Device track 7") == 2
    for rank in 0, 1:
        tracks = [timeline.named(name, rank)[0]["tid"] for name in ("step", "stencil", "copy")]
        assert len(set(tracks)) == 3
        (step,) = timeline.named("step", rank)
        first = min(entry["start"] for entry in timeline.named("stencil", rank))
        assert abs(first - step["start"]) < SECOND // 20


def test_device_visits_survive_a_kill(program, job):
    job.mpirun(1, program, "killed", status=None, PMPIPROF_TRACE="on")
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    assert (profile.per_rank(STENCIL), profile.per_rank(STENCIL, "time")) == ([3], [6])
    with h5py.File(job.folder / "out/profile.h5") as file:
        starts = [start for _, _, start, _ in device_events(file)[0]]
    assert starts == [0, 5, 10 * SECOND, 20 * SECOND]


def test_past_the_limit_a_device_visit_counts_without_its_time(program, job):
    job.mpirun(1, program, "whole", PMPIPROF_MAX_NODES=10)
    profile = job.profile()
    assert "device" not in {node["kind"] for node in profile["nodes"]}
    assert profile.per_rank("overflow", "time") < [1]
    assert sum(sum(node["metrics"]["calls"]["per_rank"]) for node in profile["nodes"]) == 21
