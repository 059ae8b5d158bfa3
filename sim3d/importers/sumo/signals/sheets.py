"""Writes a program as the keys of the junctions that one controller runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sim3d.importers.sumo.signals.heads import Head, Shown
from sim3d.importers.sumo.signals.programs import TENTHS
from sim3d.importers.sumo.signals.stages import Stage, stages_of
from sim3d.importers.sumo.signals.timeline import Timeline
from sim3d.importers.sumo.streets.places import Document

DETECTED_FOR_S = 2.0  # our detectors see a vehicle for about this much longer than SUMO's loops
WAYS_OUT_AN_ITEM = 3  # so that the longest names fit
CYCLES_S = (20, 400)  # that a level may name


def stepped_sheets(timeline: Timeline, junctions: list[str]) -> dict[str, Document]:
    """The first of the junctions holds the times."""
    stages, leader, heads = stages_of(timeline), timeline.leader, timeline.heads
    is_actuated = any(stage.slack for stage in stages)
    sheets: dict[str, Document] = {}
    for name in junctions:
        phases = [
            {"number": number}
            | phase_keys(name, heads, stage.green.shown.tolist())
            | {"steps": [_step_keys(name, heads, step.shown.tolist()) for step in stage.steps]}
            for number, stage in enumerate(stages, 1)
        ]
        sheets[name] = {"controller": junctions[0], "phases": phases}
    host = sheets[junctions[0]]
    for phase, stage in zip(host["phases"], stages, strict=True):
        timed = zip(stage.steps, phase.pop("steps"), strict=True)
        phase |= _actuation(stage, leader.gap_s) if is_actuated else _split(stage)
        phase["may_meet"] = True
        phase["steps"] = [{"seconds": step.length / TENTHS} | keys for step, keys in timed]
    clock = {"actuated": True} if is_actuated else _clock(timeline, stages[0].start)
    return sheets | {junctions[0]: clock | {"phases": host["phases"]}}


def phase_keys(junction: str, heads: list[Head], shown: Sequence[int]) -> Document:
    keys = {"green": Shown.GREEN, "permitted": Shown.PERMITTED}
    return _keys(junction, heads, shown, keys, {"walk": Shown.GREEN})


def passage_s(gap_s: float) -> float:
    return round(min(max(gap_s - DETECTED_FOR_S, 1.0), 30.0), 1)


def _step_keys(junction: str, heads: list[Head], shown: Sequence[int]) -> Document:
    vehicles = {"green": Shown.PERMITTED, "yellow": Shown.CLEAR}
    people = {"walk": Shown.PERMITTED, "flashing": Shown.CLEAR}
    return _keys(junction, heads, shown, vehicles, people)


def _keys(
    junction: str,
    heads: list[Head],
    shown: Sequence[int],
    vehicles: dict[str, Shown],
    people: dict[str, Shown],
) -> Document:
    own = {head: each for head, each in zip(heads, shown, strict=True) if head.junction == junction}
    movements, walks = [h for h in own if h.way_out], [h for h in own if not h.way_out]
    keys = {
        key: _items([head for head in movements if own[head] == aspect], movements)
        for key, aspect in vehicles.items()
    } | {key: [h.road for h in walks if own[h] == aspect] for key, aspect in people.items()}
    return {key: names for key, names in keys.items() if names}


def _items(going: list[Head], movements: list[Head]) -> list[str]:
    """Each road, with its ways out unless all of them go."""
    items, every = [], _by_road(movements)
    for road, ways_out in _by_road(going).items():
        if ways_out == every[road]:
            items.append(road)
            continue
        for first in range(0, len(ways_out), WAYS_OUT_AN_ITEM):
            items.append(" ".join([road, *ways_out[first : first + WAYS_OUT_AN_ITEM]]))
    return items


def _by_road(heads: Iterable[Head]) -> dict[str, list[str]]:
    ways_out = defaultdict[str, list[str]](list)
    for head in heads:
        ways_out[head.road].append(head.way_out)
    return ways_out


def _split(stage: Stage) -> Document:
    return {"split_s": (stage.green.length + sum(step.length for step in stage.steps)) / TENTHS}


def _actuation(stage: Stage, gap_s: float) -> Document:
    """SUMO skips no phase."""
    most_s, least_s = stage.green.length / TENTHS, (stage.green.length - stage.slack) / TENTHS
    keys = {"min_green_s": least_s, "max_green_s": most_s, "recall": "min"}
    return keys | ({"passage_s": passage_s(gap_s)} if stage.slack else {})


def _clock(timeline: Timeline, first_start: int) -> Document:
    cycle_s = timeline.cycle / TENTHS
    offset = (round(timeline.leader.offset_s * TENTHS) + first_start) % timeline.cycle
    keys = {"cycle_s": cycle_s} if CYCLES_S[0] <= cycle_s <= CYCLES_S[1] else {}
    return keys | {"offset_s": (offset - timeline.cycle * (offset > CYCLES_S[1] * TENTHS)) / TENTHS}
