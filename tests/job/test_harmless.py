"""The program does what it would have done, and still gets its profile."""

import platform
import re
import signal
import sys

import pytest
from job.lives import FINISHED, ORDINARY, life, messages, names, preloadable


def test_process_state_is_as_without_the_profiler(job):
    steps = ("set-state", f"catch={signal.SIGTERM:d}", "show-state", "init", "show-state")
    steps += ("sum", "finalize", "show-state", "exit=7")
    plain = job.mpirun(1, life(job)[1], *steps, status=7)
    assert job.mpirun(1, *life(job), *steps, status=7).stdout == plain.stdout
    assert job.profile().per_rank("MPI_Allreduce") == [1]


def test_sigterm_is_given_back_and_the_helper_is_unseen(job):
    steps = (f"catch={signal.SIGCHLD:d}", *ORDINARY, "show-state")
    assert job.mpirun(1, *life(job), *steps).stdout == job.mpirun(1, life(job)[1], *steps).stdout


def slow_to_finalize(job):
    library = preloadable(job, "slow_to_finalize.c")
    return job.build.launcher, job.build.compile("job/life.c", "-D_GNU_SOURCE", library)


def test_the_helper_works_unseen_while_mpi_finalizes(job):
    result = job.mpirun(1, *slow_to_finalize(job), f"catch={signal.SIGCHLD:d}", *ORDINARY)
    assert (result.stdout, messages(result)) == ("sum 1\nsummary ready\n", [])
    assert names(job.folder / "out") == FINISHED


def test_the_helper_finishes_and_ends_if_its_rank_dies_meanwhile(job):
    script = '"$@" 2>&1 | cat'  # it ends when the last process with that pipe has
    job.mpirun(1, "sh", "-c", script, "sh", *slow_to_finalize(job), *ORDINARY, DIE=1)
    assert names(job.folder / "out") == FINISHED
    assert job.profile().per_rank("MPI_Allreduce") == [1]


def test_waiting_for_all_children_inside_mpi_finalize_does_not_hang(job):
    result = job.mpirun(1, *slow_to_finalize(job), *ORDINARY, REAP=1, PMPIPROF_HELPER_SECONDS=1)
    assert (result.stdout, messages(result)) == ("sum 1\nsummary ready\n", [])
    assert names(job.folder / "out") == FINISHED


def test_a_program_that_ignores_children_gets_its_profile(job):
    result = job.mpirun(1, *life(job), "init", f"ignore={signal.SIGCHLD:d}", "sum", "finalize")
    assert messages(result) == []
    assert job.profile().per_rank("MPI_Allreduce") == [1]


def test_errno_is_what_mpi_left(job):
    program = job.build.compile("job/keep_errno.c", preloadable(job, "sets_errno.c"))
    at_start = job.mpirun(1, program).stdout.split()[0]
    assert job.mpirun(1, job.build.launcher, program).stdout == f"{at_start} 4321 4322\n"
    assert job.profile().per_rank("MPI_Init") == [1]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors may have no traps")
def test_floating_point_neither_traps_nor_leaves_a_flag(job):
    library = job.build.compile("job/traps.c", "-D_GNU_SOURCE", "-shared", "-fPIC", "-lm")
    result = job.mpirun(2, job.build.launcher, job.build.compile("job/keep_errno.c", library))
    assert result.stdout.count("flags 0, traps on\n") == 2
    assert job.profile()["complete"]


def test_a_closed_pipe_does_not_kill_the_program(job):
    (job.folder / "file").touch()
    result = job.mpirun(1, *life(job), "break-stderr", *ORDINARY, "say=alive", output="file/out")
    assert result.stdout == "sum 1\nalive\n"
    (kept,) = job.folder.glob("pmpiprof-*")
    assert job.profile(kept)["complete"]


def test_no_library_but_the_profiler_and_its_unwinder_is_added(job):
    def libraries(*command):
        maps = job.mpirun(1, *command, *ORDINARY, "show-libraries").stdout
        return set(re.findall(r"/(lib[^/\s]*)\.so", maps))

    bare = libraries(life(job)[1])
    assert libraries("env", "PMPIPROF_CALL_PATHS=off", *life(job)) - bare == {"libpmpiprof"}
    added = {name.split("-")[0] for name in libraries(*life(job)) - bare}
    assert added - {"liblzma", "libz"} == {"libpmpiprof", "libunwind"}  # it may need those two


def test_a_second_fork_keeps_the_memory_of_the_first_child(job):
    program = job.build.compile("job/forks_twice.c")
    job.mpirun(1, program)
    job.mpirun(1, job.build.launcher, program)
    assert job.profile()["complete"]


def test_shells_and_other_children_leave_nothing(job):
    script = 'ls > /dev/null && "$0" init "shell=ls > /dev/null" sum finalize; echo "$?"'
    result = job.mpirun(2, job.build.launcher, "sh", "-c", script, life(job)[1])
    assert sorted(result.stdout.splitlines()) == ["0", "0", "sum 3"]
    assert (names(job.folder), job.live_files(), messages(result)) == (["out", "tmp"], [], [])
    assert job.profile().per_rank("MPI_Allreduce") == [1, 1]


