"""Follows docs/administrators.md under Slurm, with two users, on two hosts made of namespaces.

It waits for a real time limit and needs Slurm's daemons, so it runs only when it is named."""

import json
import re
import shutil
from pathlib import Path

import pytest
from archive.archives import copy_install, files_in, mode_of
from harness import ROOT
from recover.check_slurm import Slurm
from recover.cluster import Cluster
from recover.mortals import STEPS, until

USERS = {"ada": 60001, "ben": 60002, "helper": 60003}
SUPPORT = 60100
MODULES = Path("/usr/share/modules/init/bash")


class Centre:
    def __init__(self, cluster):
        self.cluster, self.folder = cluster, cluster.folder
        self.login = cluster.login.job
        self.prefix, self.archive = self.folder / "install", self.folder / "profiles"
        self.folder.chmod(0o755)
        copy_install(cluster.build, self.prefix)
        self.add_users()
        self.follow_the_page()
        self.slurm = Slurm(cluster, f"Epilog={self.folder}/epilog\n")

    def add_users(self):
        passwd, group = (Path("/etc", name).read_text() for name in ("passwd", "group"))
        for name, number in USERS.items():
            passwd += f"{name}:x:{number}:{number}::{self.folder}/{name}:/bin/bash\n"
            group += f"{name}:x:{number}:\n"
            (self.folder / name).mkdir()
            shutil.chown(self.folder / name, number, number)
        (self.folder / "passwd").write_text(passwd)
        (self.folder / "group").write_text(f"{group}support:x:{SUPPORT}:helper\n")
        for host in (self.cluster.login, *self.cluster.hosts):
            host.set_up("mount", "-t", "tmpfs", "own", "/var/spool")
            for name in ("passwd", "group"):
                host.set_up("mount", "--bind", name, f"/etc/{name}")

    def follow_the_page(self):
        page = (ROOT / "docs/administrators.md").read_text()
        page = page.replace("/opt/pmpiprof", str(self.prefix))
        page = page.replace("/shared/profiles", str(self.archive))
        page = page.replace("/var/log/", f"{self.folder}/")
        blocks = re.findall(r"^```(?:bash|ini|tcl)\n(.*?)^```", page, re.M | re.S)
        once, on_each_host, settings, module, epilogue, self.daily, self.reading = blocks
        self.login.run("sh", "-ec", once)
        for host in self.cluster.hosts:
            host.job.run("sh", "-ec", on_each_host)
        (self.prefix / "etc/pmpiprof.conf").write_text(settings)
        (self.folder / "modules").mkdir()
        (self.folder / "modules/pmpiprof").write_text(module)
        (self.folder / "epilog").write_text(epilogue)
        (self.folder / "epilog").chmod(0o755)
        assert self.login.run("sh", "-c", self.daily).stdout == ""

    def shell(self, user, line, **options):
        """As the user's login shell would, with the module loaded by default."""
        start = f"cd; . {MODULES}; module use {self.folder}/modules; module load pmpiprof"
        return self.login.run(
            "runuser", "-u", user, "--", "bash", "-c", f"{start}; {line}", **options
        )

    def submit(self, user, flags, script):
        line = f"sbatch --parsable --nodes=2 --ntasks-per-node=1 {flags} --wrap '{script}'"
        return self.shell(user, line).stdout.strip()

    def wait(self):
        queue = ("sh", "-c", "sleep 1; squeue --noheader")
        until(lambda: not self.login.run(*queue).stdout, seconds=400)


@pytest.fixture
def centre(job):
    if not MODULES.exists() or not all(map(shutil.which, ("munged", "slurmd", "sbatch"))):
        pytest.skip("install munge, slurmctld, slurmd, slurm-client and environment-modules")
    with Cluster(job) as cluster:
        made = Centre(cluster.make())
        cluster.callback(made.wait)
        cluster.callback(made.login.run, "scancel", "--partition=all")
        yield made


def test_every_job_is_in_the_archive(job, centre):
    life = shutil.copy(job.build.compile("job/life.c", "-D_GNU_SOURCE"), centre.folder)
    linked = job.build.compile("recover/mortal.c", link=True)
    mortal = shutil.copy(linked, centre.folder)
    app = f"srun {life} init barrier finalize"
    late = centre.submit("ben", "--time=1", f"srun {mortal} cycle {STEPS}")
    array = centre.submit("ada", "--array=1-3", app)
    plain = centre.submit("ben", "", app)
    centre.submit("ada", "--export=ALL,PMPIPROF_ENABLE=off", app)
    centre.wait()
    assert "JobState=TIMEOUT" in centre.login.run("scontrol", "show", "job", late).stdout
    assert (centre.folder / "pmpiprof.log").read_text() == ""
    assert [file.read_text() for file in (centre.folder / "ada").iterdir()] == [""] * 4

    files = files_in(centre.archive)
    found = []
    for file in files:
        profile = job.profile(file)
        run = profile["metadata"]["pmpiprof"]
        assert (file.stat().st_uid, file.stat().st_gid) == (USERS[run["user"]], SUPPORT)
        assert mode_of(file) == 0o640 and profile["rank_ids"] == [0, 1]
        assert profile["complete"] or profile.per_rank("step") == [STEPS] * 2
        found.append((run["user"], run.get("batch_array", run["batch_job"]), profile["complete"]))
    assert sorted(found) == [("ada", array, True)] * 3 + [
        ("ben", late, False),
        ("ben", plain, True),
    ]
    assert "Permission denied" in centre.shell("ben", f"h5-report {files[0]}", status=2).stderr
    centre.shell("helper", f"h5-report {files[0]}")
    for host in centre.cluster.hosts:
        assert host.live_files("/var/spool") == []
    waiting = centre.archive / f".unfinished-{USERS['ben']}"
    centre.shell("ben", f"mkdir -m 700 {waiting} {waiting}/job")
    daily = centre.login.run("sh", "-c", centre.daily, PATH="/usr/bin:/bin")  # as from cron
    assert daily.stdout + daily.stderr == ""
    shutil.rmtree(waiting)

    assert "ben" in centre.shell("helper", f"set -e; {centre.reading}").stdout
    for user, jobs in {"helper": {"ada": 3, "ben": 2}, "ben": {"ben": 2}}.items():
        line = f"h5-report fleet --format json {centre.archive}"
        fleet = json.loads(centre.shell(user, line).stdout)
        assert {row["name"]: row["jobs"] for row in fleet["users"]} == jobs
        assert [row["batch_job"] for row in fleet["incomplete"]] == [late]
        assert len(fleet["skipped"]) == 5 - sum(jobs.values())
