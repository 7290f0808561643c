"""The headers and libraries of other tools, which .ci/run fetches, and stand-ins for the tools."""

import os
from pathlib import Path

import pytest
from harness import ROOT

FETCHED = ROOT / "build/other-tools"
SHARED = ("-shared", "-fPIC")


def find(name, *folders):
    for folder in folders:
        if (folder / name).exists():
            return folder
    pytest.skip(f"needs {name}, which .ci/run fetches if micromamba is installed")


@pytest.fixture(scope="session")
def fetched():
    """Gives the folder of the fetched packages that has a file."""
    return lambda name: find(name, FETCHED, *FETCHED.glob("targets/*"))


@pytest.fixture(scope="session")
def nvtx():
    """The flag for NVTX's headers."""
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    return f"-I{find('include/nvtx3/nvToolsExt.h', toolkit, *FETCHED.glob('targets/*'))}/include"


@pytest.fixture(scope="session")
def roctx(build):
    """The stand-in, in a folder of its own, under the name and the version of AMD's."""
    versions = build.programs / "roctx.map"
    versions.write_text("ROCTX_4.1 { global: roctx*; };")
    flags = f"-Wl,-soname,libroctx64.so.4,--version-script={versions}"
    built = build.compile("ranges/printing_roctx.c", *SHARED, flags)
    (built.parent / "lib").mkdir()
    return built.rename(built.parent / "lib/libroctx64.so.4")


@pytest.fixture(scope="session")
def nvtx_tool(build, nvtx):
    return build.compile("ranges/printing_nvtx.c", nvtx, *SHARED)


@pytest.fixture(scope="session")
def steps(build, nvtx, roctx):
    return build.compile("ranges/steps.c", nvtx, roctx, f"-Wl,-rpath,{roctx.parent}")


@pytest.fixture
def take(job, steps):
    """Runs a rank through steps, between MPI's start and end, and gives what it printed."""

    def run(script, *flags, program=steps, **variables):
        words = ["init", *script.split(), "finalize"]
        result = job.run(job.build.launcher, *flags, program, *words, **variables)
        return result.stdout.splitlines()

    job.env |= {"PMPIPROF_OUTPUT": "out", "OMPI_MCA_ess_singleton_isolated": "1"}
    return run


@pytest.fixture
def calls(job):
    """Gives rank 0's calls by path, without MPI's start, once the warnings are as expected."""

    def read(*warnings):
        profile = job.profile()
        assert len(profile["warnings"]) == len(warnings), profile["warnings"]
        for expected, given in zip(warnings, profile["warnings"]):
            assert expected in str(given)
        paths = [path for path in profile.paths() if "MPI_Init" not in path]
        return {path: profile.per_rank(path)[0] for path in paths}

    return read
