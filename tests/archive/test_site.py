"""A site's defaults apply to every job, below every setting of the user's."""

import shutil

import pytest
from archive.archives import facts, files_in, job_at_site, mode_of
from harness import ROOT
from job.lives import FINISHED, ORDINARY, life, messages, names


@pytest.fixture
def site(job):
    (job.folder / "jobs").mkdir()
    return job_at_site(
        job, f"\ufeff# ours\r\n Archive = {job.folder}/jobs\r\nthrottle=7\r\narchive_readers=group"
    )


def run(site, *flags, **env):
    return site.run(site.build.launcher, "--alone", *flags, "true", **env)


def preloaded(site, *command, **env):
    command = command or (life(site)[1], *ORDINARY)
    return site.mpirun(2, "env", f"LD_PRELOAD={site.build.library}", *command, output=None, **env)


def test_a_preloaded_job_is_filed_and_a_shell_is_not(job, site):
    preload = f"LD_PRELOAD={site.build.library}"
    command = ("env", preload, "sh", "-c", 'ls >/dev/null; "$@"', "sh", life(site)[1], *ORDINARY)
    assert site.mpirun(2, *command, output=None).stderr == ""
    (file,) = files_in(job.folder / "jobs")
    assert facts(site, file)["settings"]["throttle"] == "7" and names(site.folder) == ["tmp"]


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (("--throttle=100000",), {}),
        ((), {"PMPIPROF_THROTTLE": "100000"}),
        ((), {"PMPIPROF_CONFIG": "throttle=100000"}),
    ],
)
def test_the_users_settings_win(job, site, flags, env):
    run(site, *flags, **env)
    (file,) = files_in(job.folder / "jobs")
    assert facts(site, file)["settings"]["throttle"] == "100000"


@pytest.mark.parametrize("word", ["off", " OFF ", "no", "None", "false", "0"])
def test_a_user_can_stay_out_of_the_archive(job, site, word):
    run(site, PMPIPROF_ARCHIVE=word)
    assert files_in(job.folder / "jobs") == [] and len(names(site.folder, "pmpiprof-*")) == 1


def test_a_user_can_opt_out_of_all(job, site):
    assert run(site, PMPIPROF_ENABLE="off").stderr == ""
    assert files_in(job.folder / "jobs") == files_in(site.folder) == []


@pytest.mark.parametrize(
    ("text", "warning", "throttle"),
    [
        ("arhcive=/a\nthrottle=7", "an item of the install's etc/pmpiprof.conf is ignored", "7"),
        ("throttle=7\n" + "#" * 20000, "is ignored: it has more than 16383 bytes", "100000"),
        ("\0".join("throttle=7"), "is ignored: it is not UTF-8 text", "100000"),
    ],
    ids=["item", "long", "utf-16"],
)
def test_a_mistake_is_named(job, text, warning, throttle):
    site = job_at_site(job, text)
    assert warning in run(site, "--output", "out").stderr
    assert facts(site, "out")["settings"]["throttle"] == throttle


@pytest.mark.parametrize(
    ("variable", "value", "mode"),
    [
        ("PMPIPROF_ENABLE", "of", 0o600),
        ("PMPIPROF_ENABLED", "off", 0o600),
        ("PMPIPROF_ARCHIVE_READERS", "private", 0o600),
        ("PMPIPROF_CONFIG", "archive_reader = user", 0o600),
        ("PMPIPROF_SAMPLE", "onn", 0o640),
    ],
)
def test_a_user_hears_once_of_their_own_mistake(job, site, variable, value, mode):
    mistake, *rest = messages(preloaded(site, **{variable: value}))
    assert f"{variable} is ignored" in mistake
    assert ["To opt out" in line for line in rest] == ([True] if mode == 0o600 else [])
    assert [mode_of(file) for file in files_in(job.folder / "jobs")] == [mode]


