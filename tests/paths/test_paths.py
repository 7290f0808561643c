"""Each MPI node is split by the callers of its calls."""

import csv
import io
import platform
import sys
from collections import Counter
from pathlib import Path

import pytest

SOLVE = {("pressure", "solve", "main"): 1, ("velocity", "solve", "main"): 2}


@pytest.fixture(scope="module")
def routes(build):
    return build.compile("paths/routes.c")


def paths_of(profile, name):
    return [path for node in profile.nodes(name) for path in node["call_paths"]]


def functions(path):
    return tuple(site["function"] for site in path["callers"])


def by_functions(profile, name, metric="calls"):
    sums = Counter()
    for path in paths_of(profile, name):
        sums[functions(path)] += path["metrics"][metric]["sum"]
    return sums


def query(job, sql):
    text = job.report("query", "--format", "csv", sql, "out").stdout
    return list(csv.reader(io.StringIO(text)))[1:]


def check_sums(job):
    """On each rank, to the nanosecond. The rows also agree with the statistics."""
    wholes, parts = [], []
    for column, unit, rule in query(job, "SELECT rank_column, unit, rule FROM metrics"):
        wholes.append(f"round(v.{column} * {'1e9' if unit == 'seconds' else 1})")
        parts.append(f"{'max' if rule == 'peak' else 'sum'}({wholes[-1]})")
    rows = "FROM rank_values v JOIN nodes USING (node) WHERE kind ="
    nodes = query(job, f"SELECT rank, node, {', '.join(wholes)} {rows} 'mpi' ORDER BY 1, 2")
    sums = f"SELECT rank, part_of, {', '.join(parts)} {rows} 'call_path'"
    assert nodes and query(job, f"{sums} GROUP BY 1, 2 ORDER BY 1, 2") == nodes
    stated = "SELECT node, calls, calls_max, ranks_present FROM nodes ORDER BY 1"
    found = "SELECT node, sum(calls), max(calls), count(*) FROM rank_values GROUP BY 1 ORDER BY 1"
    assert query(job, stated) == query(job, found)


@pytest.mark.parametrize("flags", [[], ["--cpu", "--memory", "--trace"], ["--callers", "2"]])
def test_one_site_has_the_calls_and_bytes_of_each_path(job, routes, flags):
    job.mpirun(2, job.build.launcher, *flags, routes, "solve", 50, 0)
    profile = job.profile()
    assert len(profile.nodes("MPI_Allreduce")) == (2 if "--callers" in flags else 1)
    assert by_functions(profile, "MPI_Allreduce") == {key: 100 * n for key, n in SOLVE.items()}
    assert sorted(by_functions(profile, "MPI_Allreduce", "bytes_sent").values()) == [800, 4800]
    assert len(paths_of(profile, "MPI_Allreduce")) == 3
    assert [(p["callers"], p["missing"]) for p in paths_of(profile, "MPI_Init")] == [([], None)]
    assert {node["kind"] for node in profile["nodes"]} == {"mpi"}
    check_sums(job)


def test_tables_list_the_callers_and_keep_paths_out_of_the_tree(job, routes):
    job.mpirun(1, job.build.launcher, routes, "solve", 5, 0)
    sql = """SELECT level, c.function, sum(calls) FROM callers c JOIN nodes USING (node)
             GROUP BY 1, 2 ORDER BY 1, 2"""
    want = [["1", "pressure", "5"], ["1", "velocity", "10"], ["2", "solve", "15"]]
    assert query(job, sql) == [*want, ["3", "main", "15"]]
    sql = "SELECT DISTINCT parent, in_tree, path FROM nodes WHERE part_of IS NOT NULL"
    assert query(job, sql) == [["", "0", ""]]
    assert query(job, "SELECT sum(calls) FROM nodes WHERE path LIKE '%Allreduce%'") == [["15"]]
    script = """import pmpiprof
run = pmpiprof.read("out")
callers = run.callers.join(run.nodes[["calls", "part_of"]], on="node")
print(callers.groupby(["level", "function"]).calls.sum().tolist(), callers.part_of.nunique())"""
    run = job.run(sys.executable, "-c", script, PYTHONPATH=job.build.prefix / "lib/python")
    assert run.stdout == "[5, 10, 15, 15] 1\n"


