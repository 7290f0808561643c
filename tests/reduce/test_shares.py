"""A job with several writers gives the profile that one process makes, whatever becomes of them."""

import shutil
import signal

import h5py
import pytest
from job.lives import ORDINARY, life, messages, names
from recover.mortals import dying
from reduce.shares import SHARES, check_finished, check_values, content, program, with_helper

RANKS, REGIONS = 7, 5000
KEEP = 'case $2 in --share=*) ;; *) cp -a out kept ;; esac\nexec $real "$@"'


def run(job, *arguments, ranks=RANKS, **env):
    return job.mpirun(ranks, program(job), *arguments, **{"PMPIPROF_WRITER_RANKS": 2} | env)


def share(job, number, kind):
    (path,) = (job.folder / "out" / SHARES).glob(f"*.{number}.{kind}")
    return path


@pytest.fixture(scope="module")
def joined(shared_job):
    """The job's result. Its folder `kept` has what rank 0's helper found."""
    result = run(shared_job, REGIONS, PMPIPROF_TRACE="on", **with_helper(shared_job, KEEP))
    assert "h5-report:" not in result.stderr
    check_finished(shared_job, RANKS, REGIONS)
    return content(shared_job.folder / "out")


@pytest.fixture
def prepared(shared_job, joined):
    """That job again, at the moment when its writers were done."""
    shutil.rmtree(shared_job.folder / "out")
    shutil.copytree(shared_job.folder / "kept", shared_job.folder / "out")
    return shared_job


def recover(job):
    job.report("recover", job.folder / "out")
    return content(job.folder / "out")


def test_one_process_makes_the_same_profile_and_reports(prepared, joined):
    shutil.rmtree(prepared.folder / "out/ranks")
    for number in range(4):
        share(prepared, number, "chunks").unlink()
    assert recover(prepared) == joined


def test_rank_0_needs_only_what_the_writers_prepared(prepared, joined):
    assert len(names(prepared.folder / "out/ranks")) == RANKS
    for number in range(4):
        share(prepared, number, "ranks").unlink()
    assert recover(prepared) == joined
    with h5py.File(prepared.folder / "out/profile.h5", locking=False) as file:
        assert min(file[name].id.get_num_chunks() for name in ("rows/node", "events/node")) >= 3


def test_rank_0_prepares_a_share_that_is_missing(prepared, joined):
    (prepared.folder / "out/ranks/rank-3.txt").unlink()
    share(prepared, 2, "chunks").unlink()
    share(prepared, 0, "ranks").unlink()
    assert recover(prepared) == joined


def test_rank_0_writes_the_reports_that_have_gone(prepared, joined):
    (prepared.folder / "out/ranks/rank-3.txt").unlink()
    assert recover(prepared) == joined


