"""What the views and exports show of a real job's waiting. They must agree with its metrics."""

import csv
import json
import re
import shutil
from collections import Counter

import h5py
import pytest
from harness import TESTS
from timelines import Timeline
from viewer.test_views import on_terminal, rows

VIEWS = ["waits", "critical-path"]


@pytest.fixture(scope="module")
def job(shared_job, build):
    program = build.compile("viewer/relay.c", link=True)
    shared_job.mpirun(3, program)
    shared_job.mpirun(3, program, output="traced", PMPIPROF_TRACE="on")
    shared_job.mpirun(2, program, output="off", PMPIPROF_WAITS="off")
    shared_job.mpirun(1, program, output="one")
    return shared_job


def shown(job, view, *arguments):
    return json.loads(job.report(view, "--format", "json", *arguments).stdout)


def query(job, sql, output="traced"):
    return json.loads(job.report("query", "--format", "json", sql, output).stdout)


def call(row):
    return row["where"].split()[0]


@pytest.mark.parametrize("output", ["out", "traced"])
def test_waits_follow_the_chain_to_its_cause(job, output):
    profile, waits = job.profile(output), shown(job, "waits", output)
    receive, cause = waits["sites"][0], waits["causes"][0]
    assert (call(receive), call(cause), waits["measured"]) == ("MPI_Recv", "MPI_Send", True)
    assert receive["wait_time"] == pytest.approx(sum(profile.per_rank("MPI_Recv", "wait_time")) / 3)
    assert {entry["rank"] for entry in receive["waits_for"]} == {0, 1}
    root = receive["because_of"][0]
    assert (root["where"], root["ranks"][0]["rank"]) == (cause["where"], 0)
    caused = profile.per_rank("MPI_Send", "caused_wait")
    assert (cause["caused_wait"], cause["max"]) == pytest.approx((sum(caused), caused[0]))
    idle = [total["final_wait"] for total in profile["wait_totals"]]
    assert waits["final_wait"] == pytest.approx(sum(idle) / 3) and idle[2] == 0
    text = job.report("waits", output).stdout
    assert re.search(r"due to the code before MPI_Send at main relay.c:\d+ on ranks? 0", text)
    assert "MPI_Finalize waits for rank 2" in text


@pytest.mark.parametrize("output", ["out", "traced"])
def test_the_path_is_as_long_as_the_run(job, output):
    path = shown(job, "critical-path", output)
    first, second = path["code"][:2]
    assert [(call(row), row["ranks"][0]["rank"]) for row in (first, second)] == [
        ("MPI_Send", 0),
        ("MPI_Finalize", 2),
    ]
    assert first["excess"] == pytest.approx(first["on_path"] - first["mean"])
    assert [row["where"] for row in path["regions"]] == ["<b>prepare", "finish"]
    length = sum(row["on_path"] for row in path["code"] + path["transfer"])
    assert length == pytest.approx(sum(rank["on_path"] for rank in path["by_rank"]), rel=1e-3)
    assert length == pytest.approx(path["run_seconds"], rel=0.1)


@pytest.mark.parametrize("view", VIEWS)
def test_csv_is_the_json(job, view):
    tables = shown(job, view, "out")
    listed = list(csv.DictReader(job.report(view, "--format", "csv", "out").stdout.splitlines()))
    keys = ["sites", "causes"] if view == "waits" else ["code", "transfer", "regions"]
    assert [(row["table"], row["where"], float(row["max"])) for row in listed] == [
        (key, row["where"], row["max"]) for key in keys for row in tables[key]
    ]


@pytest.mark.parametrize("view", VIEWS)
def test_a_terminal_of_80_columns_has_room(job, view):
    lines = on_terminal(job, 80, view, "out", NO_COLOR="1").splitlines()
    assert len(lines) > 10 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "output, reason",
    [
        ("off", "the setting waits was off"),
        ("one", "had one rank"),
        (TESTS / "reading/format1/whole.h5", "a release of pmpiprof that did not analyse"),
    ],
)
def test_with_nothing_to_show_the_views_say_why(job, view, output, reason):
    assert reason in job.report(view, output).stdout
    assert reason in shown(job, view, output)["absent"]


@pytest.mark.parametrize(
    "options, message",
    [
        (["--rank", "3"], "has no rank 3"),
        (["--node", "nowhere"], "no name or call site holds 'nowhere'"),
        (["--top", "0"], "--top takes a whole number"),
        (["--format", "xml"], "no such format"),
    ],
)
def test_bad_options_are_refused(job, options, message):
    assert message in job.report("waits", *options, "out", status=2).stderr


@pytest.mark.parametrize("node", ["MPI_Finalize", "MPI_Recv", "relay.c:25"])
def test_case_spaces_and_line_ends_pick_the_same(job, node):
    plain = shown(job, "waits", "--node", node, "out")
    assert len(plain["sites"]) == 1
    assert shown(job, "waits", "--node", f" {node.upper()}\r\n", "out") == plain


