"""Caliper's .cali files as profiles. cali/ has one with ranks and one with statistics alone."""

import json
import re
from pathlib import Path

import pytest

RANKS = Path(__file__).parent / "cali/ranks.cali"
STATISTICS = Path(__file__).parent / "cali/statistics.cali"
SOLVE = "main/solve, n=3"


def changed(job, source, *pairs, name="changed.cali"):
    text = source.read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    (job.folder / name).write_text(text)
    return name


def metric(profile, path, name, *keys):
    (node,) = profile.nodes(path)
    return [node["metrics"][name][key] for key in keys]


def words(job, *arguments, **options):
    return " ".join(job.report(*arguments, **options).stdout.split())


def test_each_rank_has_its_values(job):
    profile = job.profile(RANKS)
    assert {node["path"]: node["kind"] for node in profile["nodes"]} == {
        "main": "region",
        SOLVE: "region",
        f"{SOLVE}/MPI_Allreduce": "mpi",
        f"{SOLVE}/axpy": "device",
        "main/output": "region",
        "main/output/write": "region",
    }
    assert profile.per_rank("main", "time") == [7.5, 7.5]
    assert profile.per_rank(SOLVE, "self_time") == [2, 6]
    assert profile.per_rank(SOLVE, "time") == [6, 7]
    assert profile.per_rank(SOLVE, "calls") == [10, 10]
    assert profile.per_rank(f"{SOLVE}/axpy", "time") == [0.25, 0]
    keys = "sum", "min", "max", "stddev", "min_rank", "max_rank"
    assert metric(profile, "main/output", "time", *keys) == [1, 0, 1, 0.5, 1, 0]
    assert [(rank["run_time"], rank["mpi_time"]) for rank in profile["rank_details"]] == [
        (8, 4),
        (8, 1),
    ]
    assert profile.nodes(f"{SOLVE}/MPI_Allreduce")[0]["classes"] == "collective"
    assert profile["metadata"]["pmpiprof"]["command"] == "./heat -n 3"
    summary = words(job, RANKS)
    assert "2 ranks ran for 8.00 s, and spent 31.3% of it in MPI." in summary
    assert "load balance 78.6% x communication 87.5%" in summary


def test_statistics_count_absent_ranks_as_zero(job):
    profile = job.profile(STATISTICS)
    keys = "sum", "min", "max", "mean"
    assert metric(profile, "main/solve", "time", *keys) == [32, 7, 9, 8]
    assert metric(profile, "main/output", "time", *keys) == [2, 0, 2, 0.5]
    assert [node["ranks_present"] for node in profile["nodes"]] == [4, 4, 4, 1]
    assert metric(profile, "main", "self_time", *keys) == [5, None, None, 1.25]
    assert profile["metadata"]["pmpiprof"]["date"] == "2023-11-14T22:13:20Z"
    assert "records of other channels than regionprofile were left out: 1" in profile["warnings"]
    assert "4 ranks ran for at least 10.0 s, and spent 20.0% of it in MPI." in words(
        job, STATISTICS
    )


def test_statistics_of_many_ranks_have_a_summary_and_a_page(job):
    file = changed(job, STATISTICS, ("attr=51,data=4", "attr=51,data=2000"))
    assert "2,000 ranks ran for" in words(job, file)
    assert "MPI_Allreduce" in words(job, "export", "--format", "html", "-o", "-", file)


def test_iterations_do_not_add_to_their_loops_inclusive_time(job):
    lines = [
        "node,id=12,attr=10,data=65,parent=2",
        "node,id=13,attr=8,data=time.duration.ns,parent=12",
        "node,id=14,attr=8,data=time.inclusive.duration.ns,parent=12",
        "node,id=15,attr=10,data=276,parent=3",
        "node,id=16,attr=8,data=loop,parent=15",
        "node,id=17,attr=16,data=steps",
        *["ctx,ref=17,attr=13=14,data=1000000000=1000000000"] * 2,
        "ctx,ref=17,attr=13=14,data=0=2000000000",
    ]
    (job.folder / "trace.cali").write_text("".join(f"__rec={line}\n" for line in lines))
    assert job.profile("trace.cali").per_rank("steps", "time") == [2]


