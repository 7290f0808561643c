"""Holds each block of code in the README, the docs and the man pages to the product.

A page's blocks run in order, in one shell. Its folder has a small `app`, and the profile `run1` of
examples/heat.c.

    sh, python          It succeeds.
    sql                 It gives at least one row.
    diff                It is applied.
    "$ COMMAND" lines   Each succeeds, and prints the lines after it; see blocks.py for what may
                        differ. "$ echo $?" shows another exit status.
    other plain text    Its entry in SETUP prints those lines.
    json                Its entry in SETUP prints JSON that has those keys.
    c, cpp, fortran     Its names of the API are declared.

Any other block must be in UNCHECKED. All three tables know a block by a piece of its text."""

import json
import os
import re
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from harness import ROOT, TESTS, Job
from project.blocks import PAGES, SIZE, Block, blocks_of, json_keys, lines_not_printed
from project.installs import PROGRAMS

ON_CLUSTER = "needs Slurm and root; archive/check_slurm.py runs it"
OF_LULESH = "needs LULESH"
OF_LAMMPS = "needs LAMMPS"
MADE_UP = "is of a made-up job, whose round figures the text works with"

UNCHECKED = {
    "examples/run": "installs packages; CI runs tests/run, which has the same setup",
    "cmake -": "builds the project; check_release.py and CI do that",
    "find_package(pmpiprof": "is a fragment; test_install.py builds such a project",
    "pmpiprof-static": "needs a static MPI; test_static.py links one",
    "is built for MPICH": "needs two MPIs; job/test_loading.py has the message",
    "spack ": "needs Spack",
    "pip install": "needs a package index",
    "tests/benchmarks/": "is timed, and needs an idle machine",
    "test_budgets.py": "is a test of its own",
    "tests/cuda/run": "needs a GPU",
    "SIMULATION_EFFORT": "is a longer run of a unit test",
    "synthetic_spool": "writes 758 MB; browser/ makes smaller ones",
    "libpmpi            core": "is a drawing",
    "/shared/profiles": ON_CLUSTER,
    "/var/spool/pmpiprof": ON_CLUSTER,
    "/opt/pmpiprof/bin": ON_CLUSTER,
    "srun ": "needs Slurm; recover/check_slurm.py runs it",
    "--forward caliper": "needs Caliper; api/test_caliper.py forwards to a stand-in",
    "nsys profile": "needs the vendors' profilers; ranges/test_forward.py has stand-ins",
    "nvtxRangePushA": "needs NVTX's headers; ranges/ records such ranges",
    "import hatchet": "needs Hatchet",
    "def relax(field): ...": "is a fragment; api/test_languages.py runs the whole example",
    "./lulesh": OF_LULESH,
    "MPI_Waitall      488": OF_LULESH,
    "to  0 1 2 3 4 5 6 7": OF_LULESH,
    "CalcHourglassControlForElems": OF_LULESH,
    "reverse_comm()": OF_LAMMPS,
    "--list-functions lmp": OF_LAMMPS,
    "in VecNorm, from pressure": "needs PETSc",
    "in solver_norm, from velocity": "needs PETSc",
    "velocity > Norm": MADE_UP,
    "MPI_Send at step app.c:7": MADE_UP,
    "Roles, with their useful time": MADE_UP,
    "shared by ranks 1-2": MADE_UP,
    "ada-48211": "has a made-up day, user and job; archive/ checks such names",
    "for each rank (down)": "is a picture of times; history/test_history.py has such a job",
    "1. Slowdown": "takes seconds; history/test_history.py has such a job",
    "busy threads": "depends on the host's cores; resources/test_binding.py has such a job",
    "[system call: sleep]": "has libc's inner names; sampling/test_blocked.py has this job",
    "are running away": "takes 100,000 nodes; reduce/test_many_paths.py has the message",
    "--list-live": "has the id of a past job; recover/test_hosts.py runs both commands",
    "pair_energy": "needs two free cores; runtimes/test_teams.py has such a job",
}

