"""Profiles whose metrics and kinds a view could mistake, for the text views and for the page."""

from reading.by_layout import node, times, write

RECURSION = """init region solve region solve region solve add cells 100 end end end
    region a add peak_searches 10 end region b region a add peak_searches 20 end end
    add outside 7"""
MARKS = "init loop steps interval task region solve work 50000 reduce 8 end end end"

# In a run of 9 s on average, a runtime's call starts 20 s of work on a device.
OFFLOAD = [
    node("main", **times([8, 8], [5, 5])),
    node("launch", 0, "call", 1, calls=[2, 2], **times([3, 3], [2, 2])),
    node("axpy", 1, "kernel", **times([1, 1], [1, 1])),
    node("axpy", 2, "device", calls=[5, 5], **times([20, 20], [20, 20])),
]


def play(job, output, words, *options):
    """One rank does what viewer/script.c makes of the words."""
    script = job.build.compile("viewer/script.c", link=True)
    job.mpirun(1, job.build.launcher, *options, script, *words.split(), output=output)
    return output


def offload(job):
    return write(job.folder / "offload.h5", OFFLOAD)
