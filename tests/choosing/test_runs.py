"""Which processes and libraries get patched in a job, and what is said of the rest."""

import csv
import shutil
import sys

import pytest

MODULE = "libpmpiprof-instrument.so"


@pytest.fixture(scope="module")
def host(build):
    return build.compile("choosing/host.c", "-ldl", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins")


@pytest.fixture(scope="module")
def plugin(build):
    return build.compile("choosing/plugin.c", "-shared", "-fPIC")


def calls(profile, name):
    nodes = [node for node in profile["nodes"] if node["name"] == name]
    return sum(node["metrics"]["calls"]["sum"] for node in nodes)


@pytest.mark.unsanitized("the sanitizers wrap dlopen, which then ignores the caller's RUNPATH")
def test_a_plugin_is_found_as_before_and_patched_each_time(build, host, plugin, job):
    shutil.copy(host, job.folder)
    (job.folder / "plugins").mkdir()
    shutil.copy(plugin, job.folder / "plugins/libextra.so")
    command = ["./host", "libextra.so", "libabsent.so", "$ORIGIN/plugins/libextra.so"]
    plain = job.mpirun(1, *command)
    run = job.mpirun(1, build.launcher, "--instrument", "host_work,plugin_work@extra", *command)
    assert run.stdout == plain.stdout and run.stdout.count("opened") == 2
    profile = job.profile()
    assert (calls(profile, "host_work"), calls(profile, "plugin_work")) == (2, 22)
    assert profile["warnings"] == []


def test_a_plugin_with_no_start_up_code_is_named(build, job):
    host = build.compile("choosing/host.c", "-ldl")
    bare = build.compile(
        "choosing/plugin.c", "-shared", "-fPIC", "-nostartfiles", "-Wl,-z,nodelete"
    )
    job.mpirun(1, build.launcher, "--instrument", "plugin_work", host, bare)
    (warning,) = job.profile()["warnings"]
    assert "plugin_work is left alone, because its library gave no sign" in warning


def test_what_is_left_alone_is_said_once_and_kept_in_full(build, host, job):
    run = job.mpirun(2, build.launcher, "--quiet", "--instrument", "*_stub@host,host_wrok", host)
    assert run.stderr.count("3 functions are not instrumented. host_stub is left alone") == 1
    assert run.stderr.count("matches 'host_wrok'. Nearest: host_work") == 1
    assert "last_stub" not in run.stderr
    query = "select key, value from metadata where key like '%left_alone%' order by key"
    rows = list(
        csv.reader(job.report("query", "--format", "csv", query, "out").stdout.splitlines())
    )
    reason = "it is shorter than the 5 bytes of a jump"
    stubs = [[f"left_alone:{name}_stub@host", reason] for name in ("host", "last", "other")]
    assert rows[1:] == [["functions_left_alone", "3"], *stubs]
    assert "left_alone:last_stub@host" in job.report("--all", "out").stdout


def test_a_shell_around_the_program_is_left_as_it_is(build, host, job):
    (job.folder / "patterns").write_text("host_work\n")
    script = f"cd / && grep -c {MODULE} /proc/$$/maps; {host}"
    run = job.mpirun(
        1,
        build.launcher,
        "--instrument-file",
        "patterns",
        "sh",
        "-c",
        script,
        output=job.folder / "out",
    )
    assert run.stdout == "0\n"
    assert job.profile().per_rank("host_work") == [2]


def test_the_module_is_loaded_only_when_asked_for(build, job):
    command = ["--alone", "--quiet", "--output", "out", "cat", "/proc/self/maps"]
    assert MODULE not in job.run(build.launcher, *command).stdout
    assert MODULE in job.run(build.launcher, "--instrument", "none_such", *command).stdout


def test_every_rank_follows_the_setting_of_rank_0(build, host, job):
    first = [build.launcher, "--instrument", "host_work", host]
    job.mpirun(1, *first, ":", "-n", 1, build.launcher, host)
    assert job.profile().per_rank("host_work") == [2, 1]


def test_a_bad_variable_is_one_warning(build, host, job):
    run = job.mpirun(2, build.launcher, host, PMPIPROF_INSTRUMENT_FILE="absent")
    assert run.stderr.count("no function is instrumented: cannot read absent") == 1


@pytest.mark.unsanitized("Python is not built with the sanitizers")
def test_python_gets_its_libraries_patched(build, plugin, job):
    if not build.suits_mpi4py():
        pytest.skip("needs an mpi4py for this MPI")
    script = f"import ctypes; from mpi4py import MPI; ctypes.CDLL({str(plugin)!r}).plugin_work()"
    job.mpirun(1, build.launcher, "--instrument", "plugin_work", sys.executable, "-c", script)
    assert calls(job.profile(), "plugin_work") == 2
