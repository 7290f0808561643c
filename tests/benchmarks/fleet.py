#!/usr/bin/python3
"""Times h5-report fleet and a query over an archive of made-up jobs. See docs/fleet.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scale import measure

SQL = "SELECT kind, sum(cores * lost_seconds) FROM runs JOIN findings USING (run) GROUP BY kind"
MOST_SECONDS, MOST_MEGABYTES, TARGET_JOBS = 30, 500, 10000


def row(name: str, *command: object) -> bool:
    """Whether the command met the targets."""
    start = time.monotonic()
    usage = measure(*command)
    seconds = time.monotonic() - start
    print(f"| {name} | {seconds:.1f} s | {usage.seconds:.1f} s | {usage.megabytes:.0f} MB |")
    return seconds < MOST_SECONDS and usage.megabytes < MOST_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument("profile", type=Path, help="a profile.h5, of which each job is a copy")
    parser.add_argument("--jobs", type=int, default=TARGET_JOBS)
    options = parser.parse_args()
    viewer, writer = options.build / "bin/h5-report", options.build / "tests/synthetic_archive"

    print(f"{options.jobs:,} jobs of {options.profile.stat().st_size / 1000:.0f} KB\n")
    print("| Command | Time | CPU time | Memory |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory(prefix="fleet-") as scratch:
        jobs, few, report = (Path(scratch, name) for name in ("jobs", "few", "fleet.json"))
        subprocess.run([writer, options.profile, jobs, str(options.jobs)], check=True)
        subprocess.run([writer, options.profile, few, "100"], check=True)
        met = [
            row("`fleet`", viewer, "fleet", jobs),
            row("`fleet -o fleet.json`", viewer, "fleet", "-o", report, jobs),
            row("`query` of `runs` and `findings`", viewer, "query", SQL, jobs),
        ]
        row("`fleet --afresh`, for 100 of the jobs", viewer, "fleet", "--afresh", few)
        if (counted := json.loads(report.read_text())["jobs"]) != options.jobs:
            sys.exit(f"fleet counted {counted} jobs, not {options.jobs}")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
