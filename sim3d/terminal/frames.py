"""Puts a whole frame together: a heading, the map and a legend."""

import math
from dataclasses import replace

import numpy as np
import shapely

from sim3d.errors import printable
from sim3d.simulation import Simulation, Snapshot
from sim3d.terminal.canvas import CELL_ASPECT, Canvas, Window
from sim3d.terminal.ground import draw_ground
from sim3d.terminal.traffic import LETTERS, LIGHTS, SIGNS, draw_traffic

USUAL_COLUMN_M = 1.25  # so a row is 2.5 m, a classic file's section
MIN_COLUMN_M = USUAL_COLUMN_M / 2
WIDEST_CLEAR_COLUMN_M = 1.6  # beyond this, lanes run together
ZOOM_STEP = 1.26  # three steps double the scale
EDGE_M = 1.0
PAN_SHARE = 0.2  # of the view

Line = list[tuple[str, str]]  # pieces of text, with their styles


class Frames:
    """A view of a simulation that can be moved and scaled."""

    def __init__(self, simulation: Simulation, seconds: float, columns: int, rows: int) -> None:
        self._simulation, self._seconds = simulation, seconds
        self._layout = layout = simulation.network.layout
        bounds = np.array([roadway.bounds for roadway in layout.roadways])
        self._low, self._high = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)
        middle = (self._low + self._high) / 2
        places: list[tuple[float, ...]] = [place.at for place in layout.junctions] or [
            shapely.LineString(street.centre).interpolate(0.5, normalized=True).coords[0]
            for street in layout.streets
        ]
        self._home = min(places, key=lambda at: math.dist(at, middle))
        self._ground: Canvas | None = None
        self.window = Window(self._home[0], self._home[1], USUAL_COLUMN_M, columns, rows)
        self._go_home()

    def _go_home(self) -> None:
        """The whole level if its lanes can be told apart so, or else its middle junction."""
        whole = self._whole()
        close = replace(whole, x=self._home[0], y=self._home[1], column_m=USUAL_COLUMN_M)
        self.window = whole if whole.column_m <= WIDEST_CLEAR_COLUMN_M else close

    def _whole(self) -> Window:
        width_m, height_m = self._high - self._low + 2 * EDGE_M
        window = self.window
        column_m = max(width_m / window.columns, height_m / window.rows / CELL_ASPECT)
        column_m = max(column_m, USUAL_COLUMN_M)
        cell_m = np.array([column_m, column_m * CELL_ASPECT])
        # The middle junction lies on a cell's centre, so that its roads are drawn evenly.
        x, y = self._home + np.round(((self._low + self._high) / 2 - self._home) / cell_m) * cell_m
        return replace(window, x=x, y=y, column_m=column_m)

    def trim(self) -> None:
        """Shrink the view to the level, where that is smaller."""
        window = self.window
        reach = np.maximum(self._high - (window.x, window.y), (window.x, window.y) - self._low)
        columns, rows = 2 * np.ceil(reach / (window.column_m, window.row_m)).astype(int) + 1
        self.resize(min(columns, window.columns), min(rows, window.rows))

    def resize(self, columns: int, rows: int) -> None:
        self.window = replace(self.window, columns=columns, rows=rows)

    def pan(self, east: int, north: int) -> None:
        window = self.window
        x = window.x + east * math.ceil(window.columns * PAN_SHARE) * window.column_m
        y = window.y + north * math.ceil(window.rows * PAN_SHARE) * window.row_m
        was, now = (
            math.dist(at, np.clip(at, self._low, self._high))
            for at in ((window.x, window.y), (x, y))
        )
        if now <= was:  # the middle of the view stays over the level
            self.window = replace(window, x=x, y=y)

    def zoom(self, steps: int) -> None:
        """Closer, for a positive number."""
        widest_m = max(self._whole().column_m, self.window.column_m)
        column_m = min(max(self.window.column_m / ZOOM_STEP**steps, MIN_COLUMN_M), widest_m)
        self.window = replace(self.window, column_m=column_m)

    def toggle_whole(self) -> None:
        if self.window == self._whole():
            self._go_home()
        else:
            self.window = self._whole()

    def picture(self, remark: str = "") -> list[Line]:
        """The heading and the map, as they are now."""
        if self._ground is None or self._ground.window != self.window:
            self._ground = draw_ground(self._layout, self.window)
        now = self._simulation.snapshot()
        canvas = draw_traffic(self._ground, self._layout, now)
        return [self._heading(now, remark), *canvas.lines()]

    def legend(self) -> Line:
        level, controls = self._simulation.level, {line.control for line in self._layout.stop_lines}
        listed = level.timetabled_kinds()
        items = [("cc>", "car", "car"), ("SSS>", "suv", "SUV"), ("TTTTT>", "truck", "truck")]
        items += [("BBB>", "bus", "bus")] * bool(self._layout.bus_lines or "bus" in listed)
        mixes = [level.population.mix, *(each.mix for each in level.arrivals if each.mix)]
        has_cyclists = "bicycle" in listed or any(each.bicycle for each in mixes)
        items += [(LETTERS["bicycle"], "bicycle", "bicycle")] * has_cyclists
        items += [("cc>", "parked", "parked")] * bool(self._layout.parking_bays)
        if level.population.pedestrians or level.pedestrian_arrivals or level.pedestrian_departures:
            items.append((LETTERS["pedestrian"], "pedestrian", "person"))
        if "signal" in controls:
            items += [
                (letter, colour, "lights" * (colour == "red")) for colour, letter in LIGHTS.items()
            ]
        items += [(sign, "sign", name) for name, sign in SIGNS.items() if name in controls]
        line = [
            piece
            for sample, style, name in items
            for piece in ((sample, style), (f" {name}  " if name else " ", "land"))
        ]
        return [*line, (f"{round(self.window.row_m, 1):g} m a row", "hint")]

    def _heading(self, now: Snapshot, remark: str) -> Line:
        is_vehicle = (now.kind != "pedestrian") & (now.state != "parked")
        hidden = int((is_vehicle & ~self.window.holds(now.x, now.y)).sum())
        waiting = self._simulation.summary()["vehicles_waiting"]
        counts = f"{is_vehicle.sum()} vehicle{'s' * int(is_vehicle.sum() != 1)}"
        counts += f", {hidden} out of view" * bool(hidden) + f", {waiting} to enter" * bool(waiting)
        return [
            (f"{now.time:.1f} of {self._seconds:.10g} s", "clock"),
            (f"  {remark}" * bool(remark), "remark"),
            (f"  {counts}  ", "land"),
            (printable(self._simulation.level.name), "hint"),
        ]
