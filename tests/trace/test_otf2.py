import re
import shutil
from collections import Counter

import pytest
from harness import TESTS
from otf2_traces import Trace, export_and_print, members, need_otf2
from timelines import Timeline, calls, run

TRACED = (None, "--trace")
NO_ROOT = 2**32 - 1
WORLD, REVERSED = (0, 1, 2, 3), (3, 2, 1, 0)


@pytest.fixture(scope="module", autouse=True)
def otf2(shared_job):
    return need_otf2(shared_job)


@pytest.fixture(scope="module")
def forms(shared_job):
    run(shared_job, "requests", TRACED, TRACED, TRACED)
    return Trace(shared_job)


def meet(job, ranks, *arguments, **options):
    program = job.build.compile("trace/meetings.c")
    job.mpirun(ranks, job.build.launcher, "--trace", program, *arguments, **options)


@pytest.fixture(scope="module")
def meetings(shared_job):
    meet(shared_job, 4, "orders", output="met")
    return Trace(shared_job, output="met")


def bytes_in_profile(profile, rank):
    metrics = [node["metrics"] for node in profile["nodes"] if node["kind"] == "mpi"]
    return tuple(
        sum(own[name]["per_rank"][rank] for own in metrics if name in own)
        for name in ("bytes_sent", "bytes_received")
    )


def test_visits_are_those_of_the_profile(shared_job, forms):
    profile, odd = shared_job.profile(), 'q"\\\n\x1b[0m</script>%s\ufffd'
    shown = odd.replace("\n", "\\n").replace("\x1b", "\\x1b")
    expected = {
        (rank, shown if name == odd else name): n for (rank, name), n in calls(profile).items()
    }
    assert forms.counts() == expected and forms.notes == ""
    assert {visit.path.replace(shown, odd) for visit in forms.visits} == profile.paths()
    assert [(v.rank, v.name) for v in forms.visits if v.open] == [
        (rank, "never ended") for rank in range(3)
    ]
    assert all("traffic.c:" in v.site for v in forms.visits if v.name == "MPI_Mrecv")


def test_times_are_those_of_the_other_export(shared_job, forms):
    other = Timeline(shared_job).events
    assert sorted((v.rank, v.start, v.end) for v in forms.visits) == sorted(
        (event["rank"], event["start"], event["end"]) for event in other
    )


def test_messages_are_those_of_the_profile(shared_job, forms):
    profile = shared_job.profile()
    assert forms.matrix() == profile.matrix() and forms.goes_forward()
    assert len(forms.messages) == 3 * (20 + 3 + 4 + 2 + 2)
    assert [forms.bytes(r) for r in range(3)] == [bytes_in_profile(profile, r) for r in range(3)]


def test_a_request_joins_the_calls_that_start_and_end_it(forms):
    pairs = [pair for (rank, _), pair in forms.requests.items() if rank == 0]
    joined = Counter((start.kind, start.call.name, end.call.name) for start, end in pairs)
    # MPI may complete a short send at once.
    joined["MpiIsend", "MPI_Isend", "MPI_Waitall"] += joined.pop(
        ("MpiIsend", "MPI_Isend", "MPI_Isend"), 0
    )
    assert joined == {
        ("MpiIrecvRequest", "MPI_Irecv", "MPI_Wait"): 3,
        ("MpiIrecvRequest", "MPI_Start", "MPI_Waitall"): 4,
        ("MpiIrecvRequest", "MPI_Mprobe", "MPI_Mrecv"): 1,
        ("MpiIsend", "MPI_Startall", "MPI_Waitall"): 4,
        ("MpiIsend", "MPI_Isend", "MPI_Waitall"): 2,
    }


def test_regions_have_their_roles(otf2, forms):
    regions = {r.name: (r.paradigm, r.region_role) for r in forms.definitions.regions}
    assert len(regions) == len(forms.definitions.regions)
    assert regions["MPI_Send"] == (otf2.Paradigm.MPI, otf2.RegionRole.POINT2POINT)
    assert regions["MPI_Barrier"] == (otf2.Paradigm.MPI, otf2.RegionRole.BARRIER)
    assert regions["step"] == (otf2.Paradigm.USER, otf2.RegionRole.CODE)


