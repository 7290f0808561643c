"""From a sampled profile to exact counts. The program's work is fixed in CPU time."""

import re

import pytest

GRID, DELEGATE = "Grid<double, int>::operator()(double*, int)", "delegate(char const*, int)"


@pytest.fixture(scope="module")
def program(build):
    return build.compile("choosing/hot.cpp", "-fno-inline-functions-called-once")


@pytest.fixture(scope="module")
def sampled(build, program, shared_job):
    shared_job.mpirun(1, build.launcher, "--sample", program)
    return shared_job.folder / "out"


def own_patterns(job, *options):
    """A sample or two may fall into MPI's start or end, under main."""
    return [
        line
        for line in job.report("hot", "--patterns", *options).stdout.splitlines()
        if line != "main@hot"
    ]


def functions(profile):
    nodes = [node for node in profile["nodes"] if node["kind"] == "function"]
    return {
        node["name"]: node["metrics"]["calls"]["sum"] for node in nodes if node["name"] != "main"
    }


def test_a_tiny_function_gives_way_to_its_caller(sampled, job):
    assert own_patterns(job, sampled) == [f"{GRID}@hot", f"{DELEGATE}@hot"]
    assert re.search(
        r"Left out: tiny\(\) .* no loop and no call", job.report("hot", sampled).stdout
    )


def test_the_options_take_fewer_or_more(sampled, job):
    assert own_patterns(job, "--top", 1, sampled) == [f"{GRID}@hot"]
    assert own_patterns(job, "--top", 1, "--callers", sampled) == [f"{GRID}@hot", "drive()@hot"]


def test_the_command_works_as_printed(build, program, sampled, job):
    (flags,) = re.findall(r"^  pmpiprof (.*)", job.report("hot", sampled).stdout, re.M)
    job.mpirun(1, "sh", "-c", f"exec {build.launcher} {flags} {program}")
    profile = job.profile()
    assert functions(profile) == {GRID: 1, DELEGATE: 1} and profile["warnings"] == []
    assert "has no samples" in job.report("hot", "out", status=2).stderr


def test_a_stripped_program_needs_no_names(build, program, job):
    job.run("strip", program, "-o", "bare")
    job.mpirun(1, build.launcher, "--sample", "./bare", output="sampled")
    pattern = job.report("hot", "--patterns", "--top", 1, "sampled").stdout.strip()
    address = re.search(r"0*(\w+) \w Grid<", job.run("nm", "--demangle", program).stdout)[1]
    assert pattern == f"bare+0x{address}"
    job.mpirun(1, build.launcher, "--instrument", pattern, "./bare")
    assert functions(job.profile()) == {pattern: 1}
