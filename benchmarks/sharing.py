"""The size of a shared page, and how soon Chromium shows it: `python -m benchmarks.sharing`."""

import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Playwright, ViewportSize, sync_playwright

from sim3d import Simulation
from sim3d.share import share

SECONDS, TRIES = 300, 5
SCREENS = {"desktop": (1280, 720, 1), "phone": (390, 760, 2)}


def first_frame_s(playwright: Playwright, path: Path, width: int, height: int, scale: int) -> float:
    """In a new browser, until the first picture has reached the screen and been read back."""
    with playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
    ) as browser:
        page = browser.new_page(
            viewport=ViewportSize(width=width, height=height),
            device_scale_factor=scale,
            reduced_motion="reduce",
        )
        began = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#notice", state="hidden")
        page.screenshot(clip={"x": 0, "y": 0, "width": 8, "height": 8})
        return time.perf_counter() - began


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, simulation = Path(folder, "city.html"), Simulation("four_blocks")
        began = time.perf_counter()
        share(simulation, path, SECONDS)
        made_s = time.perf_counter() - began
        print(f"{SECONDS} s of four_blocks: {path.stat().st_size / 1e6:.1f} MB, in {made_s:.1f} s")
        for name, screen in SCREENS.items():
            times_s = [first_frame_s(playwright, path, *screen) for _ in range(TRIES)]
            print(f"first frame, {name}: {median(times_s):.1f} s, at worst {max(times_s):.1f} s")


if __name__ == "__main__":
    main()
