"""Runs against Debian's Kokkos, or against the one whose flags KOKKOS_FLAGS has."""

import os
import shlex

import pytest
from pytest import approx
from timelines import Timeline, calls

DEBIAN = "-I/usr/include/trilinos -ltrilinos_kokkoscore"
FLAGS = ("-DOMPI_SKIP_MPICXX", *shlex.split(os.environ.get("KOKKOS_FLAGS", DEBIAN)))


@pytest.fixture(scope="module")
def program(build):
    return build.compile("runtimes/kokkos.cpp", *FLAGS)


@pytest.fixture(scope="module")
def run(build, program, shared_job):
    return shared_job.mpirun(2, build.launcher, program)


@pytest.fixture(scope="module")
def profile(run, shared_job):
    return shared_job.profile()


def test_kokkos_says_nothing_about_the_tool(run):
    assert run.stdout == "45\n45\n"
    assert "deprecated" not in run.stderr


def test_a_kernel_after_mpi_has_ended_gets_one_warning(run):
    assert run.stderr.count("came after the end of MPI") == 1
    assert "the kernel 'after MPI' came after" in run.stderr


@pytest.mark.parametrize(
    "name, calls",
    [("for", 7), ("part 0", 4), ("part 1", 3), ("reduce", 5), ("scan", 3), ("app::Unlabelled", 1)],
)
def test_kernels_are_counted_exactly(profile, name, calls):
    assert profile.per_rank(f"solve/{name}") == [calls, calls]
    assert [node["kind"] for node in profile.nodes(f"solve/{name}")] == ["kernel"]


def test_kernels_and_mpi_calls_share_one_tree(profile):
    assert profile.per_rank("solve/MPI_Barrier") == [1, 1]
    assert profile.per_rank("before MPI") == [1, 1]
    assert "after MPI" not in profile.paths() and profile["warnings"] == []


def test_a_copy_has_its_bytes(profile):
    path = "source (Host) -> target (Host)"
    assert profile.per_rank(path) == [3, 3]
    assert profile.per_rank(path, "bytes_copied") == [12000000, 12000000]


def test_a_memory_space_has_its_peak(profile):
    (host,) = profile["memory_spaces"]
    assert host["name"] == "Host"
    # Kokkos's own scratch space counts too.
    assert host["metrics"]["peak_allocated"]["per_rank"] == approx([9.05e6] * 2, abs=0.05e6)
    assert host["metrics"]["bytes_allocated"]["per_rank"] == approx([13.05e6] * 2, abs=0.05e6)


def test_the_flat_view_ends_with_memory_spaces_unless_they_are_filtered_out(profile, shared_job):
    lines = [line.split() for line in shared_job.report("flat", "out").stdout.splitlines()]
    heading = lines.index(["Memory", "space", "Calls", "bytes_allocated", "peak_allocated"])
    assert lines[heading + 1][0] == "Host"
    filtered = shared_job.report("flat", "--filter", "MPI_", "out").stdout
    assert "MPI_Init" in filtered
    assert "Nothing matches" not in filtered and "peak_allocated" not in filtered


def test_sections_need_not_nest(profile):
    calls = {row["name"]: row["metrics"]["calls"]["per_rank"] for row in profile["intervals"]}
    assert calls == {"first": [4, 4], "second": [4, 4]}


@pytest.mark.parametrize("flag, warnings", [("--no-kokkos-fence", 1), ("--kokkos-fence", 0)])
def test_a_device_kernel_is_disclosed_as_a_launch(build, program, job, flag, warnings):
    run = job.mpirun(1, build.launcher, flag, program, "device")
    assert " ".join(run.stderr.split()).count("time is its launch time") == warnings
    profile = job.profile()
    assert [node["kind"] for node in profile.nodes("wait for device")] == ["fence"]
    assert not [path for path in profile.paths() if "Tool Fence" in path]


def test_another_tool_keeps_its_place_with_a_warning(build, program, job):
    other = build.compile("runtimes/other_tool.c", "-shared", "-fPIC")
    run = job.mpirun(1, build.launcher, program, KOKKOS_PROFILE_LIBRARY=other)
    assert "other tool saw solve" in run.stdout
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert f"KOKKOS_PROFILE_LIBRARY names {other}" in str(warning)
    assert profile.per_rank("MPI_Barrier") == [1]


def test_the_example_attaches_by_linking_alone_and_shows_its_imbalance(build, job):
    job.mpirun(2, build.compile("../examples/stencil.cpp", *FLAGS, link=True), 20, 300)
    profile = job.profile()
    assert profile.per_rank("diffuse") == profile.per_rank("total heat") == [20, 20]
    assert profile.per_rank("halo/MPI_Sendrecv_replace", "bytes_sent") == [20 * 2 * 512 * 8] * 2
    usual, heavy = profile["memory_spaces"][0]["metrics"]["peak_allocated"]["per_rank"]
    assert heavy - usual == 2 * 768 * 512 * 8


def test_kernels_are_in_the_timeline(build, job):
    program = build.compile("../examples/stencil.cpp", *FLAGS, link=True)
    job.mpirun(2, program, 20, 300, PMPIPROF_TRACE="on")
    timeline = Timeline(job).check()
    assert [event["cat"] for event in timeline.named("diffuse", 1)] == ["kernel"] * 20
    assert timeline.counts() == calls(job.profile())