def test_what_a_file_lacks_has_no_value(job):
    profile = job.profile(STATISTICS)
    keys = "stddev", "min_rank", "max_rank", "per_rank"
    assert metric(profile, "main/solve", "time", *keys) == [None, None, None, [None] * 4]
    for name in "calls", "bytes_sent", "time_before":
        assert metric(profile, "main/solve/MPI_Allreduce", name, "sum") == [None]
    assert profile["rank_details"] == [] and profile["nodes"][0]["visit"] is None
    assert profile["rank_totals"]["mpi_calls"]["sum"] is None
    sql = """SELECT calls, time_max, time_max_rank, self_time_max, host_count,
             (SELECT count(*) FROM ranks) AS n FROM nodes, runs WHERE name = 'solve'"""
    rows = json.loads(job.report("query", "--format", "json", sql, STATISTICS).stdout)
    assert [list(row.values()) for row in rows] == [[None, 9, None, None, None, 0]]
    sql = "SELECT host_count, lost_seconds, parallel_efficiency FROM runs"
    assert job.report("query", "--format", "csv", sql, STATISTICS).stdout.split()[1:] == [",,"]
    assert job.report("tree", STATISTICS).stdout.split("\n")[0].split() == (
        "Path Time % run Self Min Max Ranks".split()
    )
    assert "only statistics" in job.report("tree", "--rank", 1, STATISTICS, status=2).stderr
    assert (
        "only statistics"
        in job.report("export", "-f", "cali", "--per-rank", STATISTICS, status=2).stderr
    )
    assert "Call m" not in words(job, "tree", "--rank", 1, RANKS)
    assert "% run Time Where" in words(job, STATISTICS)
    assert "% run Time Calls Where" in words(job, RANKS)


@pytest.mark.parametrize("file", [RANKS, STATISTICS])
def test_no_finding_rests_on_a_file(job, file):
    summary = json.loads(job.report("--format", "json", file).stdout)
    assert summary["findings"] == [] and not summary["healthy"] and summary["hosts"] is None
    assert {check["reason"] for check in summary["checks"]} == {"the profile is a .cali file"}


def test_time_in_mpi_is_unknown_without_its_calls(job):
    file = changed(job, RANKS, ("mpi.function", "loop"))
    assert "2 ranks ran for 8.00 s. No efficiency figures: the file has no MPI" in words(job, file)
    assert job.profile(file)["rank_totals"]["useful_time"]["sum"] is None
    assert f"{file} has no MPI calls, so their" in words(job, "diff", file, RANKS, status=None)


@pytest.mark.parametrize("file", [RANKS, STATISTICS])
def test_every_view_reads_a_file(job, file):
    others = set("diff scaling query status recover samples hot fleet archive".split())
    listed = set(re.findall(r"^  ([a-z-]+) ", job.report("--help").stdout, re.MULTILINE))
    texts = {view: words(job, view, file) for view in listed - others}
    for view in "waits", "critical-path", "history", "binding", "memory", "matrix", "sizes":
        assert re.search(r"\.cali file (does not hold|holds none)", texts[view]), view
    assert "does not hold GPUs" in texts["devices"]
    assert "does not hold GPUs" in job.report("devices", "--format", "json", file, status=2).stderr
    for view in "summary", "tree", "flat", "sites":
        assert "MPI_Allreduce" in texts[view]
    for form in "csv", "folded", "hatchet", "cali":
        assert "MPI_Allreduce" in words(job, "export", "--format", form, file)


def test_diff_and_scaling_name_the_region(job):
    slower = changed(
        job,
        STATISTICS,
        ("9.750000=9.750000=9.750000=39.0", "13.750000=13.750000=13.750000=55.0"),
        ("7.000000=9.000000=8.000000=32.0", "11.000000=13.000000=12.000000=48.0"),
    )
    text = words(job, "diff", STATISTICS, slower, status=1)
    assert "Largest cause: main/solve, +4.00 s per rank" in text and "rank -" not in text
    wider = changed(
        job,
        STATISTICS,
        ("attr=51,data=4", "attr=51,data=8"),
        *((f"={total}.000000\n", f"={2 * total}.000000\n") for total in (8, 1, 39, 32)),
    )
    text = words(job, "scaling", STATISTICS, wider)
    assert "from 4 to 8 ranks: speed-up 1.00" in text and "Largest loss: main/solve," in text


def test_what_a_file_lacks_is_no_change_of_metadata(job):
    job.run(job.build.launcher, "--alone", "--output", "out", "true")
    for pair in (RANKS, "out"), ("out", RANKS), (RANKS, STATISTICS):
        result = job.report("diff", "--force", "--format", "json", *pair, status=None)
        keys = {row["key"] for row in json.loads(result.stdout)["metadata"]}
        assert keys and not keys & {"absent", "imported", "sample_rate", "clock"}


def test_work_on_gpus_is_compared_only_if_both_files_have_it(job):
    slower = changed(job, RANKS, ("=0.250000", "=0.500000"))
    text = words(job, "diff", RANKS, slower)
    assert "On GPUs: kernels and copies from 125 ms to 250 ms per rank" in text
    assert "GPU" not in words(job, "diff", changed(job, RANKS, ("activity.duration", "x")), RANKS)


def test_a_history_goes_on_after_the_move(job):
    """Caliper's one MPI_Allreduce stands against ours at any site, and no count is compared."""
    script = job.build.compile("viewer/script.c", link=True)
    job.mpirun(4, script, *"init region main region solve reduce 8 end end".split())
    arguments = "diff", "--format", "json", "--force", STATISTICS, "out"
    changes = json.loads(job.report(*arguments, status=None).stdout)["changes"]
    (call,) = (change for change in changes if "MPI_Allreduce" in change["where"])
    assert call["old"]["seconds"] == 2 and call["new"]["seconds"] > 0
    assert call["old"]["calls"] is None
    assert not any("code before" in change["where"] for change in changes)


