"""What real ranks log for each kind of operation. Every run is traced, so it gives both logs."""

import json

import pytest
from calls.library import exported

KINDS = "send receive probe all from_root to_root prefix neighbours neighbour".split()
UNKNOWN, NONE = -3, -1


def read_logs(job, paths):
    ranks = [job.run(job.build.prefix / "tests/print_logs", path).stdout for path in paths]
    return sorted(map(json.loads, ranks), key=lambda rank: rank["rank"])


def run_program(job, size, *command):
    """With --alone, each rank leaves its live file in the output folder."""
    job.mpirun(size, job.build.launcher, "--alone", *command)
    ranks = read_logs(job, (job.folder / "out/live").glob("*.live"))
    assert len(ranks) == size
    return ranks


def play(job, scene, *flags):
    return run_program(job, 4, "--trace", *flags, job.build.compile("logs/operations.c"), scene)


def name_at(log, date):
    names = [call["name"] for call in log["calls"] if call["start"] <= date <= call["end"]]
    return names[-1].removeprefix("MPI_") if names else None


def describe(log, link):
    """The calls that began and completed it, and its kind, peer, tag, number and total."""
    ended = None if link["call"] == NONE else log["calls"][link["call"]]["name"][4:]
    numbers = (link[key] for key in ("peer", "tag", "number", "total"))
    return (name_at(log, link["posted"]), ended, KINDS[link["kind"]], *numbers)


def unnumbered(described):
    return [(*link[:5], 0, NONE) if link[2] in KINDS[:3] else link for link in described]


def links(rank):
    """The excerpt's, which must be the timeline's, except that those messages have no numbers."""
    excerpt, timeline = rank["excerpt"], rank["timeline"]
    for log in excerpt, timeline:
        assert log["is_whole"] and log["has_all_messages"] and log["finished"]
    described = [describe(excerpt, link) for link in excerpt["links"]]
    assert [describe(timeline, link) for link in timeline["links"]] == unnumbered(described)
    for key in "posted", "communicator", "side":
        assert column(rank, key) == [link[key] for link in timeline["links"]]
    return described


def column(rank, key):
    return [link[key] for link in rank["excerpt"]["links"]]


def pattern(values):
    """Each value as the place where it came first."""
    assert 0 not in values
    return [values.index(value) for value in values]


def own(name, *rest):
    return (name, name, *rest)


def test_blocking_messages(job):
    ranks = play(job, "blocking")
    for number, rank in enumerate(ranks):
        peer = number ^ 1
        name, kind = ("Recv", "receive") if number % 2 else ("Send", "send")
        assert links(rank) == [
            own(name, kind, peer, 5, 0, 2),
            own(name, kind, peer, 5, 1, 2),
            own("Sendrecv", "send", peer, 6, 0, 1),
            own("Sendrecv", "receive", peer, 6, 0, 1),
        ]
        same = ("name", "start", "end", "before", "inside", "follows", "window")
        excerpt, timeline = (
            [[call[key] for key in same] for call in rank[log]["calls"]]
            for log in ("excerpt", "timeline")
        )
        assert excerpt == timeline and len(excerpt) == 4
        log = rank["excerpt"]
        accounted = sum(call["before"] + call["inside"] for call in log["calls"])
        assert accounted + log["last_before"] == log["run_end"] - log["run_start"]


def test_nonblocking_messages(job):
    for number, rank in enumerate(play(job, "nonblocking")):
        peer = number ^ 1
        assert links(rank) == [
            ("Irecv", "Waitall", "receive", peer, 7, 0, 2),
            ("Issend", "Waitall", "send", peer, 7, 0, 2),
            own("Recv", "receive", peer, 7, 1, 2),
            ("Issend", None, "send", peer, 7, 1, 2),
        ]


def test_persistent_messages(job):
    for number, rank in enumerate(play(job, "persistent")):
        assert sorted(links(rank)) == [
            ("Startall", "Waitall", kind, number ^ 1, 8, step, 2)
            for kind in ("receive", "send")
            for step in range(2)
        ]


