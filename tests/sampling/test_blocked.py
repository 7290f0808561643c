"""Samples of threads that are blocked."""

import pytest
from harness import Job
from pytest import approx

pytestmark = pytest.mark.alone("on a shared core, the watcher can look too late")

DATA = "it's <data>"


@pytest.fixture(
    scope="module", params=["-O0", "-O2", "-O2 -fno-omit-frame-pointer -fno-pie -no-pie"]
)
def blocked(request, build, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("blocked"))
    program = build.compile("sampling/blocked.c", *request.param.split(), link=True)
    job.mpirun(1, program, PMPIPROF_SAMPLE="on", PMPIPROF_SAMPLE_RATE=500)
    return job, job.profile()


def value(node, metric):
    return node["metrics"].get(metric, {"sum": 0})["sum"]


def heaviest(profile, prefix, kind, metric="blocked_time"):
    nodes = [n for n in profile["nodes"] if n["path"].startswith(prefix) and n["kind"] == kind]
    return max(nodes, key=lambda node: value(node, metric), default=None)


@pytest.mark.parametrize(
    "name, call, cause, file",
    [
        ("sleeps", "clock_nanosleep", "sleep", None),
        ("polls", "poll", "poll", None),
        ("reads_pipe", "read", "pipe", None),
        ("opens_fifo", "openat", "pipe", "fifo"),
        ("locks_file", "flock", "file_lock", DATA),
        ("opens_file", "openat", "file", DATA),
        ("awaits_child", "wait4", "child", None),
        ("joins", "futex", "lock", None),
    ],
)
def test_a_wait_has_its_stack_its_system_call_and_its_file(blocked, name, call, cause, file):
    job, profile = blocked
    node = heaviest(profile, f"{name}/main/", "system_call")
    assert f"/{name}/" in node["path"]
    assert (node["name"], node["cause"]) == (call, cause)
    assert 0.02 < value(node, "blocked_time") < profile.per_rank(name, "time")[0] + 0.02
    assert value(node, "main_frame_time") == value(node, "frame_time")
    leaf = heaviest(profile, node["path"], "sampled_file")
    assert (leaf and leaf["name"]) == (file and str(job.folder.resolve() / file))


def test_another_thread_counts_while_it_waits_for_a_file_and_not_while_it_idles(blocked):
    _, profile = blocked
    node = heaviest(profile, "joins/worker/opens_file/", "sampled_file")
    assert value(node, "blocked_time") > 0.02
    assert value(node, "main_frame_time") == 0
    assert not [n for n in profile["nodes"] if "idler" in n["path"] and value(n, "blocked_time")]


def test_a_frame_of_variable_size_is_unwound_past_stale_addresses(blocked):
    _, profile = blocked
    (node,) = [n for n in profile["nodes"] if n["name"] == "grows"]
    assert node["path"].startswith("has_large_frame/main/")
    assert node["path"].endswith("/has_large_frame/grows")
    assert "stale" not in node["path"]


def test_a_call_through_a_table_keeps_its_caller(blocked):
    _, profile = blocked
    paths = [n["path"] for n in profile["nodes"] if n["name"] == "in_table"]
    assert paths == ["uses_table/main/run/uses_table/in_table"]


def test_cpu_time_in_the_kernel_has_its_file_too(blocked):
    _, profile = blocked
    node = heaviest(profile, "writes/main/", "sampled_file", "sample_time")
    assert node["path"].endswith("/written") and "/pwrite64/" in node["path"]
    assert value(node, "sample_time") > 0.1


def test_frames_add_up_to_the_run(blocked):
    _, profile = blocked
    kinds = {node["id"]: node["kind"] for node in profile["nodes"]}
    frames = [node for node in profile["nodes"] if node["kind"] == "sample"]
    for node in frames:
        parts = value(node, "sample_time") + value(node, "blocked_time")
        assert value(node, "frame_time") == approx(parts, abs=1e-8)
    outermost = [node for node in frames if kinds.get(node["parent"]) != "sample"]
    totals = {name: total["sum"] for name, total in profile["rank_totals"].items() if total}
    seen = sum(value(node, "main_frame_time") for node in outermost) + totals["core_wait_time"]
    assert seen == approx(totals["run_time"], rel=0.15)
    assert not [path for path in profile.paths() if path.startswith("paused")]
    assert profile["warnings"] == []


def test_the_view_of_samples_shows_what_is_blocked(blocked):
    job, _ = blocked
    text = job.report("samples", "out").stdout
    assert text.split()[:4] == ["%", "time", "Time", "Blocked"]
    assert "read [system call: pipe]" in text and DATA in text


def test_the_program_does_not_notice_the_watcher(build, job):
    plugin = build.compile("sampling/unnoticed.c", "-shared", "-fPIC", "-DPLUGIN")
    program = build.compile("sampling/unnoticed.c")
    options = ("--alone", "--sample", "--sample-rate", 1000, "--output", "out")
    assert job.run(build.launcher, *options, program, PLUGIN=plugin).stdout == "done\n"
    nodes = job.profile()["nodes"]
    assert sum(value(node, "blocked_samples") for node in nodes if node["name"] == "main") > 0
