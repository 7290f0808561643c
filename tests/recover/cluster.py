"""Two hosts and a login node, made of namespaces and joined by a network that leads nowhere else.

Each has its own name, /tmp and /dev/shm. Under Open MPI a host also has its own processes. They
share the test's folder, as they would a parallel file system."""

import contextlib
import os
import shlex
import shutil
from pathlib import Path

import pytest
from harness import ROOT
from namespaces import Namespaces
from recover.mortals import Mortal

NAMES = ("login", "node1", "node2")
KINDS = ("--mount", "--net", "--uts")

# In place of ssh. Like that, it passes on no variable of the caller's.
REMOTE_SHELL = """#!/bin/bash
while [[ $1 == -* ]]; do shift; done
host=$1
shift
case $host in
{cases}
*) echo "no host $host" >&2; exit 255 ;;
esac
exec "${{enter[@]}}" env -i PATH="$PATH" HOME=/tmp bash -c "$*"
"""


def address(name):
    return f"10.77.0.{NAMES.index(name) + 1}"


class Cluster(contextlib.ExitStack):
    def __init__(self, job):
        super().__init__()
        self.folder, self.build = job.folder, job.build
        self.outside = job

    def make(self):
        job = self.outside
        if not shutil.which("ip"):
            pytest.skip("joining hosts needs ip, of iproute2")
        (self.folder / "hosts").write_text(
            "127.0.0.1 localhost\n" + "".join(f"{address(name)} {name}\n" for name in NAMES)
        )
        self.login = self.add("login")
        # Over TCP, MPICH 4.0 with UCX may hang in MPI_Finalize, profiled or not. So its messages
        # go through System V memory, for which ranks must see each other's processes.
        job.env["UCX_TLS"] = "sysv,self"
        kinds = ["--pid"] if self.build.mpi == "openmpi" else []
        self.hosts = [self.add(name, *kinds) for name in NAMES[1:]]
        self.connect()
        cases = [f"{host.name}) enter=({shlex.join(host.enter)}) ;;" for host in self.hosts]
        self.remote_shell = self.folder / "remote"
        self.remote_shell.write_text(REMOTE_SHELL.format(cases="\n".join(cases)))
        self.remote_shell.chmod(0o755)
        job.env |= {
            "TMPDIR": "/tmp",
            "OMPI_MCA_plm_rsh_agent": self.remote_shell,
            "OMPI_MCA_plm_rsh_no_tree_spawn": "1",
            "PRTE_MCA_plm_ssh_agent": self.remote_shell,
            "PRTE_MCA_plm_ssh_no_tree_spawn": "1",
            "HYDRA_LAUNCHER": "rsh",
            "HYDRA_LAUNCHER_EXEC": self.remote_shell,
        }
        return self

    def add(self, name, *kinds):
        host = self.enter_context(Namespaces(self.outside, *KINDS, *kinds))
        host.name = name
        host.set_up("hostname", name)
        host.set_up("mount", "--bind", "hosts", "/etc/hosts")
        host.set_up("mount", "-t", "sysfs", "sysfs", "/sys")
        self.give_own_tmp(host)
        return host

    def give_own_tmp(self, host):
        """What the test itself keeps in /tmp stays in sight."""
        stage = self.folder / "stage"
        stage.mkdir(exist_ok=True)
        for top in (Path("/tmp"), Path("/dev/shm")):
            host.set_up("mount", "-t", "tmpfs", "own", stage)
            for path in (ROOT, self.build.prefix, self.build.programs, self.folder):
                if path.is_relative_to(top):
                    host.set_up("mkdir", "-p", stage / path.relative_to(top))
                    host.set_up("mount", "--bind", path, stage / path.relative_to(top))
            host.set_up("mount", "--rbind", stage, top)

    def connect(self):
        self.login.set_up("ip", "link", "add", "name", "eth0", "type", "bridge")
        for host in self.hosts:
            peer = ("peer", "name", "eth0", "netns", host.pid)
            self.login.set_up("ip", "link", "add", "name", host.name, "type", "veth", *peer)
            self.login.set_up("ip", "link", "set", host.name, "master", "eth0", "up")
        for host in (self.login, *self.hosts):
            host.set_up("ip", "address", "add", f"{address(host.name)}/24", "dev", "eth0")
            host.set_up("ip", "link", "set", "eth0", "up")
            host.set_up("ip", "link", "set", "lo", "up")

    def placement(self, ranks_per_host=2):
        """The flags of mpiexec that name the hosts."""
        flag = {"openmpi": "--host", "mpich": "-hosts"}[self.build.mpi]
        return flag, ",".join(f"{name}:{ranks_per_host}" for name in NAMES[1:])

    def mpirun(self, *command, **options):
        """Two ranks on each host."""
        words = (*self.placement(), "-n", 4, *command)
        return self.login.job.run(self.build.mpiexec, *words, **options)

    def live_files(self):
        """For each host, the names of its live files."""
        found = [host.live_files("/tmp") for host in self.hosts]
        return [[Path(p).name for p in paths if p.startswith("/tmp/pmpiprof-")] for paths in found]


def outer_pid(host, pid):
    """The number that the test knows a process of the host by; 0 once it is gone."""
    space = os.readlink(f"/proc/{host.pid}/ns/pid")
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "ns/pid") == space:
                numbers = (process / "status").read_text().partition("NSpid:")[2].split("\n")[0]
                if int(numbers.split()[-1]) == pid:
                    return int(process.name)
    return 0


class SpreadMortal(Mortal):
    """Ranks 0 and 1 are on the first host, and 2 and 3 on the second. mpiexec is on neither."""

    def __init__(self, cluster, how, flags=(), output="out", **options):
        self.cluster = cluster
        flags = ("--output", output, *flags) if output else flags
        super().__init__(cluster.login.job, how, [(4, flags)], output=output, **options)

    def start(self, words):
        return super().start([*self.cluster.placement(), *words])

    def progress(self):
        reports = super().progress()
        if len(reports) < self.size:
            return []
        hosts = [host for host in self.cluster.hosts for _ in range(2)]
        return [(outer_pid(host, pid), *rest) for host, (pid, *rest) in zip(hosts, reports)]
