"""Groups of ranks with their own live folders stand for hosts. The reader sees only the first."""

import shutil

import pytest
from recover.mortals import STEPS, Mortal, rows


def on_two_hosts(job, how, **options):
    for name in ("near", "far"):
        (job.folder / name).mkdir()
    groups = [(2, ["--live-dir", "near"]), (2, ["--live-dir", "far"])]
    return Mortal(job, how, groups=groups, **options)


def wipe(job):
    for name in ("near", "far"):
        shutil.rmtree(job.folder / name)


def collect(job, host):
    return job.run(job.build.launcher, "--live-dir", host, "--collect", "out").stderr


def test_live_dir_may_start_at_home(job):
    with on_two_hosts(job, "cycle") as mortal:
        mortal.reach("ending")
        status = job.report("status", "--live-dir=~/far", "out", HOME=job.folder).stdout
        assert "cannot be seen" not in status
    job.report("recover", "--live-dir=~/far", "out", HOME=job.folder)
    assert job.profile().per_rank("step") == [STEPS] * 4


@pytest.mark.parametrize("output", ["it's $(touch x) *", "two\nlines \x1b[0m'\\"])
def test_the_printed_command_collects_the_hidden_ranks(job, output):
    with on_two_hosts(job, "cycle", output=output) as mortal:
        mortal.reach("ending")
        status = mortal.status()
        assert "2 of 4 ranks cannot be seen from here (ranks 2-3)" in status
        assert "\n  srun " in status and "\x1b" not in status
        launcher, flags = status.splitlines()[-1].split(maxsplit=1)
        assert launcher == {"openmpi": "mpirun", "mpich": "mpiexec"}[job.build.mpi]
        job.run("bash", "-c", f"{job.build.mpiexec} {flags}", PMPIPROF_LIVE_DIR="far")
        status = mortal.status()
    assert "cannot be seen" not in status and not (job.folder / "x").exists()
    assert [row[1].endswith(" ago") for row in rows(status)] == [False, False, True, True]


def test_collected_ranks_outlast_their_hosts(job):
    with on_two_hosts(job, "cycle") as mortal:
        mortal.reach("ending")
        mortal.status_with("MPI_Recv", count=2)
        # The note leads it to the folder of rank 0 as well.
        assert "collected 4 of 4 ranks" in collect(job, "far")
    wipe(job)
    job.report("recover", "out")
    assert job.profile().per_rank("step") == [STEPS] * 4


def test_missing_ranks_are_named_and_can_be_added_later(job):
    with on_two_hosts(job, "cycle") as mortal:
        mortal.reach("ending")
    assert "2 of 4 ranks cannot be seen" in job.report("recover", "out").stderr
    profile = job.profile()
    assert profile["rank_ids"] == [0, 1] and "no data of ranks 2-3" in str(profile["warnings"])

    collect(job, "far")
    assert not list((job.folder / "far").rglob("*.live"))
    wipe(job)
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("step") == [STEPS] * 4 and profile["warnings"] == []


def test_a_rank_that_aborts_leaves_its_own_copy(job):
    with on_two_hosts(job, "abort") as mortal:
        mortal.reach("ending")
        mortal.release()
        mortal.end()
    wipe(job)
    job.report("recover", "out")
    profile = job.profile()
    assert profile["rank_ids"][-1] == 3 and set(profile.per_rank("step")) == {STEPS}


def test_with_every_host_wiped_the_message_says_so(job):
    with on_two_hosts(job, "cycle") as mortal:
        mortal.reach("ending")
    wipe(job)
    said = job.report("recover", "out", status=2).stderr
    assert "4 of 4 ranks cannot be seen" in said and "--collect" in said


def test_only_the_files_of_dead_jobs_are_cleaned(job):
    launcher = job.build.launcher
    with Mortal(job, "cycle", output="first") as mortal:
        mortal.reach("ending")
    dead = job.live_files()
    with Mortal(job, "wait") as mortal:
        mortal.reach("ending")
        listing = job.run(launcher, "--list-live").stdout
        name = dead[0].name.split(".")[0]
        assert f"{name}: dead, 2 files" in listing and "output:    first" in listing
        running = next(path for path in job.live_files() if path not in dead).name.split(".")[0]
        assert f"{running}: running, 2 files" in listing

        # With --live-dir, for what others left in /tmp is not this test's.
        here = (launcher, "--live-dir", job.tmp)
        assert job.run(*here, "--list-live").stdout.count(" KiB in ") == 2
        assert "Removed 0 files" in job.run(launcher, "--clean-live", running).stdout
        cleaned = job.run(*here, "--clean-live").stdout
        assert "Removed 2 files" in cleaned and "1 running job" in cleaned
        assert [path.name.split(".")[0] for path in job.live_files()] == [running] * 2
        mortal.release()
        assert mortal.end() == 0
    assert "nothing to collect" in job.run(launcher, "--collect", "out").stderr


def test_a_flush_stands_for_a_rank_whose_later_data_is_lost(job):
    with on_two_hosts(job, "flush") as mortal:
        mortal.reach("ending")
    shutil.rmtree(job.folder / "far")
    job.report("recover", "out")
    assert job.profile().per_rank("step") == [STEPS + 1, STEPS + 1, STEPS, STEPS]
