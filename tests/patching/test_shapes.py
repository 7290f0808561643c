"""Which functions are patched, and that those still work."""

import re
import sys

import pytest
from patching.functions import calls, run

SAFE = """marked loads compares loads_vector branches calls calls_pointer calls_register jumps
    jumps_by_pointer just_fits loops_later after_lookalike"""
LEFT_ALONE = {
    "shorter than": "short",
    "may jump into": """loops_midway has_neighbour has_cold_part has_table has_pointer
        computes_jump calls_early has_bare_neighbour""",
    "loops back": "loops_to_start",
    "cannot be moved": "counts_down calls_by_stack",
    "uses its return address": "reads_return pops_return jumps_to_reader jumps_to_dlsym",
    "switches stacks": "switches",
    "holds data": "holds_data",
    "part of another": "has_frame",
    "timed already": "compiled_in",
    "no unwind entry": "unknown_frame",
}


@pytest.mark.parametrize("flags", [("-ldl",), ("-ldl", "-no-pie", "-Wl,-z,noseparate-code")])
def test_a_run_and_a_listing_agree_on_each_shape(job, flags):
    run(job, "shapes.c", flags=flags)
    assert calls(job.profile()) == {f"f_{name}": 3 for name in SAFE.split()}
    program = job.build.compile("patching/shapes.c", "-O2", *flags)
    listing = job.run(job.build.launcher, "--instrument=f_*", "--list-functions", program).stdout
    assert set(re.findall(r"^f_(\S+)", listing, re.M)) == set(SAFE.split())
    reasons = dict(re.findall(r"^# f_(\w+) is left alone, because (.*)", listing, re.M))
    found = {key: {name for name in reasons if key in reasons[name]} for key in LEFT_ALONE}
    assert found == {key: set(names.split()) for key, names in LEFT_ALONE.items()}


def left_alone(job, file, reason):
    listing = job.run(job.build.launcher, "--instrument=f_*", "--list-functions", file).stdout
    found = dict(re.findall(r"^# (\w+) is left alone, because (.*)", listing, re.M))
    assert all(reason in text for text in found.values())
    return set(found)


@pytest.mark.parametrize("flags", [(), ("-fno-pie", "-no-pie", "-Wl,--hash-style=sysv")])
def test_what_runs_under_the_lock_of_the_programs_allocator_is_left_alone(job, flags):
    run(job, "allocator.c", flags=flags, settings=["--cpu"])
    assert calls(job.profile()) == {"f_apart": 2}
    program = job.build.compile("patching/allocator.c", "-O2", *flags)
    assert left_alone(job, program, "holds a lock") == {"f_refill", "f_callback", "f_deep"}


@pytest.mark.parametrize("linkage", ["-fplt", "-fno-plt"])
def test_calls_are_followed_through_what_a_library_exports(job, linkage):
    flags = ("-O2", "-shared", "-fPIC", linkage)
    lookup = job.build.compile("patching/lookup.c", *flags, "-ldl")
    assert left_alone(job, lookup, "return address") == {"f_finds"}
    allocator = job.build.compile("patching/allocator.c", *flags)
    assert left_alone(job, allocator, "holds a lock") == {"f_refill", "f_callback", "f_deep"}


@pytest.fixture(scope="module")
def library(build):
    return build.compile("patching/library.c", "-shared", "-fPIC")


def test_a_library_is_patched_each_time_it_is_opened(job, library):
    run(job, "host.c", library, flags=("-ldl",))
    assert calls(job.profile()) == {"f_five_instructions": 20}


@pytest.mark.parametrize("pool", ["idle", "waiting", "busy"])
def test_a_thread_that_runs_forbids_all_but_patches_of_one_step(job, library, pool):
    run(job, "host.c", library, flags=("-ldl", "-Wl,--no-as-needed", library), POOL=pool)
    profile = job.profile()
    if pool != "busy":
        assert calls(profile) == {"f_five_instructions": 20} and profile["warnings"] == []
    else:
        assert set(calls(profile)) == {"f_one_instruction"}
        assert "other threads were running" in str(profile["warnings"])


@pytest.mark.parametrize("pool", ["timed", "reading"])
def test_so_does_a_thread_that_may_wake_by_itself(job, library, pool):
    run(job, "host.c", library, flags=("-ldl", "-Wl,--no-as-needed", library), POOL=pool)
    profile = job.profile()
    assert calls(profile) == {} and "might wake" in str(profile["warnings"])


@pytest.mark.parametrize("pool, expected", [("waiting", {"f_five_instructions": 1}), ("timed", {})])
def test_mpis_own_idle_threads_forbid_nothing(job, library, pool, expected):
    """Python's libraries are patched at the end of MPI_Init, which has started them."""
    if not job.build.suits_mpi4py():
        pytest.skip("needs an mpi4py for this MPI")
    script = f"import ctypes; l = ctypes.CDLL({str(library)!r}); from mpi4py import MPI; "
    command = (sys.executable, "-c", script + "l.f_five_instructions()")
    job.mpirun(1, job.build.launcher, "--instrument=f_*", *command, POOL=pool)
    assert calls(job.profile()) == expected


def test_everything_may_be_asked_for(job, library):
    """Even the allocator, which the profiler calls."""
    run(job, "host.c", library, flags=("-ldl",), patterns="*", settings=["--sample"], ranks=2)
    found = calls(job.profile())
    assert found["main"] == 2 and found["main/f_five_instructions"] == 40 and found["main/malloc"]
