from pathlib import Path

import pytest
from pytest import approx

pytestmark = pytest.mark.alone("on a shared core, a sample can come many ticks late")

LEAN = ("-O2", "-fomit-frame-pointer", "-fno-inline-functions-called-once")
SAMPLED = {
    "samples",
    "sample_time",
    "blocked_samples",
    "blocked_time",
    "frame_time",
    "main_frame_time",
}


@pytest.fixture(scope="module")
def profile(build, shared_job, plugins):
    program = build.compile("sampling/shares.c", *LEAN, link=True)
    shared_job.mpirun(2, program, PMPIPROF_SAMPLE="on", **plugins)
    return shared_job.profile()


def total(profile, path, metric="sample_time"):
    return sum(profile.per_rank(path, metric))


def all_samples(profile, path):
    return total(profile, path, "samples") + total(profile, path, "blocked_samples")


def sampled(profile):
    return [node for node in profile["nodes"] if node["kind"] == "sample"]


@pytest.mark.parametrize("name, share", [("half", 0.5), ("three_tenths", 0.3), ("fifth", 0.2)])
def test_shares_are_within_sampling_error(profile, name, share):
    count = total(profile, "split/main/solve", "samples")
    found = total(profile, f"split/main/solve/{name}") / total(profile, "split/main/solve")
    assert found == approx(share, abs=5 * (share * (1 - share) / count) ** 0.5)
    assert 200 < count < 500


def test_samples_add_up_to_the_cpu_time(profile):
    assert profile.per_rank("split/main", "sample_time") == approx([2.05, 2.05], abs=0.25)


def test_frames_merge_across_ranks(profile):
    (node,) = profile.nodes("split/main/solve/half")
    assert (node["kind"], node["ranks_present"]) == ("sample", 2)


def test_frames_carry_samples_alone_and_change_no_other_node(profile):
    for node in profile["nodes"]:
        measured = {name for name, metric in node["metrics"].items() if metric["sum"]}
        if node["kind"] in ("sample", "system_call", "sampled_file"):
            assert {"frame_time"} <= measured <= SAMPLED
        else:
            assert not measured & SAMPLED
    assert profile.per_rank("split", "self_time") == profile.per_rank("split", "time")


def test_a_thread_that_starts_with_signals_blocked_is_sampled_under_its_creator(profile):
    assert total(profile, "team/worker") == approx(0.4, abs=0.12)


def test_a_stack_past_the_limit_is_kept_and_marked(profile):
    assert total(profile, "deep/(cut stack)/recurse") == approx(0.2, abs=0.12)


def test_samples_inside_mpi_stop_at_the_call(profile):
    path = "mpi/main/reduce/MPI_Allreduce"
    assert total(profile, path) == approx(0.4, abs=0.15)
    assert not [other for other in profile.paths() if other.startswith(path + "/")]


def test_a_library_loaded_in_the_place_of_another_has_its_own_names(profile):
    for name in ("first", "second"):
        found = {n["name"] for n in sampled(profile) if n["path"].startswith(name + "/")}
        assert found & {"first_plugin", "second_plugin"} == {f"{name}_plugin"}


def test_a_pause_has_no_samples(profile):
    assert not [node for node in sampled(profile) if node["path"].startswith("paused")]
    assert profile["warnings"] == []


def test_time_asleep_is_no_cpu_time(profile):
    assert min(profile.per_rank("asleep", "time")) >= 0.2
    # Entering the sleep takes some CPU time, in which a sample may fall due. A timer on the wall
    # clock would give about twenty.
    for node in sampled(profile):
        if node["path"].startswith("asleep"):
            assert node["metrics"].get("samples", {"max": 0})["max"] <= 1
            assert node["metrics"].get("sample_time", {"max": 0})["max"] < 0.05
    assert total(profile, "asleep/main", "blocked_time") > 0.3


def short_run(build, job, *flags, compiled=(), when=(), **env):
    program = build.compile("sampling/short.c", *LEAN, *compiled)
    run = job.mpirun(1, build.launcher, "--sample", *flags, program, *when, **env)
    profile = job.profile()
    assert profile.per_rank("MPI_Init") == [1]
    return run, profile


def test_a_stripped_program_has_module_and_offset(build, job):
    _, profile = short_run(build, job, compiled=["-s"])
    hot = [n for n in sampled(profile) if n["metrics"]["sample_time"]["sum"] > 0.15]
    own = [node["name"].split("+0x")[0] for node in hot if "MPI_Init" not in node["name"]]
    assert own == ["short", "short"]


def test_code_without_unwind_tables_keeps_its_samples(build, job):
    bare = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    _, profile = short_run(build, job, compiled=bare)
    assert total(profile, "(cut stack)/work") == approx(0.2, abs=0.06)


def test_the_profilers_system_calls_are_not_shown_as_the_programs(build, job):
    program = build.compile("sampling/markers.c", *LEAN, link=True)
    job.mpirun(1, program, PMPIPROF_CONFIG="sample, sample_rate=1000, cpu")
    frames = sampled(job.profile())
    own = [node["metrics"]["sample_time"]["sum"] for node in frames if node["name"] == "(pmpiprof)"]
    assert sum(own) == approx(0.3, abs=0.1)
    assert not [node for node in frames if "getrusage" in node["name"]]


