"""C++, Fortran, Python, the switch that compiles markers out, and the examples."""

import re
import sys

import pytest
from harness import ROOT, TESTS

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


@pytest.fixture
def python(build):
    return {"PYTHONPATH": build.prefix / "lib/python", "PYTHONDONTWRITEBYTECODE": 1}


@pytest.fixture
def fortran(build):
    if not (build.prefix / "include/pmpiprof.mod").exists():
        pytest.skip("built without Fortran")


def regions(profile):
    return {
        node["path"]: node["metrics"]["calls"]["sum"]
        for node in profile["nodes"]
        if node["kind"] == "region"
    }


def own_metadata(profile):
    return repr(sorted(item for item in profile["metadata"].items() if item[0] != "pmpiprof"))


def test_cpp_guards(build, job):
    job.run(
        build.compile("api/guards.cpp", "-std=c++11", *STRICT, link=True), PMPIPROF_OUTPUT="out"
    )
    profile = job.profile()
    long = "names/pointer/a temporary that is too long for a short string"
    paths = ["names", "names/pointer", long, f"{long}/buffer", f"{long}/pointer", "phase", "steps"]
    assert regions(profile) == dict.fromkeys(paths, 1) and profile["warnings"] == []
    assert profile.table("intervals") == {"task": [9], "replacement": [1]}
    assert profile.table("loops") == {"steps": [3]}
    assert profile.per_rank("phase", "done") == [9]
    expected = [("float", 0.5), ("int", -1), ("size", 2**64 - 1), ("text", "a")]
    assert own_metadata(profile) == repr(expected)


def test_the_switch_leaves_only_timers(build, job):
    job.run(build.compile("api/guards.cpp", "-DPMPIPROF_DISABLE", *STRICT))
    program = build.compile(ROOT / "examples/annotate.c", "-DPMPIPROF_DISABLE", *STRICT, link=True)
    used = re.findall(r"pmpiprof_\w+", job.run("nm", program).stdout)
    assert sorted(used) == ["pmpiprof_timer_init", "pmpiprof_timer_read", "pmpiprof_timer_start"]


@pytest.mark.parametrize("standard", ["c89", "c99"])
def test_the_switch_covers_every_function(build, job, standard):
    header = (build.prefix / "include/pmpiprof.h").read_text()
    names = re.findall(r"^(?:int |const char \*)(pmpiprof_(?!timer)\w+)\(", header, re.M)
    assert len(names) > 25
    table = ", ".join(f"(any){name}" for name in names)
    source = job.folder / "all.c"
    source.write_text(
        "#include <pmpiprof.h>\ntypedef void (*any)(void);\n"
        f"any all[] = {{{table}}};\nint main(void) {{ return 0; }}\n"
    )
    job.run(build.compile(source, f"-std={standard}", "-DPMPIPROF_DISABLE", *STRICT))


def test_fortran_module(build, job, fortran):
    program = build.compile("api/module.f90", "-std=f2008", link=True)
    assert job.run(program, PMPIPROF_OUTPUT="out").stdout.splitlines() == [
        "0 there is no setting 'cpuu' (did you mean 'cpu'?)",
        "0 the name is null, empty, or not free for this use",
    ]
    profile = job.profile()
    assert regions(profile) == {"phase": 1, "phase/padded": 1, "steps": 1}
    assert profile.per_rank("phase/padded", "cells") == [2**40 + 3]
    assert (profile.table("intervals"), profile.table("loops")) == ({"task": [1]}, {"steps": [1]})
    expected = [("double", 0.1), ("int", -1), ("long", 2**40), ("real", 0.5), ("text", "padded")]
    assert own_metadata(profile) == repr(expected)


def test_python_annotations(build, job, python):
    command = [build.launcher, "--output", "out", sys.executable, TESTS / "api/script.py"]
    assert job.run(*command, **python).stdout == "True ValueError RuntimeError\n"
    profile = job.profile()
    paths = ["factorial", "factorial/factorial", "items", "raises", r"nul\x00é\udc80", "phase"]
    assert regions(profile) == dict.fromkeys(paths, 1) and profile["warnings"] == []
    assert profile.table("intervals") == {"fetch": [2], "produce": [1], "task": [1]}
    assert profile.table("loops") == {"items": [3]}
    assert profile.per_rank("phase", "done") == [7]
    expected = [("big", 2**63), ("huge", str(2**64)), ("int", -1), ("real", 1.0), ("text", "a")]
    assert own_metadata(profile) == repr(expected)


def test_python_annotations_do_nothing_without_the_profiler(job, python):
    run = job.run(sys.executable, TESTS / "api/script.py", **python)
    assert (run.stdout, run.stderr) == ("False None None\n", "")


def run_example(build, job, name):
    job.mpirun(2, build.compile(ROOT / "examples" / name, link=True))
    profile = job.profile()
    assert profile["warnings"] == []
    return profile


def test_the_c_example(build, job):
    profile = run_example(build, job, "annotate.c")
    assert profile.per_rank("steps/relax", "cells") == [5000 * 820] * 2
    assert profile.per_rank("steps/level 2/relax") == [40, 40]
    assert (
        profile.table("loops")["steps"] == profile.table("intervals")["sum in flight"] == [40, 40]
    )


def test_the_cpp_example(build, job):
    profile = run_example(build, job, "annotate.cpp")
    assert profile.per_rank("simulate/steps/retry/advance ions") == [2, 2]
    assert profile.per_rank("simulate", "particles") == [180000] * 2
    assert profile.per_rank("simulate/steps/MPI_Allreduce") == [10, 10]


def test_the_fortran_example(build, job, fortran):
    profile = run_example(build, job, "annotate.f90")
    assert profile.per_rank("steps/relax", "cells") == [100000] * 2
    assert profile.per_rank("steps/MPI_Allreduce") == profile.table("loops")["steps"] == [10, 10]


@pytest.mark.threads
def test_the_example_with_threads(build, job):
    profile = run_example(build, job, "threads.c")
    assert regions(profile) == {"assemble": 2, "assemble/task": 24, "solve": 2, "solve/task": 24}
    assert profile.per_rank("solve", "items") == [1200000] * 2
    assert profile.table("intervals") == {"in the queue": [24, 24]}


def test_the_python_example(build, job, python):
    if not build.suits_mpi4py():
        pytest.skip("mpi4py is built for another MPI")
    job.mpirun(2, build.launcher, sys.executable, ROOT / "examples/annotate.py", **python)
    profile = job.profile()
    assert regions(profile) == {"rounds": 2, "rounds/throw": 20, "rounds/share": 20}
    assert profile.per_rank("rounds/throw", "darts") == [20000] * 2
    assert any(path.startswith("rounds/share/MPI_") for path in profile.paths())
