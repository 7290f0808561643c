"""Loops, intervals, counters, process regions, pauses and metadata, and the views of them."""

import re

import pytest

ODD_COUNTER = 'flop/s "=é'


@pytest.fixture(scope="module")
def program(build):
    return build.compile("api/marks.c", link=True)


@pytest.fixture(scope="module")
def profile(program, shared_job):
    shared_job.mpirun(2, program, "all")
    return shared_job.profile()


@pytest.fixture(scope="module")
def view(profile, shared_job):
    return lambda *words, **options: shared_job.report(*words, "out", **options)


def test_correct_use_gives_no_warning(profile):
    assert profile["warnings"] == []


def test_a_loop_counts_its_iterations_outside_the_tree(profile):
    assert profile.table("loops") == {
        "slowing": [64, 64],
        "inner": [192, 192],
        "long": [100, 1000000],
        "recursive": [14, 14],
        "shared": [2, 2],
        "resumed": [2, 2],
    }
    assert {path for path in profile.paths() if "slowing" in path} == {"slowing", "slowing/inner"}
    assert profile.per_rank("slowing/inner") == [64, 64]


def test_a_series_is_bounded_and_holds_every_iteration_once(profile):
    ranges = sorted(
        (row["first"], row["length"], row["metrics"]["calls"]["per_rank"])
        for row in profile["iteration_ranges"]
        if row["name"] == "long"
    )
    assert len(ranges) == 271
    expected_first = 0
    for first, length, calls in ranges:
        assert first == expected_first
        assert calls == [max(0, min(length, count - first)) for count in (100, 1000000)]
        expected_first += length


def test_a_series_shows_where_the_slowdown_is(profile, view):
    shortest = {
        row["first"]: row["visit"]["min"]
        for row in profile["iteration_ranges"]
        if row["name"] == "slowing"
    }
    assert min(seconds for first, seconds in shortest.items() if first >= 40) > 0.024
    before = sum(seconds for first, seconds in shortest.items() if first < 40)
    assert before < profile["metadata"]["seconds before slowing"]
    text = view("loops", "--filter", "slowing").stdout
    assert "It slows down" in text
    assert re.findall(r"^ *(\d+)-(\d+) ", text, re.M) == [
        (str(first), str(first + 1)) for first in range(1, 64, 2)
    ]


def test_the_series_of_one_rank_ends_at_its_own_last_iteration(view):
    assert "983,041-1,000,000" in view("loops", "--filter", "long").stdout
    own = view("loops", "--filter", "long", "--rank", 0).stdout
    assert own.splitlines()[-1].split()[0] == "97-100"


def test_many_loops_are_folded(view):
    assert "Folded: the series of 1 loop" in view("loops").stdout
    assert "Folded" not in view("loops", "--all").stdout


@pytest.mark.threads
def test_intervals_overlap_and_end_on_any_thread(profile, view):
    assert profile.table("intervals") == {
        "overlapping": [2, 2],
        "many": [5000, 5000],
        "forgotten": [1, 1],
        "around a pause": [1, 1],
        "resumed": [1, 1],
    }
    visit = next(row["visit"] for row in profile["intervals"] if row["name"] == "overlapping")
    assert visit["min"] > 0.019 and visit["max"] > 0.039
    assert "unaffected" in profile.paths()
    assert re.search(r"^many +10,000 ", view("intervals", "--all").stdout, re.M)


@pytest.mark.threads
def test_a_counter_adds_up_along_the_tree_and_across_threads(profile):
    assert profile.per_rank("counters/worker", "cells") == [1000, 1000]
    assert profile.per_rank("counters", "cells") == [1110, 1110]
    assert profile.table("counters", "cells")["cells"] == [1111, 1111]
    assert profile.per_rank("counters/part 7", ODD_COUNTER) == [0, 2**63 - 1]


