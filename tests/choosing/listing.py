"""Reads what pmpiprof --list-functions prints."""

import re


class Listing:
    def __init__(self, job, patterns, *files, flag="--instrument", status=0):
        run = job.run(job.build.launcher, flag, patterns, "--list-functions", *files, status=status)
        self.text, self.errors = run.stdout, run.stderr
        self.patched = [line for line in self.text.splitlines() if not line.startswith("#")]
        self.left_alone = dict(re.findall(r"^# (.*) is left alone, because (.*)", self.text, re.M))
        self.chosen = sorted(self.patched + list(self.left_alone))
