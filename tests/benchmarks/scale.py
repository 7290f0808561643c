#!/usr/bin/python3
"""Drives the real merge, spool, writer and viewer with synthetic ranks. See docs/scale.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py

MEGABYTE = 1e6


@dataclass
class Usage:
    seconds: float  # of CPU, user and system
    megabytes: float  # peak resident


@dataclass
class Result:
    reduction: Usage
    helper: Usage
    summary: Usage
    spool_megabytes: float
    file_megabytes: float

    @property
    def seconds(self) -> float:
        return self.reduction.seconds + self.helper.seconds

    @property
    def megabytes(self) -> float:
        """Rank 0 is still there while its helper runs."""
        return self.reduction.megabytes + self.helper.megabytes


def measure(*command: object) -> Usage:
    """A child of Python would start with Python's own peak of memory, so GNU time starts it."""
    words = ["time", "--format=%M", *map(str, command)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        errors = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed:\n{errors}")
    return Usage(usage.ru_utime + usage.ru_stime, int(errors.split()[-1]) * 1024 / MEGABYTE)


def run(build: Path, scratch: Path, ranks: int, paths: int) -> Result:
    folder, viewer = scratch / "job", build / "bin/h5-report"
    spool, file = folder / "profile.spool", folder / "profile.h5"
    folder.mkdir()
    reduction = measure(build / "tests/synthetic_spool", ranks, paths, spool)
    spool_size = spool.stat().st_size
    helper = measure(viewer, "recover", "--quiet", folder)
    summary = min((measure(viewer, folder) for _ in range(9)), key=lambda usage: usage.seconds)
    with h5py.File(file) as profile:
        if (rows := len(profile["rows/node"])) != ranks * paths:
            sys.exit(f"{file} has {rows} rows, not {ranks * paths}")
    result = Result(
        reduction, helper, summary, spool_size / MEGABYTE, file.stat().st_size / MEGABYTE
    )
    shutil.rmtree(folder)
    print(
        f"| {ranks:,} | {paths:,} | {reduction.seconds:.1f} s, {reduction.megabytes:.0f} MB "
        f"| {helper.seconds:.1f} s, {helper.megabytes:.0f} MB | {result.spool_megabytes:,.0f} MB "
        f"| {result.file_megabytes:,.0f} MB | {summary.seconds * 1000:.0f} ms |",
        flush=True,
    )
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument("--ranks", type=int, default=50000, help="of the largest job")
    parser.add_argument("--paths", type=int, default=1000)
    options = parser.parse_args()
    ranks, paths = options.ranks, options.paths
    if ranks < 50 or paths < 2:
        parser.error("it needs at least 50 ranks and 2 paths")

    print("| Ranks | Paths | Merge and spool | Helper | Spool | `profile.h5` | Summary |")
    print("|" + " ---: |" * 7)
    sizes = [(ranks // 50, paths), (ranks // 10, paths), (ranks, paths), (ranks // 50, 10 * paths)]
    with tempfile.TemporaryDirectory(prefix="scale-") as scratch:
        few, tenth, full, wide = [run(options.build, Path(scratch), *size) for size in sizes]

    targets = [
        ("Peak memory of the largest job, in MB", full.megabytes, 256),
        ("Time for 10 times the ranks", full.seconds / tenth.seconds, 11),
        ("Summary time for 50 times the ranks", full.summary.seconds / few.summary.seconds, 3),
        ("Time for 10 times the paths", wide.seconds / few.seconds, 11),
        ("Memory for 10 times the paths", wide.megabytes / few.megabytes, 11),
    ]
    print("\n| Target | Measured | At most |\n| --- | ---: | ---: |")
    for name, value, limit in targets:
        print(f"| {name} | {value:.1f} | {limit}{'' if value <= limit else ' (missed)'} |")
    return int(any(value > limit for _, value, limit in targets))


if __name__ == "__main__":
    sys.exit(main())
