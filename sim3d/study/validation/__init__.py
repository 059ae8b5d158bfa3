"""Experiments that hold the ordinary engine, with its ordinary defaults, against traffic theory."""

from collections.abc import Callable

from sim3d.study.validation import signals, signs, walking
from sim3d.study.validation.common import Result

EXPERIMENTS: tuple[Callable[[], list[Result]], ...] = (
    signals.queue_discharge,
    signals.signal_delay,
    signals.pedestrian_wait,
    signs.minor_road_capacity,
    signs.all_way_stop,
    walking.free_speed,
    walking.crowd_speed,
    signals.tick_independence,
)

__all__ = ["EXPERIMENTS", "Result"]
