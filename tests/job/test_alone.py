"""Processes that send no message of the profiler's: --alone, sessions, and no MPI at all."""

import h5py
import pytest
from job.lives import FINISHED, ORDINARY, apart, life, messages, names


def alone(job, *command):
    return [job.build.launcher, "--alone", *(command or [life(job)[1], *ORDINARY])]


def recovered(job, output="out"):
    job.report("recover", output)
    return job.profile(output)


def test_each_rank_writes_its_own_and_a_rerun_moves_them(job):
    result = job.mpirun(3, *alone(job), PMPIPROF_QUIET=None)
    assert result.stdout == "sum 6\n"
    (message,) = messages(result)
    assert message.endswith(f"h5-report recover {job.folder}/out")
    assert len(names(job.folder / "out/live")) == 3 and job.live_files() == []
    job.mpirun(2, *alone(job))
    (earlier,) = job.folder.glob("out-*")
    for output, ranks in ((earlier, 3), ("out", 2)):
        profile = recovered(job, output)
        assert profile["complete"] and profile.per_rank("MPI_Allreduce") == [1] * ranks


def test_only_some_ranks_need_the_profiler(job):
    plain = [life(job)[1], *ORDINARY]
    assert job.mpirun(1, *apart(plain, alone(job), plain)).stdout == "sum 6\n"
    profile = recovered(job)
    assert not profile["complete"] and profile["rank_ids"] == [1]
    assert profile.per_rank("MPI_Allreduce") == [1]


def test_the_shell_that_was_started_adds_no_profile(job):
    job.mpirun(2, *alone(job, "bash", "-c", '"$@"; true', "bash", life(job)[1], *ORDINARY))
    assert names(job.folder) == ["out", "tmp"]
    assert recovered(job).per_rank("MPI_Allreduce") == [1, 1]


def test_the_very_process_gets_a_profile_without_mpi(job):
    job.run(*alone(job, life(job)[1], "exit=3"), status=3, PMPIPROF_OUTPUT="out")
    profile = job.profile()
    assert (profile["ranks"], profile["nodes"], profile["complete"]) == (1, [], True)


def test_ranks_that_never_start_mpi_share_a_profile(job):
    job.mpirun(3, *alone(job, life(job)[1]))
    assert recovered(job)["rank_ids"] == [0, 1, 2]


def test_a_process_without_mpi_writes_only_if_it_has_regions(job):
    assert job.run(*life(job), "say=hello", PMPIPROF_OUTPUT="out").stderr == ""
    assert names(job.folder) == ["tmp"] and names(job.tmp) == []
    job.run(*life(job), "region-at-exit", "begin=main", "region=work", PMPIPROF_OUTPUT="out")
    assert names(job.folder / "out") == FINISHED and job.live_files() == []
    profile = job.profile()
    assert profile["complete"] and profile.paths() == {"main", "main/work", "main/late"}


def test_children_and_later_steps_never_displace_the_jobs_profile(job):
    script = '"$0" init "0:shell=$0 region=child" sum finalize; "$0" region=later'
    job.mpirun(2, job.build.launcher, "sh", "-c", script, life(job)[1])
    assert job.profile().per_rank("MPI_Allreduce") == [1, 1]
    others = [recovered(job, name) for name in names(job.folder, "out-*")]
    counts = {path: profile.per_rank(path) for profile in others for path in profile.paths()}
    assert len(others) == 2 and counts == {"child": [1], "later": [1, 1]}


@pytest.fixture(scope="module")
def sessions(build):
    if b"MPI_Session_init" not in build.compile("job/life.c", "-D_GNU_SOURCE").read_bytes():
        pytest.skip("this MPI has no sessions")


@pytest.mark.usefixtures("sessions")
def test_a_program_with_only_sessions_is_alone(job):
    job.mpirun(2, *life(job), "session", "end-session", output=None)
    (folder,) = job.folder.glob("pmpiprof-*")
    profile = recovered(job, folder)
    assert profile["complete"] and profile.per_rank("MPI_Bcast") == [1, 1]
    assert job.live_files() == []


@pytest.mark.usefixtures("sessions")
def test_the_run_begins_when_the_first_session_has_started(job):
    job.mpirun(2, *life(job), "session", "end-session")
    recovered(job)
    with h5py.File(job.folder / "out/profile.h5") as file:
        totals = {name: column[:].astype(int) for name, column in file["ranks/total"].items()}
        starts = file["nodes/classes"].asstr()[:] == "starts"
        assert file["nodes/name"].asstr()[starts].tolist() == ["MPI_Session_init"]
        in_run = (file["nodes/kind"].asstr()[:] == "mpi") & ~starts
        times = file["nodes/metric/main_time/sum"][in_run]
        calls = sum(file["nodes/metric/calls/sum"][in_run | starts])
    # Each rank's rows and totals are rounded to a nanosecond.
    assert abs(sum(totals["mpi_time"]) - int(sum(times))) <= len(times) + 1
    assert list(totals["run_time"]) == list(totals["mpi_time"] + totals["useful_time"])
    assert sum(totals["mpi_calls"]) == calls


@pytest.mark.usefixtures("sessions")
@pytest.mark.parametrize("again", [("session", "end-session"), ORDINARY])
def test_mpi_may_start_again_after_a_session(job, again):
    steps = ("session", "end-session", *again)
    if job.mpirun(2, life(job)[1], *steps, status=None).returncode:
        pytest.skip("this MPI cannot start again")
    job.mpirun(2, *life(job), *steps)
    profile = recovered(job)
    assert profile["complete"]
    assert again != ORDINARY or profile.per_rank("MPI_Allreduce") == [1, 1]
    assert profile.per_rank("MPI_Bcast") == [steps.count("session")] * 2
    assert (names(job.folder), job.live_files()) == (["out", "tmp"], [])


@pytest.mark.usefixtures("sessions")
@pytest.mark.parametrize(
    "steps",
    [
        ("session", "init", "sum", "finalize", "end-session"),
        ("init", "session", "sum", "finalize", "end-session"),
        ("init", "session", "end-session", "sum", "finalize"),
    ],
)
def test_sessions_beside_the_world_are_reduced(job, steps):
    result = job.mpirun(2, *life(job), *steps)
    assert (result.stdout, messages(result)) == ("sum 3\n", [])
    assert names(job.folder) == ["out", "tmp"] and names(job.folder / "out") == FINISHED
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Bcast") == profile.per_rank("MPI_Allreduce") == [1, 1]
