"""Remake book/_static/report.png, the picture of the report on the Paul data. Needs Chromium."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from romgl_mini.cli import main

# The opening and the explorer, without what lies between them.
HIDDEN = "#states, #networks > h2, #networks > p, #neighbours { display: none }"
COMPACT = "#networks { padding-top: 1rem } #drawing { height: 470px }"

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    main(["fit", "--example", "paul", "--compare", "Erythrocyte", "Monocytes", "--out", folder])
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 1100}, device_scale_factor=1.5)
    page.goto(Path(folder, "report.html").as_uri())
    page.add_style_tag(content=HIDDEN + COMPACT)
    page.select_option("#state", label="Monocytes")
    page.evaluate("drawing.cy.resize()")
    page.get_by_role("button", name="Fit", exact=True).dispatch_event("click")
    page.wait_for_timeout(1000)
    box = page.locator(".explorer").bounding_box()
    picture = page.screenshot(clip=dict(x=0, y=0, width=1200, height=box["y"] + box["height"] + 14))
small = Image.open(BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
small.save(Path(__file__).parents[1] / "book/_static/report.png", optimize=True)
