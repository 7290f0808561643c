"""The profilers to compare, and how to build and run a program under each."""

import os
import shutil
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import QUICK, Build, Job  # noqa: E402


@dataclass
class Tool:
    name: str
    flags: tuple = ()  # for the compiler
    env: dict = field(default_factory=dict)
    has_regions: bool = False
    library: str = ""  # to preload in a program that is not linked to it
    launcher: tuple = ()


def linked(folder, name):
    return (f"-L{folder}", f"-Wl,-rpath,{folder}", "-Wl,--no-as-needed", f"-l{name}")


def bare():
    return Tool("No profiler")


def pmpiprof(build, settings=""):
    flags = ("-DWITH_PMPIPROF", *linked(build.library.parent, "pmpiprof"))
    name = f"pmpiprof, `{settings}`" if settings else "pmpiprof"
    return Tool(name, flags, {"PMPIPROF_CONFIG": f"quiet,{settings}"}, True, str(build.library))


def caliper(prefix, name, config):
    flags = ("-DWITH_CALIPER", f"-I{prefix}/include", *linked(prefix / "lib", "caliper"))
    library = f"{prefix}/lib/libcaliper.so"
    return Tool(f"Caliper, {name}", flags, {"CALI_CONFIG": config}, True, library)


def uftrace(function):
    return Tool("uftrace", launcher=("uftrace", "record", "--no-libcall", "-P", f"^{function}$"))


def preloaded(name, library, **env):
    return Tool(name, linked(library.parent, f":{library.name}"), env, library=str(library))


class Bench:
    """Runs programs in a scratch folder, each rank on a core of its own where there are enough."""

    def __init__(self, prefix, scratch, runs):
        (scratch / "programs").mkdir()
        self.build = Build(prefix, scratch / "programs")
        self.folder = scratch / "run"
        self.runs = runs

    def new_job(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        return Job(self.build, self.folder)

    def options_for(self, tool, ranks):
        """What shortens the tests' jobs is unset, since users do not have it."""
        crowded = int(ranks > len(os.sched_getaffinity(0)))
        usual = dict.fromkeys(QUICK) | {"OMPI_MCA_mpi_yield_when_idle": crowded}
        return {"seconds": 900} | usual | tool.env

    def run(self, tool, source, *arguments, ranks=1, flags=()):
        """The figures that the program prints. Its files stay in `folder` until the next run."""
        program = self.build.compile(f"benchmarks/programs/{source}", "-O2", *flags, *tool.flags)
        command = (*tool.launcher, program, *arguments)
        words = (
            self.new_job().mpirun(ranks, *command, **self.options_for(tool, ranks)).stdout.split()
        )
        pairs = (word.split("=") for word in words if word.count("=") == 1 and word[0].islower())
        return {name: float(value) for name, value in pairs}

    def median(self, *arguments, **options):
        """Of each figure, over several runs. The lowest of a difference would flatter it."""
        found = [self.run(*arguments, **options) for _ in range(self.runs)]
        return {name: statistics.median(figures[name] for figures in found) for name in found[0]}

    def quietest(self, *arguments, **options):
        """The run with the lowest total. A neighbour on the same core slows all but the clock, for
        seconds at a time."""
        found = [self.run(*arguments, **options) for _ in range(self.runs)]
        return min(found, key=lambda figures: figures["total"])
