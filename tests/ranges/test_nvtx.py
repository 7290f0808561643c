"""NVTX's ranges, made with its real headers, become regions and intervals."""

import random
import sys
from collections import Counter
from pathlib import Path

import pytest

VARIABLE = "NVTX_INJECTION64_PATH"
CHAIN = ["a", "w\xe9\u20ac\U0001f600", "ex", "exw", "reg", "MPI_Barrier"]
FORMS = {
    "constructor": 1,
    "start": 1,
    **{"/".join(CHAIN[: length + 1]): 3 for length in range(len(CHAIN))},
    "odd": 1,
    "odd/(unnamed)": 6,
    "odd/x\ufffd\ufffd": 1,
    "odd/d:" + "n" * 1021: 1,
    "outer": 1,
    "outer/lib:a": 1,
    "outer/lib:a/lib:r": 1,
    "outer/lib:a/lib:r/lib:mark": 1,
    "outer/mark": 3,
    "workers:work": 2000,
}


def check_forms(job, calls, *command):
    run = job.mpirun(2, *command)
    assert calls() == FORMS and "too late" not in run.stderr
    assert job.profile().table("intervals") == {"across": [4, 4], "workers:started": [2000, 2000]}


@pytest.mark.threads
@pytest.mark.parametrize("way", ["launcher", "preload", "linked"])
def test_every_form_is_recorded_with_no_setting(build, job, calls, nvtx, way):
    program = build.compile("ranges/forms.c", nvtx, link=way == "linked")
    before = {"launcher": [build.launcher], "preload": ["env", f"LD_PRELOAD={build.library}"]}
    check_forms(job, calls, *before.get(way, []), program)


def test_the_older_library_is_served_too(build, job, calls, fetched):
    top = fetched("include/nvToolsExt.h")
    flags = ["-DOLD_NVTX", f"-I{top}/include", f"{top}/lib/libnvToolsExt.so"]
    program = build.compile("ranges/forms.c", *flags, f"-Wl,-rpath,{top}/lib")
    check_forms(job, calls, build.launcher, program)


def test_the_cxx_interface(build, job, calls, nvtx):
    if not Path(nvtx.removeprefix("-I"), "nvtx3/nvtx3.hpp").exists():
        pytest.skip("this NVTX has no header for C++")
    job.mpirun(2, build.launcher, build.compile("ranges/scoped.cpp", nvtx, "-DOMPI_SKIP_MPICXX"))
    sweep = "main/solver:relax/solver:sweep"
    twice = ["main/caught", "main/solver:relax", sweep, f"{sweep}/MPI_Barrier"]
    assert calls() == {"main": 1} | dict.fromkeys(twice, 2)
    assert job.profile().table("intervals") == {"solver:step": [2, 2]}


SCRIPT = """
import nvtx
started = nvtx.start_range("whole", domain="app")
for _ in range(3):
    with nvtx.annotate("step"), nvtx.annotate("sweep", domain="app", color="red"):
        nvtx.mark("here")
nvtx.end_range(started)
"""


@pytest.mark.unsanitized("Python is not built with the sanitizer")
def test_nvidias_python_package(build, job, calls, fetched):
    packages = "lib/python{}.{}/site-packages".format(*sys.version_info)
    variables = {"PYTHONPATH": fetched(f"{packages}/nvtx") / packages, "PMPIPROF_OUTPUT": "out"}
    job.run(build.launcher, "--alone", sys.executable, "-c", SCRIPT, **variables)
    assert calls() == {"step": 3, "step/app:sweep": 3, "step/app:sweep/here": 3}
    assert job.profile().table("intervals") == {"app:whole": [1]}


