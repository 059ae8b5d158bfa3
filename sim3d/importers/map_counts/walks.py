"""The walks that people take between gates, worked out as the engine will choose them."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from sim3d.importers.routes.streets import Streets
from sim3d.jit import NONE
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.tables.rows import Side
from sim3d.network.tables.walk_costs import pace_shares, walk_costs

Crosswalk = tuple[str, str]  # its road and its junction


class Walk(NamedTuple):
    gate: str
    sidewalk: str  # left or right, walking in
    to: str
    length_m: float  # with what crossings are felt to cost
    crosswalks: frozenset[Crosswalk]


class Walks:
    def __init__(self, streets: Streets) -> None:
        self._network, self._tables = streets.network, streets.tables
        self._gates = list(streets.level.gates)
        self._costs = walk_costs(self._tables).reshape(len(self._gates), -1)
        self._paces = pace_shares(self._tables.sidewalks)
        self._beyond = cache(self._crossed_from)

    def __iter__(self) -> Iterator[Walk]:
        sides = [word_for(side, self._network.hand) for side in (Side.ACROSS, Side.KERB)]
        for start, sidewalks in enumerate(self._tables.gates["sidewalks"].tolist()):
            for end, sidewalk in (each for each in enumerate(sidewalks) if each[1] != NONE):
                along_m = end * self._tables.sidewalks["path"]["length"][sidewalk]
                for goal in (goal for goal in range(len(self._gates)) if goal != start):
                    kerb, length_m = self._next_kerb(goal, sidewalk, along_m)
                    if length_m < math.inf:
                        names = self._gates[start], sides[end], self._gates[goal]
                        yield Walk(*names, length_m, self._beyond(goal, kerb))

    def _crossed_from(self, goal: int, kerb: int) -> frozenset[Crosswalk]:
        kerbs, found, seen = self._tables.kerbs, set[Crosswalk](), {NONE}
        while kerb not in seen:
            seen.add(kerb)
            crosswalk, far = kerbs[["crosswalk", "far_kerb"]][kerb].tolist()
            if crosswalk != NONE:
                found.add(self._network.crosswalks[crosswalk])
            kerb, _ = self._next_kerb(goal, *kerbs[["sidewalk", "along"]][far].tolist())
        return frozenset(found)

    def _next_kerb(self, goal: int, sidewalk: int, along_m: float) -> tuple[int, float]:
        """NONE if the gate is on this sidewalk; and the distance left."""
        row, kerb, least_m = self._tables.sidewalks[sidewalk], NONE, math.inf
        length_m = row["path"]["length"]
        if goal in (row["start_gate"], row["end_gate"]):
            least_m = along_m if goal == row["start_gate"] else length_m - along_m
        own = slice(row["first_kerb"], row["first_kerb"] + row["kerb_count"])
        ways_m = abs(self._tables.kerbs["along"][own] - along_m)
        ways_m = np.minimum(ways_m, length_m - ways_m) if row["is_loop"] else ways_m
        costs_m = ways_m / self._paces[sidewalk] + self._costs[goal, own]
        if costs_m.min(initial=math.inf) < least_m:
            kerb, least_m = own.start + costs_m.argmin(), costs_m.min()
        return int(kerb), float(least_m)
