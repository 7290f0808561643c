"""Calls to another runtime than MPI, and visits on a device's clock. See devices.c."""

import json
import re

import h5py
import pytest
from harness import ROOT
from timelines import Timeline

SECOND = 10**9
STENCIL, COPY = "step/launch/stencil", "step/launch/copy to host"
CALLS = {"step/launch": 4, "first": 2, "second": 1, "exchange": 1, "synchronize": 1}
FIRST_TRACK = 1_000_000


@pytest.fixture(scope="module")
def program(build):
    """Not CMake's copy of it: under TSan only the harness links in the right order."""
    return build.compile_with_device("recorder/devices.c")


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


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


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
    assert [classes[name] for name in names] == ["nonblocking launch", "wait", "", "collective"]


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
    on_device = {path: kind for path, kind in kinds.items() if kind.startswith("device")}
    assert on_device == {COPY: "device_copy", STENCIL: "device"}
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
    runs = int(sum(file["ranks/total/run_time"]))
    assert 0 < launches < runs
    assert sums(file, "self_time", "launch") == sums(file, "main_time", "launch") == launches
    assert sums(file, "self_time", "step") == sums(file, "time", "step") - launches
    assert sums(file, "self_time", "later") == sums(file, "time", "later") < runs


def test_each_stream_has_a_track(file, shared_job):
    found = device_events(file)
    for rank in 0, 1:
        assert [(name, track, length) for name, track, _, length in found[rank]] == [
            ("stencil", 0, (rank + 1) * SECOND),
            ("copy to host", 1, SECOND + 1),
            ("stencil", 0, (rank + 1) * 2 * SECOND),
            ("stencil", 0, (rank + 1) * 3 * SECOND),
        ]
        # Dates are stretched by the drift against rank 0's clock, which is at most 0.1%.
        starts = [start for _, _, start, _ in found[rank]]
        assert starts == pytest.approx([0, 5, 10 * SECOND, 20 * SECOND], rel=0.001, abs=1)
    timeline = Timeline(shared_job).check()
    for stream in 0, 7:
        assert timeline.track_names("thread").count(f"Pretend device 3, stream {stream}") == 2
    for rank in 0, 1:
        names = "step", "stencil", "copy to host"
        tracks = [timeline.named(name, rank)[0]["tid"] for name in names]
        assert len(set(tracks)) == 3
        (step,) = timeline.named("step", rank)
        first = min(entry["start"] for entry in timeline.named("stencil", rank))
        assert step["start"] - SECOND // 20 < first < step["end"] + SECOND // 20


def test_copies_have_their_bytes_until_the_timeline_is_full(program, job):
    job.mpirun(2, program, "many_copies", PMPIPROF_TRACE="on", PMPIPROF_TRACE_MEMORY=1)
    with h5py.File(job.folder / "out/profile.h5") as file:
        events = file["events/rank"][:][file["events/thread"][:] >= FIRST_TRACK].tolist()
        ranks, sizes = file["payloads/rank"][:], file["payloads/bytes_sent"][:]
        dropped = file["timelines/dropped_events"][:]
    cut = []
    for rank in 0, 1:
        copies, own = events.count(rank) - rank, sizes[ranks == rank].tolist()
        assert 10000 < copies < 30000 <= copies + dropped[rank]
        assert own == list(range(1, len(own) + 1))
        cut.append(copies - len(own))
    assert sorted(cut) == [0, 1]


def test_device_visits_survive_a_kill(program, job):
    job.mpirun(1, program, "killed", status=None, PMPIPROF_TRACE="on")
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    assert (profile.per_rank(STENCIL), profile.per_rank(STENCIL, "time")) == ([3], [6])
    assert columns(profile["devices"], "busy_time") == [(0,), (6.000000006,)]
    with h5py.File(job.folder / "out/profile.h5") as file:
        starts = [start for _, _, start, _ in device_events(file)[0]]
    assert starts == [0, 5, 10 * SECOND, 20 * SECOND]