def test_other_views_show_waiting_only_where_it_belongs(job):
    def headings(*arguments):
        return set(rows(job.report(*arguments).stdout)[0])

    assert "Waiting" in headings("sites", "out") - headings("sites", "off")
    assert {"Waiting", "Caused", "On path"} <= headings("ranks", "out") - headings("ranks", "off")
    for view in "tree", "flat":
        assert not any(re.search("ait|cause|critical", word) for word in headings(view, "out"))
    assert rows(job.report("ranks", "--sort", "caused", "out").stdout)[1][0] == "0"
    assert rows(job.report("flat", "--sort", "wait_time", "out").stdout)[1][0] == "MPI_Recv"
    assert "Its code made others wait" in (job.folder / "out/ranks/rank-0.txt").read_text()


def test_sql_and_pandas_have_null_for_no_value(job, build, monkeypatch):
    events = query(job, "SELECT wait, waits_for FROM events")
    assert {(row["wait"] > 0, row["waits_for"] is not None) for row in events} == {
        (False, False),
        (True, True),
    }
    last = query(job, "SELECT DISTINCT peer FROM waits WHERE node IS NULL")
    assert last == [{"peer": 2}]
    monkeypatch.syspath_prepend(build.prefix / "lib/python")
    with __import__("pmpiprof").read(job.folder / "traced") as profile:
        assert list(profile.events["waits_for"].isna()) == [row["wait"] == 0 for row in events]
        assert set(profile.waits.query("node.isna()", engine="python")["peer"]) == {2}


def test_perfetto_marks_each_wait_inside_its_call(job):
    timeline = Timeline(job, output="traced").check()
    waited = query(job, "SELECT rank, wait, waits_for FROM events WHERE wait > 0")
    assert Counter(
        (entry["rank"], float(entry["args"]["seconds"]), entry["args"]["for"])
        for entry in timeline.waits
    ) == Counter(tuple(row.values()) for row in waited)
    assert timeline.totals["waits"] == len(waited)
    assert timeline.totals["events"] == len(timeline.events)
    broadcasts = [timeline.named("MPI_Bcast", rank)[0]["args"] for rank in range(3)]
    assert [(args["root"], args["number"], args["members"]) for args in broadcasts] == [
        (1, 1, 3)
    ] * 3
    assert len({args["communicator"] for args in broadcasts}) == 1
    assert "root" not in timeline.named("MPI_Barrier", 0)[0]["args"]


def test_a_slice_of_waiting_cuts_no_visit_inside_its_call(job):
    """Rank 1's barrier is moved into its receive, across the end of the waiting."""
    sql = """SELECT (SELECT count(*) FROM events WHERE rank = 0) + event AS place FROM events
             JOIN nodes USING (run, node) WHERE rank = 1 AND name = 'MPI_Recv'"""
    place = query(job, sql)[0]["place"]
    with h5py.File(shutil.copy(job.folder / "traced/profile.h5", job.folder / "in.h5"), "r+") as h5:
        h5["events/wait"][place - 1 : place + 1] = [0, 5000]
        h5["events/start"][place - 1] = int(h5["events/start"][place]) + 4000
        h5["events/duration"][place - 1] = 2000
    timeline = Timeline(job, output="in.h5").check()
    start = timeline.named("MPI_Recv", 1)[0]["start"]
    ends = [wait["end"] for wait in timeline.waits if (wait["rank"], wait["start"]) == (1, start)]
    assert ends == [start + 4000]


def hops(timeline):
    """The ranks at the ends of each arrow of the path. Each end must lie in a slice of it."""
    for end in timeline.hop_ends:
        assert any(
            entry["tid"] == end["tid"] and entry["start"] <= end["ts"] * 1000 < entry["end"]
            for entry in timeline.path
        )
    pairs = list(zip(timeline.hop_ends[::2], timeline.hop_ends[1::2]))
    assert all(a["id"] == b["id"] and a["ts"] <= b["ts"] for a, b in pairs)
    return [(a["pid"] - 1, b["pid"] - 1) for a, b in pairs]


def test_perfetto_has_a_path_that_can_be_followed(job):
    timeline = Timeline(job, output="traced")
    stored = query(job, "SELECT rank FROM critical_path WHERE duration > 0 ORDER BY start_ns")
    ranks = [row["rank"] for row in stored]
    assert [entry["rank"] for entry in timeline.path] == ranks and set(ranks) == {0, 1, 2}
    assert hops(timeline) == [(a, b) for a, b in zip(ranks, ranks[1:]) if a != b]

    some = Timeline(job, "--ranks", "1-2", output="traced").check()
    assert [entry["rank"] for entry in some.path] == [rank for rank in ranks if rank]
    start = timeline.named("finish", 2)[0]["start"] / 1e9 + 0.4
    late = Timeline(job, "--from", f"{start:.6f}", output="traced").check()
    assert ({entry["rank"] for entry in late.path}, hops(late), late.waits) == ({2}, [], [])
