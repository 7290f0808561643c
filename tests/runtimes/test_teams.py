"""What threads wait for, on libgomp and through OMPT, and what the reports make of it."""

import json
import shutil
from pathlib import Path

import pytest
from harness import Job
from plans import Lateness, run_as_planned
from pytest import approx
from runtimes.compilers import compile_by_clang
from viewer.figures import assert_figures_are_quoted

PASSIVE = ("env", "OMP_WAIT_POLICY=passive", "OMP_CANCELLATION=true")


def line_of(mark, file="teams.c"):
    lines = (Path(__file__).parent / file).read_text().splitlines()
    ending = f"/* {mark} */" if file.endswith(".c") else f"! {mark}"
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(ending)]
    return number


def regions_of(profile):
    return profile["teams"] + [node for node in profile["nodes"] if node["kind"] == "parallel"]


def values_at(rows, mark, file="teams.c"):
    (row,) = [row for row in rows if row["site"]["line"] == line_of(mark, file)]
    return {"name": row["name"]} | {key: each["sum"] for key, each in row["metrics"].items()}


@pytest.fixture(scope="module")
def from_gcc(build):
    return build.compile("runtimes/teams.c", "-fopenmp", link=True)


@pytest.fixture(scope="module", params=["libgomp", "clang", "gcc with libomp"])
def whole_run(request, build, tmp_path_factory, from_gcc):
    command = [from_gcc]
    if request.param != "libgomp" and build.sanitizers.names:
        pytest.skip("libomp is not built for GCC's sanitizers")
    if request.param == "clang":
        command = [compile_by_clang(build, "runtimes/teams.c", "-fopenmp=libomp")]
    elif request.param != "libgomp":
        command = ["LD_PRELOAD=libomp.so.5", build.launcher, from_gcc]
    job = Job(build, tmp_path_factory.mktemp("job"))
    run = job.mpirun(1, *PASSIVE, *command, "all")
    return job.profile(), Lateness(run)


@pytest.fixture(scope="module")
def profile(whole_run):
    return whole_run[0]


@pytest.fixture(scope="module")
def late(whole_run):
    return whole_run[1]


def test_each_region_counts_once_at_its_directive(profile):
    marks = "uneven moving critical locked tasks outer inner".split()
    found = [(row["site"]["line"], row["metrics"]["calls"]["sum"]) for row in regions_of(profile)]
    assert sorted(found) == sorted((line_of(mark), 1 + (mark == "inner")) for mark in marks)


def test_the_last_barrier_shows_an_imbalance(profile, late):
    region = values_at(regions_of(profile), "uneven")
    assert region["peak_threads"] == 3
    assert region["team_time"] - region["barrier_wait"] == late.around("uneven", 0.3, spans=3)
    assert region["imbalance_delay"] == late.around("uneven", 0.2, spans=2)
    assert region["thread_imbalance"] == approx(region["imbalance_delay"], abs=0.02)
    assert region["parallel_work"] == late.around("uneven", 0.1, spans=1)


def test_an_imbalance_that_moves_is_seen_between_barriers(profile, late):
    region = values_at(regions_of(profile), "moving")
    assert region["imbalance_delay"] == late.around("moving", 0.2, spans=4)
    assert region["thread_imbalance"] == late.around("moving", 0, spans=4)


@pytest.mark.parametrize("mark, turns", [("critical", 1), ("locked", 2)])
def test_taking_turns_is_no_imbalance(profile, late, mark, turns):
    region = values_at(regions_of(profile), mark)
    assert region["lock_wait"] == late.around(mark, 0.3, spans=3 * turns)
    assert region["lock_delay"] == late.around(mark, 0.2, spans=2 * turns)
    assert region["imbalance_delay"] == late.around(mark, 0, spans=2 * turns)


@pytest.mark.parametrize(
    "region, mark, name, seconds",
    [
        ("critical", "the section", "omp critical", 0.3),
        ("locked", "the lock", "omp lock", 0.15),
        ("locked", "the nest", "omp lock", 0.15),
    ],
)
def test_each_lock_has_its_line(profile, late, region, mark, name, seconds):
    lock = values_at(profile["locks"], mark)
    assert (lock["name"], lock["time"]) == (name, late.around(region, seconds, spans=3))


