"""Moves the camera: flying, circling, from above, or with an agent. Nothing here draws."""

import math
from dataclasses import replace

import numpy as np
import shapely

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import hand_of
from sim3d.view.agents.looks import EYES_M
from sim3d.view.camera.framing import TOP_FOCAL_LENGTH, starting_viewpoint
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.playback.frames import Frame
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import FOCAL_LENGTH, LOWEST_M, STEEPEST, Viewpoint

CHANGE_S = 0.9  # from one camera to another
EASING_S = 0.12  # how long flight and zoom take to start and stop
STEADYING_S = {"follow": 0.7, "driver": 0.1, "pedestrian": 0.45}  # how far the heading lags
ORBIT_PACE = 0.07  # radians a second, until it is dragged
LIFTS, LIFTING_S = np.arange(0, 1.5, 0.12).tolist(), 0.5  # radians by which an orbit may steepen
WIDE_LENS = 0.85
TOP_HEIGHTS_M = 40.0, 15_000.0


class Rig:
    def __init__(
        self,
        layout: Layout,
        name: str,
        frame: Frame,
        selected: int | str | None = None,
        skyline: Skyline | None = None,
    ) -> None:
        self.use_layout(layout, skyline or Skyline([]))
        self._velocity, self._wanted, self._notches = np.zeros(3), np.zeros(3), 0.0
        self.viewpoint = self._own = starting_viewpoint("aerial", layout)
        self.name = "aerial"
        self.agent: int | None = None  # whom it goes with
        self.switch(name, frame, selected)
        self._changed_s = CHANGE_S
        self.update(frame, 0.0)

    def use_layout(self, layout: Layout, skyline: Skyline) -> None:
        self._layout, self._skyline = layout, skyline
        sunken = [
            each
            for each in layout.roadways
            if shapely.get_coordinates(each, include_z=True)[:, 2].min() < -0.01
        ]
        self._cuttings = shapely.union_all(shapely.buffer(np.array(sunken, object), 4.0))

    @property
    def eyes_of(self) -> int | None:
        """The agent whose body would fill the picture."""
        is_inside = self.name in ("driver", "pedestrian") and self._changed_s > 0.85 * CHANGE_S
        return self.agent if is_inside else None

    def switch(self, name: str, frame: Frame, selected: int | str | None = None) -> None:
        """Those cameras that go to something go to what is selected, if it suits."""
        self._leaving, self._changed_s, was = self.viewpoint, 0.0, self.name
        self.name, self.agent = name, None
        self._turn, self._tilt, self._zoom, self._spins = 0.0, 0.0, 1.0, True
        self._lift: float | None = None
        junction = selected if isinstance(selected, str) else None
        if name in STEADYING_S:
            self._take_agent(frame, selected)
        elif name == "orbit":
            self._start_orbit(frame, selected)
        else:
            self._own = starting_viewpoint(name, self._layout, junction)
            if name == "top" and was == "fly":
                x, y, _ = self._looked_at()
                self._own = replace(self._own, x=x, y=y, z=min(self._own.z, 700.0))

    def jump_to(self, viewpoint: Viewpoint) -> None:
        """At once, and free to fly on from there."""
        self.viewpoint = self._own = viewpoint
        self.name, self.agent, self._changed_s = "fly", None, CHANGE_S

    def look_down(self, x: float, y: float, span_m: float) -> None:
        """Take the top camera to a place. It glides there, unless that is out of sight."""
        z, north = span_m * TOP_FOCAL_LENGTH, math.pi / 2
        self._own = Viewpoint(x, y, z, north, -north, focal_length=TOP_FOCAL_LENGTH)
        is_far = math.dist(self.viewpoint.at, self._own.at) > self.viewpoint.visibility_m
        self._leaving, self._changed_s = self.viewpoint, CHANGE_S * is_far
        self.name, self.agent = "top", None

    def steer(self, ahead: float, right: float, up: float) -> None:
        """The pace to fly at, until the next call."""
        self._wanted = np.array([ahead, right, up], float)
        if self._wanted.any() and self.name not in ("top", "orbit"):
            self._let_go()

    def drag(self, right: float, down: float) -> None:
        """By shares of the picture's height."""
        if self.name == "top":
            metres = self._own.z / TOP_FOCAL_LENGTH
            self._own = replace(
                self._own, x=self._own.x - right * metres, y=self._own.y + down * metres
            )
        elif self.name == "orbit" or self.name in STEADYING_S:
            self._turn, self._spins = self._turn - 2 * right, False
            self._tilt = min(max(self._tilt - 1.5 * down, -1.0), 0.8)
        else:
            self._let_go()
            self._own = self._own.turned(-1.6 * right / FOCAL_LENGTH, -1.6 * down / FOCAL_LENGTH)

    def zoom(self, notches: float) -> None:
        self._notches += notches
        if self.name not in ("top", "orbit", *STEADYING_S):
            self._let_go()

    def update(self, frame: Frame, seconds: float) -> Viewpoint:
        self._move(seconds)
        if self.name in STEADYING_S:
            self._ride(frame, seconds)
        elif self.name == "orbit":
            self._turn += ORBIT_PACE * seconds * self._spins
            if (row := frame.row_of(self.agent)) is not None:
                self._pivot = frame.poses([row]).places[0] + (0, 0, 1)
            self._circle(self._pivot, self._heading, self._pitch, self._range_m, seconds)
        self._own = self._above_ground(self._own)
        self._changed_s += seconds
        share = min(self._changed_s / CHANGE_S, 1.0)
        self.viewpoint = self._own
        if share < 1:
            eased = share * share * (3 - 2 * share)
            self.viewpoint = self._above_ground(_between(self._leaving, self._own, eased))
        return self.viewpoint

    def _let_go(self) -> None:
        """Fly on from wherever the camera is."""
        if self.name != "fly":
            self._own = replace(self.viewpoint.turned(0, 0), focal_length=FOCAL_LENGTH)
            self._leaving, self.name, self.agent = self.viewpoint, "fly", None
            self._changed_s = CHANGE_S if self._own == self._leaving else CHANGE_S / 2

    def _move(self, seconds: float) -> None:
        share = min(1.0, seconds / EASING_S)
        self._velocity += (self._wanted - self._velocity) * share
        self._velocity *= np.abs(self._velocity) > 0.01
        notches = self._notches * (share if abs(self._notches) > 0.02 else 1.0)
        self._notches -= notches
        ahead, right, up = self._velocity * seconds
        if self.name == "top":
            metres = 0.6 * self._own.z / TOP_FOCAL_LENGTH
            z = float(np.clip(self._own.z * 0.8 ** (notches - 4 * up), *TOP_HEIGHTS_M))
            self._own = replace(
                self._own, x=self._own.x + right * metres, y=self._own.y + ahead * metres, z=z
            )
        elif self.name == "fly":
            self._own = self._own.flown(ahead, right, up).zoomed(notches)
        else:
            self._zoom = min(max(self._zoom * 0.85 ** (notches - 4 * up), 0.15), 12.0)
            if self.name == "orbit" and (ahead or right):
                self._pivot = self._pivot + self._own.flown(ahead, right, 0).at - self._own.at
                self.agent = None

    def _looked_at(self) -> Floats:
        view = self.viewpoint
        ahead_m = view.height_m / max(-view.forward[2], 0.3)
        return (view.at + view.forward * ahead_m) * (1, 1, 0)

    def _start_orbit(self, frame: Frame, selected: int | str | None) -> None:
        self._pivot, self._heading = self._looked_at(), self.viewpoint.heading
        self._pitch, self._range_m = math.radians(-38), 85.0
        if (row := frame.row_of(selected)) is not None and isinstance(selected, int):
            self.agent, self._range_m, self._heading = selected, 32.0, frame.snapshot.heading[row]
        for place in self._layout.junctions:
            if place.name == selected:
                self._pivot = np.array([*place.at, place.z])

    def _take_agent(self, frame: Frame, wanted: object) -> None:
        """Failing that, one near where the camera looks, and preferably on the move."""
        now, (x, y, _) = frame.snapshot, self._looked_at()
        walks = now.kind == "pedestrian"
        suits = {"follow": np.ones_like(walks), "driver": ~walks, "pedestrian": walks}[self.name]
        row = frame.row_of(wanted)
        if row is None or not suits[row]:
            remoteness_m = np.hypot(now.x - x, now.y - y) + 25 * (now.speed < 0.5) + 200 * walks
            remoteness_m += 500 * (now.state == "parked")
            rows = np.flatnonzero(suits)
            row = int(rows[remoteness_m[rows].argmin()]) if len(rows) else None
        self.agent = None if row is None else int(now.id[row])
        self._heading = 0.0 if row is None else float(now.heading[row])

    def _ride(self, frame: Frame, seconds: float) -> None:
        if frame.row_of(self.agent) is None:
            self._take_agent(frame, None)
            self._leaving, self._changed_s = self.viewpoint, 0.0
        row = frame.row_of(self.agent)
        if row is None:
            return
        now, poses = frame.snapshot, frame.poses([row])
        place, heading = poses.places[0], float(poses.heading[0])
        catching_up = 1 - math.exp(-seconds / STEADYING_S[self.name])
        self._heading += _turn_between(self._heading, heading) * catching_up
        if self.name == "follow":
            range_m = 7.5 + 1.6 * now.length[row]
            self._circle(
                place + np.array([0, 0, 1.6]), self._heading, math.radians(-17), range_m, seconds
            )
            return
        ahead_m, aside_m, up_m = EYES_M[str(now.kind[row])]
        body = Viewpoint(place[0], place[1], place[2], heading, float(now.pitch[row]))
        x, y, z = place + body.forward * ahead_m - body.right * aside_m * hand_of(self._layout)
        pitch = body.pitch + self._tilt - 0.03
        self._own = replace(
            self._own,
            x=x,
            y=y,
            z=z + up_m,
            heading=self._heading + self._turn,
            pitch=pitch,
            focal_length=WIDE_LENS,
        )

    def _circle(
        self, pivot: Floats, heading: float, pitch: float, range_m: float, seconds: float
    ) -> None:
        """It climbs for as long as a building would hide the pivot."""

        def lifted(by: float) -> Viewpoint:
            steeper = min(max(pitch + self._tilt - by, -STEEPEST), -0.03)
            view = Viewpoint(
                pivot[0], pivot[1], pivot[2], heading + self._turn, steeper, self._own.floor_m
            )
            return view.moved(view.forward * -range_m * self._zoom)

        clear = (by for by in LIFTS if not self._skyline.hides(pivot[None], lifted(by).at)[0])
        needed = next(clear, 0.0)
        needed += LIFTS[1] * (needed > 0)
        if self._lift is None:
            self._lift = needed
        self._lift += (needed - self._lift) * min(seconds / LIFTING_S, 1.0)
        self._own = lifted(self._lift)

    def _above_ground(self, view: Viewpoint) -> Viewpoint:
        """It may go down into a cutting, and comes up again at its edge."""
        is_in_cutting = shapely.contains_xy(self._cuttings, view.x, view.y)
        return replace(view, z=max(view.z, LOWEST_M + view.floor_m * is_in_cutting))


def _turn_between(first: float, second: float) -> float:
    return (second - first + math.pi) % math.tau - math.pi


def _between(first: Viewpoint, second: Viewpoint, share: float) -> Viewpoint:
    """It rises in the middle of a long move, to pass over the roofs instead of through them."""
    x, y, z = first.at + share * (second.at - first.at)
    over_m = min(0.35 * math.dist(first.at[:2], second.at[:2]), 35.0) * 4 * share * (1 - share)
    return Viewpoint(
        x,
        y,
        max(z, min(first.z, second.z) + over_m),
        first.heading + share * _turn_between(first.heading, second.heading),
        first.pitch + share * (second.pitch - first.pitch),
        second.floor_m,
        first.focal_length + share * (second.focal_length - first.focal_length),
    )
