#!/usr/bin/env python3
"""Drives the web page in Chromium: check.py [SITE [FOLDER FOR SCREENSHOTS]]."""

import functools
import http.server
import io
import shutil
import sys
import threading
from pathlib import Path

from PIL import Image, ImageChops
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
# Pixels of a window of 1280 by 760. The inspector is drawn on the canvas, so it has no elements.
SAVE, STATS_TAB, AGENTS_TAB, PAUSE = (974, 153), (1176, 124), (1227, 124), (964, 153)
SAVE_GRID, LEVEL = (1000, 662), (0, 220, 900, 560)
# A full bar is blue to its end. It is one row lower where there are spaces to choose from.
ENDS_OF_BAR = [(1266, 102, 1267, 103), (1266, 123, 1267, 124)]
TOP_OF_NODES_PLOT = [(955, 310, 1270, 325)]
RED, BLUE = 0, 2
# With no GPU a frame may take seconds.
PATIENCE_MS = 240_000


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def frames(page: Page, count: int) -> None:
    page.evaluate("async (count) => { while (count--) await new Promise(requestAnimationFrame) }", count)


def click(page: Page, place: tuple[int, int]) -> None:
    page.mouse.move(*place)
    frames(page, 2)
    # Within one frame, or a slow one would make it a drag.
    page.mouse.click(*place)
    frames(page, 2)


def picture(page: Page, file: Path | None = None) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot(path=file))).convert("RGB").crop(LEVEL)


def changed_pixels(page: Page, count: int) -> int:
    before = picture(page)
    frames(page, count)
    return sum(ImageChops.difference(before, picture(page)).convert("L").histogram()[24:])


def wait_for(page: Page, what: str, places: list[tuple[int, int, int, int]], channel: int) -> None:
    """Waits until red, green or blue is bright in any of these places."""
    for _ in range(20):
        frames(page, 8)
        window = Image.open(io.BytesIO(page.screenshot())).convert("RGB").getchannel(channel)
        if any(max(window.crop(place).tobytes()) > 100 for place in places):
            return frames(page, 8)
    raise AssertionError(f"{what} never came")


def check_example(browser: Browser, address: str, name: str, shots: Path) -> None:
    page = browser.new_page(viewport={"width": 1280, "height": 760})
    page.set_default_timeout(PATIENCE_MS)
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: errors.append(line.text) if "ERROR" in line.text or line.type == "error" else None)
    page.goto(f"{address}?{name}")
    page.wait_for_selector("#cover", state="hidden")
    assert page.evaluate("bar.value == bar.max"), "the loading bar did not fill"
    wait_for(page, "the grid", ENDS_OF_BAR, BLUE)
    if name == "crowd":
        wait_for(page, "a path", TOP_OF_NODES_PLOT, RED)
    assert len(set(picture(page, shots / f"{name}.png").tobytes())) > 100, "nothing is drawn"
    if name == "maze":
        with page.expect_download(timeout=60_000) as settings:
            click(page, SAVE)
        assert settings.value.suggested_filename == "navgrid.ron"
        assert "cell_size" in Path(settings.value.path()).read_text()
        click(page, STATS_TAB)
        picture(page, shots / "maze-stats.png")
        with page.expect_download(timeout=60_000) as grid:
            click(page, SAVE_GRID)
        assert Path(grid.value.path()).stat().st_size > 1000
    elif name == "guards":
        walking = changed_pixels(page, 3)
        click(page, AGENTS_TAB)
        click(page, PAUSE)
        frames(page, 8)
        paused = changed_pixels(page, 3)
        picture(page, shots / "guards-paused.png")
        assert walking > 50 and paused < walking / 5, f"{walking} pixels changed, and {paused} in a pause"
    else:
        assert changed_pixels(page, 3) > 50, "nothing moves"
    assert not errors, errors
    page.close()
    print(f"{name} runs.")


def main() -> None:
    site = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "target/site"
    shots = Path(sys.argv[2]) if len(sys.argv) > 2 else ROOT / "target/site-shots"
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    with sync_playwright() as playwright:
        launch = functools.partial(playwright.chromium.launch, executable_path=shutil.which("chromium"))
        page = launch(args=["--disable-3d-apis"]).new_page()
        page.goto(address)
        page.screenshot(path=shots / "no-webgl.png")
        assert "needs WebGL2" in page.inner_text("#message")
        browser = launch(args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"])
        for name in ("maze", "guards", "crowd", "harbour"):
            check_example(browser, address, name, shots)


if __name__ == "__main__":
    main()
