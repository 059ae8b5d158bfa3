"""Writes one of SUMO's NEMA controllers as two rings with barriers."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.signals.heads import Head, Shown
from sim3d.importers.sumo.signals.programs import Program, state_of, time_of
from sim3d.importers.sumo.signals.sheets import passage_s, phase_keys
from sim3d.importers.sumo.streets.places import Document

ALL_PHASES = "1,2,3,4,5,6,7,8"


class Slot(NamedTuple):
    number: int
    ring: int
    barrier: int
    phase: Element

    @property
    def split_s(self) -> float:
        return sum(time_of(self.phase, key, 0) for key in ("maxDur", "yellow", "red"))


def nema_sheets(program: Program, heads: list[Head], junctions: list[str]) -> dict[str, Document]:
    """The first of the junctions holds the times."""
    if any(link.program is not program for head in heads for link in head.links):
        raise ValueError("a NEMA controller cannot share its junctions with another program")
    slots = _slots(program)
    shown = _shown(heads, slots)
    sheets: dict[str, Document] = {}
    for name in junctions:
        phases = [{"number": s.number} | phase_keys(name, heads, shown[s]) for s in slots]
        sheets[name] = {"controller": junctions[0], "phases": phases}
    clock, own = _clock(program, slots), zip(sheets[junctions[0]]["phases"], slots, strict=True)
    phases = [keys | _times(program, slot, "coordinated" in clock) for keys, slot in own]
    return sheets | {junctions[0]: clock | {"phases": phases}}


def _numbers(program: Program, *keys: str, usual: str = "") -> list[int]:
    """Of the first of those parameters that is set. A 0 stands for no phase."""
    text = next((program.settings[key] for key in keys if key in program.settings), usual)
    return [number for word in text.replace(",", " ").split() if (number := int(word))]


def _main_phases(program: Program) -> list[int]:
    return _numbers(program, "coordinatePhases", "barrier2Phases")


def _slots(program: Program) -> list[Slot]:
    """A phase that both rings list runs in the first."""
    phases, slots = {phase.get("name"): phase for phase in program.phases}, dict[int, Slot]()
    last_ones = _numbers(program, "barrierPhases") + _main_phases(program)
    for ring in (1, 2):
        barrier = 1
        for number in _numbers(program, f"ring{ring}"):
            if str(number) not in phases:
                raise ValueError(f"ring{ring} lists phase {number}, which it lacks")
            slots.setdefault(number, Slot(number, ring, barrier, phases[str(number)]))
            barrier = 3 - barrier if number in last_ones else barrier
    if not slots:
        raise ValueError("it lists no rings")
    return list(slots.values())


def _shown(heads: list[Head], slots: list[Slot]) -> dict[Slot, list[int]]:
    rows = {head: [_shown_in(head, slot) for slot in slots] for head in heads}
    for head in (head for head in heads if max(rows[head]) < Shown.PERMITTED):
        if head.way_out:
            rows[head] = [Shown.PERMITTED] * len(slots)
            continue
        through = [
            sum(rows[h][at] > Shown.CLEAR for h in head.crossed_by) for at in range(len(slots))
        ]
        traffic = [
            sum(n for n, other in zip(through, slots, strict=True) if other.barrier == slot.barrier)
            for slot in slots
        ]
        best = min(range(len(slots)), key=lambda at: (traffic[at], -slots[at].split_s))
        rows[head][best] = Shown.GREEN
    return {slot: [rows[head][at] for head in heads] for at, slot in enumerate(slots)}


def _shown_in(head: Head, slot: Slot) -> Shown:
    free = Shown.GREEN if head.way_out and head.is_in_sumo else Shown.RED
    shown = max((head.shown(link, state_of(slot.phase)) for link in head.links), default=free)
    if not head.way_out:
        return Shown.GREEN if shown >= Shown.PERMITTED else Shown.RED
    return min(shown, Shown.PERMITTED) if head.gives_way else shown


def _times(program: Program, slot: Slot, is_coordinated: bool) -> Document:
    phase, number = slot.phase, slot.number
    recall = "min" if number in _numbers(program, "minRecall", usual=ALL_PHASES) else "none"
    most = (
        {"split_s": slot.split_s} if is_coordinated else {"max_green_s": time_of(phase, "maxDur")}
    )
    return most | {
        "ring": slot.ring,
        "barrier": slot.barrier,
        "min_green_s": max(time_of(phase, "minDur"), 1.0),
        "passage_s": passage_s(time_of(phase, "vehext", 2)),
        "yellow_s": max(time_of(phase, "yellow", 3), 1.0),
        "red_clearance_s": time_of(phase, "red", 0),
        "recall": "max" if number in _numbers(program, "maxRecall") else recall,
        "dual_entry": number in _numbers(program, "barrierPhases") + _main_phases(program),
        "may_meet": True,
    }


def _clock(program: Program, slots: list[Slot]) -> Document:
    """A TS2 controller's offset is to the first coordinated green; a Type 170's is to its end."""
    main = [slot for slot in slots if slot.number in _main_phases(program)]
    if program.settings.get("coordinate-mode", "").lower() not in ("true", "1") or not main:
        return {"actuated": True}
    cycle_s = sum(
        max(sum(s.split_s for s in slots if (s.ring, s.barrier) == (ring, side)) for ring in (1, 2))
        for side in (1, 2)
    )
    offset_s = program.offset_s
    if program.settings.get("controllerType") == "Type170":
        offset_s -= max(time_of(slot.phase, "maxDur") for slot in main)
    return {
        "actuated": True,
        "coordinated": [slot.number for slot in main],
        "cycle_s": cycle_s,
        "offset_s": round(offset_s % cycle_s, 1) if cycle_s else 0,
    }