@pytest.mark.parametrize("damage", ["cut", "changed", "another's"])
def test_damaged_chunks_lose_nothing(prepared, joined, damage):
    path = share(prepared, 2, "chunks")
    data = bytearray(share(prepared, 1 if damage == "another's" else 2, "chunks").read_bytes())
    if damage == "changed":
        data[len(data) // 2] ^= 1
    path.write_bytes(data[: -1 if damage == "cut" else None])
    assert recover(prepared) == joined


def test_a_lost_share_costs_only_its_own_ranks(prepared):
    share(prepared, 1, "chunks").unlink()
    share(prepared, 1, "ranks").unlink()
    assert "Only 5 of its 7 ranks" in " ".join(prepared.report("recover", "out").stderr.split())
    check_values(prepared.folder / "out", RANKS, REGIONS, present=[0, 1, 4, 5, 6])
    assert share(prepared, 0, "ranks").exists()


@pytest.mark.parametrize("at", ["profile.h5", "summary.txt"])
def test_joining_can_be_killed_and_repeated(prepared, joined, at):
    prepared.run(*dying(prepared, at), prepared.build.viewer, "recover", "out", status=-9)
    assert recover(prepared) == joined


@pytest.mark.unsanitized("it preloads a library before the sanitizer's")
def test_a_recovery_that_another_overtakes_succeeds_too(prepared, joined):
    preload = prepared.build.compile("recover/overtaken.c", "-D_GNU_SOURCE", "-shared", "-fPIC")
    viewer, out = prepared.build.viewer, prepared.folder / "out"
    other = f"OVERTAKER={viewer} recover {out} && echo overtaken"
    result = prepared.run("env", f"LD_PRELOAD={preload}", other, viewer, "recover", out)
    assert result.stdout == "overtaken\n"
    assert content(out) == joined


def test_a_share_that_the_job_lacks_is_refused(prepared):
    said = prepared.report("recover", "--share", 4, "out", status=2).stderr
    assert "out has no share 4: it has 0 to 3" in said


def test_a_later_job_moves_the_shares_with_their_spool(prepared):
    run(prepared, 1, ranks=2)
    (moved,) = prepared.folder.glob("out-*")
    prepared.report("recover", moved)
    check_values(moved, RANKS, REGIONS)


@pytest.mark.unsanitized("it preloads a library before the sanitizer's")
def test_a_later_job_that_dies_while_it_moves_them_loses_nothing(prepared, joined):
    words = dying(prepared, SHARES, with_parent=False)
    assert prepared.mpirun(1, *words, program(prepared), 1, status=None).returncode
    (prepared.folder / "out" / ".pmpiprof-turn").rmdir()
    for moved in prepared.folder.glob("out-*"):
        shutil.rmtree(moved)
    assert recover(prepared) == joined


def test_a_writer_whose_helper_dies_is_stood_in_for(job):
    # A helper inherits none of the sanitizers' options.
    killed = " ".join([*dying(job, ".1.chunks"), "ASAN_OPTIONS=verify_asan_link_order=0"])
    script = f'case $2 in --share=*) exec {killed} $real "$@" ;; esac\n{KEEP}'
    run(job, 10, ranks=5, **with_helper(job, script))
    left = [name.partition(".")[2] for name in names(job.folder / "kept" / SHARES, "*.chunks*")]
    assert left == ["0.chunks", "1.chunks.partial", "2.chunks"]
    check_finished(job, 5, 10)


def test_a_writer_whose_helper_hangs_is_stood_in_for(job):
    """Its limit is the one that rank 0 has by then."""
    script = 'case $2 in --share=1) exec sleep 600 ;; esac\nexec $real "$@"'
    run(job, 10, ranks=3, RANK_0_SETS="helper_seconds=2", **with_helper(job, script))
    job.report("recover", "out")  # on a loaded machine, rank 0's helper may run out of time too
    check_finished(job, 3, 10)


def test_the_program_sees_no_writers_helper(job):
    steps = (f"catch={signal.SIGCHLD:d}", *ORDINARY)
    result = job.mpirun(2, *life(job), *steps, PMPIPROF_WRITER_RANKS=1)
    assert result.stdout == job.mpirun(2, life(job)[1], *steps).stdout


def test_rank_0_saves_the_share_of_a_writer_that_has_no_room(job):
    run(job, 10, 2, 100, ranks=5, **with_helper(job, KEEP))
    left = [name.partition(".")[2] for name in names(job.folder / "kept" / SHARES)]
    assert left == ["0.chunks", "0.ranks", "1.ranks", "2.chunks", "2.ranks", "mark"]
    check_finished(job, 5, 10)


def test_the_live_files_stay_if_rank_0_has_no_room(job):
    assert "File too large" in messages(run(job, 10, 0, 100, ranks=3))[0]
    assert not (job.folder / "out" / SHARES).exists()
    job.report("recover", "out")
    check_finished(job, 3, 10)


def test_a_writer_that_is_killed_loses_nothing(job):
    words = dying(job, ".1.ranks", signal.SIGKILL, with_parent=False)
    result = job.mpirun(3, *words, program(job), 10, PMPIPROF_WRITER_RANKS=2, status=None)
    assert result.returncode and names(job.folder / "out" / SHARES, "*.1.ranks.partial")
    job.report("recover", "out")
    check_finished(job, 3, 10)


def test_past_max_rows_the_profile_is_the_same_too(job):
    run(job, 12000, ranks=5, PMPIPROF_MAX_ROWS=40000, **with_helper(job, KEEP))
    expected = content(job.folder / "out")
    assert 0 < sum(expected["ranks/has_rows"]["values"]) < 5
    for unneeded in ("*.chunks", "*.ranks"):
        shutil.rmtree(job.folder / "out")
        shutil.copytree(job.folder / "kept", job.folder / "out")
        for path in (job.folder / "out" / SHARES).glob(unneeded):
            path.unlink()
        assert recover(job) == expected


def test_a_job_that_only_archives_has_one_writer(job):
    (job.folder / "jobs").mkdir()
    env = {"PMPIPROF_ARCHIVE": job.folder / "jobs", "output": None}
    run(job, 10, ranks=3, **env, **with_helper(job, 'echo $1 $2 >>asked\nexec $real "$@"'))
    assert (job.folder / "asked").read_text() == "recover --profile-only\narchive --remove\n"
    (filed,) = (job.folder / "jobs").rglob("*.h5")
    check_values(shutil.copy(filed, job.folder / "profile.h5").parent, 3, 10)