def test_past_the_limit_a_device_visit_counts_without_its_time(program, job):
    job.mpirun(1, program, "whole", PMPIPROF_MAX_NODES=10)
    profile = job.profile()
    assert "device" not in {node["kind"] for node in profile["nodes"]}
    assert profile.per_rank("overflow", "time") < [profile["rank_details"][0]["run_time"]]
    assert sum(sum(node["metrics"]["calls"]["per_rank"]) for node in profile["nodes"]) == 21
    assert columns(profile["streams"], "kernel_time", "bytes_copied") == [(6, 0), (0, 4096)]


def test_a_rank_lists_the_devices_that_it_sees_and_its_streams(profile, file):
    idle, used = ("Pretend", 0, "Idle model", None), ("Pretend", 3, 'Model "X"', "GPU-0123")
    devices = profile["devices"]
    assert columns(devices, "runtime", "ordinal", "name", "identity") == [idle, used] * 2
    # The copy runs 6 ns past the first kernel on rank 0, and lies inside it on rank 1.
    assert columns(devices, "rank", "busy_time", "kernel_time", "copy_time", "span") == [
        (0, 0, 0, 0, 0),
        (0, 6.000000006, 6, 1.000000001, 23),
        (1, 0, 0, 0, 0),
        (1, 12, 12, 1.000000001, 26),
    ]
    names = "device", "id", "kernels", "kernel_time", "copies", "copy_time", "bytes_copied"
    copies = 1, 7, 0, 0, 1, 1.000000001, 4096
    assert columns(profile["streams"], *names) == [
        (1, 0, 3, 6, 0, 0, 0),
        copies,
        (1, 0, 3, 12, 0, 0, 0),
        copies,
    ]
    assert dict(zip(file["nodes/name"].asstr(), file["nodes/number"]))["copy to host"] == 2


@pytest.mark.unsanitized("it is about Python")
def test_sql_and_pandas_have_the_tables_of_the_json(profile, shared_job):
    script = "import pmpiprof, sys; table = pmpiprof.read('out').table(sys.argv[1]);"
    script += "print(table.to_json(orient='records', double_precision=15))"
    package = shared_job.build.library.parent / "python"
    for name in "devices", "streams", "device_losses":
        sql = shared_job.report("query", "-f", "json", f"SELECT * FROM {name}", "out")
        pandas = shared_job.run("/usr/bin/python3", "-c", script, name, PYTHONPATH=package)
        keys = list(profile[name][0])
        for result in sql, pandas:
            found = columns(json.loads(result.stdout), *keys)
            assert found == [pytest.approx(row, rel=1e-12) for row in columns(profile[name], *keys)]


@pytest.mark.threads
def test_a_call_knows_what_ran_during_it_whenever_that_is_reported(program, job):
    job.mpirun(1, program, "waits")
    profile = job.profile()
    for name, calls in ("reported after", 2), ("reported inside", 1), ("idle", 0):
        assert profile.per_rank(name, "kernel_wait") == [calls * 300 / 1e6]
        assert profile.per_rank(name, "device_wait") == [calls * 650 / 1e6]
    times = columns(profile["devices"], "busy_time", "kernel_time", "copy_time", "busy_error")
    assert times == [(1650e-6, 600e-6, 1200e-6, 0), (450e-6, 450e-6, 0, 0)]
    names = "device", "id", "kernels", "copies", "fills", "bytes_filled", "graphs"
    assert sorted(columns(profile["streams"], *names)) == [
        (0, 1, 3, 0, 0, 0, 0),
        (0, 2, 0, 3, 3, 192, 0),
        (0, 3, 3, 0, 0, 0, 0),
        (1, 1, 0, 0, 0, 0, 3),
    ]
    assert profile.per_rank("fill", "bytes_filled") == [192]
    assert profile.per_rank("graph", "time") == [450e-6]
    assert columns(profile["device_losses"], "dropped_records", "unmatched_time") == [(0, 0)]


