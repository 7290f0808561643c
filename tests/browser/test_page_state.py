"""The page keeps what the reader chose, and shows what they asked for."""

import pytest
from browser.profiles import SEND, set_totals, uneven
from reading.by_layout import SECOND, SOLVER, change, node, times, write
from selenium.webdriver import Keys

SCROLL = "return document.querySelector('.tree').scrollTop"
# The contrast, as WCAG defines it, of the darkest and the lightest pixel of a part of the canvas.
CONTRAST = """const [canvas, x, y, width, height] = arguments;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.fillStyle = getComputedStyle(canvas.closest(".card")).backgroundColor;
    copy.fillRect(0, 0, width, height);
    copy.drawImage(canvas, -x, -y);
    const { data } = copy.getImageData(0, 0, width, height), lights = [];
    const linear = i => ((data[i] / 255 + 0.055) / 1.055) ** 2.4;
    for (let i = 0; i < data.length; i += 4)
        lights.push(0.05 + 0.2126 * linear(i) + 0.7152 * linear(i + 1) + 0.0722 * linear(i + 2));
    return Math.max(...lights) / Math.min(...lights)"""
# The texts that are cut off, or lie beside the window.
HIDDEN = """return [...document.querySelectorAll(arguments[0])].filter(found =>
    found.scrollWidth > found.clientWidth || found.scrollHeight > found.clientHeight + 1 ||
    found.getBoundingClientRect().right > innerWidth).map(found => found.textContent)"""


@pytest.fixture
def solver(reader):
    return reader.open(write(reader.job.folder / "solver.h5"))


def test_a_filter_a_sort_and_folding_show_the_first_rows(reader):
    steps = [node(f"step {i}", **times([(100 - i) / 1000] * 2, [0, 0])) for i in range(100)]
    reader.open(write(reader.job.folder / "steps.h5", steps))
    reader.click("Call tree")
    for act in (
        lambda: reader.press("input", "step"),
        lambda: reader.click("Max"),
        lambda: reader.click("Fold all"),
    ):
        reader.press(".tree", Keys.END)
        assert reader.script(SCROLL) > 1000
        act()
        assert reader.script(SCROLL) == 0 and reader.names()[0] == "step 0"


def test_the_flame_graphs_link_stays_while_the_mouse_travels(reader, solver):
    reader.click("Flame graph")
    reader.drag((300, 60))
    reader.hover(100, 84)
    assert reader.text("[role=tooltip]") == f"{SEND}: 1.75 s per rank, 17.5% of the whole. "
    reader.click("Show in the call tree")
    assert reader.texts("h2") == ["solve"]


def test_the_heaviest_pairs_are_named(reader, solver):
    reader.click("Messages")
    pairs = reader.columns("Who sends to whom", "Ranks", "Messages", "Bytes", "% bytes")
    assert pairs == [("0 to 1", "10", "8.00 PiB", "100.0%"), ("1 to 0", "20", "1.95 KiB", "<0.1%")]
    reader.choose("Colour by", "messages")
    pairs = reader.columns("Who sends to whom", "Ranks", "% messages")
    assert pairs == [("1 to 0", "66.7%"), ("0 to 1", "33.3%")]
    reader.click("0 to 1")
    assert reader.readout().startswith("Rank 0 to rank 1: 10 messages")


def test_a_diff_links_to_its_nodes_and_another_profile_keeps_them(reader):
    """The new run has moved a line, and has a region that changes the order of the nodes."""
    main, solve, send, refine, _ = SOLVER
    slower = [
        main,
        solve,
        send,
        refine | times([0, 9], [0, 9]),
        node("new", 3, **times([0, 1], [0, 1])),
    ]
    new = write(reader.job.folder / "new.h5", slower)
    change(new, "sites/line", [0, 23])
    moved = SEND.replace("19", "23")
    reader.open(write(reader.job.folder / "old.h5").name, new.name)
    reader.click("main/refine")
    assert (reader.chosen("Profile"), reader.chosen("Metric")) == ("new.h5", "self_time")
    assert reader.texts("h2") == ["refine"] and reader.readout() == "Rank 1: 9.000000000 s"
    reader.choose("Profile", "old.h5")
    assert reader.texts("h2") == ["refine"] and reader.readout() == "Rank 1: 3.000000000 s"
    reader.click(SEND)
    reader.choose("Metric", "calls")
    reader.choose("Profile", "new.h5")
    assert reader.texts("h2") == [moved] and reader.readout() == "Rank 1: 20"
    reader.click("new")
    reader.choose("Profile", "old.h5")
    assert reader.texts("h2") == ["refine"]
    reader.choose("Profile", "new.h5")
    assert reader.texts("h2") == ["new"]


