"""The profiler's own unwinding sees the stack as if nothing were patched."""

from collections import Counter

import pytest
from patching.functions import run


def places(profile):
    """Each MPI call's site and callers, with their lines."""
    found = Counter()
    for node in profile["nodes"]:
        for path in node.get("call_paths", []):
            sites = repr((node["name"], node["site"], path["callers"]))
            found[sites] += path["metrics"]["calls"]["sum"]
    return found


@pytest.mark.parametrize("settings", [[], ["--check-paths"], ["--callers=3"]])
def test_sites_and_call_paths_are_unchanged(job, settings):
    run(job, "stacks.c", settings=settings)
    job.mpirun(
        1,
        job.build.launcher,
        *settings,
        job.build.compile("patching/stacks.c", "-O2"),
        output="plain"
    )
    profile = job.profile()
    assert profile.per_rank("f_solve/f_share/f_meet/MPI_Barrier") == [30]
    assert places(profile) == places(job.profile("plain")) and profile["warnings"] == []
    assert sorted(places(profile).values()) == [1] + [10] * 6


def test_samples_have_whole_stacks_with_no_frame_of_the_patch(job):
    run(job, "stacks.c", "sampled", settings=["--sample", "--sample-rate=1000", "--throttle=0"])
    paths = {node["path"] for node in job.profile()["nodes"] if node["kind"] == "sample"}
    assert {"f_compute/main/f_compute", "f_rest/main/f_rest"} <= paths
    assert [
        path for path in paths if "(cut" in path or "(unknown" in path or "routines" in path
    ] == []
    rows = [
        line.split("  ")[-1].strip() for line in job.report("samples", "out").stdout.split("\n")
    ]
    assert rows.count("main") == 1 and "f_rest" not in rows
    assert rows.index("main") < rows.index("f_rest [function]")


def test_the_tree_calls_only_its_frames_untimed(job):
    def legend(patterns):
        run(job, "stacks.c", patterns=patterns, output=patterns[:4])
        return " ".join(job.report("tree", "--all", patterns[:4]).stdout.split())

    assert "not timed" not in legend("main,unpatched,f_*")
    assert "Functions with no mark [function] are not timed" in legend("f_solve")


def test_a_function_that_starts_with_inlined_code_has_its_own_place(job):
    run(job, "inlined.c")
    assert "f_first at inlined.c:12 [function]" in job.report("tree", "--all", "out").stdout
