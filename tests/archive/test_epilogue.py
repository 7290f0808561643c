"""h5-report archive files the jobs that could not file themselves."""

import pytest
from archive.archives import facts, files_in
from job.lives import ORDINARY, life, names
from recover.cluster import Cluster, SpreadMortal
from recover.mortals import STEPS, Mortal


def sweep(job, *flags):
    result = job.report("archive", *flags)
    assert result.stdout + result.stderr == ""


def only_profile(job, archive):
    (file,) = files_in(archive)
    return job.profile(file)


@pytest.mark.parametrize("how", ["cycle", "abort", "exit"])
def test_a_job_is_filed_once_it_is_dead(job, archive, how):
    job.env["PBS_JOBID"] = "41"
    with Mortal(job, how, output=None) as mortal:
        mortal.reach("ending")
        sweep(job)
        assert files_in(archive) == [] and len(job.live_files()) == 2
        if how == "cycle":
            mortal.kill()
        else:
            mortal.release()
            mortal.end()
    sweeps = [job.start(job.build.viewer, "archive") for _ in range(3)]
    assert [process.communicate() for process in sweeps] == [("", "")] * 3
    profile = only_profile(job, archive)
    assert not profile["complete"] and profile.per_rank("step") == [STEPS] * 2
    assert profile["metadata"]["pmpiprof"]["batch_job"] == "41"
    assert names(job.tmp, "pmpiprof-*/*") == ["archive.lock"]


@pytest.mark.parametrize("how", ["cycle", "exit"])
def test_a_job_with_an_output_is_filed_and_keeps_its_data(job, archive, how):
    with Mortal(job, how) as mortal:
        mortal.reach("ending")
        sweep(job)
        assert files_in(archive) == [] and len(job.live_files()) == 2
        if how == "exit":
            mortal.release()
            mortal.end()
    sweep(job)
    assert only_profile(job, archive).per_rank("step") == [STEPS] * 2
    assert names(job.tmp, "pmpiprof-*/*") == ["archive.lock"]
    job.report("recover", "out")
    assert job.profile("out").per_rank("step") == [STEPS] * 2


def test_live_files_stay_while_the_output_is_out_of_reach(job, archive):
    with Mortal(job, "cycle") as mortal:
        mortal.reach("ending")
    (job.folder / "out/live").touch()
    assert "out/live" in job.report("archive", status=2).stderr
    (job.folder / "out/live").unlink()
    (job.folder / "out").rename(job.folder / "moved")
    sweep(job)
    assert files_in(archive) == [] and len(names(job.tmp, "pmpiprof-*/*.live*")) == 2
    job.report("recover", "moved")
    assert job.profile("moved").per_rank("step") == [STEPS] * 2


def test_a_death_before_mpi_has_started(job, archive):
    job.run(*life(job), "region=step", "raise=9", status=-9, PMPIPROF_ARCHIVE="jobs")
    sweep(job)
    assert only_profile(job, archive).per_rank("step") == [1]
    assert names(job.folder) == ["jobs", "tmp"] and job.live_files() == []


def test_ranks_that_ran_alone(job, archive):
    launcher, program = life(job)
    assert job.mpirun(2, launcher, "--alone", program, *ORDINARY, output=None).stderr == ""
    sweep(job)
    profile = only_profile(job, archive)
    assert profile["complete"] and profile.per_rank("MPI_Allreduce") == [1, 1]


@pytest.fixture
def cluster(job, archive):
    del job.env["PMPIPROF_LIVE_DIR"]
    with Cluster(job) as hosts:
        yield hosts.make()


def kill_on_two_hosts(cluster, output=None):
    with SpreadMortal(cluster, "cycle", flags=("--archive", "jobs"), output=output) as mortal:
        mortal.reach("ending")


@pytest.mark.parametrize("output", [None, "out"])
def test_the_last_host_files_the_job(job, archive, cluster, output):
    kill_on_two_hosts(cluster, output)
    first, second = (host.job for host in cluster.hosts)
    sweep(second)
    assert list(archive.rglob("*.h5")) == []
    sweep(first)
    assert only_profile(job, archive).per_rank("step") == [STEPS] * 4
    assert cluster.live_files() == [[], []] and names(archive, ".*") == []


def test_a_host_that_comes_too_late_takes_nothing_away(job, archive, cluster):
    kill_on_two_hosts(cluster)
    first, second = (host.job for host in cluster.hosts)
    first.run("sh", "-c", "rm /tmp/pmpiprof-*/*.1.live")
    sweep(second)
    sweep(cluster.login.job, "--patience", 0)
    assert only_profile(job, archive)["rank_ids"] == [2, 3]
    assert facts(job, files_in(archive)[0])["program"] == "mortal"
    sweep(first, "--patience", 0)
    assert only_profile(job, archive)["rank_ids"] == [2, 3]


def test_a_rank_that_cannot_be_read_for_now_is_not_thrown_away(job, archive, cluster):
    kill_on_two_hosts(cluster)
    sweep(cluster.hosts[1].job)
    (copy,) = archive.glob(".unfinished-*/*/live/*.3.live")
    aside = copy.rename(job.folder / "aside")
    copy.symlink_to(aside)
    assert copy.name in cluster.hosts[0].job.report("archive", status=2).stderr
    aside.replace(copy)
    sweep(cluster.login.job, "--patience", 0)
    assert only_profile(job, archive).per_rank("step") == [STEPS] * 4