def test_tasks_in_a_barrier_are_work(profile):
    region = values_at(regions_of(profile), "tasks")
    assert region["team_time"] - region["barrier_wait"] >= 0.6


def test_only_the_outer_of_nested_regions_is_parallel_time(profile, late):
    outer, inner = (values_at(regions_of(profile), mark) for mark in ("outer", "inner"))
    # A peak covers a node's children, and only OMPT's regions have any.
    assert (outer["peak_threads"], inner["peak_threads"]) == (2 if profile["teams"] else 3, 3)
    assert outer["parallel_time"] >= 0.1 and not inner.get("parallel_time")
    assert inner["imbalance_delay"] == late.around("inner", 2 * 0.2 / 3, spans=4)


def summary_of(job):
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    for finding in summary["findings"]:
        assert_figures_are_quoted(job, finding)
    # A busy machine adds this one.
    summary["findings"] = [each for each in summary["findings"] if each["kind"] != "shared_cores"]
    return summary


@pytest.mark.parametrize(
    "scenario, seconds, kind, mark, gain, factor",
    [
        ("uneven", 0.3, "thread_imbalance", "uneven", 0.2, "barriers"),
        ("critical", 0.3, "lock_contention", "the section", 0.2, "locks"),
        ("idle", 0.7, "idle_threads", "after serial code", 0.4, "serial_code"),
    ],
)
def test_a_fault_has_its_finding_and_its_factor(
    job, from_gcc, scenario, seconds, kind, mark, gain, factor
):
    run, pace = run_as_planned(job, seconds, 1, *PASSIVE, from_gcc, scenario)
    summary = summary_of(job)
    finding, factors = summary["findings"][0], summary["openmp_efficiency"]
    assert finding["kind"] == kind
    assert finding["gain_seconds"] == Lateness(run).around(scenario, pace * gain, spans=3)
    assert finding["where"].endswith(f"teams.c:{line_of(mark)}")
    assert ("schedule(dynamic)" in finding["text"]) == (scenario == "uneven")
    names = ("serial_code", "barriers", "locks")
    assert min(names, key=factors.get) == factor
    assert factors["parallel"] == approx(factors[names[0]] * factors[names[1]] * factors[names[2]])
    assert factors["threads"] == approx(3) and summary["efficiency"]["parallel"] > 0.95
    assert "OpenMP efficiency" in job.report("out").stdout


def test_the_summarys_table_has_the_regions_of_libgomp(job, from_gcc):
    run_as_planned(job, 0.7, 1, *PASSIVE, from_gcc, "idle")
    profile = job.profile()
    region = values_at(profile["teams"], "after serial code")
    share = 100 * region["parallel_time"] / profile["rank_totals"]["run_time"]["sum"]
    table = job.report("--all", "out").stdout.split("% run")[1].split("\nTime is")[0]
    rows = {
        row.split("  ")[-1]: float(row.split("%")[0].strip(" <")) for row in table.split("\n")[1:]
    }
    (label,) = [
        label for label in rows if label.endswith(f"teams.c:{line_of('after serial code')}")
    ]
    assert rows[label] == approx(share, abs=0.1)
    assert rows["(serial code: pmpiprof --sample shows which)"] > 20
    assert sum(rows.values()) == approx(100, abs=1)


def test_waiting_for_a_thread_in_mpi_is_no_fault_of_the_threads(job, from_gcc):
    run_as_planned(job, 0.6, 2, *PASSIVE, from_gcc, "late_partner")
    kinds = {finding["kind"] for finding in summary_of(job)["findings"]}
    assert kinds and kinds <= {"serial", "imbalance"}


def test_the_setting_leaves_regions_and_locks_out(job, from_gcc):
    job.mpirun(1, *PASSIVE, from_gcc, "critical", PMPIPROF_OPENMP="off")
    profile = job.profile()
    assert profile["teams"] == profile["locks"] == []
    assert "No OpenMP parallel region" in job.report("threads", "out").stdout


def forms(build, *flags):
    return build.compile("runtimes/gomp_forms.c", "-fopenmp", *flags, link=True)


