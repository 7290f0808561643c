"""The page of a profile in which every value is known."""

import h5py
import pytest
from browser.profiles import SEND, uneven
from browser.reader import VIEWS
from reading.by_layout import SECOND, SOLVER, change, damage_rows, node, times, write
from selenium.webdriver import Keys

CODE, REGION, MPI = [59, 125, 221, 255], [121, 168, 236, 255], [240, 160, 75, 255]
AWKWARD = {
    "</script><script>document.title = 'x'</script>": None,
    "<!--<script>": None,
    "<img src=x onerror=\"document.title = 'x'\">": None,
    "'\"`${1}` &amp; %s \\ @DATA@": None,
    "__proto__": None,
    "größe 領域 🙂": None,
    "a\u2028b\u2029c\u202ed": "a\\u2028b\\u2029c\\u202ed",
    "two\nlines\x1b[31m": "two\\nlines\\x1b[31m",
    "bad \udcff byte": "bad \ufffd byte",
    "": "(unnamed)",
}


@pytest.fixture
def solver(reader):
    return reader.open(write(reader.job.folder / "solver.h5"))


def test_a_finding_links_to_its_region(reader):
    reader.open(uneven(reader.job.folder / "uneven.h5", SOLVER))
    assert reader.texts(".figure strong") == ["72.5%", "76.3%", "95.0%"]
    blamed = reader.texts(".finding code")[0].split("--node=")[1].split()[0]
    reader.click("Show in the call tree")
    assert reader.texts("h2") == [blamed] and reader.texts("h3") == ["time over ranks"]
    reader.click("Ranks")
    assert reader.readout() == (
        "Rank 1 on b: 9.50 s useful and 500 ms in MPI, which is 5.0% of its run of 10.0 s"
    )
    assert [reader.pixel(150, y) for y in (60, 160)] == [MPI, CODE]


def test_a_finding_links_to_the_call_after_its_code(reader):
    before = [5 * SECOND, 9 * SECOND]
    calls = [
        node("MPI_Barrier", -1, "mpi", 0, **times([0.1, 0.1], [0.1, 0.1])),
        node("MPI_Send", -1, "mpi", 1, time_before=before, **times([2.9, 0.4], [2.9, 0.4])),
    ]
    reader.open(uneven(reader.job.folder / "calls.h5", calls))
    reader.click("Show in the call tree")
    assert reader.texts("h2") == [SEND] and reader.texts("h3") == ["time_before over ranks"]
    assert reader.readout() == "Rank 1: 9.000000000 s"


def test_the_tree_has_the_spread_over_ranks(reader, solver):
    reader.click("Call tree")
    headings = "Name", "% run", "Calls", "Self", "Mean", "Min", "Max", "Max rank", "Max-mean"
    assert reader.columns(None, *headings) == [
        ("main", "90.0%", "2", "1.00 s", "9.00 s", "8.00 s", "10.0 s", "1", "1.00 s"),
        ("solve", "65.0%", "8", "4.75 s", "6.50 s", "6.00 s", "7.00 s", "0", "500 ms"),
        (SEND, "17.5%", "30", "1.75 s", "1.75 s", "500 ms", "3.00 s", "0", "1.25 s"),
        ("refine", "15.0%", "1", "1.50 s", "1.50 s", "0 s", "3.00 s", "1", "1.50 s"),
    ]
    reader.choose("Show", "communicators")
    assert reader.columns(None, "Name", "Calls") == [("MPI_COMM_WORLD", "30")]


def test_the_tree_sorts_filters_and_folds(reader, solver):
    reader.click("Call tree")
    reader.click("Max-mean")
    assert reader.names() == ["main", "refine", "solve", SEND]
    reader.click("Max-mean")
    assert reader.names() == ["main", "solve", SEND, "refine"]
    assert reader.texts("[aria-sort=ascending]") == ["Max-mean"]
    reader.find("[aria-level='2'] .fold").click()
    assert reader.names() == ["main", "solve", "refine"]
    reader.click("Fold all")
    assert reader.names() == ["main"]
    reader.press("input", " A.C  mpi_")
    assert reader.names() == ["main", "solve", SEND]
    reader.press("input", "(")
    assert reader.names() == [] and "The filter matches 0 nodes." in reader.text()
    reader.press("input", Keys.BACKSPACE * 20)
    reader.choose("Show", "all paths, flat")
    reader.click("Self")
    assert [name.split()[0] for name in reader.names()] == ["solve", "MPI_Send", "refine", "main"]


