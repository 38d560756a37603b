"""Start the Chromium that is installed, for printing the book and for testing it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tools.errors import BuildError

NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, headless."""
    if not (executable := next(filter(None, map(shutil.which, NAMES)), None)):
        raise BuildError(f"This needs Chromium. Put one of {', '.join(NAMES)} on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])


def wait_for_math(page: Page) -> None:
    """Wait until MathJax has set the page, and the fonts that its layout calls for have come."""
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.evaluate("async () => { document.body.offsetHeight; await document.fonts.ready; }")
