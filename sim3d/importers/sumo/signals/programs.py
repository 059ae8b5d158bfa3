"""Reads the program that each of SUMO's traffic lights runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.scenario import Scenario, elements, seconds_of

TENTHS = 10  # times are whole tenths of a second, which is our usual tick
LONGEST_GREEN_S = 300  # of an actuated step
LONGEST_CYCLE_S = 3600
USUAL_GAP_S = 3.0


class Step(NamedTuple):
    """One of SUMO's phases. An actuated one is as long as it can be, and may end `slack` sooner."""

    state: str
    length: int
    slack: int = 0


@dataclass(eq=False)
class Program:
    """Its parts are read when they are asked for, and a broken one raises `ValueError`."""

    name: str
    settings: dict[str, str]  # its attributes and parameters
    phases: list[Element]
    begin_s: float

    @property
    def is_nema(self) -> bool:
        return self.settings.get("type") == "NEMA"

    @property
    def is_actuated(self) -> bool:
        return self.is_nema or any(step.slack for step in self.steps)

    @property
    def gap_s(self) -> float:
        return seconds_of(self.settings.get("max-gap", str(USUAL_GAP_S)))

    @property
    def offset_s(self) -> float:
        """When a cycle starts, in the level's time."""
        offset = self.settings.get("offset", "0")
        return 0.0 if offset == "begin" else seconds_of(offset) - self.begin_s

    @property
    def cycle(self) -> int:
        return sum(step.length for step in self.steps)

    @cached_property
    def steps(self) -> list[Step]:
        if not self.phases:
            raise ValueError("it is missing, or has no phases")
        steps = [step for phase in self._in_order() if (step := self._step(phase)).length > 0]
        if len({step.state for step in steps}) == 1:
            return [Step(steps[0].state, 60 * TENTHS)]  # any length would do
        if not 0 < sum(step.length for step in steps) <= LONGEST_CYCLE_S * TENTHS:
            raise ValueError(f"its cycle is not from 0.1 to {LONGEST_CYCLE_S} s")
        return steps

    @property
    def has_branches(self) -> bool:
        """Whether it may choose among several next phases, or has switching rules of its own."""
        ruled = (phase.get("earlyTarget") or phase.get("finalTarget") for phase in self.phases)
        return any(ruled) or any(len(phase.get("next", "").split()) > 1 for phase in self.phases)

    def _in_order(self) -> list[Element]:
        """The loop that it comes to. With a choice, it goes on to a phase that has not yet run."""
        order, at = list[int](), 0
        while at not in order:
            order.append(at)
            named = [int(each) for each in self.phases[at].get("next", "").split()]
            choices = named or [(at + 1) % len(self.phases)]
            at = next((each for each in choices if each not in order), min(choices))
            if not 0 <= at < len(self.phases):
                raise ValueError(f"it goes on to phase {at}, which it lacks")
        return [self.phases[index] for index in order[order.index(at) :]]

    def _step(self, phase: Element) -> Step:
        least_s = most_s = time_of(phase, "duration")
        if self.settings.get("type", "static") != "static":
            least_s = time_of(phase, "minDur", least_s)
            usual_s = LONGEST_GREEN_S if "minDur" in phase.attrib else least_s
            most_s = max(min(time_of(phase, "maxDur", usual_s), LONGEST_GREEN_S), least_s)
        return Step(state_of(phase), round(most_s * TENTHS), round((most_s - least_s) * TENTHS))


def unchanging() -> Program:
    """For a junction at which only lanes that we lack have signals."""
    return Program("", {}, [Element("phase", duration="60", state="G")], 0.0)


def state_of(phase: Element) -> str:
    if not (state := phase.get("state")):
        raise ValueError("a phase has no state")
    return state


def time_of(phase: Element, key: str, otherwise_s: float | None = None) -> float:
    """SUMO writes -1 for a time that is left out."""
    seconds = seconds_of(phase.get(key, "-1"))
    if seconds >= 0:
        return seconds
    if otherwise_s is None:
        raise ValueError(f"a phase has no {key}")
    return otherwise_s


def read_programs(scenario: Scenario) -> dict[str, Program]:
    """By traffic light, the last that is loaded."""
    running, loaded = dict[str, Program](), dict[tuple[str, str], Program]()
    for logic in _logics(scenario):
        name = logic.get("id", "")
        key, phases = (name, logic.get("programID", "")), logic.findall("phase")
        given = {each.get("key", ""): each.get("value", "") for each in logic.findall("param")}
        if key in loaded and not phases:  # it only sets an offset or a parameter
            loaded[key].settings |= given | logic.attrib
        else:
            phases = phases or _switched_off(key[1], running.get(name))
            program = Program(name, given | logic.attrib, phases, scenario.begin_s)
            running[name] = loaded[key] = program
    lacking = (light.getID() for light in scenario.net.getTrafficLights())
    return {name: Program(name, {}, [], scenario.begin_s) for name in lacking} | running


def _switched_off(program_id: str, before: Program | None) -> list[Element]:
    if program_id != "off" or not (before and before.phases):
        return []
    return [Element("phase", duration="60", state="o" * len(before.phases[0].get("state", "")))]


def _logics(scenario: Scenario) -> Iterator[Element]:
    yield from scenario.logics
    for file in scenario.additional_files:
        yield from (element for element in elements(file) if element.tag == "tlLogic")