def test_the_keys_walk_the_tree(reader, solver):
    reader.click("Call tree")
    reader.press(".tree", Keys.DOWN, Keys.LEFT, Keys.DOWN)
    assert reader.names() == ["main", "solve", "refine"] and reader.texts("h2") == ["refine"]
    reader.press(".tree", Keys.LEFT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert reader.texts("h2") == reader.texts("[aria-selected=true] .label") == [SEND]


def test_a_metric_is_plotted_over_ranks_with_every_digit(reader, solver):
    reader.click("Call tree")
    reader.click(SEND)
    assert reader.readout() == "Rank 0: 3.000000000 s"
    assert [reader.pixel(x, y) == CODE for x in (150, 310) for y in (20, 160)] == [1, 1, 0, 1]
    reader.click("bytes_sent")
    assert reader.readout() == "Rank 0: 9,007,199,254,740,993 B"
    reader.drag((310, 100))
    assert reader.readout() == "Rank 1: 2,000 B"
    reader.click("solve")
    reader.choose("Metric", "calls")
    assert "calls is 4 on every rank." in reader.text()


def test_a_value_that_was_not_measured_is_not_zero(reader):
    nodes = [SOLVER[0] | {"lost": [None, None]}, *SOLVER[1:]]
    reader.open(write(reader.job.folder / "lost.h5", nodes))
    reader.click("Call tree")
    reader.choose("Metric", "cycles")
    assert reader.columns(None, "Mean", "Min")[0] == ("900", "900")
    reader.press("canvas", Keys.RIGHT)
    assert reader.readout() == "Rank 1: no value"
    reader.choose("Metric", "lost")
    assert set(reader.columns(None, "Sum", "Mean", "Max")) == {("-", "-", "-")}
    assert "lost was not measured here." in reader.text()


def test_the_flame_graph_zooms(reader, solver):
    reader.click("Flame graph")
    width = reader.find("canvas").size["width"]
    # solve is 65.0% of the run, its MPI_Send 17.5%, and refine the next 15.0%.
    assert [reader.pixel(round(width * x), 52) == REGION for x in (0.63, 0.79, 0.81)] == [1, 1, 0]
    assert [reader.pixel(round(width * x), 76) == MPI for x in (0.17, 0.18, 0.26)] == [1, 0, 0]
    reader.drag((width // 2, 60))
    assert reader.readout() == "solve: 6.50 s per rank, 65.0% of the whole."
    assert [reader.pixel(round(width * x), 76) == MPI for x in (0.26, 0.28)] == [1, 0]
    reader.press("canvas", Keys.DOWN, Keys.ENTER)
    assert f"Zoomed to {SEND}" in reader.text() and reader.pixel(width - 10, 76) == MPI
    reader.press("canvas", Keys.ESCAPE, Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert "Zoomed" not in reader.text() and reader.readout().startswith("refine: 1.50 s")
    reader.click("Show in the call tree")
    assert reader.texts("h2") == ["refine"]
    reader.driver.back()
    reader.settle()
    reader.choose("Width", "calls")
    assert reader.readout().startswith("All nodes: 20.5 per rank")


def test_samples_have_a_flame_graph_of_their_own(reader):
    samples = [
        node("work", 1, "sample", sample_time=[4 * SECOND, 2 * SECOND]),
        node("sqrt", 5, "sample", sample_time=[SECOND, 2 * SECOND]),
    ]
    path = write(reader.job.folder / "sampled.h5", SOLVER + samples)
    with h5py.File(path) as file:
        units = [*file["metrics/unit"][:-1], b"nanoseconds"]
    change(path, "metrics/unit", units)
    reader.open(path)
    assert reader.columns("Sampled functions", "% run", "Time") == [("15.0%", "1.50 s")] * 2
    assert reader.columns("Where the time goes", "Time", "Where")[0] == ("4.75 s", "solve  in main")
    reader.click("Flame graph")
    reader.choose("Width", "sample_time")
    reader.press("canvas", Keys.DOWN * 4)
    assert reader.readout() == "sqrt: 1.50 s per rank, 50.0% of the whole."


def test_the_matrix_sizes_and_metadata(reader, solver):
    reader.click("Messages")
    assert reader.readout() == "Rank 0 to rank 1: 10 messages, 9,007,199,254,740,993 B"
    assert [reader.pixel(230, 90), reader.pixel(110, 200)] == [
        [112, 31, 110, 255],
        [253, 226, 160, 255],
    ]
    reader.press("canvas", Keys.LEFT)
    assert reader.readout() == "Rank 0 to rank 0: no messages"
    reader.choose("Colour by", "messages")
    assert reader.readout() == "Rank 1 to rank 0: 20 messages, 2,000 B"
    reader.click("Call tree")
    sizes = reader.texts("table:not(:has(button)) td")
    assert sizes[0::4] == ["0 B", "64 to 127 B", "16 GiB or more"]
    assert sizes[1::4] == ["1", "29", "2"]
    reader.click("Run and warnings")
    assert reader.texts(".notice") == ["No cycles (rank 1)"]
    assert reader.texts("td")[4:] == ["nodes", "-5", "seed", str(2**64 - 1), "step", "0.25"]


def test_names_stay_text(reader):
    nodes = [node(name, **times([1, 2], [1, 2])) for name in AWKWARD]
    tag = "</script><b>"
    nodes[0][tag] = [1, 2]
    path = write(reader.job.folder / "<i>.h5", nodes)
    for dataset, count in ("ranks/host", 2), ("warnings/text", 1), ("metadata/text", 5):
        change(path, dataset, [tag.encode()] * count, "S")
    page = reader.open(path.name)
    assert not set(page.read_text("utf-8")) & set("\u2028\u2029\u202e\x1b")
    texts = reader.tour()
    assert tag in texts["Ranks"] and tag in texts["Run and warnings"]
    reader.click("Call tree")
    assert reader.names() == [shown or name for name, shown in AWKWARD.items()]
    assert tag in reader.texts("option") and reader.texts("b, i, img") == []
    assert reader.driver.title == f"{tag}: <i>.h5 - pmpiprof"
    reader.open(path.name, path.name)
    wheres = {where for where, in reader.columns("Changes in time", "Where")}
    assert wheres >= {shown or name for name, shown in AWKWARD.items() if name}


def test_the_policy_allows_no_other_script(reader, solver):
    solver.write_text(solver.read_text().replace("<main>", "<script>window.ran = 1</script><main>"))
    reader.driver.refresh()
    [complaint] = reader.driver.get_log("browser")
    assert "Content Security Policy" in complaint["message"]
    assert reader.script("return window.ran") is None and "What to fix" in reader.text()
    assert "default-src 'none'" in reader.find("meta[http-equiv]").get_attribute("content")


def test_an_incomplete_profile_says_so_in_every_view(reader):
    path = write(reader.job.folder / "dead.h5")
    with h5py.File(path, "r+") as file:
        file.attrs.update(complete=False, job_size=3, finished_count=1)
    change(path, "ranks/finished", [True, False])
    reader.open(path)
    texts = reader.tour()
    assert all("it has data of 2 of 3 ranks, and 1 of those" in text for text in texts.values())
    assert "Not known, because the profile is incomplete." in texts["Overview"]
    reader.click("Ranks")
    assert reader.columns("Totals", "Rank", "Finished") == [("0", "yes"), ("1", "no")]
    reader.press("canvas", Keys.END)
    assert reader.readout() == "Rank 2: no data"


def test_a_profile_with_no_tree(reader):
    reader.open(write(reader.job.folder / "empty.h5", SOLVER[-1:]))
    assert "0 nodes" in reader.tour()["Call tree"]


def test_a_very_deep_tree(reader):
    nodes = [node("down", level - 1, **times([2, 1], [0, 0])) for level in range(12000)]
    reader.open(write(reader.job.folder / "deep.h5", nodes))
    reader.tour()
    reader.click("Call tree")
    reader.press(".tree", Keys.END)
    assert "Region in down / (11995 more) / down / down / down," in reader.text()


def test_a_narrow_dark_window(reader):
    reader.set_screen(width=360, scheme="dark")
    reader.open(write(reader.job.folder / "solver.h5"))
    for view in VIEWS:
        reader.click(view)
        assert reader.script("return document.documentElement.scrollWidth") <= 360
    colour = "return getComputedStyle(document.body).backgroundColor"
    assert reader.script(colour) == "rgb(17, 21, 28)"
    reader.click("Light theme")
    assert reader.script(colour) == "rgb(244, 246, 249)"


@pytest.mark.parametrize(
    "address",
    ["view=x&run=7", "view=tree&node=0.99", "view=tree&node=7.length&tree.ranks=9-x&sort=-&show=x"],
)
def test_a_wrong_address_still_shows_the_report(reader, solver, address):
    reader.driver.get(f"{solver.as_uri()}#{address}")
    reader.settle()
    assert "solve" in reader.text()


def test_a_damaged_profile_leaves_no_page(job):
    damage_rows(write(job.folder / "damaged.h5"))
    assert "damaged.h5" in job.report("export", "-o", "page.html", "damaged.h5", status=2).stderr
    assert not (job.folder / "page.html").exists()
