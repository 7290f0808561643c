import shutil

import pytest
from browser.reader import Reader
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # which root cannot have
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="session")
def chromium():
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    # Every test runs with a decimal comma, which the page must ignore.
    driver.execute_cdp_cmd("Emulation.setLocaleOverride", {"locale": "de-DE"})
    yield driver
    driver.quit()


@pytest.fixture
def reader(chromium, shared_job):
    """A test fails if the page wrote anything to the console."""
    reader = Reader(chromium, shared_job)
    reader.set_screen()
    yield reader
    assert chromium.get_log("browser") == []
