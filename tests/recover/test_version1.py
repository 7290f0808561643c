"""Spools and live files of version 1 are recovered whole. version1/ring.c made them."""

import os
import shutil
import sys

import pytest
from harness import TESTS
from timelines import Timeline

STORED = TESTS / "recover/version1"
EXCHANGE = "step/MPI_Sendrecv"

pytestmark = pytest.mark.skipif(sys.byteorder != "little", reason="raw data is in the host's order")


def restore_host(job):
    place = job.tmp / f"pmpiprof-{os.geteuid()}"
    shutil.copytree(STORED / "host", place)
    place.chmod(0o700)


def assert_all_steps(profile):
    assert profile["rank_ids"] == [0, 1, 2]
    assert profile.per_rank("step") == profile.per_rank(EXCHANGE) == [5, 5, 5]
    assert profile.per_rank(EXCHANGE, "bytes_sent") == [500, 1000, 1500]
    assert profile.per_rank(EXCHANGE, "bytes_received") == [1500, 500, 1000]
    assert profile.matrix() == {(0, 1): (5, 500), (1, 2): (5, 1000), (2, 0): (5, 1500)}
    (exchange,) = profile.nodes(EXCHANGE)
    sent = exchange["metrics"]["bytes_sent"]
    assert [sent[key] for key in ("sum", "min", "max", "max_rank")] == [3000, 500, 1500, 2]
    # The program's own file is not stored.
    assert all("/srv/run/ring" in warning for warning in profile["warnings"])


def test_a_spool(job):
    out = shutil.copytree(STORED / "spooled", job.folder / "out")
    job.report("recover", "out")
    assert sorted(os.listdir(out)) == ["profile.h5", "ranks", "summary.txt"]
    profile = job.profile()
    assert profile["complete"]
    assert_all_steps(profile)
    steps = [entry["rank"] for entry in Timeline(job).slices if entry["name"] == "step"]
    assert sorted(steps) == [0] * 5 + [1] * 5 + [2] * 5


def test_copies_alone(job):
    shutil.copytree(STORED / "died", job.folder / "out")
    assert "1 of 3 ranks cannot be seen from here (rank 2)" in job.report("recover", "out").stderr
    profile = job.profile()
    assert not profile["complete"] and profile["rank_ids"] == [0, 1]
    assert profile.per_rank(EXCHANGE, "bytes_sent") == [500, 400]


@pytest.mark.parametrize("collect", [False, True], ids=["on the host", "collected"])
def test_live_files_beat_an_older_copy(job, collect):
    shutil.copytree(STORED / "died", job.folder / "out")
    restore_host(job)
    if collect:
        job.run(job.build.launcher, "--collect", "out")
        assert job.live_files() == []
    said = job.report("recover", "out").stderr
    assert "MPI_Abort" in said and "MPI_Recv" in said
    profile = job.profile()
    assert not profile["complete"]
    assert_all_steps(profile)