EXPORT = "h5-report export --format json run1"
CHECKPOINT = "mpicc -O2 -g examples/checkpoint.c -o checkpoint"

# Commands that run just before a block.
SETUP = {
    "--output slow ./checkpoint": CHECKPOINT,
    "kind = 'file'": f"{CHECKPOINT}; mpirun -n 1 pmpiprof --output run1 ./checkpoint",
    "$ h5-report status hung": "until h5-report status hung | grep ^Deadlock; do sleep 0.3; done",
    "MPI_Abort at main dies.c": """mpicc -g "$TESTS/project/programs/dies.c" -o dies
        ! mpirun -n 2 pmpiprof --output dead ./dies
        h5-report recover dead""",
    "dies with 3 ranks is running": """mpirun -n 3 pmpiprof --output run1 ./dies hang &
        until h5-report status run1 >seen && grep -q deadlock seen && grep -q ^0-1.*Recv seen; do
            sleep 0.3
        done
        cat seen; kill %%; wait""",
    "./helper": 'mpicc -g "$TESTS/calls/helper.c" -o helper',
    "Simulated": """mpicc -O1 -g -I"$TESTS/.." -I"$prefix/include" "$TESTS/viewer/gpu_faults.c" \\
            -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lpmpiprof_pretend
        PMPIPROF_OUTPUT=copies mpirun -n 2 ./a.out copies 0
        h5-report devices copies""",
    "2023-spot.cali": """h5-report export -o 2023-spot.cali run1
        for n in 27 64 125; do h5-report export -o ${n}_ranks.cali n$((n == 27 ? 1 : 2)); done""",
    "MPI_Recv at filter_frame pipeline.c": "h5-report waits line",
    "MPI_Send at filter_frame pipeline.c": "h5-report critical-path line",
    "Looked for:": "h5-report --all meshed",
    "blocked outside MPI for": "h5-report meshed",
    "Profiling cost about": "h5-report run1",
    "step;exchange": "h5-report export --format folded run1",
    "--ouptut": "! pmpiprof --ouptut run1 ./app",
    "'onn'": "PMPIPROF_QUIET=onn mpirun -n 1 pmpiprof ./app",
    '"call_paths"': EXPORT,
    '"ranks_present"': EXPORT,
    '"findings"': "h5-report summary --format json meshed",
    "JOIN findings": "mv run1 heated; mv meshed run1",
    "sum(wait_time_mean)": "mv run1 meshed; mv heated run1",
}

# What else varies in a block's output, as patterns.
ALSO_VARYING = {
    "Keeps growing": [SIZE],
    "calls,page_faults": [r"(?m)(?<=\d) +[\d,]+$"],
    "Profiling cost about": [r"[\d,]+ events"],
    "MPI_Recv at filter_frame pipeline.c": [r"\b(0,1|1,0)\b"],
    "calls,min,max,max_rank": [r"(?m)^step .*"],  # either rank may be the last
    "blocked outside MPI for": ["Rank 0 was|Ranks were"],
    "diff old new": [", and TIME of waiting for it"],  # said if that is the larger part
    "last seen here": [r"(?<=ended) +(TIME|-)"],  # SIGKILL leaves no time of death
    "step;exchange": [r"(?m) \d+$"],
    "Simulated": ["TIME"],  # a time of 0 leaves its cell empty
}

# To save time, `app` gets at most two ranks, and C++ less optimization. The graph's drawing is not
# ours to test.
STAND_INS = {
    "mpirun": """words=()
        for word; do
            [[ $previous == -n && $* =~ app|a.out|worker ]] && ((word > 2)) && word=2
            words+=("$word") previous=$word
        done
        exec "$MPIEXEC" "${words[@]}" """,
    "mpicc": 'exec "$MPICC" "$@"',
    "mpicxx": 'exec "${MPICC/%mpicc*/mpicxx}${MPICC##*mpicc}" "$@" -O1 -g0',
    "flamegraph.pl": "grep .",
}
FOR_CALIPER = "#include <caliper/cali.h>\nint main() { CALI_CXX_MARK_FUNCTION; }\n"
API_NAME = r"\b(?:pmpiprof_|PMPIPROF_|(?<=pmpiprof::))\w+"
BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def entries(table, block):
    return [value for piece, value in table.items() if piece in block.text]


