"""Holds each common event to a budget of instructions. With `pytest -s` it prints the counts.

Callgrind counts the library's instructions, and the C library's on its behalf. Rare work, such as
logging a call, depends on the clock. So an instruction counts only if most calls run it.
"""

import json
import platform
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest

VOTING = "predecessors_add_slowly"
REGION = ("pmpiprof_region_begin", "pmpiprof_region_end")

# The label of a part of budgets.c, its functions, and their budgets: with paths and waits off, and
# with the defaults. Polls of many requests are too few to tell what is rare. There is some room for
# the compiler, and more where the C library compares memory, which depends on its alignment.
BUDGETS = {
    "MPI_Send to MPI_PROC_NULL": ("no message", ["MPI_Send"], 127, 167),
    "MPI_Send": ("message", ["MPI_Send"], 189, 233),
    "MPI_Recv": ("message", ["MPI_Recv"], 175, 220),
    "MPI_Irecv": ("one thread", ["MPI_Irecv"], 168, 207),
    "MPI_Isend": ("one thread", ["MPI_Isend"], 227, 273),
    "MPI_Waitall of two": ("one thread", ["MPI_Waitall"], 285, 333),
    "MPI_Irecv, second thread": ("two threads", ["MPI_Irecv"], 168, 207),
    "MPI_Isend, second thread": ("two threads", ["MPI_Isend"], 227, 361),
    "MPI_Waitall of two, second thread": ("two threads", ["MPI_Waitall"], 285, 439),
    "Empty MPI_Test": ("one thread", ["MPI_Test"], 137, 187),
    "Empty MPI_Testall of 1,000": ("one thread", ["MPI_Testall"], 1500, None),
    "Empty MPI_Testany of 1,000": ("one thread", ["MPI_Testany"], 1500, None),
    "Empty MPI_Testsome of 1,000": ("one thread", ["MPI_Testsome"], 1500, None),
    "Empty MPI_Testall of 1,000, second thread": ("two threads", ["MPI_Testall"], 1500, None),
    "Region": ("literal", REGION, 58, 58),
    "Region with its name in a buffer": ("buffer", REGION, 205, 205),
}
SETTINGS = {
    "Paths and waits off": {"PMPIPROF_CALL_PATHS": "off", "PMPIPROF_WAITS": "off"},
    "Defaults": {},
}


def skip_unless_comparable(build):
    facts = json.loads((build.prefix / "tests/build.json").read_text())
    if facts["c_flags"].strip() or facts["build_type"] != "RelWithDebInfo":
        pytest.skip("the budgets are for RelWithDebInfo, with no further flags")
    if not facts["c_compiler"].startswith("GNU 12."):
        pytest.skip("the budgets are for GCC 12")
    if platform.machine() != "x86_64" or " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the budgets are for x86-64, and for the C library's code for AVX2")
    if not shutil.which("valgrind"):
        pytest.skip("needs valgrind")


def read_costs(text):
    """Yields (caller, callee, place, times, instructions); the callee is None for its own code.

    A function is a module's name and its own, and a place is an address, a file and a line.
    """
    now = {}
    for line in text.splitlines():
        key, _, value = line.partition("=")
        if key in ("fl", "fi", "fe"):
            now["file"] = value
        elif key in ("ob", "cob"):
            now[key] = Path(value).name
        elif key in ("fn", "cfn", "calls"):
            now[key] = value
        elif line.startswith("0x"):
            address, number, cost = line.split()
            times = int(now.pop("calls").split()[0]) if "calls" in now else None
            callee = None if times is None else (now.pop("cob", now["ob"]), now["cfn"])
            place = (address, now["file"], number)
            yield (now["ob"], now["fn"]), callee, place, times if callee else int(cost), int(cost)


def usual_count(costs, function, calls):
    parts = {function, (function[0], f"general_{function[1]}")}
    own = [cost for cost in costs if cost[0] in parts and cost[1] not in parts]
    # Votes go by the cycle counter, so under Callgrind they need not be rare.
    votes = {place[1:] for _, callee, place, _, _ in own if callee and callee[1] == VOTING}
    runs = defaultdict(lambda: [0, 0])
    for _, callee, place, times, instructions in own:
        if times and place[1:] not in votes and not (callee and callee[0].startswith("libmpi")):
            runs[place[0], callee][0] += times
            runs[place[0], callee][1] += instructions
    return sum(int(times / calls + 0.5) * round(all / times) for times, all in runs.values())


def read_dump(text):
    """For each of the library's functions that the program calls: the count of a usual call."""
    costs, calls = list(read_costs(text)), Counter()
    for caller, callee, _, times, _ in costs:
        if caller[0] == "budgets" and callee and times and callee[0].startswith("libpmpiprof"):
            calls[callee] += times
    return {function[1]: usual_count(costs, function, times) for function, times in calls.items()}


def count_instructions(job, name, settings):
    """By label and function, the least of the batches."""
    counter = ["valgrind", "--tool=callgrind", "--instr-atstart=no", "--dump-instr=yes"]
    counter += ["--compress-strings=no", "--compress-pos=no"]
    program = job.build.compile("calls/budgets.c", "-w", link=True)
    job.mpirun(1, *counter, f"--callgrind-out-file={name}", program, **settings)
    if "cycle counter" not in json.dumps(job.profile()):
        pytest.skip("the budgets are for a machine with a steady cycle counter")
    batches = defaultdict(list)
    for dump in job.folder.glob(f"{name}.*"):
        text = dump.read_text()
        label = re.search(r"Client Request: (.*)", text)[1]
        for function, count in read_dump(text).items():
            batches[label, function].append(count)
    return {key: min(counts) for key, counts in batches.items()}


def test_common_events_keep_to_their_budgets(build, job):
    skip_unless_comparable(build)
    found = [count_instructions(job, f"dump{i}", s) for i, s in enumerate(SETTINGS.values())]
    print(f"\n| Instructions, with {build.mpi} | {' | '.join(SETTINGS)} |\n| --- | ---: | ---: |")
    misses = []
    for event, (label, functions, *budgets) in BUDGETS.items():
        cells = []
        for setting, counts, budget in zip(SETTINGS, found, budgets):
            count = sum(counts[label, function] for function in functions)
            cells.append("" if budget is None else f"{count:,}")
            # Far fewer means that the counting has gone wrong.
            if budget is not None and not budget / 2 <= count <= budget:
                misses.append(f"{event} ({setting}): {count}, with a budget of {budget}")
        print(f"| {event} | {' | '.join(cells)} |")
    assert not misses, "\n".join(misses)