@pytest.mark.parametrize("flags", [("-Wl,-z,lazy",), ("-fno-plt", "-Wl,-z,now,-z,relro")])
def test_the_forms_of_libgomp_give_their_results_and_keep_their_paths(build, job, flags):
    job.mpirun(1, *PASSIVE, forms(build, *flags), "all", PMPIPROF_TRACE="on")
    profile = job.profile()
    assert profile["warnings"] == []
    marked = {path for path in profile.paths() if not path.startswith("MPI_")}
    assert marked == {"old", "outer", "outer/inner", "outer/inner/MPI_Barrier"}
    assert profile.per_rank("old") == profile.per_rank("outer/inner/MPI_Barrier") == [3]
    assert [row["metrics"]["calls"]["sum"] for row in profile["teams"]] == [1] * 7
    (old,) = [row for row in profile["teams"] if row["site"]["function"] == "count_member"]
    assert old["metrics"]["barrier_wait"]["sum"] > 0.1
    assert values_at(profile["teams"], "cancelled", "gomp_forms.c")["barrier_wait"] > 0.1
    assert profile.table("locks", "time")["omp ordered"][0] > 0.1
    assert job.report("export", "--format", "perfetto", "out").stdout.count("omp parallel") >= 7


def test_the_phases_of_an_open_region_survive_a_kill(build, job):
    run = job.mpirun(1, *PASSIVE, forms(build, "-Wl,-z,lazy"), "killed", status=None)
    job.report("recover", "out")
    region = values_at(job.profile()["teams"], "killed", "gomp_forms.c")
    assert region["imbalance_delay"] == Lateness(run).around("killed", 0.1, spans=1)
    assert json.loads(job.report("summary", "--format", "json", "out").stdout)["run_seconds"] >= 0.2


def test_past_the_limit_on_tasks_no_waiting_is_claimed(build, job):
    job.mpirun(1, *PASSIVE, forms(build, "-Wl,-z,lazy"), "many_tasks")
    profile = job.profile()
    assert "too many OpenMP task constructs" in str(profile["warnings"])
    assert profile.table("teams", "barrier_wait").get("omp parallel", [0]) == [0]


def test_fortran(build, job):
    job.mpirun(1, *PASSIVE, build.launcher, build.compile("runtimes/teams.f90", "-fopenmp"))
    profile = job.profile()
    assert values_at(profile["teams"], "the team", "teams.f90")["lock_wait"] > 0.1
    assert values_at(profile["locks"], "the lock", "teams.f90")["time"] > 0.1


def copy_renamed(source, target, soname):
    """As a wheel gets a libgomp of its own."""
    target.write_bytes(Path(source).read_bytes().replace(b"libgomp.so.1\0", soname + b"\0"))
    shutil.copymode(source, target)


def test_plugins_with_private_runtimes_are_followed_up_to_a_limit(build, job):
    runtime = job.run("gcc", "-print-file-name=libgomp.so.1").stdout.strip()
    no_id = "-Wl,--build-id=none"  # or all copies would be one module
    plugin = build.compile("runtimes/wheel.c", "-fopenmp", "-shared", "-fPIC", no_id)
    for name in "abcde":
        soname = f"libgom{name}.so.1"
        copy_renamed(runtime, job.folder / soname, soname.encode())
        copy_renamed(plugin, job.folder / f"{name}.so", soname.encode())
    host = build.compile("runtimes/wheel_host.c", link=True)
    # The first is unloaded, and comes back.
    plugins = [f"./{name}.so" for name in "aabcde"]
    room = "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=4096"
    job.mpirun(1, *PASSIVE, room, f"LD_LIBRARY_PATH={job.folder}", host, *plugins)
    profile = job.profile()
    calls = {Path(row["site"]["module"]).name: row["metrics"] for row in profile["teams"]}
    assert {name: each["calls"]["sum"] for name, each in calls.items()} == {
        "a.so": 2,
        "b.so": 1,
        "c.so": 1,
        "d.so": 1,
    }
    assert all(each["lock_wait"]["sum"] > 0.02 * each["calls"]["sum"] for each in calls.values())
    assert "too many OpenMP runtimes" in str(profile["warnings"])
