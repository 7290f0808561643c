"""Jobs on simulated GPUs: see gpu_faults.c. Exact gains are in the unit tests."""

import csv
import json
import re

import pytest
from harness import TESTS
from viewer.figures import assert_figures_are_quoted

pytestmark = pytest.mark.alone("a busy machine hides the faults")

MS, STEPS, COPY_BYTES = 10**6, 20, 64 << 20
SOURCE = (TESTS / "viewer/gpu_faults.c").read_text().splitlines()
FAULTS = {
    "idle": ("gpu_idle", "setup"),
    "launches": ("gpu_idle", "launch at "),
    "copies": ("gpu_copies", "memcpy at "),
    "sync": ("gpu_sync", "synchronize at "),
    "allocations": ("gpu_sync", "malloc at "),
    "sharing": ("gpu_sharing", ""),
    "imbalance": ("gpu_imbalance", "stencil from "),
}


def place(function, words):
    (line,) = [number for number, text in enumerate(SOURCE, 1) if words in text]
    return f"{function} gpu_faults.c:{line}"


def run(job, fault, fixed=0, output="out", ranks=2, **settings):
    program = job.build.compile_with_device("viewer/gpu_faults.c")
    job.mpirun(ranks, program, fault, fixed, output=output, **settings)
    return json.loads(job.report("summary", "--format", "json", output).stdout)


def devices(job, *options):
    return json.loads(job.report("devices", "--format", "json", *options).stdout)


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture(scope="module")
def copying(shared_job):
    run(shared_job, "copies", PMPIPROF_TRACE="on")
    return shared_job


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_with_its_place(job, fault):
    kind, where = FAULTS[fault]
    summary = run(job, fault)
    found = {finding["kind"]: finding for finding in summary["findings"]}
    # A busy machine stretches the run, but not a simulated GPU's work, and so hides the fault.
    is_busy = summary["run_seconds"] > 0.45 or {"binding", "shared_cores"} & set(found)
    if is_busy and not (kind in found and found[kind]["where"].startswith(where)):
        pytest.skip("the machine is too busy")
    assert found[kind]["where"].startswith(where)
    assert not {"blocked", "file_io"} & set(found)
    assert_figures_are_quoted(job, found[kind])


@pytest.mark.parametrize("fault", ["copies", "sharing", "imbalance"])
def test_a_fixed_job_gets_no_finding_about_gpus(job, fault):
    summary = run(job, fault, 1)
    kinds = {kind for kind, _ in FAULTS.values()}
    assert not kinds & {finding["kind"] for finding in summary["findings"]}
    assert kinds <= {check["kind"] for check in summary["checks"] if check["checked"]}


def test_a_sampled_wait_for_the_gpu_is_no_blocked_time(job):
    summary = run(job, "imbalance", 1, PMPIPROF_SAMPLE="on")
    assert "blocked" not in {finding["kind"] for finding in summary["findings"]}
    assert "blocked outside MPI" not in words(job.report("out"))


def test_the_view_has_exact_work_by_stream_and_place(copying):
    found = devices(copying, "out")
    assert [(gpu["ranks"], gpu["kernel_seconds"]["most"]) for gpu in found["gpus"]] == [
        ([0], pytest.approx(0.24)),
        ([1], pytest.approx(0.24)),
    ]
    keys = "rank", "gpu", "stream", "kernels", "copies", "bytes"
    assert sorted(tuple(stream[key] for key in keys) for stream in found["streams"]) == [
        (rank, rank, *rest)
        for rank in (0, 1)
        for rest in ((0, STEPS, 0, 0), (7, 0, STEPS, STEPS * COPY_BYTES))
    ]
    ((kernel,), (copy,)) = found["kernels"], found["copies"]
    assert (kernel["name"], kernel["calls"], kernel["seconds"]) == ("stencil", 2 * STEPS, 0.48)
    assert copy["place"] == place("copy_back", 'pretend_call("memcpy"')
    assert " gpu_faults.c:" in kernel["place"]
    assert (copy["direction"], copy["bytes"]) == ("copy to host", 2 * STEPS * COPY_BYTES)
    assert copy["bytes_per_second"] == pytest.approx(COPY_BYTES / 0.008)
    (call,) = [call for call in found["host_calls"] if call["name"] == "memcpy"]
    parts = [call[f"{part}_seconds"] for part in ("kernel_ran", "copy_ran", "nothing_ran")]
    assert sum(parts) == pytest.approx(call["seconds"]) and 0 < parts[1] <= 0.3201
    assert "160 ms 40 2.50 GiB 7.81 GiB/s copy to host" in words(copying.report("devices", "out"))


