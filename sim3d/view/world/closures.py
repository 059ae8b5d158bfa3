"""Barriers at both ends of each closed road, with a gap for cyclists beside each."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout, Street
from sim3d.network.roads.cross_section import RIDING_M
from sim3d.scenery.approaches import hand_of
from sim3d.scenery.portals import covered_m
from sim3d.view.render.instances import Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.world.markings.paint import KERB_HEIGHT_M, lanes_towards, track_towards

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

FROM_END_M = 2.0
GAP_M = RIDING_M + 0.55  # from the kerb-side edge of a lane in which cyclists ride
LETS_BY_M = 14.0


class Barriers:
    """One is taken away for a vehicle that was on the road, or turning into it, as it closed."""

    def __init__(self, parent: NodePath, layout: Layout, kit: Kit) -> None:
        self._layout = layout
        self._boards, self._signs = (Instances(parent, m, kit) for m in ("barrier", "closed_sign"))
        self._closed: tuple[str, ...] = ()
        self._rows, self._shown_for = rows_at([], [], [], []), -math.inf

    def draw(self, now: Snapshot) -> None:
        if now.closed_roads != self._closed:
            self._closed, self._shown_for = now.closed_roads, -math.inf
            closed = (each for each in self._layout.streets if each.name in now.closed_roads)
            rows = [barriers_of(street, hand_of(self._layout)) for street in closed]
            self._rows = np.concatenate([self._rows[:0], *rows])
        if now.time != self._shown_for and (len(self._rows) or self._boards.count):
            self._shown_for = now.time
            shown = self._rows[~_is_in_the_way(self._rows, now)]
            self._boards.draw(shown)
            signs = shown[shown["swing"] > 0]
            signs["scale"] = 1
            signs["place"][:, :2] -= 0.1 * signs["facing"]
            self._signs.draw(signs)


def barriers_of(street: Street, hand: int) -> Rows:
    """One across each lane for motor traffic at each end, facing out of the street.

    `swing` is 1 for those that carry a sign, at which traffic would come in.
    """
    parts = [rows_at([], [], [], [])]
    for end in (0, 1):
        track, lanes = track_towards(street, end, hand), lanes_towards(street, end, hand)
        motor = [(at_m, lane) for at_m, lane in lanes if lane.type != "cycle_lane"]
        for is_exit in (False, True):
            is_gate = street.ends[end if is_exit else 1 - end] is None
            in_m = min(FROM_END_M + covered_m(street) * is_gate, track.length_m / 2)
            along_m = track.length_m - in_m if is_exit else in_m
            for index, (at_m, lane) in enumerate(motor):
                gap_m = GAP_M * (index == 0 and len(motor) == len(lanes))
                behind, (x, y, z) = track.place([along_m - 0.5, along_m], at_m + gap_m / 2)
                heading = math.atan2(y - behind[1], x - behind[0]) + math.pi * (not is_exit)
                row = rows_at(x, y, z + KERB_HEIGHT_M * street.is_shared, heading)
                row["scale"][:, 1], row["swing"] = (
                    lane.width_m - gap_m - 0.1,
                    not (is_exit or index),
                )
                parts.append(row)
    return np.concatenate(parts)


def _is_in_the_way(barriers: Rows, now: Snapshot) -> np.ndarray:
    """Whether a motor vehicle is close to each, in its lane."""
    motor = np.flatnonzero(now.width > 1)
    places, (cos, sin) = barriers["place"].T[..., None], barriers["facing"].T[..., None]
    east, north = now.x[motor] - places[0], now.y[motor] - places[1]
    along_m, aside_m = np.abs(east * cos + north * sin), np.abs(north * cos - east * sin)
    is_in_line = np.abs(np.cos(now.heading[motor]) * cos + np.sin(now.heading[motor]) * sin) > 0.9
    # Only on the street's side, or a queue across the junction would count.
    reach_m = now.length[motor] / 2 + np.where(east * cos + north * sin < 0, LETS_BY_M, 2.0)
    is_near = (along_m < reach_m) & (aside_m < 1.8) & (np.abs(now.z[motor] - places[2]) < 2)
    return np.asarray((is_near & is_in_line).any(axis=1))