@pytest.mark.parametrize("by_hand", [False, True])
def test_modules_share_a_stack_from_a_constructor_on(build, job, calls, nvtx, roctx, by_hand):
    library = build.compile("ranges/library.c", nvtx, "-shared", "-fPIC")
    flags = [roctx, f"-Wl,-rpath,{roctx.parent}", "-Wl,--no-as-needed", library]
    program = build.compile("ranges/steps.c", nvtx, *flags)
    preload = ["env", f"LD_PRELOAD={build.library}", f"{VARIABLE}={build.library}"]
    before = preload if by_hand else [build.launcher]
    run = job.mpirun(1, *before, program, *"init push:own pop pop barrier finalize".split())
    assert run.stdout.split() == ["1", "1", "0"]
    assert calls() == {"pushed by a library": 1, "pushed by a library/own": 1, "MPI_Barrier": 1}


def test_a_pop_too_many_is_one_warning_and_ends_nothing(take, calls):
    script = "begin:own pop push:a domain:d pop thread domain: pop join barrier pop end:own errno:e"
    assert take(script) == ["-1", "0", "-1", "-1", "0", "errno 4321"]
    expected = {"own": 1, "own/a": 1, "own/a/MPI_Barrier": 1, "e": 1}
    assert calls("NVTX popped a range that was not pushed") == expected


@pytest.mark.parametrize(
    "outer, end_outer, inner, end_inner",
    [
        ("begin:a", "end:a", "push:b", "pop"),
        ("push:a", "pop", "begin:b", "end:b"),
        ("push:a", "pop", "kokkos_push:b", "kokkos_pop"),
        ("rpush:a", "rpop", "push:b", "pop"),
    ],
)
def test_a_crossing_visit_goes_on_outside(job, take, calls, outer, end_outer, inner, end_inner):
    take(f"{outer} {inner} sleep:20 {end_outer} barrier sleep:30 {end_inner} barrier")
    assert calls() == {"a": 1, "a/b": 1, "b": 1, "b/MPI_Barrier": 1, "MPI_Barrier": 1}
    profile = job.profile()
    assert profile.per_rank("a/b", "time")[0] > 0.019 and profile.per_rank("b", "time")[0] > 0.029


STACKS = {
    "own": ("begin:{}", "end:{}", "{}"),
    "nvtx": ("domain: push:{}", "domain: pop", "{}"),
    "x": ("domain:x push:{}", "domain:x pop", "x:{}"),
    "y": ("domain:y push:{}", "domain:y pop", "y:{}"),
    "roctx": ("rpush:{}", "rpop", "{}"),
}


def random_crossings(seed):
    """Steps on five stacks, and the visits that they make: an end cuts all that is inside it."""
    chance, script, opened, visits = random.Random(seed), [], [], Counter()

    def count_from(first):
        labels = [STACKS[stack][2].format(name) for stack, name in opened]
        visits.update("/".join(labels[: end + 1]) for end in range(first, len(labels)))

    while len(script) < 600 or opened:
        stack = chance.choice(list(STACKS))
        places = [place for place, (other, _) in enumerate(opened) if other == stack]
        if len(script) < 600 and len(opened) < 6 and chance.random() < 0.4:
            opened.append((stack, f"{stack}{chance.randrange(2)}"))
            script.append(STACKS[stack][0].format(opened[-1][1]))
            count_from(len(opened) - 1)
        elif places:
            script.append(STACKS[stack][1].format(opened.pop(places[-1])[1]))
            count_from(places[-1])
    return " ".join(script), visits


@pytest.mark.parametrize("seed, flags", [(1, []), (2, ["--trace"]), (3, ["--cpu"])])
def test_any_crossing_of_stacks(take, calls, seed, flags):
    script, visits = random_crossings(seed)
    take(script, *flags)
    assert calls() == visits


def test_what_is_marked_for_two_tools_counts_once(take, calls):
    pairs = [
        "begin:a push:a barrier pop end:a",
        "begin:b push:b end:b pop",
        "kokkos_push:c push:c rpush:c rpop pop kokkos_pop",
        "push:d begin:d pop end:d",
        "push:e push:e pop pop",
    ]
    take(" ".join(pairs * 3))
    assert calls() == dict.fromkeys(["a", "a/MPI_Barrier", "b", "c", "d", "d/d", "e", "e/e"], 3)


