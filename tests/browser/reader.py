"""Reads a report in Chromium, with the mouse and the keys."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

VIEWS = [
    "Overview",
    "Waiting",
    "Critical path",
    "Call tree",
    "Flame graph",
    "Ranks",
    "History",
    "Messages",
    "Threads and CPUs",
    "Files",
    "Memory",
    "Run and warnings",
]
SETTLE = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
TEXTS = "return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)"
ROWS = """return [...arguments[0].querySelectorAll("tr, [role=row]")]
    .map(row => [...row.children].map(cell => cell.textContent))"""
# From a copy, since Chromium warns of a canvas that is read often.
PIXEL = """const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(arguments[0], -arguments[1], -arguments[2]);
    return [...copy.getImageData(0, 0, 1, 1).data]"""


class Reader:
    def __init__(self, driver, job):
        self.driver, self.job = driver, job

    def set_screen(self, width=1300, scheme="light", height=1200):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, *arguments):
        """Exports a page, shows it, and returns its file."""
        page = self.job.folder / "page.html"
        self.job.report("export", "--output", page, *arguments)
        self.driver.get("about:blank")
        self.driver.get(page.as_uri())
        self.settle()
        return page

    def settle(self):
        self.driver.execute_async_script(SETTLE)

    def reload(self):
        self.driver.refresh()
        self.settle()

    def back(self):
        self.driver.back()
        self.settle()

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script(TEXTS, selector)

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def click(self, text):
        """Clicks the first link, button or row of the tree with this text."""
        path = f"//*[self::a or self::button or contains(@class, 'label')][.='{text}']"
        self.driver.find_element(By.XPATH, path).click()
        self.settle()

    def choose(self, label, choice):
        Select(self.find(f"select[aria-label='{label}']")).select_by_visible_text(choice)
        self.settle()

    def chosen(self, label):
        return Select(self.find(f"select[aria-label='{label}']")).first_selected_option.text

    def box(self, selector):
        """Where it is in the window."""
        return self.script("return arguments[0].getBoundingClientRect()", self.find(selector))

    def press(self, selector, *keys):
        self.find(selector).send_keys(*keys)
        self.settle()

    def move(self, mouse, x, y):
        """Over the canvas, in pixels from its top left corner."""
        canvas = self.find("canvas")
        self.script("arguments[0].scrollIntoView({block: 'center'})", canvas)
        width, height = canvas.size["width"], canvas.size["height"]
        return mouse.move_to_element_with_offset(canvas, x - width // 2, y - height // 2)

    def hover(self, x, y):
        self.move(ActionChains(self.driver, duration=0), x, y).perform()
        self.settle()

    def drag(self, first, *points):
        """One point is a click."""
        mouse = self.move(ActionChains(self.driver, duration=0), *first).click_and_hold()
        for point in points:
            self.move(mouse, *point)
        mouse.release().perform()
        self.settle()

    def pixel(self, x, y):
        return self.script(PIXEL, self.find("canvas"), x, y)

    def table(self, heading=None):
        """The rows of the tree, or of the first table under a heading, by their headings."""
        path = f"//section[h2='{heading}']//table" if heading else "//*[@role='treegrid']"
        headings, *rows = self.script(ROWS, self.driver.find_element(By.XPATH, path))
        return [dict(zip(headings, row)) for row in rows]

    def columns(self, heading, *names):
        return [tuple(row[name] for name in names) for row in self.table(heading)]

    def names(self):
        return [row["Name"] for row in self.table()]

    def readout(self):
        return self.text(".readout").removesuffix(" Show in the call tree")

    def tour(self):
        """Visits every view, and returns their text."""
        texts = []
        for view in VIEWS:
            self.click(view)
            assert self.texts("nav [aria-current]") == [view]
            texts.append(self.text())
        assert not any(word in text for text in texts for word in ("NaN", "undefined", "null"))
        return dict(zip(VIEWS, texts))
