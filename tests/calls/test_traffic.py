"""Random patterns, threads, failures, Python, and the tables beside the tree."""

import sys

import pytest
from calls import tally
from calls.library import exported
from harness import TESTS


def communicators(profile):
    """By name: the size, calls, bytes sent and bytes received."""
    metrics = ("calls", "bytes_sent", "bytes_received")
    return {
        node["name"]: (node["size"], *(node["metrics"].get(m, {"sum": 0})["sum"] for m in metrics))
        for node in profile["communicators"]
    }


@pytest.mark.parametrize("seed, level", [(1, "single"), (2, "single"), (3, "multiple")])
def test_random_communication_agrees_with_the_programs_tally(build, job, seed, level):
    job.mpirun(3, build.compile("calls/random.c", link=True), seed, level)
    matrix = tally.verify(job).matrix()
    assert len(matrix) == 9


@pytest.mark.threads
def test_requests_pass_between_threads(build, job):
    job.mpirun(1, build.compile("calls/threads.c", link=True))
    profile = job.profile()
    messages, size = 4 * 50 * 20, 50 * 20 * (4 + 8 + 12 + 16)
    assert profile.per_rank("MPI_Wait") == [2 * messages]
    assert profile.per_rank("MPI_Wait", "bytes_received") == [size]
    assert profile.per_rank("MPI_Waitall", "bytes_received") == [size]
    assert profile.matrix() == {(0, 0): (2 * messages, 2 * size)}
    each = (1, 2 * messages, size, size)
    assert communicators(profile) == {"MPI_COMM_WORLD": each, "MPI_COMM_SELF": each}


@pytest.mark.threads
def test_a_request_may_end_on_another_thread_in_any_way(build, job):
    job.mpirun(1, build.compile("calls/handovers.c", "-w", link=True))
    profile = job.profile()
    received = {
        "left open/MPI_Wait": 1 + 2,
        "left open/MPI_Waitall": 40 * 3,
        "polled/MPI_Testsome": 40 * 5,
        "polled/MPI_Test": 5,
        "dropped/MPI_Wait": 7,
        "dropped/MPI_Waitany": 40 * 7,
        "persistent/MPI_Wait": 2 * 11,
        "matched/MPI_Waitall": 13,
        "reused/MPI_Waitall": 2 * 17,
        "reused/MPI_Wait": 2 * 19,
        "paused/MPI_Wait": 19,
        "by others/MPI_Waitall": 2 * 17,
        "from others/MPI_Wait": 23,
    }
    assert {path: profile.per_rank(path, "bytes_received")[0] for path in received} == received
    on_copy = 3 * 19  # one of them was sent in a pause
    on_world = sum(received.values()) - on_copy
    moved = [row[2:] for row in communicators(profile).values()]
    assert sorted(moved) == [(on_copy - 19, on_copy), (on_world, on_world)]
    assert len(profile["communicators"]) == 2
    assert not profile["warnings"]


def test_failed_calls_reach_the_same_handler(build, job):
    program = build.compile("calls/failures.c", "-w")
    bare = job.mpirun(2, program, "handler").stdout
    assert bare.count("handler") >= 15
    assert job.mpirun(2, build.launcher, program, "handler").stdout == bare


def test_failed_calls_return_the_same_error_and_move_nothing(build, job):
    program = build.compile("calls/failures.c", "-w")
    bare = job.mpirun(2, program).stdout
    assert job.mpirun(2, build.launcher, program).stdout == bare
    profile = job.profile()
    moved = {
        (name, metric): total
        for name in profile.paths()
        for metric in ("bytes_sent", "bytes_received")
        if (total := profile.per_rank(name, metric)[0])
    }
    assert moved == {
        ("MPI_Rsend", "bytes_sent"): 32,
        ("MPI_Waitall", "bytes_received"): 4,
        ("MPI_Scan", "bytes_sent"): 8,
        ("MPI_Scan", "bytes_received"): 8,
    }
    assert profile.per_rank("MPI_Send") == [4, 4]
    (warning,) = profile["warnings"]
    assert "MPI_Request_free" in warning


def test_sizes_and_communicators(build, job):
    job.mpirun(1, build.launcher, build.compile("calls/summaries.c"))
    profile = job.profile()
    for name in ("MPI_Send", "MPI_Wait"):
        (node,) = profile.nodes(name)
        assert {size["min_bytes"]: size["count"] for size in node["sizes"]} == {
            0: 1,
            4: 2,
            512: 1,
            1024: 1,
        }
    assert communicators(profile) == {
        "(unnamed)": (1, 1, 4, 4),
        "halo": (1, 10, 2052, 2052),
        "MPI_COMM_SELF": (1, 1, 3 << 32, 0),
    }


def test_callers_tell_the_uses_of_a_helper_apart(build, job):
    job.mpirun(2, build.launcher, "--callers", 2, build.compile("calls/helper.c", "-O0"))
    lines = (TESTS / "calls/helper.c").read_text().splitlines()
    calls = {}
    for node in job.profile().nodes("MPI_Barrier"):
        (caller,) = node["site"]["callers"]
        assert (node["site"]["function"], caller["function"]) == ("meet", "main")
        calls[lines[caller["line"] - 1].split()[-2]] = node["metrics"]["calls"]["per_rank"]
    assert calls == {"once": [1, 1], "twice": [2, 2]}


def test_a_session_without_a_world_still_has_world_ranks(build, job):
    if "MPI_Session_init" not in exported(build.library):
        pytest.skip("this MPI has no sessions")
    job.mpirun(2, build.launcher, build.compile("calls/session.c"))
    job.report("recover", "out")
    assert job.profile().matrix() == {(0, 1): (1, 4), (1, 0): (1, 4)}


SCRIPT = """
from mpi4py import MPI
comm = MPI.COMM_WORLD
other = 1 - comm.rank
request = comm.Irecv(bytearray(512), other)
comm.Send(bytes(96), other)
request.Wait()
comm.send({"text": "x" * 1000}, 1) if other else comm.recv()
"""


def test_mpi4py_needs_no_change(build, job):
    if not build.suits_mpi4py():
        pytest.skip("there is no mpi4py for this MPI")
    job.mpirun(2, build.launcher, sys.executable, "-c", SCRIPT)
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Wait", "bytes_received") == [96, 96]
    _, pickled = profile.per_rank("MPI_Mrecv", "bytes_received")
    assert pickled > 1000
    assert profile.matrix() == {(0, 1): (2, 96 + pickled), (1, 0): (1, 96)}
