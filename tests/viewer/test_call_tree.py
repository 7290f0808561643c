"""The one tree of functions, samples and MPI calls, from real ranks."""

import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("layers.c")
LINE = next(i for i, text in enumerate(SOURCE.read_text().splitlines(), 1) if "the call */" in text)
BARRIER = f"MPI_Barrier at layers.c:{LINE}"


def run(job, *options, flags=()):
    job.mpirun(2, job.build.launcher, *options, job.build.compile(SOURCE, *flags))


def tree(job, column, *options):
    """By path, with ';' between names."""
    lines = job.report("tree", "--all", "--columns", column, *options, "out").stdout.splitlines()
    rows, above = {}, []
    for line in lines[1 : lines.index("")]:
        indent, label, value = re.fullmatch(r"( *)(\S.*?)(?:  +(\S.*))?", line).groups()
        above[len(indent) // 2 :] = [label.replace(" > ", ";")]
        rows[";".join(above)] = value
    return rows


def barriers(job):
    rows = tree(job, "calls")
    return {path: int(calls) for path, calls in rows.items() if path.endswith(BARRIER)}


def folded(job, *options):
    lines = job.report("export", "--format", "folded", *options, "out").stdout.splitlines()
    return {path: int(value) for path, value in (line.rsplit(" ", 1) for line in lines)}


def assert_adds_up(job):
    top = [share for path, share in tree(job, "percent").items() if ";" not in path]
    assert sum(float(share[:-1]) for share in top) == pytest.approx(100, abs=0.5)
    shares = re.findall(r"(?m)^ *([\d.]+)% +[\d.]+ \w?s ", job.report("out").stdout)
    assert sum(map(float, shares)) == pytest.approx(100, abs=1)


def test_inlined_functions_recursion_and_threads(job):
    run(job)
    assert barriers(job) == {
        f"main;pressure;meet;{BARRIER}": 6,
        f"main;velocity;descend;meet;{BARRIER}": 10,
        f"helper;meet;{BARRIER}": 2,
    }
    assert_adds_up(job)
    assert tree(job, "calls", "--recorded")[f"MPI_Barrier at meet layers.c:{LINE}"] == "18"
    assert f"main;pressure;meet;{BARRIER}" in folded(job)
    assert f"MPI_Barrier at meet layers.c:{LINE}" in folded(job, "--recorded")
    assert "velocity > descend > meet" in (job.folder / "out/ranks/rank-1.txt").read_text()

    page = job.report("export", "--format", "html", "out").stdout
    nodes = json.loads(re.search(r'id="run-0">(.*?)</script>', page, re.S)[1])["nodes"]
    [velocity] = [node for node in nodes if node["label"] == "velocity"]
    by_rank = [
        sum(time for path, time in folded(job, "--rank", rank).items() if "velocity" in path)
        for rank in (0, 1)
    ]
    assert velocity["spreads"][0][1:4] == [sum(by_rank), min(by_rank), max(by_rank)]
    assert velocity["spreads"][0][-1] == by_rank


@pytest.mark.unsanitized("the sampler is not run under a sanitizer")
def test_samples_stand_among_the_calls(job):
    run(job, "--sample")
    assert barriers(job) == {
        f"main;meet;{BARRIER}": 6,
        f"main;velocity;descend;meet;{BARRIER}": 10,
        f"helper;meet;{BARRIER}": 2,
    }
    assert tree(job, "max_rank")["main;velocity;compute"] == "1"
    assert_adds_up(job)


def test_an_instrumented_function_appears_once(job):
    run(job, flags=["-finstrument-functions"])
    paths = [path for path in tree(job, "calls") if "MPI_Barrier" in path and "pressure" in path]
    assert [re.findall(r"(?:^|;)(\w+)", path) for path in paths] == [
        ["main", "pressure", "meet", "MPI_Barrier"]
    ]
