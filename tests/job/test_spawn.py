"""Each spawned job has a profile of its own, inside its parent's folder."""

import pytest
from job.lives import FINISHED, names


@pytest.fixture(scope="module")
def program(shared_job):
    program = shared_job.build.compile("job/spawns.c")
    if shared_job.build.mpi == "mpich":
        # Into a file, since MPICH's launcher can lose the messages of a job that aborts.
        unprofiled = shared_job.mpirun(2, "sh", "-c", 'exec "$0" 2>> errors', program, status=None)
        if unprofiled.returncode and "MPI_Comm_spawn" in (shared_job.folder / "errors").read_text():
            pytest.skip("this MPICH cannot spawn")
    return program


def barriers(job, folder):
    profiles = [job.profile(child) for child in folder.glob("spawn-*")]
    assert all(profile["complete"] for profile in profiles)
    return sorted(profile.per_rank("MPI_Barrier") for profile in profiles)


def test_children_get_the_preload_and_the_settings(job, program):
    result = job.mpirun(2, job.build.launcher, "--quiet", program, output=None, PMPIPROF_QUIET=None)
    assert result.stdout == "spawned\n" and "pmpiprof" not in result.stderr
    (folder,) = job.folder.glob("pmpiprof-*")
    assert barriers(job, folder) == [[3, 3], [5, 5]]
    parent = job.profile(folder)
    assert parent.per_rank("MPI_Comm_spawn") == parent.per_rank("MPI_Comm_spawn_multiple") == [1, 1]
    assert parent.matrix() == {(0, -1): (2, 8)}
    assert "0  other job" in job.report("matrix", folder).stdout


def test_variables_in_a_path_are_expanded_once(job, program):
    config = "output=run-$JOB-$ODD"
    variables = {"PMPIPROF_CONFIG": config, "JOB": "77", "ODD": "$JOB"}
    job.mpirun(2, job.build.launcher, program, output=None, **variables)
    assert names(job.folder, "run-*") == ["run-77-$JOB"]
    assert barriers(job, job.folder / "run-77-$JOB") == [[3, 3], [5, 5]]


@pytest.mark.usefixtures("program")
def test_children_move_aside_with_their_parent(job):
    linked = job.build.compile("job/spawns.c", link=True)
    job.mpirun(1, linked)
    job.mpirun(1, linked)
    (earlier,) = job.folder.glob("out-*")
    for folder in (earlier, job.folder / "out"):
        assert len(names(folder)) == len(FINISHED) + 2
        assert barriers(job, folder) == [[3, 3], [5, 5]]
