"""Chromium from the PATH, driven by Playwright."""

import re
import shutil
from contextlib import contextmanager

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium(*flags, headless=True, program=None):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program or chromium_path(), args=[*_FLAGS, *flags], headless=headless
        )
        try:
            yield browser
        finally:
            browser.close()


def light_chromium():
    """Where it is installed, the same engine without the browser's window, which costs more than a page."""
    return chromium(program=shutil.which("chromium-headless-shell"))


def assert_accessible(page):
    """axe finds nothing serious or critical in what the page shows now."""
    from axe_playwright_python.sync_playwright import Axe

    faults = [
        f"{fault['id']} at {node['target']}: {node['failureSummary']}"
        for fault in Axe().run(page).response["violations"]
        for node in fault["nodes"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert not faults, "\n".join(faults)


def open_page(page, daemon, view=""):
    """Returns once the page hears the daemon, and knows what it may do."""
    page.goto(daemon.url + view)
    page.locator("#movements button").first.wait_for(state="attached")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def numbers(text):
    return [float(found) for found in re.findall(r"-?[\d.]*\d", text.replace("−", "-"))]