def collectives(trace, rank):
    return [
        (
            str(part.event.collective_op).split(".")[-1],
            members(part.event.communicator),
            part.event.root,
            part.event.size_sent,
            part.event.size_received,
        )
        for part in trace.collectives
        if part.rank == rank
    ]


def test_collectives_have_their_members_roots_and_bytes(shared_job, meetings):
    assert collectives(meetings, 2) == [
        ("CREATE_HANDLE", WORLD, NO_ROOT, 0, 0),
        ("BCAST", REVERSED, 0, 0, 5),
        ("BARRIER", WORLD, NO_ROOT, 0, 0),
        ("REDUCE", REVERSED, 1, 6, 6),
        ("ALLGATHER", REVERSED, NO_ROOT, 2, 8),
        ("CREATE_HANDLE", REVERSED, NO_ROOT, 0, 0),
        ("SCAN", (2, 0), NO_ROOT, 3, 3),
    ]
    profile = shared_job.profile("met")
    assert [meetings.bytes(r) for r in range(4)] == [bytes_in_profile(profile, r) for r in range(4)]
    started = [start.call.name for (rank, _), (start, _) in meetings.requests.items() if rank == 2]
    assert started == ["MPI_Ireduce", "MPI_Ibarrier"] and meetings.notes == ""


def test_peers_are_ranks_in_their_communicators(meetings):
    ((send, receive),) = meetings.messages
    assert members(send.event.communicator) == (3, 0, 1, 2)
    assert (send.kind, send.event.receiver, receive.event.sender) == ("MpiIsend", 3, 2)
    assert send.call.kinds == ["MpiIsend", "MpiIsendComplete"]
    assert meetings.communicators["MPI_COMM_WORLD"] == WORLD


def test_an_intercommunicator_has_two_groups(job):
    """Each rank has one location, which otf2-print puts after a peer as <id>."""
    meet(job, 4, "sides")
    _, notes, printed = export_and_print(job)
    (sides,) = re.findall(r'^INTER_COMM .*Group A: "" <(\d+)>, Group B: "" <(\d+)>', printed, re.M)
    groups = [re.search(rf"^GROUP +{side} .*Members: (.*)", printed, re.M)[1] for side in sides]
    assert [re.findall(r"<(\d+)>", group) for group in groups] == [["2", "0"], ["3", "1"]]
    ends = re.findall(r"^MPI_(SEND|RECV) +(\d) .*?er: (\d) \(.*?<(\d)>.*Length: 8$", printed, re.M)
    assert ends == [("SEND", "0", "0", "3"), ("RECV", "3", "1", "0")] and notes == ""
    parts = r"^MPI_COLLECTIVE_END +(\d) .*BCAST.*Root: (\w+).*Sent: (\d), Received: (\d)"
    assert sorted(re.findall(parts, printed, re.M)) == [
        ("0", "SELF", "9", "0"),
        ("1", "1", "0", "9"),
        ("2", "THIS_GROUP", "0", "0"),
        ("3", "1", "0", "9"),
    ]


def test_communicators_of_every_origin_are_told_apart(job):
    run(job, "forms", TRACED, TRACED, TRACED)
    _, notes, printed = export_and_print(job)
    pattern = r"^MPI_(?:ISEND|RECV) +(\d) .*?<(\d)>\), Communicator: (.*), Tag: 4, Length: (\d+)"
    ends = Counter(re.findall(pattern, printed, re.M))
    assert set(ends.values()) == {2} and {end[:2] for end in ends} == {("0", "1"), ("1", "0")}
    assert len(ends) == 2 * 8 and len({end[2] for end in ends}) == 8 and notes == ""
    assert "ranks" not in "".join(end[2] for end in ends)


def test_some_ranks_are_a_job_of_their_own(shared_job, meetings):
    part = Trace(shared_job, "--ranks", "1-2", output="met")
    assert part.counts() == {key: n for key, n in meetings.counts().items() if key[0] in (1, 2)}
    assert part.communicators["MPI_COMM_WORLD (2 of 4 ranks)"] == (1, 2)
    assert part.matrix() == {(1, 2): (1, 7)}
    assert [record[:3] for record in collectives(part, 1)][1:4:2] == [
        ("BCAST", (2, 1), NO_ROOT),
        ("REDUCE", (2, 1), 0),
    ]
    assert part.notes == "h5-report: the trace lacks 2 ranks of the job\n"
    alone = Trace(shared_job, "--rank", 1, output="met")
    assert "leaves out 1 message whose" in alone.notes and alone.sends == []


