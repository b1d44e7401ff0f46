"""Photographs the running models for the PDF. Run by `nox -s still`.

The words that the page shows are kept too, so that the browser tests notice a stale picture.
"""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent

with sync_playwright() as playwright:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    browser = playwright.chromium.launch(executable_path=chromium)
    viewport = {"width": 1400, "height": 2400}  # so high that smooth scrolling crops nothing
    page = browser.new_page(viewport=viewport, device_scale_factor=2, reduced_motion="reduce")
    page.goto((HERE.parent / "_build" / "index.html").resolve().as_uri())
    playground = page.locator(".playground")
    playground.screenshot(path=HERE / "still.png")
    (HERE / "still.txt").write_text(" ".join(playground.inner_text().split()) + "\n", "utf-8")
