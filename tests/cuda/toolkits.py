"""The CUDA toolkits at hand, and a pretended driver, CUPTI and runtime for each."""

import ctypes
import json
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest
from harness import ROOT, TESTS

# CUPTI 13.2 crashes in any function unless there is a real driver.
PROBE = """import ctypes, sys
ctypes.CDLL(sys.argv[1]).cuptiGetVersion(ctypes.byref(ctypes.c_uint32()))"""


class Toolkit:
    def __init__(self, build, folder, includes):
        self.build, self.folder = build, folder
        self.flags = tuple(f"-isystem{path}" for path in includes if path)
        self.real = sorted(folder.glob("libcupti.so.1[23]"))[-1]
        self.major = int(self.real.suffix[1:])

    @cached_property
    def runs_without_driver(self):
        probe = subprocess.run([sys.executable, "-c", PROBE, self.real], capture_output=True)
        return probe.returncode == 0

    def library(self, source, soname, *flags):
        flags += ("-shared", "-fPIC", f"-Wl,-soname,{soname}")
        built = self.build.compile(f"cuda/{source}", *flags)
        named = built.with_name(soname)
        if not named.exists():
            named.hardlink_to(built)
        return named

    @property
    def driver(self):
        return self.library("pretend_driver.c", "libcuda.so.1")

    @property
    def cupti(self):
        real = f'-DREAL_CUPTI="{self.real}"'
        return self.library("pretend_cupti.c", self.real.name, real, *self.flags, self.driver)

    @property
    def runtime(self):
        name = f"libcudart.so.{self.major}"
        return self.library("pretend_runtime.c", name, *self.flags, self.driver)

    def scenes(self, *flags):
        rpath = f"-Wl,-rpath,{self.driver.parent}"
        return self.build.compile("cuda/scenes.c", *flags, self.driver, rpath, link=True)

    def play(self, job, ranks, *words, flags=(), **options):
        options = {"PMPIPROF_CUPTI_LIBRARY": self.cupti, "CUDA_INJECTION64_PATH": None} | options
        return job.mpirun(ranks, self.scenes(*flags), *words, **options)


def find_toolkits(build):
    """Those that .ci/run installs, and the build's. Skips the test if the build has none."""
    facts = json.loads((build.prefix / "tests/build.json").read_text())
    if not facts["cupti_folder"]:
        pytest.skip("pmpiprof was built without CUPTI")
    roots = sorted(ROOT.glob("build/cuda/*/targets/*"))
    found = [Toolkit(build, root / "lib", [root / "include"]) for root in roots]
    own = Toolkit(build, Path(facts["cupti_folder"]), facts["cupti_includes"].split(";"))
    return [own, *(other for other in found if not other.real.samefile(own.real))]


def usable(toolkits, major=None):
    for toolkit in toolkits:
        if major in (None, toolkit.major) and toolkit.runs_without_driver:
            return toolkit
    pytest.skip(f"there is no CUPTI {major or '12 or 13'} that runs without a driver")


def work(profile, metric="calls"):
    """By path, the first rank's values of what ran on devices."""
    found = {}
    for node in profile["nodes"]:
        if node["kind"].startswith("device") and metric in node["metrics"]:
            value = node["metrics"][metric]["per_rank"][0]
            found[node["path"]] = found.get(node["path"], 0) + value
    return found


def load_driver():
    """NVIDIA's, or None."""
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


def compile_with_nvcc(job, nvcc, *flags):
    """known_answers.cu, with the static runtime that nvcc links by default."""
    build, lib = job.build, job.build.library.parent
    host = build.compiler(Path("any.cpp"))
    source = TESTS / "cuda/known_answers.cu"
    command = [nvcc, "-ccbin", host, "-g", f"-I{build.prefix}/include", source, *flags]
    job.run(*command, f"-L{lib}", "-lpmpiprof", f"-Xlinker=-rpath,{lib}", "-o", "known_answers")
    return job.folder / "known_answers"


def figures(result):
    """What known_answers.cu printed."""
    return {name: float(value) for name, value in re.findall(r"^(\w+) (\S+)$", result.stdout, re.M)}