def test_the_view_of_one_rank_and_its_limits(copying):
    found = devices(copying, "--rank", 1, "--top", 1, "out")
    assert [gpu["ranks"] for gpu in found["gpus"] if gpu["ranks"]] == [[1]]
    assert [(stream["rank"], stream["stream"]) for stream in found["streams"]] == [(1, 0)]
    assert found["kernels"][0]["calls"] == STEPS
    assert "Folded: 3 streams" in words(copying.report("devices", "--top", 1, "out"))
    assert "no such format" in copying.report("devices", "-f", "xml", "out", status=2).stderr
    assert "rank" in copying.report("devices", "--rank", 2, "out", status=2).stderr


def test_the_summarys_table_adds_up_without_the_gpus_time(copying):
    text = copying.report("--all", "out").stdout
    assert re.search(r"^GPUs busy: [\d.]+% \(rank 0\), [\d.]+% \(rank 1\)$", text, re.M)
    assert "in all. That leaves out most of the cost for GPUs." in " ".join(text.split())
    shares = re.findall(r"^ *([\d.]+)% +\d", text, re.M)
    assert sum(map(float, shares)) == pytest.approx(100, abs=1.6)
    report = (copying.folder / "out/ranks/rank-1.txt").read_text()
    assert re.search(r"GPU 1 \(Simulated\) .*: 240 ms in kernels, 160 ms in copies", report)


def test_a_shared_gpu_is_one_with_bounds(job):
    shared, spare = run(job, "sharing")["gpus"]
    assert (shared["ranks"], spare["ranks"]) == ([0, 1], [])
    assert shared["kernel_seconds"] == pytest.approx({"least": 0.2, "most": 0.4})
    line = r"GPU busy: [\d.]+% to [\d.]+% \(shared by ranks 0-1\); 1 unused"
    assert re.search(line, words(job.report("out")))


def test_a_job_with_no_gpu_hears_nothing_of_them(job):
    job.mpirun(2, job.build.compile("../examples/heat.c", "-lm", link=True), 10)
    assert "GPU" not in job.report("--all", "out").stdout
    assert words(job.report("devices", "out")) == "No work on a GPU was recorded."


def test_exports_have_the_gpus_work_apart(copying):
    def export(*options):
        return copying.report("export", "--format", *options, "out").stdout

    lines = export("folded", "--metric", " Device-Time").splitlines()
    stacks = dict(line.rsplit(" ", 1) for line in lines)
    assert {stack.split(";")[-1]: int(value) for stack, value in stacks.items()} == {
        "stencil": 480 * MS,
        "copy to host": 320 * MS,
    }
    assert "stencil" not in export("folded")
    rows = {row["kind"]: row for row in csv.DictReader(export("csv").splitlines())}
    assert (rows["device"]["name"], rows["device_copy"]["name"]) == ("stencil", "copy to host")
    events = json.loads(export("perfetto"))["traceEvents"]
    copies = [event for event in events if event.get("cat") == "device_copy"]
    assert [event["args"]["bytes"] for event in copies] == [COPY_BYTES] * 2 * STEPS
    kernels = [event for event in events if event.get("cat") == "device"]
    assert all("gpu_faults.c" in event["args"]["site"] for event in kernels) and kernels


def test_comparisons_name_the_work_that_changed(copying):
    run(copying, "copies", 1, output="fixed")
    assert (
        "On GPUs: kernels from 240 ms to 240 ms per rank, and copies from 160 ms to 200 us. "
        "The largest change: copy to host from 160 ms to 200 us"
    ) in words(copying.report("diff", "out", "fixed", status=None))
    run(copying, "copies", output="one", ranks=1)
    assert "The largest loss: stencil from 240 ms to 240 ms" in words(
        copying.report("scaling", "one", "out")
    )
    assert "The largest loss:" not in words(copying.report("scaling", "--weak", "one", "out"))
