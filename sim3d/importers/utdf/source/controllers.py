"""Reads the timing plans and their phases."""

import re

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Controller, Kind, Node, Phase
from sim3d.importers.utdf.source.sections import Record, Sections

PRETIMED, COORDINATED = 0, 3  # the control types between them run free
RECALLS = {0: "none", 1: "min", 2: "ped", 3: "max", 4: "ped"}  # 4 rests in WALK
MOST_NODES, MOST_PHASES_A_MOVEMENT = 8, 4
LONGEST_S = 400.0
LEAST_GREEN_S = 1.0

_PHASE = re.compile(r"D([1-9][0-9]?)")


def phases_named(record: Record, key: str) -> tuple[int, ...]:
    numbers = (record.whole(f"{key}{n + 1}") for n in range(MOST_PHASES_A_MOVEMENT))
    return tuple(dict.fromkeys(number for number in numbers if number > 0))


def read_controllers(
    sections: Sections, nodes: dict[str, Node], notes: Notes
) -> dict[str, Controller]:
    found: dict[str, Controller] = {}
    for name in sections.phases:
        plan = sections.timeplans.get(name, Record(name))
        run = dict.fromkeys([name, *(plan.node(f"Node {n}") for n in range(MOST_NODES))])
        signals = [n for n in run if n in nodes and nodes[n].kind is Kind.SIGNAL and n not in found]
        phases = _phases(sections.phases[name], plan, sections.network, notes)
        if signals and phases:
            control, reference = plan.whole("Control Type"), plan.whole("Reference Phase", 206)
            controller = Controller(
                nodes=signals,
                is_actuated=control != PRETIMED,
                keeps_cycle=control in (PRETIMED, COORDINATED),
                cycle_s=plan.number("Cycle Length"),
                offset_s=plan.number("Offset"),
                referenced_to=plan.whole("Referenced To"),
                reference=tuple(n for n in divmod(reference, 100) if n in phases),
                phases=phases,
            )
            found |= dict.fromkeys(signals, controller)
    return found


def _phases(
    columns: dict[str, Record], plan: Record, settings: Record, notes: Notes
) -> dict[int, Phase]:
    """Synchro writes a barrier, ring and position for unused phases too, but no times."""
    phases = [
        _phase(int(match[1]), record, plan.number("Cycle Length"), settings, notes)
        for column, record in columns.items()
        if (match := _PHASE.fullmatch(column))
        and (record.number("MaxGreen") or record.number("Start") != record.number("End"))
    ]
    phases.sort(key=lambda phase: (phase.barrier, phase.ring, phase.position))
    return {phase.number: phase for phase in phases}


def _phase(number: int, record: Record, cycle_s: float, settings: Record, notes: Notes) -> Phase:
    def seconds(key: str, usual_s: float, least_s: float = 0, most_s: float = LONGEST_S) -> float:
        if least_s <= (time_s := record.number(key, usual_s)) <= most_s:
            return time_s
        notes.impossible.add(f"{key}, passed over", f"{time_s:g} s at {record.place}")
        return min(max(usual_s, least_s), most_s)

    yellow_s = seconds("Yellow", settings.number("yellowTime", 3.5), 1, 60)
    red_s = seconds("AllRed", settings.number("allRedTime", 1), 0, 60)
    start_s, end_s = record.figure("Start"), record.figure("End")
    if start_s is None or end_s is None or start_s == end_s or cycle_s <= 0:
        start_s, split_s = None, seconds("MaxGreen", 30) + yellow_s + red_s
    else:
        split_s = (end_s - start_s) % cycle_s or cycle_s
    if not yellow_s + red_s + LEAST_GREEN_S <= round(split_s, 3) <= LONGEST_S:
        notes.impossible.add("splits that leave no green, or never end", record.place)
        split_s = min(max(split_s, yellow_s + red_s + LEAST_GREEN_S), LONGEST_S)
    green_s = split_s - yellow_s - red_s
    barrier, ring, position = _place_in_rings(number, record)
    return Phase(
        number=number,
        barrier=barrier,
        ring=ring,
        position=position,
        split_s=split_s,
        start_s=start_s,
        min_green_s=max(seconds("MinGreen", min(5, green_s)), LEAST_GREEN_S),
        max_green_s=max(seconds("MaxGreen", green_s) or green_s, LEAST_GREEN_S),
        passage_s=seconds("VehExt", 3, 0, 30),
        yellow_s=yellow_s,
        red_clearance_s=red_s,
        walk_s=seconds("Walk", 0),
        flashing_s=seconds("DontWalk", 0),
        recall=RECALLS.get(record.whole("Recall"), "none"),
        dual_entry=bool(record.number("DualEntry")),
        people_calls=max(record.number("PedCalls"), 0),
    )


def _place_in_rings(number: int, record: Record) -> tuple[int, int, int]:
    """Without a BRP, the phases stand as in the standard eight-phase diagram."""
    group, rest = divmod(number - 1, 8)
    usual = 100 * (1 + 2 * group + rest % 4 // 2) + 10 * (1 + rest // 4) + 1 + rest % 2
    brp = record.whole("BRP") if record.whole("BRP") >= 111 else usual
    return brp // 100, brp // 10 % 10, brp % 10
