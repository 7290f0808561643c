#!/usr/bin/python3
"""Drives the real merge, spool, helpers and viewer with synthetic ranks. See docs/scale.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py

MEGABYTE = 1e6
WRITER_RANKS = 256  # the default of that setting


@dataclass
class Usage:
    seconds: float  # of CPU, user and system
    megabytes: float  # peak resident
    output: str


@dataclass
class Result:
    parallel: float  # seconds of the slowest writer, with its helper
    serial: float  # seconds for which all ranks wait for one process
    megabytes: float  # of a rank and its helper together
    summary: float

    @property
    def seconds(self) -> float:
        return self.parallel + self.serial


def measure(*command: object) -> Usage:
    """A child of Python would start with Python's own peak of memory, so GNU time starts it."""
    words = ["time", "--format=%M", *map(str, command)]
    with tempfile.TemporaryFile("w+") as out:
        with subprocess.Popen(words, stdout=out, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(words)} failed:\n{errors}")
        out.seek(0)
        megabytes = int(errors.split()[-1]) * 1024 / MEGABYTE
        return Usage(usage.ru_utime + usage.ru_stime, megabytes, out.read())


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MEGABYTE


def check_result(folder: Path, ranks: int, paths: int) -> None:
    with h5py.File(folder / "profile.h5") as profile:
        found = len(profile["rows/node"]), len(list(folder.glob("ranks/*.txt")))
    if found != (expected := (ranks * paths, min(ranks, 1024))):
        sys.exit(f"{folder} has {found} rank records and reports, not {expected}")


def run(build: Path, scratch: Path, ranks: int, paths: int, writer_ranks: int) -> Result:
    folder, viewer = scratch / "job", build / "bin/h5-report"
    folder.mkdir()
    reduction = measure(build / "tests/large_job", ranks, paths, writer_ranks, folder)
    costs, spool = json.loads(reduction.output), megabytes_in(folder)
    writers = [measure(viewer, "recover", "--share", n, folder) for n in range(costs["shares"])]
    helper = measure(viewer, "recover", folder)
    check_result(folder, ranks, paths)
    spooling = (costs["writer"], 0) if writers else (0, costs["writer"])
    result = Result(
        parallel=spooling[0] + max((writer.seconds for writer in writers), default=0),
        serial=costs["merges"] + spooling[1] + costs["closing"] + helper.seconds,
        megabytes=reduction.megabytes + max(usage.megabytes for usage in (helper, *writers)),
        summary=min(measure(viewer, folder).seconds for _ in range(3)),
    )
    size = (folder / "profile.h5").stat().st_size / MEGABYTE
    shutil.rmtree(folder)
    print(
        f"| {ranks:,} | {paths:,} | {len(writers) or 1} | {result.parallel:.1f} s "
        f"| {result.serial:.1f} s | {result.seconds:.1f} s | {result.megabytes:.0f} MB "
        f"| {spool:,.0f} MB | {size:,.0f} MB | {result.summary:.2f} s |",
        flush=True,
    )
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument("--ranks", type=int, default=50000, help="of the largest job")
    parser.add_argument("--paths", type=int, default=1000)
    parser.add_argument("--writer-ranks", type=int, default=WRITER_RANKS, help="as the setting")
    options = parser.parse_args()
    ranks, paths = options.ranks, options.paths
    if ranks < 50 or paths < 2:
        parser.error("it needs at least 50 ranks and 2 paths")

    print(
        "| Ranks | Nodes | Writers | Slowest writer | Serial part | Both | Memory | Spool "
        "| `profile.h5` | Summary |\n|" + " ---: |" * 10
    )
    sizes = [(ranks // 50, paths), (ranks // 10, paths), (ranks, paths), (ranks // 50, 10 * paths)]
    with tempfile.TemporaryDirectory(prefix="scale-") as scratch:
        few, tenth, full, wide = [
            run(options.build, Path(scratch), *size, options.writer_ranks) for size in sizes
        ]

    targets = [
        ("Serial part of the largest job, in seconds", full.serial, 5),
        ("Peak memory of the largest job, in MB", full.megabytes, 256),
        ("Time for 10 times the ranks", full.seconds / tenth.seconds, 11),
        ("Summary time for 50 times the ranks", full.summary / few.summary, 3),
        ("Time for 10 times the nodes", wide.seconds / few.seconds, 11),
        ("Memory for 10 times the nodes", wide.megabytes / few.megabytes, 11),
    ]
    print("\n| Target | Measured | At most |\n| --- | ---: | ---: |")
    for name, value, limit in targets:
        print(f"| {name} | {value:.1f} | {limit}{'' if value <= limit else ' (missed)'} |")
    return int(any(value > limit for _, value, limit in targets))


if __name__ == "__main__":
    sys.exit(main())
