"""diff and scaling on stored profiles of LAMMPS's example melt, which have no wait_time.

`one` ran on one rank, and the others on two. `uneven` gives three quarters of the box to rank 0,
with "processors 2 1 1" and "balance 1.0 x 0.75". The forces are computed before reverse_comm()."""

import json

from harness import TESTS
from pytest import approx

ONE, EVEN, UNEVEN = (TESTS / f"compare/lammps/{name}.h5" for name in ("one", "even", "uneven"))
FORCES = "code before MPI_Irecv at LAMMPS_NS::CommBrick::reverse_comm()"
SEND = "MPI_Send at LAMMPS_NS::CommBrick::reverse_comm()"


def find(rows, where):
    (row,) = (row for row in rows if row["where"].startswith(where))
    return row


def test_diff_names_the_forces_and_shows_the_send_as_their_effect(job):
    diff = json.loads(job.report("diff", "--format=json", EVEN, UNEVEN, status=1).stdout)
    assert (diff["cause"]["part"], diff["cause"]["rank"]) == ("outside", 0)
    assert diff["detail"] == find(diff["changes"], FORCES) and diff["detail"]["rank"] == 0
    assert find(diff["changes"], SEND)["verdict"] == "waiting"
    _, cause, within, effect, note = job.report("diff", EVEN, UNEVEN, status=1).stdout.split("\n")[
        :5
    ]
    assert cause.endswith("less even: +76.6 ms on the slowest rank, rank 0")
    assert within.startswith(f"Within that: {FORCES}")
    assert effect.startswith(f"Effect: +87.7 ms of waiting per rank, most of all in {SEND}")
    assert "inferred" in note

    back = json.loads(job.report("diff", "--format=json", UNEVEN, EVEN).stdout)
    assert back["detail"]["where"].startswith(FORCES)
    assert back["detail"]["verdict"] == "more even, rank 0"


def scaling(job, other):
    return json.loads(job.report("scaling", "--format=json", ONE, other).stdout)


def test_the_forces_scale_though_one_rank_books_them_elsewhere(job):
    nodes = scaling(job, EVEN)["nodes"]
    forces = find(nodes, FORCES)
    assert forces["seconds"] == approx([0.52, 0.289], abs=0.005)
    assert forces["stops_at"] is None
    assert [node for node in nodes if node["part"] == "before" and node["stops_at"]] == []


def test_the_loss_from_waiting_is_that_of_the_uneven_code(job):
    result = scaling(job, UNEVEN)
    outside, forces, send = result["nodes"][:3]
    assert (outside["part"], outside["rank"]) == ("outside", 0)
    assert (forces, forces["rank"], forces["stops_at"]) == (find(result["nodes"], FORCES), 0, 2)
    assert send["where"].startswith(SEND) and send["lost_seconds"] < 0.01 < send["seconds"][1]
    one, two = (run["seconds"] for run in result["runs"])
    lost = sum(node["lost_seconds"] for node in result["nodes"] if node["part"] != "before")
    assert lost == approx(two - one / 2, abs=1e-4)
