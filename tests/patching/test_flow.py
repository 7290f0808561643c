"""However control leaves a patched function, the program is unharmed and the counts are exact."""

import re
import shutil
from pathlib import Path

import pytest
import timelines
from patching.functions import calls, run

EXCEPTIONS = {
    "f_rethrow": 100,
    "f_rethrow/f_pass": 100,
    "f_rethrow/f_pass/f_throw": 100,
    "f_rethrow/f_leaf": 100,
    "MPI_Barrier": 100,
}
JUMPS = {
    f"f_land{below}": 100 for below in ("", "/f_jump", "/f_jump/f_jump", "/MPI_Barrier", "/f_leaf")
}
TREES = {
    "exceptions": EXCEPTIONS,
    "jumps": JUMPS,
    "tail_calls": {"f_even": 10002, "f_even/f_odd": 10001, "f_leaf": 1},
    "threads": {
        "f_spawn": 3,
        "f_spawn/f_work": 6,
        "f_spawn/f_work/f_leaf": 6000,
        "f_spawn/f_work/f_quit": 6,
    },
    "signals": {
        "f_raise": 10,
        "f_raise/f_handle": 10,
        "f_raise/f_handle/f_leaf": 10,
        "f_raise/f_leaf": 5,
        "MPI_Barrier": 10,
    },
    "no_caller": {"f_first": 1, "f_first/f_leaf": 1},
    "forks": {"f_fork": 1, "f_fork/f_leaf": 1},
    "vfork": {"f_vfork": 1, "f_vfork/f_exit": 1, "f_vfork/MPI_Barrier": 1},
}


@pytest.mark.parametrize("way", TREES)
def test_the_quick_paths(job, way):
    run(job, "flow.cpp", way)
    profile = job.profile()
    assert calls(profile) == TREES[way] and profile["warnings"] == []


@pytest.mark.parametrize("way", ["exceptions", "tail_calls", "signals"])
def test_the_slow_paths_with_optional_metrics(job, way):
    run(job, "flow.cpp", way, settings=["--cpu"])
    profile = job.profile()
    assert calls(profile) == TREES[way]
    assert "cpu_time" in profile.nodes(next(iter(TREES[way])))[0]["metrics"]


@pytest.mark.parametrize("way", ["exceptions", "jumps"])
def test_an_unwinder_in_the_program_and_a_checked_longjmp(job, way):
    flags = ("-static-libgcc", "-static-libstdc++", "-D_FORTIFY_SOURCE=2")
    run(job, "flow.cpp", way, flags=flags, patterns="f_*,_Unwind_*")
    assert calls(job.profile()) == TREES[way]


@pytest.mark.parametrize("library", ["libunwind.so.1", "libunwind.so.8"])
def test_exceptions_with_llvms_unwinder_and_with_libunwind(job, library):
    """The first comes with libc++. The second takes over in any program that is linked to it."""
    if not Path(job.run("cc", f"-print-file-name={library}").stdout).is_absolute():
        pytest.skip(f"needs {library}")
    run(job, "flow.cpp", "exceptions", LD_PRELOAD=library)
    assert calls(job.profile()) == EXCEPTIONS


def test_valgrind_can_read_the_rules_of_unwinding(job, build):
    if not shutil.which("valgrind"):
        pytest.skip("needs valgrind")
    program = build.compile("patching/flow.cpp", "-O2")
    checker = ("valgrind", "--quiet", "--tool=none")
    job.mpirun(1, build.launcher, "--instrument=f_*", *checker, program, "exceptions")
    assert calls(job.profile()) == EXCEPTIONS


@pytest.mark.parametrize("way", ["exceptions", "tail_calls"])
def test_the_timeline_has_each_visit(job, way):
    run(job, "flow.cpp", way, settings=["--trace"])
    assert calls(job.profile()) == TREES[way]
    assert timelines.Timeline(job).check().counts() == timelines.calls(job.profile())


def test_a_teams_threads_count_under_the_function_that_started_it(job):
    run(job, "teams.c", flags=("-fopenmp",))
    profile = job.profile()
    assert calls(profile, "name") == {"f_team": 5, "f_leaf": 1500} and profile["warnings"] == []
    assert all(path.startswith("f_team") for path in calls(profile))


def test_recursion_past_the_limit_is_still_counted(job):
    run(job, "flow.cpp", "recursion")
    query = "SELECT name, count(*), sum(calls) FROM nodes WHERE kind = 'function' GROUP BY 1"
    rows = job.report("query", "--format", "csv", query, "out").stdout.split()[1:]
    assert rows == ['"f_deep",4096,10000', '"f_leaf",1,1']


