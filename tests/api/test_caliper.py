"""Programs written for Caliper, and regions forwarded to it.

With CALIPER_DIR set to the prefix of a real Caliper, built for the same MPI, it is compared too.
"""

import json
import os
import re
from pathlib import Path

import pytest

CALLS = {
    "steps": 1,
    "steps/solve": 5,
    "steps/solve/colour 0": 3,
    "steps/solve/colour 1": 2,
    "first": 1,
    "second": 1,
    "second/3": 1,
    "markers_of_c": 1,
    "markers_of_c/phase": 1,
    "markers_of_c/phase/rows": 1,
    "markers_of_c/phase/rows/halo": 3,
    **{f"{scope}{inner}": 1 for scope in ("thread", "process", "task") for inner in ("", "/inner")},
    "restarted": 1,
}


def compile_for_caliper(build, include, *libraries, link=False):
    flags = [f"-I{include}", "-Wall", "-Werror"]
    c_part = build.compile("api/caliper.c", "-c", *flags)
    return build.compile("api/caliper.cpp", *flags, c_part, *libraries, link=link)


@pytest.fixture(scope="module")
def program(build):
    return compile_for_caliper(build, build.prefix / "include/pmpiprof/compat", link=True)


@pytest.fixture
def run(program, job):
    return lambda config, **variables: job.run(program, config, PMPIPROF_OUTPUT="out", **variables)


@pytest.fixture(scope="module")
def real_caliper():
    if "CALIPER_DIR" not in os.environ:
        pytest.skip("CALIPER_DIR is not set")
    return Path(os.environ["CALIPER_DIR"])


def calls(profile):
    return {path: profile.per_rank(path)[0] for path in profile.paths() if "MPI_" not in path}


def settings(job):
    return job.profile()["metadata"]["pmpiprof"]["settings"]


def test_markers_and_attributes_are_recorded(run, job):
    out = run("runtime-report,profile.mpi").stdout
    assert out == job.report("tree", "--all", "out").stdout
    profile = job.profile()
    assert calls(profile) == CALLS and profile["warnings"] == []
    assert profile.table("loops") == {"steps": [5], "rows": [3]}
    assert profile.table("intervals") == {"kind=not nested": [1]}
    kept = [profile["metadata"][key] for key in ("int", "uint", "double", "string", "size")]
    assert repr(kept) == repr([-1, 2**64 - 1, 0.5, "a", 12])


@pytest.mark.parametrize("ranks", [0, 2])
def test_cali_config_prints_one_report_with_or_without_mpi(program, job, ranks):
    config = {"CALI_CONFIG": "runtime-report"}
    run = (
        job.mpirun(ranks, program, "", "mpi", **config) if ranks else job.run(program, "", **config)
    )
    assert run.stdout == ""
    assert re.findall(r"^    colour 0 +(\d+) ", run.stderr, re.M)[0] == str(3 * max(ranks, 1))
    assert run.stderr.count("restarted") == 1


def test_cali_config_yields_to_the_profilers_own_settings(run, job):
    config = ' Runtime-Report ( output = "a, b.txt" ) ,\r\n mem.highwatermark, metadata(who=me),'
    run("", CALI_CONFIG=config, PMPIPROF_REPORT="flat")
    assert (job.folder / "a, b.txt").read_text().startswith("Name ")
    assert settings(job)["memory"] == "on" and job.profile()["metadata"]["who"] == "me"


def test_event_trace_records_a_timeline(run, job):
    run("", CALI_CONFIG="event-trace(trace.mpi)")
    (warning,) = job.profile()["warnings"]
    assert "'event-trace' gives profile.h5" in warning
    events = json.loads(job.report("export", "--format", "perfetto", "out").stdout)["traceEvents"]
    assert [event.get("name") for event in events].count("colour 1") == 2


def test_a_default_for_one_config_applies_only_with_it(run, job):
    assert run("loop-report").stdout == ""
    assert "rows" in (job.folder / "loops.txt").read_text()


