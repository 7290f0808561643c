"""Configuring, recipes, flushing, timers and callbacks."""

import re

import pytest

SETTING, STATE = 6, 7


@pytest.fixture(scope="module")
def program(build):
    return build.compile("api/control.c", link=True)


def settings(job, output="out"):
    return job.profile(output)["metadata"]["pmpiprof"]["settings"]


def test_the_api_outranks_flags_and_variables(build, program, job):
    launcher = [build.launcher, "--output", "flag", "--callers", 2]
    text = " Output = api ,\r\nMAX-NODES=77,live_dir=here"
    (job.folder / "here").mkdir()
    run = job.mpirun(1, *launcher, program, "configure", text, "init", PMPIPROF_MAX_NODES=5)
    assert run.stdout == "0 \n"
    kept = settings(job, "api")
    assert (kept["max_nodes"], kept["callers"], kept["live_dir"]) == ("77", "2", "here")


def test_the_settings_of_rank_0_govern_from_mpi_init(program, job):
    first, second = ([program, "configure", text, "init", "visit"] for text in ("cpu", "memory"))
    job.mpirun(1, *first, ":", "-n", 1, *second)
    profile = job.profile()
    assert None not in profile.nodes("visit")[0]["metrics"]["cpu_time"]["per_rank"]
    assert not any("fault" in metric for metric in profile["metrics"])


def test_a_bad_string_changes_nothing_and_says_why(program, job):
    bad = {
        "cpu,ouptut=x": "there is no setting 'ouptut' (did you mean 'output'?)",
        "cpu=maybe": "cpu takes on or off",
        "cpu,output='a": "has no closing quote",
        "cpu,callers": "callers needs a value",
        "runtime-reprot": "did you mean 'runtime-report'?",
        "report=tre": "report does not take 'tre' (did you mean 'tree'?)",
        "forward=tau": "It takes caliper",
        "=" * 100000: "there is no setting ''",
    }
    run = job.mpirun(1, program, "configure", *bad, "", "init")
    *lines, last = run.stdout.splitlines()
    for line, words in zip(lines, bad.values(), strict=True):
        assert line.startswith(f"{SETTING} ") and words in line
    assert last == "0 "
    assert settings(job)["cpu"] == "off" and job.profile()["warnings"] == []


def test_some_settings_have_a_deadline(program, job):
    steps = ["visit", "enable=off", "init", "output=out", "output=b,quiet", "cpu,report=flat"]
    run = job.mpirun(1, program, "configure", *steps, "visit")
    assert run.stdout.splitlines() == [
        f"{STATE} enable cannot change once something is recorded",
        "0 ",
        f"{STATE} output cannot change after MPI_Init",
        "0 ",
    ]
    assert (settings(job)["cpu"], settings(job)["quiet"]) == ("on", "off")
    assert "cpu_time" in job.profile()["metrics"]
    assert run.stderr.startswith("Name ")


def test_the_api_turns_the_profiler_off(program, job):
    assert job.mpirun(2, program, "configure", "enable=off", "visit", "init").stderr == ""
    assert not (job.folder / "out").exists() and not job.live_files()


def test_a_job_can_start_paused(program, job):
    job.mpirun(2, program, "configure", "start-paused", "init", "visit", "resume", "visit")
    assert job.profile().per_rank("visit") == [1, 1]


def test_a_recipe_prints_its_view_once_in_place_of_the_summary(build, program, job):
    launcher = [build.launcher, "--recipe", "Runtime_Report"]
    run = job.mpirun(2, *launcher, program, "configure", "init", "visit")
    tree = job.report("tree", "--all", "out").stdout
    assert run.stderr == f"{tree}pmpiprof: the profile is in {job.folder}/out\n"


def test_recipes_add_up_and_a_setting_beats_its_recipe(program, job):
    variables = {"PMPIPROF_RECIPE": "mpi-callers, loop-report", "PMPIPROF_CALLERS": 2}
    config = "runtime-report,report_to=report.txt,quiet"
    run = job.mpirun(1, program, "configure", "init", "visit", PMPIPROF_CONFIG=config, **variables)
    kept = settings(job)
    assert (kept["report"], kept["callers"]) == ("tree,sites,loops", "2")
    assert run.stderr == ""
    assert re.search(r"^visit .*^Call site ", (job.folder / "report.txt").read_text(), re.M | re.S)


def test_every_recipe_is_valid(build, job):
    listed = job.run(build.launcher, "--list").stdout.split("--recipe:\n")[1].split("\n\n")[0]
    recipes = dict(line.split(None, 1) for line in listed.splitlines())
    assert "runtime-report" in recipes
    for name, bundle in recipes.items():
        shown = [
            job.run(build.launcher, "--list", PMPIPROF_CONFIG=text).stdout.split("\n\n")[0]
            for text in (name, bundle)
        ]
        changed = set(shown[0].splitlines()) ^ set(shown[1].splitlines())
        assert {line.split()[0] for line in changed} == {"recipe"}


def test_a_report_that_cannot_be_written_costs_no_profile(program, job):
    run = job.mpirun(1, program, "configure", "report=tree,loops,report_to=no/file", "init")
    assert "cannot write the report to no/file: No such file" in run.stderr
    assert job.profile()["complete"]


def test_a_flush_outlives_the_live_data(program, job):
    job.mpirun(1, program, "flush", status=None)
    for file in job.live_files():
        file.unlink()
    job.report("recover", "out")
    paths = job.profile().paths()
    assert "before" in paths and "after" not in paths


def test_timers_follow_their_clocks(program, job):
    assert job.mpirun(1, program, "timers", PMPIPROF_QUIET="on").stderr == ""


@pytest.mark.threads
def test_callbacks_observe_replace_and_chain(program, job):
    run = job.mpirun(1, program, "callbacks")
    assert run.stdout.split() == [
        *("b+hot", "a+hot", "a-hot"),
        *("a+thread", "a-thread"),
        *("a+kept", "a-kept"),
        *("c+replaced", "c-replaced"),
    ]
    profile = job.profile()
    calls = {path: profile.per_rank(path) for path in profile.paths() if "MPI" not in path}
    assert calls == {"hot": [4], "thread": [1], "kept": [1], "kept/in callback": [1]}


def test_each_code_has_words_of_its_own(program, job):
    below, *texts, above = job.mpirun(1, program, "error_strings").stdout.splitlines()
    assert below == above and len({below, *texts}) == 10
