"""Levels of service, after the Highway Capacity Manual."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.network.tables.rows import Control, Side

GRADES = "ABCDEF"
# The control delay, in seconds, up to which each level of service from A to E reaches.
SIGNAL_LIMITS_S = (10, 20, 35, 55, 80)
OTHER_LIMITS_S = (10, 15, 25, 35, 50)
# Chance alone leaves a backlog of up to so many vehicles, or this share of those served.
CHANCE_BACKLOG, CHANCE_SHARE = 10, 0.05


def level_of_service(delay_s: float | None, has_signal: bool) -> str | None:
    limits = SIGNAL_LIMITS_S if has_signal else OTHER_LIMITS_S
    return None if delay_s is None else GRADES[bisect_left(limits, delay_s)]


def rank_of(grade: str | None) -> int | None:
    """From 1 for A to 6 for F."""
    return 1 + GRADES.index(grade) if grade else None


def worst(grades: Iterable[str | None]) -> str | None:
    return max(filter(None, grades), default=None)


def is_over_capacity(backlog_growth: Table, volume: Table) -> Table:
    return backlog_growth > np.maximum(CHANCE_BACKLOG, CHANCE_SHARE * volume)


def minor_movements(world: World, places: Table) -> Table:
    """For each movement, whether it gives way at a junction where only some roads have a sign.

    `places` has each movement's junction.
    """
    movements = world.movements
    ways = world.ways[movements["from_way"]]
    controls = world.lanes["control"][ways["first_lane"] + ways["lane_count"] - 1]
    has_sign = np.isin(controls, (Control.STOP, Control.YIELD))
    is_two_way = np.isin(places, places[has_sign]) & np.isin(places, places[~has_sign])
    return is_two_way & (has_sign | (movements["side"] >= Side.ACROSS))
