"""Fortran's three bindings, preloaded and linked."""

import pytest
from calls import tally
from calls.library import exported
from harness import TESTS


@pytest.fixture(autouse=True)
def needs_fortran(build):
    if "mpi_send_" not in exported(build.library):
        pytest.skip("built without Fortran")


@pytest.mark.parametrize("link", [False, True], ids=["preloaded", "linked"])
@pytest.mark.parametrize("binding", ["MPIF", "MODULE", "F08"])
def test_each_call_counts_once_at_its_own_line(build, job, binding, link):
    flags = [f"-D{binding}", "-fallow-argument-mismatch", "-w"]
    flags += ["-DLARGE"] if "MPI_Send_c" in exported(build.library) else []
    flags += ["-DPARTITIONED"] if "MPI_Psend_init" in exported(build.library) else []
    flags += [f"-D{build.mpi.upper()}"]
    main = build.compile("calls/bindings_main.c", "-c")
    program = build.compile("calls/bindings.F90", main, *flags, link=link)
    job.mpirun(2, *([] if link else [build.launcher]), program)
    profile = tally.verify(job)
    assert profile["complete"] and not profile["warnings"]
    lines = (TESTS / "calls/bindings.F90").read_text().splitlines()
    (site,) = [node["site"] for node in profile.nodes("MPI_Send")]
    assert site["file"].endswith("bindings.F90")
    assert lines[site["line"] - 1].endswith("! the site")
    calls = [node for node in profile["nodes"] if node["kind"] == "mpi"]
    assert all("bindings" in node["site"]["file"] for node in calls)


@pytest.mark.parametrize("binding", ["MODULE", "F08"])
def test_constants_survive_a_linker_that_drops_the_fortran_library(build, job, binding):
    program = build.compile("calls/only_fortran.F90", f"-D{binding}", "-Wl,--as-needed", link=True)
    assert job.mpirun(2, program).stdout.split() == ["42", "42"]
    profile = job.profile()
    assert profile.paths() == {"MPI_Init_thread", "MPI_Allreduce"}
    assert profile.per_rank("MPI_Init_thread") == [1, 1]
    assert profile.per_rank("MPI_Allreduce", "bytes_sent") == [4, 4]
