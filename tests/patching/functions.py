"""Runs the programs of this folder with their functions patched."""

from collections import Counter


def run(job, source, *arguments, settings=(), flags=(), patterns="f_*", ranks=1, **options):
    program = job.build.compile(f"patching/{source}", "-O2", *flags)
    launcher = (job.build.launcher, f"--instrument={patterns}", *settings)
    return job.mpirun(ranks, *launcher, program, *arguments, **options)


def calls(profile, key="path"):
    """Of functions and barriers, on all ranks."""
    found = Counter()
    for node in profile["nodes"]:
        if node["kind"] in ("function", "overflow") or node["name"] == "MPI_Barrier":
            found[node[key]] += node["metrics"]["calls"]["sum"]
    return dict(found)