def test_what_has_no_equivalent_is_named(run, job):
    done = run("runtime-report(cuda.gputime,region.count),nvtx,spot(output=x.cali)")
    assert "error" not in done.stdout and "colour 1" in done.stdout
    named = [re.search("'(.*?)'", warning[9:])[1] for warning in job.profile()["warnings"]]
    assert sorted(named) == ["cuda.gputime", "nvtx", "output", "spot"]
    assert done.stderr.count("'cuda.gputime' has no equivalent") == 1


def test_an_option_that_comes_too_late_is_named(program, job):
    run = job.mpirun(1, program, "mpi-report(sample.frequency=7)", "mpi")
    assert "sample_rate cannot change after MPI_Init" in run.stderr
    assert run.stdout.startswith("Call site")


@pytest.mark.parametrize(
    "config, cause",
    [
        ("runtime-report(output=a", "'runtime-report(output=a' has no closing ')'"),
        ("runtime-report)", "has a ')' too many"),
        ("runtime-report()x", "needs a comma after its ')'"),
        ('output="a', "has no closing quote"),
        ("=3", "'=3' has no name"),
        ("sample-report(sample.frequency=often)", "sample.frequency: sample_rate takes a whole"),
        pytest.param("(" * 100000, "has no closing ')'", id="deep"),
    ],
)
def test_a_malformed_config_is_an_error_and_the_recording_goes_on(run, job, config, cause):
    out = run(config, CALI_CONFIG=config).stdout
    assert out.startswith("error: ") and cause in out
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert warning.startswith("CALI_CONFIG is ignored") and cause in warning
    assert calls(profile).items() >= CALLS.items()


@pytest.fixture(scope="module")
def classes(build):
    flags = [f"-I{build.prefix}/include/pmpiprof/compat", "-O0", "-std=c++11"]
    strict = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror", "-DOMPI_SKIP_MPICXX"]
    return build.compile("api/caliper_classes.cpp", *flags, *strict, link=True)


CLASSES_PRINT = """\
extras: flag= kept=mine size=a, b
channels: runtime-report mpi-report nvtx, no spot, one mpi-report
active: 0 1 0, 1 1 1, 0 1 1, 0 0 0
regions: none outer inner outer none, thread none, shared shared
variants: |-3|18446744073709551615|0.500000|true|abc|double|ff|-7|
conversions: -3 1, 0 0, 0 0, 2 1, 0 0, 0 0
order: 1 1 1 0 1
types: uint 6 0
"""


def test_channels_variants_and_the_current_region(classes, job):
    run = job.run(classes, PMPIPROF_OUTPUT="out", CALI_CONFIG="metadata(from=variable)")
    assert run.stdout == CLASSES_PRINT
    profile = job.profile()
    named = [re.search("'(.*?)'", warning[9:])[1] for warning in profile["warnings"]]
    assert sorted(named) == ["cuda.gputime", "nvtx"]
    assert {"outer/inner", "abc/9007199254740993", "one stopped"} <= profile.paths()
    kept = [profile["metadata"][key] for key in ("large", "negative", "real", "from")]
    assert kept == [2**64 - 1, -(2**53) - 1, 0.5, "variable"]


def test_a_channel_applies_its_own_config_and_the_last_one_pauses(classes, job):
    run = job.run(classes, "one channel", PMPIPROF_OUTPUT="out")
    assert "recorded" in (job.folder / "tree.txt").read_text() and run.stdout == ""
    assert settings(job)["memory"] == "off"
    assert {path: n for path, n in calls(job.profile()).items() if n} == {"recorded": 1}


def test_a_manager_is_a_channel_and_guards_convert(classes, job):
    job.run(classes, "with", "conversions", PMPIPROF_OUTPUT="out")
    assert "converted" in (job.folder / "tree.txt").read_text()
    assert {path: n for path, n in calls(job.profile()).items() if n} == {
        "converted": 1,
        "converted/steps": 1,
        "converted/steps/1": 2,
    }


def test_no_symbol_of_calipers_is_defined(build, program, classes, job):
    """A function of ours in its namespace has a tag, and so has a class that is shared."""
    for file in build.library, program, classes:
        names = job.run("nm", "--extern-only", "--defined-only", file).stdout
        theirs = re.findall(r"^\w+ \w (cali_.*|_ZN?K?4cali.*|.*_Sp_counted.*4cali.*)", names, re.M)
        assert [name for name in theirs if "B8pmpiprof" not in name] == []
    assert len(theirs) > 50


