"""What is recorded of CUDA, from made-up buffers that the real CUPTI iterates. See scenes.c."""

import pytest
from cuda.toolkits import usable, work
from harness import ROOT, Job
from pytest import approx
from timelines import Timeline

LAUNCH = "cudaLaunchKernel"
PLAIN = f"{LAUNCH}/plain"
COPY = "copies/cudaMemcpy/copy"
STENCIL = f"nested/{LAUNCH}/stencil(double*, int)"
SCENES = (ROOT / "tests/cuda/scenes.c").read_text()
UNNAMED_LINE = SCENES[: SCENES.index('"cuLaunchKernel_ptsz"), NULL')].count("\n") + 1

# Visits and nanoseconds on rank 0. Nothing was launched by the capture, or in the pause.
WORK = {
    STENCIL: (2, 5e6),
    f"per_thread/{LAUNCH}/a": (1, 1e6),
    "per_thread/cudaLaunchKernelExC/b": (1, 2e6),
    f"per_thread/cuLaunchKernel/kernel at launches scenes.c:{UNNAMED_LINE}": (1, 3e6),
    f"newest/{LAUNCH}/c": (1, 1e6),
    "unseen": (1, 5e6),
    COPY: (1, 1000),
    f"{COPY} to device": (2, 2000),
    f"{COPY} to host": (2, 2000),
    f"{COPY} within device": (4, 4000),
    f"{COPY} within host": (1, 1000),
    f"{COPY} between devices": (1, 1000),
    "copies/cudaMemcpyAsync/copy to device": (1, 1),
    "copies/cuMemcpyPeerAsync/copy between devices": (1, 30),
    "copies/cuMemsetD8/fill": (1, 7),
    "replay/cudaGraphLaunch/node": (6, 12e6),
}


@pytest.fixture(scope="module", params=[12, 13])
def whole(request, toolkits, build, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("whole"))
    toolkit = usable(toolkits, request.param)
    toolkit.play(job, 2, "whole", PMPIPROF_TRACE="on", PRETEND_CLOCK=10**6)
    return job, job.profile()


def dropped(profile):
    return [loss["dropped_records"] for loss in profile["device_losses"]]


@pytest.mark.parametrize("major", [12, 13])
def test_the_adapter_builds_against_the_headers(toolkits, job, major):
    sources = sorted(ROOT.glob("libpmpi/cupti/*.c"))
    flags = "-std=c11 -D_GNU_SOURCE -Wall -Wextra -Wpedantic -Werror -fsyntax-only".split()
    found = [toolkit for toolkit in toolkits if toolkit.major == major]
    if not found:
        pytest.skip(f"there is no CUPTI {major}")
    job.run("cc", *flags, f"-I{ROOT}", '-DPMPIPROF_CUPTI_FOLDER=""', *found[-1].flags, *sources)


def test_work_hangs_under_its_launch_with_exact_times(whole):
    _, profile = whole
    assert profile["warnings"] == []
    assert work(profile) == {path: count for path, (count, _) in WORK.items()}
    assert work(profile, "time") == approx({path: ns / 1e9 for path, (_, ns) in WORK.items()})
    assert profile.per_rank(STENCIL, "time") == approx([0.005, 0.006])


def test_copies_and_fills_have_their_bytes(whole):
    _, profile = whole
    assert work(profile, "bytes_copied") == {
        COPY: 8,
        f"{COPY} to device": 16 + 64,
        f"{COPY} to host": 32 + 128,
        f"{COPY} within device": 256 + 512 + 1024 + 2048,
        f"{COPY} within host": 4096,
        f"{COPY} between devices": 8192,
        "copies/cudaMemcpyAsync/copy to device": 5 << 32,
        "copies/cuMemcpyPeerAsync/copy between devices": 300,
    }
    assert work(profile, "bytes_filled") == {"copies/cuMemsetD8/fill": 77}


def test_each_call_counts_once_with_its_classes(whole):
    _, profile = whole
    calls = {node["path"]: node for node in profile["nodes"] if node["kind"] == "call"}
    launch, copy = "nonblocking launch", "nonblocking copy"
    classes = {path: node.get("classes", "") for path, node in calls.items()}
    assert {path: (profile.per_rank(path)[1], classes[path]) for path in calls} == {
        f"nested/{LAUNCH}": (1, launch),
        f"per_thread/{LAUNCH}": (1, launch),
        "per_thread/cudaLaunchKernelExC": (1, launch),
        "per_thread/cuLaunchKernel": (1, launch),
        f"newest/{LAUNCH}": (1, launch),
        "copies/cudaMemcpy": (11, "copy"),
        "copies/cudaMemcpyAsync": (1, copy),
        "copies/cuMemcpyPeerAsync": (1, copy),
        "copies/cuMemsetD8": (1, copy),
        f"capture/{LAUNCH}": (1, launch),
        "replay/cudaGraphLaunch": (2, launch),
        "calls/cudaMalloc": (1, "allocate"),
        "calls/cudaStreamQuery": (1, "poll"),
        "calls/cuCtxSynchronize": (1, "wait"),
        "calls/cudaInitDevice": (1, ""),
        "calls/cuModuleLoadDataEx": (1, ""),
        "calls/cuLibraryLoadData": (1, ""),
        "calls/cuMemSetAccess": (1, "allocate"),
        "calls/cudaStreamSynchronize": (1, "wait"),
    }
    assert calls["calls/cudaMalloc"]["site"]["file"].endswith("scenes.c")


