"""Experiments that hold the ordinary engine, with its ordinary defaults, against traffic theory.

The first paragraph of each docstring gives the method, and the manual prints it.
"""

from collections.abc import Callable

from sim3d.study.validation import (
    cycling,
    kerbside,
    queues,
    roundabouts,
    signals,
    signs,
    turns,
    walking,
    zebras,
)
from sim3d.study.validation.common import Result

EXPERIMENTS: tuple[Callable[[], list[Result]], ...] = (
    signals.queue_discharge,
    queues.queue_start,
    signals.signal_delay,
    turns.unopposed,
    turns.right_through_people,
    turns.permitted_left,
    signals.pedestrian_wait,
    signs.minor_road_capacity,
    signs.left_from_a_stop,
    signs.worked_two_way_stop,
    signs.worked_median,
    signs.all_way_stop,
    signs.worked_all_way_stop,
    roundabouts.entry_capacity,
    roundabouts.entry_through_people,
    zebras.waits,
    zebras.two_stages,
    cycling.speeds,
    cycling.from_rest,
    cycling.cycle_lane,
    cycling.right_through_cyclists,
    kerbside.parking,
    kerbside.bus_blocking,
    walking.free_speed,
    walking.crowd_speed,
    signals.tick_independence,
)

__all__ = ["EXPERIMENTS", "Result"]
