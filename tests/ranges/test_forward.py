"""Regions and intervals go on to NVTX's tool, to ROCTX and to ITT's collector, with no echo."""

import pytest

VARIABLE = "NVTX_INJECTION64_PATH"
SCRIPT = """begin:a barrier kokkos_push:b kokkos_pop interval:x interval:y end:a
    thread begin:t interval_end end:t join"""
# The second interval ends with the recording.
EVENTS = "push a,push b,pop,start {0} x,start {1} y,pop,push t,stop {0},pop,stop {1}"


def heard(lines, tool):
    """What a tool printed. Its domain must be the profiler's, and is left out."""
    own = [line.removeprefix(f"{tool} ") for line in lines if line.startswith(f"{tool} ")]
    return ",".join(own).replace("pmpiprof@", "").replace("pop pmpiprof", "pop")


@pytest.fixture
def itt(build, fetched):
    """The variables that give ITT a collector."""
    if not build.library.with_name("libpmpiprof-itt.so").exists():
        pytest.skip("this build has no ITT")
    include = f"-I{fetched('include/ittnotify.h')}/include"
    collector = build.compile("ranges/printing_itt.c", include, "-shared", "-fPIC")
    return {"INTEL_LIBITTNOTIFY64": collector, "INTEL_ITTNOTIFY_GROUPS": "all"}


@pytest.mark.threads
def test_all_three_at_once(take, calls, nvtx_tool, itt):
    lines = take(SCRIPT, "--forward", "ITT, nvtx roctx", **itt, **{VARIABLE: nvtx_tool})
    for tool, first_id in ("nvtx", 71), ("roctx", 0), ("itt", 1):
        assert heard(lines, tool) == EVENTS.format(first_id, first_id + 1)
    assert lines[:3] == ["nvtx push pmpiprof@a", "roctx push a", "itt push pmpiprof@a"]
    assert calls() == {"a": 1, "a/MPI_Barrier": 1, "a/b": 1, "t": 1}


def test_a_tool_without_domains(take, nvtx_tool):
    lines = take(SCRIPT, "--forward", "nvtx", PLAIN=1, **{VARIABLE: nvtx_tool})
    assert lines == [f"nvtx {event}" for event in EVENTS.format(71, 72).split(",")]


def test_a_range_goes_to_every_tool_but_its_own(job, take, calls, nvtx_tool):
    script = "begin:a rpush:r rstart:x push:n pop rstop rpop end:a"
    lines = take(script, "--forward", "nvtx,roctx", **{VARIABLE: nvtx_tool})
    assert heard(lines, "roctx") == "push a,push r,start 0 x,stop 0,pop,pop"
    assert heard(lines, "nvtx") == "push a,push r,start 71 x,push n,pop,stop 71,pop,pop"
    assert calls() == {"a": 1, "a/r": 1} and job.profile().table("intervals") == {"x": [1]}


def test_crossing_ranges_arrive_nested(take, itt):
    lines = take("push:a begin:b pop end:b", "--forward", "itt", **itt)
    assert heard(lines, "itt") == "push a,push b,pop,pop,push b,pop"


def test_calipers_own_ranges_are_no_echo(build, take, calls, nvtx):
    caliper = build.compile("ranges/echoing_caliper.c", nvtx, "-shared", "-fPIC")
    flags = ["--forward", "caliper", "--caliper-library", caliper]
    lines = take("push:n begin:a begin:b pop end:b end:a", *flags)
    assert heard(lines, "caliper") == "push a,push b,pop b,pop a,push a,push b,pop b,pop a"
    assert calls() == dict.fromkeys(["n", "n/a", "n/a/b", "a", "a/b"], 1)


def test_nesting_holds_in_pauses_and_as_the_setting_changes(take, nvtx_tool):
    script = """begin:a configure:forward=roctx begin:b control:0 configure:forward=nvtx begin:c
        end:c begin:d control:1 configure:forward=none end:b begin:e end:e end:a"""
    lines = take(script, **{VARIABLE: nvtx_tool})
    assert heard(lines, "roctx") == "push b,push c,pop,push d,pop,pop"
    assert heard(lines, "nvtx") == "push c,pop,push d,pop"


def test_nesting_holds_past_the_limit_of_nodes(take, calls):
    script = "begin:a begin:b begin:c begin:d end:d end:b begin:e end:e begin:b end:b end:a"
    lines = take(script, "--forward", "roctx", "--max-nodes", 3)
    assert heard(lines, "roctx") == "push a,push b,pop,push b,pop,pop"
    assert calls("the call tree passed 3 nodes") == {"a": 1, "a/b": 2, "overflow": 3}


@pytest.mark.parametrize(
    "tool, variables, cause",
    [
        ("nvtx", {}, f"{VARIABLE} names no tool"),
        ("nvtx", {VARIABLE: "./absent.so"}, "./absent.so: cannot open"),
        ("nvtx", {VARIABLE: "libc.so.6"}, "InitializeInjectionNvtx2"),
        ("roctx", {"ROCM_PATH": "absent"}, "neither librocprofiler-sdk-roctx nor libroctx64"),
        ("itt", {}, "INTEL_LIBITTNOTIFY64 names no collector"),
        ("itt", {"INTEL_LIBITTNOTIFY64": "./absent.so"}, "./absent.so cannot be loaded"),
    ],
)
def test_a_missing_tool_is_one_warning(build, job, tool, variables, cause):
    if tool == "itt" and not build.library.with_name("libpmpiprof-itt.so").exists():
        cause = "this pmpiprof was built without it"
    program = build.compile("api/forwards.c", link=True)
    run = job.mpirun(2, program, "regions", PMPIPROF_FORWARD=tool, **variables)
    assert run.stderr.count("not forwarded") == 1 and cause in run.stderr
    assert f"not forwarded to {tool.upper()}" in run.stderr
    assert job.profile().per_rank("outer") == [3, 3]


def test_a_tool_that_declines_gets_nothing(take, calls, nvtx_tool):
    assert take("begin:a end:a", "--forward", "nvtx", DECLINE=1, **{VARIABLE: nvtx_tool}) == []
    assert calls("takes no ranges") == {"a": 1}


def test_a_constructor_may_mark_regions_while_another_thread_loads_the_tool(build, job, nvtx_tool):
    plugin = build.compile("ranges/loading.c", "-DPLUGIN", "-shared", "-fPIC", link=True)
    program = build.compile("ranges/loading.c", "-rdynamic", link=True)
    run = job.mpirun(1, program, plugin, PMPIPROF_FORWARD="nvtx", **{VARIABLE: nvtx_tool})
    assert heard(run.stdout.splitlines(), "nvtx").count("push main") == 1
    profile = job.profile()
    assert (profile.per_rank("main"), profile.per_rank("plugin")) == ([1], [100])
