"""A crossroads by the compass, and the text of its level.

Its junction is `centre`. Its gates are named after their sides, and its roads `north_road` and so
on. Northbound traffic comes in from the south.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sim3d.importers.writing import Imported, table
from sim3d.level import parse_level
from sim3d.network import Network, build_network

SIDES = {"west": (-1, 0), "south": (0, -1), "east": (1, 0), "north": (0, 1)}  # anticlockwise
COMES_FROM = {"NB": "south", "SB": "north", "EB": "west", "WB": "east"}
BOUNDS = {"NB": "northbound", "SB": "southbound", "EB": "eastbound", "WB": "westbound"}
TURNS = {"L": "left", "T": "straight", "R": "right", "U": "back"}
MOVEMENTS = tuple(bound + turn for bound in BOUNDS for turn in TURNS)
_QUARTERS = {"U": 0, "R": 1, "T": 2, "L": 3}

Keys = dict[str, object]


class Arm(NamedTuple):
    """A road from the centre to a gate."""

    length_m: float
    lanes_in: int = 1
    lanes_out: int = 1
    name: str | None = None
    cycle_lane: str | None = None  # the side of the traffic on which it has one


def road_on(side: str) -> str:
    return f"{side}_road"


def entry_of(movement: str) -> str:
    """The side from which a movement such as NBL comes."""
    return COMES_FROM[movement[:2]]


def exit_of(movement: str) -> str:
    sides = list(SIDES)
    return sides[(sides.index(entry_of(movement)) + _QUARTERS[movement[2]]) % len(sides)]


def crossroads(arms: dict[str, Arm], signal: Keys, lines: Iterable[str] = ()) -> list[str]:
    """The junction, gates and roads. `signal` holds the junction's own keys, and `lines` more."""
    gates: Keys = {
        side: {"at": [round(unit * arm.length_m, 1) for unit in SIDES[side]]}
        for side, arm in arms.items()
    }
    return [
        *table("junctions.centre", {"at": [0, 0], "control": "signal", **signal}),
        *lines,
        *table("gates", gates),
        *table("roads", {road_on(s): _road(s, arm) for s, arm in arms.items()}),
    ]


def trial_network(body: list[str], source: str) -> Network:
    """Only a built junction shows where its stop lines are, and how long it takes to clear."""
    return build_network(parse_level(Imported.of_lines("Trial", (), body).text, source))


def _road(side: str, arm: Arm) -> Keys:
    start, end = (side, "centre") if arm.lanes_in else ("centre", side)
    road: Keys = {
        "name": arm.name,
        "from": start,
        "to": end,
        "lanes": arm.lanes_in or arm.lanes_out,
    }
    if not (arm.lanes_in and arm.lanes_out):
        return road | {"one_way": True, "bike_lanes": arm.cycle_lane}
    back_lanes = None if arm.lanes_out == arm.lanes_in else arm.lanes_out
    return road | {"back_lanes": back_lanes, "bike_lanes": arm.cycle_lane and "both"}
