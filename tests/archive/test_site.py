"""A site's defaults apply to every job, below every setting of the user's."""

import pytest
from job.lives import ORDINARY, life, names

from archive.archives import facts, files_in, job_at_site


@pytest.fixture
def site(job):
    (job.folder / "jobs").mkdir()
    return job_at_site(job, f"\ufeff# ours\r\n Archive = {job.folder}/jobs\r\nthrottle=7\r\n")


def run(site, *flags, **env):
    return site.run(site.build.launcher, "--alone", *flags, "true", **env)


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
