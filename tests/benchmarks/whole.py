"""How long real programs take from the start of mpirun to its end, under each tool."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

from lammps import MELT


def melt(bench):
    script = bench.folder.with_name("in.melt")
    script.write_text(MELT.read_text() + "\nrun 1750\n")
    return ("lmp", "-screen", "none", "-in", script)


def poisson(bench):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "PETSc"], text=True)
    return (bench.build.compile("benchmarks/programs/poisson.c", "-O2", *shlex.split(flags)),)


def jacobi(_):
    return (sys.executable, Path(__file__).resolve().parent / "programs/jacobi.py")


PROGRAMS = {"LAMMPS": melt, "PETSc": poisson, "mpi4py": jacobi}


def seconds(bench, tool, command):
    starter = bench.build.compile("benchmarks/programs/starter.c", "-shared", "-fPIC", *tool.flags)
    preload = f"LD_PRELOAD={tool.library} {starter}"
    job = bench.new_job()
    start = time.monotonic()
    job.mpirun(2, "env", preload, *command, **bench.options_for(tool, 2))
    return time.monotonic() - start


def calls_per_second(bench):
    """Of a rank, in the latest run, which must be pmpiprof's."""
    sql = "SELECT avg(mpi_calls / run_time) AS rate FROM ranks"
    command = (bench.build.viewer, "query", "--format=csv", sql, bench.folder / "out")
    return float(subprocess.check_output(command, text=True).split()[1])
