"""A region name for each step. Memory at the end follows that of the run, and so does the tree."""

import pytest

# Just below a doubling of the thread's table, where the run takes least for its paths.
STEPS = 260_000
MOST = 1.3
# That is of a rank as users have it, with the memory that the harness spares Open MPI.
USUAL = {"HWLOC_PLUGINS_PATH": None, "PMIX_MCA_gds": None}


@pytest.fixture(scope="module")
def program(build):
    return build.compile("reduce/steps.c", link=True)


def peaks(job, ranks, *command, **settings):
    """By rank: while running, with MPI_Finalize, and of the helper."""
    lines = job.mpirun(ranks, *command, **USUAL | settings).stdout.splitlines()
    return [row[1:] for row in sorted([int(word) for word in line.split()] for line in lines)]


@pytest.mark.parametrize(
    "ranks, steps, words",
    [
        (1, STEPS, []),
        (1, STEPS // 2, ["calls"]),
        (1, STEPS // 2, ["long"]),
        (3, STEPS, ["slow"]),
        (3, STEPS, ["own", "slow"]),
        (3, STEPS // 2, ["own", "long"]),
    ],
    ids=["regions", "calls", "long names", "same names", "different names", "different long names"],
)
def test_the_end_and_the_helper_take_little_more_than_the_run(program, job, ranks, steps, words):
    found = peaks(job, ranks, program, steps, *words)
    assert (job.folder / f"out/ranks/rank-{ranks - 1}.txt").exists()
    assert len(found) == ranks and found[0][2] > 0
    for running, ending, helper in found:
        assert max(ending, helper) <= MOST * running, found


@pytest.mark.parametrize(
    "words, max_nodes, folds",
    [([], None, True), ([], 2_000_001, False), (["large"], None, False)],
    ids=["small ranks", "max_nodes raised", "one large rank"],
)
def test_different_names_are_kept_as_far_as_memory_allows(program, job, words, max_nodes, folds):
    run = job.mpirun(2, program, 60_000, "own", *words, PMPIPROF_MAX_NODES=max_nodes)
    assert ("their memory allows" in run.stderr) == folds
    sql = "SELECT count(*) FROM nodes WHERE kind = 'region'"
    regions = int(job.report("query", "--format", "csv", sql, "out").stdout.split()[-1])
    assert 99_990 < regions < 100_000 if folds else regions == 120_000


@pytest.mark.parametrize("steps, analysed", [(49_990, True), (50_001, False)])
def test_waiting_is_analysed_up_to_a_limit_on_nodes(program, job, steps, analysed):
    run = job.mpirun(1, program, steps, "calls")
    assert ("over 50000 nodes of MPI calls" in run.stderr) != analysed
    sql = "SELECT count(*) FROM wait_totals"
    assert job.report("query", "--format", "csv", sql, "out").stdout.split()[-1] == str(+analysed)


def test_large_trees_that_hardly_differ_are_kept_whole(program, job):
    assert "overflow" not in job.mpirun(3, program, STEPS, "last").stderr
    sql = "SELECT ranks_present, count(*) FROM nodes WHERE kind = 'region' GROUP BY 1 ORDER BY 1"
    counts = job.report("query", "--format", "csv", sql, "out").stdout.split()[1:]
    assert counts == ["1,1", "2,1", f"3,{STEPS}"]


def test_the_helper_of_a_rank_that_ran_alone(program, job):
    ((running, _, helper),) = peaks(job, 1, job.build.launcher, "--alone", program, STEPS)
    assert (job.folder / "out/ranks/rank-0.txt").exists()
    assert 0 < helper <= MOST * running


@pytest.mark.parametrize("alone", [False, True], ids=["reduced", "recovered"])
def test_max_nodes_bounds_the_merged_tree_and_totals_are_kept(program, job, alone):
    # A rank has 3 paths for each of 20 steps, and a few more. Two of the four ranks fit.
    launcher = [job.build.launcher, "--alone"] if alone else []
    job.mpirun(4, *launcher, program, 20, "own", "nested", "calls", PMPIPROF_MAX_NODES=125)
    if alone:
        job.report("recover", "out")
    profile = job.profile()
    assert profile["complete"] and len(profile["nodes"]) <= 125 + 1
    assert sum("more different paths than max_nodes" in str(w) for w in profile["warnings"])
    assert profile.per_rank("step 0.19/solve") == [1, 0, 0, 0]

    def total(metric):
        rows = [
            n["metrics"][metric]["per_rank"] for n in profile["nodes"] if metric in n["metrics"]
        ]
        return [sum(column) for column in zip(*rows)]

    assert total("calls") == [total("calls")[0]] * 4
    assert total("bytes_sent") == total("bytes_received") == [20, 40, 60, 80]
    (overflow,) = profile.nodes("overflow")
    assert overflow["metrics"]["calls"]["per_rank"][::3] == [0, 60]
    assert overflow["ranks_present"] == sum(map(bool, profile.per_rank("overflow")))
    # What is nested counts once.
    assert profile.per_rank("overflow", "time")[3] == profile.per_rank("overflow", "self_time")[3]
    for statistics in overflow["metrics"].values():
        values = statistics["per_rank"]
        assert [statistics[key] for key in ("sum", "min", "max", "max_rank")] == pytest.approx(
            [sum(values), min(values), max(values), values.index(max(values))], rel=1e-12
        )


def test_names_that_run_away_are_told_while_the_job_runs(program, job):
    run = job.mpirun(1, program, 60_000, "nested", "dies", status=None)
    size = "100000 paths (12 MiB of live data, plus lookup tables)"
    assert f"rank 0 has {size}: region names such as 'step #.#' are" in run.stderr
    assert "names such as 'step #.#'" in job.report("recover", "--quiet", "out").stderr


def test_a_tree_that_is_merely_large_gets_no_such_warning(program, job):
    assert "running away" not in job.mpirun(1, program, 49_000, "nested").stderr
