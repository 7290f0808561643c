"""The heat map of ranks over time."""

from reading.by_layout import write
from selenium.webdriver import Keys


def test_the_map_shows_who_works_and_when(reader, build):
    reader.job.mpirun(2, build.launcher, build.compile("history/paces.c"), "straggles")
    reader.open("out")
    assert "Finished or paused, while other ranks still run" in reader.text()
    reader.click("History")
    reader.press("canvas", Keys.RIGHT * 60)
    assert reader.readout().startswith("Rank 0 from ") and reader.readout().endswith(": 100.0%")
    assert reader.pixel(1000, 40) == [112, 31, 110, 255]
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
