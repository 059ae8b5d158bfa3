"""Uses a page as its reader does. Where things should be is worked out with the window's camera."""

import re
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from sim3d.view.agents.looks import heights_m
from sim3d.view.camera.framing import starting_viewpoint

START_S = 120
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


class Reader:
    def __init__(self, page, path):
        self.page, self.frame, self.address = page, page.main_frame, path.as_uri()
        self.errors, self.requests = [], []
        page.set_default_timeout(120_000)
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(self.address)
        if page.locator("iframe").count():
            page.locator("iframe").scroll_into_view_if_needed()
            self.frame = page.frames[1]
        self.settle()

    def _note(self, message):
        if message.type == "error" or re.search("WebGL:|GL_INVALID", message.text):
            self.errors.append(message.text)

    def settle(self):
        self.frame.wait_for_selector('body[aria-busy="false"]')

    def text(self, selector):
        return self.frame.locator(selector).text_content()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def push(self, selector):
        self.frame.locator(selector).click()
        self.settle()

    def scrub(self, time):
        self.frame.get_by_label("Time").fill(f"{time:g}")
        self.settle()

    def point_at(self, pixel):
        box = self.box("canvas")
        x, y = box["x"] + pixel[0], box["y"] + pixel[1]
        is_phone = self.page.viewport_size == PHONE["viewport"]
        (self.page.touchscreen.tap if is_phone else self.page.mouse.click)(x, y)
        self.settle()

    def box(self, selector):
        return self.frame.locator(selector).bounding_box()

    def picture(self):
        shot = self.page.screenshot(clip=self.box("canvas"))
        return np.array(Image.open(BytesIO(shot)).convert("RGB")).astype(int)

    @property
    def clock_s(self):
        minutes, seconds = self.text("#clock").split(":")
        return 60 * int(minutes) + float(seconds)

    @property
    def chosen(self):
        return int(self.text("#name").split()[-1])

    @property
    def place(self):
        return [*map(float, re.search(r"at (\S+), (\S+) m", self.text("#details")).groups())]

    @property
    def tag_px(self):
        """Where the tag over the chosen one points."""
        style = self.frame.locator("#tag").get_attribute("style")
        return [float(re.search(rf"{side}: (\S+)px", style)[1]) for side in ("left", "top")]

    def pixels(self, layout, now, up=0.5, pane=0, panes=1):
        """Of each agent, so far up its height, as first seen in one of some panes in a row."""
        box, camera = self.box("canvas"), starting_viewpoint("aerial", layout)
        width, height = box["width"] / panes, box["height"]
        widened = camera.focal_length * min(1, 1.2 * width / height)
        points = np.c_[now.x, now.y, now.z + up * heights_m(now, np.arange(len(now)))]
        pixels = replace(camera, focal_length=widened).pixels(points, (width, height))
        return pixels[:, :2] + (pane * width, 0)


def row_of(now, agent):
    return now.id.tolist().index(agent)


def central(now, is_suitable):
    """The row of the one nearest to the middle of the level."""
    return int(np.where(is_suitable, np.hypot(now.x, now.y), np.inf).argmin())