def test_ranges_inside_mpi_or_a_pause_are_not_counted(take, calls):
    assert take("callback control:0 push:a pop push:b control:1 pop") == ["0"] * 4
    assert {path for path in calls() if "MPI_" not in path} == {"b"}


def test_levels_stay_right_past_the_limits(take, calls):
    depth = 9000
    levels = take("push:a " * depth + "pop " * depth + "barrier", "--max-nodes", 4)
    assert levels == [str(level) for level in (*range(depth), *reversed(range(depth)))]
    counted = calls("the call tree passed 4 nodes")
    assert sum(counted.values()) == 2 * 4096 + 1


@pytest.mark.parametrize("names", ["NCCL,cu*", " nccl  CUBLAS "])
def test_domains_can_be_skipped(job, take, calls, names):
    script = "domain:NCCL push:a start:a stop domain:cuBLAS push:b domain:app push:c pop"
    script += " domain:cuBLAS pop domain:NCCL pop"
    assert take(script, "--skip-domains", names) == ["0"] * 6
    assert calls() == {"app:c": 1} and job.profile()["intervals"] == []


@pytest.mark.parametrize("names", ["My Lib", "NCCL, my lib ,cu*", "NCCL My Lib", "My?Lib"])
def test_a_skipped_domain_may_have_a_space(job, steps, take, calls, names):
    words = ["init", "domain:My Lib", "push:a", "pop", "domain:My App", "push:b", "pop", "finalize"]
    job.run(job.build.launcher, "--skip-domains", names, steps, *words)
    assert calls() == {"My App:b": 1}


def test_ranges_can_be_turned_off(build, job, take, calls):
    lines = take("push:a pop rpush:b rpop barrier", "--no-ranges")
    assert lines == ["-2", "-2", "roctx push b", "100", "roctx pop", "100"]
    assert calls() == {"MPI_Barrier": 1}
    assert VARIABLE not in job.run(build.launcher, "--no-ranges", "env").stdout


def test_the_users_tool_keeps_the_ranges(take, calls, nvtx_tool):
    lines = take("push:a pop barrier", **{VARIABLE: nvtx_tool})
    assert lines == ["nvtx push a", "50", "nvtx pop", "51"] and calls() == {"MPI_Barrier": 1}


def test_so_does_a_tool_that_is_linked_in(build, take, calls, nvtx, roctx):
    tool = build.compile("ranges/printing_nvtx.c", nvtx, "-c", "-DLINKED_IN")
    program = build.compile("ranges/steps.c", nvtx, tool, roctx, f"-Wl,-rpath,{roctx.parent}")
    assert take("push:a pop barrier", program=program) == ["nvtx push a", "50", "nvtx pop", "51"]
    assert calls() == {"MPI_Barrier": 1}


def test_ranges_alone_make_no_profile(build, job, steps):
    script = "push:a domain:d push:b start:c thread stop join domain: pop rpush:e".split()
    assert job.run(build.launcher, steps, *script).stderr == ""
    assert [path.name for path in job.folder.iterdir()] == ["tmp"] and job.live_files() == []


def test_a_child_of_a_linked_program_is_left_alone(build, job, calls, steps, nvtx, roctx):
    flags = [roctx, f"-Wl,-rpath,{roctx.parent}"]
    program = build.compile("ranges/steps.c", nvtx, *flags, link=True)
    run = job.mpirun(1, program, "init", "push:a", f"run:{steps} push:b pop", "pop", "finalize")
    assert run.stdout.splitlines() == ["0", "-2", "-2", "status 0", "0"] and calls() == {"a": 1}


@pytest.mark.unsanitized("the shell is not built with the sanitizer")
def test_a_shell_keeps_its_variables_under_a_preload(build, job):
    script = "echo $KEPT; printenv KEPT; export NEW=2; printenv NEW"
    assert job.run("bash", "-c", script, KEPT=1, LD_PRELOAD=build.library).stdout == "1\n1\n2\n"
