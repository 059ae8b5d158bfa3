"""Puts a timing into a level's document, through the keys that its signal already goes by."""

from copy import deepcopy
from typing import Any

from sim3d.study.retiming.offsets import Timings
from sim3d.study.retiming.signals import ARROWS, REST, Signal, Timing

Document = dict[str, Any]

RETIMED_KEYS = ("cycle_s", "offset_s", "green_s", "greens_s", "arrow_s")


def retimed(document: Document, signals: list[Signal], timings: Timings) -> Document:
    """A copy, which shares all but its junctions with the original."""
    junctions = deepcopy(document["junctions"])
    for at, timing in timings.items():
        signal = signals[at]
        for name in signal.junctions:  # those that act as one may repeat the first's times
            for key in RETIMED_KEYS if name != signal.name else ("green_s",):
                junctions[name].pop(key, None)
        _write(junctions[signal.name], signal, timing)
    return document | {"junctions": junctions}


def _write(spec: Document, signal: Signal, timing: Timing) -> None:
    spec["cycle_s"] = timing.cycle_s
    if not signal.is_free and (signal.offset_s(timing) or "offset_s" in spec):
        spec["offset_s"] = signal.offset_s(timing)
    greens_s = [s - p.clearance_s for s, p in zip(timing.splits_s, signal.phases, strict=True)]
    _write_named(spec, signal, greens_s)


def _write_named(spec: Document, signal: Signal, greens_s: list[float]) -> None:
    """One green is left for the cycle to decide, so that the parts always add up."""
    pairs = [(p, round(s, 2)) for p, s in zip(signal.phases, greens_s, strict=True) if p.roads]
    if arrows_s := [green_s for phase, green_s in pairs if phase.tie == ARROWS]:
        spec["arrow_s"] = min(arrows_s)
    own = [(phase, green_s) for phase, green_s in pairs if not phase.tie]
    fixed = spec.get("greens_s", {})
    if own and not any(phase.tie == REST for phase in signal.phases):
        own.remove(max(own, key=lambda pair: (not fixed.keys() & pair[0].roads, pair[1])))
    spec["greens_s"] = {
        next((road for road in phase.roads if road in fixed), min(phase.roads)): green_s
        for phase, green_s in own
    }
    if not spec["greens_s"]:
        del spec["greens_s"]
