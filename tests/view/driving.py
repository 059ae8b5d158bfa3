"""Drives the real window with real keys and a real mouse. It waits on frames, not on time."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from sim3d.simulation import Simulation

WATCHED = Path(__file__).with_name("watched_window.py")
MOST_FRAMES = 2000
HUNG_S = 180


class Window:
    def __init__(self, process, env):
        self._process, self._env = process, env
        self.until(lambda frame: frame["contrast"] > 20)
        self.id = self.xdotool("search", "--name", "^sim3d: ").strip()
        # Small, to be quick. With no window manager, keys go to the window under the pointer.
        self.xdotool("windowsize", self.id, 600, 400, "mousemove", "--window", self.id, 450, 300)
        self.until(lambda frame: frame["aspect"] == pytest.approx(1.5))

    def xdotool(self, *words):
        words = ["xdotool", *map(str, words)]
        return subprocess.run(
            words, env=self._env, check=True, capture_output=True, text=True
        ).stdout

    def until(self, condition):
        for _ in range(MOST_FRAMES):
            line = self._process.stdout.readline()
            assert line, self._process.stderr.read()
            self.frame = json.loads(line)
            if condition(self.frame):
                return self.frame
        pytest.fail(f"it never happened; the last frame was {self.frame}")

    def settle(self):
        """The first frame after all input so far has been handled and the camera has stopped."""
        self.xdotool("keydown", "F9")
        self.until(lambda frame: "f9" in frame["keys"])
        self.xdotool("keyup", "F9")
        self.until(lambda frame: "f9" not in frame["keys"])
        while self.frame["camera"] != self.until(lambda _: True)["camera"]:
            pass
        return self.frame

    def press(self, *keys):
        self.xdotool("key", *keys)
        return self.settle()

    def resize(self, width, height):
        self.xdotool("windowsize", self.id, width, height)
        self.until(lambda frame: frame["aspect"] == pytest.approx(width / height))
        return self.settle()

    def click(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y), "click", 1)
        self.settle()
        return self.settle()  # ImGui takes a frame for each of the move, press and release

    def push(self, label, which=0):
        return self.click(*self.frame["buttons"][label][which])

    @contextmanager
    def holding(self, *keys):
        self.xdotool("keydown", *keys)
        try:
            yield
        finally:
            self.xdotool("keyup", *reversed(keys))

    def quit(self):
        self.xdotool("key", "Escape")
        last = self.until(lambda frame: "digest" in frame)
        assert (self._process.wait(), self._process.stderr.read()) == (0, "")
        return last


@contextmanager
def opened(level, env, folder, start_s=0, script=WATCHED):
    Simulation()  # so that the other process has no compiling to announce
    words, pipe = [sys.executable, "-B", script, level, str(start_s)], subprocess.PIPE
    with subprocess.Popen(
        words, env=env, cwd=folder, stdout=pipe, stderr=pipe, text=True
    ) as process:
        watchdog = threading.Timer(HUNG_S, process.kill)
        watchdog.start()
        try:
            yield Window(process, env)
        finally:
            watchdog.cancel()
            process.kill()
