"""Uses an install, not the build tree."""

import copy
from pathlib import Path

from harness import Job

PROGRAMS = Path(__file__).parent / "programs"


def job_with_install(build, prefix, folder, mpi=None):
    """A job whose programs are those under `prefix`, which is for `mpi` if not the build's own."""
    installed = copy.copy(build)
    installed.prefix = prefix
    installed.launcher = prefix / "bin/pmpiprof"
    installed.viewer = prefix / "bin/h5-report"
    installed.library = prefix / "lib/libpmpiprof.so"
    if mpi:
        installed.mpicc, installed.mpiexec = Path(f"mpicc.{mpi}"), f"mpiexec.{mpi}"
    folder.mkdir(exist_ok=True)
    return Job(installed, folder)


def assert_profiles_solver(job, *command):
    job.mpirun(2, *command)
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Allreduce") == [3, 3]
    assert profile.per_rank("MPI_Allreduce", "bytes_sent") == [12, 12]
    for name in ("profile.h5", "summary.txt", "ranks/rank-0.txt", "ranks/rank-1.txt"):
        assert (job.folder / "out" / name).stat().st_size > 0


def assert_runs_main_job(job):
    job.run(job.build.mpicc, PROGRAMS / "driver.c", PROGRAMS / "solver.c", "-o", "app")
    assert_profiles_solver(job, job.build.launcher, "./app")
