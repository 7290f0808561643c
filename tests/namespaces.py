"""Jobs whose commands run in Linux namespaces. They vanish with the process that holds them."""

import copy
import os
import shutil
import subprocess
from pathlib import Path

import pytest


class Namespaces:
    """`kinds` are flags that unshare and nsenter share. `job` runs its commands inside."""

    def __init__(self, job, *kinds):
        if os.geteuid():
            pytest.skip("making namespaces needs root")
        if not shutil.which("unshare") or not shutil.which("nsenter"):
            pytest.skip("making namespaces needs unshare and nsenter")
        forks = ["--kill-child", "--mount-proc"] if "--pid" in kinds else []
        # As the first process of a PID namespace, bash also waits for orphans.
        self.holder = subprocess.Popen(
            ["unshare", *kinds, *forks, "bash", "-c", "echo ready; read -r"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        if not self.holder.stdout.readline():
            pytest.skip(f"cannot make namespaces: {self.holder.communicate()[1].strip()}")
        self.pid = self.holder.pid
        if forks:
            self.pid = int(Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text())
        self.enter = ["nsenter", "--target", str(self.pid), *kinds]
        self.job = copy.copy(job)
        self.job.start = lambda *words, **env: job.start(
            *self.enter, "env", f"--chdir={job.folder}", *words, **env
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if self.holder.returncode is None:
            self.holder.communicate()

    def set_up(self, *command):
        """Skips the test if this machine does not allow the command."""
        result = self.job.run(*command, status=None)
        if result.returncode:
            pytest.skip(f"cannot run {' '.join(map(str, command))}: {result.stderr.strip()}")

    def live_files(self, folder):
        return sorted(self.job.run("find", folder, "-name", "*.live").stdout.splitlines())
