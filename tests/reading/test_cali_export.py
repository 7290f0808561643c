"""export --format cali: what another reader finds in it, and what comes back."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from viewer.cases import offload

NAME = "a,b=c\\d é"
WORDS = """init region main only 1 region late work 2000 end end loop steps region {}
    add cells 7 send 64 reduce 8 end end interval task end end"""


@pytest.fixture(scope="module")
def run(shared_job):
    script = shared_job.build.compile("viewer/script.c", link=True)
    words = (word.format(NAME) for word in WORDS.split())
    shared_job.mpirun(3, shared_job.build.launcher, "--cpu", script, *words)
    return shared_job.folder / "out"


def split(text, mark):
    return re.findall(rf"(?:^|{mark})((?:\\.|[^\\{mark}])*)", text)


def rows_of(file):
    """The rows as Caliper's tools show them, by the format's rules and none of our reader's."""
    nodes, rows = {8: (8, "name", None)}, []

    def chain(node):
        return chain(nodes[node][2]) + [nodes[node]] if node in nodes and node > 11 else []

    def properties(attribute):
        return next((int(data) for key, data, _ in chain(attribute) if key == 10), 0)

    for line in file.read_text().splitlines():
        fields = {key: rest for key, *rest in (split(field, "=") for field in split(line, ","))}
        data = [re.sub(r"\\(.)", r"\1", text) for text in fields.get("data", [])]
        keys = [int(key) for key in fields.get("attr", [])]
        if fields["__rec"] == ["node"]:
            nodes[int(fields["id"][0])] = keys[0], data[0], int(fields.get("parent", [-1])[0])
        elif fields["__rec"] == ["ctx"]:
            above = [node for ref in fields.get("ref", []) for node in chain(int(ref))]
            row = {nodes[k][1]: float(v) for k, v in zip(keys, data) if not properties(k) & 128}
            rows.append(row | {"path": tuple(v for k, v, _ in above if properties(k) & 256)})
    return rows


def export(job, profile, *options):
    job.report("export", "--output", "run.cali", *options, profile)
    return job.folder / "run.cali"


def self_time(profile):
    nodes = (node for node in profile["nodes"] if node["kind"] != "device")
    return sum(node["metrics"].get("self_time", {"sum": 0})["sum"] for node in nodes)


def test_rows_have_the_names_of_calipers_own(job, run):
    profile = job.profile(run)
    rows = [row for row in rows_of(export(job, run)) if row["path"]]
    assert len({row["path"] for row in rows}) == len(rows) == len(profile["nodes"])
    (row,) = (row for row in rows if row["path"] == ("main", NAME))
    time = profile.nodes(f"main/{NAME}")[0]["metrics"]["time"]
    for theirs, ours in ("min", "min"), ("max", "max"), ("avg", "mean"), ("sum", "sum"):
        assert row[f"{theirs}#inclusive#sum#time.duration"] == pytest.approx(time[ours], rel=1e-12)
    assert row["sum#inclusive#sum#cells"] == 42 and row["sum#sum#calls"] == 3


@pytest.mark.parametrize("options, key", [([], "sum#sum#"), (["--per-rank"], "sum#")])
def test_the_time_of_all_rows_is_that_of_the_hosts_tree(job, run, options, key):
    for source in run, offload(job):
        rows = rows_of(export(job, source, *options))
        total = sum(row.get(f"{key}time.duration", 0) for row in rows)
        assert total == pytest.approx(self_time(job.profile(source)), rel=1e-12)


def essence(profile, keys):
    """By path or name, what must survive."""
    return {
        (table, node.get("path", node["name"]), str(node["site"])): (
            node["kind"],
            node.get("classes"),
            node["ranks_present"],
            {name: [values[key] for key in keys] for name, values in node["metrics"].items()},
        )
        for table in ("nodes", "loops", "intervals", "counters", "communicators")
        for node in profile[table]
    }


def deviations(profile):
    return sorted(node["metrics"]["time"]["stddev"] for node in profile["nodes"])


@pytest.mark.parametrize("options", [[], ["--per-rank"]])
def test_an_export_comes_back_with_its_meaning(job, run, options):
    keys = ["sum", "min", "max", "min_rank", "max_rank"] + ["per_rank"] * len(options)
    for source in run, offload(job):
        file = export(job, source, *options)
        before, after = job.profile(source), job.profile(file)
        for node in after["nodes"] + before["nodes"]:
            node["site"] = node["site"] and [
                node["site"][key] for key in ("file", "line", "offset")
            ]
            for values in node["metrics"].values():
                values.update({} if values["max"] else {"min_rank": None, "max_rank": None})
        assert essence(after, keys) == essence(before, keys)
        assert deviations(after) == pytest.approx(deviations(before), rel=1e-9, abs=1e-12)
        assert after["rank_details"] == (before["rank_details"] if options else [])
        assert after["rank_totals"]["mpi_time"]["max"] == before["rank_totals"]["mpi_time"]["max"]
        assert before["metadata"]["pmpiprof"].items() <= after["metadata"]["pmpiprof"].items()
        sql = "SELECT name, unit, rule, role FROM metrics ORDER BY name"
        assert job.report("query", sql, file).stdout == job.report("query", sql, source).stdout


def test_the_variance_of_large_counts_comes_back(job):
    text = (Path(__file__).parent / "cali/ranks.cali").read_text()
    assert "=4.000000=10" in text
    (job.folder / "large.cali").write_text(text.replace("=4.000000=10", f"=4.000000={2**60 + 10}"))
    (node,) = (n for n in job.profile(export(job, "large.cali"))["nodes"] if n["kind"] == "mpi")
    assert node["metrics"]["calls"]["stddev"] == pytest.approx(2**59, rel=1e-12)


def test_an_export_that_has_lost_its_times_is_refused(job, run):
    text = (job.folder / export(job, run)).read_text()
    (job.folder / "lost.cali").write_text(text.replace("pmpiprof.statistic", "other"))
    assert "lost.cali holds no times" in job.report("lost.cali", status=2).stderr


def test_one_rank_is_exported_alone(job, run):
    rows = rows_of(export(job, run, "--rank", 1))
    assert {row["mpi.rank"] for row in rows} == {1}
    assert job.profile("run.cali").per_rank("main/late") == [1]


def test_only_cali_takes_per_rank(job, run):
    error = job.report("export", "--format", "csv", "--per-rank", run, status=2).stderr
    assert "the format csv does not take --per-rank" in error


@pytest.mark.skipif("CALIPER_DIR" not in os.environ, reason="needs Caliper, in CALIPER_DIR")
def test_cali_query_has_the_same_total(job, run):
    query = Path(os.environ["CALIPER_DIR"]) / "bin/cali-query"
    file = export(job, run, "--per-rank")
    command = query, "-q", "select sum(sum#time.duration) group by none format expand", file
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    total = float(result.stdout.split("=")[-1])
    assert total == pytest.approx(self_time(job.profile(run)), abs=1e-5) and not result.stderr
