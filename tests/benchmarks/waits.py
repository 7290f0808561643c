#!/usr/bin/python3
"""Compares the default's wait_time with the trace's, on the events of one run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import Build, Job  # noqa: E402

LARGE_SITE = 0.05
LIMIT = 0.15


def record(build, folder, ranks, command):
    """With --alone nothing reads the live files, which hold both the excerpt and the timeline."""
    folder.mkdir(parents=True, exist_ok=True)
    job = Job(build, folder)
    job.folder = Path.cwd()
    if ranks <= len(os.sched_getaffinity(0)):
        # The tests' ranks are unbound and yield their cores, which a user's would not.
        del job.env["OMPI_MCA_hwloc_base_binding_policy"], job.env["OMPI_MCA_mpi_yield_when_idle"]
    flags = ["--alone", "--trace", "--trace-memory=1024"]
    job.mpirun(ranks, build.launcher, *flags, *command, output=folder / "out", seconds=3600)


def analyse(build, folder):
    """The ranks' results from their excerpts, and from their timelines."""
    files = sorted({file.resolve() for file in folder.rglob("*.live")})
    result = subprocess.run([build.prefix / "tests/both_logs", *files], stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(2)
    ranks = [json.loads(line) for line in result.stdout.splitlines()]
    return ([rank for rank in ranks if rank["traced"] == traced] for traced in (0, 1))


def by_site(rank):
    sites = defaultdict(Counter)
    for node in rank["nodes"]:
        sites[node["site"]].update({key: node[key] for key in node if key != "site"})
    return sites


def compare_waits(default, trace):
    """Prints a row for each large site of each rank, and returns the differences."""
    print("| Rank | Site | Time | Trace | Default | Difference |\n| ---: | --- |" + " ---: |" * 4)
    differences = []
    for estimated, measured in zip(default, trace):
        estimates = by_site(estimated)
        for site, truth in sorted(by_site(measured).items()):
            if truth["time"] < LARGE_SITE * measured["run"]:
                continue
            found = estimates[site]
            differences.append((found["wait"] - truth["wait"]) / max(truth["wait"], 1))
            print(
                f"| {measured['rank']} | {site} | {truth['time'] / 1e9:.3f} s "
                f"| {truth['wait'] / 1e9:.3f} s "
                f"| {found['wait'] / 1e9:.3f} ± {found['error'] / 1e9:.3f} s "
                f"| {differences[-1]:+.1%} |"
            )
    return differences


def compare_paths(default, trace):
    job, run = default[0], max(rank["run"] for rank in trace)
    kept = sum(rank["calls_seen"] for rank in default) / sum(rank["calls_seen"] for rank in trace)
    print(f"\nThe run took {run / 1e9:.2f} s, and the excerpts kept {kept:.1%} of its calls.")
    if not job["has_path"]:
        print("They give no critical path.")
        return
    miss = max(
        abs(found["critical_before"] - truth["critical_before"])
        for estimated, measured in zip(default, trace)
        for found, truth in zip(estimated["nodes"], measured["nodes"])
    )
    print(
        f"critical_before is off by at most {miss / run:.1%} of the run, "
        f"with a stated error of {job['path_error'] / run:.1%}.\n"
        f"The ideal run is {job['ideal_run'] / 1e9:.2f} ± {job['ideal_error'] / 1e9:.2f} s, "
        f"and by the trace {trace[0]['ideal_run'] / 1e9:.2f} s."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where the live files stay")
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument(
        "command", nargs=argparse.REMAINDER, help="with none, the files of --keep are read again"
    )
    options = parser.parse_args()
    if not options.command and not options.keep:
        parser.error("give a command, or --keep")
    if options.command and options.keep and any(options.keep.glob("*")):
        parser.error(f"{options.keep} is not empty")
    with tempfile.TemporaryDirectory() as scratch:
        build = Build(options.build.resolve(), Path(scratch))
        folder = (options.keep or Path(scratch)).resolve()
        if options.command:
            record(build, folder, options.ranks, options.command)
        default, trace = analyse(build, folder)
    differences = compare_waits(default, trace)
    compare_paths(default, trace)
    if not differences:
        print(f"No site has {LARGE_SITE:.0%} of the run, so nothing was compared.")
    return int(not differences or max(map(abs, differences)) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
