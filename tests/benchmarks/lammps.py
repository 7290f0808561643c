"""What the profiler adds to a rank of LAMMPS, in memory and in instructions."""

import re
from pathlib import Path

MELT = Path("/usr/share/lammps/examples/melt/in.melt")

# LAMMPS runs it from each rank, after the last step.
WEIGH = """
rank=$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)
[ "$(cat /proc/$PPID/comm)" = lmp ] && rank=$PPID
awk '/^[0-9a-f]+-/ { live = / rw-s .*\\.live$/ } /^Anonymous:/ || live && /^Size:/ { sum += $2 }
     END { print sum }' /proc/$rank/smaps >weight.$rank
"""


def kibibytes_held(bench, *launcher):
    job = bench.new_job()
    (job.folder / "weigh").write_text(WEIGH)
    (job.folder / "in.melt").write_text(MELT.read_text() + "\nshell sh weigh\n")
    job.mpirun(2, *launcher, "lmp", "-in", "in.melt", PMPIPROF_QUIET="on")
    return max(int(file.read_text()) for file in job.folder.glob("weight.*"))


def megabytes_added(bench):
    """Anonymous memory and the live file: all that is written to."""
    return (kibibytes_held(bench, bench.build.launcher) - kibibytes_held(bench)) * 1024 / 1e6


def count_instructions(text):
    """Those of LAMMPS's own code; and the profiler's, with its calls to the C library."""
    program = profiler = 0
    module = callee = ""
    is_call = False
    for line in text.splitlines():
        name, _, value = line.partition("=")
        if name == "ob":
            module = callee = value
        elif name == "cob":
            callee = value
        elif name == "calls":
            is_call = True
        elif re.fullmatch(r"\d+ \d+", line):
            count = int(line.split()[1])
            if "lammps" in Path(module).name and not is_call:
                program += count
            if "libpmpiprof" in module and (not is_call or re.search(r"/(libc|libm|ld)\b", callee)):
                profiler += count
            callee, is_call = module, False
    return program, profiler


def percent_instructions_added(bench):
    """MPI's own are left out, since how long it polls is chance."""
    job = bench.new_job()
    counter = ["valgrind", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no"]
    job.mpirun(2, bench.build.launcher, "--quiet", *counter, "lmp", "-in", MELT, seconds=1800)
    counts = [count_instructions(file.read_text()) for file in job.folder.glob("callgrind.out.*")]
    return max(100 * profiler / program for program, profiler in counts if program)
