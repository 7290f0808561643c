"""One real rank's live file, relabelled, stands for each rank of a large job."""

import json
import os
import struct

from recover.mortals import STEPS, Mortal

RANK_AND_SIZE = 140
PATHS = 1000


def multiply(job, ranks):
    file, folder = job.live_files()[0], job.folder / str(ranks)
    (folder / "live").mkdir(parents=True)
    name, data = file.name.split(".")[0], bytearray(file.read_bytes())
    assert struct.unpack_from("=ii", data, RANK_AND_SIZE) == (0, 1)
    (folder / "job.txt").write_text(f"job: {name}\nranks: {ranks}\nhost: another\n")
    for rank in range(ranks):
        struct.pack_into("=ii", data, RANK_AND_SIZE, rank, ranks)
        (folder / f"live/{name}.{rank}.live").write_bytes(data)
    return folder


def peak_kib_to_recover(job, ranks, *flags):
    folder = multiply(job, ranks)
    command = [job.build.viewer, "recover", "--quiet", *flags, folder]
    with job.start(*command, TMPDIR=folder) as recovery:
        _, status, usage = os.wait4(recovery.pid, 0)
    assert status == 0
    for file in (folder / "live").iterdir():
        file.unlink()
    return usage.ru_maxrss


def test_memory_does_not_grow_with_ranks_times_paths(job):
    flags = ["--report-ranks", "none"]
    with Mortal(job, "finish", groups=[(1, flags)], paths=PATHS) as mortal:
        mortal.reach("ending")
    few, many = peak_kib_to_recover(job, 150), peak_kib_to_recover(job, 750)
    assert many - few < 12_000  # holding the further rows would take about 38,000 KiB
    last = json.loads(job.report("export", "--rank", 749, "750").stdout)
    calls = {node["name"]: node["metrics"]["calls"]["sum"] for node in last["nodes"]}
    assert calls["step"] == STEPS and calls[f"path {PATHS - 1}"] == 1