def test_each_thread_is_a_location(job):
    run(job, "threads", TRACED, TRACED)
    trace = Trace(job)
    assert trace.counts() == calls(job.profile())
    assert trace.matrix() == {(0, 1): (60, 60), (1, 0): (60, 60)}
    assert [location.name == "Main thread" for location in trace.locations] == 2 * [1, 0, 0, 0]
    workers = [visit.location for visit in trace.visits if visit.name == "worker"]
    assert len(set(workers)) == 6


def test_what_one_rank_missed_in_a_pause_is_left_out(job):
    run(job, "pause", TRACED, TRACED)
    trace = Trace(job)
    assert [send.event.msg_length for send, _ in trace.messages] == [1, 3]
    assert "leaves out 2 messages" in trace.notes and "leaves out 2 messages" in trace.printed
    meet(job, 2, "pause", output="met")
    trace = Trace(job, output="met")
    barriers = [len(v.kinds) for v in trace.visits if (v.rank, v.name) == (1, "MPI_Barrier")]
    assert barriers == [2, 0, 2] and "has 1 collective call without" in trace.notes


def test_a_cut_timeline_says_what_it_lacks(job):
    flags = (*TRACED, "--trace-memory", "1", "--trace-ranks", "0")
    run(job, "17000", flags, flags)
    trace = Trace(job)
    dropped = sum(n for (rank, _), n in calls(job.profile()).items() if rank == 0) - len(
        trace.visits
    )
    assert dropped > 0 and f"lacks {dropped:,} events" in trace.notes
    assert trace.locations[0].group.name == f"MPI Rank 0 ({dropped:,} events dropped)"
    assert "lacks 1 rank of the job" in trace.notes


def test_a_killed_job_gives_a_valid_trace(job):
    run(job, "die", TRACED, TRACED, status=None)
    job.report("recover", "out")
    trace = Trace(job)
    assert trace.matrix() == {(0, 1): (20, 190), (1, 0): (20, 190)}
    still_open = [visit.name for visit in trace.visits if visit.rank == 0 and visit.open]
    assert still_open == ["MPI_Comm_delete_attr", "main", "never ended"]
    assert "ends early on 2 ranks" in trace.notes
    assert trace.locations[0].group.name == "MPI Rank 0 (unfinished)"


def test_a_timeline_of_the_first_release(job):
    shutil.copytree(TESTS / "recover/version1/spooled", job.folder / "out")
    job.report("recover", "out")
    trace = Trace(job)
    assert trace.counts() == Timeline(job).counts()
    assert trace.matrix() == job.profile().matrix() != {}
    assert "MPI_COMM_WORLD (the ranks with messages in it)" in trace.communicators


def export(shared_job, folder, *flags, status=2, before=()):
    words = [shared_job.build.viewer, "export", "--format", "otf2", "-o", folder, *flags, "out"]
    return shared_job.run(*before, *words, status=status).stderr


@pytest.mark.parametrize("name", ["traces", "traces.def", "traces.otf2"])
def test_nothing_is_replaced(shared_job, forms, tmp_path, name):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / name).symlink_to("absent")
    assert f"{tmp_path / name} exists" in export(shared_job, tmp_path)
    (tmp_path / name).unlink()
    export(shared_job, tmp_path, status=0)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["notes", "traces", "traces.def", "traces.otf2"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_failure_leaves_nothing(shared_job, forms, tmp_path):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh"]
    assert "too large" in export(shared_job, tmp_path / "new", before=limited).lower()
    assert "has no timeline of the chosen" in export(shared_job, tmp_path / "new", "--ranks", "9")
    assert "does not take --from" in export(shared_job, tmp_path / "new", "--from", "1")
    assert "No such file" in export(shared_job, tmp_path / "absent/new")
    assert "Not a directory" in export(shared_job, "out/profile.h5/new")
    assert "Name a folder" in export(shared_job, "-")
    assert list(tmp_path.iterdir()) == []