@dataclass
class Step:
    block: Block
    command: str
    shown: str = ""


def steps_of(block):
    """Empty for a block that cannot be run."""
    setup, quoted = entries(SETUP, block), shlex.quote(block.text)
    commands = {
        "sh": block.text,
        "python": f"python3 -c {quoted}",
        "sql": f"h5-report query --format csv {quoted} run1 | sed 1d | grep .",
        "diff": f"printf %s {quoted} | git apply -p0 --unidiff-zero",
    }
    if block.language in ("", "json") and not block.transcript():
        return [Step(block, command, block.text) for command in setup]
    if block.language in commands:
        return [Step(block, command) for command in (*setup, commands[block.language])]
    steps = [Step(block, command) for command in setup]
    for command, shown in block.transcript() or []:
        if command == "echo $?":
            steps[-1].command += f" && exit 1 || test $? = {int(shown)}"
        else:
            steps.append(Step(block, command, shown))
    return steps


def api_names(block):
    return re.findall(API_NAME, block.text) if block.language in ("c", "cpp", "fortran") else []


CHECKED = [block for block in BLOCKS if not entries(UNCHECKED, block)]


def test_each_block_is_checked_or_has_a_reason():
    unchecked = [str(block) for block in CHECKED if not steps_of(block) and not api_names(block)]
    assert unchecked == [], "give each an entry in SETUP, or else in UNCHECKED"


def test_each_entry_of_the_tables_has_a_block():
    for table, blocks in ((UNCHECKED, BLOCKS), (SETUP, CHECKED), (ALSO_VARYING, CHECKED)):
        assert [piece for piece in table if all(piece not in each.text for each in blocks)] == []


def test_the_names_in_fragments_of_code_are_declared():
    headers = "".join(path.read_text() for path in ROOT.glob("libpmpi/include/pmpiprof.*"))
    used = {name for block in CHECKED for name in api_names(block)}
    assert "pmpiprof_region_begin" in used and used - set(re.findall(r"\w+", headers)) == set()


PRINTED = """2. Load imbalance: a fix gains about 9.00 ms (14.7% of the run)
   Rank 0 spends 2.82 s in the region radiate; the other rank spends 58.4
   ms, then waits.
67.7%  4.43 s  1,000  7.81 KiB  MPI_Waitall at heat.c:28
"""
SHOWN = """1. Load imbalance: a fix gains about 1.26 s (51.5% of the run)
   Rank 0 spends 300 ms in the region radiate; the other rank
   spends 12 us, then waits.
...
<0.1%  ~12 us  1,000  7.81 KiB  MPI_Waitall at heat.c:28
"""


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("Load imbalance", "Serial work"),
        ("about", "up to"),
        ("Rank 0", "Rank 1"),
        ("radiate", "conduct"),
        ("waits.", "works."),
        ("1,000", "100"),
        ("7.81 KiB", "7.82 KiB"),
        ("~12 us", ""),
        (":28", ":2"),
    ],
)
def test_only_times_and_shares_may_differ(right, wrong):
    assert lines_not_printed(SHOWN, PRINTED) == []
    assert lines_not_printed(SHOWN.replace(right, wrong), PRINTED)


