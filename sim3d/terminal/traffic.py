"""Draws what changes: lights, crosswalks, vehicles and people."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Crosswalk, Layout, StopLine, Street
from sim3d.simulation import Snapshot
from sim3d.terminal.canvas import Canvas, nearest

LETTERS = {"car": "c", "suv": "S", "truck": "T", "bus": "B", "bicycle": "b", "pedestrian": "o"}
LIGHTS = {"green": "G", "yellow": "Y", "red": "R"}  # the freest first
SIGNS = {"stop": "!", "yield": "?"}
BARRIER = "#"
DISABLED = ("broken_down", "crashed")
# Of a cell. At the usual scale, a car is then shorter than an SUV but just as wide.
LENGTH_ROUNDING, WIDTH_ROUNDING = 0.45, 0.65
LAMP_BEYOND_KERB_M = 1.2
MARGIN_M = 15.0  # what lies this far outside the view may still reach into it


def draw_traffic(ground: Canvas, layout: Layout, now: Snapshot) -> Canvas:
    canvas, window = ground.copy(), ground.window
    for walk in layout.crosswalks:
        if not walk.is_diagonal and window.holds(*walk.start, math.dist(walk.start, walk.end)):
            _draw_crosswalk(canvas, walk, now.signals.get(walk.signal))
    for line in layout.stop_lines:
        if line.control != "none" and window.holds(*line.middle, MARGIN_M):
            _draw_stop_line(canvas, line, now.signals, -1 if layout.drive == "right" else 1)
    for street in layout.streets if now.closed_roads else ():
        if street.name in now.closed_roads:
            _draw_barriers(canvas, street)
    seen = np.flatnonzero(window.holds(now.x, now.y, MARGIN_M))
    for row in seen[np.argsort(now.z[seen], kind="stable")]:  # a bridge hides what is under it
        if now.kind[row] == "pedestrian":
            canvas.put(*window.cell_of(now.x[row], now.y[row]), LETTERS["pedestrian"], "pedestrian")
        else:
            _draw_vehicle(canvas, now, row)
    return canvas


def _draw_crosswalk(canvas: Canvas, walk: Crosswalk, signal: str | None) -> None:
    steps = 2 * math.ceil(math.dist(walk.start, walk.end) / canvas.window.column_m)
    for point in np.linspace(walk.start, walk.end, steps):
        cell = canvas.window.cell_of(*point)
        if canvas.style_at(*cell) == "road":
            canvas.put(*cell, "=", "walk" if signal == "walk" else "line")


def _draw_barriers(canvas: Canvas, street: Street) -> None:
    for centre in (street.centre, street.centre[::-1]):
        east, north = np.abs(centre[1] - centre[0])
        at = polyline.pose_at(centre, canvas.window.row_m).at
        for cell in _across(canvas, at, street.half_width_m, north > east):
            canvas.put(*cell, BARRIER, "red")


def _draw_stop_line(canvas: Canvas, line: StopLine, signals: dict[str, str], kerb: int) -> None:
    """The light stands on the line, and again at the kerb, where no vehicle hides it."""
    if line.control == "signal":
        shown = {signals[name] for name in line.signal.split()}
        style = next((colour for colour in LIGHTS if colour in shown), "red")
        character = LIGHTS[style]
    else:
        character, style = SIGNS[line.control], "sign"
    window, ahead = canvas.window, np.array([math.cos(line.heading), math.sin(line.heading)])
    to_kerb = kerb * np.array([-ahead[1], ahead[0]])
    cell_m = 1 / max(abs(ahead[0]) / window.column_m, abs(ahead[1]) / window.row_m)
    middle = line.middle + ahead * cell_m / 2  # just clear of the first vehicle's nose
    is_upright = abs(ahead[1]) > abs(ahead[0])
    for row, column in _across(canvas, middle, line.width_m / 2, is_upright):
        canvas.put(row, column, character, style)
    if line.to_kerb_m < line.width_m:
        lamp = middle + to_kerb * (line.to_kerb_m + LAMP_BEYOND_KERB_M)
        canvas.put(*window.cell_of(*lamp), character, style)


def _across(canvas: Canvas, at: Points, width_m: float, is_upright: bool) -> list[tuple[int, int]]:
    """The cells side by side that something of a given width takes."""
    row, column = canvas.window.place_of(*at)
    cell_m = canvas.window.column_m if is_upright else canvas.window.row_m
    count = max(int(width_m / cell_m + WIDTH_ROUNDING), 1)
    places = [index - (count - 1) / 2 for index in range(count)]
    if is_upright:
        return [(nearest(row), nearest(column + place)) for place in places]
    return [(nearest(row + place), nearest(column)) for place in places]


def _draw_vehicle(canvas: Canvas, now: Snapshot, index: int) -> None:
    """A row of the kind's letter with an arrow for a nose, always the same number of cells."""
    window, kind = canvas.window, str(now.kind[index])
    ahead = np.array([math.cos(now.heading[index]), math.sin(now.heading[index])])
    cell_m = 1 / max(abs(ahead[0]) / window.column_m, abs(ahead[1]) / window.row_m)
    count = max(int(now.length[index] / cell_m + LENGTH_ROUNDING), 1)
    is_upright = abs(ahead[1]) > abs(ahead[0])
    nose = ("^" if ahead[1] > 0 else "v") if is_upright else (">" if ahead[0] > 0 else "<")
    nose = "x" if now.state[index] in DISABLED else nose
    front = (now.x[index], now.y[index]) + ahead * (now.length[index] - cell_m) / 2
    for back in reversed(range(count)):
        character = nose if back == 0 and count > 1 else LETTERS[kind]
        for cell in _across(canvas, front - ahead * back * cell_m, now.width[index], is_upright):
            canvas.put(*cell, character, "parked" if now.state[index] == "parked" else kind)
