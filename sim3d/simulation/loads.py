"""What detectors would see at a signal."""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.measures.queues import QUEUED_MPS
from sim3d.jit import NONE, Table
from sim3d.machines.terms.readings import Aspect
from sim3d.simulation.agents import person_slots, vehicle_slots

NEARING_M = 50.0


class Load(NamedTuple):
    is_for_people: bool
    is_go: bool  # green or WALK
    waiting: int  # people at the kerb, or vehicles that are queued or within 50 m of the line
    longest_s: float  # the most time that one of them has lost
    beyond: int  # vehicles queued on the lanes that it lets traffic into


def waiting_at_kerbs(people: Table) -> Table:
    """For each row, whether it is someone who is waiting to cross."""
    has_kerb = (people["id"] != NONE) & (people["kerb"] != NONE) & (people["vehicle"] == NONE)
    return has_kerb & (people["kerb_wait"] > 0) & ~people["granted"]


def loads_of(world: World) -> list[Load]:
    """For every signal of the level."""
    vehicles = vehicle_slots(world)
    is_present = (vehicles["id"] != NONE) & ~vehicles["is_off_lane"]
    lane, turn = vehicles["lane"], vehicles["turn"]
    to_line_m = world.lanes["path"]["length"][lane] - vehicles["along"]
    is_queued = is_present & (to_line_m >= 0) & (vehicles["speed"] < QUEUED_MPS)
    is_near = is_present & (to_line_m >= 0) & (to_line_m < NEARING_M)
    counts = (is_queued | is_near) & (turn != NONE)

    people = person_slots(world)
    waits = waiting_at_kerbs(people)
    crosswalks = world.kerbs["crosswalk"][people["kerb"][waits]]

    faced = np.r_[world.turns["signal"][turn[counts]], world.crosswalks["signal"][crosswalks]]
    lost_s = np.r_[vehicles["delay"][counts], people["kerb_wait"][waits]]
    faced, lost_s = faced[faced != NONE], lost_s[faced != NONE]
    longest_s = np.zeros(len(world.signals))
    np.maximum.at(longest_s, faced, lost_s)
    columns = (
        world.signals["is_for_people"],
        np.isin(world.aspects, (Aspect.GREEN, Aspect.WALK)),
        np.bincount(faced, minlength=len(world.signals)),
        longest_s,
        _queued_beyond(world, lane[is_queued]),
    )
    return [Load(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _queued_beyond(world: World, queued_lanes: Table) -> Table:
    """By signal. A lane counts once, however many of the signal's turns lead to it."""
    signals, lanes = world.turns["signal"], world.turns["to_lane"]
    pairs = np.unique((signals.astype(int) * len(world.lanes) + lanes)[signals != NONE])
    signals, lanes = np.divmod(pairs, len(world.lanes))
    queued = np.bincount(queued_lanes, minlength=len(world.lanes))[lanes]
    return np.bincount(signals, queued, minlength=len(world.signals)).astype(int)
