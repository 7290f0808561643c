"""h5-report status on real jobs."""

from recover.mortals import STEPS, Mortal, line_of, rows


def test_a_cycle_of_receives_is_named(job):
    with Mortal(job, "cycle", groups=[(3, ())]) as mortal:
        mortal.reach("ending")
        status = mortal.status_with("Deadlock")
        assert "deadlock" not in mortal.status("--patience", "600").lower()
        assert [path.name for path in (job.folder / "out").iterdir()] == ["job.txt"]
    assert "cycle of 3 ranks: 0 -> 1 -> 2 -> 0" in status
    assert f"{line_of('receives')} for rank 0 (tag 42)" in status
    assert [(row[0], row[1], *row[4:]) for row in rows(status)] == [
        ("0", "running", "1", "42", "ending"),
        ("1", "running", "2", "42", "ending"),
        ("2", "running", "0", "42", "ending"),
    ]
    assert "h5-report recover out" in mortal.status()


def test_a_wait_names_the_peer_and_tag_that_its_requests_share(job):
    with Mortal(job, "requests", groups=[(4, ())], steps=1) as mortal:
        mortal.reach("ending")
        mortal.status_with("MPI_Wait", count=4)
        status = mortal.status()
    assert [row[4:6] for row in rows(status)] == [
        ["3", "42"],
        ["2", "-"],
        ["3,0", "-"],
        ["any", "42"],
    ]


def test_a_wait_for_several_peers_names_them(job):
    with Mortal(job, "halo", groups=[(5, ())]) as mortal:
        mortal.reach("ending")
        status = mortal.status_with("Possible deadlock")
        each = mortal.status("--all")
    assert [(row[0], row[4]) for row in rows(status)] == [("0-4", "rank-1,+1")]
    assert [row[4] for row in rows(each)] == ["4,1", "0,2", "1,3", "2,4", "3,0"]


def test_a_receive_against_a_barrier(job):
    with Mortal(job, "barrier", groups=[(3, ())]) as mortal:
        mortal.reach("ending")
        status = mortal.status_with("Probable deadlock")
    assert "0 -> 2 -> 0" in status
    assert [(row[0], row[3].split()[0], row[3].split()[-1], row[4]) for row in rows(status)] == [
        ("2", "MPI_Barrier", line_of("gathers"), "-"),
        ("0-1", "MPI_Recv", line_of("receives"), "2"),
    ]


def test_a_receive_from_a_rank_that_has_finished(job):
    with Mortal(job, "leave") as mortal:
        mortal.reach("ending", "finalize")
        assert "rank 1 has reached MPI_Finalize" in mortal.status_with("Deadlock")


def test_a_slow_rank_is_no_deadlock_and_the_job_goes_on(job):
    with Mortal(job, "wait") as mortal:
        mortal.reach("ending")
        status = mortal.status_with("rank 1 has made no MPI call", flags=["--save", "now.h5"])
        assert "deadlock" not in status.lower()
        watcher = job.start(job.build.viewer, "status", "--watch", "--interval", "1", "out")
        assert "is running" in watcher.stdout.readline()
        mortal.release()
        assert mortal.end() == 0
    assert "the job has finished" in watcher.stdout.read().splitlines()[-1]
    assert watcher.wait(timeout=30) == 0

    snapshot = job.profile("now.h5")
    assert not snapshot["complete"] and snapshot.per_rank("step") == [STEPS, STEPS]
    assert snapshot.per_rank("ending/MPI_Recv") == [0, 0]
    assert job.profile().per_rank("ending/MPI_Recv") == [1, 0]


def test_snapshots_of_a_busy_job_only_grow(job):
    with Mortal(job, "finish", steps=10**9) as mortal:
        mortal.reach("steps")
        for _ in range(3):
            before = [steps for _, steps, _ in mortal.progress()]
            assert "deadlock" not in mortal.status("--save", "now.h5", "--patience", "30").lower()
            snapshot = job.profile("now.h5")
            assert snapshot["warnings"] == []
            assert all(map(int.__ge__, snapshot.per_rank("step"), before))


def test_bad_arguments_name_the_cause(job):
    (job.folder / "empty").mkdir()
    (job.folder / "file").touch()
    for arguments, cause in [
        (["status", "nowhere"], "nowhere: No such file"),
        (["status", "file"], "file is not a folder"),
        (["status", "empty"], "empty has no job.txt"),
        (["status", "--interval", "soon", "empty"], "--interval takes a whole number"),
        (["status", "--live-dir", "nowhere", "empty"], "--live-dir nowhere"),
        (["status", "--live-dir=$UNSET/x", "empty"], "--live-dir cannot expand '$UNSET'"),
        (["recover", "file"], "file is not a folder"),
        (["recover", "empty"], "empty has no job.txt"),
        (["recover", "nowhere"], "nowhere: No such file"),
        (["recover"], "too few arguments"),
    ]:
        assert cause in job.report(*arguments, status=2).stderr
    for arguments, cause in [
        (["--collect"], "takes one folder"),
        (["--collect", "empty"], "empty is not the output of an unfinished job"),
        (["--clean-live", "0123"], "no such job"),
        (["--list-live", "out"], "takes no argument"),
    ]:
        assert cause in job.run(job.build.launcher, *arguments, status=2).stderr
