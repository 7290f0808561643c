"""Another PMPI tool and the profiler both see every call, whichever comes first."""

import pytest
from harness import TESTS
from job.lives import messages, names

TOOL_SAYS = "tool: level 7 is swapping\ntool: 2 inits, 10 waits, 2 barriers\n"
AHEAD = "wraps MPI ahead of the profiler"


def library(job, source, *flags):
    return job.build.compile(f"guest/{source}", "-D_GNU_SOURCE", "-shared", "-fPIC", *flags)


def check_swaps(job, result, earlier):
    assert (result.stdout, len(messages(result))) == (TOOL_SAYS, int(bool(earlier)))
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Wait") == [5, 5]
    assert profile.per_rank("MPI_Wait", "bytes_received") == [200, 200]
    assert profile.per_rank("MPI_Send", "bytes_sent") == [200, 200]
    assert profile.per_rank("MPI_Init") == profile.per_rank("MPI_Barrier") == [1, 1]
    # Only a tool that comes first makes its own calls where the profiler cannot tell them apart.
    assert bool(profile.nodes("MPI_Reduce")) == bool(earlier)
    wanted = [f"{earlier} {AHEAD}"] if earlier else []
    assert [text.partition(AHEAD)[0] + AHEAD for text in profile["warnings"]] == wanted


@pytest.mark.parametrize("flag", ["-Wl,-z,lazy", "-Wl,-z,now", "-DBY_LOOKUP", "-DBY_NEXT"])
@pytest.mark.parametrize("tool_is_first", [False, True])
def test_a_preloaded_tool(job, flag, tool_is_first):
    tool = library(job, "tool.c", flag)
    order = (tool, job.build.library) if tool_is_first else (job.build.library, tool)
    result = job.mpirun(2, "env", "LD_PRELOAD={}:{}".format(*order), swap(job))
    check_swaps(job, result, tool_is_first and tool)


def swap(job, *flags, **options):
    return job.build.compile("guest/swap.c", *flags, **options)


def test_the_program_is_linked_to_the_tool(job):
    result = job.mpirun(2, job.build.launcher, swap(job, library(job, "tool.c")))
    check_swaps(job, result, None)


def test_the_program_is_linked_to_the_profiler_and_the_tool_is_preloaded(job):
    tool = library(job, "tool.c")
    check_swaps(job, job.mpirun(2, "env", f"LD_PRELOAD={tool}", swap(job, link=True)), tool)


@pytest.mark.parametrize("flags", [(), ("-O2", "-fno-plt", "-no-pie", "-Wl,-z,now")])
def test_the_program_has_wrappers_of_its_own(job, flags):
    program = swap(job, "-D_GNU_SOURCE", TESTS / "guest/tool.c", *flags)
    check_swaps(job, job.mpirun(2, job.build.launcher, program), "swap")


def test_the_tool_works_when_the_profiler_is_off(job):
    program = swap(job, library(job, "tool.c"))
    assert job.mpirun(2, job.build.launcher, "--enable=off", program).stdout == TOOL_SAYS


@pytest.mark.parametrize("source", ["barrier_tool.c", "tool.c"])
@pytest.mark.parametrize("tool_is_first", [False, True])
def test_a_fortran_call_counts_once(job, source, tool_is_first):
    tool, program = library(job, source), job.build.compile("guest/barriers.f90")
    # The tool needs MPI's Fortran library, which the linker keeps for this program.
    alone = job.mpirun(2, "env", f"LD_PRELOAD={tool}", program).stdout
    assert source == "tool.c" or alone == "barrier\n" * 6
    order = (tool, job.build.library) if tool_is_first else (job.build.library, tool)
    assert job.mpirun(2, "env", "LD_PRELOAD={}:{}".format(*order), program).stdout == alone
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Barrier") == [3, 3]


def test_receives_that_complete_unseen_are_reported(job):
    job.mpirun(2, job.build.launcher, swap(job, "-DUNSEEN"))
    profile = job.profile()
    assert profile.per_rank("MPI_Wait", "bytes_received") == [120, 120]
    of_module, of_requests = sorted(profile["warnings"])
    assert "never seen to complete" in of_requests
    assert "calls from swap to PMPI_Wait, and maybe to others, are not counted" in of_module


@pytest.mark.unsanitized("ASan refuses RTLD_DEEPBIND")
@pytest.mark.parametrize("flags", [(), ("-DCLOSES",)])
def test_a_plugin_that_is_bound_straight_to_mpi_is_named(job, flags):
    plugin = library(job, "extension.c", "-Wl,-z,lazy")
    job.mpirun(1, job.build.launcher, job.build.compile("guest/binds_deep.c", *flags), plugin)
    (warning,) = job.profile()["warnings"]
    assert f"calls from {plugin} to MPI_Barrier, and maybe" in warning


def test_a_receive_that_completes_inside_finalize_is_seen(job):
    job.mpirun(1, job.build.launcher, job.build.compile("guest/late_wait.c"))
    profile = job.profile()
    assert (profile.per_rank("MPI_Wait", "bytes_received"), profile["warnings"]) == ([4], [])


def test_a_program_that_takes_mpi_from_its_own_handle_is_told_so(job):
    job.run("cc", TESTS / "guest/own_handle.c", "-o", "own_handle")
    result = job.mpirun(2, job.build.launcher, "./own_handle", job.build.mpi_library())
    (message,) = messages(result)
    assert "passes dlsym a handle of its own" in message and "with pmpiprof" not in message
    assert names(job.folder) == ["own_handle", "tmp"]
