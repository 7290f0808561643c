"""ROCTX's ranges are recorded on their way to the real library, here a stand-in."""

import shutil

import pytest

SCRIPT = "rpush:a rpush:b barrier rmark:m rpop rpop rstart:x rstart:y thread rstop join rstop"
CALLS = {"a": 1, "a/b": 1, "a/b/MPI_Barrier": 1, "a/b/m": 1}
PASSED_ON = [
    *("roctx push a", "100", "roctx push b", "101", "roctx mark m"),
    *("roctx pop", "101", "roctx pop", "100"),
    *("roctx start 0 x", "roctx start 1 y", "roctx stop 0", "roctx stop 1"),
]


@pytest.mark.threads
def test_calls_go_on_and_the_program_gets_the_results(job, take, calls):
    assert take(SCRIPT) == PASSED_ON and calls() == CALLS
    assert job.profile().table("intervals") == {"x": [1], "y": [1]}


def test_misuse_reaches_the_library_too(take, calls):
    assert take("rpop rstop rpush: rpop")[:3] == ["roctx pop", "99", "roctx stop 0"]
    assert calls("ROCTX popped a range that was not pushed") == {"(unnamed)": 1}


@pytest.fixture(scope="module")
def without_library(build, nvtx):
    """As when a linker has dropped ROCTX, since the profiler defines its functions."""
    return build.compile("ranges/steps.c", nvtx, link=True)


@pytest.mark.parametrize("name", ["libroctx64.so.4", "librocprofiler-sdk-roctx.so.1"])
def test_a_dropped_library_is_loaded(job, take, calls, without_library, roctx, name):
    (job.folder / "rocm/lib").mkdir(parents=True)
    shutil.copy(roctx, job.folder / "rocm/lib" / name)
    assert take(SCRIPT, program=without_library, ROCM_PATH=job.folder / "rocm") == PASSED_ON
    assert calls() == CALLS


def test_with_no_library_the_results_are_the_profilers(job, take, calls, without_library):
    assert take(SCRIPT, program=without_library, ROCM_PATH=job.folder) == ["0", "1", "1", "0"]
    assert calls() == CALLS and job.profile().table("intervals") == {"x": [1], "y": [1]}


def test_a_library_in_a_plugins_scope_is_found(build, job, calls, roctx):
    flags = ["-DPLUGIN", "-shared", "-fPIC", roctx, f"-Wl,-rpath,{roctx.parent}"]
    plugin = build.compile("ranges/roctx_plugin.c", *flags)
    run = job.mpirun(1, build.launcher, build.compile("ranges/roctx_plugin.c"), plugin)
    assert run.stdout.splitlines() == ["roctx push plugin", "100", "roctx pop", "100"]
    assert calls() == {"plugin": 1}