def test_past_the_limits_of_streams_and_devices_no_work_is_lost(program, job):
    job.mpirun(1, program, "many_streams")
    profile = job.profile()
    expected = [(stream << 53, 1) for stream in range(1024)] + [(None, 10)]
    assert columns(profile["streams"], "id", "kernels") == expected
    assert (len(profile["devices"]), profile.per_rank("kernel")) == (64, [1035])
    assert profile["device_losses"][0]["dropped_records"] == 5
    warnings = sorted(profile["warnings"])
    assert len(warnings) == 2 and "lost records" in warnings[0] and "64 devices" in warnings[1]


def test_the_last_work_is_asked_for_and_only_its_part_in_the_run_is_busy_time(program, job):
    job.mpirun(1, program, "left_to_flush")
    profile = job.profile()
    assert profile.per_rank("launch/last", "time") == [2000]
    run = profile["rank_details"][0]["run_time"]
    assert 0.01 < profile["devices"][0]["busy_time"] == pytest.approx(run, abs=0.5)


@pytest.mark.parametrize("scenario", ["exits", "flushes_and_dies"])
def test_an_exit_and_a_flush_ask_for_the_work(program, job, scenario):
    job.mpirun(1, program, scenario, status=None)
    job.report("recover", "out")
    assert job.profile().per_rank("launch/last", "time") == [2000]


def kernel_stacks(job, kernel):
    """Its visits in the call tree, by the rows between the scenario's runner and itself."""
    text = job.report("export", "-f", "folded", "--metric", "calls", "out").stdout
    rows = re.findall(rf"^main;run_scenario;(.*);{re.escape(kernel)} (\d+)$", text, re.M)
    return {stack: int(count) for stack, count in rows}


def place(text):
    lines = (ROOT / "tests/recorder/devices.c").read_text().splitlines()
    return f"devices.c:{next(i for i, line in enumerate(lines, 1) if text in line)}"


def test_work_hangs_under_the_call_path_of_its_launch(program, job):
    job.mpirun(2, program, "paths", PMPIPROF_CHECK_PATHS="on")
    profile = job.profile()
    assert profile["warnings"] == []
    kernels = profile.nodes("launch/saxpy(float*)")
    assert sorted(node["metrics"]["time"]["per_rank"] for node in kernels) == [
        [2, 2],
        [3, 3],
        [7, 7],
    ]
    launch = f"launch at {place('the launch of a step')}"
    assert kernel_stacks(job, "saxpy(float*)") == {
        f"paths;solve;step;{launch}": 8,
        f"paths;step;{launch}": 2,
    }


def test_without_call_paths_a_launch_has_its_site(program, job):
    job.mpirun(1, program, "paths", PMPIPROF_CALL_PATHS="off")
    (launch,) = job.profile().nodes("launch")
    assert (launch["site"]["function"], launch["site"]["callers"]) == ("step", [])
    assert launch["metrics"]["calls"]["per_rank"] == [5]


def test_the_frames_of_a_runtime_in_the_program_are_left_out(program, job):
    job.mpirun(1, program, "stubs")
    assert kernel_stacks(job, "scale") == {
        f"stubs;cudaLaunchKernel at {place('through the stub')}": 1,
        f"stubs;cudaLaunchKernel at {place('/* inlined */')}": 1,
    }


def test_recursion_leaves_room_for_other_nodes(program, job):
    job.mpirun(1, program, "recursion", PMPIPROF_MAX_NODES=40)
    profile = job.profile()
    assert len(profile.nodes("launch")) == 11 and "overflow" not in profile.paths()
    assert profile.per_rank("launch/saxpy(float*)", "time") == [30]
    (warning,) = profile["warnings"]
    assert "more than 10 call paths" in warning


def test_the_reduction_folds_work_by_its_kind_and_keeps_its_time(program, job):
    job.mpirun(2, program, "unlike", PMPIPROF_MAX_NODES=20)
    profile = job.profile()
    for kind, seconds in ("device", 7), ("device_copy", 14):
        nodes = [node for node in profile["nodes"] if node["kind"] == kind]
        times = [node["metrics"]["time"]["per_rank"] for node in nodes]
        assert [sum(column) for column in zip(*times)] == [seconds, seconds]
    folded = {node["kind"] for node in profile.nodes("overflow")}
    assert folded == {"device", "device_copy"}
