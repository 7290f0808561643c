"""Scripts' own frames in call paths and samples, on this Python and on each in build/pythons."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import h5py
import pytest
from harness import ROOT

HERE = Path(__file__).resolve().parent
PYTHONS = [Path(sys.executable), *sorted(ROOT.glob("build/pythons/*/bin/python3"))]


@pytest.fixture(params=PYTHONS, ids=lambda path: path.parent.parent.name)
def python(request):
    return request.param


def run(job, python, script, *flags):
    extension = job.build.compile("python/extension.c", "-shared", "-fPIC")
    return job.mpirun(1, job.build.launcher, *flags, python, HERE / script, extension)


def line_of(script, text):
    lines = (HERE / script).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def is_script(site):
    return site["module"].endswith(".py") or site["module"].startswith("<")


def paths_of(profile, name):
    nodes = [node for node in profile["nodes"] if (node["kind"], node["name"]) == ("mpi", name)]
    return [path for node in nodes for path in node["call_paths"]]


def test_the_layout_is_that_of_the_headers(job, python):
    query = "import sysconfig; print(sysconfig.get_path('include'))"
    headers = subprocess.check_output([python, "-c", query], text=True).strip()
    job.run("cc", f"-I{ROOT}", f"-I{headers}", HERE / "print_layout.c", "-o", "layout")
    assert f"    {job.run('./layout').stdout}" in (ROOT / "core/python/layouts.c").read_text()


def test_each_call_has_the_stack_that_python_reports(job, python):
    result = run(job, python, "stacks.py", "--sample", "--sample-rate=2000")
    expected = {tuple(map(tuple, stack)): count for stack, count in json.loads(result.stdout)}
    profile = job.profile()
    found, around_callbacks = Counter(), set()
    for path in paths_of(profile, "MPI_Iprobe"):
        callers = path["callers"]
        stack = tuple((s["function"], s["file"], s["line"]) for s in callers if is_script(s))
        found[stack] += path["metrics"]["calls"]["sum"]
        names = [s["function"] for s in callers if is_script(s) or s["function"] == "call_back"]
        if "call_back" in names:
            index = names.index("call_back")
            around_callbacks.add((names[index - 1], names[index + 1].split(".")[-1]))
        assert not [site for site in callers if site["function"].startswith("_PyEval")]
    assert found == expected
    assert around_callbacks == {("probe", "<lambda>")}
    assert profile["warnings"] == []


def test_samples_name_functions_and_lines(job, python):
    assert run(job, python, "busy.py", "--sample", "--sample-rate=2000").stdout == "done\n"
    profile = job.profile()

    def seconds(path, metric="sample_time"):
        return profile.per_rank(path, metric)[0]

    with h5py.File(job.folder / "out/profile.h5", locking=False) as file:
        own = {name.decode() for name in file["sites/file"][:][file["sites/is_own"][:]]}
    assert own - {"<string>"} == {str(HERE / "busy.py")}
    assert seconds("<module>/refine") > 0.25
    assert seconds("<module>/rest", "blocked_time") > 0.2
    (grind,) = (
        node
        for node in profile["nodes"]
        if node["path"].startswith("<module>/solve/") and node["name"] == "grind"
    )
    assert seconds(grind["path"]) > 0.12
    assert sum(seconds(path) for path in profile.paths() if path.endswith("run/churn")) > 0.5
    lines = job.report("samples", "--lines", "out").stdout
    assert f"refine busy.py:{line_of('busy.py', 'the hot line')}" in lines


def test_a_stack_that_is_too_deep_keeps_its_inner_frames(job, python):
    run(job, python, "deep.py")
    (path,) = paths_of(job.profile(), "MPI_Iprobe")
    functions = [site["function"] for site in path["callers"] if is_script(site)]
    assert functions == ["descend"] * 256
    assert path["metrics"]["calls"]["sum"] == 2


def test_two_lines_that_reach_one_function_of_mpi4py_stay_apart(job):
    if not job.build.suits_mpi4py():
        pytest.skip("mpi4py is missing, or is for another MPI")
    (job.folder / "two.py").write_text(
        "from mpi4py import MPI\n"
        "for step in range(6):\n"
        "    MPI.COMM_WORLD.Barrier()\n"
        "    if step % 2: MPI.COMM_WORLD.Barrier()\n"
    )
    job.mpirun(2, job.build.launcher, sys.executable, "-m", "mpi4py", "two.py")
    found = {
        site["line"]: path["metrics"]["calls"]["sum"]
        for path in paths_of(job.profile(), "MPI_Barrier")
        for site in path["callers"]
        if site["file"].endswith("two.py")
    }
    assert found == {3: 12, 4: 6}
    tree = job.report("tree", "--all", "--columns", "calls", "out").stdout
    rows = dict(re.findall(r"(?m)^ +MPI_Barrier at (\S+) +(\d+)$", tree))
    assert rows == {"two.py:3": "12", "two.py:4": "6"}
    assert "MPI_Barrier at <module> two.py:3" in job.report("--all", "out").stdout


def test_the_function_of_the_script_is_blamed_and_not_its_extension(job):
    if not job.build.suits_mpi4py():
        pytest.skip("mpi4py is missing, or is for another MPI")
    (job.folder / "pack.py").write_text(
        "import time, zlib\n"
        "from mpi4py import MPI\n"
        "def pack():\n"
        "    end = time.thread_time() + 0.05\n"
        "    while time.thread_time() < end: zlib.compress(b'text' * 100000)\n"
        "for step in range(8):\n"
        "    if MPI.COMM_WORLD.rank: pack()\n"
        "    MPI.COMM_WORLD.Barrier()\n"
    )
    job.mpirun(2, job.build.launcher, "--sample", sys.executable, "pack.py")
    findings = json.loads(job.report("summary", "--format", "json", "out").stdout)["findings"]
    finding = next(each for each in findings if each["kind"] != "shared_cores")
    assert "the function pack pack.py:3 (in <module>)" in finding["text"]
    stacks = job.report("export", "--format", "folded", "out").stdout.splitlines()
    inside = [stack for stack in stacks if stack.startswith("<module>;pack;")]
    assert inside and not [stack for stack in inside if "+0x" in stack]


@pytest.mark.parametrize(
    "version, mark, named",
    [
        ("3.8.18 (main)", "other", "Python 3.8.18,"),
        ("3.99.0 (main)", "other", "Python 3.99.0,"),
        ("3.14.0b1 (main)", "other", "Python 3.14.0b1,"),
        ("3.13.1 experimental", "_Py_DecRefShared", "Python 3.13.1 without the GIL,"),
        ("3.11.2 (main)", "_Py_NegativeRefcount", "Python 3.11.2 built for debugging,"),
    ],
)
def test_an_unknown_python_gets_native_frames_and_one_warning(job, version, mark, named):
    program = job.build.compile("python/pretend_python.c", "-rdynamic", f"-DMARK={mark}")
    job.mpirun(2, job.build.launcher, program, VERSION=version)
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert named in warning
    assert profile.per_rank("MPI_Barrier") == [1, 1]


def test_a_script_with_an_odd_name_can_be_picked_and_stays_text(job, build):
    if not build.suits_mpi4py():
        pytest.skip("mpi4py is missing, or is for another MPI")
    script = job.folder / "=notes from \x1b[31m'me'.py"
    script.write_text("from mpi4py import MPI\n" + "MPI.COMM_WORLD.Barrier()\n" * 2)
    job.mpirun(1, build.launcher, sys.executable, script)
    shown = r"=notes from \x1b[31m'me'.py"
    for text in (f"{shown}:2", f"MPI_Barrier from {script.name}:3"):
        table = job.report("ranks", "--node", text, "--metric", "calls", "out").stdout
        assert table.splitlines()[1].split()[-1] == "1"
    assert f"{shown}:3" in job.report("tree", "--all", "out").stdout
