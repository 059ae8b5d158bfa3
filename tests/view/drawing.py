"""Works the editor's window with a real mouse and real keys. Places are given in metres."""

from contextlib import contextmanager
from pathlib import Path

from tests.view.driving import opened

WATCHED = Path(__file__).with_name("watched_editor.py")


class Drawing:
    def __init__(self, window, folder):
        self.window, self._folder = window, folder
        self.push, self.press = window.push, window.press

    @property
    def level(self):
        return self.window.frame["level"]

    @property
    def words(self):
        return " ".join(self.window.frame["words"])

    def pixel(self, x, y):
        left, top, scale = self.window.frame["origin"]
        return round(left + x * scale), round(top - y * scale)

    def click(self, x, y):
        self.window.click(*self.pixel(x, y))

    def point_at(self, x, y):
        self.point_at_pixel(*self.pixel(x, y))

    def point_at_pixel(self, x, y):
        self.window.xdotool("mousemove", "--window", self.window.id, round(x), round(y))
        self.window.settle()

    def drag(self, start, end):
        self.drag_pixels(self.pixel(*start), self.pixel(*end))

    def drag_pixels(self, start, end):
        for pixel, action in ((start, "mousedown"), (end, "mouseup")):
            self.point_at_pixel(*pixel)
            self.window.xdotool(action, 1)
            self.window.settle()

    def middle_of(self, label, which=0):
        return self.window.frame["buttons"][label][which]

    def draw(self, start, end):
        self.click(*start)
        self.click(*end)

    def control(self, key, modifier="ctrl"):
        with self.window.holding(modifier):
            self.window.until(lambda frame: frame["keys"])
            self.window.xdotool("key", key)
            for _ in range(4):
                self.window.until(lambda _: True)
        # Ursina never lets go of a "meta-s".
        self.window.until(lambda frame: all("-" in held for held in frame["keys"]))

    def type(self, text, field=None):
        """Into a field, or else the one that has the keyboard; then Enter."""
        if field:
            at = map(round, self.window.frame["buttons"][f"##{field}"][0])
            self.window.xdotool("mousemove", "--window", self.window.id, *at, "click", 1)
        self.window.until(lambda frame: frame["is_typing"])
        self.window.xdotool("type", text)
        self.window.xdotool("key", "Return")
        self.window.until(lambda frame: not frame["is_typing"])
        self.window.until(lambda _: True)

    def screenshot(self, path):
        (self._folder / "wish").write_text(str(path))
        wish = (self._folder / "wish").rename(self._folder / "screenshot")
        self.window.until(lambda _: not wish.exists())


@contextmanager
def editing(level, display, folder, size=(960, 600)):
    env = display | {"SIM3D_STATE_DIR": str(folder / "state")}
    with opened(level, env, folder, script=WATCHED) as window:
        window.resize(*size)
        yield Drawing(window, folder)
