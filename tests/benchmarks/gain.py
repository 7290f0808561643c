#!/usr/bin/python3
"""Compares the gain predicted for an imbalance with what its fix gains. See docs/findings.md."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import Build, Job  # noqa: E402

LIMIT = 0.2


def measure(job, program, percent, flags):
    """The predicted and the real gain, in seconds. The real one is from unprofiled runs."""
    uneven, even = (float(job.mpirun(2, program, part).stdout) for part in (percent, 50))
    job.mpirun(2, job.build.launcher, "--quiet", *flags, program, percent)
    findings = json.loads(job.report("summary", "--format", "json", "out").stdout)["findings"]
    if any(finding["kind"] == "shared_cores" for finding in findings):
        print("Ranks waited for a core: this needs two idle ones.", file=sys.stderr)
    gains = [finding["gain_seconds"] for finding in findings if finding["kind"] == "imbalance"]
    return max(gains, default=0), uneven - even


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many counts")
    options = parser.parse_args()
    print("| Split | Profiled with | Predicted | Real | Error |\n|" + " ---: |" * 5)
    worst = 0
    with tempfile.TemporaryDirectory() as scratch:
        build = Build(options.build.resolve(), Path(scratch))
        job, program = Job(build, Path(scratch)), build.compile("benchmarks/gain.c")
        for percent, flags in (65, []), (85, []), (75, ["--sample"]):
            runs = [measure(job, program, percent, flags) for _ in range(options.runs)]
            predicted, real = map(statistics.median, zip(*runs))
            worst = max(worst, abs(predicted / real - 1))
            print(
                f"| {100 - percent}:{percent} | {' '.join(flags) or 'defaults'} "
                f"| {predicted:.2f} s | {real:.2f} s | {predicted / real - 1:+.1%} |",
                flush=True,
            )
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
