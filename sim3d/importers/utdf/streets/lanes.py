"""The lanes of an approach, from the driver's left to right, and which of them are bays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from sim3d.importers.utdf.source.model import TURNS, Movement


@dataclass(eq=False)
class Lane:
    movements: list[Movement] = field(default_factory=list)
    bay_m: float = 0.0  # 0 for one that runs the length of its link

    def only_turns(self, letters: str) -> bool:
        return bool(self.movements) and all(each.turn[0] in letters for each in self.movements)


def lanes_of(
    movements: list[Movement], link_lanes: int, closed: Sequence[Movement] = ()
) -> list[Lane]:
    """Of an approach whose movements have none, the link's lanes, with no movements.

    A `closed` movement may still have bays, as where through lanes store a left turn beyond.
    """
    own = {m: [Lane([m]) for _ in range(m.lanes)] for m in movements if m.lanes}
    if not own:
        return [Lane() for _ in range(link_lanes)]
    for movement, lanes in own.items():
        at = movements.index(movement)
        if movement.shares_left:
            lanes[0].movements += _shared_with(movements[:at][::-1])
        if movement.shares_right:
            lanes[-1].movements += _shared_with(movements[at + 1 :])
    lanes = [lane for each in own.values() for lane in each]
    for movement in movements:
        if movement.volume and not any(movement in lane.movements for lane in lanes):
            at = TURNS.index(movement.turn)
            nearest = min(own, key=lambda each: abs(TURNS.index(each.turn) - at))
            own[nearest][-1 if TURNS.index(nearest.turn) < at else 0].movements.append(movement)
    _mark_bays(lanes, [*movements, *(each for each in closed if not each.lanes)])
    return lanes


def _mark_bays(lanes: list[Lane], movements: list[Movement]) -> None:
    """From the outside in, on each side. One lane is left to lead to them."""
    for letters, inward in (("UL", lanes), ("R", lanes[::-1])):
        own = [each for each in movements if each.turn[0] in letters and each.bay_lanes]
        free = [lane for lane in inward if not lane.bay_m][:-1]
        for lane in free[: sum(each.bay_lanes for each in own)]:
            lane.bay_m = max(each.bay_m for each in own)


def _shared_with(beside: list[Movement]) -> list[Movement]:
    """The next movement, and those beyond it that have no lane. A U-turn must have traffic."""
    laneless = list(takewhile(lambda movement: not movement.lanes, beside))
    return [each for each in laneless or beside[:1] if each.turn != "U" or each.volume]


def turning_lanes(lanes: list[Lane]) -> tuple[list[Lane], list[Lane]]:
    """The bays and the lanes that only turn, on the left and on the right, from the outside in."""
    left = list(takewhile(lambda lane: lane.bay_m or lane.only_turns("UL"), lanes))
    left = list(takewhile(lambda lane: not lane.only_turns("R"), left))
    rest = lanes[len(left) :][::-1]
    return left, list(takewhile(lambda lane: lane.bay_m or lane.only_turns("R"), rest))