def test_mpiexec_itself_runs_under_the_preload(job):
    job.mpirun(2, life(job)[1], *ORDINARY, LD_PRELOAD=job.build.library)
    assert names(job.folder) == ["out", "tmp"]
    assert job.profile().per_rank("MPI_Allreduce") == [1, 1]


def test_forked_children_do_not_touch_the_profile(job):
    steps = ("region=shared", "fork", "init", "fork", f"fork={signal.SIGTERM:d}", "sum", "finalize")
    result = job.mpirun(1, *life(job), *steps)
    assert result.stdout == "child 0\nchild 0\nchild 15\nsum 1\n"
    assert (names(job.folder), job.live_files()) == (["out", "tmp"], [])
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("shared") == [1]
    assert profile.paths() == {"shared", "MPI_Init_thread", "MPI_Allreduce"}


@pytest.mark.threads
def test_threads_and_exit_handlers_may_record_to_the_end(job):
    steps = ("init", "region-at-exit", "busy-thread", "begin=open", "sum", "finalize", "end=open")
    assert job.mpirun(2, *life(job), *steps).stdout == "sum 3\n"
    profile = job.profile()
    assert profile["complete"] and profile["warnings"] == []
    assert profile.per_rank("open/MPI_Allreduce") == [1, 1]
    assert min(profile.per_rank("busy 0")) >= 1
    assert (names(job.folder), job.live_files()) == (["out", "tmp"], [])


def test_finalize_from_atexit_and_calls_in_its_callbacks(job):
    assert job.mpirun(2, *life(job), "init", "callback", "finalize-at-exit").stdout == "sum 3\n"
    profile = job.profile()
    assert profile["complete"] and not profile.nodes("MPI_Finalize")
    assert profile.per_rank("MPI_Barrier") == profile.per_rank("MPI_Allreduce") == [1, 1]


def test_finalize_from_a_librarys_destructor(job):
    library = preloadable(job, "library.c")
    program = job.build.compile("job/library_user.c", "-DLINKED", library)
    assert job.mpirun(2, job.build.launcher, program).stdout == "done\n" * 2
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Bcast") == [1, 1]


def test_finalize_from_pythons_exit_hook(job):
    script = (
        "import atexit, ctypes; mpi = ctypes.CDLL(None)\n"
        "mpi.MPI_Init(None, None); atexit.register(mpi.MPI_Finalize)"
    )
    job.mpirun(2, job.build.launcher, sys.executable, "-c", script)
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Init") == [1, 1]


def test_an_error_handler_throws_and_a_static_destructor_finalizes(job):
    program = job.build.compile("job/throws.cpp", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")
    assert job.mpirun(2, job.build.launcher, program).stdout == "caught\n" * 2
    profile = job.profile()
    assert profile["complete"] and profile["open"] == []
    assert profile.per_rank("MPI_Bcast") == profile.per_rank("MPI_Barrier") == [1, 1]


def test_an_error_handler_jumps_out(job):
    assert job.mpirun(2, *life(job), "init", "jump", "sum", "finalize").stdout == "sum 3\n"
    profile = job.profile()
    assert profile["open"] == [] and profile.per_rank("MPI_Allreduce") == [1, 1]


def test_a_mismatched_end_stops_nothing(job):
    job.mpirun(2, *life(job), "init", "1:end=never begun", "region=after", "sum", "finalize")
    profile = job.profile()
    assert profile.per_rank("after") == profile.per_rank("MPI_Allreduce") == [1, 1]
    assert ["never begun" in text for text in profile["warnings"]] == [True]


def test_short_threads_take_no_more_memory_each(job):
    def size_of_data(threads):
        output = f"out{threads}"
        job.mpirun(1, *life(job), "init", f"short-threads={threads}", output=output, status=None)
        (copy,) = (job.folder / output / "live").iterdir()
        size = copy.stat().st_size
        job.report("recover", output)
        assert job.profile(output).per_rank("thread") == [threads]
        return size

    assert size_of_data(10100) - size_of_data(100) < 1024


@pytest.mark.parametrize("arguments", [(), ("c-first",)])
def test_mpi_starts_in_one_language_and_ends_in_another(job, arguments):
    job.mpirun(2, job.build.launcher, job.build.compile("job/languages.f90"), *arguments)
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Init") == profile.per_rank("MPI_Barrier") == [1, 1]


def test_the_unwinder_does_not_take_a_closed_standard_stream(job):
    program = job.build.compile("job/closed_streams.c", link=True)
    result = job.run("sh", "-c", '"$0" <&- >&-', program, PMPIPROF_CONFIG="sample,quiet,output=out")
    assert result.stderr == "closed\nclosed\n"
    assert job.profile().per_rank("work") == [1]
