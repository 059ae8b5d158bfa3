"""Mirrors every agent: the nearest with their models, and the rest as boxes, or not at all."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.scenery import Scenery
from sim3d.view.agents.looks import LINE_PAINTS, LOOKS, WARDROBE
from sim3d.view.agents.people import People
from sim3d.view.agents.roles import Beacons, RoleLooks, repaint
from sim3d.view.agents.vehicles import Vehicles
from sim3d.view.overlays.state_colours import state_colours
from sim3d.view.playback.frames import Moment
from sim3d.view.render.instances import Batch
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Mesh
from sim3d.view.render.solids import Builder, at, rectangle

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

PERSON = len(VEHICLE_KINDS)
KIND_BY_INITIAL = np.full(128, PERSON, np.int8)
KIND_BY_INITIAL[[ord(kind.name[0]) for kind in VEHICLE_KINDS]] = range(PERSON)
# At the best quality, a vehicle has its model this far off. Smaller, a person counts as further.
DETAILED_M, PERSON_FACTOR, DRAWN_M = 700.0, 2.0, 4000.0
TINTED_M = 280.0  # in place of the first, for colours by state: boxes are enlarged to be seen


class Census(NamedTuple):
    """What is worked out for everyone, once for each snapshot."""

    snapshot: Snapshot
    by_state: bool
    kinds: NDArray[np.int8]
    columns: NDArray[np.float32]  # x, y, z, heading, length, width, speed and colour
    remoteness: NDArray[np.float32]  # a factor on distance


class Crowd:
    def __init__(
        self, parent: NodePath, layout: Layout, scenery: Scenery, kit: Kit, looks: RoleLooks
    ) -> None:
        self._root, self._kit = parent.attach_new_node("agents"), kit
        self.vehicles = Vehicles(self._root, layout, kit, looks)
        self.people = People(self._root, layout, scenery, kit, looks)
        self.beacons, self._looks = Beacons(self._root, looks, kit), looks
        self.distant = Batch(self._root, "distant")
        kit.shade(self.distant.add(_boxes()), "distant")
        self._census: Census | None = None

    def draw(self, moment: Moment, aspect: float, *, by_state: bool = False) -> None:
        frame, viewpoint = moment.frame, moment.viewpoint
        unseen = frame.row_of(moment.unseen)
        census, quality = self._census, self._kit.quality
        if not census or census.snapshot is not frame.snapshot or census.by_state != by_state:
            census = self._census = _take_census(frame.snapshot, by_state, self._looks)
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
        self.distant.draw(np.ascontiguousarray(census.columns.compress(is_seen, axis=1).T))
        self._root.set_shader_inputs(lag_s=frame.snapshot.time - frame.time, tinted=float(by_state))

        kinds, paints = census.kinds[near], census.columns[7, near]
        walks = kinds == PERSON
        self.vehicles.draw(frame, near[~walks], kinds[~walks], paints[~walks], unseen)
        self.people.draw(frame, near[walks], paints[walks], range_m[near[walks]], moment.wetness)
        self.beacons.draw(frame, near[near != unseen])


def _take_census(now: Snapshot, by_state: bool, looks: RoleLooks) -> Census:
    initials = np.ascontiguousarray(now.kind).view(np.uint32)[:: max(now.kind.itemsize // 4, 1)]
    kinds = KIND_BY_INITIAL.take(initials)
    if by_state:
        paints = state_colours(now.state)
    else:
        paints = LOOKS.paint.take(kinds * np.int32(WARDROBE) + now.id % WARDROBE)
        on_lines = np.flatnonzero(now.line >= 0)
        paints[on_lines] = LINE_PAINTS.take(now.line[on_lines], mode="wrap")
        repaint(paints, now.role, looks)
    columns = [now.x, now.y, now.z, now.heading, now.length, now.width, now.speed, paints]
    remoteness = 1 + (kinds == PERSON) * np.float32(PERSON_FACTOR - 1)
    return Census(now, by_state, kinds, np.array(columns, np.float32), remoteness)


def _boxes() -> Mesh:
    """One unit each way. See shaders/distant.vert for what the colours mean."""
    solids, plan = Builder(), rectangle((-0.5, 0.5), (-0.5, 0.5))
    roof = plan * (0.5, 0.8) - (0.05, 0)
    solids.loft([at(plan, 0.08), at(plan, 0.62)], (1, 1, 1))
    solids.loft([at(roof * (1.3, 1.1), 0.62), at(roof, 1.0)], (0, 0, 0), top=False)
    solids.faces(at(roof, 1.0), (1, 1, 1))
    return solids.mesh()
