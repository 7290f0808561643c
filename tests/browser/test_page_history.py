"""The heat map of ranks over time."""

import json
from math import ceil

import pytest
from reading.by_layout import write
from selenium.webdriver import Keys


def test_the_map_shows_who_works_and_when(reader, build):
    reader.job.mpirun(2, build.launcher, build.compile("history/paces.c"), "straggles")
    reader.open("out")
    assert "Finished or paused, while other ranks still run" in reader.text()
    reader.click("History")
    reader.press("canvas", Keys.RIGHT * 60)
    # The last bin may have the rank's one call too, whose length is chance.
    last = json.loads(reader.job.report("history", "--rank", 0, "--format", "json", "out").stdout)[
        -1
    ]
    in_mpi = last["mpi_time"] / last["duration"]
    where, _, shown = reader.readout().rpartition(": ")
    assert where.startswith("Rank 0 from ")
    assert float(shown.strip(">%")) == pytest.approx(100 - 100 * in_mpi, abs=0.11)
    assert reader.pixel(1000, 40) == pytest.approx([112, 31, 110, 255], abs=ceil(500 * in_mpi))
    reader.choose("Colour by", "Resident memory")
    assert reader.readout().endswith(" MiB")
    reader.choose("Colour by", "Read through MPI-IO")
    assert reader.readout().endswith(": 0 B/s") and "There is none" in reader.text()
    reader.choose("Colour by", "Time in MPI")
    reader.press("canvas", Keys.DOWN)
    assert reader.readout().startswith("Rank 1 from ") and reader.readout().endswith(": no value")


def test_an_old_profile_has_none(reader):
    reader.open(write(reader.job.folder / "old.h5"))
    reader.click("History")
    assert "This job has no history: it ran under a release of pmpiprof" in reader.text()
