"""The commands that a viewer sends. They are the only way in which the view changes a run."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, Protocol

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Street
from sim3d.view.camera.rig import Rig
from sim3d.view.options import Options
from sim3d.view.playback.frames import Frame, in_traffic
from sim3d.view.playback.source import Playback
from sim3d.view.render.mesh import Floats
from sim3d.view.wording import spoken

# How far the sliders go: the metres of lane for each vehicle, and of sidewalk for each person.
LANE_EACH_M, SIDEWALK_EACH_M = 14.0, 2.5
BESIDE_ROAD_M = 4.0  # a pointer on the sidewalk still means the road

Tool = Literal["obstacle", "closure"]
PROMPTS = {
    "obstacle": "Click a road or a sidewalk to drop it",
    "closure": "Click a road to close it, or to open it again",
}


class Sender(Protocol):
    """What a command needs of the session that sends it."""

    frame: Frame
    options: Options
    rig: Rig

    def select(self, thing: int | str | None) -> None: ...

    def tell(self, words: str) -> None: ...


class Commands:
    def __init__(self, session: Sender, playback: Playback) -> None:
        self._session, self._playback, self._simulation = session, playback, playback.simulation
        self.tool: Tool | None = None  # what the next click does
        self._dropped: list[int] = []
        layout, level = playback.layout, self._simulation.level
        lane_m = sum(polyline.length(each.centre) * len(each.lanes) for each in layout.streets)
        sidewalk_m = sum(polyline.length(each.kerb) for each in layout.sidewalks)
        self._counts = {
            "vehicles": level.population.vehicles,
            "pedestrians": level.population.pedestrians,
        }
        room = {"vehicles": lane_m / LANE_EACH_M, "pedestrians": sidewalk_m / SIDEWALK_EACH_M}
        self._most = {k: max(math.ceil(room[k] / 10) * 10, n) for k, n in self._counts.items()}

    def population(self) -> dict[str, tuple[int, int]]:
        """How many of each kind are to be held, and the most worth asking for."""
        return {kind: (count, self._most[kind]) for kind, count in self._counts.items()}

    def set_population(self, kind: str, count: int) -> None:
        if self._send(lambda: self._simulation.set_population(**{kind: count})):
            self._counts[kind] = count

    def toggle_tool(self, tool: Tool) -> None:
        self.tool = None if self.tool == tool else tool
        self._session.tell(PROMPTS[tool] if self.tool else "")

    def use_tool(self, point: Floats) -> None:
        use = self.drop_obstacle if self.tool == "obstacle" else self.toggle_closure
        self.tool = None
        use(point)

    def toggle_closure(self, point: Floats | None) -> None:
        """Of the road at a point."""
        street = None if point is None else self._street_at(point)
        if street is None:
            self._session.tell("Point at a road, between its junctions, to close or open it")
            return
        is_closed = street.name in self._session.frame.snapshot.closed_roads
        command = self._simulation.open_road if is_closed else self._simulation.close_road
        if self._send(partial(command, street.name)):
            news = "is open again" if is_closed else "is closed to motor traffic"
            self._session.tell(f"{street.title or spoken(street.name)} {news}")

    def _street_at(self, point: Floats) -> Street | None:
        """On a bridge, it is the one at that height."""
        layout, spot, found = self._playback.layout, shapely.Point(point[:2]), []
        gaps_m = shapely.distance(layout.roadways[: len(layout.streets)], spot)
        for at in np.flatnonzero(gaps_m < BESIDE_ROAD_M).tolist():
            street = layout.streets[at]
            along_m = shapely.LineString(street.centre).project(spot)
            z = np.interp(along_m, polyline.stations(street.centre), street.heights)
            found.append((gaps_m[at] + abs(z - point[2]), at))
        return layout.streets[min(found)[1]] if found else None

    def drop_obstacle(self, point: Floats) -> None:
        """Square to the nearest street."""
        x, y, _ = point.tolist()
        centres = [each.centre for each in self._playback.layout.streets]
        lines, spot = [shapely.LineString(each) for each in centres], shapely.Point(x, y)
        nearest = int(np.argmin(shapely.distance(lines, spot)))
        heading = polyline.pose_at(centres[nearest], lines[nearest].project(spot)).heading
        if self._send(
            lambda: self._dropped.append(self._simulation.place_obstacle(x, y, heading=heading))
        ):
            self._session.tell("It lands as soon as nobody is in the way")

    def clear_obstacles(self) -> None:
        """Those that have yet to land too."""
        landed = [each.id for each in self._session.frame.snapshot.obstacles]
        for obstacle in {*self._dropped, *landed}:
            self._send(partial(self._simulation.remove_obstacle, obstacle))
        self._dropped.clear()

    def break_down(self) -> None:
        self._disable(self._simulation.break_down)

    def crash(self) -> None:
        self._disable(self._simulation.crash)

    def remove(self) -> None:
        """Whatever is selected."""
        chosen, simulation = self._session.options.selected, self._simulation
        if not isinstance(chosen, int):
            self._session.tell("Click a vehicle, a person or an obstacle first")
            return
        is_obstacle = any(each.id == chosen for each in self._session.frame.snapshot.obstacles)
        remove = simulation.remove_obstacle if is_obstacle else simulation.remove
        if self._send(partial(remove, chosen)):
            self._dropped = [each for each in self._dropped if each != chosen]
            self._session.select(None)

    def remove_all(self) -> None:
        if self._send(self._simulation.remove_all):
            self._counts = dict.fromkeys(self._counts, 0)

    def toggle_rain(self) -> None:
        is_raining = self._session.frame.snapshot.is_raining
        self._send(self._simulation.stop_rain if is_raining else self._simulation.start_rain)

    def repair(self) -> None:
        if self._send(self._simulation.repair):
            self._session.tell("The roads are as good as new")

    def _disable(self, command: Callable[[int], object]) -> None:
        """The selected vehicle, or else the sound one nearest the middle of the picture."""
        now, row = (
            self._session.frame.snapshot,
            self._session.frame.row_of(self._session.options.selected),
        )
        if row is None or not in_traffic(now)[row]:
            rows = np.flatnonzero(in_traffic(now) & ~now.hazard_lights)
            if not len(rows):
                self._session.tell("There is no vehicle to stop")
                return
            places = np.c_[now.x, now.y, now.z][rows]
            right, up, depth_m = self._session.rig.viewpoint.project(places).T
            row = rows[(np.hypot(right, up) + np.abs(depth_m) / 400).argmin()]
        vehicle = int(now.id[row])
        if self._send(lambda: command(vehicle)):
            self._session.select(vehicle)

    def _send(self, command: Callable[[], object]) -> bool:
        """A refusal is shown, and is no reason to close the window."""
        try:
            command()
        except ValueError as error:
            self._session.tell(str(error))
            return False
        self._playback.refresh()
        return True
