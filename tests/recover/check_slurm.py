"""Runs the batch script of docs/dead-jobs.md under Slurm, on two hosts made of namespaces.

It waits for a real time limit and needs Slurm's daemons, so it runs only when it is named."""

import contextlib
import os
import re
import shutil
import signal

import pytest
from harness import ROOT
from job.lives import FINISHED, life, names
from recover.cluster import Cluster
from recover.mortals import STEPS, children_of, until

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}
SlurmctldPidFile={state}/slurmctld.pid
SlurmctldLogFile={state}/slurmctld.log
SlurmdSpoolDir={state}/%n
SlurmdPidFile={state}/%n.pid
SlurmdLogFile={state}/%n.log
SlurmdParameters=config_overrides
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
MpiDefault={mpi}
KillWait=10
NodeName=node[1-2] CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, cluster, more_configuration=""):
        self.cluster, self.login = cluster, cluster.login.job
        state = cluster.folder / "slurm"
        state.mkdir()
        mpi = {"openmpi": "pmix", "mpich": "pmi2"}[cluster.build.mpi]
        configuration = CONFIGURATION.format(state=state, mpi=mpi) + more_configuration
        (state / "slurm.conf").write_text(configuration)
        # This plugin touches no control group unless another asks for one, and none does.
        (state / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        self.login.env["SLURM_CONF"] = state / "slurm.conf"
        self.login.env["PATH"] = f"{cluster.build.launcher.parent}:{os.environ['PATH']}"
        self.login.run("mungekey", f"--keyfile={state}/munge.key")
        files = [f"--{name}-file={state}/munge.{name}" for name in ("key", "pid", "seed")]
        # It would want a folder that all users can enter.
        self.serve(self.login, "munged", "-F", "--force", f"--socket={state}/munge.socket", *files)
        until((state / "munge.socket").exists)
        self.serve(self.login, "slurmctld", "-D")
        for host in cluster.hosts:
            self.serve(host.job, "slurmd", "-D")
        until(lambda: self.login.run("sinfo", "-ho", "%D %t", status=None).stdout == "2 idle\n")

    def serve(self, job, *command):
        process = job.start("sh", "-c", 'exec "$@" >/dev/null 2>&1', "sh", *command)

        def stop():
            # In a PID namespace, the daemon is nsenter's child.
            for pid in [*children_of(process.pid), process.pid]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            process.communicate()

        self.cluster.callback(stop)

    def submit(self, command, minutes=60):
        """The script stays as it is. Flags of sbatch give it fewer hosts and less time."""
        folder = self.cluster.folder
        page = (ROOT / "docs/dead-jobs.md").read_text()
        (folder / "batch").write_text(re.search(r"```sh\n(#!/bin/bash\n.*?)```", page, re.S)[1])
        (folder / "app").write_text(f"#!/bin/sh\n{command}\n")
        (folder / "app").chmod(0o755)
        flags = ("--parsable", "--nodes=2", "--ntasks-per-node=2", f"--time={minutes}")
        self.id = self.login.run("sbatch", *flags, "batch").stdout.strip()
        self.cluster.callback(self.cancel)
        self.output = folder / f"run-{self.id}"

    def run_mortal(self, how, before="", **options):
        program = self.cluster.build.compile("recover/mortal.c", link=True)
        self.submit(f"{before}\nexec {program} {how} {STEPS}", **options)
        progress = [self.cluster.folder / f"progress.{rank}" for rank in range(4)]
        until(lambda: all(file.exists() and "ending" in file.read_text() for file in progress))

    def printed(self):
        return (self.cluster.folder / f"slurm-{self.id}.out").read_text()

    def await_collections(self, count):
        until(lambda: self.printed().count("collected 2 of 4 ranks") >= 2 * count, seconds=150)

    def cancel(self):
        self.login.run("scancel", self.id, status=None)
        self.end()

    def end(self):
        """The job's state and exit status."""
        queue = ("squeue", "--noheader", "--jobs", self.id)
        until(lambda: not self.login.run("sh", "-c", 'sleep 0.5; "$@"', "sh", *queue).stdout, 200)
        facts = self.login.run("scontrol", "show", "job", self.id).stdout
        return re.search(r"JobState=(\w+)", facts)[1], re.search(r"ExitCode=(\d+)", facts)[1]

    def steps(self):
        return self.login.profile(self.output).per_rank("step")

    def recovered_steps(self):
        self.login.report("recover", self.output)
        return self.steps()


@pytest.fixture
def slurm(job):
    for program in ("munged", "slurmctld", "slurmd", "sbatch"):
        if not shutil.which(program):
            pytest.skip(f"{program} is missing: install munge, slurmctld, slurmd and slurm-client")
    with Cluster(job) as cluster:
        yield Slurm(cluster.make())


@pytest.mark.parametrize("signals", [0, 2])
def test_a_normal_end(slurm, signals):
    slurm.run_mortal("finish")
    for count in range(signals):
        slurm.login.run("scancel", "--batch", "--signal=USR1", slurm.id)
        slurm.await_collections(count + 1)
    (slurm.cluster.folder / "go").touch()
    assert slurm.end() == ("COMPLETED", "0"), slurm.printed()
    assert names(slurm.output) == FINISHED and slurm.steps() == [STEPS] * 4
    assert slurm.cluster.live_files() == [[], []]


@pytest.mark.parametrize("how", ["kill", "abort"])
def test_a_rank_that_dies(slurm, how):
    slurm.run_mortal(how)
    (slurm.cluster.folder / "go").touch()
    assert slurm.end()[0] == "FAILED", slurm.printed()
    assert slurm.steps() == [STEPS] * 4 and slurm.cluster.live_files() == [[], []]


def test_a_death_before_mpi_has_started(slurm):
    program = life(slurm.login)[1]
    meet = "touch=ready.$SLURM_PROCID wait=ready.0 wait=ready.1 wait=ready.2 wait=ready.3"
    slurm.submit(f"exec {program} region=step {meet} raise=9")
    assert slurm.end()[0] == "FAILED", slurm.printed()
    assert slurm.steps() == [1] * 4


def test_a_time_limit(slurm):
    """The ranks ignore SIGTERM, so only the script's collection saves their data."""
    slurm.run_mortal("cycle", before="trap '' TERM", minutes=4)
    slurm.await_collections(1)
    slurm.login.run("scontrol", "update", f"JobId={slurm.id}", "TimeLimit=1")
    assert slurm.end()[0] == "TIMEOUT", slurm.printed()
    assert slurm.recovered_steps() == [STEPS] * 4


def test_scancel(slurm):
    slurm.run_mortal("cycle")
    watch = (slurm.cluster.build.viewer, "status", "--watch", slurm.output)
    with slurm.login.start("timeout", 100, *watch) as watcher:
        assert "was started on host node1" in watcher.stdout.readline()
        slurm.login.run("scancel", slurm.id)
        assert "To make its profile" in watcher.communicate()[0] and watcher.returncode == 0
    assert slurm.end()[0] == "CANCELLED"
    assert slurm.recovered_steps() == [STEPS] * 4


def test_scancel_of_a_program_that_ignores_sigterm(slurm):
    slurm.run_mortal("cycle", before="trap '' TERM")
    slurm.login.run("scancel", slurm.id)
    assert slurm.end()[0] == "CANCELLED"
    advice = slurm.login.report("recover", slurm.output, status=2).stderr
    (line,) = re.findall(r"^  (srun .*)", advice, re.M)
    slurm.login.run("salloc", "--nodelist=node[1-2]", "--nodes=2", "bash", "-c", line)
    assert slurm.recovered_steps() == [STEPS] * 4


def test_each_step_of_ranks_that_are_alone_gets_one_folder(slurm):
    step = f"srun pmpiprof --alone --output out {life(slurm.login)[1]} init sum finalize"
    slurm.login.run("salloc", "--nodes=2", "--ntasks=4", "sh", "-c", f"{step} && {step}")
    folders = names(slurm.cluster.folder, "out*")
    assert len(folders) == 2
    for folder in folders:
        slurm.login.report("recover", folder)
        assert slurm.login.profile(folder).per_rank("MPI_Allreduce") == [1] * 4
