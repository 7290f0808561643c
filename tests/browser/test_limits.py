"""Large profiles: the file and the document stay small, and the page says what it gave up."""

import json
import re

import h5py
import numpy as np
import pytest
from selenium.webdriver import Keys

ELEMENTS = "return document.querySelectorAll('*').length"


def synthetic(job, ranks, paths):
    folder = job.folder / f"{ranks}x{paths}"
    folder.mkdir()
    job.run(job.build.prefix / "tests/synthetic_spool", ranks, paths, folder / "profile.spool")
    job.report("recover", "--quiet", folder)
    return folder / "profile.h5"


def data_of(page):
    return json.loads(re.search(r'id="run-0">(.*?)</script>', page.read_text(), re.S)[1])


def times_of(path, total):
    """The time on each rank of the node with this sum."""
    with h5py.File(path) as file:
        [[index]] = np.nonzero(file["nodes/metric/time/sum"][:] == total)
        return file["rows/metric/time"][:][file["rows/node"][:] == index]


@pytest.fixture(scope="module")
def wide(shared_job):
    return synthetic(shared_job, 4096, 150)


def test_the_heaviest_nodes_keep_every_rank(reader, wide):
    page = reader.open(wide)
    assert page.stat().st_size < 7e6
    times = times_of(wide, data_of(page)["nodes"][0]["spreads"][1][1])
    reader.click("Call tree")

    def shown(rank):
        return f"Rank {rank}: {times[rank] / 1e9:.9f} s"

    assert reader.readout() == shown(times.argmax()) and reader.texts(".notice") == []
    reader.press("canvas", Keys.END, Keys.LEFT)
    assert reader.readout() == shown(4094)
    reader.press("canvas", "++++++")
    reader.drag((100, 100))
    assert reader.readout() == shown(4094)
    reader.click("Show all ranks")
    reader.drag((10, 100), (77, 100))
    reader.drag((80, 100))
    assert reader.readout() == shown(0)


def test_the_other_nodes_are_binned(reader, wide):
    data = data_of(reader.open(wide))
    _, total, least, most, *_, levels = data["nodes"][-1]["spreads"][1]
    bins = times_of(wide, total).reshape(256, 16)
    expected = np.stack([bins.min(1), bins.mean(1), bins.max(1)], 1).ravel()
    found = np.array(
        reader.script("return [...atob(arguments[0])].map(c => c.charCodeAt())", levels)
    )
    assert np.abs(found - (expected - least) / (most - least) * 254).max() <= 0.5001
    reader.click("Call tree")
    reader.choose("Show", "all paths, flat")
    reader.press(".tree", Keys.END)
    assert "in bins of 16 ranks" in reader.text(".notice")
    first = found[2::3].argmax() * 16
    assert reader.readout().startswith(f"Ranks {first}-{first + 15}: about ")
    reader.click("Messages")
    assert "the sum over 16 senders and 16 receivers" in reader.text(".notice")
    with h5py.File(wide) as file:
        sent = {key: file["messages"][key][:] for key in ("from", "to", "count")}
    reader.choose("Colour by", "messages")
    heaviest = [f"{count:,}" for count in sorted(sent["count"], reverse=True)[:10]]
    assert [count for count, in reader.columns("Who sends to whom", "Messages")] == heaviest
    counts = np.zeros((256, 256), np.uint64)
    inside = sent["to"] >= 0
    np.add.at(counts, (sent["from"][inside] // 16, sent["to"][inside] // 16), sent["count"][inside])
    assert [cell[:3] for cell in data["matrix"]] == [
        [*cell, counts[tuple(cell)]] for cell in np.argwhere(counts)
    ]


def test_only_the_rows_in_sight_are_elements(reader):
    page = reader.open(synthetic(reader.job, 8, 21000))
    assert page.stat().st_size < 20e6
    texts = reader.tour()
    for view in "Call tree", "Flame graph":
        assert "the 20,000 nodes with the most time, and leaves out 1,000 others" in texts[view]
    reader.click("Call tree")
    reader.press(".tree", Keys.END)
    assert reader.find("[aria-selected=true]").get_attribute("aria-rowindex") == "20001"
    assert reader.script(ELEMENTS) < 1500


def test_the_busiest_rank_stands_for_its_neighbours(reader):
    path = synthetic(reader.job, 9000, 2)
    reader.open(path)
    reader.click("Ranks")
    with h5py.File(path) as file:
        useful = file["ranks/total/useful_time"][:]
    assert "the busiest of every 2 ranks" in reader.text(".notice")
    assert reader.readout().startswith(f"Rank {useful.argmax()} on ")
    busiest = [(str(rank + useful[rank : rank + 2].argmax()),) for rank in range(0, 50, 2)]
    assert reader.columns("Totals", "Rank") == busiest
    reader.click("Show more")
    assert "50 of 4,500 rows" in reader.text()
