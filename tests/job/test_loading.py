"""A profiler that cannot work as it was loaded says so."""

import shutil
import subprocess

import pytest
from harness import TESTS
from job.lives import ORDINARY, life, messages, names, preloadable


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


def test_another_tool_comes_first(job):
    tool = preloadable(job, "tool.c")
    preload = f"LD_PRELOAD={tool}:{job.build.library}"
    result = job.mpirun(2, "env", preload, life(job)[1], *ORDINARY)
    assert result.stdout == "sum 3\n"
    (message,) = messages(result)
    assert f"{tool} comes before the profiler" in message
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("MPI_Allreduce") == [1, 1]
    assert [str(tool) in text for text in profile["warnings"]] == [True]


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

    def run(self, *command, **options):
        result = self.job.run(self.mpiexec, "-n", 2, *command, **options)
        assert messages(result)
        assert all("Open MPI v" in text and "MPICH " in text for text in messages(result))
        assert names(self.job.folder, "pmpiprof-*") == []
        return result


def test_a_program_for_the_other_mpi_runs_without_the_preload(job):
    other = OtherMpi(job)
    # The launcher cannot see through a shell.
    shell = ("sh", "-c", 'exec "$@"', "sh")
    result = other.run(job.build.launcher, *shell, other.compile("life.c"), *ORDINARY)
    assert result.stdout == "sum 3\n"
    assert ["runs unprofiled" in text for text in messages(result)] == [True]


def test_a_program_for_the_other_mpi_that_is_linked_stops_cleanly(job):
    other, lib = OtherMpi(job), job.build.library.parent
    flags = (f"-L{lib}", f"-Wl,-rpath,{lib}", "-Wl,--no-as-needed", "-lpmpiprof")
    other.run(other.compile("life.c", *flags), *ORDINARY, status=1)


def test_the_other_mpi_opened_late_stops_cleanly(job):
    other = OtherMpi(job)
    library = other.compile("library.c", "-shared", "-fPIC")
    other.run(job.build.launcher, job.build.compile("job/library_user.c"), library, status=1)
