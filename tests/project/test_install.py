"""An install that was moved to a path with a space, and outside projects that link to it."""

import re
import shlex
import shutil

import pytest
from harness import ROOT
from project.installs import (
    PROGRAMS,
    assert_profiles_solver,
    assert_runs_main_job,
    job_with_install,
)


@pytest.fixture(scope="module")
def prefix(shared_job):
    shared_job.run("cmake", "--install", shared_job.build.prefix, "--prefix", "first")
    return (shared_job.folder / "first").rename(shared_job.folder / "moved here")


@pytest.fixture
def job(build, prefix, tmp_path):
    return job_with_install(build, prefix, tmp_path)


def build_project(job, source):
    job.run("cmake", "-S", source, "-B", "outside", f"-DCMAKE_PREFIX_PATH={job.build.prefix}")
    job.run("cmake", "--build", "outside")


def pkg_config(job):
    search = job.build.prefix / "lib/pkgconfig"
    result = job.run("pkg-config", "--cflags", "--libs", "pmpiprof", PKG_CONFIG_PATH=search)
    return shlex.split(result.stdout)


def plain_flags(job):
    lib = job.build.library.parent
    return [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lpmpiprof"]


def test_it_holds_its_files_and_names_no_tree(job, build, prefix):
    files = """bin/pmpiprof bin/h5-report include/pmpiprof.h lib/libpmpiprof.so
        share/man/man1/pmpiprof.1 share/man/man1/h5-report.1 share/doc/pmpiprof/README.md"""
    assert [file for file in files.split() if not (prefix / file).is_file()] == []
    dynamic = job.run("readelf", "-d", job.build.library, job.build.launcher, job.build.viewer)
    assert f"soname: [libpmpiprof.so.0-{build.mpi}]" in dynamic.stdout
    texts = re.findall(r"path: .*", dynamic.stdout)
    texts += [
        path.read_text() for path in prefix.glob("lib/**/*") if path.suffix in (".pc", ".cmake")
    ]
    trees = [str(ROOT), str(build.prefix), str(prefix.parent)]
    assert [text for text in texts if any(tree in text for tree in trees)] == []


def test_the_launcher_profiles_a_program(job):
    assert_runs_main_job(job)


def test_a_link_to_the_launcher_profiles_a_program_behind_a_script(job):
    (job.folder / "link").symlink_to(job.build.launcher)
    job.run(job.build.mpicc, PROGRAMS / "driver.c", PROGRAMS / "solver.c", "-o", "app")
    assert_profiles_solver(job, "./link", "sh", "-c", "./app; exit")


def test_find_package_links_ahead_of_mpi(job):
    build_project(job, PROGRAMS)
    assert_profiles_solver(job, "outside/driver")


@pytest.mark.parametrize("how", ["find_package", "pkg-config", "plain"])
def test_a_build_for_caliper_takes_its_folder_of_the_install(job, how):
    caliper, source = job.build.prefix / "lib/pmpiprof/caliper", PROGRAMS / "for_caliper"
    flags = [f"-I{caliper}/include", f"-L{caliper}/lib", f"-Wl,-rpath,{caliper}/lib", "-lcaliper"]
    if how == "pkg-config":
        search = {"PKG_CONFIG_PATH": caliper / "lib/pkgconfig"}
        flags = shlex.split(job.run("pkg-config", "--cflags", "--libs", "caliper", **search).stdout)
    if how == "find_package":
        configure = ["cmake", "-S", source, "-B", "."]
        unasked = job.run(*configure, f"-DCMAKE_PREFIX_PATH={job.build.prefix}", status=None)
        assert (
            unasked.returncode
            or "pmpiprof/caliper" not in (job.folder / "CMakeCache.txt").read_text()
        )
        job.run(*configure, f"-Dcaliper_ROOT={caliper}", "-Ucaliper_DIR")
        job.run("cmake", "--build", ".")
    else:
        job.run(
            job.build.mpicc,
            "-std=c99",
            "-pedantic",
            "-Wall",
            "-Werror",
            source / "marked.c",
            *flags,
            "-o",
            "marked",
        )
    job.mpirun(2, "./marked")
    assert job.profile().per_rank("meet/MPI_Barrier") == [1, 1]


@pytest.mark.parametrize("how", ["pkg-config first", "pkg-config last", "plain"])
def test_linking_survives_when_a_library_makes_all_calls(job, how):
    job.run(job.build.mpicc, "-shared", "-fPIC", PROGRAMS / "solver.c", "-o", "libsolver.so")
    solver = ["-L.", "-Wl,-rpath,$ORIGIN", "-lsolver"]
    profiler = plain_flags(job) if how == "plain" else pkg_config(job)
    libraries = profiler + solver if how == "pkg-config first" else solver + profiler
    job.run(job.build.mpicc, "-Wl,--as-needed", PROGRAMS / "driver.c", *libraries)
    assert_profiles_solver(job, "./a.out")


@pytest.mark.parametrize("flags", [pkg_config, plain_flags])
def test_linking_survives_in_fortran(job, flags):
    source = PROGRAMS / "sum.f90"
    if not shutil.which(job.build.compiler(source)):
        pytest.skip("this MPI has no Fortran compiler")
    job.run(job.build.compiler(source), "-Wl,--as-needed", source, *flags(job))
    assert_profiles_solver(job, "./a.out")


def test_the_installed_example_builds_and_runs(job, prefix):
    build_project(job, prefix / "share/doc/pmpiprof/examples")
    assert job.mpirun(2, "outside/heat", 10).stdout.startswith("After 10 steps")
    profile = job.profile()
    assert profile.per_rank("step/radiate") == [10, 10]
    assert profile.per_rank("step/MPI_Allreduce") == [1, 1]
    assert profile.matrix() == {(0, 1): (10, 80), (1, 0): (10, 80)}