@pytest.fixture(scope="module")
def start(shared_job):
    """The files that the docs take for granted."""
    job, folder, build = shared_job, shared_job.folder, shared_job.build
    source = "".join((PROGRAMS / name).read_text() for name in ("solver.c", "driver.c"))
    (folder / "app.c").write_text(source)
    (folder / "app.cpp").write_text(FOR_CALIPER)
    shutil.copy(ROOT / "examples/annotate.py", folder / "app.py")
    job.run(build.mpicc, "-g", "app.c", "-o", "app")
    for name in ("manager", "worker"):
        shutil.copy(folder / "app", folder / name)
    heat = build.compile("../examples/heat.c", "-lm", link=True)
    job.mpirun(4, heat, 3, output="run1", PMPIPROF_TRACE="on")
    job.mpirun(2, build.launcher, build.compile("../examples/mesh.c"), output="meshed")
    job.mpirun(2, build.launcher, "./app", output="baseline")
    job.mpirun(1, build.launcher, "./app", output="n1")
    for name in ("old", "new", "n2", "n4", "n8"):
        shutil.copytree(folder / "baseline", folder / name)
    (folder / "bin").mkdir()
    for name, script in STAND_INS.items():
        (folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    return folder


def run_steps(job, start, steps):
    """Returns what each step printed."""
    prefix, folder = job.build.prefix, job.folder
    shutil.copytree(start, folder, dirs_exist_ok=True)
    (folder / "examples").symlink_to(ROOT / "examples")
    script = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
    for index, step in enumerate(steps):
        command = re.sub(r"(?<!_)PREFIX\b|\$PWD/build/openmpi", str(prefix), step.command)
        script += f"{{ {command}\n}} >{index}.printed 2>&1\n"
    programs = (folder / "bin", prefix / "bin", os.path.dirname(sys.executable), os.environ["PATH"])
    variables = {
        "MPIEXEC": shutil.which(job.build.mpiexec),
        "MPICC": shutil.which(job.build.mpicc),
        "prefix": prefix,
        "TESTS": TESTS,
        "PATH": ":".join(map(str, programs)),
        "PKG_CONFIG_PATH": prefix / "lib/pkgconfig",
        "PYTHONPATH": prefix / "lib/python",
        "GIT_CEILING_DIRECTORIES": folder.parent,
    }
    result = job.run("bash", "-eo", "pipefail", "-c", script, status=None, **variables)
    files = [folder / f"{index}.printed" for index in range(len(steps))]
    printed = [file.read_text(errors="replace") for file in files if file.exists()]
    assert result.returncode == 0, f"{steps[len(printed) - 1].command}\n{printed[-1:]}"
    return printed


def mismatch(step, printed):
    if step.block.language == "json":
        missing = sorted(json_keys(json.loads(step.shown)) - json_keys(json.loads(printed)))
    else:
        varying = sum(entries(ALSO_VARYING, step.block), [])
        missing = lines_not_printed(step.shown, printed, varying)
    if "is ignored" in printed and "is ignored" not in step.shown:
        missing.append("no warning of a bad setting")
    return missing and "\n".join([f"$ {step.command}", printed, "lacks:", *missing])


def mismatches_of(page, build, start, folder):
    """A very busy machine can distort a short job so much that another finding or verdict is right.
    So a page gets three tries to show its output. A command that fails gets one."""
    steps = [step for block in CHECKED if block.page == page for step in steps_of(block)]
    if not build.suits_mpi4py():
        steps = [step for step in steps if "python3 app.py" not in step.command]
    for attempt in "123":
        (folder / attempt).mkdir()
        printed = run_steps(Job(build, folder / attempt), start, steps)
        mismatches = list(filter(None, map(mismatch, steps, printed)))
        if not mismatches:
            break
    return mismatches


@pytest.fixture(scope="module")
def futures(request, build, start, tmp_path_factory):
    """The chosen pages run two at a time, since their jobs mostly sleep."""
    tests = [item for item in request.session.items if "futures" in item.fixturenames]
    pages = [test.callspec.params["page"] for test in tests]
    build.suits_mpi4py()  # which compiles a program, once
    with ThreadPoolExecutor(2) as pool:
        yield {
            page: pool.submit(mismatches_of, page, build, start, tmp_path_factory.mktemp("page"))
            for page in pages
        }


@pytest.mark.parametrize("page", sorted({block.page for block in CHECKED if steps_of(block)}))
def test_the_commands_do_what_the_page_shows(futures, page):
    mismatches = futures[page].result()
    if mismatches:
        pytest.fail("\n\n".join(mismatches), pytrace=False)
