"""Views go by a metric's rule, a kind's traits and a call's classes."""

import json
import re

import pytest
from harness import TESTS
from reading.by_layout import SECOND, node, times, write
from viewer.cases import MARKS, RECURSION, offload, play
from viewer.readings import table

IDLE = ("10.0%", "(finished or paused, while other ranks still run)")
LAUNCH = "launch at send a.c:19"


def rows(job, *arguments):
    return [cells for _, cells in table(job.report(*arguments).stdout)]


def column(job, view, key, profile):
    return {name: rest for name, *rest in rows(job, view, "--all", "--columns", key, profile)}


def hot_spots(job, profile):
    text = job.report("--all", profile).stdout
    lines = text[text.index("% run  ") : text.index("Time is the mean")].splitlines()[1:]
    return [(line.split()[0], re.split("  +", line)[-1]) for line in lines]


def folded(job, metric, profile):
    return job.report("export", "-f", "folded", "--metric", metric, profile).stdout.splitlines()


def hatchet(job, name, profile):
    """By label, on rank 0."""
    export = json.loads(job.report("export", "-f", "hatchet", "--rank", 0, profile).stdout)
    index = export["columns"].index(name)
    return [(export["nodes"][row[0]]["label"], row[index]) for row in export["data"]]


@pytest.fixture(scope="module")
def job(shared_job):
    play(shared_job, "recursion", RECURSION)
    play(shared_job, "marks", MARKS, "--cpu", "--memory", "--sample")
    return shared_job


@pytest.mark.parametrize(
    "counter, name, count", [("cells", "solve", 100), ("peak_searches", "a", 30)]
)
def test_a_count_is_counted_once(job, counter, name, count):
    assert column(job, "flat", counter, "recursion")[name] == [str(count)]
    assert rows(job, "ranks", "--node", name, "--metric", counter, "recursion")[0][-1] == str(count)


def test_exports_know_that_a_counter_includes_the_children(job):
    assert folded(job, "cells", "recursion") == ["solve;solve;solve 100"]
    assert folded(job, "peak_searches", "recursion") == ["a 10", "b;a 20"]
    assert hatchet(job, "cells (inc)", "recursion").count(("solve", 100)) == 3
    own = [value for name, value in hatchet(job, "cells", "recursion") if name == "solve"]
    assert own == [0, 0, 100]


@pytest.mark.parametrize(
    "view, name",
    [("loops", "steps"), ("intervals", "task"), ("communicators", "MPI_COMM_WORLD")]
    + [("tree", "main [sample]")],
)
def test_what_is_never_measured_is_not_zero(job, view, name):
    options = ["--all", "--columns", "cpu_use,cpu_time,peak_resident"]
    listed = rows(job, view, *options, *["--recorded"] * (view == "tree"), "marks")
    assert {label: rest for label, *rest in listed}[name] == ["-"] * 3
    assert ("CPU use" in job.report(view, "marks").stdout) == (view == "tree")


def test_a_sampled_frame_has_no_cpu_time(job):
    assert rows(job, "ranks", "--node", "main", "--metric", "cpu_time", "marks")[0][-1] == "-"
    values = {name.split()[0]: value for name, value in hatchet(job, "cpu_time (inc)", "marks")}
    assert values["solve"] >= 0.05 and values["main"] is None


def test_ranks_that_disagree_about_a_name_get_a_warning(job):
    script = job.build.compile("viewer/script.c", link=True)
    counts = [job.build.launcher, "--memory", script, *"init region a end".split()]
    for output, name, warned in ("clash", "page_faults", 1), ("peace", "faults", 0):
        adds = [job.build.launcher, script, *f"region a add {name} 1 end init".split()]
        job.mpirun(1, *counts, ":", "-n", 1, *adds, output=output)
        warnings = job.profile(output)["warnings"]
        assert sum(f"the values of '{name}' are wrong" in text for text in warnings) == warned


def test_sorting_by_a_ratio_folds_by_time(job):
    nodes = [
        node("rare", **times([8, 8], [8, 8]), cpu_time=[SECOND] * 2),
        node("often", calls=[5000, 5000], **times([0.001] * 2, [0.001] * 2), cpu_time=[9, 9]),
    ]
    path = write(job.folder / "ratio.h5", nodes)
    assert rows(job, "tree", "--sort", "cpu_use", "--columns", "cpu_use", path) == [
        ["rare", "12.5%"]
    ]


def test_a_memory_space_has_no_time(job):
    path = TESTS / "reading/format1/whole.h5"
    text = job.report("flat", "--columns", "calls,time,percent,visit_mean", path).stdout
    assert re.search(r"^Host +6 +- +- +-$", text, re.MULTILINE)


def test_a_region_does_not_hide_the_samples_of_its_namesake(job):
    frame = node("solve", 0, "sample", samples=[3, 4])
    path = write(job.folder / "namesake.h5", [node("solve"), frame])
    listed = rows(job, "ranks", "--node", "solve", "--metric", "samples", path)
    assert [row[-1] for row in listed] == ["4", "3"]


def test_a_thread_takes_nothing_from_its_creator(job):
    worker = node("worker", 0, **times([4, 4], [4, 4]), cycles=[400, 400]) | {"main_time": [0, 0]}
    nodes = [
        node("main", **times([8, 8], [6, 6]), cycles=[100, 100]),
        node("helper", 0, **times([2, 2], [2, 2]), cycles=[30, 30]),
        worker,
    ]
    path = write(job.folder / "threads.h5", nodes)
    assert folded(job, "cycles", path) == ["main 140", "main;helper 60", "main;worker 800"]


