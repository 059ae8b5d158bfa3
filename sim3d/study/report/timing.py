"""Ring-and-barrier diagrams: each controller's phases through one planned cycle."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sim3d.network.tables.rows import Precedence, Side
from sim3d.simulation import Phase
from sim3d.study.report.junctions import Entry
from sim3d.study.results import Design
from sim3d.study.sheets.junctions import Movement, Sheet

COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")


class Span(NamedTuple):
    aspect: str
    start_s: float
    length_s: float


class Served(NamedTuple):
    """Who goes in a phase, at one junction."""

    junction: str  # its title, if the controller has several
    movements: list[str]  # in brackets where they give way to oncoming traffic
    crosswalks: list[str]  # by the side of the junction


class Slot(NamedTuple):
    phase: Phase
    is_coordinated: bool
    served: list[Served]

    @property
    def split_s(self) -> float:
        return self.phase.green_s + self.phase.yellow_s + self.phase.all_red_s

    @property
    def spans(self) -> list[Span]:
        """For traffic. The rest of the split is red."""
        phase, start_s = self.phase, self.phase.start_s
        green = Span("green", start_s + phase.head_start_s, phase.green_s - phase.head_start_s)
        return [green, Span("yellow", start_s + phase.green_s, phase.yellow_s)] * (
            phase.yellow_s > 0
        )

    @property
    def walk_spans(self) -> list[Span]:
        """As far as they fit in the split."""
        phase = self.phase
        walk_s = min(phase.walk_s, self.split_s)
        flashing = Span(
            "flashing", phase.start_s + walk_s, min(phase.flashing_s, self.split_s - walk_s)
        )
        return [Span("walk", phase.start_s, walk_s), flashing] * (walk_s > 0)


class Diagram(NamedTuple):
    variant: str
    title: str  # of its junctions
    cycle_s: float
    offset_s: float | None  # none if it runs free
    is_responsive: bool
    rings: list[list[Slot]]
    barriers_s: list[float]  # none for a lone ring
    notes: list[str]


def diagrams(tabulated: list[list[Entry]], sheets: dict[str, dict[str, Sheet]]) -> list[Diagram]:
    """One for each controller of those junctions. `sheets` are by design."""
    hosts = {
        (design.name, design.level.junctions[sheet.key].controller or sheet.key): design
        for entries in tabulated
        for design, sheet in entries
        if sheet.has_signal
    }
    return [diagram(design, host, sheets[name]) for (name, host), design in hosts.items()]


def diagram(design: Design, host: str, sheets: dict[str, Sheet]) -> Diagram:
    spec, phases, network = design.level.junctions[host], design.phases[host], design.network
    index = network.controllers[host]
    own = [sheet for key, sheet in sheets.items() if network.controllers.get(key) == index]
    rings = defaultdict[int, list[Slot]](list)
    for phase in sorted(phases, key=lambda each: (each.ring, each.start_s)):
        served = [_served(design, sheet, phase, phases, len(own) > 1) for sheet in own]
        served = [each for each in served if each.movements or each.crosswalks]
        rings[phase.ring].append(Slot(phase, phase.number in spec.coordinated, served))
    barriers = {phase.barrier for phase in phases if len(rings) > 1}
    about = f"Signal {host} "
    return Diagram(
        variant=design.name,
        title=" and ".join(sheet.title for sheet in own),
        cycle_s=max(s.phase.start_s + s.split_s for ring in rings.values() for s in ring),
        offset_s=None if spec.actuated and not spec.coordinated else spec.offset_s,
        is_responsive=host in design.responsive,
        rings=list(rings.values()),
        barriers_s=[min(p.start_s for p in phases if p.barrier == each) for each in barriers],
        notes=[
            f"It {note.removeprefix(about)}" for note in network.notes if note.startswith(about)
        ],
    )


def _served(
    design: Design, sheet: Sheet, phase: Phase, phases: list[Phase], is_named: bool
) -> Served:
    beside = [p for p in phases if p.barrier == phase.barrier and p.ring != phase.ring]
    lit, with_it = _turns_lit(design, [phase]), _turns_lit(design, [phase, *beside])
    turns, movements = design.network.tables.turns, []
    for movement in (each for each in sheet.total.movements if each.is_used or each.turn != "back"):
        if len(own := np.flatnonzero(lit & (turns["movement"] == movement.row))):
            gives_way = _gives_way(design, movement, own, with_it)
            movements.append(f"({movement.label})" if gives_way else movement.label)
    return Served(sheet.title * is_named, movements, _crosswalks(design, sheet.key, phase))


def _turns_lit(design: Design, phases: list[Phase]) -> np.ndarray:
    names = {signal for phase in phases for signal in phase.signals}
    signals = [row for row, name in enumerate(design.network.signals) if name in names]
    return np.isin(design.network.tables.turns["signal"], signals)


def _gives_way(design: Design, movement: Movement, own: np.ndarray, lit: np.ndarray) -> bool:
    """Whether it turns across oncoming traffic that may have green too."""
    tables = design.network.tables
    sides, ways = tables.movements["side"], tables.movements["from_way"]
    runs = tables.turns[["first_conflict", "conflict_count"]][own].tolist()
    conflicts = np.concatenate([tables.conflicts[first : first + count] for first, count in runs])
    rivals = conflicts["turn"][conflicts["precedence"] == Precedence.GIVES_WAY]
    theirs = tables.turns["movement"][rivals[lit[rivals]]]
    is_oncoming = (sides[theirs] == Side.STRAIGHT) & (ways[theirs] != ways[movement.row])
    return bool(sides[movement.row] >= Side.ACROSS and is_oncoming.any())


def _crosswalks(design: Design, junction: str, phase: Phase) -> list[str]:
    network, sides = design.network, set()
    for walk in network.layout.crosswalks:
        if walk.signal in phase.signals and network.joined[walk.junction] == junction:
            x, y = np.add(walk.start, walk.end) / 2 - design.level.junctions[walk.junction].at
            side = COMPASS[round(math.atan2(y, x) / (math.pi / 4)) % 8]
            sides.add("diagonal" if walk.is_diagonal else side)
    return sorted(sides)
