"""The profiler takes little of a stack that the program chose, whatever it has to do."""

import signal

import pytest
from pytest import approx

pytestmark = pytest.mark.alone("on a shared core, a sample can come many ticks late")

MOST_FOR_A_CALL = 2048
MOST_FOR_COMPUTING = 512  # less than the kernel's frame for a signal


@pytest.fixture(scope="module")
def program(build):
    compat = f"-I{build.prefix}/include/pmpiprof/compat"
    return build.compile("sampling/stacks.c", compat, "-Wl,-z,now", link=True)


def bytes_used(job, program, scenario, config):
    run = job.mpirun(1, program, scenario, PMPIPROF_CONFIG=config)
    return {name: int(count) for name, count in map(str.split, run.stdout.splitlines())}


def time_in(profile, name):
    nodes = [node for node in profile["nodes"] if node["name"] == name]
    return sum(node["metrics"]["sample_time"]["sum"] for node in nodes)


@pytest.mark.parametrize(
    "config", ["", "callers=3", "sample", "trace, cpu, memory", "papi=perf::TASK-CLOCK"]
)
def test_a_coroutine_needs_little_room(job, program, config):
    used = bytes_used(job, program, "coroutines", config)
    assert len(used) == 8 and used["compute"] <= MOST_FOR_COMPUTING
    assert {name: count for name, count in used.items() if count > MOST_FOR_A_CALL} == {}
    profile = job.profile()
    for path in ("first", "MPI_Send", "step 1999 of 2000", "fortran", "loop"):
        assert profile.per_rank(path) == [1]
    if config == "sample":
        assert time_in(profile, "compute") == approx(0.15, abs=0.06)
    if config == "callers=3":
        (node,) = profile.nodes("MPI_Send")
        frames = [node["site"], *node["site"]["callers"]]
        assert [frame["function"] for frame in frames[:2]] == ["ask", "call"]


def test_a_thread_that_started_before_sampling_did_needs_no_more(job, program):
    assert bytes_used(job, program, "early_thread", "sample")["compute"] <= MOST_FOR_COMPUTING
    assert time_in(job.profile(), "compute") == approx(0.15, abs=0.06)


def test_a_small_thread_is_sampled(job, program):
    bytes_used(job, program, "least_thread", "sample")
    profile = job.profile()
    assert profile["warnings"] == [] and time_in(profile, "compute") == approx(0.15, abs=0.06)


def test_a_small_signal_stack_is_not_overrun(job, program):
    used = bytes_used(job, program, "signal_stack", "sample, callers=3")
    assert used["overrun"] == 0 and used["compute"] <= MOST_FOR_COMPUTING
    profile = job.profile()
    assert profile.per_rank("MPI_Send") == [1] and time_in(profile, "compute") > 0.2


def test_a_signal_stack_that_holds_no_signal_does_no_harm(job, program):
    assert bytes_used(job, program, "useless_signal_stack", "sample")["overrun"] == 0
    assert time_in(job.profile(), "compute") == approx(0.15, abs=0.06)


def test_sigterm_on_a_small_stack_saves_the_data_and_ends_the_program(job, program):
    job.run(program, "terminated", status=-signal.SIGTERM, PMPIPROF_OUTPUT="out")
    assert job.live_files() == []
    job.report("recover", "out")
    assert job.profile().per_rank("before the end") == [1]
