"""The page goes by a metric's rule and role, and by a kind's traits."""

from selenium.webdriver import Keys
from viewer.cases import MARKS, RECURSION, offload, play


def test_counters_are_counted_once(reader):
    reader.open(play(reader.job, "recursion", RECURSION))
    reader.tour()
    reader.click("Call tree")
    reader.choose("Show", "counters")
    assert reader.columns(None, "Name", "Calls", "Sum") == [
        ("cells", "1", "100"),
        ("peak_searches", "2", "30"),
        ("outside", "1", "7"),
    ]
    assert "% run" not in reader.table()[0] and "cells is 100 on every rank." in reader.text()
    assert "One visit takes" not in reader.text()
    reader.click("Flame graph")
    for counter, count in ("cells", 100), ("peak_searches", 30):
        reader.choose("Width", counter)
        assert reader.readout().startswith(f"All nodes: {count} per rank")


def test_a_box_says_if_it_adds_up_those_below(reader):
    reader.open(play(reader.job, "recursion", RECURSION))
    reader.click("Flame graph")
    reader.choose("Width", "calls")
    reader.press("canvas", Keys.DOWN)
    assert reader.readout() == (
        "solve: 3 per rank, 42.9% of the whole. "
        "That adds up the boxes below it: the node itself has 1."
    )
    reader.press("canvas", Keys.DOWN * 2)
    assert reader.readout() == "solve: 1 per rank, 14.3% of the whole."


def test_a_counter_may_have_the_name_of_a_metric_that_is_off(reader):
    reader.open(play(reader.job, "namesake", "init add sample_time 5 reduce 8"))
    assert "Sampled functions" not in reader.tour()["Flame graph"]


def test_what_is_never_measured_has_no_value(reader):
    reader.open(play(reader.job, "marks", MARKS, "--cpu", "--sample"))
    reader.tour()
    reader.click("Call tree")
    reader.choose("Metric", "cpu_time")
    rows = {name: rest for name, *rest in reader.columns(None, "Name", "Calls", "Mean")}
    assert rows["run"] == ["-", "-"] and rows["solve"][0] == "1" and rows["solve"][1] != "-"
    for listing in "loops", "intervals", "communicators":
        reader.choose("Show", listing)
        assert reader.columns(None, "Calls", "Mean", "CPU use") == [("1", "-", "-")]


def test_a_device_has_a_flame_graph_of_its_own(reader):
    reader.open(offload(reader.job))
    reader.tour()
    reader.click("Overview")
    shares = [share for share, in reader.columns("Where the time goes", "% run")]
    assert shares == ["50.0%", "20.0%", "10.0%", "10.0%", "10.0%"]
    reader.click("Call tree")
    assert reader.columns(None, "% run", "Mean")[-1] == ("-", "20.0 s")
    reader.click("Flame graph")
    assert reader.readout().startswith("Whole run: 10.0 s per rank")
    for width, whole in ("time", "8.00 s"), ("self_time", "8.00 s"), ("time on devices", "20.0 s"):
        reader.choose("Width", width)
        assert reader.readout().startswith(f"All nodes: {whole} per rank")