def test_probes(job):
    assert links(play(job, "probes")[3]) == [
        own("Probe", "probe", 2, 9, 0, 4),
        own("Recv", "receive", 2, 9, 0, 4),
        own("Iprobe", "probe", 2, 9, 1, 4),
        own("Recv", "receive", 2, 9, 1, 4),
        own("Mprobe", "probe", 2, 9, 2, 4),
        own("Improbe", "probe", 2, 9, 3, 4),
        ("Improbe", "Mrecv", "receive", 2, 9, 3, 4),
        ("Mprobe", "Wait", "receive", 2, 9, 2, 4),
    ]


def test_collectives(job):
    ranks = play(job, "collectives")
    for place, rank in enumerate(ranks):
        assert links(rank) == [
            own("Barrier", "all", UNKNOWN, place, 0, 4),
            own("Bcast", "from_root", 1, place, 1, 4),
            own("Scatter", "from_root", 2, place, 2, 4),
            own("Reduce", "to_root", 3, place, 3, 4),
            own("Gather", "to_root", 0, place, 5, 4),
            ("Ibcast", "Wait", "from_root", 2, place, 4, 4),
            own("Scan", "prefix", UNKNOWN, place, 6, 4),
            own("Exscan", "prefix", UNKNOWN, place, 7, 4),
            own("Alltoall", "all", UNKNOWN, place, 8, 4),
        ]
    assert pattern([one for rank in ranks for one in column(rank, "communicator")]) == [0] * 36


def test_split_and_intercommunicators(job):
    ranks = play(job, "communicators")
    for number, rank in enumerate(ranks):
        place = 1 - number // 2
        assert links(rank) == [
            own("Comm_split", "all", UNKNOWN, number, 0, 4),
            own("Bcast", "from_root", 2 + number % 2, place, 0, 2),
            own("Barrier", "all", UNKNOWN, place, 0, 4),
            own("Bcast", "from_root", UNKNOWN if number == 2 else 0, place, 1, 4),
        ]
        assert column(rank, "side") == [0, 0, 1 + number % 2, 1 + number % 2]
    identities = [one for rank in ranks for one in column(rank, "communicator")]
    assert pattern(identities) == [0, 1, 2, 2, 0, 5, 2, 2] * 2


def test_neighbourhoods(job):
    for place, rank in enumerate(play(job, "neighbours")):
        line = [peer for peer in (place - 1, place + 1) if 0 <= peer < 4]
        ring = sorted((place + step) % 4 for step in (-1, 1))
        assert links(rank) == [
            own("Cart_create", "all", UNKNOWN, place, 0, 4),
            own("Neighbor_allgather", "neighbours", UNKNOWN, place, 0, 4),
            *(own("Neighbor_allgather", "neighbour", peer, place, 0, 4) for peer in line),
            own("Graph_create", "all", UNKNOWN, place, 1, 4),
            ("Ineighbor_alltoall", "Wait", "neighbours", UNKNOWN, place, 0, 4),
            *(("Ineighbor_alltoall", "Wait", "neighbour", peer, place, 0, 4) for peer in ring),
        ]


def test_windows_and_files(job):
    names = "Win_create Win_fence Win_fence Win_free File_open File_write_at_all File_read_at_all"
    numbered = list(zip([*names.split(), "File_close", "Barrier"], [0, 0, 1, 2, 1, 0, 1, 2, 2]))
    ranks = play(job, "venues")
    for place, rank in enumerate(ranks):
        assert links(rank) == [own(name, "all", UNKNOWN, place, n, 4) for name, n in numbered]
    identities = [one for rank in ranks for one in column(rank, "communicator")]
    assert pattern(identities) == [0, 1, 1, 1, 0, 5, 5, 5, 0] * 4


def test_persistent_collectives_and_partitions(job):
    if "MPI_Psend_init" not in exported(job.build.library):
        pytest.skip("needs MPI 4")
    ranks = play(job, "standing")
    for place, rank in enumerate(ranks):
        assert links(rank) == [
            ("Start", "Wait", "all", UNKNOWN, place, 0, 4),
            ("Start", "Wait", "from_root", 3, place, 0, 4),
            ("Start", "Wait", "all", UNKNOWN, place, 1, 4),
            ("Start", "Wait", "receive" if place % 2 else "send", place ^ 1, 4, 0, 1),
        ]
    identities = [one for rank in ranks for one in column(rank, "communicator")]
    assert pattern(identities) == [0, 1, 0, 3] * 4


