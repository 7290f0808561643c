"""diff and scaling on a real program, and on a rebuild of it. The sleeps dwarf any noise."""

import json
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("stages.c")
EDIT = "\n\n\nMPI_Barrier(MPI_COMM_WORLD); MPI_Barrier(MPI_COMM_WORLD);\n"


@pytest.fixture(scope="module")
def runs(shared_job):
    job, edited = shared_job, shared_job.folder / "stages.c"
    edited.write_text(SOURCE.read_text().replace("/* edit here */", EDIT))
    program = job.build.compile("compare/stages.c", link=True)
    job.mpirun(2, program, 0, 20, output="old")
    job.mpirun(2, job.build.compile(edited, "-O2", link=True), 0, 3000, output="new")
    job.mpirun(1, program, 1000, 300, output="one")
    job.mpirun(3, program, 1000, 300, output="three")
    return job


def line_of(path, comment):
    return next(n for n, text in enumerate(path.read_text().splitlines(), 1) if comment in text)


def test_a_regression_names_its_cause_and_fails(runs):
    text = runs.report("diff", "old", "new", status=1).stdout
    verdict, cause = text.splitlines()[:2]
    assert verdict.startswith("Regression") and "/solve, +1." in cause
    assert "stages 0 20" in text and "stages 0 3000" in text and "\x1b" not in text
    assert runs.report("diff", "new", "old").stdout.startswith("Improvement")
    assert runs.report("diff", "--counts", "old", "old/profile.h5").stdout.startswith("No regr")


def test_sites_are_matched_across_the_rebuild(runs):
    diff = json.loads(runs.report("diff", "--format", " JSON", "old", "new", status=1).stdout)
    assert diff["regression"] and diff["cause"]["where"] == 'all "of" it\x1b[31m/solve'
    calls = [change for change in diff["changes"] if change["part"] == "call"]
    edited = runs.folder / "stages.c"
    assert {
        (call["old"] and call["old"]["line"], call["new"]["line"], call["new"]["calls"])
        for call in calls
    } == {
        (None, line_of(edited, "; MPI_Barrier"), 4),
        (line_of(SOURCE, "once"), line_of(edited, "once"), 2),
        (line_of(SOURCE, "thrice"), line_of(edited, "thrice"), 6),
    }
    assert [fact["key"] for fact in diff["metadata"]] == ["command"]


@pytest.mark.parametrize(
    "flags, status",
    [
        (["--min-time", "60"], 0),
        (["--min-time", " 60000 MS "], 0),
        (["--min-time", "60", "--counts"], 1),
        (["--threshold", "1e9%", "--min-share", "1e9"], 0),
        (["--threshold", "2.5", "--min-share", "0"], 1),
    ],
)
def test_thresholds_decide_the_exit_status(runs, flags, status):
    runs.report("diff", *flags, "old", "new", status=status)


def test_scaling_finds_the_serial_part(runs):
    scaling = json.loads(runs.report("scaling", "--format", "json", "three", "one").stdout)
    one, three = scaling["runs"]
    assert (one["ranks"], one["speedup"], three["ranks"]) == (1, 1, 3)
    assert three["speedup"] == pytest.approx(one["seconds"] / three["seconds"])
    assert three["efficiency"] == pytest.approx(three["speedup"] / 3)
    first = next(node for node in scaling["nodes"] if node["part"] != "before")
    assert (first["name"], first["stops_at"], scaling["stops_at"]) == ("setup", 3, 3)
    assert runs.report("scaling", "--weak", "one", "three").stdout.startswith("Weak scaling from 1")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["diff", "one", "three"], "different numbers of ranks, 1 and 3"),
        (["diff", "old"], "too few arguments"),
        (["diff", "old", "nowhere"], "nowhere"),
        (["diff", "old", "stages.c"], "stages.c"),
        (["diff", "--format", "jsn", "old", "new"], "Did you mean json?"),
        (["diff", "--threshold", "-1", "old", "new"], "--threshold takes a percentage"),
        (["diff", "--threshold", "2,5", "old", "new"], "--threshold takes a percentage"),
        (["diff", "--min-time", "nan", "old", "new"], "--min-time takes a time"),
        (["scaling", "old", "new"], "at least two numbers of ranks"),
        (["scaling", "--weak", "--strong", "one", "three"], "not both"),
        (["scaling", "--efficiency", "170", "one", "three"], "at most 100"),
    ],
)
def test_what_cannot_be_compared_gets_the_cause(runs, arguments, cause):
    result = runs.report(*arguments, status=2)
    assert cause in result.stderr and result.stdout == ""