def test_the_sites_mistake_is_only_in_the_profile(job):
    (job.folder / "jobs").mkdir()
    site = job_at_site(job, f"archive={job.folder}/jobs\narchive_readers=group\nenable=onn")
    assert preloaded(site).stderr == ""
    (file,) = files_in(job.folder / "jobs")
    assert mode_of(file) == 0o640 and "not 'onn'" in site.profile(file)["warnings"][0]


def test_whoever_types_pmpiprof_gets_its_usual_output_too(job, site):
    assert "2 ranks on 1 host" in site.mpirun(2, *life(site), *ORDINARY, output=None).stderr
    (folder,) = site.folder.glob("pmpiprof-life*")
    (file,) = files_in(job.folder / "jobs")
    assert names(folder) == FINISHED and facts(site, folder)["job"] == facts(site, file)["job"]


def test_whoever_asks_for_the_archive_gets_only_that(job, site):
    for flag in ("--archive-only", f"--archive={job.folder}/jobs"):
        assert run(site, flag).stderr == ""
    assert len(files_in(job.folder / "jobs")) == 2 and names(site.folder) == ["tmp"]


def test_jobs_that_a_preloaded_one_spawns_are_silent_too(job, site):
    if job.build.mpi == "mpich":
        pytest.skip("Debian's MPICH cannot spawn")
    assert preloaded(site, job.build.compile("job/spawns.c")).stderr == ""
    assert len(files_in(job.folder / "jobs")) == 3 and names(site.folder) == ["tmp"]


def test_whoever_asks_for_calipers_file_is_told_how_to_get_it(job, site):
    source = site.folder / "marked.c"
    source.write_text(
        "#include <caliper/cali.h>\n#include <mpi.h>\nint main(void) { MPI_Init(0, 0);"
        'CALI_MARK_BEGIN("solve"); CALI_MARK_END("solve"); return MPI_Finalize(); }'
    )
    include = f"-I{job.build.prefix}/include/pmpiprof/compat"
    site.run(job.build.mpicc, include, source, site.build.library)
    options = {"LD_LIBRARY_PATH": site.build.library.parent, "CALI_CONFIG": "spot(output=my.cali)"}
    how, ignored, where = messages(site.mpirun(2, "./a.out", output=None, **options))
    assert "'output' has no equivalent" in ignored
    path = where.removeprefix("the profile is ")
    command = how.split("run: h5-report")[1].replace("PROFILE", path)
    site.run("sh", "-c", f'"$0" {command}', site.build.viewer)
    assert "solve" in site.profile("FILE.cali").paths()


def test_another_mpi_is_named_only_to_one_who_asked(job, site):
    compiler = shutil.which("mpicc.mpich" if job.build.mpi == "openmpi" else "mpicc.openmpi")
    if not compiler:
        pytest.skip("there is no other MPI")
    site.run(compiler, "-D_GNU_SOURCE", f"-I{ROOT}/tests", ROOT / "tests/job/life.c", "-pthread")
    command = ("./a.out", *ORDINARY)
    assert messages(site.run("env", f"LD_PRELOAD={site.build.library}", *command)) == []
    assert "runs unprofiled" in site.run(site.build.launcher, *command).stderr


@pytest.mark.parametrize(
    "line", ["throttle=7_# few", "_throttle_=_7_", "throttle='7'_# few", "_# few\nthrottle=7"]
)
def test_a_no_break_space_is_a_space(job, line):
    site = job_at_site(job, line.replace("_", "\u00a0"))
    assert "ignored" not in run(site, "--output", "out").stderr
    assert facts(site, "out")["settings"]["throttle"] == "7"


def test_a_launched_job_that_died_is_filed_by_the_epilogue(job, site):
    site.env["PMPIPROF_LIVE_DIR"] = site.tmp
    site.run(*life(site), "init", "sum", "raise=9", status=-9)
    site.report("archive")
    (file,) = files_in(job.folder / "jobs")
    (folder,) = site.folder.glob("pmpiprof-life*")
    site.report("recover", folder)
    assert facts(site, folder)["job"] == facts(site, file)["job"]
    assert site.profile(file)["complete"] is False
