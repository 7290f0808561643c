"""The known answers on a real GPU. tests/cuda/run runs this file."""

from functools import partial

import pytest
from cuda import answers
from cuda.toolkits import compile_with_nvcc, figures, load_driver


@pytest.fixture(scope="module")
def gpu():
    driver = load_driver()
    if not driver:
        pytest.skip("no GPU: this host has no NVIDIA driver (libcuda.so.1)")
    error = driver.cuInit(0)
    if error:
        pytest.skip(f"no GPU: cuInit failed with the error {error}")


@pytest.fixture(scope="module")
def program(gpu, toolkits, nvcc, shared_job):
    return compile_with_nvcc(shared_job, nvcc, "-arch=native")


@pytest.fixture(scope="module")
def known(program, shared_job):
    printed = figures(shared_job.mpirun(1, program, "known"))
    assert printed["error"] == 0, "the runtime of nvcc does not suit the driver"
    return shared_job.profile(), printed


def test_kernels_copies_fills_and_graphs_have_exact_counts_and_bytes(known):
    answers.check_counts(known[0])


def test_times_are_within_5_percent_of_events(known):
    answers.check_times(*known)


def test_devices_and_streams(known):
    answers.check_streams(*known)


def test_streams_overlap_and_launches_do_not_wait(known):
    answers.check_no_fence(known[0])


def test_what_was_flushed_survives_a_kill(program, job):
    answers.check_kill(job, partial(job.mpirun, 1, program))


def test_no_launch_is_lost_at_full_rate(program, job, capsys):
    lines = answers.measure_cost(job, partial(job.mpirun, 1, program), rounds=5)
    with capsys.disabled():
        print("", *lines, sep="\n")
