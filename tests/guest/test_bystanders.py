"""A process that the profiler has nothing to do with runs as it would without it."""

import re
import signal
from pathlib import Path

import pytest
from harness import TESTS
from job.lives import messages, names, preloadable

STAND_INS_SAY = "barrier on 1234567890abcdef\nwait -4, free 0\n"


def compiled(job, source, *flags):
    """With no MPI."""
    target = job.folder / "built" / Path(source).stem
    target.parent.mkdir(exist_ok=True)
    job.run("cc", TESTS / "guest" / source, "-o", target, *flags)
    return target


def stand_ins(job, *flags):
    return compiled(job, "stand_ins.c", "-shared", "-fPIC", *flags)


@pytest.mark.unsanitized("the library then needs the sanitizer's runtime")
def test_the_library_brings_no_other_with_it(job):
    def libraries(*command):
        return set(re.findall(r"/(lib[^/\s]*)\.so", job.run(*command, "/proc/self/maps").stdout))

    assert libraries(job.build.launcher, "cat") - libraries("cat") == {"libpmpiprof"}


def test_a_shell_dies_of_a_hangup(job):
    job.run(job.build.launcher, "sh", "-c", "kill -HUP $$", status=-signal.SIGHUP)


@pytest.mark.unsanitized("the sanitizer's runtime makes system calls at exit")
def test_a_program_that_forbids_itself_system_calls_exits(job):
    result = job.run(job.build.launcher, compiled(job, "confined.c"), status=3)
    assert result.stdout == "confined\n"


@pytest.mark.unsanitized("the sanitizer's runtime makes system calls at exit")
def test_such_a_program_exits_under_a_shell_that_is_profiled_alone(job):
    script = ("sh", "-c", '"$0"; echo $?', compiled(job, "confined.c"))
    assert job.run(job.build.launcher, "--alone", *script).stdout == "confined\n3\n"


@pytest.mark.parametrize("flags", [(), ("--callers=3",)])
def test_an_mpi_call_does_not_become_a_cancellation_point(job, flags):
    program = job.build.compile("guest/cancelled.c")
    assert job.mpirun(1, job.build.launcher, *flags, program).stdout == "1\n"


@pytest.mark.parametrize("script", ['exec "$0"', 'ASAN_OPTIONS=detect_leaks=0 "$0"'])
def test_a_program_with_asan_runs_behind_a_script(job, script):
    program = job.build.compile("guest/swap.c", "-fsanitize=address")
    job.mpirun(2, job.build.launcher, "sh", "-c", script, program, LSAN_OPTIONS="detect_leaks=0")
    assert job.profile().per_rank("MPI_Wait") == [5, 5]


@pytest.mark.parametrize("flags", [(), ("--enable=off",), ("--trace", "--sample")])
@pytest.mark.parametrize("is_linked", [False, True])
def test_stand_ins_for_mpi_get_their_calls(job, flags, is_linked):
    library = stand_ins(job)
    program = compiled(job, "opens.c", *(["-Wl,--no-as-needed", library] * is_linked))
    result = job.run(job.build.launcher, *flags, program, library, "stand_ins_run")
    assert (result.stdout, result.stderr) == (STAND_INS_SAY, "")
    assert (names(job.folder), job.live_files()) == (["built", "tmp"], [])


def test_stand_ins_and_mpi_each_in_a_scope_of_its_own(job):
    serial = [stand_ins(job), "stand_ins_run"]
    steps = [*serial, preloadable(job, "library.c"), "library_run", *serial]
    result = job.mpirun(1, job.build.launcher, compiled(job, "opens.c"), *steps)
    assert (result.stdout, messages(result)) == (STAND_INS_SAY * 2, [])
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Init") == profile.per_rank("MPI_Barrier") == [1]


@pytest.mark.parametrize("flag", ["-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv"])
def test_stand_ins_that_use_dlsym_come_before_a_real_mpi(job, flag):
    library = stand_ins(job, "-DUSES_DLSYM", flag)
    program = compiled(job, "opens.c", "-Wl,--no-as-needed", library, job.build.mpi_library())
    result = job.run(job.build.launcher, program, library, "stand_ins_start_and_run")
    assert (result.stdout, result.stderr) == (STAND_INS_SAY, "")


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",)])
def test_a_weak_reference_finds_no_mpi_in_a_serial_program(job, flags):
    assert job.run(job.build.launcher, compiled(job, "probes.c", *flags)).stdout == "-1\n"


def extension(job, *flags):
    return job.build.compile("guest/extension.c", "-shared", "-fPIC", *flags)


def test_later_calls_leave_the_dynamic_linker_alone(job):
    """They neither wait for another thread's dlopen, nor clear dlerror, nor construct again."""
    first, second = extension(job), extension(job, "-DCONSTRUCTOR")
    steps = (first, "extension_start", first, "extension_keep_error", second, "extension_meet")
    result = job.mpirun(1, job.build.launcher, compiled(job, "opens.c"), *steps, seconds=60)
    assert result.stdout == "error kept\nconstructed\ndestructed\n"
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Barrier") == [2]


def test_a_tool_of_one_later_library_works_and_is_named(job):
    tool = job.build.compile("guest/barrier_tool.c", "-shared", "-fPIC", "-DFOR_C")
    first, second = extension(job), extension(job, tool)
    steps = (first, "extension_start", second, "extension_meet", first, "extension_end")
    result = job.mpirun(1, job.build.launcher, compiled(job, "opens.c"), *steps)
    assert result.stdout == "barrier\n"
    (warning,) = job.profile()["warnings"]
    assert f"calls that go to {tool} are not counted" in warning


def test_a_program_for_the_standard_abi_runs_unprofiled(job):
    library = stand_ins(job, "-DOTHER_ABI")
    result = job.run(job.build.launcher, compiled(job, "opens.c"), library, "stand_ins_run")
    assert result.stdout == STAND_INS_SAY
    (message,) = messages(result)
    assert "uses Some MPI 5.0 through the standard ABI" in message and "unprofiled" in message


@pytest.mark.unsanitized("the library then needs the sanitizer's runtime")
def test_the_library_takes_no_symbol_from_mpi(job):
    """So none that the MPI at run time lacks can stop a job."""
    listing = job.run("nm", "--dynamic", "--undefined-only", job.build.library).stdout
    assert re.findall(r" U ([^@\n]+)$", listing, re.M) == []


def test_a_function_that_no_library_has_is_named_when_it_is_called(job):
    caller = compiled(job, "opens.c", "-Wl,--no-as-needed", stand_ins(job, "-DOTHER_ABI"))
    result = job.run(job.build.launcher, caller, job.build.library, "MPI_Put", status=127)
    assert ["calls MPI_Put, which none of its" in text for text in messages(result)] == [True]


@pytest.mark.unsanitized("the sanitizers have allocators of their own")
def test_threads_that_never_allocate_get_no_arenas(job):
    program = job.build.compile("guest/arenas.c", "-fopenmp")
    assert job.mpirun(1, job.build.launcher, program).stdout == "0\n"
