"""The MPI that runs may be another release than the one that the profiler was built for."""

import pytest
from calls.library import exported


@pytest.mark.parametrize("first_index", [0, 1])
def test_indices_are_learnt_and_unknown_functions_are_named(job, first_index):
    if "mpi_waitany_f08_" not in exported(job.build.library):
        pytest.skip("built without mpi_f08")
    flags = ("-shared", "-fPIC", f"-DFIRST_INDEX={first_index}")
    program = job.build.compile(
        "guest/uses_newer.c", job.build.compile("guest/newer_mpi.c", *flags)
    )
    job.mpirun(1, job.build.launcher, program)
    profile = job.profile()
    assert profile.per_rank("MPI_Waitany") == [2]
    assert profile.per_rank("MPI_Waitany", "bytes_received") == [4004]
    (warning,) = profile["warnings"]
    assert "functions such as MPI_Novelty, which are not counted" in warning