def test_a_reload_and_back_keep_the_choices(reader, solver):
    def tree():
        order = reader.texts("[aria-sort=ascending]")
        text = reader.find("input").get_attribute("value")
        return text, order, reader.chosen("Metric"), reader.texts("h2"), reader.names()

    def flame():
        return (
            reader.chosen("Width"),
            reader.readout().split(",")[0],
            "Zoomed to solve" in reader.text(),
        )

    reader.click("Call tree")
    reader.choose("Metric", "self_time")
    reader.press("input", "e &=#")
    reader.press("input", Keys.BACKSPACE * 3)
    reader.click("Max")
    reader.click("Max")
    reader.click("refine")
    chosen = "e ", ["Max"], "self_time", ["refine"], ["main", "refine", "solve", SEND]
    assert tree() == chosen
    reader.click("Flame graph")
    reader.choose("Width", "calls")
    reader.drag((300, 60))
    reader.click("Dark theme")
    reader.reload()
    assert flame() == ("calls", "solve: 19 per rank", True)
    reader.click("Show in the call tree")
    assert tree()[::3] == ("", ["solve"])
    reader.back()
    assert flame()[::2] == ("calls", True)
    reader.back()
    assert tree() == chosen
    reader.reload()
    assert tree() == chosen
    assert reader.script("return getComputedStyle(document.body).color") == "rgb(227, 232, 240)"


def test_a_reload_keeps_the_choices_of_a_table_and_a_plot(reader, solver):
    reader.click("Ranks")
    reader.choose("Plot", "run_time")
    reader.press("canvas", Keys.HOME, "+")
    reader.click("Run")
    reader.reload()
    assert reader.readout() == "Rank 0 on a: 8.000000000 s"
    assert reader.columns("Totals", "Rank") == [("1",), ("0",)]


@pytest.mark.parametrize("width", [1300, 375])
def test_a_findings_plot_is_in_sight(reader, width):
    others = [node(f"step {i}", **times([0.001] * 2, [0.001] * 2)) for i in range(30)]
    reader.set_screen(width, height=667)
    reader.open(uneven(reader.job.folder / "uneven.h5", SOLVER + others))
    reader.click("Show in the call tree")
    assert reader.box("h2")["top"] >= 0 and reader.box(".readout")["bottom"] <= 667
    assert width == 375 or reader.box("[aria-selected=true]")["top"] >= 0


def test_shared_cores_plot_the_wait_for_a_core(reader):
    path = uneven(reader.job.folder / "shared.h5", SOLVER)
    reader.open(set_totals(path, core_wait_time=[SECOND, 4 * SECOND]))
    assert reader.texts(".finding h3")[0].startswith("1. Shared cores")
    reader.find(".finding a").click()
    reader.settle()
    assert reader.chosen("Plot") == "core_wait_time"
    assert reader.readout() == "Rank 1 on b: 4.000000000 s"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_faint_boxes_can_be_read(reader, scheme):
    reader.set_screen(scheme=scheme)
    reader.open(write(reader.job.folder / "solver.h5"))
    reader.click("Flame graph")
    reader.drag((300, 60))
    caller = reader.script(CONTRAST, reader.find("canvas"), 4, 28, 60, 16)
    reader.press("input", "refine")
    dimmed = reader.script(CONTRAST, reader.find("canvas"), 4, 76, 60, 16)
    assert min(caller, dimmed) >= 4.5


def test_names_are_whole_on_a_phone(reader):
    levels = [node(f"level {i}", i - 1, **times([8, 8], [0, 0])) for i in range(8)]
    send = node("MPI_Send", 7, "mpi", 1, **times([3, 1], [3, 1]))
    reader.set_screen(375)
    reader.open(write(reader.job.folder / "deep.h5", [*levels, send]))
    assert SEND in reader.text("td.wide") and reader.script(HIDDEN, "td") == []
    reader.click("Call tree")
    assert SEND in reader.names() and reader.script(HIDDEN, ".label") == []
