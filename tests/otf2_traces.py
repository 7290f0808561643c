"""Exports a timeline to OTF2, and replays it through OTF2's own reader as an analyser would."""

import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest

STARTS = ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest")
ENDS = ("MpiIsendComplete", "MpiIrecv", "NonBlockingCollectiveComplete")


def need_otf2(job):
    """Skips the test, or gives the package."""
    if "OTF2_" not in job.run("nm", job.build.viewer).stdout:
        pytest.skip("h5-report was built without libotf2")
    if not shutil.which("otf2-print"):
        pytest.skip("otf2-print is not installed")
    return pytest.importorskip("otf2")


def rank_of(location):
    return int(re.match(r"MPI Rank (\d+)", location.group.name)[1])


def members(communicator):
    return tuple(map(rank_of, communicator.group.members))


def export_and_print(job, *flags, output="out"):
    """The anchor file, the export's notes, and what otf2-print makes of it."""
    folder = Path(tempfile.mkdtemp(dir=job.folder))
    notes = job.report("export", "--format", "otf2", "-o", folder, *flags, output).stderr
    printed = job.run("otf2-print", "--warnings-as-errors", "--show-all", folder / "traces.otf2")
    assert printed.stderr == "" and "INVALID" not in printed.stdout
    return folder / "traces.otf2", notes, printed.stdout


class Trace:
    """Reading it checks all that makes a trace valid. The package's release 3.0.2 cannot read
    any trace with an intercommunicator."""

    def __init__(self, job, *flags, output="out"):
        otf2 = need_otf2(job)
        anchor, self.notes, self.printed = export_and_print(job, *flags, output=output)
        self.visits, self.sends, self.receives, self.collectives = [], [], [], []
        self.requests = {}
        with otf2.reader.open(str(anchor)) as trace:
            self.definitions = trace.definitions
            events = defaultdict(list)
            for location, event in trace.events:
                events[location].append(event)
        self.locations = list(self.definitions.locations)
        self.communicators = {comm.name: members(comm) for comm in self.definitions.comms}
        for location in self.locations:
            assert location.number_of_events == len(events[location])
            self.replay(location, events[location])
        assert self.definitions.clock_properties.trace_length == max(v.end for v in self.visits)
        self.join_requests()
        self.messages = self.match_messages()
        self.match_collectives()

    def replay(self, location, events):
        assert [event.time for event in events] == sorted(event.time for event in events)
        stack, rank = [], rank_of(location)
        for order, event in enumerate(events):
            kind = type(event).__name__
            attributes = {key.name: value for key, value in (event.attributes or {}).items()}
            if kind == "Enter":
                visit = SimpleNamespace(rank=rank, location=location, region=event.region)
                vars(visit).update(name=event.region.name, start=event.time, kinds=[], **attributes)
                visit.path = "/".join(outer.name for outer in [*stack, visit])
                stack.append(visit)
            elif kind == "Leave":
                visit = stack.pop()
                assert visit.region == event.region
                assert visit.kinds.count("MpiCollectiveBegin") == visit.kinds.count(
                    "MpiCollectiveEnd"
                )
                vars(visit).update(end=event.time, open="open" in attributes)
                self.visits.append(visit)
            else:
                assert stack[-1].name.startswith("MPI_")
                stack[-1].kinds.append(kind)
                self.note(kind, event, stack[-1], (event.time, order))
        assert stack == []

    def note(self, kind, event, call, when):
        record = SimpleNamespace(kind=kind, event=event, call=call, rank=call.rank, posted=when)
        if kind in STARTS + ENDS:
            pair = self.requests.setdefault((call.rank, event.request_id), [None, None])
            assert pair[kind in ENDS] is None
            pair[kind in ENDS] = record
        if kind in ("MpiSend", "MpiIsend"):
            record.peer = members(event.communicator)[event.receiver]
            self.sends.append(record)
        elif kind in ("MpiRecv", "MpiIrecv"):
            record.peer = members(event.communicator)[event.sender]
            self.receives.append(record)
        elif kind in ("MpiCollectiveEnd", "NonBlockingCollectiveComplete"):
            self.collectives.append(record)

    def join_requests(self):
        for start, end in self.requests.values():
            assert STARTS.index(start.kind) == ENDS.index(end.kind)
            assert start.event.time <= end.event.time
            end.posted = start.posted

    def match_messages(self):
        channels = defaultdict(lambda: ([], []))
        for side, records in enumerate((self.sends, self.receives)):
            for end in sorted(records, key=lambda record: record.posted):
                ranks = (end.peer, end.rank) if side else (end.rank, end.peer)
                channels[ranks, end.event.communicator, end.event.msg_tag][side].append(end)
        assert all(len(sends) == len(receives) for sends, receives in channels.values())
        pairs = [pair for ends in channels.values() for pair in zip(*ends)]
        assert all(send.event.msg_length == end.event.msg_length for send, end in pairs)
        return pairs

    def match_collectives(self):
        series = defaultdict(lambda: defaultdict(list))
        for part in sorted(self.collectives, key=lambda record: record.posted):
            series[part.event.communicator][part.rank].append(part.event.collective_op)
        for communicator, by_rank in series.items():
            assert sorted(by_rank) == sorted(members(communicator))
            assert all(own == next(iter(by_rank.values())) for own in by_rank.values())

    def goes_forward(self):
        return all(send.event.time < receive.event.time for send, receive in self.messages)

    def counts(self):
        return Counter((visit.rank, visit.name) for visit in self.visits)

    def matrix(self):
        found = defaultdict(list)
        for send in self.sends:
            found[send.rank, send.peer].append(send.event.msg_length)
        return {pair: (len(sizes), sum(sizes)) for pair, sizes in found.items()}

    def bytes(self, rank):
        """Sent and received, in messages and collectives."""
        own = [part.event for part in self.collectives if part.rank == rank]
        return (
            sum(end.event.msg_length for end in self.sends if end.rank == rank)
            + sum(part.size_sent for part in own),
            sum(end.event.msg_length for end in self.receives if end.rank == rank)
            + sum(part.size_received for part in own),
        )
