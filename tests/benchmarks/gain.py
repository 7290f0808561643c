#!/usr/bin/python3
"""Compares each finding's predicted gain with what its fix gains. See docs/findings.md."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import Build, Job  # noqa: E402

LIMIT = 0.2
NOISE = 0.05  # by which a real gain may pass a bound, since it is the difference of two runs


class Case(NamedTuple):
    fault: str
    kind: str
    fix: str
    flags: tuple[str, ...] = ()
    ranks: int = 2
    preload: str = ""
    on_gpu: bool = False  # a simulated one


CASES = {
    "imbalance": Case("imbalance", "imbalance", "Split the work evenly"),
    "sampled": Case("imbalance", "imbalance", "The same, found with `--sample`", ("--sample",)),
    "serial": Case("serial", "serial", "Share the work out"),
    "moving_imbalance": Case("moving_imbalance", "moving_imbalance", "Balance each step"),
    "pipeline": Case("pipeline", "dependency", "Pass results on in ten blocks"),
    "late_receiver": Case("late_receiver", "dependency", "Send without blocking"),
    "small_messages": Case("small_messages", "small_messages", "Pack ten messages into one"),
    "polling": Case("polling", "polling", "Poll a hundredth as often"),
    "file_io": Case("file_io", "file_io", "Write one block a step"),
    "small_writes": Case(
        "small_writes", "file_io", "Buffer small writes, with `--sample`", ("--sample",)
    ),
    "sleeps": Case("sleeps", "blocked", "Remove one rank's sleep, with `--sample`", ("--sample",)),
    "communication": Case("communication", "communication", "Send a tenth as much"),
    "slowdown": Case("slowdown", "slowdown", "Stop one rank's work from growing"),
    "sudden_slowdown": Case("sudden_slowdown", "slowdown", "Keep all ranks at the first pace"),
    "thread_imbalance": Case(
        "thread_imbalance", "thread_imbalance", "Use `schedule(dynamic)`", ranks=1
    ),
    "ompt": Case(
        "thread_imbalance",
        "thread_imbalance",
        "The same, found through OMPT",
        ranks=1,
        preload="libomp.so.5",
    ),
    "lock_contention": Case(
        "lock_contention", "lock_contention", "Move the work out of the critical section", ranks=1
    ),
    "idle_threads": Case("idle_threads", "idle_threads", "Share the serial loop out", ranks=1),
    "binding": Case("binding", "binding", "Stop pinning both ranks to one core"),
    "gpu_idle": Case("idle", "gpu_idle", "Do the host's work while the kernel runs", on_gpu=True),
    "gpu_launches": Case("launches", "gpu_idle", "Join 100 small kernels into one", on_gpu=True),
    "gpu_copies": Case("copies", "gpu_copies", "Keep the data on the GPU", on_gpu=True),
    "gpu_sync": Case("sync", "gpu_sync", "Wait once a step, not after each kernel", on_gpu=True),
    "gpu_allocations": Case("allocations", "gpu_sync", "Allocate once", on_gpu=True),
    "gpu_sharing": Case("sharing", "gpu_sharing", "Give each rank its own GPU", on_gpu=True),
    "gpu_imbalance": Case("imbalance", "gpu_imbalance", "Split the work evenly", on_gpu=True),
}


class Outcome(NamedTuple):
    run_seconds: float
    gain: float = 0
    is_bound: bool = False


def launch(job: Job, case: Case, *command: object) -> str:
    env = ["env", f"LD_PRELOAD={case.preload}"] if case.preload else []
    return job.mpirun(case.ranks, *env, *command, OMPI_MCA_mpi_yield_when_idle=0).stdout


def predict(job: Job, program: Path, case: Case) -> Outcome:
    launcher = () if case.on_gpu else (job.build.launcher, "--quiet", *case.flags)
    launch(job, case, *launcher, program, case.fault, 0)
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    for finding in summary["findings"]:
        if finding["kind"] == case.kind:
            if not finding["reliable"]:
                print("Ranks waited for a core: this needs two idle ones.", file=sys.stderr)
            return Outcome(
                summary["run_seconds"], finding["gain_seconds"], finding["gain_is_bound"]
            )
    return Outcome(summary["run_seconds"])


def check(job: Job, program: Path, case: Case, runs: int) -> bool:
    """Prints the case's row, and tells whether the prediction held. Noise only slows a run, so the
    fastest of each sort counts."""
    _, predicted, is_bound = min(predict(job, program, case) for _ in range(runs))
    faulty, fixed = (
        min(float(launch(job, case, program, case.fault, is_fixed)) for _ in range(runs))
        for is_fixed in (0, 1)
    )
    real = faulty - fixed
    error = real / predicted - 1 if predicted else float("inf")
    holds = -1 < error <= NOISE if is_bound else abs(error) <= LIMIT
    print(
        f"| `{case.kind}` | {case.fix} | {'up to' if is_bound else 'about'} {predicted:.2f} s "
        f"| {real:.2f} s | {error:+.0%}{'' if holds else ' (fails)'} |",
        flush=True,
    )
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree with tests")
    parser.add_argument("--case", choices=CASES, action="append", help="only this; can be repeated")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of this many counts")
    options = parser.parse_args()
    print("| Kind | Fix | Predicted | Real | Difference |\n| --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        build = Build(options.build.resolve(), Path(scratch))
        job = Job(build, Path(scratch))
        program = build.compile("benchmarks/gain.c", "-fopenmp", "-D_GNU_SOURCE")
        # It is linked to the profiler, which its simulated runtime is a part of.
        simulation = build.compile_with_device("viewer/gpu_faults.c")
        cases = [CASES[name] for name in options.case or CASES]
        held = [check(job, simulation if c.on_gpu else program, c, options.runs) for c in cases]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
