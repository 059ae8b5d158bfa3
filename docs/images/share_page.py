"""Retake `share.png`, the shared page at two sizes: `python docs/images/share_page.py`."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from make import at_its_best, waiting_for_people
from PIL import Image
from playwright.sync_api import sync_playwright

from sim3d.share import share
from sim3d.simulation import Simulation
from sim3d.view.camera.framing import starting_viewpoint

HEIGHT_PX, DESK_PX, PHONE_PX, GAP_PX = 720, 1200, 360, 20


def picture(browser, path, width_px, now, layout, row, *, follows):
    page = browser.new_page(
        viewport={"width": DESK_PX, "height": HEIGHT_PX}, reduced_motion="reduce"
    )
    page.goto(path.as_uri())
    page.get_by_label("Time").fill(f"{now.time:g}")
    page.wait_for_selector('body[aria-busy="false"]')
    box, place = page.locator("canvas").bounding_box(), np.c_[now.x, now.y, now.z + 1]
    pixels = starting_viewpoint("aerial", layout).pixels(place, (box["width"], box["height"]))
    page.mouse.click(*pixels[row, :2].tolist())
    page.set_viewport_size({"width": width_px, "height": HEIGHT_PX})
    if follows:
        page.get_by_text("Follow", exact=True).click()
    page.wait_for_selector('body[aria-busy="false"]', timeout=120_000)
    return Image.open(BytesIO(page.screenshot()))


best = at_its_best("four_blocks", lambda now, _: waiting_for_people(now)[0])
now, layout = best.snapshot(), best.network.layout
row = now.id.tolist().index(waiting_for_people(now)[1])
both = Image.new("RGB", (DESK_PX + GAP_PX + PHONE_PX, HEIGHT_PX), "white")
with TemporaryDirectory() as folder, sync_playwright() as playwright:
    path = Path(folder, "city.html")
    share(Simulation("four_blocks"), path, 60, at=round(now.time) - 20)
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
    )
    both.paste(picture(browser, path, DESK_PX, now, layout, row, follows=False))
    phone = picture(browser, path, PHONE_PX, now, layout, row, follows=True)
    both.paste(phone, (DESK_PX + GAP_PX, 0))
both = both.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=40)
both.save(Path(__file__).with_name("share.png"), optimize=True)
