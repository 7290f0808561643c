"""Pages of real runs: findings, ranks, a diff and scaling. They say what the text views say."""

import json
import re

import pytest
from harness import TESTS
from reading.by_layout import write
from selenium.webdriver import Keys


@pytest.fixture(scope="module")
def runs(shared_job):
    job = shared_job
    job.mpirun(3, job.build.compile("viewer/tour.c", link=True), output="tour")
    stages = job.build.compile("compare/stages.c", link=True)
    for name, ranks, solve in ("old", 2, 20), ("new", 2, 3000), ("one", 1, 300):
        job.mpirun(ranks, stages, 100, solve, output=name)
    return job


def test_the_overview_is_the_summary(reader, runs):
    summary = json.loads(runs.report("summary", "--format", "json", "tour").stdout)
    text = " ".join(runs.report("summary", "--all", "tour").stdout.split())
    reader.open("tour")
    assert reader.text("header .note") in text
    figures = "Parallel efficiency {} = load balance {} x communication {}"
    assert figures.format(*reader.texts(".figure strong")) in text
    assert reader.texts(".finding code") == [found["evidence"] for found in summary["findings"]]
    assert [heading for heading in reader.texts(".finding h3") if heading not in text] == []


def test_ranks_and_messages(reader, runs):
    reader.open("tour")
    reader.tour()
    reader.click("Ranks")
    reader.choose("Plot", "bytes_sent")
    assert reader.readout().endswith(f": {4 * 3072 + 8:,} B")
    reader.click("Sent")
    assert reader.columns("Totals", "Rank", "Sent") == [
        ("2", "12.0 KiB"),
        ("1", "8.01 KiB"),
        ("0", "4.01 KiB"),
    ]
    reader.click("Messages")
    assert reader.readout() == "Rank 2 to rank 0: 5 messages, 12,288 B"
    reader.press("canvas", Keys.UP, Keys.RIGHT, Keys.RIGHT)
    assert reader.readout() == "Rank 1 to rank 2: 5 messages, 8,192 B"
    reader.choose("Call site", next(site for site in reader.texts("option") if "Isend" in site))
    sizes = reader.columns("Message sizes", "Message size", "Messages")
    assert sizes == [("0 B", "3"), ("1 to <2 KiB", "4"), ("2 to <4 KiB", "8")]


def test_ranks_without_rows_have_no_value(reader, runs):
    runs.mpirun(
        3, runs.build.compile("viewer/tour.c", link=True), output="few", PMPIPROF_MAX_ROWS=1
    )
    kept = [rank["has_rows"] for rank in runs.profile("few")["rank_details"]]
    reader.open("few")
    reader.click("Call tree")
    reader.click("exchange")
    assert f"keeps no values by node for {kept.count(False)} rank" in reader.text(".notice")
    for rank, has_rows in enumerate(kept):
        reader.press("canvas", Keys.HOME, Keys.RIGHT * rank)
        assert (reader.readout() != f"Rank {rank}: no value") == has_rows


def test_two_runs_of_one_size_get_a_diff(reader, runs):
    cause = runs.report("diff", "old", "new", status=1).stdout.splitlines()[1]
    reader.open("old", "new")
    assert reader.texts(".figure h3") == ["Old", "New", "Regression"] and cause in reader.text()
    assert reader.table("Changes in time")[0]["Where"] == 'all "of" it\\x1b[31m/solve'
    [(old, new)] = reader.columns("Changes in metadata", "Old", "New")
    assert old.endswith("100 20") and new.endswith("100 3000")
    reader.tour()
    assert reader.text("h1") == "stages: new"
    reader.choose("Profile", "old")
    assert reader.text("h1") == "stages: old" and "100 20" in reader.text()


def test_runs_of_several_sizes_get_their_scaling(reader, runs):
    reader.open("new", "one", "old")
    for kind in "strong", "weak":
        reader.choose("Scaling", kind)
        text = runs.report("scaling", f"--{kind}", "new", "one", "old").stdout
        speedup, efficiency = re.search(r"speed-up (.*), efficiency (.*)", text).groups()
        heading = f"From 1 to 2 ranks: speed-up {speedup}, efficiency {efficiency}"
        assert reader.columns(heading, "Profile") == [("one",), ("old (the fastest of 2)",)]
        assert reader.texts("circle")[2:] == ["1 rank: 100.0%", f"2 ranks: {efficiency}"]


def test_a_row_of_scaling_links_to_its_node(reader, runs):
    reader.open("one", "new")
    reader.choose("Scaling", "weak")
    reader.click('all "of" it\\x1b[31m/solve')
    assert reader.texts("h2") == ["solve"] and reader.chosen("Profile") == "new"
    reader.back()
    assert reader.chosen("Scaling") == "weak"


def test_the_page_explains_waiting_as_the_text_does(reader, runs):
    one, even, uneven = (TESTS / f"compare/lammps/{name}.h5" for name in ("one", "even", "uneven"))
    lines = runs.report("diff", even, uneven, status=1).stdout.splitlines()
    reader.open(even, uneven)
    assert all(line in reader.text() for line in lines[1:5]) and lines[3].startswith("Effect")
    assert reader.columns("Changes in time", "Verdict")[:2] == [
        ("waiting",),
        ("less even, rank 0",),
    ]

    lines = runs.report("scaling", one, uneven).stdout.splitlines()
    reader.open(one, uneven)
    assert all(line in reader.text() for line in lines[2:6]) and lines[4].startswith("Effect")
    row = next(line for line in lines[6:] if line.endswith("code outside MPI and regions"))
    shown = reader.columns("What stops scaling", "Lost", "Awaited", "Stops at", "1 rank", "2 ranks")
    assert list(shown[0]) == re.split("  +", row.strip())[:5]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["old", "new", "old"], "the same number of ranks"),
        (["old", "other.h5"], "give --force"),
        (["old", "missing"], "missing"),
        (["--rank", "0", "old"], "does not take --rank"),
        (["old", "one"] * 33, "at most 64 profiles"),
    ],
)
def test_what_cannot_be_shown_is_refused(runs, arguments, cause):
    write(runs.folder / "other.h5")
    result = runs.report("export", "--format", "html", *arguments, status=2)
    assert cause in result.stderr and result.stdout == ""


def test_a_comparison_can_be_forced(reader, runs):
    reader.open("--force", "old", write(runs.folder / "other.h5"))
    assert reader.texts(".figure strong")[1] == "10.0 s"