def test_the_setting_turns_them_off(job, routes):
    job.mpirun(1, job.build.launcher, routes, "solve", 5, 0, PMPIPROF_CALL_PATHS="off")
    profile = job.profile()
    assert profile.per_rank("MPI_Allreduce") == [15] and not paths_of(profile, "MPI_Allreduce")


def test_without_libunwind_there_are_sites_and_one_warning(job, routes):
    hider = job.build.compile("sampling/no_libunwind.c", "-shared", "-fPIC")
    job.mpirun(1, "env", f"LD_PRELOAD={hider}", job.build.launcher, routes, "solve", 5, 0)
    profile = job.profile()
    assert profile.per_rank("MPI_Allreduce") == [15] and not paths_of(profile, "MPI_Allreduce")
    (warning,) = profile["warnings"]
    assert "call paths need libunwind" in str(warning) and "/missing/" in str(warning)


@pytest.mark.parametrize("flags", [[], ["--trace"]], ids=["excerpt", "timeline"])
def test_waiting_and_its_cause_have_their_path(job, routes, flags):
    job.mpirun(2, job.build.launcher, *flags, routes, "solve", 5, 100_000_000)
    profile = job.profile()
    late = ("pressure", "solve", "main")
    for metric in "wait_time", "caused_wait", "critical_before":
        assert by_functions(profile, "MPI_Allreduce", metric)[late] > 0.3, metric
    (path,) = [path for path in paths_of(profile, "MPI_Allreduce") if functions(path) == late]
    (node,) = profile.nodes("MPI_Allreduce")
    wait = max(profile["waits"], key=lambda wait: wait["time"])
    assert (wait["node"], wait["call_path"]) == (node["id"], path["id"])
    assert (wait["cause_node"], wait["cause_call_path"]) == (node["id"], path["id"])
    sql = """SELECT n.name, c.function FROM history_code h JOIN nodes n USING (node)
             JOIN callers c ON c.node = h.call_path AND level = 1 WHERE rank = 1
             GROUP BY 1, 2 ORDER BY sum(h.time_before) DESC LIMIT 1"""
    assert query(job, sql) == [["MPI_Allreduce", "pressure"]]
    check_sums(job)


def test_nested_deep_and_unreadable_stacks(job, routes):
    run = job.mpirun(1, job.build.launcher, routes, "odd")
    profile = job.profile()
    nested, blind = paths_of(profile, "MPI_Allreduce")
    assert functions(nested)[:2] + functions(nested)[-2:] == (
        "velocity",
        "on_delete",
        "nest",
        "main",
    )
    assert (nested["missing"], nested["metrics"]["calls"]["sum"]) == (None, 3)
    assert not any("libpmpiprof" in site["module"] for site in nested["callers"])
    assert (blind["missing"], len(blind["callers"])) == ("stack unreadable", 2)
    assert "could not be read to its end" in run.stderr
    (deep,) = paths_of(profile, "MPI_Comm_compare")
    assert (deep["missing"], functions(deep)) == ("stack too deep", ("branch",) * 256)


def test_a_killed_rank_keeps_its_paths_and_says_on_which_it_was(job, routes):
    job.mpirun(1, job.build.launcher, routes, "dies", status=None)
    job.report("recover", "out")
    assert by_functions(job.profile(), "MPI_Allreduce") == {key: 5 * n for key, n in SOLVE.items()}
    sql = """SELECT n.name, n.function, c.function FROM positions p JOIN nodes n USING (node)
             JOIN callers c ON c.node = p.call_path"""
    assert query(job, sql) == [["MPI_Reduce_local", "last_call", "main"]]