@pytest.mark.parametrize(
    "pairs, seconds",
    [
        ([("data=sec", "data=usec")], 8e-6),
        ([("attribute.unit", "time.unit"), ("data=sec", "data=msec")], 8e-3),
        ([("attribute.unit", "note"), ("sum#sum#time.duration", "sum#time.duration.ns")], 8e-9),
        ([("attribute.unit", "note"), ("sum#sum#time.duration", "scale#time.duration.ns")], 8),
    ],
)
def test_units_are_those_of_the_file(job, pairs, seconds):
    profile = job.profile(changed(job, RANKS, *pairs))
    assert profile["rank_totals"]["run_time"]["max"] == seconds
    guessed = any(re.search(r"no unit for \S*#time", text) for text in profile["warnings"])
    assert guessed == (seconds == 8)


def test_other_metrics_are_kept_or_named(job):
    assert job.profile(changed(job, RANKS, ("sum#rc.count", "sum#cells"))).per_rank(
        SOLVE, "cells"
    ) == [10, 10]
    profile = job.profile(changed(job, RANKS, ("sum#rc.count", "ratio#a/b")))
    assert any(text.endswith("left out: ratio#a/b") for text in profile["warnings"])


def test_statistics_over_one_rank_are_its_values(job):
    lines = [
        re.sub(r"data=.*=(.*)=.*", r"data=\1=\1=\1=\1", line) if "16=17" in line else line
        for line in STATISTICS.read_text().splitlines()
    ]
    (job.folder / "serial.cali").write_text("\n".join(lines).replace("jobsize", "size"))
    assert job.profile("serial.cali").per_rank("main/solve", "self_time") == [6]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: "\n " + text.replace("\n", " \t\n\n"),
        lambda text: text.rstrip(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(job, save):
    (job.folder / "SAVED.CALI").write_bytes(save(RANKS.read_text()).encode())
    assert job.profile("SAVED.CALI") == job.profile(RANKS)


def test_a_file_is_known_by_its_content(job):
    assert job.profile(changed(job, RANKS, name="profile.txt")) == job.profile(RANKS)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("ref=44,", "ref=99,", "line 26: no earlier line defines node 99"),
        ("ref=44,", "ref=x,", "line 26: 'x' is not the id of a node"),
        ("id=44,attr=23", "id=44,attr=40", "line 20: node 40 is not an attribute"),
        ("id=44,attr=23", "attr=23", "line 20: a node needs one id"),
        ("id=44,", "id=44,id=4,", "line 20: the field id is given twice"),
        ("id=44,", "name=44,", "line 20: a record has no field 'name'"),
        ("=0.250000", "", "line 27: attr has 2 entries, but data has 1"),
        ("0.250000", "0,25", "line 27: a record has no field '25'"),
        ("0.250000", "fast", "line 27: the value of scale#cupti.activity.duration is 'fast'"),
        ("4.000000", "-4", "line 25: the value of sum#sum#time.duration is negative"),
        ("4.000000", "nan", "line 25: the value of sum#sum#time.duration is negative"),
        ("data=1=1.0", "data=2=1.0", "line 32: mpi.rank is 2, but the job has 2 ranks"),
        ("data=1=1.0", "data=-1=1.0", "line 32: mpi.rank is '-1', which is no rank"),
        ("data=main", "data=main\\", "line 16: it ends in a backslash"),
        ("data=main", "data=ma\0in", "line 16: it has a null byte"),
        ("data=sec", "data=days", "line 5: the unit of sum#sum#time.duration is 'days'"),
        ("__rec=globals", "__rec=other", "line 39: a record is a node, a ctx or the globals"),
        ("__rec=globals", "globals", "line 39: a record of a .cali file starts with __rec="),
        (",parent=54\n__rec=globals,ref=55\n", ",parent=5", "line 38: the file is cut short"),
        ("attr=51,data=2", "attr=51,data=99999999", "mpi.world.size is '99999999'"),
        ("time.duration", "other", "holds no times"),
        ("data=276", "data=20", "holds no regions"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(job, old, new, message):
    result = job.report(changed(job, RANKS, (old, new)), status=2)
    assert result.stderr.startswith("h5-report: changed.cali") and message in result.stderr
    assert not result.stdout


def deep_file(job, depth, ranks):
    lines = RANKS.read_text().splitlines()[:16]
    lines += [f"__rec=node,id={41 + i},attr=23,data=f,parent={40 + i}" for i in range(depth)]
    lines += [f"__rec=ctx,ref={40 + depth},attr=18=16,data={rank}=1" for rank in range(ranks)]
    (job.folder / "deep.cali").write_text("\n".join(lines) + "\n")
    return "deep.cali"


def test_a_deep_file_is_read_and_a_vast_one_refused(job):
    text = words(job, "flat", deep_file(job, 50_000, 2))
    assert " f 1.00 s 100.0% " in text and "has 2 warnings" in text
    error = job.report(deep_file(job, 5000, 5000), status=2).stderr
    assert "imply far more values than the file holds" in error
