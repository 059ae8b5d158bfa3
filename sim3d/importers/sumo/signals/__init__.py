"""Runs SUMO's signal programs as timing sheets."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from pydantic import ValidationError

from sim3d.errors import counted, listed
from sim3d.importers.sumo.scenario import Scenario
from sim3d.importers.sumo.signals.heads import Head, heads_of
from sim3d.importers.sumo.signals.nema import nema_sheets
from sim3d.importers.sumo.signals.programs import TENTHS, Program, read_programs
from sim3d.importers.sumo.signals.sheets import stepped_sheets
from sim3d.importers.sumo.signals.timeline import Timeline
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.places import Document
from sim3d.level.junction import Junction
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.reachability import Links
from sim3d.network.tables.signals import SignalPacker

Heads = dict[BuiltJunction, list[Head]]

MOST_NAMED = 6
LONGEST_NAME = 40


@dataclass
class _Report:
    kept: dict[Program, None] = field(default_factory=dict)
    differences_s: dict[Head, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def add_signals(scenario: Scenario, streets: FittedStreets) -> list[str]:
    """Edits the level's junctions, and returns lines for the report."""
    programs, report = read_programs(scenario), _Report()
    heads = {each: heads_of(each, streets, programs) for each in streets.signalised}
    for controller in _by_controller(heads):
        try:
            _add_controller(controller, streets.document["junctions"], report)
        except ValueError as error:
            names, own = listed(each.name for each in controller), _programs_of(controller)
            what = f"The program of {_named(own) or names} is not kept: {_cause(error)}."
            report.notes.append(f"{what} Our actuated plan runs {names}.")
    obeyed = set(_programs_of(heads))
    unused = [each for each in programs.values() if each.phases and each not in obeyed]
    return [*_summary(report, unused), *report.notes]


def _programs_of(heads: Heads) -> list[Program]:
    links = (link for own in heads.values() for head in own for link in head.links)
    return list(dict.fromkeys(link.program for link in links))


def _by_controller(heads: Heads) -> list[Heads]:
    """Junctions share a controller if they share a program."""
    pairs = [(each, program) for each in heads for program in _programs_of({each: heads[each]})]
    sharing = Links[object]([*pairs, *(pair[::-1] for pair in pairs)])
    controllers, left = [], dict(heads)
    while left:
        reached = sharing.reached([next(iter(left))])
        controllers.append({each: left.pop(each) for each in list(left) if each in reached})
    return controllers


def _add_controller(controller: Heads, junctions: Document, report: _Report) -> None:
    """Raises `ValueError`, and changes nothing, if the level would not build."""
    programs, names = _programs_of(controller), [junction.name for junction in controller]
    heads, timeline = [head for own in controller.values() for head in own], None
    if nema := next((each for each in programs if each.is_nema), None):
        sheets = nema_sheets(nema, heads, names)
    else:
        sheets = stepped_sheets(timeline := Timeline(heads), names)
    specs: Document = {}
    for junction, own in controller.items():
        specs |= {name: _untimed(junctions[name], spec) for name, spec in junction.specs.items()}
        kept = {
            "two_stage": junction.spec.two_stage,
            "turn_on_red": any(h.goes_on_red for h in own),
        }
        specs[junction.name] |= sheets[junction.name] | {key: True for key in kept if kept[key]}
    _try_out(list(controller), specs)
    for name, spec in specs.items():
        junctions[name].clear()
        junctions[name].update(spec)
    report.kept |= dict.fromkeys(programs)
    if timeline:
        report.differences_s |= {h: timeline.difference_s(h) for h in heads if h.links}
        report.notes += _compromises(timeline)


def _untimed(document: Document, spec: Junction) -> Document:
    return {key: each for key, each in document.items() if key not in spec.timing}


def _try_out(junctions: list[BuiltJunction], specs: Document) -> None:
    """Plans it as the level compiler will. Greens that may meet need no conflicts worked out."""
    tried = [copy(junction) for junction in junctions]
    for junction in tried:
        junction.specs = {name: Junction.model_validate(specs[name]) for name in junction.specs}
        junction.spec = junction.specs[junction.name]
    SignalPacker(1 / TENTHS, defaultdict(list)).add(tried)


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'][-1:]))}: {first['msg']}".lstrip(": ")


def _compromises(timeline: Timeline) -> list[str]:
    notes, leader = [], _named([timeline.leader])
    for program, cycle in timeline.stretches.items():
        if program.has_branches:
            notes.append(f"The phases of {_named([program])} run in one fixed order.")
        is_changed = cycle != program.cycle or program.is_actuated or timeline.leader.is_actuated
        if program is not timeline.leader and is_changed:
            notes.append(
                f"{_named([program])} is too near {leader} to keep a cycle of its own, so it "
                f"follows that one's, of up to {timeline.cycle / TENTHS:g} s."
            )
    return notes


def _summary(report: _Report, unused: list[Program]) -> list[str]:
    lines = []
    if report.kept:
        actuated = sum(program.is_actuated for program in report.kept)
        lines.append(f"Kept {counted(len(report.kept), 'signal program')}, {actuated} actuated.")
    for noun, is_driven in (("movement", True), ("crosswalk", False)):
        if own := {h: s for h, s in report.differences_s.items() if bool(h.way_out) == is_driven}:
            lines[0] += " " + _fidelity(noun, own)
    if unused:
        lines.append(f"No movement or crosswalk of the level stops at {_named(unused)}.")
    return lines


def _fidelity(noun: str, differences_s: dict[Head, float]) -> str:
    worst = max(differences_s, key=differences_s.__getitem__)
    if not (count := sum(map(bool, differences_s.values()))):
        return f"No {noun}'s green differs from SUMO's by 0.1 s."
    return (
        f"At {count} of {counted(len(differences_s), noun)} the green differs from that of one of "
        f"SUMO's signals, by at most {differences_s[worst]:g} s a cycle, for {worst}."
    )


def _named(programs: list[Program]) -> str:
    names = (
        each.name[:LONGEST_NAME] + "..." * (len(each.name) > LONGEST_NAME) for each in programs
    )
    return listed(names, most=MOST_NAMED)
