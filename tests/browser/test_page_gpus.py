"""The page of a job on simulated GPUs."""

import re


def test_a_shared_gpu_and_its_work(reader):
    job = reader.job
    job.mpirun(2, job.build.compile_with_device("viewer/gpu_faults.c"), "sharing", 0)
    reader.open("out")
    overview = reader.tour()["Overview"]
    assert re.search(r"GPU busy[\d.]+% to [\d.]+%GPU 0 of .*, shared by 2 ranks", overview)
    assert "of the run, which may be waiting for a GPU" in overview
    reader.click("GPUs")
    assert reader.columns("GPUs", "GPU", "Used by", "Kernels") == [
        ("0", "ranks 0-1", "200 ms to 400 ms"),
        ("1", "none", ""),
    ]
    reader.click("Flame graph")
    reader.choose("Width", "time on devices")
    assert reader.readout().startswith("All nodes: 200 ms per rank")


def test_recorded_samples_start_with_their_blocked_time_too(reader):
    job = reader.job
    program = job.build.compile_with_device("viewer/gpu_faults.c")
    job.mpirun(1, program, "copies", 0, PMPIPROF_SAMPLE="on")
    reader.open("--recorded", "out")
    reader.click("Flame graph")
    assert "Sampled functions show under frame_time." in reader.text()
