#!/usr/bin/python3
"""Measures what pmpiprof costs, beside the floor and its peers. See docs/performance.md."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import lammps
import whole

import tools

KOKKOS = ("-I/usr/include/trilinos", "-ltrilinos_kokkoscore")


def table(title, *columns):
    print(f"\n| {title} | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def over_floor(figures, name):
    return f"{figures[name]:,.0f} ns, {figures[name] / figures['floor']:.2f}×"


def change(bare, profiled, digits):
    return f"{bare:,.{digits}f} to {profiled:,.{digits}f}, {profiled / bare:.2f}×"


def event_row(name, figures, has_regions):
    calls = [over_floor(figures, key) for key in ("call", "request")]
    regions = [over_floor(figures, key) for key in ("region", "buffer", "paths")]
    row(name, f"{figures['floor']:.1f} ns", *calls, *(regions if has_regions else [""] * 3))


def event_table(title):
    regions = ("Region", "Name in a buffer", "Among 10,000 paths")
    table(title, "Floor", "MPI call", "With a request", *regions)


def events(bench, peers):
    own = tools.pmpiprof(bench.build)
    event_table("Added per event")
    event_row("pmpiprof, two threads", bench.quietest(own, "events.c", "two"), True)
    lean = [tools.pmpiprof(bench.build, off) for off in ("waits=off", "waits=off,call_paths=off")]
    for tool in [own, *lean, *peers]:
        event_row(tool.name, bench.quietest(tool, "events.c"), tool.has_regions)


def polls(bench, _):
    figures = bench.quietest(tools.pmpiprof(bench.build), "polls.c")
    table("A poll of 1,000 requests", "Nanoseconds")
    for key in ("all", "any", "some"):
        row(f"`MPI_Test{key}`", change(figures[f"bare_{key}"], figures[key], 0))


def options(bench, _):
    event_table("With a setting")
    # With room for every event, since one that is dropped costs less.
    trace = "trace,trace_memory=512"
    for settings in (trace, "callers=4", "memory", "cpu", "papi=perf::TASK-CLOCK"):
        tool = tools.pmpiprof(bench.build, settings)
        event_row(f"`{settings}`", bench.quietest(tool, "events.c"), True)


def kernels(bench, _):
    own = tools.pmpiprof(bench.build)
    table("Per Kokkos kernel", "The two hooks alone", "Added to a launch")
    for name, more in (("One thread", []), ("Two threads", ["two"])):
        figures = bench.quietest(own, "kernels.cpp", *more, flags=KOKKOS)
        row(name, over_floor(figures, "hooks"), over_floor(figures, "kernel"))


def openmp(bench, _):
    own = tools.pmpiprof(bench.build)
    bare, profiled = (
        bench.quietest(tool, "openmp.c", flags=("-fopenmp",)) for tool in (tools.bare(), own)
    )
    table("Empty construct on libgomp", "Nanoseconds")
    for key, name in (
        ("region", "Parallel region of two threads"),
        ("alone", "Parallel region of one"),
        ("barrier", "Barrier"),
        ("critical", "Critical section that is free"),
        ("lock", "Lock that is free"),
        ("task", "Task"),
    ):
        row(name, change(bare[key], profiled[key], 0))


def sampling(bench, _):
    figures = bench.run(tools.pmpiprof(bench.build, "sample"), "sampled.c")
    table("Sampling", "CPU time")
    row("Default rate, 30 frames deep", f"{figures['percent']:.2f}%")


def messages(bench, peers):
    table("Two ranks, 8 bytes", "Ping-pong latency in ns", "Million messages per second")
    for tool in [tools.pmpiprof(bench.build), *peers]:
        runs = [bench.run(tool, "messages.c", ranks=2) for _ in range(bench.runs)]
        # Where the ranks land changes from run to run, so both figures come from one of them.
        found = sorted(runs, key=lambda run: run["latency"] / run["bare_latency"])[bench.runs // 2]
        rates = (1e3 / found[name] for name in ("bare_message", "message"))
        row(tool.name, change(found["bare_latency"], found["latency"], 0), change(*rates, 2))


def programs(bench, peers):
    profilers = [*peers, tools.pmpiprof(bench.build)]
    names = (tool.name for tool in profilers)
    table("Two ranks", "MPI calls a second", "No profiler", *names)
    for name, prepare in whole.PROGRAMS.items():
        command = prepare(bench)
        # The tools take turns, so that a slow minute of the machine's falls on all of them.
        turns = [
            [whole.seconds(bench, tool, command) for tool in [tools.bare(), *profilers]]
            for _ in range(bench.runs)
        ]
        bare, *others = zip(*turns)
        usual = statistics.median(bare)
        spread = f"{usual:.2f} s ({min(bare):.2f} to {max(bare):.2f})"
        added = (f"{statistics.median(times) / usual - 1:+.1%}" for times in others)
        row(name, f"{whole.calls_per_second(bench):,.0f}", spread, *added)


def ends(bench, peers):
    table("Two ranks, no regions", "`MPI_Init`", "`MPI_Finalize`", "Peak memory of rank 0")
    for tool in [tools.bare(), tools.pmpiprof(bench.build), *peers]:
        found = bench.median(tool, "ends.c", ranks=2)
        times = (f"{1e3 * found[name]:,.0f} ms" for name in ("init", "finalize"))
        row(tool.name, *times, f"{found['megabytes']:.1f} MB")


def seconds_to_open(bench):
    job = tools.Job(bench.build, Path(tempfile.mkdtemp(dir=bench.folder)))
    times = []
    for _ in range(bench.runs):
        start = time.monotonic()
        job.report(bench.folder / "out")
        times.append(time.monotonic() - start)
    return min(times)


def wide(bench, peers):
    table("64 ranks, 10,000 paths", "`MPI_Finalize`", "Peak memory of rank 0", "File", "Summary")
    per_rank = [tool for tool in peers if "per rank" in tool.name]
    for tool in [tools.bare(), tools.pmpiprof(bench.build), *per_rank]:
        found = bench.median(tool, "ends.c", 10000, ranks=64)
        files = [*bench.folder.glob("out/profile.h5"), *bench.folder.glob("*.cali")]
        size = f"{sum(file.stat().st_size for file in files) / 1e6:.1f} MB" if files else ""
        opening = f"{1e3 * seconds_to_open(bench):.0f} ms" if tool.name == "pmpiprof" else ""
        row(tool.name, f"{found['finalize']:.2f} s", f"{found['megabytes']:.0f} MB", size, opening)


def paths(bench, _):
    table("Call paths", "Floor", "MPI call", "Under 64 more frames", "Per frame")
    for settings in ("call_paths=off", ""):
        tool = tools.pmpiprof(bench.build, settings)
        figures = bench.quietest(tool, "frames.c")
        calls = (over_floor(figures, key) for key in ("call", "deep"))
        row(tool.name, f"{figures['floor']:.1f} ns", *calls, f"{figures['frame']:.2f} ns")


def functions(bench, _):
    theirs = bench.quietest(tools.uftrace("patched"), "functions.c")
    report = subprocess.check_output(
        ["uftrace", "report", "-f", "call"], cwd=bench.folder, text=True
    )
    if "400000 patched" not in " ".join(report.split()):
        raise SystemExit(f"uftrace did not record each call:\n{report}")
    table("Added to a call of a function", "Floor", "Cost", "Of uftrace's")

    def function_row(name, figures):
        share = figures["call"] / theirs["call"]
        row(name, f"{figures['floor']:.1f} ns", over_floor(figures, "call"), f"{share:.2f}×")

    for name, settings in (
        ("`--instrument`", "throttle=0"),
        ("With `--trace`", "throttle=0,trace,trace_memory=512"),
        ("Once throttled", "throttle=1000"),
    ):
        tool = tools.pmpiprof(bench.build, f"instrument=patched,{settings}")
        function_row(name, bench.quietest(tool, "functions.c"))
    function_row("uftrace", theirs)


def melt(bench, _):
    table("LAMMPS `melt`, two ranks", "Data per rank", "Instructions")
    memory, instructions = lammps.megabytes_added(bench), lammps.percent_instructions_added(bench)
    row("Added by pmpiprof", f"{memory:.2f} MB", f"{instructions:.2f}%")


CASES = {
    case.__name__: case
    for case in (
        events,
        polls,
        options,
        kernels,
        openmp,
        sampling,
        messages,
        programs,
        ends,
        wide,
        paths,
        functions,
        melt,
    )
}


def find_peers(given):
    peers = []
    if given.ipm:
        peers.append(tools.preloaded("IPM", given.ipm, IPM_REPORT="none"))
    if given.mpip:
        peers.append(tools.preloaded("mpiP, no call sites", given.mpip, MPIP="-k 0"))
        peers.append(tools.preloaded("mpiP", given.mpip))
    if given.caliper:
        for name, config in (
            ("time only", "runtime-report(output=report.txt),profile.mpi"),
            (
                "bytes, per rank",
                "hatchet-region-profile(output.format=cali),profile.mpi,mpi.message.size",
            ),
        ):
            peers.append(tools.caliper(given.caliper, name, config))
    return peers


def main():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=path, help="a build tree with tests, for Open MPI")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="some of the cases")
    parser.add_argument("--runs", type=int, default=9, help="of each program, under each tool")
    parser.add_argument("--caliper", type=path, metavar="PREFIX", help="a Caliper install")
    parser.add_argument("--mpip", type=path, metavar="LIBRARY", help="libmpiP.so")
    parser.add_argument("--ipm", type=path, metavar="LIBRARY", help="libipm.so")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = tools.Bench(given.build, Path(scratch), given.runs)
        for name in given.only:
            CASES[name](bench, find_peers(given))


if __name__ == "__main__":
    main()
