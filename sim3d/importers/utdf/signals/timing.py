"""A controller's times, as the keys of a level. The file's own `Start` and `End` hold."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Controller, Phase

SHORTEST_CYCLE_S, LONGEST_CYCLE_S = 20.0, 400.0
ROUNDING_S = 0.45
LATE_S = 1.0
LAST_GREEN, YELLOW, RED, FIRST_GREEN, FLASHING = range(5)  # what an offset is referenced to

Keys = dict[str, Any]


def timing_of(controller: Controller, notes: Notes) -> tuple[Keys, dict[int, Keys]]:
    """The junction's keys, and each phase's by its number."""
    phases = _in_running_order(controller)
    starts_s, cycle_s = _starts_s(phases)
    keeps_cycle = controller.keeps_cycle and SHORTEST_CYCLE_S <= cycle_s <= LONGEST_CYCLE_S
    keys: Keys = {"actuated": controller.is_actuated or None}
    name = controller.nodes[0]
    if controller.keeps_cycle and controller.cycle_s:
        if abs(controller.cycle_s - cycle_s) <= ROUNDING_S:
            cycle_s = controller.cycle_s
        else:
            place = f"{name} ({cycle_s:g} s for {controller.cycle_s:g})"
            notes.impossible.add("splits that do not add up to the cycle, run as they are", place)
    if keeps_cycle:
        reference = sorted(_reference(controller), key=lambda phase: starts_s[phase.number])
        offset_s = _offset_s(controller, reference, starts_s) % cycle_s
        keys |= {"cycle_s": round(cycle_s, 1), "offset_s": round(offset_s, 1) or None}
        keys["coordinated"] = [phase.number for phase in reference]
        zero_s = offset_s - starts_s[reference[0].number]
        for phase in (phase for phase in phases if phase.start_s is not None):
            if _apart_s(zero_s + starts_s[phase.number], phase.start_s or 0, cycle_s) > LATE_S:
                notes.impossible.add("starts that do not follow from the rings and splits", name)
    elif controller.keeps_cycle:
        notes.impossible.add("cycles under 20 s or over 400 s, run uncoordinated", name)
    is_free = controller.is_actuated and not keeps_cycle
    return keys, {p.number: _phase_keys(p, phases, controller, is_free) for p in phases}


def _in_running_order(controller: Controller) -> list[Phase]:
    """Barriers and rings are numbered from 1. Where `Start` and `BRP` disagree, `Start` holds."""

    def follows(phase: Phase, other: Phase) -> bool:
        if phase.start_s is None or other.start_s is None:
            return False
        return _apart_s(other.start_s + other.split_s, phase.start_s, controller.cycle_s) < LATE_S

    phases = list(controller.phases.values())
    for at in range(len(phases) - 1):
        first, second = phases[at : at + 2]
        is_ring = (first.barrier, first.ring) == (second.barrier, second.ring)
        if is_ring and follows(first, second) and not follows(second, first):
            phases[at : at + 2] = second, first
    barriers, rings = (sorted({getattr(p, key) for p in phases}) for key in ("barrier", "ring"))
    return [
        replace(each, barrier=barriers.index(each.barrier) + 1, ring=rings.index(each.ring) + 1)
        for each in phases
    ]


def _apart_s(first_s: float, second_s: float, cycle_s: float) -> float:
    return abs((first_s - second_s + cycle_s / 2) % cycle_s - cycle_s / 2)


def _starts_s(phases: list[Phase]) -> tuple[dict[int, float], float]:
    """From the start of the first barrier; and the cycle that they make."""
    starts_s, barrier_s = {}, 0.0
    for _, in_barrier in groupby(phases, key=lambda phase: phase.barrier):
        ends_s: dict[int, float] = {}
        for phase in in_barrier:
            starts_s[phase.number] = ends_s.get(phase.ring, barrier_s)
            ends_s[phase.ring] = starts_s[phase.number] + phase.split_s
        barrier_s = max(ends_s.values())
    return starts_s, round(barrier_s, 3)


def _reference(controller: Controller) -> list[Phase]:
    """Those that can run together, of the file's; or else its longest phase."""
    named = [controller.phases[number] for number in dict.fromkeys(controller.reference)]
    first = named[0] if named else max(controller.phases.values(), key=lambda p: p.split_s)
    return [phase for phase in named or [first] if phase.can_run_with(first)]


def _offset_s(controller: Controller, reference: list[Phase], starts_s: dict[int, float]) -> float:
    """When the first reference phase begins. `Offset` counts only in a file with no `Start`."""
    if reference[0].start_s is not None:
        return reference[0].start_s
    after_s = [starts_s[phase.number] - starts_s[reference[0].number] for phase in reference]
    yellows_s = [at_s + phase.green_s for at_s, phase in zip(after_s, reference, strict=True)]
    marks_s = {
        LAST_GREEN: max(after_s),
        YELLOW: min(yellows_s),
        RED: min(at_s + p.yellow_s for at_s, p in zip(yellows_s, reference, strict=True)),
        FLASHING: min(at_s - p.flashing_s for at_s, p in zip(yellows_s, reference, strict=True)),
    }
    return controller.offset_s - marks_s.get(controller.referenced_to, 0.0)


def _phase_keys(phase: Phase, phases: list[Phase], controller: Controller, is_free: bool) -> Keys:
    longest_s = phase.max_green_s if is_free else phase.green_s
    keys: Keys = {
        "number": phase.number,
        "ring": phase.ring if any(each.ring > 1 for each in phases) else None,
        "barrier": phase.barrier if any(each.barrier > 1 for each in phases) else None,
        "max_green_s" if is_free else "split_s": round(longest_s if is_free else phase.split_s, 1),
        "min_green_s": round(min(phase.min_green_s, longest_s), 1),
        "yellow_s": phase.yellow_s,
        "red_clearance_s": phase.red_clearance_s,
    }
    if controller.is_actuated:
        keys |= {"passage_s": phase.passage_s, "dual_entry": phase.dual_entry or None}
        keys["recall"] = None if phase.recall == "none" else phase.recall
    return keys
