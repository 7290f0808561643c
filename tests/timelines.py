"""Runs trace/traffic.c, and reads its timeline as a viewer would."""

import json
from collections import Counter, defaultdict
from decimal import Decimal

# The categories of slices that are no visits.
MARKS = ("message", "wait", "critical_path")


def run(job, scenario, *groups, output="out", **options):
    """Each group is one rank's words before the program; the launcher is written as None."""
    program = job.build.compile("trace/traffic.c", link=True)
    words = []
    for group in groups:
        words += [":", "-n", 1, *(word or job.build.launcher for word in group), program, scenario]
    return job.run(job.build.mpiexec, *words[1:], PMPIPROF_OUTPUT=output, **options)


class Timeline:
    """The export. Each slice gains its `rank`, and its `start` and `end` in nanoseconds."""

    def __init__(self, job, *flags, output="out"):
        result = job.report("export", "--format", "perfetto", *flags, output)
        self.text, self.notes = result.stdout, result.stderr
        trace = json.loads(self.text.encode(), parse_float=Decimal)
        self.totals = trace["otherData"]
        self.metadata = [entry for entry in trace["traceEvents"] if entry["ph"] == "M"]
        self.slices = [entry for entry in trace["traceEvents"] if entry["ph"] == "X"]
        for entry in self.slices:
            entry["rank"] = entry["pid"] - 1
            entry["start"] = int(entry["ts"] * 1000)
            entry["end"] = int((entry["ts"] + entry["dur"]) * 1000)
        self.events = [entry for entry in self.slices if entry["cat"] not in MARKS]
        self.waits = [entry for entry in self.slices if entry["cat"] == "wait"]
        self.path = [entry for entry in self.slices if entry["cat"] == "critical_path"]
        self.hop_ends = [entry for entry in trace["traceEvents"] if entry["ph"] in "sf"]
        sends, receives = (self.ends(flag) for flag in ("flow_out", "flow_in"))
        assert sends.keys() == receives.keys()
        self.arrows = [(sends[key], receives[key]) for key in sends]

    def ends(self, flag):
        found = [entry for entry in self.slices if entry.get(flag)]
        by_id = {entry["bind_id"]: entry for entry in found}
        assert len(by_id) == len(found)
        return by_id

    def named(self, name, rank):
        return [entry for entry in self.events if (entry["name"], entry["rank"]) == (name, rank)]

    def track_names(self, kind):
        return [entry["args"]["name"] for entry in self.metadata if entry["name"] == f"{kind}_name"]

    def counts(self):
        return Counter((entry["rank"], entry["name"]) for entry in self.events)

    def matrix(self):
        found = defaultdict(lambda: (0, 0))
        for send, receive in self.arrows:
            count, size = found[send["rank"], receive["rank"]]
            found[send["rank"], receive["rank"]] = (count + 1, size + send["args"]["bytes"])
        return dict(found)

    def check(self):
        """Arrows join the two ends of one message, forwards, and the slices of a track nest."""
        for send, receive in self.arrows:
            assert send["end"] < receive["start"]
            assert (send["args"]["to"], receive["args"]["from"]) == (receive["rank"], send["rank"])
            assert all(send["args"][key] == receive["args"][key] for key in ("tag", "bytes"))
        stacks = defaultdict(list)
        for entry in sorted(self.slices, key=lambda entry: (entry["start"], -entry["end"])):
            stack = stacks[entry["tid"]]
            while stack and stack[-1]["end"] <= entry["start"]:
                stack.pop()
            assert not stack or entry["end"] <= stack[-1]["end"]
            if entry["cat"] in ("message", "wait"):
                visits = [outer for outer in stack if outer["cat"] != "wait"]
                assert visits[-1]["cat"] in ("mpi", "overflow")
            stack.append(entry)
        return self


def calls(profile):
    """What the profile says that the timeline's counts should be."""
    found = Counter()
    for node in profile["nodes"]:
        if node["kind"] in ("region", "mpi", "function", "overflow", "kernel", "fence", "copy"):
            for rank, count in zip(profile["rank_ids"], node["metrics"]["calls"]["per_rank"]):
                found[rank, node["name"]] += count
    return +found