def test_collectives_are_counted_in_a_pause(job):
    ranks = play(job, "pause_once")
    assert [[link[5] for link in links(rank)] for rank in ranks] == [[0, 2]] + [[0, 1, 2]] * 3
    for log in "excerpt", "timeline":
        assert [rank[log]["paused"] for rank in ranks] == [1, 0, 0, 0]
        first, second = ranks[0][log]["calls"]
        assert second["start"] - first["end"] - second["before"] >= 0.299e9
    befores = [ranks[0][log]["calls"][1]["before"] for log in ("excerpt", "timeline")]
    assert befores[0] == pytest.approx(befores[1], abs=3)


@pytest.mark.threads
@pytest.mark.parametrize("scene, numbers", [("threads", [0, 2]), ("callback", [1])])
def test_other_threads_and_callbacks_are_counted(job, scene, numbers):
    for rank in play(job, scene):
        excerpt, timeline = rank["excerpt"], rank["timeline"]
        assert excerpt["is_whole"] and not excerpt["has_all_messages"]
        total = numbers[-1] + 1
        found = [(link["number"], link["total"]) for link in excerpt["links"]]
        assert found == [(number, total) for number in numbers for _ in range(2)]
        assert [call["name"] for call in timeline["calls"]] == [
            call["name"] for call in excerpt["calls"]
        ]
        assert timeline["has_all_messages"]
        strays = [link["call"] == NONE for link in timeline["links"]]
        assert strays == [False] * len(found) + [True] * 2


@pytest.mark.parametrize("binding", ["MODULE", "F08"])
def test_fortran(job, binding):
    if "mpi_send_" not in exported(job.build.library):
        pytest.skip("built without Fortran")
    program = job.build.compile("logs/operations.F90", f"-D{binding}", "-w")
    ranks = run_program(job, 2, "--trace", program)
    for place, rank in enumerate(ranks):
        assert links(rank) == [
            own("Comm_dup", "all", UNKNOWN, place, 0, 2),
            own("Probe", "probe", 1 - place, 5, 0, 1),
            own("Recv", "receive", 1 - place, 5, 0, 1),
            ("Issend", "Test", "send", 1 - place, 5, 0, 1),
            *[own("Barrier", "all", UNKNOWN, place, 0, 2)] * place,
            own("Bcast", "from_root", 1, place, 1, 2),
            own("Win_create", "all", UNKNOWN, place, 2, 2),
            own("Win_fence", "all", UNKNOWN, place, 0, 2),
            own("Win_free", "all", UNKNOWN, place, 1, 2),
            own("File_open", "all", UNKNOWN, place, 3, 2),
            own("File_close", "all", UNKNOWN, place, 0, 2),
        ]
    first, second = (column(rank, "communicator") for rank in ranks)
    assert first == second[:4] + second[5:] and 0 not in first


def test_waits_off_logs_nothing(job):
    for rank in play(job, "blocking", "--no-waits"):
        for log in rank["excerpt"], rank["timeline"]:
            assert not any(log.values())


def check_buried(log, number):
    """Its few long calls are there, whole, among 300,000 others."""
    assert not log["is_whole"] and 0 < len(log["windows"]) <= 48
    found = [link for link in log["links"] if link["peer"] == number ^ 1]
    calls = [log["calls"][link["call"]] for link in found]
    names = ["MPI_Recv", "MPI_Test"] if number % 2 else ["MPI_Send"] * 2
    assert [(call["name"], call["is_long"]) for call in calls] == [(name, 1) for name in names]
    assert [(link["tag"], link["number"]) for link in found] == [(1, 0), (2, 0)]
    return found


def test_long_calls_and_spins_are_kept_in_bounded_memory(job):
    ranks = run_program(job, 2, job.build.compile("logs/operations.c"), "buried")
    for number, rank in enumerate(ranks):
        assert rank["bytes"] < 900 << 10
        assert [link["total"] for link in check_buried(rank["excerpt"], number)] == [1, 1]


def test_the_excerpt_survives_a_kill(job):
    program = job.build.compile("logs/operations.c")
    job.mpirun(2, job.build.launcher, program, "killed", status=None)
    ranks = read_logs(job, job.live_files() or (job.folder / "out/live").glob("*.live"))
    assert ranks
    for rank in ranks:
        log = rank["excerpt"]
        assert not log["finished"] and log["run_end"] >= log["calls"][-1]["end"]
        assert {link["total"] for link in log["links"] if link["kind"] < 3} == {NONE}
