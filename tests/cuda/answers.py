"""What the profiles of known_answers.cu must say, on a real GPU or the pretended one.

Each function takes a job, and `run`, which runs a scene on one rank with some variables."""

import statistics

from cuda.toolkits import figures, work
from pytest import approx

BYTES = 64 << 20
LAUNCH = "cudaLaunchKernel"
COUNTS = {
    f"lead/{LAUNCH}/other": 3,
    f"kernels/{LAUNCH}/busy": 10,
    "copies/cudaMemcpyAsync/copy to device": 3,
    "copies/cudaMemcpyAsync/copy to host": 2,
    "replay/cudaGraphLaunch/busy": 8,
    "replay/cudaGraphLaunch/other": 4,
    "blocking/cudaMemset/fill": 1,
    "blocking/cudaMemcpy/copy to host": 1,
    f"overlap/{LAUNCH}/busy": 2,
}
BYTES_COPIED = {
    "copies/cudaMemcpyAsync/copy to device": 3 * BYTES,
    "copies/cudaMemcpyAsync/copy to host": BYTES,
    "blocking/cudaMemcpy/copy to host": BYTES // 4,
}
CALLS = {
    f"kernels/{LAUNCH}": 10,
    "kernels/cudaEventSynchronize": 1,
    f"capture/{LAUNCH}": 3,
    "replay/cudaGraphLaunch": 4,
    "overlap/cudaDeviceSynchronize": 1,
}


def prepared(profile, metric="calls"):
    """The work after the preparation, in which the driver may do some of its own."""
    return {path: n for path, n in work(profile, metric).items() if not path.startswith("prepare/")}


def device_time(profile, region):
    return sum(n for path, n in work(profile, "time").items() if path.startswith(f"{region}/"))


def check_counts(profile):
    assert profile["warnings"] == []
    assert prepared(profile) == COUNTS
    assert prepared(profile, "bytes_copied") == BYTES_COPIED
    assert prepared(profile, "bytes_filled") == {"blocking/cudaMemset/fill": BYTES}
    assert {path: profile.per_rank(path)[0] for path in CALLS} == CALLS


def check_times(profile, printed):
    for region in "kernels", "copies", "replay":
        assert device_time(profile, region) == approx(printed[region], rel=0.05), region


def check_streams(profile, printed):
    assert len(profile["devices"]) == printed["devices"]
    assert len({device["identity"] for device in profile["devices"]} - {""}) == printed["devices"]
    kernels = [stream["kernels"] for stream in profile["streams"]]
    # The second stream has two. The driver may give a graph streams of its own.
    assert sum(kernels) == 29 and 2 in kernels
    assert device_time(profile, "overlap") == approx(0.2, rel=0.05)


def check_no_fence(profile):
    """Two kernels of 0.1 s ran side by side, and the host waited only where it asked to."""
    total = sum(work(profile, "time").values())
    assert profile["devices"][0]["busy_time"] == approx(total - 0.1, abs=0.01)
    assert profile.per_rank(f"overlap/{LAUNCH}", "time")[0] < 0.02
    waited = profile.per_rank("overlap/cudaDeviceSynchronize", "kernel_wait")[0]
    assert waited == approx(0.1, rel=0.1)


def check_kill(job, run):
    printed = figures(run("killed", status=None))
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    assert prepared(profile) == {f"lead/{LAUNCH}/other": 1, f"kernels/{LAUNCH}/busy": 10}
    assert device_time(profile, "kernels") == approx(printed["kernels"], rel=0.05)


def measure_cost(job, run, rounds):
    """Medians of runs in turns, with and without the recording of CUDA, as lines of text."""
    runs = {"off": [], "on": []}
    for turn in range(rounds):
        for switch, results in runs.items():
            output = f"{switch}{turn}"
            results.append(figures(run("cost", output=output, PMPIPROF_CUDA=switch)))
            expected = {f"cost/{LAUNCH}/other": 20000} if switch == "on" else {}
            assert prepared(job.profile(output)) == expected
    lines = []
    for key, title in ("launch", "A launch"), ("launch_and_run", "A launch and its empty kernel"):
        off, on = (statistics.median(run[key] for run in runs[switch]) * 1e6 for switch in runs)
        lines.append(f"{title}: {off:.2f} µs with --no-cuda, {on:.2f} µs recorded, {on / off:.2f}×")
    return lines
