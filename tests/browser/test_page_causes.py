"""The views of call paths, threads, CPUs, files and memory, from real ranks."""

import json
import re

from selenium.webdriver import Keys


def summary_of(job):
    return json.loads(job.report("summary", "--format", "json", "out").stdout)


def assert_says_the_same(reader, view, heading):
    """Each row of the card's first table is a line of the text view."""
    lines = [line.split() for line in reader.job.report(view, "out").stdout.splitlines()]
    rows = [" ".join(row.values()).split() for row in reader.table(heading)]
    assert rows and [row for row in rows if row not in lines] == []


def test_chains_share_a_row_and_a_finding_leads_to_its_path(reader, build):
    reader.job.mpirun(2, build.launcher, build.compile("viewer/layers.c"))
    reader.open("out")
    reader.click("Show in the call tree")
    assert re.fullmatch(r"\(code before MPI_Barrier at layers.c:\d+\)", reader.text("h2"))
    assert "in main / velocity / descend / meet," in reader.text()
    assert reader.readout().startswith("Rank 1: ")
    assert "velocity > descend > meet" in reader.names()
    assert {"main", "velocity", "descend", "meet"} <= set(reader.texts(".own"))
    assert not any("MPI" in name for name in reader.texts(".own"))
    reader.press(".tree", Keys.LEFT, Keys.LEFT)
    assert reader.texts("[aria-expanded=false] .name") == ["velocity > descend > meet"]
    reader.press("input", "velocity")
    assert "pressure > meet" not in reader.names() and len(reader.names()) == 4

    reader.click("Flame graph")
    reader.press("canvas", Keys.DOWN, Keys.DOWN)
    reader.click("Show in the call tree")
    assert reader.texts("h2") == ["velocity"]
    assert reader.texts("[aria-selected=true] .name") == ["velocity > descend > meet"]


def test_a_finding_leads_to_the_path_at_fault_and_not_the_heaviest(reader, build):
    reader.job.mpirun(2, build.launcher, build.compile("browser/two_callers.c"))
    reader.open("out")
    reader.click("Show in the call tree")
    assert "in main / uneven / meet," in reader.text() and reader.readout().startswith("Rank 1: ")


def test_openmp_and_binding(reader, build):
    program = build.compile("runtimes/teams.c", "-fopenmp", link=True)
    reader.job.mpirun(1, "--bind-to", "none", program, "critical", OMP_WAIT_POLICY="passive")
    team = summary_of(reader.job)["openmp_efficiency"]
    reader.open("out")
    figures = dict(zip(reader.texts(".figure h3"), reader.texts(".figure strong")))
    for heading, key in ("OpenMP efficiency", "parallel"), ("Locks", "locks"):
        assert figures[heading] == f"{team[key]:.1%}"
    assert "Parallel efficiency" in figures and "Looked for: " in reader.text()
    reader.click("Threads and CPUs")
    assert_says_the_same(reader, "threads", "OpenMP")
    assert_says_the_same(reader, "binding", "Binding")


def test_files_by_name(reader, build):
    reader.job.mpirun(2, build.compile("files/named.c", link=True))
    reader.open("out")
    reader.click("Files")
    assert_says_the_same(reader, "files", "Files")
    assert "Blocked outside MPI" in reader.texts(".figure h3")
    assert "=it's <b>\\x1b[31m" in reader.texts("td") and reader.texts("b") == []


def test_a_leak_leads_to_its_plot(reader, build):
    reader.job.mpirun(2, build.launcher, build.compile("resources/grows.c", "-fno-builtin"), "leak")
    reader.open("out")
    assert reader.texts(".finding h3")[-1].endswith(". Memory keeps growing")
    assert re.search(r"Peak memory \S+ MiB on rank 1", reader.text())
    reader.click("Show the memory over time")

    def mebibytes(rank):
        return float(re.fullmatch(rf"Rank {rank} at .*: (\S+) MiB", reader.texts(".readout")[0])[1])

    last = mebibytes(1)
    reader.press("canvas", Keys.LEFT * 32)
    middle = mebibytes(1)
    reader.press("canvas", Keys.UP)
    assert last > middle + 10 > mebibytes(0) + 20
    assert_says_the_same(reader, "memory", "Peaks and growth")