def test_a_rank_has_at_most_max_paths(job, routes):
    run = job.mpirun(1, job.build.launcher, routes, "own", PMPIPROF_MAX_PATHS=8)
    paths = paths_of(job.profile(), "MPI_Comm_compare")
    counts = [(path["missing"], path["metrics"]["calls"]["sum"]) for path in paths]
    assert Counter(counts) == {(None, 1): 7, ("too many paths", 9): 1}
    assert "more than 8 call paths" in run.stderr


@pytest.mark.parametrize("alone", [[], ["--alone"]], ids=["reduced", "recovered"])
def test_the_merged_paths_are_bounded_and_take_no_room_from_nodes(job, routes, alone):
    limits = {"PMPIPROF_MAX_PATHS": 24, "PMPIPROF_MAX_NODES": 5, "PMPIPROF_MAX_ROWS": 20}
    job.mpirun(4, job.build.launcher, *alone, routes, "own", **limits)
    if alone:
        job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("MPI_Comm_compare") == [16, 32, 48, 64]
    assert "overflow" not in profile.paths()
    assert sum("more different call paths" in str(text) for text in profile["warnings"]) == 1
    *kept, rest = paths_of(profile, "MPI_Comm_compare")
    assert len(kept) == 23 and rest["missing"] == "too many paths"
    calls = rest["metrics"]["calls"]
    assert (calls["sum"], calls["min"], calls["max"], calls["max_rank"]) == (130, 0, 64, 3)
    check_sums(job)


def test_the_paths_of_a_folded_node_go_with_it(job, build):
    steps = build.compile("reduce/steps.c", link=True)
    job.mpirun(3, steps, 20, "own", "nested", "calls", PMPIPROF_MAX_NODES=70)
    assert "overflow" in job.profile().paths()
    check_sums(job)


def marks(path):
    """As maze.cpp prints a route."""
    for site in path["callers"]:
        if site["file"].endswith("maze.cpp"):
            yield site["line"]
        elif Path(site["module"]).name.startswith("passage"):
            yield -int(Path(site["module"]).stem[-1])


@pytest.mark.unsanitized("the sanitizers take over longjmp, signals and coroutines")
@pytest.mark.parametrize(
    "seed, flags, checks",
    [(1, ["-O2"], "off"), (2, ["-O2"], "on"), (3, ["-O2", "-fno-omit-frame-pointer"], "off")],
)
def test_seeded_routes_are_counted_exactly(job, seed, flags, checks):
    plugins = [job.folder / "passage1.so", job.folder / "passage2.so"]
    for plugin, room in zip(plugins, (200, 456)):
        built = job.build.compile("paths/passage.c", "-shared", "-fPIC", f"-DROOM={room}")
        plugin.write_bytes(built.read_bytes())
    maze = job.build.compile("paths/maze.cpp", "-std=c++17", *flags)
    run = job.mpirun(1, job.build.launcher, maze, seed, *plugins, PMPIPROF_CHECK_PATHS=checks)
    rows = [[int(word) for word in line.split()] for line in run.stdout.splitlines()]
    truth = {tuple(lines): count for count, *lines in rows}
    profile = job.profile()
    found = Counter()
    for path in paths_of(profile, "MPI_Comm_compare"):
        found[tuple(marks(path))] += path["metrics"]["calls"]["sum"]
        assert path["missing"] is None
    assert len(truth) > 300 and found == truth
    assert not [text for text in profile["warnings"] if "path" in str(text)]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="switches stacks in assembly")
@pytest.mark.unsanitized("the sanitizers must be told of a switch of stacks")
@pytest.mark.parametrize("frames", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_memory_beyond_a_coroutines_stack_may_go(job, frames):
    job.mpirun(1, job.build.launcher, job.build.compile("paths/strays.c", "-O2", frames))
    assert job.profile().per_rank("MPI_Comm_compare") == [2]
