"""As much of check_gpu.py as needs no GPU: its program, and its checks on the pretended one."""

import shutil
from functools import partial

import pytest
from cuda import answers
from cuda.toolkits import compile_with_nvcc, figures, load_driver
from harness import TESTS
from pytest import approx

pytestmark = pytest.mark.unsanitized("test_recording.py has the same paths through the library")


@pytest.fixture(scope="module")
def runner(toolkit, build):
    source = shutil.copy(TESTS / "cuda/known_answers.cu", build.programs / "known_answers.cpp")
    libraries = toolkit.runtime, toolkit.driver
    rpaths = [f"-Wl,-rpath,{library.parent}" for library in libraries]
    program = build.compile(
        source, *toolkit.flags, "-Wl,--no-as-needed", *libraries, *rpaths, link=True
    )
    return lambda job: partial(job.mpirun, 1, program, PMPIPROF_CUPTI_LIBRARY=toolkit.cupti)


def test_the_checks_pass_on_right_answers_and_fail_on_wrong_ones(runner, job):
    printed = figures(runner(job)("known"))
    profile = job.profile()
    answers.check_counts(profile)
    answers.check_times(profile, printed)
    answers.check_streams(profile, printed)
    assert printed["kernels"] == approx(0.05, rel=0.001)
    with pytest.raises(AssertionError, match="replay"):
        answers.check_times(profile, printed | {"replay": printed["replay"] * 1.06})
    profile.nodes("replay/cudaGraphLaunch/other")[0]["metrics"]["calls"]["per_rank"][0] += 1
    with pytest.raises(AssertionError):
        answers.check_counts(profile)


def test_the_check_of_a_kill_passes(runner, job):
    answers.check_kill(job, runner(job))


def test_the_cost_is_measured(runner, job):
    lines = answers.measure_cost(job, runner(job), rounds=1)
    assert [line.partition(":")[0] for line in lines] == [
        "A launch",
        "A launch and its empty kernel",
    ]


def test_nvcc_builds_the_program_and_with_no_driver_there_is_one_warning(toolkits, nvcc, job):
    program = compile_with_nvcc(job, nvcc)
    if load_driver():
        pytest.skip("this host has a driver")
    assert figures(job.mpirun(2, program))["devices"] == 0
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert "CUDA is not recorded: the program was built for it, but never loaded" in warning
    assert profile.per_rank("MPI_Init") == [1, 1]
    job.mpirun(1, program, output="off", PMPIPROF_CUDA="off")
    assert job.profile("off")["warnings"] == []
