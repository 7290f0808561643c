"""Which folder a job gets, and what happens to what was there."""

import os
import re
import shutil
import socket

import pytest
from job.lives import FINISHED, ORDINARY, life, messages, names, note, waiting


def run(job, mark, ranks=1, **options):
    return job.mpirun(ranks, *life(job), "init", f"region={mark}", "finalize", **options)


def test_the_default_is_unique_to_the_run(job):
    for mark in ("first", "second"):
        assert messages(run(job, mark, output=None)) == []
    folders = names(job.folder, "pmpiprof-*")
    assert all(re.fullmatch(r"pmpiprof-life-\d{8}-\d{6}-[0-9a-f]{4}", name) for name in folders)
    marks = [job.profile(name).paths() - {"MPI_Init_thread"} for name in folders]
    assert sorted(marks, key=min) == [{"first"}, {"second"}]


def test_an_earlier_profile_moves_aside_and_other_files_stay(job):
    out = job.folder / "deep/er/out"
    run(job, "first", ranks=2, output="deep/er/out")
    (out / "spawn-notes").mkdir()
    (out / "mine.txt").write_text("mine")
    result = run(job, "second", output="deep/er/out/", PMPIPROF_QUIET=None)
    (sibling,) = out.parent.glob("out-*")
    assert messages(result)[0] == f"the earlier profile moved to {sibling}"
    assert names(sibling) == FINISHED
    assert names(out) == sorted([*FINISHED, "mine.txt", "spawn-notes"])
    assert names(sibling / "ranks") == ["rank-0.txt", "rank-1.txt"]
    assert names(out / "ranks") == ["rank-0.txt"]
    assert job.profile(sibling).per_rank("first") == [1, 1]
    assert job.profile(out).per_rank("second") == [1]
    assert job.live_files() == []


def test_a_running_job_has_a_note_and_is_never_moved(job):
    out = job.folder / "out"
    with waiting(job):
        before = note(out)
        assert (before["ranks"], before["host"]) == ("2", socket.gethostname())
        assert before["live_dir"] == str(job.tmp / f"pmpiprof-{os.geteuid()}")
        assert [file.name for file in job.live_files()] == [
            f"{before['job']}.{rank}.live" for rank in (0, 1)
        ]
        assert {file.stat().st_mode & 0o777 for file in job.live_files()} == {0o600}
        result = run(job, "second")
        assert note(out) == before
    (other,) = job.folder.glob("out-*")
    assert messages(result) == [
        f"{out} belongs to a job that is still running, so this profile goes to {other}"
    ]
    assert job.profile().per_rank("first") == [1, 1]
    assert job.profile(other).per_rank("second") == [1]


def test_jobs_that_race_each_keep_a_profile(job):
    racers = [
        job.start(*life(job), "wait=go", f"region=job {number}", PMPIPROF_OUTPUT="out")
        for number in range(4)
    ]
    (job.folder / "go").touch()
    assert [(racer.communicate(), racer.returncode)[1] for racer in racers] == [0] * 4
    found = [path for name in names(job.folder, "out*") for path in job.profile(name).paths()]
    assert sorted(found) == [f"job {number}" for number in range(4)]


def test_what_a_dead_job_left_moves_aside(job):
    job.mpirun(1, *life(job), "init", "region=first", "raise=9", status=None)
    run(job, "second")
    (sibling,) = job.folder.glob("out-*")
    job.report("recover", sibling)
    assert job.profile(sibling).per_rank("first") == [1]
    assert job.profile().per_rank("second") == [1]


@pytest.mark.parametrize(
    "name, text, reason",
    [
        ("summary.txt", "mine", "not part of a profile"),
        ("job.txt", "mine", "not pmpiprof's"),
        ("job.txt", "job: abc\nranks: 2\nhost: far-away\n", "on another host"),
    ],
)
def test_files_that_may_be_in_use_are_not_replaced(job, name, text, reason):
    (job.folder / "out").mkdir()
    (job.folder / "out" / name).write_text(text)
    (message,) = messages(run(job, "first"))
    assert reason in message
    assert [file.read_text() for file in (job.folder / "out").iterdir()] == [text]
    assert job.profile(message.split()[-1]).per_rank("first") == [1]


def test_an_odd_name_holds_when_the_program_changes_directory(job):
    name = "-a b'%s\n\x1b[1m$x"
    job.mpirun(2, *life(job), "init", "cd=/", "barrier", "finalize", output=name)
    assert job.profile(f"./{name}").per_rank("MPI_Barrier") == [1, 1]


def test_a_folder_that_was_removed_is_made_again(job):
    with waiting(job):
        shutil.rmtree(job.folder / "out")
    assert job.profile().per_rank("first") == [1, 1]


def test_an_unwritable_folder_is_named_and_the_data_kept(job):
    (job.folder / "file").touch()
    result = job.mpirun(2, *life(job), *ORDINARY, output="file/out")
    (kept,) = job.folder.glob("pmpiprof-*")
    assert result.stdout == "sum 3\n"
    assert messages(result) == [
        f"cannot write to {job.folder}/file/out: Not a directory. "
        f"The profile goes to {kept} instead"
    ]
    assert job.profile(kept).per_rank("MPI_Allreduce") == [1, 1]


def test_with_an_unwritable_directory_the_data_stays_on_the_host(job):
    result = job.mpirun(1, *life(job), "cd=/proc", *ORDINARY, "exit=4", status=4)
    (kept,) = job.tmp.glob("pmpiprof-*/pmpiprof-life-*")
    (message,) = messages(result)
    assert "/proc/out" in message and str(kept) in message
    assert job.profile(kept).per_rank("MPI_Allreduce") == [1]
