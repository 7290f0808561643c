"""The tabs Waiting and Critical path say what the text views say, and lead to the tree."""

import re

import pytest
from harness import TESTS


@pytest.fixture(scope="module")
def relay(shared_job):
    shared_job.mpirun(3, shared_job.build.compile("viewer/relay.c", link=True), output="relay")
    return shared_job


def first_row(job, view, title):
    lines = job.report(view, "relay").stdout.split(f"\n{title}\n")[1].splitlines()
    return dict(zip(*(re.split(r"  +", line.strip()) for line in lines[:2])))


def test_waiting_is_the_view_waits(reader, relay):
    reader.open("relay")
    reader.tour()
    reader.click("Waiting")
    assert "Measured, from every call." in reader.text()
    for title, columns in {
        "Where ranks wait": ["Call site", "% run", "Waiting"],
        "The code that makes them wait": ["The code before", "Caused"],
    }.items():
        row = first_row(relay, "waits", title)
        assert reader.columns(title, *columns)[0] == tuple(row[name] for name in columns)
    text = relay.report("waits", "relay").stdout
    [(passage,), *_] = reader.columns("The code that makes them wait", "Where that is")
    assert passage.startswith("in main, relay.c:") and passage in text
    assert reader.texts(".blame h3")[0].startswith("MPI_Recv at main relay.c")
    assert reader.texts(".blame p")[0].split(" on ")[0] in text

    cause = reader.find(".blame p a").text
    reader.find(".blame p a").click()
    reader.settle()
    assert reader.texts("[aria-selected=true] .label") == [cause]
    assert reader.readout().startswith("Rank 0: ") and "caused_wait over ranks" in reader.text()


def test_the_critical_path_is_that_view(reader, relay):
    reader.open("relay")
    reader.click("Critical path")
    columns = ["The code before", "% run", "On path", "Mean", "Excess"]
    row = first_row(relay, "critical-path", "Code on the path")
    assert reader.columns("Code on the path", *columns)[0] == tuple(row[name] for name in columns)
    assert reader.columns("The same code, by region", "Region", "Most on") == [
        ("<b>prepare", "rank 0"),
        ("finish", "rank 2"),
    ]
    assert reader.columns("The path by rank", "Rank")[:2] == [("0",), ("2",)]
    reader.click("finish")
    assert "critical_time over ranks" in reader.text()


def test_the_overview_has_the_factors_of_communication(reader, relay):
    reader.open("relay")
    figures = "Communication {} = serialization {} x transfer {}"
    assert figures.format(*reader.texts(".figure strong")[2:]) in relay.report("relay").stdout


def test_an_old_profile_says_why_it_has_no_waiting(reader):
    reader.open(TESTS / "reading/format1/whole.h5")
    for tab in "Waiting", "Critical path":
        reader.click(tab)
        assert "did not analyse waiting" in reader.text()
