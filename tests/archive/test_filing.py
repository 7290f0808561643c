"""A job that ends well leaves one file in the archive, and nothing else."""

import getpass
import os
import re
import shutil
import struct
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

import h5py
import pytest
from archive.archives import copy_install, facts, files_in, job_at_site, mode_of
from job.lives import FINISHED, ORDINARY, apart, life, messages, names
from namespaces import Namespaces


def run(job, *flags, steps=ORDINARY, **options):
    launcher, program = life(job)
    return job.mpirun(2, launcher, *flags, program, *steps, **{"output": None} | options)


def run_serial(job, *flags, **env):
    return job.run(job.build.launcher, "--alone", *flags, "true", **env)


def left_on_host(job):
    return [path.name for path in job.tmp.glob("pmpiprof-*/*") if path.name != "archive.lock"]


def test_one_private_file_and_nothing_else(job, archive):
    result = run(job, PMPIPROF_ARCHIVE="jobs", PBS_JOBID="7[2].a/b")
    assert result.stderr == "" and result.stdout == job.mpirun(2, life(job)[1], *ORDINARY).stdout
    assert names(job.folder) == ["jobs", "tmp"] and left_on_host(job) == []
    (file,) = files_in(archive)
    run_facts = facts(job, file)
    day = run_facts["date"][:10].replace("-", "/")
    assert file == archive / day / f"{getpass.getuser()}-7_2__a_b-{run_facts['job']}.h5"
    assert mode_of(file) == 0o600 and run_facts["settings"]["archive"] == str(archive)
    assert job.profile(file).per_rank("MPI_Allreduce") == [1, 1]


def columns(path):
    def below(group):
        for item in group.values():
            if isinstance(item, h5py.Group):
                yield from below(item)
            else:
                yield item.name, (item.dtype, dict(item.attrs), item[()].tolist())

    with h5py.File(path) as file:
        return dict(below(file)), dict(file.attrs)


@pytest.mark.parametrize("flags", [(), ("--trace", "--sample", "--cpu")])
def test_with_an_output_the_same_values_are_in_both(job, archive, flags):
    result = run(job, *flags, output="out")
    assert "MPI_Allreduce" in result.stderr and names(job.folder / "out") == FINISHED
    assert left_on_host(job) == []
    (file,) = files_in(archive)
    original = job.folder / "out/profile.h5"
    assert columns(file) == columns(original)
    assert file.stat().st_size < 0.7 * original.stat().st_size


def test_a_report_is_still_printed(job, archive):
    result = run(job, "--report", "flat", "--report-to", "stdout")
    assert "MPI_Allreduce" in result.stdout and result.stderr == ""
    assert len(files_in(archive)) == 1 and left_on_host(job) == []


@pytest.mark.parametrize(("readers", "mode"), [(" Group", 0o640), ("all", 0o644)])
def test_permissions_do_not_follow_the_umask(job, archive, readers, mode):
    archive.chmod(0o3777)
    command = (job.build.launcher, "--alone", "--archive-readers", readers, "true")
    job.run("sh", "-c", 'umask 077; exec "$@"', "sh", *command)
    (file,) = files_in(archive)
    assert mode_of(file) == mode
    assert [mode_of(folder) for folder in file.parents[:3]] == [0o3777] * 3


def years_in(archive):
    now = datetime.now(timezone.utc)
    return [archive / str(year) for year in {now.year, (now + timedelta(hours=1)).year}]


def test_a_folder_with_another_group_does_not_let_that_read(job, archive):
    if os.geteuid():
        pytest.skip("another group needs root")
    archive.chmod(0o3777)
    for year in years_in(archive):
        year.mkdir()
        os.chown(year, 60001, 60001)
        year.chmod(0o3777)
    run_serial(job, "--archive-readers", "group")
    (file,) = files_in(archive)
    assert (file.stat().st_gid, mode_of(file)) == (60001, 0o600)


def test_a_folder_hands_down_no_access_list(job, archive):
    # As `setfacl -d -m user:UID:rx` stores it: the owner, that user, the group, the mask, others.
    entries = [(1, 7, -1), (2, 5, os.geteuid()), (4, 7, -1), (16, 7, -1), (32, 7, -1)]
    stored = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    for year in years_in(archive):
        year.mkdir()
        try:
            os.setxattr(year, "system.posix_acl_default", stored)
        except OSError as error:
            pytest.skip(f"no access lists here: {error}")
    run_serial(job, "--archive-readers", "group")
    (file,) = files_in(archive)
    assert "system.posix_acl_access" in os.listxattr(file.parent)
    assert "system.posix_acl_access" not in os.listxattr(file) and mode_of(file) == 0o640


