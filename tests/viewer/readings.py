"""Reads one metric out of each view and export, as a user or a script would.

Most functions give a list of nodes. Times are nanoseconds, and all values are sums over ranks."""

import csv
import functools
import json
import re
from typing import NamedTuple

import h5py

FACTORS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "B": 1, "KiB": 2**10, "MiB": 2**20}
SAMPLED_TAG = r"\[(sample|system call: .*|sampled_file)\]$"


class Metric(NamedTuple):
    name: str
    key: str
    unit: str
    rule: str
    role: str

    def is_sampled(self):
        return bool(re.match("sample|blocked_|(main_)?frame_time", self.role))

    def from_seconds(self, value):
        return (value or 0) * (1e9 if self.unit == "nanoseconds" else 1)


class Node(NamedTuple):
    path: tuple
    value: float


def with_paths(rows):
    """Each row is an id, its parent's or None, a name and a value. Parents come first."""
    paths = {None: ()}
    for number, parent, name, _ in rows:
        paths[number] = (*paths[parent], name)
    return [Node(paths[number], value) for number, _, _, value in rows]


def bare(label):
    """The name, without a site or kind."""
    return re.sub(r" at .*| \[[\w :]+\]$", "", label)


def figure(text):
    number, _, unit = text.replace(",", "").partition(" ")
    return 0 if number in ("", "-") else float(number) * FACTORS.get(unit, 1)


def table(text):
    """The depth and the cells of each row of the first table."""
    rows = []
    for line in text.split("\n\n")[0].splitlines()[1:]:
        indent, level, cells = re.fullmatch(r"( *)(?:\[(\d+)\] )?(.*)", line).groups()
        rows.append((int(level) - 1 if level else len(indent) // 2, re.split("  +", cells)))
    return rows


class Readings:
    def __init__(self, job, pmpiprof, output="out"):
        self.job, self.output = job, output
        self.path = job.folder / output / "profile.h5"
        with h5py.File(self.path) as file:
            columns = [file["metrics"][field].asstr()[:] for field in Metric._fields]
            self.metrics = [Metric(*row) for row in zip(*columns)]
            self.ranks = int(file.attrs["rank_count"])
        self.exports = {
            form: self.report("export", "--format", form, *options)
            for form, *options in (["json"], ["hatchet"], ["html", "--recorded"])
        }
        self.csv_rows = list(csv.DictReader(self.report("export", "-f", "csv").splitlines()))
        self.sql_rows = json.loads(self.report("query", "--format", "json", "SELECT * FROM nodes"))
        with pmpiprof.read(self.path) as profile:
            frame = profile.nodes.reset_index().astype(object)
            self.pandas_rows = frame.where(frame.notna(), None).to_dict("records")
        self.page_data = json.loads(
            re.search('"run-0">(.*?)</script', self.exports["html"], re.S)[1]
        )

    @functools.cache
    def report(self, *arguments):
        return self.job.report(*arguments, self.output).stdout

    @functools.cache
    def stored(self, metric):
        with h5py.File(self.path) as file:
            nodes, values = file["nodes"], file["nodes/metric"][metric.key]["sum"][:]
            columns = nodes["parent"][:], nodes["name"].asstr()[:], nodes["in_tree"][:]
        return with_paths(
            [
                (number, None if parent < 0 else parent, name, int(values[number]))
                for number, (parent, name, in_tree) in enumerate(zip(*columns))
                if in_tree
            ]
        )

    def from_text(self, metric, cells):
        """Tables have the mean of a time."""
        value = figure(cells[1]) if len(cells) > 1 else 0
        return value * (self.ranks if metric.unit == "nanoseconds" else 1)

    def listing(self, view, metric, *options):
        text = self.report(view, "--all", "--columns", metric.name, *options)
        nodes, path = [], ()
        for depth, cells in table(text.partition("\n")[2] if view == "counters" else text):
            path = (*path[:depth], bare(cells[0]))
            # Under Time, a sampled frame shows the time of its samples.
            stands_in = metric.role == "time" and re.search(SAMPLED_TAG, cells[0])
            nodes.append(Node(path, 0 if stands_in else self.from_text(metric, cells)))
        return nodes

    def tree(self, metric):
        return self.listing("tree", metric, "--recorded")

    def over_ranks(self, metric, name):
        text = self.report("ranks", "--node", name, "--metric", metric.name)
        return sum(figure(cells[-1]) for _, cells in table(text))

    def samples(self, *options):
        """The counts in the rows at the top level."""
        lines = self.report("samples", "--all", "--depth", 1, *options).split("\n\n")[0]
        heading, *rows = lines.splitlines()
        end = heading.index("Samples") + len("Samples")
        return sum(figure(row[:end].split()[-1]) for row in rows if row[end + 2] != " ")

    def json(self, metric):
        def value(node):
            return metric.from_seconds(node["metrics"].get(metric.name, {}).get("sum"))

        nodes = json.loads(self.exports["json"])["nodes"]
        return with_paths(
            [(node["id"], node["parent"], node["name"], value(node)) for node in nodes]
        )

    def from_relation(self, rows, metric):
        def number(cell):
            return None if cell in (None, "") else float(cell)

        column = next(name for name in (f"metric_{metric.name}", metric.name) if name in rows[0])
        return with_paths(
            [
                (number(row["node"]), number(row["parent"]), row["name"])
                + (metric.from_seconds(number(row[column])),)
                for row in rows
                if int(row["in_tree"])
            ]
        )

    def csv(self, metric):
        return self.from_relation(self.csv_rows, metric)

    def sql(self, metric):
        return self.from_relation(self.sql_rows, metric)

    def pandas(self, metric):
        return self.from_relation(self.pandas_rows, metric)

    def hatchet(self, metric):
        """Fails unless the column's name says whether it includes the children."""
        export = json.loads(self.exports["hatchet"])
        name = "time" if metric.role == "self_time" else metric.name
        name = f"metric_{name}" if name == "rank" else name
        column = export["columns"].index(name if metric.rule == "own" else f"{name} (inc)")
        sums = [0] * len(export["nodes"])
        for row in export["data"]:
            sums[row[0]] += metric.from_seconds(row[column])
        return with_paths(
            [
                (number, node.get("parent"), bare(node["label"]), sums[number])
                for number, node in enumerate(export["nodes"])
            ]
        )

    def page(self, metric):
        def value(node):
            return next((spread[1] for spread in node["spreads"] if spread[0] == index), 0)

        index, kinds = self.metrics.index(metric), self.page_data["kinds"]
        return with_paths(
            [
                (number, node["parent"], bare(node["label"]), value(node))
                for number, node in enumerate(self.page_data["nodes"])
                if kinds[node["kind"]]["in_tree"]
            ]
        )

    def page_flame(self, metric):
        """The width of the whole graph."""
        own = self.page_data["metrics"][self.metrics.index(metric)].get("own")
        return sum(value for _, value in (self.page(metric) if own is None else own))

    def folded(self, metric, more=("--recorded",)):
        options = ["--format", "folded", "--metric", metric.name, *more]
        lines = self.report("export", *options).splitlines()
        return sum(int(line.rpartition(" ")[2]) for line in lines)
