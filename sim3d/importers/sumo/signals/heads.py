"""Finds which of SUMO's signals each of our movements and crosswalks obeys."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from sim3d.importers.sumo.signals.programs import Program
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.passages import has_foes, is_signalled
from sim3d.importers.sumo.streets.places import Movement
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.signals.phases import drives_through
from sim3d.network.tables.rows import Side


class Shown(IntEnum):
    """What a signal shows. Where a movement has two, the greater holds."""

    RED = 0
    CLEAR = 1  # a yellow, or a flashing DON'T WALK
    PERMITTED = 2
    GREEN = 3


_SHOWN = (
    dict.fromkeys("ru", Shown.RED)
    | dict.fromkeys("yY", Shown.CLEAR)
    | dict.fromkeys("gos", Shown.PERMITTED)
    | dict.fromkeys("GO", Shown.GREEN)
)
_GIVING_WAY = "m=swZ"  # the states of links that have no signal


class Link(NamedTuple):
    """One of SUMO's signals."""

    program: Program
    place: int  # in a state
    has_foes: bool = True  # vehicles that it gives way to, without a green of its own

    def letter(self, state: str) -> str:
        if self.place >= len(state) or state[self.place] not in _SHOWN:
            raise ValueError(f"the state {state[:60]!r} has no signal for link {self.place}")
        return state[self.place]


@dataclass(eq=False)
class Head:
    """A signal of ours, for one movement or one crosswalk."""

    junction: str
    road: str  # that traffic comes from, or that people cross
    way_out: str = ""  # none for a crosswalk
    links: list[Link] = field(default_factory=list)  # the first that it meets, lane by lane
    unheeded: list[Link] = field(default_factory=list)  # of bus and cycle lanes beside those
    later: list[list[Link]] = field(default_factory=list)
    is_in_sumo: bool = False
    gives_way: bool = False  # somewhere that has no signal
    speed_mps: float = 0.0
    is_to_kerb_side: bool = False
    goes_on_red: bool = False
    crossed_by: list["Head"] = field(default_factory=list)  # traffic that does not look for people

    def __str__(self) -> str:
        what = f"{self.road} to {self.way_out}" if self.way_out else f"crossing {self.road}"
        return f"{what} at {self.junction}"

    def shown(self, link: Link, state: str) -> Shown:
        letter = link.letter(state)
        if letter == "s" and self.goes_on_red:
            return Shown.RED
        return Shown.GREEN if letter in "go" and not link.has_foes else _SHOWN[letter]


def heads_of(
    junction: BuiltJunction, streets: FittedStreets, programs: Mapping[str, Program]
) -> list[Head]:
    turns = {(turn.entry.road, turn.exit.road): turn for turn in junction.usual_turns}
    heads = {}
    for roads, turn in turns.items():
        head = heads[roads] = Head(junction.name, *roads, speed_mps=turn.entry.speed_limit_mps)
        head.is_to_kerb_side = turn.side == Side.KERB
        path = _path(junction, streets, (turn.entry.place, roads[0]), (turn.exit.place, roads[1]))
        head.is_in_sumo = bool(path)
        for connections in (each for movement in path for each in movement.links):
            _pass(head, connections, programs)
    _allow_turn_on_red([head for head in heads.values() if head.is_to_kerb_side and head.links])
    walks = {}
    for walk in junction.signalled_walks:
        crossings = streets.crossings.get(walk.junction_leg.place, {}).get(walk.name, [])
        onto = (each for edge in crossings for ways in edge.getIncoming().values() for each in ways)
        walks[walk.name] = Head(junction.name, walk.name, links=_links(onto, programs))
        walks[walk.name].crossed_by = [
            heads[key] for key in turns if drives_through(turns[key], walk)
        ]
    return [*heads.values(), *walks.values()]


def _path(
    junction: BuiltJunction, streets: FittedStreets, start: tuple[str, str], end: tuple[str, str]
) -> list[Movement]:
    """Between two ends of roads, through junctions that act as one. Empty if SUMO has none."""
    paths, waiting = {start: list[Movement]()}, deque([start])
    outer = {leg.road for leg in junction.legs}
    while waiting:
        place, road = here = waiting.popleft()
        for movement in (each for each in streets.movements.get(place, []) if each.entry == road):
            if (place, movement.way_out) == end:
                return [*paths[here], movement]
            out = streets.document["roads"][movement.way_out]
            there = out["to"] if out["from"] == place else out["from"], movement.way_out
            if movement.way_out not in outer and there not in paths:
                paths[there] = [*paths[here], movement]
                waiting.append(there)
    return []


def _pass(head: Head, connections: Sequence[Any], programs: Mapping[str, Program]) -> None:
    """Adds what the movement meets at one of SUMO's nodes. The lanes for cars count, if any."""
    for_cars = [each for each in connections if _takes_cars(each)] or connections
    links = _links(for_cars, programs)
    if not links:
        head.gives_way |= bool(for_cars) and all(c.getState() in _GIVING_WAY for c in for_cars)
    elif not head.links:
        head.links = links
        head.unheeded = [link for link in _links(connections, programs) if link not in links]
    elif links != head.links:
        head.later.append(links)


def _takes_cars(connection: Any) -> bool:
    lanes = connection.getFromLane(), connection.getToLane()
    return all(lane.allows("passenger") for lane in lanes)


def _links(connections: Iterable[Any], programs: Mapping[str, Program]) -> list[Link]:
    links = (
        Link(programs[each.getTLSID()], each.getTLLinkIndex(), has_foes(each))
        for each in connections
        if is_signalled(each) and each.getTLLinkIndex() >= 0
    )
    return list(dict.fromkeys(links))


def _allow_turn_on_red(turns: list[Head]) -> None:
    """It holds for a whole junction, so no turn to the kerb side may ever have a plain red."""
    letters = {
        phase.get("state", "")[link.place : link.place + 1]
        for head in turns
        for link in head.links
        for phase in link.program.phases
    }
    for head in turns:
        head.goes_on_red = "s" in letters and "r" not in letters
