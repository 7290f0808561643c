"""Random programs: every metric that adds up has the same total in every view and export.

The rule of each metric comes from the file. To try more programs, set TOTALS_SEEDS to a number."""

import os
import random
import re
import sys
from collections import Counter

import pytest
from harness import Job
from viewer.readings import Readings

REGIONS = ["solve", "refine", "größe"]
COUNTERS = ["cells", "peak_searches", "Calls", "run", "rank", "flop/s x"]
OPTIONS = [[], ["--cpu", "--memory"], ["--sample", "--sample-rate", "1000"], ["--cpu", "--sample"]]
WORKER, DEEPEST = "worker", 5


class Program:
    """The words for script.c, and what they do: `done` has each metric's own value by path."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.ranks = 1 + (seed + 1) % 3
        self.options = OPTIONS[seed % len(OPTIONS)]
        self.words, self.done = ["init"], {}
        everyone = range(self.ranks)
        self.note("calls", ("MPI_Init_thread",), self.ranks)
        for name in REGIONS:
            self.region((), everyone, name)
        self.steps((), everyone)

    def note(self, metric, path, amount):
        self.done.setdefault(metric, Counter())[path] += amount

    def steps(self, path, ranks):
        choices = [self.add, self.add, self.work]
        if len(path) < DEEPEST:
            choices += [self.region, self.region, self.region, self.only, self.mark]
        if WORKER not in path:
            choices += [self.thread] + [self.call] * 2 * (len(ranks) == self.ranks)
        for _ in range(self.random.randint(2, 3)):
            self.random.choice(choices)(path, ranks)

    def add(self, path, ranks):
        name, amount = self.random.choice(COUNTERS), self.random.randint(1, 10**6)
        self.words += ["add", name, amount]
        self.note(name, path, amount * sum(rank + 1 for rank in ranks))

    def work(self, path, ranks):
        self.words += ["work", self.random.randint(500, 5000)]

    def call(self, path, ranks):
        word, name = self.random.choice([("send", "MPI_Sendrecv"), ("reduce", "MPI_Allreduce")])
        size = self.random.randint(0, 1024)
        self.words += [word, size]
        for metric, amount in ("calls", 1), ("bytes_sent", size), ("bytes_received", size):
            self.note(metric, (*path, name), amount * len(ranks))

    def region(self, path, ranks, name=None):
        path = (*path, name or self.random.choice(REGIONS))
        self.note("calls", path, len(ranks))
        self.words += ["region", path[-1]]
        self.steps(path, ranks)
        self.words += ["end"]

    def thread(self, path, ranks):
        self.words += ["thread", "-"]
        self.add(path, ranks)
        self.region(path, ranks, WORKER)
        self.words += ["end"]

    def only(self, path, ranks):
        rank = self.random.choice(ranks)
        self.words += ["only", rank]
        self.region(path, [rank])
        self.words += ["end"]

    def mark(self, path, ranks):
        self.words += [self.random.choice(["loop", "interval"]), f"mark{len(path)}"]
        self.region(path, ranks)
        self.words += ["end"]


@pytest.fixture(scope="module", params=range(int(os.environ.get("TOTALS_SEEDS", len(OPTIONS)))))
def run(request, build, tmp_path_factory):
    program, job = Program(request.param), Job(build, tmp_path_factory.mktemp("totals"))
    script = build.compile("viewer/script.c", link=True)
    job.mpirun(program.ranks, build.launcher, *program.options, script, *program.words)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [str(build.prefix / "lib/python"), *sys.path])
        return program, Readings(job, __import__("pmpiprof"))


def adding_up(readings):
    return [metric for metric in readings.metrics if metric.rule != "peak"]


def by_path(nodes):
    """A function has a node for each site."""
    sums = Counter()
    for path, value in nodes:
        sums[path] += value
    return +sums


def total(metric, nodes, name=None):
    """Of all nodes, or of those with one name."""
    nodes = [node for node in nodes if name in (None, node.path[-1])]
    if metric.rule == "own":
        return sum(value for _, value in nodes)
    # Samples are not in the regions above them, which therefore hide none.
    outer = {path for path, value in nodes if value or not metric.is_sampled()}
    return sum(
        value
        for path, value in nodes
        if not any(path[:length] in outer for length in range(1, len(path)))
    )


def exactly(metric, expected):
    """Seconds are doubles."""
    return pytest.approx(expected, rel=1e-12 * (metric.unit == "nanoseconds"), abs=0)


def as_printed(metric, expected):
    """Times and bytes have three digits."""
    return pytest.approx(expected, rel=0.0051, abs=3) if metric.unit != "count" else expected


def test_the_file_has_what_the_program_did(run):
    program, readings = run
    metrics = {metric.name: metric for metric in readings.metrics}
    for name, own in program.done.items():
        expected = Counter()
        for path, value in own.items():
            first = len(path) if metrics[name].rule == "own" else 1
            expected.update({path[:length]: value for length in range(first, len(path) + 1)})
        assert by_path(readings.stored(metrics[name])) == +expected, name


@pytest.mark.parametrize("form", ["json", "csv", "sql", "pandas", "hatchet", "page"])
def test_an_export_has_every_value(run, form):
    _, readings = run
    for metric in adding_up(readings):
        expected = dict(by_path(readings.stored(metric)))
        assert dict(by_path(getattr(readings, form)(metric))) == exactly(metric, expected), metric


def test_the_tree_has_every_value(run):
    _, readings = run
    for metric in adding_up(readings):
        expected = dict(by_path(readings.stored(metric)))
        assert dict(by_path(readings.tree(metric))) == as_printed(metric, expected), metric


@pytest.mark.parametrize("view, names", [("flat", "."), ("sites", "MPI_")])
def test_a_flat_view_has_each_name_once(run, view, names):
    _, readings = run
    for metric in adding_up(readings):
        if view == "sites" and metric.is_sampled():
            continue  # a sampled frame may have a call's name, but is no call
        stored = readings.stored(metric)
        found = {path[-1] for path in by_path(stored) if re.match(names, path[-1])}
        # A name's outermost nodes may have zero, though another thread's below them do not.
        expected = dict(by_path(((name,), total(metric, stored, name)) for name in found))
        listed = dict(by_path(readings.listing(view, metric)))
        assert listed == as_printed(metric, expected), metric


def test_ranks_add_up_to_a_name(run):
    _, readings = run
    for metric in adding_up(readings):
        for name in REGIONS[:2]:
            expected = total(metric, readings.stored(metric), name)
            assert readings.over_ranks(metric, name) == as_printed(metric, expected), metric


@pytest.mark.parametrize("graph", ["folded", "page_flame"])
def test_a_flame_graph_is_as_wide_as_all_threads(run, graph):
    _, readings = run
    for metric in adding_up(readings):
        stored = readings.stored(metric)
        expected = total(metric, stored)
        if metric.rule == "with_children":
            expected += sum(value for path, value in stored if path[1:][-1:] == (WORKER,))
        assert getattr(readings, graph)(metric) == expected, metric


def test_callers_change_no_total_but_that_of_time(run):
    _, readings = run
    for metric in adding_up(readings):
        if metric.role not in ("time", "main_time", "self_time"):
            assert readings.folded(metric, more=()) == readings.folded(metric), metric


def test_counters_have_all_that_was_added(run):
    program, readings = run
    counters = [metric for metric in readings.metrics if metric.role == "counter"]
    assert {metric.name for metric in counters} == set(COUNTERS) & set(program.done)
    for metric in counters:
        added = program.done[metric.name]
        text = readings.report("counters", "--metric", metric.name)
        assert text.startswith(f"{metric.name}: {added.total():,} in all")
        listed = readings.listing("counters", metric, "--metric", metric.name)
        assert total(metric, listed) == added.total() - added[()]


def test_samples_add_up_from_either_end(run):
    program, readings = run
    counts = [metric for metric in readings.metrics if metric.role.endswith("samples")]
    assert bool(counts) == ("--sample" in program.options)
    if counts:
        expected = sum(total(metric, readings.stored(metric)) for metric in counts)
        assert expected > 0
        for options in [], ["--bottom-up"], ["--lines"]:
            assert readings.samples(*options) == expected, options
