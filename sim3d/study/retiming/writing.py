"""Puts a timing into a level's document, through the keys that its signal already goes by."""

from copy import deepcopy
from typing import Any

from sim3d.study.retiming.offsets import Timings
from sim3d.study.retiming.signals import ARROWS, REST, Signal, SignalPhase, Timing

Document = dict[str, Any]

RETIMED_KEYS = ("cycle_s", "offset_s", "green_s", "greens_s", "arrow_s", "phases")


def retimed(document: Document, signals: list[Signal], timings: Timings) -> Document:
    """A copy, which shares all but its junctions with the original."""
    junctions = deepcopy(document["junctions"])
    for at, timing in timings.items():
        signal = signals[at]
        for name in signal.junctions:  # those that act as one may repeat the first's times
            if name != signal.name and "controller" not in junctions[name]:
                junctions[name] = {
                    k: v for k, v in junctions[name].items() if k not in RETIMED_KEYS
                }
        _write(junctions[signal.name], signal, timing)
    return document | {"junctions": junctions}


def _write(spec: Document, signal: Signal, timing: Timing) -> None:
    spec.pop("green_s", None)
    if not (signal.is_free and signal.spec.phases) or "cycle_s" in spec:
        spec["cycle_s"] = timing.cycle_s
    if not signal.is_free and (signal.offset_s(timing) or "offset_s" in spec):
        spec["offset_s"] = signal.offset_s(timing)
    if not signal.spec.phases:
        return _write_named(spec, signal, timing)
    for sheet, phase, split_s in zip(spec["phases"], signal.phases, timing.splits_s, strict=True):
        _write_phase(sheet, phase, split_s, is_free=signal.is_free)


def _write_phase(sheet: Document, phase: SignalPhase, split_s: int, *, is_free: bool) -> None:
    """A maximum green is all that a free signal goes by. Beside a split, it changes by as much."""
    sheet.pop("green_s", None)
    if "max_green_s" in sheet:
        most_s = (phase.green_s if is_free else sheet["max_green_s"]) + split_s - phase.split_s
        sheet["max_green_s"] = max(round(most_s, 2), sheet.get("min_green_s") or 1)
    if not (is_free and "max_green_s" in sheet):
        sheet["split_s"] = split_s


def _write_named(spec: Document, signal: Signal, timing: Timing) -> None:
    """One green is left for the cycle to decide, so that the parts always add up."""
    splits = zip(signal.phases, timing.splits_s, strict=True)
    pairs = [(p, round(split_s - p.clearance_s, 2)) for p, split_s in splits if p.roads]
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
