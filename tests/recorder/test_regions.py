import json

import pytest
from pytest import approx


@pytest.fixture(scope="module")
def run(build, shared_job):
    return shared_job.mpirun(2, build.compile("recorder/regions.c", link=True))


@pytest.fixture(scope="module")
def profile(run, shared_job):
    return shared_job.profile()


def test_regions_work_before_init_and_end_at_finalize(profile):
    assert profile.per_rank("before init") == [1, 1]
    assert profile.per_rank("main") == [1, 1]
    assert profile.per_rank("main/MPI_Init") == [1, 1]
    assert "main/too late" not in profile.paths()


def test_names_match_by_content(profile):
    counts = [profile.per_rank(f"main/names/part {number}") for number in range(4)]
    assert counts == [[2, 0], [3, 3], [2, 2], [0, 2]]
    assert profile.per_rank("main/names/copied") == [1, 1]


def test_a_rank_that_never_came_counts_as_zero(profile):
    (node,) = profile.nodes("main/names/part 3")
    assert node["ranks_present"] == 1
    assert node["metrics"]["calls"] == {
        **{"sum": 2, "min": 0, "max": 2, "mean": 1, "stddev": 1},
        **{"min_rank": 0, "max_rank": 1, "per_rank": [0, 2]},
    }


def test_a_huge_name_is_cut(profile, run):
    assert profile.per_rank("main/names/" + "x" * 4096) == [1, 1]
    assert run.stderr.count("names are cut to 4096 bytes") == 1


def test_recursion_extends_the_path(profile):
    assert profile.per_rank("main/recurse/recurse/recurse") == [1, 1]
    assert "main/recurse/recurse/recurse/recurse" not in profile.paths()


def test_an_outer_end_closes_inner_regions_and_recording_goes_on(profile):
    assert profile.per_rank("main/outer/forgotten") == [1, 1]
    assert profile.per_rank("main/after misuse") == [1, 1]


@pytest.mark.parametrize("words", ["'never begun'", "'forgotten'", "begun with a null name"])
def test_misuse_is_kept_and_printed_once(profile, run, words):
    assert sum(words in str(warning) for warning in profile["warnings"]) == 1
    assert " ".join(run.stderr.split()).count(words) == 1


def test_self_time_is_time_less_children(profile):
    children = [
        profile.per_rank(f"main/parent/{name}", "time") for name in ("child", "MPI_Barrier")
    ]
    for rank in (0, 1):
        time = profile.per_rank("main/parent", "time")[rank]
        own = profile.per_rank("main/parent", "self_time")[rank]
        assert own == approx(time - sum(child[rank] for child in children), abs=1e-9)
        assert own >= 0.02


def test_visits_are_summed_up_over_ranks(profile):
    (node,) = profile.nodes("main/parent/child")
    visit = node["visit"]
    assert visit["mean"] == approx(node["metrics"]["time"]["sum"] / 6)
    assert 0.01 <= visit["min"] < visit["mean"] < visit["max"] and visit["max"] >= 0.03
    spread = visit["max"] - visit["min"]
    assert spread / 12**0.5 <= visit["stddev"] <= spread / 2


def test_time_before_holds_the_code_since_the_previous_call(profile):
    assert profile.per_rank("main/MPI_Init", "time_before") == [0, 0]
    assert min(profile.per_rank("main/parent/MPI_Barrier", "time_before")) >= 0.08


def test_a_pause_stops_the_clock_and_the_counts(profile, run):
    said = {name: float(value) for name, value in map(str.split, run.stdout.splitlines())}
    assert profile.per_rank("main/around pause", "time")[0] <= said["around"] - said["paused"]
    inside = {path for path in profile.paths() if path.startswith("main/around pause/")}
    assert inside - {"main/around pause/MPI_Pcontrol"} == {"main/around pause/from pause"}


def test_the_summary_has_the_cost_of_these_events(profile, shared_job):
    summary = json.loads(shared_job.report("summary", "--format", "json", "out").stdout)
    assert summary["events"] == sum(node["metrics"]["calls"]["sum"] for node in profile["nodes"])
    assert summary["profiler_seconds"] > 0
    assert f"for {summary['events']} events in all" in shared_job.report("out").stdout
