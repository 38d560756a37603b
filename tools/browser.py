"""Start a browser that is installed, for printing the book and for testing it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tools.errors import BuildError


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, headless."""
    executable = _find("Chromium", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])


@contextmanager
def firefox() -> Iterator[Browser]:
    """The Firefox on PATH, headless. This channel lets Playwright drive an ordinary Firefox."""
    executable = _find("Firefox", "firefox-esr", "firefox")
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(executable_path=executable, channel="moz-firefox")


def _find(browser: str, *commands: str) -> str:
    if not (executable := next(filter(None, map(shutil.which, commands)), None)):
        raise BuildError(f"This needs {browser}. Put one of {', '.join(commands)} on PATH.")
    return executable


def wait_for_math(page: Page) -> None:
    """Wait until MathJax has set the page, and the fonts that its layout calls for have come."""
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.evaluate("async () => { document.body.offsetHeight; await document.fonts.ready; }")
