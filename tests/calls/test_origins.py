"""A communicator with no name goes by the call that made it."""

import json
import re

import pytest
from harness import TESTS

ROUNDS = 5000


def line_of(comment):
    lines = (TESTS / "calls/origins.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def place(comment):
    return f"main origins.c:{line_of(comment)}"


@pytest.fixture(scope="module")
def run(shared_job):
    build = shared_job.build
    shared_job.mpirun(2, build.launcher, build.compile("calls/origins.c"), ROUNDS)
    return shared_job


def test_each_site_has_one_row_for_all_ranks_and_rounds(run):
    assert {
        (row["name"], row.get("made_by"), row["site"] and row["site"]["line"], row["size"]): (
            row["metrics"]["calls"]["per_rank"]
        )
        for row in run.profile()["communicators"]
    } == {
        ("(unnamed)", "MPI_Comm_split", line_of("rows"), 2): [1, 1],
        ("(unnamed)", "MPI_Comm_dup", line_of("copy"), 2): [2, 2],
        ("named", None, None, 2): [3, 3],
        ("(unnamed)", None, line_of("quiet"), 2): [4, 4],
        ("(unnamed)", "MPI_Comm_dup", line_of("brief"), 1): [ROUNDS, ROUNDS],
    }


@pytest.mark.parametrize("view", ["communicators --all", "communicators -a -r 1", "export -f html"])
def test_views_show_the_call_and_its_site(run, view):
    text = run.report(*view.split(), "out").stdout
    assert f"MPI_Comm_split at {place('rows')}" in text
    assert set(re.findall(r"\(unnamed\) at (main origins.c:\d+)", text)) == {place("quiet")}


def test_sql_has_the_site(run):
    query = "SELECT site FROM nodes WHERE kind = 'communicator' AND number = 1"
    answer = run.report("query", "--format=json", query, "out").stdout
    assert json.loads(answer) == [{"site": place("brief")}]