def test_coroutines_may_move_between_threads(job):
    run(job, "flow.cpp", "coroutines")
    profile = job.profile()
    expected = {"f_resume": 22, "f_routine": 2, "f_yield": 20, "f_leaf": 20, "MPI_Barrier": 1}
    assert calls(profile, "name") == expected and "MPI_Barrier" in profile.paths()


def test_a_handler_may_visit_and_unwind_after_any_instruction(job):
    steps, whole_stacks, in_stubs = map(int, run(job, "flow.cpp", "stepping").stdout.split())
    assert steps > 1000 and whole_stacks == steps - in_stubs and in_stubs <= 4 * 3 * 4
    assert calls(job.profile(), "name") == {"f_even": 10, "f_odd": 5, "f_step": steps}


def test_a_handler_may_write_to_the_timeline_after_any_instruction(job):
    run(job, "flow.cpp", "interruptions", settings=["--trace", "--throttle=0"])
    profile, timeline = job.profile(), timelines.Timeline(job).check()
    found = calls(profile, "name")
    assert found.pop("f_interrupt") > 1000 and found == {"f_exchange": 4, "f_leaf": 4}
    # A visit is dropped if it needs a new chunk while the code that it interrupted has the store.
    expected = timelines.calls(profile)
    expected[0, "f_interrupt"] -= timeline.totals["dropped_events"]
    assert timeline.counts() == expected and timeline.matrix() == {(0, 0): (4, 16)}
    assert profile["warnings"] == []


def test_a_tiny_function_is_throttled_and_still_counted(job):
    run(job, "flow.cpp", "throttling", settings=["--throttle=1000"])
    profile = job.profile()
    assert calls(profile) == {"f_leaf": 2000000} and "throttled" in str(profile["warnings"])
    # A busy machine may put it off to a later check.
    timed = 2000000 - profile.per_rank("f_leaf", "untimed_calls")[0]
    assert 0 < timed < 2000000 and timed % 1024 == 0
    summary = " ".join(job.report("out").stdout.split())
    assert f"and {2000000 - timed:,} throttled calls in all" in summary
    # No machine records a call in under a nanosecond.
    assert float(re.search(r"Profiling cost about ([\d.]+) ms", summary)[1]) > 2


def test_the_readings_of_metrics_keep_no_caller_from_being_throttled(job):
    run(job, "flow.cpp", "nesting", settings=["--throttle=1000", "--cpu"])
    profile = job.profile()
    paths = ["f_outer", "f_outer/f_inner", "f_outer/f_inner/f_leaf"]
    assert calls(profile) == dict.fromkeys(paths, 2000000)
    for path in paths:
        assert profile.per_rank(path, "untimed_calls")[0] > 0
        assert profile.per_rank(path, "cpu_time")[0] <= 1.2 * profile.per_rank(path, "time")[0]


def test_a_report_says_that_a_throttled_function_may_hold_its_callers_time(job):
    run(job, "flow.cpp", "seldom", settings=["--throttle=1000"], ranks=2)
    (warning,) = job.profile()["warnings"]
    assert "were throttled: f_seldom. " in warning and "--throttle 0" in warning
    summary = " ".join(job.report("--all", "out").stdout.split())
    assert "untimed calls of the throttled function f_seldom, and may lie in them" in summary
    tree = " ".join(job.report("tree", "out").stdout.split())
    assert "f_seldom at flow.cpp" in tree and "untimed_calls is in its caller's Self" in tree


@pytest.mark.parametrize("settings", [[], ["--cycle-counter=off"]])
def test_the_time_is_that_of_the_call(job, settings):
    around = float(run(job, "flow.cpp", "sleeping", settings=settings).stdout)
    assert 0.0199 <= job.profile().per_rank("f_sleep", "time")[0] <= 1.01 * around


@pytest.mark.parametrize("settings", [[], ["--cpu", "--memory"]])
def test_all_registers_and_errno_are_kept(job, settings):
    run(job, "registers.c", settings=settings)
    assert calls(job.profile()) == {"f_look": 1100, "f_many": 1100}


def test_calls_from_too_many_places_are_still_counted(job):
    run(job, "places.c")
    profile = job.profile()
    assert calls(profile) == {"f_leaf": 70000} and "65536 places" in str(profile["warnings"])
