from pathlib import Path

import pytest
from harness import Job
from plans import Lateness
from runtimes.compilers import compile_by_clang

SOURCE = (Path(__file__).parent / "openmp.c").read_text().splitlines()
FORMS = {"dynamic": 60, "runtime": 60, "section": 4, "reduction": 6}
PASSIVE = ("env", "OMP_WAIT_POLICY=passive")


def profile_of(build, folder, program, *before):
    job = Job(build, folder)
    job.mpirun(1, *PASSIVE, *before, program)
    return job.profile()


@pytest.fixture(scope="module")
def from_gcc(build):
    return build.compile("runtimes/openmp.c", "-fopenmp", link=True)


@pytest.fixture(scope="module")
def from_clang(build):
    return compile_by_clang(build, "runtimes/openmp.c", "-fopenmp=libomp")


@pytest.fixture(scope="module", params=["clang", "gcc with libomp"])
def ompt_run(request, build, tmp_path_factory, from_gcc, from_clang):
    job = Job(build, tmp_path_factory.mktemp("job"))
    preloaded = ["LD_PRELOAD=libomp.so.5", build.launcher, from_gcc]
    run = job.mpirun(1, *PASSIVE, *([from_clang] if request.param == "clang" else preloaded))
    return job.profile(), Lateness(run)


@pytest.fixture(scope="module")
def with_ompt(ompt_run):
    return ompt_run[0]


def value(profile, region, metric):
    return profile.per_rank(f"{region}/omp parallel", metric)[0]


@pytest.mark.parametrize("name", ["even", "uneven"])
def test_a_parallel_region_has_its_line_and_its_workers_regions(with_ompt, name):
    (node,) = with_ompt.nodes(f"{name}/omp parallel")
    assert (node["kind"], node["metrics"]["calls"]["sum"]) == ("parallel", 2)
    assert f"/* {name} */" in SOURCE[node["site"]["line"] - 1]
    assert with_ompt.per_rank(f"{name}/omp parallel/work") == [6]
    assert value(with_ompt, name, "peak_threads") == 3


def test_a_planted_imbalance_is_barrier_wait_in_its_region(ompt_run):
    profile, late = ompt_run
    # In each turn two threads wait 0.3 s for the second, and then two wait 0.1 s for the first.
    assert value(profile, "uneven", "barrier_wait") == late.around("uneven", 1.6, spans=6)
    imbalance = late.around("uneven", 2 * (0.3 - 0.4 / 3), spans=3)
    assert value(profile, "uneven", "thread_imbalance") == imbalance
    assert value(profile, "even", "barrier_wait") == late.around("even", 0, spans=3)


def test_running_tasks_at_a_barrier_is_not_waiting(with_ompt):
    work = value(with_ompt, "tasks", "team_time") - value(with_ompt, "tasks", "barrier_wait")
    assert work >= 24 * 0.1


def test_every_form_lands_under_its_parallel_region(with_ompt):
    assert {name: with_ompt.per_rank(f"forms/omp parallel/{name}")[0] for name in FORMS} == FORMS


def test_workers_of_libgomp_continue_the_path_of_each_giver(build, tmp_path, from_gcc):
    profile = profile_of(build, tmp_path, from_gcc)
    assert profile.per_rank("even/work") == profile.per_rank("uneven/work") == [6]
    assert {name: profile.per_rank(f"forms/{name}")[0] for name in FORMS} == FORMS


def test_another_ompt_tool_keeps_its_place_with_a_warning(build, tmp_path, from_clang):
    profile = profile_of(build, tmp_path, from_clang, "OMP_TOOL_LIBRARIES=libother.so")
    assert "another OMPT tool" in str(profile["warnings"])
    assert not [path for path in profile.paths() if "omp parallel" in path]


@pytest.fixture(scope="module")
def plugin(build):
    return build.compile("runtimes/openmp_plugin.c", "-fopenmp", "-shared", "-fPIC")


def test_a_library_in_local_scope_keeps_its_own_runtime(build, job, plugin):
    job.mpirun(1, build.compile("runtimes/openmp_host.c", link=True), plugin, seconds=60)
    profile = job.profile()
    assert profile.per_rank("first/term") == profile.per_rank("second/term") == [100]


def test_code_from_clang_and_from_gcc_runs_on_two_runtimes(build, job, plugin):
    host = compile_by_clang(build, "runtimes/openmp_host.c", "-fopenmp=libomp", "-l:libgomp.so.1")
    job.mpirun(1, build.launcher, host, plugin, seconds=60)
    profile = job.profile()
    assert profile.per_rank("first/term") == profile.per_rank("second/term") == [100]
    (node,) = profile.nodes("omp parallel")
    assert node["site"]["file"].endswith("openmp_host.c")
