"""Plugins keep their own names: in another's place, from another folder, and loaded again."""

import shutil
from collections import Counter

import pytest

IN_TURN = "open=./alpha.so {0}=3 close open=./omega.so {0}=5 close open=./alpha.so {0}=4"
NO_BUILD_ID = "-Wl,--build-id=none"


def place_plugins(job, *flags, link=False):
    for name, frame in ("alpha", 512), ("omega", 4096):
        defines = f"-DNAME={name}", f"-DBARE={name}_bare", f"-DFRAME={frame}"
        plugin = job.build.compile(
            "plugins/plugin.c", "-shared", "-fPIC", *defines, *flags, link=link
        )
        shutil.copy(plugin, job.folder / f"{name}.so")


def run(job, script, *flags, **settings):
    """Returns the lines that the host printed."""
    place_plugins(job, *flags)
    host = job.build.compile("plugins/host.c", "-ldl")
    return job.mpirun(1, job.build.launcher, host, *script.split(), **settings).stdout.split()


def calls(job, name="MPI_Iprobe", key=lambda node: node["site"]["function"]):
    counts = Counter()
    for node in job.profile()["nodes"]:
        if name in (node["name"], node["kind"]):
            counts[key(node)] += node["metrics"]["calls"]["sum"]
    return counts


def warnings(job):
    return " ".join(job.profile()["warnings"])


@pytest.mark.parametrize(
    "verb, flags, settings",
    [
        ("call", [], {}),
        ("worker", [], {}),
        ("call", [NO_BUILD_ID], {}),
        ("call", [], {"PMPIPROF_TRACE": "on"}),
    ],
    ids=["same thread", "another thread", "no build ID", "traced"],
)
def test_two_plugins_with_one_return_address(job, verb, flags, settings):
    addresses = run(job, IN_TURN.format(verb), *flags, **settings)
    assert len(set(addresses)) == 1
    assert calls(job) == {"alpha_bare": 7, "omega_bare": 5}


def test_names_in_a_plugins_own_data(job):
    assert len(set(run(job, IN_TURN.format("marked")))) == 1
    assert calls(job, key=lambda node: (node["path"], node["site"]["function"])) == {
        ("alpha/MPI_Iprobe", "alpha"): 7,
        ("omega/MPI_Iprobe", "omega"): 5,
    }


def test_instrumented_functions(job):
    assert len(set(run(job, IN_TURN.format("call"), "-finstrument-functions"))) == 1
    assert calls(job, key=lambda node: node["path"]) == {
        "alpha_bare/MPI_Iprobe": 7,
        "omega_bare/MPI_Iprobe": 5,
    }


def test_callers_pass_through_frames_of_different_sizes(job):
    assert len(set(run(job, IN_TURN.format("back"), PMPIPROF_CALLERS=4))) == 1

    def stack(node):
        return tuple(site["function"] for site in [node["site"], *node["site"]["callers"]])

    assert calls(job, "MPI_Barrier", stack) == {
        ("called_back", "alpha_bare", "run", "call"): 7,
        ("called_back", "omega_bare", "run", "call"): 5,
    }


def test_a_profiler_that_came_with_the_first_plugin(job):
    place_plugins(job, link=True)
    shutil.copy(job.folder / "alpha.so", job.folder / "again.so")
    host = job.build.compile("plugins/late_host.c", "-Wl,--as-needed", "-ldl")
    addresses = job.mpirun(1, host, "./alpha.so", "./omega.so", "./again.so").stdout.split()
    assert len(set(addresses)) == 1
    assert calls(job) == {"alpha_bare": 4, "alpha": 4, "omega_bare": 2, "omega": 2}
    assert calls(job, "region", lambda node: node["path"]) == {"alpha": 4, "omega": 2}


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]], ids=["build ID", "none"])
def test_a_relative_path_outlasts_a_change_of_folder(job, flags):
    (job.folder / "elsewhere").mkdir()
    shutil.copy("/bin/true", job.folder / "elsewhere/alpha.so")
    run(job, "open=./alpha.so cd=elsewhere call=3", *flags)
    assert calls(job) == {"alpha_bare": 3}


@pytest.mark.parametrize(
    "flags", [[], ["-finstrument-functions", NO_BUILD_ID]], ids=["plain", "all"]
)
def test_loading_again_takes_no_more_memory(job, flags):
    script = "open=./alpha.so call=1 marked=1 worker=1 close open=./omega.so call=1 close"
    size = run(
        job, script + " repeat=999 size", *flags, PMPIPROF_MAX_NODES=40, PMPIPROF_WAITS="off"
    )[-1]
    assert calls(job) == {"alpha_bare": 2000, "alpha": 1000, "omega_bare": 1000}
    assert int(size) == 64 * 1024 and not warnings(job)


def test_past_max_nodes_a_plugin_keeps_the_paths_that_it_had(job):
    run(job, IN_TURN.format("call"), PMPIPROF_MAX_NODES=2)
    assert calls(job) == {"alpha_bare": 7}


def test_two_copies_of_one_plugin_at_once(job):
    place_plugins(job, "-finstrument-functions")
    shutil.copy(job.folder / "alpha.so", job.folder / "copy.so")
    script = "open=./alpha.so call=1 other open=./copy.so call=2 other call=4 other call=8"
    run(job, script, "-finstrument-functions")
    assert calls(job, key=lambda node: node["path"]) == {"alpha_bare/MPI_Iprobe": 15}


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]], ids=["build ID", "none"])
@pytest.mark.parametrize(
    "script, expected",
    [
        ("open=./alpha.so call=3 rm=alpha.so", {None: 3}),
        ("open=./alpha.so call=3 mv=omega.so", {None: 3}),
        ("open=./alpha.so mv=omega.so call=3", {None: 3}),
        (
            "open=./alpha.so call=3 close mv=omega.so open=./alpha.so call=5",
            {None: 3, "omega_bare": 5},
        ),
    ],
    ids=["deleted", "replaced", "replaced first", "replaced and loaded"],
)
def test_a_file_that_is_gone_gives_a_warning_and_no_wrong_name(job, flags, script, expected):
    run(job, script, *flags)
    assert calls(job, key=lambda node: node["site"]["function"] or None) == expected
    assert f"Call sites in {job.folder}/alpha.so" in warnings(job)
