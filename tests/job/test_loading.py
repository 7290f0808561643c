"""A profiler that cannot work as it was loaded says so."""

import shutil
import subprocess

import pytest
from harness import TESTS
from job.lives import ORDINARY, messages, names, preloadable


def library_user(job, link=False):
    library = preloadable(job, "library.c")
    return job.build.compile("job/library_user.c", "-DLINKED", library, link=link)


@pytest.mark.parametrize(
    "variable, cause",
    [("OPEN_AFTER_INIT", "after MPI_Init"), ("OPEN_BEFORE_INIT", "after the MPI library")],
)
def test_a_profiler_that_is_opened_late(job, variable, cause):
    result = job.mpirun(2, library_user(job), **{variable: job.build.library})
    assert result.stdout == "done\n" * 2
    (message,) = messages(result)
    assert f"loaded {cause}, so MPI calls are not recorded" in message
    assert names(job.folder) == ["tmp"]


def test_the_linker_keeps_the_profiler_when_only_a_library_calls_mpi(job):
    job.mpirun(2, library_user(job, link=True))
    assert job.profile().per_rank("MPI_Barrier") == [1, 1]


class OtherMpi:
    def __init__(self, job):
        self.job = job
        name = {"openmpi": "mpich", "mpich": "openmpi"}[job.build.mpi]
        self.mpicc, self.mpiexec = shutil.which(f"mpicc.{name}"), shutil.which(f"mpiexec.{name}")
        if not self.mpicc:
            pytest.skip(f"{name} is not installed")

    def compile(self, source, *flags):
        target = self.job.folder / source.removesuffix(".c")
        command = [self.mpicc, "-D_GNU_SOURCE", "-pthread", TESTS / "job" / source, *flags]
        subprocess.run([*command, "-o", target], check=True)
        return target

    def run(self, *command):
        result = self.job.run(self.mpiexec, "-n", 2, *command)
        (message,) = messages(result)
        assert "Open MPI v" in message and "MPICH " in message and "runs unprofiled" in message
        assert names(self.job.folder, "pmpiprof-*") == []
        return result


@pytest.mark.unsanitized("UCX calls the library before ASan has started")
def test_a_program_for_the_other_mpi_runs_behind_a_shell(job):
    other = OtherMpi(job)
    # The launcher cannot see through a shell.
    shell = ("sh", "-c", 'exec "$@"', "sh")
    result = other.run(job.build.launcher, *shell, other.compile("life.c"), *ORDINARY)
    assert result.stdout == "sum 3\n"


@pytest.mark.unsanitized("UCX calls the library before ASan has started")
def test_a_program_for_the_other_mpi_that_is_linked_runs(job):
    other, lib = OtherMpi(job), job.build.library.parent
    flags = (f"-L{lib}", f"-Wl,-rpath,{lib}", "-Wl,--no-as-needed", "-lpmpiprof")
    assert other.run(other.compile("life.c", *flags), *ORDINARY).stdout == "sum 3\n"


def test_the_other_mpi_opened_late_runs(job):
    other = OtherMpi(job)
    library = other.compile("library.c", "-shared", "-fPIC")
    job.run("cc", TESTS / "job/library_user.c", "-o", "user")
    assert other.run(job.build.launcher, "./user", library).stdout == "done\n" * 2
