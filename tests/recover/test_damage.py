"""Damaged files give what can be saved, and planted links lead nowhere."""

import os
import random
import shutil
import struct

import pytest
from harness import Job
from recover.mortals import STEPS, Mortal, until

USED = struct.Struct("=20xI")


@pytest.fixture(scope="module")
def remains(shared_job):
    """A killed job of two ranks, with an early copy of its live files."""
    with Mortal(shared_job, "finish", steps=10**9, paths=20) as mortal:
        mortal.reach("steps")
        shared_job.run(shared_job.build.launcher, "--collect", "out")
        copied = max(steps for _, steps, _ in mortal.progress())
        until(lambda: min(steps for _, steps, _ in mortal.progress()) > copied + 2)
    (shared_job.folder / "out/live").rename(shared_job.folder / "early")
    return shared_job, copied, min(steps for _, steps, _ in mortal.progress())


def restore(remains, build, folder):
    original, job = remains[0], Job(build, folder)
    shutil.copytree(original.tmp, job.tmp, dirs_exist_ok=True)
    (folder / "out").mkdir()
    note = (original.folder / "out/job.txt").read_text()
    (folder / "out/job.txt").write_text(note.replace(str(original.tmp), str(job.tmp)))
    return job


@pytest.fixture
def dead(remains, build, tmp_path):
    return restore(remains, build, tmp_path)


def add_early_copies(remains, job):
    shutil.copytree(remains[0].folder / "early", job.folder / "out/live")


def test_the_newest_data_wins(remains, dead):
    add_early_copies(remains, dead)
    dead.report("recover", "out")
    assert min(dead.profile().per_rank("step")) >= remains[2]


@pytest.mark.parametrize("size", [0, 100, 2000])
def test_a_copy_stands_in_for_a_cut_file(remains, dead, size):
    add_early_copies(remains, dead)
    os.truncate(dead.live_files()[1], size)
    dead.report("recover", "out")
    profile = dead.profile()
    assert profile.per_rank("path 19") == [1, 1]
    assert (
        profile.per_rank("step")[0] >= remains[2] and profile.per_rank("step")[1] <= remains[1] + 1
    )


def test_a_cut_file_gives_its_first_part(dead):
    file = dead.live_files()[1]
    os.truncate(file, file.read_bytes().index(b"path 10"))
    dead.report("recover", "out")
    profile = dead.profile()
    assert profile.per_rank("path 5") == [1, 1] and profile.per_rank("path 15") == [1, 0]
    assert "cut or damaged" in str(profile["warnings"])


@pytest.mark.parametrize("kind", ["empty", "text", "pipe", "folder", "link", "other rank"])
def test_an_unreadable_file_is_named_and_the_rest_is_saved(dead, kind):
    first, file = dead.live_files()
    target = file.rename(dead.folder / "target")
    {
        "empty": file.touch,
        "text": lambda: file.write_text("some text\n" * 100),
        "pipe": lambda: os.mkfifo(file),
        "folder": file.mkdir,
        "link": lambda: file.symlink_to(target),
        "other rank": lambda: shutil.copy(first, file),
    }[kind]()
    assert f"passed over {file}" in dead.report("status", "out").stdout
    dead.report("recover", "out")
    profile = dead.profile()
    assert profile["rank_ids"] == [0] and file.name in str(profile["warnings"])
    assert target.exists()


def test_random_damage_never_stops_a_recovery(remains, build, tmp_path_factory):
    for seed in range(25):
        job, chance = restore(remains, build, tmp_path_factory.mktemp("job")), random.Random(seed)
        file = job.live_files()[1]
        data = bytearray(file.read_bytes())
        for _ in range(chance.choice([1, 10, 300])):
            data[chance.randrange(USED.unpack_from(data)[0] % len(data) + 1)] = chance.randrange(
                256
            )
        file.write_bytes(data)
        job.report("status", "out")
        job.report("recover", "out")
        assert job.profile().per_rank("step")[0] >= remains[2], f"seed {seed}"


def test_a_damaged_note_is_made_up_for_by_a_copy(remains, dead):
    (dead.folder / "out/job.txt").write_bytes(b"\0\xff")
    assert "job.txt: it is damaged" in dead.report("recover", "out", status=2).stderr
    add_early_copies(remains, dead)
    dead.report("recover", "out")
    assert min(dead.profile().per_rank("step")) >= remains[2]


def test_a_link_in_place_of_the_private_folder_is_not_followed(dead):
    private = dead.live_files()[0].parent
    elsewhere = private.rename(dead.folder / "elsewhere")
    private.symlink_to(elsewhere)
    assert "it is a link" in dead.report("recover", "out", status=2).stderr
    name = next(elsewhere.iterdir()).name.split(".")[0]
    dead.run(dead.build.launcher, "--clean-live", name, status=2)
    assert len(list(elsewhere.iterdir())) == 2


def test_a_folder_that_others_can_enter_is_not_trusted(dead):
    dead.live_files()[0].parent.chmod(0o777)
    assert "not private" in dead.report("recover", "out", status=2).stderr


def test_nothing_is_written_through_a_link_in_the_output(dead):
    elsewhere, copies = dead.folder / "elsewhere", dead.folder / "out/live"
    elsewhere.mkdir()
    copies.symlink_to(elsewhere)
    assert "it is a link" in dead.run(dead.build.launcher, "--collect", "out", status=2).stderr
    assert not list(elsewhere.iterdir()) and len(dead.live_files()) == 2

    copies.unlink()
    copies.mkdir()
    (elsewhere / "mine").write_text("mine")
    (copies / dead.live_files()[0].name).symlink_to(elsewhere / "mine")
    dead.report("recover", "out")
    assert (elsewhere / "mine").read_text() == "mine"
    assert dead.profile()["rank_ids"] == [0, 1]
    assert {path.lstat().st_mode & 0o777 for path in copies.iterdir()} == {0o600}


@pytest.fixture(scope="module")
def spooled(build, tmp_path_factory):
    """A job that finished without its helper, and copies of its live files from before that."""
    job = Job(build, tmp_path_factory.mktemp("job"))
    with Mortal(job, "wait") as mortal:
        mortal.reach("ending")
        mortal.status_with("MPI_Recv")
        job.run(build.launcher, "--collect", "out")
        (job.folder / "out/profile.h5").mkdir()
        mortal.release()
        assert mortal.end() == 0
    (job.folder / "out/profile.h5").rmdir()
    return job.folder / "out"


@pytest.mark.parametrize("cut, sends", [(0, 1), (10, 0), (None, 0)])
def test_copies_fill_the_gaps_of_a_cut_spool(job, spooled, cut, sends):
    spool = shutil.copytree(spooled, job.folder / "out") / "profile.spool"
    os.truncate(spool, 50 if cut is None else spool.stat().st_size - cut)
    job.report("recover", "out")
    profile = job.profile()
    assert profile.per_rank("step") == [STEPS, STEPS] and profile["complete"] == (cut == 0)
    assert profile.per_rank("ending/MPI_Recv") == [0 if cut is None else 1, 0]
    assert ("profile.spool" in str(profile["warnings"])) == (cut != 0)
    if cut is not None:
        assert profile.per_rank("ending/MPI_Send") == [0, sends]
