"""Builds MPI programs, runs them on real ranks, and reads their profiles as a user would."""

import importlib.util
import json
import os
import re
import signal
import subprocess
from pathlib import Path

from sanitizers import Sanitizers

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent

# Open MPI then runs as root, with more ranks than cores, and beside another test's job.
ANYWHERE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
GRACE = "OMPI_MCA_odls_base_sigkill_timeout"
# These spare a small job most of its time.
QUICK = {
    # There are no fast networks, GPUs or displays to find.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^openib,ofi,uct,usnic",
    "HWLOC_COMPONENTS": "-linux:pci",
    "HWLOC_PLUGINS_PATH": "",
    # PMIx would clear megabytes of shared memory.
    "PMIX_MCA_gds": "hash",
    # When a rank dies, mpirun would sleep for a second before each signal to the others.
    GRACE: "0",
}


def mpi_libraries(path):
    listing = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
    return {Path(found).resolve() for found in re.findall(r"=> (\S*/libmpi\S*)", listing)}


def without_repeats(pairs):
    """A JSON object. Of two members with one key, a reader would silently lose the first."""
    members = dict(pairs)
    assert len(members) == len(pairs), [key for key, _ in pairs]
    return members


class Build:
    """A build tree of pmpiprof, and the MPI that it was built for."""

    def __init__(self, prefix, programs):
        facts = json.loads((prefix / "tests/build.json").read_text())
        self.prefix = prefix
        self.launcher = prefix / "bin/pmpiprof"
        self.viewer = prefix / "bin/h5-report"
        self.library = prefix / "lib/libpmpiprof.so"
        self.mpicc = Path(facts["mpicc"])
        self.mpiexec = facts["mpiexec"]
        version = subprocess.run([self.mpiexec, "--version"], capture_output=True, text=True)
        self.mpi = "mpich" if "HYDRA" in version.stdout else "openmpi"
        self.sanitizers = Sanitizers(facts["c_flags"])
        self.programs = programs
        self.compiled = {}

    def compiler(self, source):
        name = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpif90"}[source.suffix.lower()]
        return self.mpicc.with_name(self.mpicc.name.replace("mpicc", name))

    def mpi_library(self):
        """MPI's C library."""
        (found,) = mpi_libraries(self.compile("guest/swap.c"))
        return found

    def suits_mpi4py(self):
        """Whether this Python has an mpi4py that is linked to the same MPI."""
        module = importlib.util.find_spec("mpi4py") and importlib.util.find_spec("mpi4py.MPI")
        return bool(module) and self.mpi_library() in mpi_libraries(module.origin)

    def compile(self, source, *flags, link=False):
        """Compiles a file, named from tests/, once. With `link`, it is linked to the profiler."""
        key = (source, flags, link)
        if key not in self.compiled:
            path, lib = TESTS / source, self.library.parent
            folder = self.programs / str(len(self.compiled))
            folder.mkdir(exist_ok=True)
            command = [self.compiler(path), "-O1", "-g", "-pthread", f"-I{ROOT}"]
            command += [f"-I{self.prefix}/include", path, "-o", path.stem, *flags]
            if link:
                command += [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lpmpiprof"]
            command += self.sanitizers.flags
            subprocess.run(command, cwd=folder, check=True)
            self.compiled[key] = folder / path.stem
        return self.compiled[key]

    def compile_with_device(self, source):
        """Links it to the profiler with the runtime of recorder/pretend_device.h."""
        lib = self.library.parent
        return self.compile(source, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lpmpiprof_pretend")


class Process(subprocess.Popen):
    """Keeps its standard error for Job.check_sanitizers."""

    errors_read = ""

    def communicate(self, *arguments, **options):
        out, self.errors_read = super().communicate(*arguments, **options)
        return out, self.errors_read


class Job:
    """A scratch folder to run in, with a TMPDIR of its own."""

    def __init__(self, build, folder):
        self.build, self.folder = build, folder
        self.tmp = folder / "tmp"
        self.tmp.mkdir()
        self.logs = folder.with_name(f"{folder.name}.sanitizer")
        self.processes = []
        self.env = {key: value for key, value in os.environ.items() if "PMPIPROF" not in key}
        self.env |= ANYWHERE | QUICK | {"TMPDIR": str(self.tmp)}
        self.env |= build.sanitizers.variables(self.logs)

    def start(self, *command, **env):
        """Starts a command. A variable given as None is unset."""
        process = Process(
            [word if isinstance(word, bytes) else str(word) for word in command],
            cwd=self.folder,
            env={key: str(value) for key, value in (self.env | env).items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def grant_time_to_end(self):
        """Has mpirun pause between SIGTERM and SIGKILL, as it does for users."""
        del self.env[GRACE]

    def check_sanitizers(self):
        """Fails on any report so far, even from a process that was meant to fail."""
        errors = [process.errors_read for process in self.processes]
        reports = self.build.sanitizers.reports(self.logs, errors)
        assert not reports, "\n".join(reports)

    def run(self, *command, status=0, seconds=180, **env):
        """Runs a command to its end. With `status=None`, any exit status will do."""
        process = self.start(*command, **env)
        try:
            out, err = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            raise
        self.check_sanitizers()
        assert status in (None, process.returncode), f"status {process.returncode}:\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def mpirun(self, ranks, *command, output="out", **options):
        """If one of several ranks is meant to fail, the others have the usual time to end."""
        if options.get("status", 0) != 0 and (ranks > 1 or ":" in command):
            options[GRACE] = None
        return self.run(
            self.build.mpiexec, "-n", ranks, *command, PMPIPROF_OUTPUT=output, **options
        )

    def report(self, *arguments, **options):
        return self.run(self.build.viewer, *arguments, **options)

    def profile(self, output="out"):
        text = self.report("export", "--format", "json", output).stdout
        return Profile(json.loads(text, object_pairs_hook=without_repeats))

    def live_files(self):
        return sorted(self.tmp.rglob("*.live"))


class Profile(dict):
    """The JSON export. Each node gains a `path`: the names down to it, joined by '/'."""

    def __init__(self, exported):
        super().__init__(exported)
        prefixes = {None: ""}
        for node in self["nodes"]:
            node["path"] = prefixes[node["parent"]] + node["name"]
            prefixes[node["id"]] = node["path"] + "/"

    def paths(self):
        return {node["path"] for node in self["nodes"]}

    def nodes(self, path):
        """An MPI function has one node for each call site."""
        return [node for node in self["nodes"] if node["path"] == path]

    def per_rank(self, path, metric="calls"):
        """Summed over call sites. Fails on a path that is not there."""
        nodes = self.nodes(path)
        assert nodes, f"no {path} among {sorted(self.paths())}"
        rows = [node["metrics"][metric]["per_rank"] for node in nodes if metric in node["metrics"]]
        return [sum(row[index] for row in rows) for index in range(len(self["rank_ids"]))]

    def table(self, key, metric="calls"):
        """One of the flat tables, such as "intervals": by name, the values per rank."""
        rows = [row for row in self[key] if metric in row["metrics"]]
        return {row["name"]: row["metrics"][metric]["per_rank"] for row in rows}

    def matrix(self):
        return {(row["from"], row["to"]): (row["count"], row["bytes"]) for row in self["messages"]}
