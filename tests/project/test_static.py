"""libpmpiprof.a, with a static MPI where there is one. Debian has none of Open MPI."""

import shlex

import pytest
from calls import tally
from calls.library import exported, generator
from harness import ROOT, TESTS
from job.lives import messages
from project.installs import PROGRAMS, assert_profiles_solver

SOLVER = [PROGRAMS / "driver.c", PROGRAMS / "solver.c"]
STATIC_MPICH = ["-l:libmpich.a", "-lhwloc", "-lucp", "-lucs", "-lm"]


@pytest.fixture
def profiler(job):
    search = job.build.prefix / "lib/pkgconfig"
    if not (search / "pmpiprof-static.pc").exists():
        pytest.skip("built without libpmpiprof.a")
    flags = job.run("pkg-config", "--cflags", "--libs", "pmpiprof-static", PKG_CONFIG_PATH=search)
    return shlex.split(flags.stdout)


@pytest.fixture
def mpi(job):
    if job.build.mpicc.name != "mpicc.mpich":
        pytest.skip("only Debian's MPICH is known to be static too")
    return STATIC_MPICH


def link(job, *words, compiler=None, **options):
    """The wrapper adds the shared MPI, which is dropped if a static one came first."""
    if job.build.mpicc.name == "mpicc.mpich" and "-l:libmpich.a" not in words:
        words += ("-l:libmpichfort.a", *STATIC_MPICH)
    command = [compiler or job.build.mpicc, "-g", f"-I{ROOT}", "-Wl,--as-needed", *words]
    result = job.run(*command, **options)
    if not result.returncode:
        needed = job.run("readelf", "-d", "a.out").stdout
        assert "[libmpich" not in needed and "[libpmpiprof" not in needed
    return result


@pytest.mark.parametrize("first", [False, True], ids=["after the program", "before it"])
def test_a_program_is_profiled(job, profiler, first):
    link(job, *(profiler + SOLVER if first else SOLVER + profiler))
    job.run("strip", "a.out")
    assert_profiles_solver(job, "./a.out")
    assert job.profile()["warnings"] == []


def test_messages_have_their_exact_bytes(job, profiler):
    link(job, TESTS / "calls/messages.c", "-DPLAIN", *profiler)
    job.mpirun(2, "./a.out")
    tally.verify(job)


@pytest.mark.parametrize("binding", ["MPIF", "F08"])
def test_each_fortran_call_counts_once(job, profiler, binding):
    source, wrapped = TESTS / "calls/bindings.F90", exported(job.build.library)
    if "mpi_send_" not in wrapped:
        pytest.skip("built without Fortran")
    flags = [f"-D{binding}", f"-D{job.build.mpi.upper()}", "-fallow-argument-mismatch", "-w"]
    main = job.build.compile("calls/bindings_main.c", "-c")
    link(job, source, main, *flags, *profiler, compiler=job.build.compiler(source))
    job.mpirun(2, "./a.out")
    assert tally.verify(job)["complete"]


@pytest.mark.parametrize("start", [[], ["env"]], ids=["launched", "preloaded too"])
def test_the_profiler_and_mpi_are_told_from_the_program(job, profiler, start):
    link(job, PROGRAMS / "held.c", *profiler)
    result = job.mpirun(2, job.build.launcher, "--sample", *start, "./a.out")
    assert result.stdout == "10\n10\n"
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("thread/MPI_Barrier") == [1, 1]
    sampled = {node["path"] for node in profile["nodes"] if node["kind"] == "sample"}
    assert "main/work" in sampled
    assert {path for path in sampled if "Reduce" in path} == {"main/MPI_Reduce_local"}
    assert "start_thread" not in {node["name"] for node in profile["nodes"]}
    assert (job.live_files(), list(job.folder.glob("out?*"))) == ([], [])


def test_the_viewer_is_also_sought_on_the_path(job, profiler):
    link(job, *SOLVER, job.build.prefix / "lib/libpmpiprof.a", "-pthread", "-ldl")
    job.env["PATH"] = f"{job.build.viewer.parent}:{job.env['PATH']}"
    assert_profiles_solver(job, "./a.out")


@pytest.mark.parametrize("by_hand", [False, True])
def test_after_mpi_it_fails_to_link(job, profiler, mpi, by_hand):
    flags = [job.build.prefix / "lib/libpmpiprof.a"] if by_hand else profiler
    result = job.run(
        "cc",
        job.build.compile("project/programs/driver.c", "-c"),
        job.build.compile("project/programs/solver.c", "-c"),
        *mpi,
        *flags,
        status=1,
    )
    assert "(link_pmpiprof_before_mpi.o)" in result.stderr


def test_after_the_fortran_library_it_says_so(job, profiler, mpi):
    source = PROGRAMS / "sum.f90"
    if "mpi_send_" not in exported(job.build.library):
        pytest.skip("built without Fortran")
    link(job, source, "-l:libmpichfort.a", *profiler, *mpi, compiler=job.build.compiler(source))
    assert "Link libpmpiprof.a after the program's" in job.mpirun(2, "./a.out").stderr


def test_a_start_past_the_profiler_is_named(job, profiler):
    link(job, *SOLVER, "-DMPI_Init=PMPI_Init", *profiler)
    assert job.mpirun(2, "./a.out").stderr.count("started MPI past the profiler") == 1


def test_with_a_static_c_library_it_fails_to_link(job, profiler):
    flags = ["-static", "-Wl,--unresolved-symbols=ignore-all"]
    result = job.run("cc", *flags, PROGRAMS / "plain.c", *profiler, status=1)
    assert "pmpiprof_needs_the_shared_c_library" in result.stderr


@pytest.mark.parametrize("start", [[], ["env"]], ids=["launched", "behind a script"])
def test_preloading_into_a_static_mpi_says_so_once(job, mpi, start):
    link(job, *SOLVER)
    result = job.mpirun(2, job.build.launcher, *start, "./a.out")
    (message,) = messages(result)
    assert result.stdout == "sum 1\n" and "a.out holds a static MPI" in message


def test_the_generator_reads_an_mpi_that_is_only_static(job, mpi):
    archive = job.folder / job.run("cc", "-print-file-name=libmpich.a").stdout.strip()
    found = generator("libraries").find_c_library(job.build.launcher, [archive])
    twins = {name for name in exported(job.build.mpi_library()) if name.startswith("PMPI_")}
    assert found.path == archive and twins - found.functions == set()