@pytest.mark.parametrize("obstacle", ["link", "file"])
def test_what_is_in_the_way_of_a_folder_is_left_alone(job, archive, obstacle):
    elsewhere = job.folder / "elsewhere"
    elsewhere.mkdir()
    for path in years_in(archive):
        path.symlink_to(elsewhere) if obstacle == "link" else path.write_text("mine")
    assert run_serial(job).stderr == ""
    assert len(list(archive.glob("*.h5"))) == 1 and names(elsewhere) == []


def test_filing_again_keeps_one_file_and_follows_no_link(job, archive):
    run_serial(job, "--output", "out")
    assert left_on_host(job) == []
    job.report("archive", "out")
    (file,) = files_in(archive)
    file.unlink()
    precious = job.folder / "precious"
    precious.write_text("mine")
    file.symlink_to(precious)
    job.report("archive", "out")
    assert precious.read_text() == "mine"
    assert names(file.parent) == [f"{file.stem}-2.h5", file.name]


def test_many_users_at_once(job):
    if os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("other users need root and setpriv")
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o1777)
        copy_install(job.build, top / "install")
        (top / "jobs").mkdir()
        (top / "jobs").chmod(0o1777)
        users = [60001, 60002, 60003] * 4
        script = 'umask 077; cd "$0"; exec install/bin/pmpiprof --alone --archive jobs true'
        ids = [(f"--reuid={user}", f"--regid={user}", "--clear-groups") for user in users]
        jobs = [job.start("setpriv", *each, "sh", "-c", script, top, TMPDIR=top) for each in ids]
        assert [process.communicate() for process in jobs] == [("", "")] * len(users)
        files = files_in(top / "jobs")
        assert sorted(file.stat().st_uid for file in files) == sorted(users)
        depths = {len(file.relative_to(top / "jobs").parts) for file in files}
        assert depths == {4} and {mode_of(file) for file in files} == {0o600}


def test_a_missing_archive_loses_nothing(job, archive):
    archive.rmdir()
    result = run(job, steps=(*ORDINARY, "0:exit=3"), status=3)
    assert f"cannot open the archive {archive}: No such file or directory" in result.stderr
    assert "sum" in result.stdout and not archive.exists()
    assert "No such file" in job.report("archive", status=2).stderr
    archive.mkdir()
    assert job.report("archive").stderr == ""
    (file,) = files_in(archive)
    assert job.profile(file)["complete"] and left_on_host(job) == []


def test_a_full_archive_gets_no_part_of_a_file(job, archive):
    with Namespaces(job, "--mount") as inside:
        inside.set_up("mount", "-t", "tmpfs", "-o", "size=8k", "small", archive)
        assert "No space left on device" in run_serial(inside.job).stderr
        assert inside.job.run("find", archive, "-type", "f").stdout == ""
    job.report("archive")
    assert len(files_in(archive)) == 1


def test_an_archive_that_does_not_answer_is_given_up(job):
    site = job_at_site(job, "archive=jobs\nhelper_seconds=2")
    site.build.viewer.write_text('#!/bin/sh\n[ "$1" = archive ] && exec sleep 600\nexit 0\n')
    (message,) = messages(run_serial(site))
    assert re.match(r"the profile is not in the archive: .* was stopped after 2 s", message)


def test_the_archive_is_rank_0s(job, archive):
    launcher, program = life(job)
    ranks = [(launcher, *flags, program, *ORDINARY) for flags in ((), ("--no-archive",))]
    assert job.mpirun(1, *apart(*ranks), output=None).stderr == ""
    (file,) = files_in(archive)
    assert job.profile(file)["ranks"] == 2 and left_on_host(job) == []


def test_each_spawned_job_has_its_own_file(job, archive):
    if job.build.mpi == "mpich":
        pytest.skip("Debian's MPICH cannot spawn")
    program = job.build.compile("job/spawns.c")
    job.mpirun(2, job.build.launcher, "--archive=jobs", program, output=None, PMPIPROF_ARCHIVE=None)
    assert len(files_in(archive)) == 3 and names(job.folder) == ["jobs", "tmp"]


def test_bad_requests(job):
    run_serial(job, "--output", "out")
    for words, cause in [
        (("out",), "out ran without an archive"),
        (("--archive", "off", "out"), "--archive takes a folder"),
        (("--live-dir", "nowhere"), "nowhere is not a folder"),
        (("--patience", "soon"), "--patience"),
    ]:
        assert cause in job.report("archive", *words, status=2).stderr