def test_the_visible_devices_and_the_streams(whole):
    _, profile = whole
    devices = [(row["ordinal"], row["name"], row["identity"]) for row in profile["devices"]]
    assert devices == 2 * [
        (0, "Pretended GPU 10", "GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf"),
        (1, "Pretended GPU 11", "GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf"),
    ]
    keys = "device", "id", "kernels", "copies", "fills"
    streams = [tuple(row[key] for key in keys) for row in profile["streams"] if row["rank"] == 0]
    assert sorted(streams) == [(0, 7, 13, 11, 0), (0, 8, 0, 1, 0), (1, 7, 0, 1, 1)]
    assert dropped(profile) == [0, 0]


def test_the_timeline_is_by_our_clock_whatever_cuptis_is(whole):
    job, _ = whole
    timeline = Timeline(job)
    (fill,), (region,) = (timeline.named(name, 0) for name in ("fill", "nested"))
    assert abs(fill["start"] - region["start"]) < 10**10


@pytest.mark.threads
def test_cuda_may_start_on_any_thread_and_fill_many_buffers(toolkit, job):
    toolkit.play(job, 1, "threads", "lazy")
    profile = job.profile()
    assert profile["warnings"] == []
    assert work(profile) == {f"{name}/{LAUNCH}/k": 2000 for name in "abc"}
    assert [stream["kernel_time"] for stream in profile["streams"]] == approx([0.002] * 3)


@pytest.mark.parametrize(
    "words, kernels",
    [("one_kernel early", 2), ("one_kernel at_exit", 1), ("reset", 2), ("forks", 1)],
)
def test_no_work_is_lost_at_a_start_an_end_a_reset_or_a_fork(toolkit, job, words, kernels):
    """The pretended CUPTI aborts if it is called in a child, or after its own exit handler."""
    result = toolkit.play(job, 2, *words.split())
    profile = job.profile()
    assert profile["complete"] and profile["warnings"] == []
    assert profile.per_rank(PLAIN) == [kernels, kernels]
    assert "after the end of MPI" not in result.stderr


@pytest.mark.unsanitized("the program replaces malloc")
def test_the_programs_allocator_may_call_cuda_for_the_profiler(toolkit, job):
    toolkit.play(job, 1, "managed", flags=("-DMANAGES_MEMORY",))
    profile = job.profile()
    assert profile["complete"] and profile["warnings"] == []
    assert work(profile) == {PLAIN: 2}


@pytest.mark.parametrize("scene", ["killed", "exits"])
def test_work_survives_the_death_of_its_rank(toolkit, job, scene):
    toolkit.play(job, 1, scene, status=None)
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    assert work(profile, "time") == approx({PLAIN: 0.001})


@pytest.mark.unsanitized("makes 400,000 launches")
def test_a_launch_is_remembered_for_long_but_not_for_ever(toolkit, job):
    toolkit.play(job, 1, "late")
    assert work(job.profile()) == {f"first/{LAUNCH}/slow": 1, "slow": 1}


def test_records_that_are_lost_or_have_no_times_are_only_counted(toolkit, job):
    toolkit.play(job, 1, "losses")
    profile = job.profile()
    assert work(profile, "time") == approx({PLAIN: 0.001})
    assert dropped(profile) == [10]
    assert profile["warnings"]


@pytest.mark.parametrize(
    "scene, text",
    [
        ("running", "not over when the profile was made"),
        ("fatal", "CUPTI met a fatal error"),
        ("stuck", "did not hand over the last work on a GPU within 5 seconds"),
    ],
)
def test_the_job_ends_whole_and_says_what_is_missing(toolkit, job, scene, text):
    toolkit.play(job, 1, scene)
    profile = job.profile()
    assert profile["complete"] and profile.per_rank("MPI_Barrier") == [1]
    assert work(profile, "time") == approx({PLAIN: 0.001})
    assert dropped(profile) == [1]
    silence = profile["device_losses"][0]["unmatched_time"]
    assert {"running": silence == 0, "fatal": silence >= 0.1, "stuck": silence > 0}[scene]
    assert silence < profile["rank_details"][0]["run_time"] + 1
    assert sum(text in warning for warning in profile["warnings"]) == 1
