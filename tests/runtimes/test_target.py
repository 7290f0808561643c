"""OpenMP's target regions: with Clang 19, whose four devices are the host, and on a played GPU."""

import json
import re

import pytest
from cuda.toolkits import find_toolkits, usable
from harness import ROOT, Job
from timelines import Timeline

SOURCE = (ROOT / "tests/runtimes/target.c").read_text().splitlines()
CLANG = ROOT / "build/clang19/usr/lib"  # .ci/run unpacks it
LIBRARIES = f"{CLANG}/x86_64-linux-gnu:{CLANG}/llvm-19/lib"


def compile_for_offload(build, source, link=False):
    compiler = CLANG / "llvm-19/bin/clang"
    if not compiler.exists():
        pytest.skip("Clang 19 is not in build/clang19, where .ci/run puts it")
    if build.sanitizers.flags:
        pytest.skip("that Clang has no sanitizers")
    with pytest.MonkeyPatch.context() as patch:
        for name in "OMPI_CC", "MPICH_CC":
            patch.setenv(name, str(compiler))
        patch.setenv("LD_LIBRARY_PATH", LIBRARIES)
        return build.compile(source, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", link=link)


def run(job, ranks, *arguments, **options):
    environment = f"LD_LIBRARY_PATH={LIBRARIES}", "OMP_WAIT_POLICY=passive", "OMP_NUM_THREADS=2"
    return job.mpirun(ranks, "env", *environment, job.build.launcher, *arguments, **options)


def profile_of(job):
    """Clang gives a target region's call no line of its own, so only its function is compared."""
    profile = job.profile()
    for node in profile["nodes"]:
        node["path"] = re.sub(r" target\w*(\.c:|\+0x)\w+$", "", node["path"])
    return profile


@pytest.fixture(scope="module")
def program(build):
    return compile_for_offload(build, "runtimes/target.c")


@pytest.fixture(scope="module")
def scenes(build):
    return compile_for_offload(build, "runtimes/target_scenes.c", link=True)


@pytest.fixture(scope="module")
def offloaded(build, program, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("job"))
    run(job, 2, "--trace", program)
    return job


@pytest.fixture(scope="module")
def profile(offloaded):
    return profile_of(offloaded)


def work(profile):
    """Rank 0's visits and bytes, by path."""
    paths = {node["path"] for node in profile["nodes"] if node["kind"].startswith("device")}
    return {
        path: (profile.per_rank(path)[0], profile.per_rank(path, "bytes_copied")[0])
        for path in paths
    }


def test_kernels_and_copies_have_exact_counts_and_bytes(profile):
    assert profile["warnings"] == []
    assert work(profile) == {
        "omp target/copy to device": (3, 24000),
        "omp target/kernel at step": (3, 0),
        "omp target/copy to host": (3, 24000),
        "omp target enter data/copy to device": (2, 8016),
        "omp target/kernel at keep": (1, 0),
        "omp target update/copy to host": (1, 80),
        "omp target exit data/copy to host": (2, 808),
        "omp target nowait/copy to device": (4, 3200),
        "omp target nowait/kernel at defer": (4, 0),
        "omp target nowait/copy to host": (4, 3200),
        "omp_target_memcpy/copy to device": (1, 256),
    }
    for call, count in ("omp target", 4), ("omp target nowait", 4), ("omp_target_free", 1):
        assert profile.per_rank(call) == [count, count]


def test_each_device_has_its_own_work(profile):
    devices = [row for row in profile["devices"] if row["rank"] == 1]
    assert [(row["runtime"], row["ordinal"]) for row in devices] == [
        ("OpenMP", number) for number in range(4)
    ]
    streams = [row for row in profile["streams"] if row["rank"] == 1]
    for key, expected in ("kernels", [3, 1, 4, 0]), ("bytes_copied", [48256, 8904, 6400, 0]):
        assert [
            sum(row[key] for row in streams if row["device"] == i) for i in range(4)
        ] == expected
    nap = profile.per_rank("omp target/kernel at keep", "time")[1]
    assert devices[1]["kernel_time"] == nap >= 0.05
    assert devices[3]["busy_time"] == 0


def test_a_region_waits_for_just_its_own_work(profile):
    for call in profile.nodes("omp target"):
        below = [node for node in profile["nodes"] if node["parent"] == call["id"]]
        times = {node["name"]: node["metrics"]["time"]["sum"] for node in below}
        kernel = sum(time for name, time in times.items() if name.startswith("kernel"))
        values = {name: metric["sum"] for name, metric in call["metrics"].items()}
        assert values["kernel_wait"] == pytest.approx(kernel, abs=1e-12)
        assert values["device_wait"] == pytest.approx(sum(times.values()), abs=1e-12)
        assert values["self_time"] == values["time"]


def test_the_tree_leads_to_a_kernel_through_the_programs_functions(offloaded):
    text = offloaded.report("export", "-f", "folded", "--metric", "calls", "out").stdout
    assert set(re.findall(r"^(.*) at \S+;kernel at .*$", text, re.M)) == {
        "solve;step;omp target",
        "keep;omp target",
        "defer;omp target nowait",
    }


def test_only_the_programs_parallel_region_on_the_host_is_one(profile):
    (region,) = [node for node in profile["nodes"] if node["kind"] == "parallel"]
    assert "/* on the host */" in SOURCE[region["site"]["line"] - 1]


def test_the_timeline_has_a_track_for_each_device_and_thread(offloaded):
    names = Timeline(offloaded).check().track_names("thread")
    assert [names.count(f"OpenMP device {device}, stream 0") for device in range(4)] == [2, 2, 0, 0]


def round_trips(call, function, count):
    """The work of target regions that map one int."""
    return {
        f"{call}/copy to device": (count, 4 * count),
        f"{call}/kernel at {function}": (count, 0),
        f"{call}/copy to host": (count, 4 * count),
    }


def test_threads_that_share_a_device_lose_no_work(job, scenes):
    # With its hidden helper threads, LLVM 19's runtime may crash here, also with no profiler.
    run(job, 1, "--trace", scenes, "threads", LIBOMP_USE_HIDDEN_HELPER_TASK=0)
    profile = profile_of(job)
    assert profile["warnings"] == []
    assert work(profile) == {
        **round_trips("step/omp parallel/omp target", "add_one", 60),
        **round_trips("step/omp parallel/omp target nowait", "add_one_later", 60),
    }
    assert [row["kernels"] for row in profile["streams"] if row["device"] == 1] == [20, 20, 20]
    assert profile.per_rank("step/omp parallel", "peak_threads") == [3]
    assert len([node for node in profile["nodes"] if node["kind"] == "parallel"]) == 1
    Timeline(job).check()


def test_work_hangs_under_the_region_or_kokkos_kernel_that_launched_it(job, scenes):
    """The scene also has work in a pause, and a region that falls back to the host."""
    run(job, 1, scenes, "places")
    profile = profile_of(job)
    assert profile["warnings"] == []
    assert work(profile) == {
        **round_trips("launch/omp target nowait", "add_one_later", 1),
        **round_trips("axpy/omp target", "add_one", 1),
    }
    inside = profile.per_rank("axpy/omp target", "time")[0]
    (whole,), (own,) = (profile.per_rank("axpy", metric) for metric in ("time", "self_time"))
    assert own + inside == pytest.approx(whole, abs=1e-8)


def test_the_routines_that_copy(job, scenes):
    """This runtime copies from one device to another through the host."""
    run(job, 1, scenes, "copies")
    assert work(profile_of(job)) == {
        **round_trips("omp target nowait", "add_one_later", 1),
        "later/omp target nowait/copy to device": (1, 4),
        "omp_target_memcpy/copy to device": (1, 4),
        "omp_target_memcpy/copy to host": (2, 8),
    }


def test_all_finished_work_survives_a_kill_in_a_kernel(job, scenes):
    run(job, 1, "--trace", scenes, "killed", status=None)
    job.report("recover", "out")
    profile = profile_of(job)
    assert not profile["complete"]
    finished = round_trips("omp target", "add_one", 2)
    assert work(profile) == finished | {"omp target/copy to device": (3, 12)}
    assert "OpenMP device 0, stream 0" in Timeline(job).track_names("thread")


def test_a_killed_rank_ran_until_its_last_region_ended(job, scenes):
    run(job, 1, scenes, "killed_later", status=None)
    job.report("recover", "out")
    view = json.loads(job.report("devices", "--format", "json", "out").stdout)
    (gpu,) = (gpu for gpu in view["gpus"] if gpu["ranks"])
    (stream,) = view["streams"]
    assert gpu["kernel_seconds"]["most"] == stream["kernel_seconds"] > 0


def test_a_launch_without_a_line_keeps_its_function(offloaded):
    view = json.loads(offloaded.report("devices", "--format", "json", "out").stdout)
    assert {kernel["place"].split()[0] for kernel in view["kernels"]} == {"step", "keep", "defer"}


def test_another_tool_gets_every_kernel(job, program):
    tool = job.build.compile("runtimes/other_ompt_tool.c", "-shared", "-fPIC")
    done = run(job, 1, program, OMP_TOOL_LIBRARIES=tool)
    assert done.stdout.count("other tool saw a kernel") == 8
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert "target regions are not recorded: the program has another OMPT tool" in warning
    assert work(profile) == {}


def test_no_openmp_leaves_target_regions_out(job, program):
    run(job, 1, "--no-openmp", program)
    assert not [path for path in job.profile().paths() if "omp" in path]


def test_on_a_gpu_the_wait_for_a_kernel_is_no_copys_time(job):
    job.mpirun(1, job.build.compile("runtimes/queued_target.c", link=True))
    profile = job.profile()
    (warning,) = profile["warnings"]
    assert "estimates" in warning
    found = {re.sub(" at .*", "", path): path for path in work(profile)}
    assert {short: work(profile)[path] for short, path in found.items()} == {
        "omp target/copy to device": (1, 100),
        "omp target/kernel": (1, 0),
        "omp target/copy to host": (1, 200),
        "omp target update/copy between devices": (1, 300),
        "omp target nowait/kernel": (1, 0),
    }
    times = {short: profile.per_rank(path, "time")[0] for short, path in found.items()}
    assert times.pop("omp target/copy to host") == 0
    del times["omp target/copy to device"]
    assert min(times.values()) >= 0.03


def test_work_that_cupti_reports_is_counted_once(job):
    toolkit = usable(find_toolkits(job.build))
    flags = "-DON_CUDA", toolkit.driver, f"-Wl,-rpath,{toolkit.driver.parent}"
    program = job.build.compile("runtimes/queued_target.c", *flags, link=True)
    job.mpirun(1, program, PMPIPROF_CUPTI_LIBRARY=toolkit.cupti, CUDA_INJECTION64_PATH=None)
    profile = job.profile()
    assert profile["warnings"] == []
    assert work(profile) == {
        "omp target/cuLaunchKernel/offloaded": (1, 0),
        "omp target nowait/cuLaunchKernel/offloaded": (1, 0),
    }
    assert {row["runtime"] for row in profile["devices"]} == {"CUDA"}
