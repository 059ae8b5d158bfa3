"""Mirrors every agent: the nearest with their models, and the rest as boxes, or not at all."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.scenery import Scenery
from sim3d.view.agents.footing import Footing
from sim3d.view.agents.kinds import KINDS, PERSON, kinds_of
from sim3d.view.agents.looks import LINE_PAINTS, LOOKS, WARDROBE
from sim3d.view.agents.people import People
from sim3d.view.agents.roles import Beacons, RoleLooks, repaint
from sim3d.view.agents.vehicles import Seen, Vehicles
from sim3d.view.overlays.state_colours import state_colours
from sim3d.view.playback.frames import Moment
from sim3d.view.render.instances import Batch
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Mesh
from sim3d.view.render.solids import Builder, at, rectangle

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

# At the best quality, a vehicle has its model this far off. A slimmer agent counts as further.
DETAILED_M, DRAWN_M = 700.0, 4000.0
REMOTENESS = np.array([2 if kind in ("pedestrian", "bicycle") else 1 for kind in KINDS], np.float32)
SMALL_REACH_M = 4.0  # from the middle of a car or a person to the end of its shadow, by day
TINTED_M = 280.0  # in place of the first, for colours by state: boxes are enlarged to be seen


class Census(NamedTuple):
    """What is worked out for everyone, once for each snapshot."""

    snapshot: Snapshot
    by_state: bool
    kinds: NDArray[np.int8]
    columns: NDArray[np.float32]  # x, y, z, heading, length, width, speed and colour
    is_parked: NDArray[np.bool_]
    remoteness: NDArray[np.float32]  # a factor on distance


class Crowd:
    def __init__(
        self, parent: NodePath, layout: Layout, scenery: Scenery, kit: Kit, looks: RoleLooks
    ) -> None:
        self._root, self._kit = parent.attach_new_node("agents"), kit
        footing, self._has_bays = Footing(scenery), bool(layout.parking_bays)
        self.vehicles = Vehicles(self._root, layout, footing, kit, looks)
        self.people = People(self._root, layout, footing, kit, looks)
        self.beacons, self._looks = Beacons(self._root, looks, kit), looks
        self.distant = Batch(self._root, "distant")
        kit.shade(self.distant.add(_boxes()), "distant")
        self._census: Census | None = None

    def draw(self, moment: Moment, aspect: float, *, by_state: bool = False) -> None:
        frame, viewpoint = moment.frame, moment.viewpoint
        unseen = frame.row_of(moment.unseen)
        census, quality = self._census, self._kit.quality
        if not census or census.snapshot is not frame.snapshot or census.by_state != by_state:
            census = self._census = self._take_census(frame.snapshot, by_state)
        is_seen, range_m = viewpoint.sift(census.columns[:3], aspect, radius_m=12.0)
        range_m *= census.remoteness
        reach = quality.reach * viewpoint.magnification
        is_seen &= range_m < DRAWN_M * max(reach, viewpoint.height_m / 1000)
        if unseen is not None and census.kinds[unseen] == PERSON:
            is_seen[unseen] = False
        near = np.flatnonzero(is_seen & (range_m < (TINTED_M if by_state else DETAILED_M * reach)))
        if len(near) > quality.most_detailed:
            most = quality.most_detailed
            near = near[np.argpartition(range_m[near], most)[:most]]
        is_seen[near] = False
        if "LAMPS" not in self._kit.features:  # after dark, light and shadow reach much further
            is_close = viewpoint.sift(census.columns[:3, near], aspect, SMALL_REACH_M)[0]
            near = near[is_close | (census.columns[4, near] > SMALL_REACH_M + 1)]
        self.distant.draw(np.ascontiguousarray(census.columns.compress(is_seen, axis=1).T))
        self._root.set_shader_inputs(lag_s=frame.snapshot.time - frame.time, tinted=float(by_state))

        kinds, paints = census.kinds[near], np.abs(census.columns[7, near])
        walks = kinds == PERSON
        driven = near[~walks]
        seen = Seen(
            driven, kinds[~walks], paints[~walks], range_m[driven], census.is_parked[driven]
        )
        self.vehicles.draw(frame, seen, unseen)
        self.people.draw(frame, near[walks], paints[walks], range_m[near[walks]], moment.wetness)
        self.beacons.draw(frame, near[near != unseen])

    def _take_census(self, now: Snapshot, by_state: bool) -> Census:
        kinds, is_parked = kinds_of(now.kind), np.zeros(len(now), bool)
        paints = state_colours(now.state) if by_state else _paints(now, kinds, self._looks)
        if self._has_bays:
            standing = np.flatnonzero((now.speed == 0) & (kinds != PERSON))
            is_parked[standing] = now.state[standing] == "parked"
            paints[is_parked] *= -1  # which puts out the lights of a box
        columns = [now.x, now.y, now.z, now.heading, now.length, now.width, now.speed, paints]
        table = np.array(columns, np.float32)
        return Census(now, by_state, kinds, table, is_parked, REMOTENESS.take(kinds))


def _paints(now: Snapshot, kinds: NDArray[np.int8], looks: RoleLooks) -> NDArray[np.int64]:
    paints = LOOKS.paint.take(kinds * np.int32(WARDROBE) + now.id % WARDROBE)
    on_lines = np.flatnonzero(now.line >= 0)
    paints[on_lines] = LINE_PAINTS.take(now.line[on_lines], mode="wrap")
    repaint(paints, now.role, looks)
    return paints


def _boxes() -> Mesh:
    """One unit each way. See shaders/distant.vert for what the colours mean."""
    solids, plan = Builder(), rectangle((-0.5, 0.5), (-0.5, 0.5))
    roof = plan * (0.5, 0.8) - (0.05, 0)
    solids.loft([at(plan, 0.08), at(plan, 0.62)], (1, 1, 1))
    solids.loft([at(roof * (1.3, 1.1), 0.62), at(roof, 1.0)], (0, 0, 0), top=False)
    solids.faces(at(roof, 1.0), (1, 1, 1))
    return solids.mesh()
