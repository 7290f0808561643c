"""Jobs that span two hosts, started and examined from a third."""

import contextlib
import os
import signal

import pytest
from job.lives import FINISHED, life, names
from recover.cluster import NAMES, Cluster, SpreadMortal
from recover.mortals import STEPS, rows
from reduce.shares import SHARES, check_finished
from reduce.shares import program as many_rows


@pytest.fixture
def cluster(job):
    with Cluster(job) as cluster:
        yield cluster.make()


def collect_as_advised(cluster, advice):
    launcher = {"openmpi": "  mpirun ", "mpich": "  mpiexec "}[cluster.build.mpi]
    flags = advice.partition(launcher)[2].splitlines()[0]
    words = " ".join((cluster.build.mpiexec, *cluster.placement(1), flags))
    return cluster.login.job.run("bash", "-c", words).stderr


def test_a_job_that_ends_well(cluster):
    with SpreadMortal(cluster, "finish") as mortal:
        mortal.reach("ending")
        ranks = [[name.split(".")[1] for name in files] for files in cluster.live_files()]
        assert ranks == [["0", "1"], ["2", "3"]]
        mortal.release()
        assert mortal.end() == 0
    assert names(cluster.folder / "out") == FINISHED and cluster.live_files() == [[], []]
    profile = cluster.login.job.profile()
    assert profile["complete"] and profile["warnings"] == []
    assert profile.per_rank("step/MPI_Sendrecv", "bytes_received") == [12 * STEPS] * 4
    assert profile.matrix() == {(rank, (rank + 1) % 4): (STEPS, 12 * STEPS) for rank in range(4)}
    assert [rank["host"] for rank in profile["rank_details"]] == [
        "node1",
        "node1",
        "node2",
        "node2",
    ]


def test_writers_need_not_share_the_output_folder(cluster):
    """Each host has its own /tmp. The second even has a folder of the same name."""
    first, second = cluster.hosts
    second.job.run("mkdir", "-p", f"/tmp/own/{SHARES}")
    words = ("env", "PMPIPROF_OUTPUT=/tmp/own", "PMPIPROF_WRITER_RANKS=1")
    cluster.mpirun(*words, many_rows(cluster.login.job), 10)
    first.job.run("cp", "-r", "/tmp/own", "out")
    check_finished(cluster.login.job, 4, 10)
    assert cluster.live_files() == [[], []]
    assert second.job.run("find", "/tmp/own", "-type", "f").stdout == ""


def test_a_killed_job_is_collected_and_recovered(cluster):
    login, (_, second) = cluster.login.job, cluster.hosts
    with SpreadMortal(cluster, "cycle") as mortal:
        mortal.reach("ending")
        advice = mortal.status()
        assert "4 of 4 ranks cannot be seen" in advice
        assert "(ranks 0-1)" in second.job.report("status", "out").stdout
        said = collect_as_advised(cluster, advice)
        assert [f"on node{n}, collected 2 of 4 ranks" in said for n in (1, 2)] == [True, True]
        assert all(row[1].endswith(" ago") for row in rows(mortal.status()))
        assert [len(files) for files in cluster.live_files()] == [2, 2]
    collect_as_advised(cluster, advice)
    assert cluster.live_files() == [[], []]
    for host in cluster.hosts:
        host.close()
    said = login.report("recover", "out").stderr
    profile = login.profile()
    assert not profile["complete"] and profile["warnings"] == []
    assert profile.per_rank("step") == [STEPS] * 4
    assert profile.matrix() == {(rank, (rank + 1) % 4): (STEPS, 12 * STEPS) for rank in range(4)}
    assert {row[1] for row in rows(said)} == {"ended"}


def test_a_lost_host_costs_only_its_own_ranks(cluster):
    first, second = cluster.hosts
    with SpreadMortal(cluster, "cycle") as mortal:
        mortal.reach("ending")
    first.close()
    second.job.report("recover", "out")
    profile = cluster.login.job.profile()
    assert profile["rank_ids"] == [2, 3] and profile.per_rank("step") == [STEPS] * 2
    assert "no data of ranks 0-1" in str(profile["warnings"])


def alone(cluster, *steps, late=None):
    """Runs an --alone job to its end. The ranks of the host `late` wait for the others' files."""
    job = cluster.login.job
    launcher, program = life(job)
    turn = f'[ "$(hostname)" != {late} ] || until [ -e turn ]; do sleep 0.02; done'
    script = f'{turn}; "$@"; touch turn'
    (cluster.folder / "turn").unlink(missing_ok=True)
    words = (launcher, "--alone", "--output", "out", program, *steps)
    return cluster.mpirun("sh", "-c", script, "sh", *words)


