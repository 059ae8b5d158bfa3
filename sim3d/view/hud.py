"""The status line and the list of controls."""

import time

from panda3d.core import NodePath

from sim3d.view.mesh import rgb
from sim3d.view.overlay import DIM_INK, INK, add_panel, add_text, put
from sim3d.view.playback import Playback

CONTROLS = (
    ("W A S D", "Fly"),
    ("Q  E", "Down, up"),
    ("Shift", "Fly faster"),
    ("Drag", "Look around"),
    ("Wheel", "Move in and out"),
    ("1  2  3", "Aerial, street, overview"),
    ("Space", "Pause"),
    ("N", "Step one tick"),
    ("+  -", "Faster, slower"),
    ("R", "Rays and states"),
    ("H", "This help"),
    ("Esc", "Quit"),
)
ACCENT = rgb(0xFFD166)
MARGIN_PX, PADDING_PX, GAP_PX, LINE_PX, TEXT_PX = 14, 14, 18, 25, 15
STATUS_HEIGHT_PX = 32
LONGEST_NAME = 40


class Hud:
    def __init__(self, overlay: NodePath) -> None:
        self.status = overlay.attach_new_node("status")
        self.help = _help_panel(overlay)
        self.help.hide()
        self._fields: tuple[str, ...] = ()
        self._rate, self._frames, self._counting_since_s = "- fps", 0, time.perf_counter()
        put(self.status, MARGIN_PX, MARGIN_PX)
        put(self.help, MARGIN_PX, MARGIN_PX + STATUS_HEIGHT_PX + 8)

    def toggle_help(self) -> None:
        if self.help.is_hidden():
            self.help.show()
        else:
            self.help.hide()

    def draw(self, playback: Playback) -> None:
        self._frames += 1
        if (seconds := time.perf_counter() - self._counting_since_s) >= 1:
            self._rate = f"{self._frames / seconds:.0f} fps"
            self._frames, self._counting_since_s = 0, self._counting_since_s + seconds
        fields = (*status_fields(playback), self._rate, "H for help")
        if fields == self._fields:
            return
        self._fields = fields
        self.status.node().remove_all_children()
        x_px = PADDING_PX
        pace = ACCENT if playback.paused or playback.speed != 1 else INK
        for words, colour in zip(
            fields, (ACCENT, INK, pace, INK, INK, DIM_INK, DIM_INK), strict=True
        ):
            text, width_px = add_text(self.status, words, TEXT_PX, colour)
            put(text, x_px, 21)
            x_px += width_px + GAP_PX
        add_panel(self.status, (x_px - GAP_PX + PADDING_PX, STATUS_HEIGHT_PX))


def status_fields(playback: Playback) -> tuple[str, ...]:
    now, name = playback.snapshot, playback.simulation.level.name
    people = int((now.kind == "pedestrian").sum())
    vehicles = len(now) - people
    minutes, tenths = divmod(round(now.time * 10), 600)
    # Tenths would be a blur while running, but show that a single step did something.
    seconds = f"{tenths / 10:04.1f}" if playback.paused else f"{tenths // 10:02}"
    return (
        name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…",
        f"{minutes}:{seconds}",
        "paused" if playback.paused else f"speed {playback.speed:g}x",
        f"{vehicles:,} {'vehicle' if vehicles == 1 else 'vehicles'}",
        f"{people:,} {'person' if people == 1 else 'people'}",
    )


def _help_panel(overlay: NodePath) -> NodePath:
    panel, keys_px, widest_px = overlay.attach_new_node("help"), 84, 0
    for line, (keys, meaning) in enumerate(CONTROLS):
        baseline_px = PADDING_PX + 14 + line * LINE_PX
        put(add_text(panel, keys, TEXT_PX, ACCENT)[0], PADDING_PX, baseline_px)
        text, width_px = add_text(panel, meaning, TEXT_PX)
        put(text, PADDING_PX + keys_px, baseline_px)
        widest_px = max(widest_px, width_px)
    add_panel(panel, (keys_px + widest_px + 2 * PADDING_PX, len(CONTROLS) * LINE_PX + 22))
    return panel
