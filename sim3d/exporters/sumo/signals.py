"""Each controller's plan as a SUMO program: a list of states, with a letter for each link."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.junctions import Junctions
from sim3d.jit import NONE, Record, Table
from sim3d.network import Network
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.tables.rows import PLANS, Precedence, Tables

SOON_S = 1e-6
SHORTEST_STAGE_S = 1.0
_AS_EQUALS = Precedence.IN_TURN, Precedence.MERGES


class Showing(NamedTuple):
    """Part of the cycle, and the signals that show something in it, as the bits of a phase."""

    start_s: float
    end_s: float
    going: int
    clearing: int = 0


def signal_programs(network: Network, junctions: Junctions) -> Element:
    document, links = Element("tlLogics"), []
    names = {network.controllers[each.name]: each.name for each in _hosts(network)}
    for index, name in names.items():
        turns, walks = junctions.signalled_turns[index], junctions.signalled_walks[index]
        if not turns:
            continue
        program = _Program(network.tables, index, [turn for _, turn in turns])
        program.write(document, name, [stages for _, stages in walks])
        for link, (connection, _) in enumerate(turns):
            ends = {key: connection.get(key) for key in ("from", "to", "fromLane", "toLane")}
            links.append(ends | {"tl": name, "linkIndex": link})
        for link, (crossing, _) in enumerate(walks, len(turns)):
            crossing.set("linkIndex", str(link))
    for each in links:
        add(document, "connection", **each)
    return document


def _hosts(network: Network) -> Iterator[BuiltJunction]:
    signalled = (each for each in network.survey.junctions if each.name in network.controllers)
    return (junction for junction in signalled if not junction.spec.controller)


def phases_of(tables: Tables, controller: Record) -> Table:
    plan = controller["plan"]
    return tables.phases[controller["first_phases"][plan] :][: controller["phase_counts"][plan]]


class _Program:
    def __init__(self, tables: Tables, index: int, turns: list[int]) -> None:
        self._tables, self._controller, self._turns = tables, tables.controllers[index], turns
        self._phases = phases = phases_of(tables, self._controller)
        ends_s = phases["starts_at"] + phases["go"] + phases["yellow"] + phases["all_red"]
        self._cycle_s = float(ends_s.max())
        self._showings = [each for phase in phases for each in self._shown_by(phase)]
        if PLANS[self._controller["plan"]] == "phases" and not phases["step_count"].any():
            self._showings += list(self._overlaps())
        self._rivals = {turn: self._rivals_of(turn) for turn in turns}

    def _shown_by(self, phase: Record) -> Iterator[Showing]:
        start_s, greens = float(phase["starts_at"]), int(phase["greens"] | phase["permits"])
        go_s, walks = start_s + phase["go"], int(phase["walks"])
        if phase["step_count"]:
            steps = self._tables.phase_steps[phase["first_step"] :][: phase["step_count"]]
            yield Showing(start_s, go_s, greens | walks)
            for from_s, step in zip([0, *steps["ends_at"]], steps.tolist(), strict=False):
                yield Showing(go_s + from_s, go_s + step[0], *step[1:])
            return
        walk_s = min(start_s + phase["walk"], go_s)
        yield Showing(start_s + phase["head_start"], go_s, greens)
        yield Showing(go_s, go_s + phase["yellow"], 0, greens)
        yield Showing(start_s, walk_s, walks)
        yield Showing(walk_s, min(walk_s + phase["flashing"], go_s), 0, walks)

    def _overlaps(self) -> Iterator[Showing]:
        """In a level's own phases, a signal that is green now and in the next does not change."""
        for ring in set(self._phases["ring"].tolist()):
            own = sorted(self._phases[self._phases["ring"] == ring], key=lambda p: p["starts_at"])
            for phase, following in zip(own, own[1:] + own[:1], strict=True):
                go_s = float(phase["starts_at"] + phase["go"])
                if not following["head_start"]:
                    carried = self._lit_at(go_s - 2 * SOON_S)[0] & int(following["greens"])
                    yield Showing(go_s, go_s + phase["yellow"] + phase["all_red"], carried)

    def _lit_at(self, time_s: float) -> tuple[int, int]:
        """The signals that show go, and those that are clearing."""
        going = clearing = 0
        for each in self._showings:
            if each.start_s - SOON_S <= time_s < each.end_s - SOON_S:
                going, clearing = going | each.going, clearing | each.clearing
        return going, clearing

    def _bit(self, signal: int) -> int:
        """All of them, for a slip lane or its crosswalk, which have no signal."""
        return -1 if signal == NONE else 1 << int(signal - self._controller["first_signal"])

    def _rivals_of(self, index: int) -> int:
        """The signals of those whom a turn does not go before."""
        tables, turn, rivals = self._tables, self._tables.turns[index], 0
        conflicts = tables.conflicts[turn["first_conflict"] :][: turn["conflict_count"]]
        others = conflicts["turn"][conflicts["precedence"] == Precedence.GIVES_WAY]
        equals = conflicts["turn"][np.isin(conflicts["precedence"], _AS_EQUALS)]
        for other in (other for other in [*others, *equals] if other in self._turns):
            mine, theirs = (tables.turns[each] for each in (index, other))
            is_beside = len(set(tables.lanes["way"][[mine["from_lane"], theirs["from_lane"]]])) == 1
            if other in others or not is_beside or mine["to_lane"] == theirs["to_lane"]:
                rivals |= self._bit(theirs["signal"])
        crossings = tables.crossings[turn["first_crossing"] :][: turn["crossing_count"]]
        for signal in tables.crosswalks["signal"][crossings["crosswalk"]]:
            rivals |= self._bit(signal)
        return rivals

    def _state_at(self, time_s: float, walks: list[list[int]]) -> str:
        going, clearing = self._lit_at(time_s)
        letters = [self._letter(turn, going, clearing) for turn in self._turns]
        for stages in walks:
            signals = [each for each in self._tables.crosswalks["signal"][stages] if each != NONE]
            letters.append("G" if all(going & self._bit(each) for each in signals) else "r")
        return "".join(letters)

    def _letter(self, index: int, going: int, clearing: int) -> str:
        turn = self._tables.turns[index]
        if turn["signal"] == NONE:
            return "g"
        if going & self._bit(turn["signal"]):
            return "g" if self._rivals[index] & (going | clearing) else "G"
        if clearing & self._bit(turn["signal"]):
            return "y"
        return "s" if turn["goes_on_red"] else "r"

    def write(self, document: Element, name: str, walks: list[list[int]]) -> None:
        controller = self._controller
        is_actuated = controller["is_actuated"] and not controller["is_coordinated"]
        offset_s = round(float(-controller["cycle_position"] % self._cycle_s), 3)
        sort = "actuated" if is_actuated else "static"
        program = add(document, "tlLogic", id=name, type=sort, programID=0, offset=offset_s)
        if is_actuated:
            add(program, "param", key="max-gap", value=float(self._phases["passage"].max()))
        times_s = {round(float(at), 3) for each in self._showings for at in each[:2]}
        parts = pairwise(sorted(times_s | {0.0, round(self._cycle_s, 3)}))
        for state, same in groupby(parts, lambda part: self._state_at(sum(part) / 2, walks)):
            times = [at for part in same for at in part]
            limits = self._limits(times[0], times[-1]) if is_actuated else {}
            add(program, "phase", duration=times[-1] - times[0], state=state, **limits)

    def _limits(self, start_s: float, end_s: float) -> dict[str, float]:
        """A state may be cut short or drawn out, if it ends with a green that may be."""
        phases = self._phases[abs(self._phases["starts_at"] + self._phases["go"] - end_s) < 0.01]
        if not len(phases) or not phases["may_gap_out"].all():
            return {}
        lit_s = phases["starts_at"] + phases["head_start"]
        walk_s = (phases["walk"] + phases["flashing"]) * (phases["step_count"] == 0)
        least_s = (
            max((lit_s + phases["min_green"]).max(), (phases["starts_at"] + walk_s).max()) - start_s
        )
        most_s = float((lit_s + phases["max_green"]).max()) - start_s
        planned_s = end_s - start_s
        return {
            "minDur": min(max(float(least_s), SHORTEST_STAGE_S), planned_s),
            "maxDur": max(most_s, planned_s) if most_s < math.inf else planned_s,
        }