def test_time_before_the_run_is_no_share_of_it(job):
    """The ranks run for 8 s and 10 s."""
    nodes = [
        node("main", **times([95, 95], [6, 6])),
        node("setup", 0, **times([5, 5], [0, 0])),
        node("parse", 1, calls=[9, 9], **times([5, 5], [5, 5])),
        node("read", 0, calls=[9, 9], **times([50, 50], [50, 50])),
        node("MPI_Init", 0, "mpi", **times([28, 28], [28, 28])),
        node("solve", 0, **times([6, 6], [6, 6])),
    ]
    path = write(job.folder / "early.h5", nodes)
    shares = dict.fromkeys(["setup", "parse", "MPI_Init"], ["-"])
    for view in "tree", "flat":
        assert column(job, view, "percent", path) == shares | {
            "main": ["90.0%"],
            "read": ["30.0%"],  # all that `solve` leaves
            "solve": ["60.0%"],
        }
    assert hot_spots(job, path) == [("60.0%", "solve"), ("30.0%", "read"), IDLE]


@pytest.mark.parametrize(
    "calls, seconds, share",
    [([2, 2], [15, 17], "90.0%"), ([1, 1], [0.001, 8.999], "45.0%")],
    ids=["after a warm-up", "in the run on one rank"],
)
def test_a_path_that_began_early_can_still_be_the_top_cost(job, calls, seconds, share):
    nodes = [
        node("solve", calls=calls, **times(seconds, seconds)),
        node("MPI_Init", kind="mpi", **times([28, 28], [28, 28])),
    ]
    assert hot_spots(job, write(job.folder / f"early{calls[0]}.h5", nodes))[0] == (share, "solve")


def test_the_same_on_a_real_run(job):
    words = "region main region setup work 100000 end init region solve work 20000 end end"
    shares = column(job, "tree", "percent", play(job, "early", words))
    assert (shares["main"], shares["setup"]) == (["100.0%"], ["-"])
    assert "setup" not in [name for _, name in hot_spots(job, "early")]


def test_an_interval_has_its_share_whichever_thread_ends_it(job):
    play(job, "out", "init finish 50000")
    profile = job.profile()
    (interval,) = profile["intervals"]
    share = interval["metrics"]["time"]["sum"] / profile["rank_totals"]["run_time"]["sum"]
    (shown,) = column(job, "intervals", "percent", "out")["task"]
    assert float(shown.rstrip("%")) == pytest.approx(100 * share, abs=0.1)


def test_starting_a_session_is_no_part_of_the_run(job, build):
    if build.mpi != "mpich":
        pytest.skip("this MPI has no sessions")
    job.mpirun(2, build.launcher, build.compile("calls/session.c"), output="session")
    job.report("recover", "session")
    for view in "tree", "flat", "sites":
        shares = column(job, view, "percent", "session")
        assert [shares[name] for name in shares if "Session_init" in name] == [["-"]]
        assert max(float(share.strip("<%-") or 0) for share, in shares.values()) <= 100
    assert not [name for _, name in hot_spots(job, "session") if "Session_init" in name]


def test_a_device_is_no_part_of_the_hosts_time(job):
    path = offload(job)
    assert rows(job, "tree", "--columns", "calls,time,percent", path) == [
        ["main", "2", "8.00 s", "80.0%"],
        [f"... > send > {LAUNCH}", "4", "3.00 s", "30.0%"],
        ["axpy [kernel]", "2", "1.00 s", "10.0%"],
        ["axpy [device]", "10", "20.0 s", "-"],
        ["(other code)", "1.00 s", "10.0%"],
        [IDLE[1], "1.00 s", IDLE[0]],
    ]
    assert "Time on a device is no part" in " ".join(job.report("flat", path).stdout.split())
    assert column(job, "flat", "time,percent", path)["axpy [device]"] == ["20.0 s", "-"]
    assert rows(job, "ranks", "--node", "axpy", "--metric", "time", path)[0][-1] == "1.00 s"
    assert hot_spots(job, path) == [
        ("50.0%", "main"),
        ("20.0%", LAUNCH),
        ("10.0%", "axpy [kernel]"),
        ("10.0%", "(other code: pmpiprof --sample shows which)"),
        IDLE,
    ]


def test_a_device_is_picked_if_nothing_else_matches(job):
    nodes = [node("main"), node("gemm", 0, "device", **times([2, 2], [2, 2]))]
    path = write(job.folder / "gemm.h5", nodes)
    assert rows(job, "ranks", "--node", "gemm", "--metric", "time", path)[0][-1] == "2.00 s"


def test_exports_keep_a_device_out_of_sums_of_time(job):
    path = offload(job)
    for metric in "time", "main_time", "self_time":
        values = [int(line.split()[-1]) for line in folded(job, metric, path)]
        assert values == [10 * SECOND, 4 * SECOND, 2 * SECOND]
    assert folded(job, "calls", path)[-1].endswith(";axpy;axpy 10")
    assert [value for _, value in hatchet(job, "time", path)] == [5, 2, 1, None]
    assert [value for _, value in hatchet(job, "time (inc)", path)] == [8, 3, 1, 20]


@pytest.mark.parametrize("counter", ["order", "name", "ranks"])
def test_a_counter_named_like_a_key_to_sort_by_is_sorted_by_its_count(job, counter):
    words = f"init region a add {counter} 1 end region b add {counter} 2 end"
    profile = play(job, f"sorted-{counter}", words)
    for view in ["counters"], ["tree", "--all", "--metric", counter]:
        lines = job.report(*view, profile).stdout.splitlines()
        assert [line[0] for line in lines if line[:2] in ("a ", "b ")] == ["b", "a"]