def test_reports_give_a_counter_its_rate(profile, view):
    text = view("counters", "--metric", "cells", "--columns", "cells,cells/s").stdout
    assert text.startswith("cells: 2,222 in all") and "part 7" not in text
    number, prefix = re.search(r"^counters +2,220 +([\d.]+)( k)?/s", text, re.M).groups()
    expected = 2220 / max(profile.per_rank("counters", "time"))
    assert float(number) * (1000 if prefix else 1) == pytest.approx(expected, rel=0.01)
    assert "cells/s" in view("tree", "--all").stdout
    assert f"{ODD_COUNTER}: {2**63 - 1:,} in all" in view("counters").stdout
    assert "not one of the program's" in view("counters", "--metric", "time", status=2).stderr


def test_the_summary_points_to_these_views(view):
    assert "with loops, counters, intervals" in view().stdout


@pytest.mark.threads
def test_other_threads_record_under_a_process_region(profile):
    assert {path: profile.per_rank(path)[0] for path in profile.paths() if "task" in path} == {
        "task": 2,
        "outer/inner/task": 1,
        "outer/task": 1,
        "long task": 1,
        "long task/task": 2,
        "late/task": 1,
    }
    assert profile.per_rank("outer/own/newborn") == [1, 1]
    assert profile.per_rank("outer") == [2, 2]


@pytest.mark.threads
def test_nothing_is_recorded_in_a_pause(profile):
    assert "paused" not in profile.paths() | set(profile["metrics"])
    assert profile.per_rank("resumed child") == [1, 1]
    seconds = profile.table("intervals", "time")["around a pause"][0]
    assert seconds < profile["metadata"]["seconds with the pause"] - 0.049


def test_metadata_keeps_its_types(profile):
    kept = [profile["metadata"][key] for key in ("text", "int", "uint", "double", "rank")]
    assert repr(kept) == repr(['a "b"\n', -(2**63), 2**64 - 1, 2.0, 0])


def test_all_succeeds_while_the_profiler_is_off(program, job):
    assert job.mpirun(1, program, "all", PMPIPROF_ENABLE="off").stderr == ""
    assert not (job.folder / "out").exists()


def test_misuse_is_refused_and_the_recording_goes_on(program, job):
    job.mpirun(1, program, "misuse")
    profile = job.profile()
    names = {"x" * 4096: [2], "caf\ufffd": [2], "afterwards": [2]}
    assert profile.table("loops") == names
    assert profile.table("counters", "full")["full"] == [2**64 - 2]
    assert profile.table("intervals")["once"] == profile.table("intervals")["reused place"] == [1]
    for words in (
        "names are cut to 4096 bytes",
        r"not UTF-8, such as 'caf\xe9'",
        "an interval was ended twice",
        "an iteration of 'no such loop'",
        "'full' was given a negative amount",
        "'full' would pass 64 bits",
        "'time' is not recorded",
        "a counter was given a null name",
    ):
        assert sum(words in warning for warning in profile["warnings"]) == 1, words
    for view in "loops", "counters", "intervals":
        assert "caf\ufffd" in job.report(view, "--all", "out").stdout


def test_past_each_limit_there_is_one_warning_and_the_recording_goes_on(build, job):
    job.mpirun(1, build.compile("api/limits.c", link=True))
    profile = job.profile()
    causes = ["256 process regions", "room for 256", "room for 1048576", "room for 4096"]
    assert [sum(cause in text for text in profile["warnings"]) for cause in causes] == [1] * 4
    assert profile.table("intervals") == {"held": [1 << 20], "afterwards": [1]}
    counted = {name: calls for name, calls in profile.table("loops").items() if calls != [0]}
    assert counted == {"loop 4095": [1], "afterwards": [1]}
    assert profile.per_rank("/".join("p" * 257)) == [1]
    assert [profile.per_rank("counters", f"counter {i}") for i in (0, 255)] == [[11], [256]]
    assert "refused" not in profile["metrics"]
