"""What comes after MPI_Finalize is not recorded, and one line for the whole job says so."""

import re

import pytest

NOTICE = re.compile(r"the (.*) came after the end of MPI")


def notices(build, job, what, **env):
    program = build.compile("runtimes/late.c", "-fopenmp", link=True)
    run = job.mpirun(3, "env", *(f"{key}={value}" for key, value in env.items()), program, what)
    file = job.folder / "out/after-finalize.txt"
    said = NOTICE.findall(run.stderr)
    assert said == (NOTICE.findall(file.read_text()) if file.exists() else [])
    assert job.profile()["complete"]
    return said


@pytest.mark.parametrize("what", ["fence", "region", "interval", "counter"])
def test_the_first_event_is_named(build, job, what):
    assert notices(build, job, what) == [f"{what} 'late'"]


def test_so_is_a_region_of_kokkos(build, job):
    assert notices(build, job, "pushed") == ["region 'late'"]


def test_so_is_a_parallel_region(build, job):
    preload = f"{build.library}:libomp.so.5"
    assert notices(build, job, "parallel", LD_PRELOAD=preload) == ["OpenMP region 'omp parallel'"]


@pytest.mark.parametrize("what", ["tidying", "paused"])
def test_nothing_is_said_where_nothing_is_lost(build, job, what):
    assert notices(build, job, what) == []


def test_each_run_in_one_folder_speaks_for_itself(build, job):
    said = [notices(build, job, what) for what in ("region", "counter", "nothing")]
    assert said == [["region 'late'"], ["counter 'late'"], []]