def test_the_recipe_prints_the_samples(build, job):
    run, _ = short_run(build, job, "--recipe", "sample-report")
    assert job.report("samples", "out").stdout.split("\n\n")[0] in run.stderr


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", 'exec "$0" "$1"']], ids=["direct", "exec"])
def test_a_program_with_no_mpi_and_no_regions_is_sampled_alone(build, job, wrapper):
    program = build.compile("sampling/short.c", *LEAN)
    job.run(build.launcher, "--alone", "--sample", "--output", "out", *wrapper, program, "serial")
    assert total(job.profile(), "main/work") == approx(0.2, abs=0.06)


def test_nothing_is_sampled_before_the_delay(build, job):
    _, profile = short_run(build, job, "--sample-delay", 3600)
    assert sampled(profile) == []
    assert job.report("samples", "out").stdout.startswith("No sample was taken")


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_program_that_handles_the_signal_gets_no_sample_and_is_sampled(build, job, when):
    run, profile = short_run(build, job, when=[when])
    assert run.stdout == "0\n" and profile["warnings"] == []
    assert total(profile, "main/work") == approx(0.2, abs=0.06)


def test_a_missing_libunwind_gets_one_warning(build, job):
    hider = build.compile("sampling/no_libunwind.c", "-shared", "-fPIC")
    program = build.compile("sampling/short.c", *LEAN)
    job.mpirun(
        1,
        "env",
        f"LD_PRELOAD={hider}",
        build.launcher,
        "--sample",
        program,
        PMPIPROF_CALL_PATHS="off",
    )
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert "no samples: /missing/libunwind.so" in str(warning)
    assert profile.per_rank("MPI_Init") == [1]


def test_sampling_at_the_highest_rate_disturbs_nothing(build, job, plugins):
    program = build.compile("sampling/stress.cpp")
    flags = ("--sample", "--sample-rate", 100000)
    assert job.mpirun(1, build.launcher, *flags, program, **plugins).stdout == "0 failures\n"
    names = {node["name"] for node in sampled(job.profile())}
    assert {"stress::allocate(int)", "stress::raise_error(int)", "dlopen"} <= names


def rows_of(job, *options):
    """Pairs of a row's indented name and its samples."""
    lines = job.report("samples", "--all", *options, "out").stdout.split("\n\n")[0].splitlines()
    start = lines[0].index("Samples") + len("Samples  ")
    return [(line[start:], int(line[:start].split()[-1].replace(",", ""))) for line in lines[1:]]


def test_top_down_starts_from_the_regions(profile, shared_job):
    # How long the main thread waits for its worker, and so the team's place, depends on the load.
    rows = rows_of(shared_job)
    regions = [name for name, _ in rows if name[0] != " " and name != "team [region]"]
    first = [name for name, _ in rows].index(regions[0])
    assert rows[first : first + 4] == [
        ("split [region]", all_samples(profile, "split/main")),
        ("  main", all_samples(profile, "split/main")),
        ("    solve", all_samples(profile, "split/main/solve")),
        ("      half", all_samples(profile, "split/main/solve/half")),
    ]


def test_the_tree_names_a_frame_briefly_and_has_its_time_once(profile, shared_job):
    heading, *rows = shared_job.report("tree", "--recorded", "out").stdout.splitlines()
    assert "samples" in heading.split() and "sample_time" not in heading.split()
    assert [row for row in rows if row.startswith("      half [sample]  ")]


def test_bottom_up_starts_from_where_the_time_is(profile, shared_job):
    path = "split/main/solve/half"
    below = [node for node in profile["nodes"] if node["path"].rpartition("/")[0] == path]
    own = profile.per_rank(path, "samples")[1]
    own -= sum(node["metrics"]["samples"]["per_rank"][1] for node in below)
    rows = rows_of(shared_job, "--bottom-up", "--depth", 3, "--rank", 1)
    # How long the main thread waits for its worker, and so that row's place, depends on the load.
    first = next(i for i, (name, _) in enumerate(rows) if name[0] != " " and "[system" not in name)
    assert rows[first : first + 3] == [("half", own), ("  solve", own), ("    main", own)]


def test_lines_name_the_hot_loop_and_lose_no_sample(profile, shared_job):
    source = (Path(__file__).parent / "spin.h").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "the hot line" in text)
    rows = rows_of(shared_job, "--lines")
    # The main thread is blocked there while its worker runs, for as long as the load decides.
    running = [name for name, _ in rows if not name.startswith("run_with_signals_blocked ")]
    assert running[0] == f"half spin.h:{line}"
    lines = profile["lines"]
    counts = [n["metrics"].get(name) for n in lines for name in ("samples", "blocked_samples")]
    assert sum(count for _, count in rows) == sum(count["sum"] for count in counts if count)


def test_a_profile_without_samples_says_how_to_get_them(build, job):
    job.mpirun(1, build.launcher, build.compile("sampling/short.c", *LEAN))
    assert "pmpiprof --sample" in job.report("samples", "out", status=2).stderr