@pytest.fixture(scope="module")
def forwards(build):
    return build.compile("api/forwards.c", link=True)


@pytest.fixture(scope="module")
def printer(build):
    return build.compile("api/printing_caliper.c", "-shared", "-fPIC")


def test_forwarded_regions_nest_properly(build, forwards, printer, job):
    launcher = [build.launcher, "--forward", "Caliper", "--caliper-library", printer]
    run = job.mpirun(1, *launcher, forwards, "regions", CALI_CONFIG="mem.highwatermark")
    visits = [["+outer", f"+inner {i}", f"-inner {i}", "-outer"] for i in (0, 1, 0)]
    assert run.stdout.splitlines() == ["init", *sum(visits, []), "+worker", "-worker", "+left open"]
    assert job.profile().per_rank("outer/inner 0") == [2]
    assert settings(job)["memory"] == "off"


def test_a_region_in_another_constructor_is_forwarded(build, printer, job):
    library = build.compile("api/early_region.c", "-shared", "-fPIC")
    flags = ["-Wl,--no-as-needed,--allow-shlib-undefined", library]
    program = build.compile("project/programs/plain.c", *flags)
    launcher = [build.launcher, "--forward", "caliper", "--caliper-library", printer]
    run = job.run(*launcher, program, status=7)
    assert run.stdout.splitlines() == ["init", "+early", "-early"]


def test_only_regions_that_were_begun_in_caliper_end_there(forwards, printer, job):
    run = job.mpirun(1, forwards, "from_the_middle", LD_PRELOAD=printer)
    assert run.stdout.splitlines() == ["init", "+during", "-during"]


def test_a_missing_caliper_is_one_warning(forwards, job):
    config = "forward=caliper,caliper_library=./absent.so"
    run = job.mpirun(2, forwards, "regions", PMPIPROF_CONFIG=config)
    assert run.stderr.count("not forwarded to Caliper: ./absent.so") == 1
    assert job.profile().per_rank("outer") == [3, 3]


def real_calls(file):
    rows = json.loads(file.read_text())
    return {row["path"]: row["Calls"] for row in rows if row.get("path") and row.get("Calls")}


REAL_CONFIG = "runtime-profile(region.count,output.format=json,output=real.json)"


def test_a_real_caliper_differs_only_in_known_ways(build, real_caliper, job):
    lib = real_caliper / "lib"
    flags = [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lcaliper"]
    job.run(compile_for_caliper(build, real_caliper / "include", *flags), REAL_CONFIG)
    # Caliper adds a loop's iterations to its calls, counts a value that `set` replaces with the
    # new one, and leaves out attributes of task scope.
    expected = CALLS | {"steps": 1 + 5, "markers_of_c/phase/rows": 1 + 3, "second": 2}
    for path in "first", "task", "task/inner":
        del expected[path]
    assert real_calls(job.folder / "real.json") == expected


def test_a_real_caliper_gets_the_forwarded_regions(build, forwards, real_caliper, job):
    variables = {"CALI_CONFIG": REAL_CONFIG, "LD_LIBRARY_PATH": real_caliper / "lib"}
    job.mpirun(1, build.launcher, "--forward", "caliper", forwards, "regions", **variables)
    expected = {"outer": 3, "outer/inner 0": 2, "outer/inner 1": 1, "worker": 1}
    assert real_calls(job.folder / "real.json") == expected
    assert calls(job.profile()) == expected | {"left open": 1}


def test_a_real_caliper_prints_the_same_of_its_classes(build, real_caliper, job):
    lib = real_caliper / "lib"
    flags = [f"-I{real_caliper}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lcaliper"]
    # A Caliper that was built without CUDA does not know the usual two names.
    flags.append('-DOTHER_NAMES="main_thread_only=false, loop-report"')
    run = job.run(build.compile("api/caliper_classes.cpp", *flags))
    assert run.stdout == CLASSES_PRINT.replace("nvtx", "loop-report")
