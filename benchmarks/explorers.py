"""The chapters in JupyterLab, driven in Chromium: running all cells, and moving every slider."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import nbformat
from playwright.sync_api import sync_playwright

from .common import dmap_or_none, duration, header, row

# The page times itself, from the key press to the frame after the new picture is decoded.
TIME_NEXT_PICTURE = """box => {
  window.answered = new Promise(resolve => {
    let pressed;
    window.addEventListener("keydown", event => { pressed = event.timeStamp; },
                            {once: true, capture: true});
    const observer = new MutationObserver(async () => {
      observer.disconnect();
      await box.querySelector("img").decode();
      requestAnimationFrame(() => resolve((performance.now() - pressed) / 1000));
    });
    observer.observe(box.querySelector(".widget-html-content"), {childList: true});
  });
}"""


@contextmanager
def jupyterlab(folder):
    """Serve `folder/chapters` on this machine alone; yield a template for a notebook's address."""
    settings = folder / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # or sliders out of view are not in the page
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / "workspaces"),
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.news_url=None"]
    command = [sys.executable, "-m", "jupyterlab", *options, folder / "chapters"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            while not list(folder.glob("runtime/jpserver-*-open.html")):
                if server.poll() is not None:
                    raise RuntimeError("JupyterLab did not start.")
                sleep(0.5)
            sleep(1)
            port = json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}&reset"
        finally:
            server.terminate()


def run_all(page):
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    start = perf_counter()
    page.wait_for_function(
        "[...document.querySelectorAll('.jp-OutputArea-output')].at(-1)?.innerText.trim() == 'end'",
        polling=100,
    )
    return perf_counter() - start


def step(box, handle, key):
    box.evaluate(TIME_NEXT_PICTURE)
    handle.press(key)
    return box.page.evaluate("window.answered")


def slider_steps(page):
    """Walk each slider to both ends. Only a first visit counts, since pictures are cached."""
    for box in page.locator(".widget-vbox").all():
        box.scroll_into_view_if_needed()
        for handle in box.locator(".noUi-handle").all():
            start, last = (
                round(float(handle.get_attribute(f"aria-value{x}"))) for x in ("now", "max")
            )
            for _ in range(last - start):
                yield step(box, handle, "ArrowRight")
            for _ in range(last - start):
                step(box, handle, "ArrowLeft")
            for _ in range(start):
                yield step(box, handle, "ArrowLeft")


def run():
    header("chapter", "run all", "median slider step", "slowest step")
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        return row("Chromium", "missing", "", "")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        chapters = Path(name, "chapters")
        command = [sys.executable, "-m", "romgl_mini", "chapters", chapters]
        subprocess.run(command, check=True, capture_output=True)
        browser = playwright.chromium.launch(executable_path=chromium)
        with jupyterlab(Path(name)) as address:
            for path in sorted(chapters.glob("*.ipynb")):
                if "case-study" in path.name and not dmap_or_none():
                    continue
                notebook = nbformat.read(path, 4)
                notebook.cells.append(nbformat.v4.new_code_cell("print('end')"))
                nbformat.write(notebook, path)
                page = browser.new_page()
                page.set_default_timeout(300_000)
                page.goto(address.format(path.name))
                seconds, steps = run_all(page), list(slider_steps(page))
                row(int(path.name[:2]), *map(duration, (seconds, median(steps), max(steps))))
                page.close()