def ranks_by_folder(cluster):
    """For each output folder, the one region of its job and the ranks that have it."""
    job, found = cluster.login.job, {}
    for folder in names(cluster.folder, "out*"):
        job.report("recover", folder)
        profile = job.profile(folder)
        (region,) = [path for path in profile.paths() if not path.startswith("MPI_")]
        found[folder] = (region, profile["rank_ids"])
    return found


@pytest.mark.parametrize("late", NAMES[1:])
def test_an_alone_job_takes_over_from_one_that_ended_on_any_host(cluster, late):
    alone(cluster, "region=first", late="node2")
    alone(cluster, "region=second", late=late)
    found = ranks_by_folder(cluster)
    assert found.pop("out") == ("second", [0, 1, 2, 3])
    assert list(found.values()) == [("first", [0, 1, 2, 3])]


def test_reruns_of_an_alone_mpi_job_stay_whole(cluster):
    for run in range(4):
        alone(cluster, "init", f"region=run{run}", "sum", "finalize")
    found = ranks_by_folder(cluster)
    assert found["out"][0] == "run3"
    assert sorted(found.values()) == [(f"run{run}", [0, 1, 2, 3]) for run in range(4)]


@pytest.mark.parametrize("late", NAMES[1:])
def test_hosts_that_judge_a_folder_differently_still_agree(cluster, late):
    """Only the first host can know that the killed job is dead."""
    with SpreadMortal(cluster, "cycle") as mortal:
        mortal.reach("ending")
    said = alone(cluster, "region=second", late=late).stderr
    (other,) = names(cluster.folder, "out-*")
    killed, second = ("out", other) if late == "node1" else (other, "out")
    assert ("belongs to a job on another host" in said) == (late == "node1")
    job = cluster.login.job
    job.report("recover", second)
    assert job.profile(second).per_rank("second") == [1] * 4
    for host in cluster.hosts:
        host.job.report("recover", killed)
    assert job.profile(killed).per_rank("step") == [STEPS] * 4


@contextlib.contextmanager
def watching(job):
    """Gives a function that waits for the watch to end, and returns its last screen."""

    def last_screen():
        screens = watcher.communicate(timeout=60)[0]
        assert watcher.returncode == 0
        return screens.rpartition("out: ")[2]

    with job.start(job.build.viewer, "status", "--watch", "--interval", "1", "out") as watcher:
        try:
            assert "ended" not in watcher.stdout.readline()
            yield last_screen
        finally:
            if watcher.poll() is None:
                os.killpg(watcher.pid, signal.SIGKILL)


def test_a_watch_from_the_login_node_sees_a_cancelled_job_end(job, cluster):
    job.grant_time_to_end()
    with SpreadMortal(cluster, "cycle") as mortal:
        mortal.reach("ending")
        with watching(cluster.login.job) as last_screen:
            os.kill(mortal.progress()[-1][0], signal.SIGTERM)
            mortal.end()
            screen = last_screen()
    assert "ended" in screen.splitlines()[0] and "h5-report recover out" in screen


def test_a_watch_sees_a_killed_job_end_on_its_hosts_and_after_a_collection(cluster):
    login, second = cluster.login.job, cluster.hosts[1].job
    with SpreadMortal(cluster, "cycle") as mortal:
        mortal.reach("ending")
        # A copy of a running rank is no sign of its end.
        second.run(cluster.build.launcher, "--collect", "out")
        with watching(login) as from_login, watching(second) as from_second:
            mortal.kill()
            assert "has probably ended: a rank has died" in from_second()
            assert "ended" not in mortal.status()
            second.run(cluster.build.launcher, "--collect", "out")
            assert "has probably ended: a rank has died" in from_login()
    cluster.hosts[0].job.run(cluster.build.launcher, "--collect", "out")
    assert "has ended without a complete profile" in mortal.status()


def test_ranks_that_died_without_a_folder_are_collected(cluster):
    login = cluster.login.job
    alone(cluster, "region=earlier")
    login.report("recover", "out")
    alone(cluster, "region=crashed", "raise=9")
    collect = (cluster.build.launcher, "--collect", "out")
    login.run(cluster.build.mpiexec, *cluster.placement(1), "-n", 2, *collect)
    found = ranks_by_folder(cluster)
    assert found.pop("out") == ("crashed", [0, 1, 2, 3]) and cluster.live_files() == [[], []]
    assert list(found.values()) == [("earlier", [0, 1, 2, 3])]
