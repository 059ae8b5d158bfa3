"""Chooses the lanes for an hour's flows, by the usual rules of thumb. Flows are an hour's."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from sim3d.importers.compass import COMES_FROM, TURNS, entry_of, exit_of

THROUGH_LANE_FLOW = 450  # what one lane is planned for
TURN_LANE_FLOW = {"across": 300, "kerb": 300}
POCKET_FROM_FLOW = {"across": 30, "kerb": 100}
MAX_THROUGH_LANES, MAX_TURN_LANES = 6, 3
# A turn across traffic gets an arrow by its flow times the oncoming flow, or where gaps are rare.
ARROW_FROM_PRODUCT = 25_000
ARROW_FROM_FLOW, ARROW_FROM_ONCOMING = 10, 700
U_TURN_EXIT_LANES = 3  # the width that a car needs to turn round
POCKET_M_PER_VEHICLE, MIN_POCKET_M, MAX_POCKET_M = 0.4, 40, 150
OPPOSITE = {"NB": "SB", "SB": "NB", "EB": "WB", "WB": "EB"}
ACROSS_AND_KERB = {"right": ("L", "R"), "left": ("R", "L")}  # by the side that traffic keeps to

Flows = dict[str, float]
LaneGroup = tuple[str, str]  # an approach, and "across", "straight" or "kerb"


@dataclass(frozen=True)
class Approach:
    """The lanes that come in from one side."""

    uses: list[str]  # from the driver's left: the letters of each lane's turns, such as "TR"
    pockets_m: dict[str, int]  # by L and R; such a lane is the first or last of `uses`
    across: str  # the letters of the turns that cross oncoming traffic
    has_arrow: bool  # whether those go only on an arrow

    @property
    def full_lanes(self) -> int:
        return len(self.uses) - len(self.pockets_m)


def existing(flows: Flows) -> Flows:
    """Leaves out arms that nobody uses, though the file may fill them with zeros.

    A U-turn is left out if nobody makes it, or if there is no junction to make it in.
    """
    used = [movement for movement, flow in flows.items() if flow and movement[2] != "U"]
    entries, exits = set(map(entry_of, used)), set(map(exit_of, used))

    def exists(movement: str) -> bool:
        if movement[2] == "U":
            return (
                flows[movement] > 0 and entry_of(movement) in entries and len(entries | exits) > 2
            )
        return entry_of(movement) in entries and exit_of(movement) in exits

    return {movement: flow for movement, flow in flows.items() if exists(movement)}


def lanes_asked(text: str | None) -> dict[str, int]:
    """Reads --lanes: one number for all, or some of NB=1,SB=1,EB=2,WB=2."""
    asked: dict[str, int] = {}
    for item in [] if text is None else text.upper().replace(" ", "").split(","):
        if not (match := re.fullmatch(rf"(?:([NSEW]B)=)?([1-{MAX_THROUGH_LANES}])", item)):
            raise ValueError(
                f"--lanes takes a number from 1 to {MAX_THROUGH_LANES}, or a list such as "
                f"NB=1,EB=2, not {text!r}"
            )
        asked |= dict.fromkeys([match[1]] if match[1] else COMES_FROM, int(match[2]))
    return asked


def lay_lanes(
    flows: Flows, drive: str, asked: dict[str, int], multiple: float, added: Counter[LaneGroup]
) -> dict[str, Approach]:
    """The lanes for a multiple of the flows, and those `added` besides."""
    bounds = [bound for bound in COMES_FROM if any(each.startswith(bound) for each in flows)]
    return {b: _approach(flows, b, drive, asked.get(b), multiple, added) for b in bounds}


def widths(approaches: dict[str, Approach]) -> list[int]:
    """Of each arm, in lanes."""
    lanes = Counter(exit_lanes(approaches))
    lanes.update({COMES_FROM[bound]: len(each.uses) for bound, each in approaches.items()})
    return list(lanes.values())


def exit_lanes(approaches: dict[str, Approach]) -> dict[str, int]:
    """By side, enough lanes out for the widest movement, so that nobody merges in the junction."""
    lanes: dict[str, int] = {}
    for bound, approach in approaches.items():
        for turn in TURNS:
            if feeding := sum(turn in use for use in approach.uses):
                side = exit_of(bound + turn)
                lanes[side] = max(lanes.get(side, 0), U_TURN_EXIT_LANES if turn == "U" else feeding)
    return lanes


def _wants_arrow(flows: Flows, bound: str, drive: str) -> bool:
    across, kerb = ACROSS_AND_KERB[drive]
    turning = sum(flows.get(bound + turn, 0) for turn in (across, "U"))
    oncoming = sum(flows.get(OPPOSITE[bound] + turn, 0) for turn in ("T", kerb))
    return turning * oncoming >= ARROW_FROM_PRODUCT or (
        turning >= ARROW_FROM_FLOW and oncoming >= ARROW_FROM_ONCOMING
    )


def _approach(
    flows: Flows, bound: str, drive: str, asked: int | None, ease: float, added: Counter[LaneGroup]
) -> Approach:
    across, kerb = ACROSS_AND_KERB[drive]
    own = {turn: flows[bound + turn] for turn in (across, "U", "T", kerb) if bound + turn in flows}
    groups = {"across": across * (across in own) + "U" * ("U" in own), "kerb": kerb * (kerb in own)}
    turning = {role: sum(own[turn] for turn in turns) for role, turns in groups.items()}
    # Facing arrows share a phase, so the second costs nothing.
    has_arrow = (
        across in own
        and turning["across"] > 0
        and any(_wants_arrow(flows, each, drive) for each in (bound, OPPOSITE[bound]))
    )
    lanes = {
        role: math.ceil(flow * ease / TURN_LANE_FLOW[role])
        if flow * ease >= POCKET_FROM_FLOW[role] or (role == "across" and has_arrow)
        else 0
        for role, flow in turning.items()
    }
    lanes = {role: min(n + added[bound, role], MAX_TURN_LANES) for role, n in lanes.items()}
    lanes["across"] *= across in own  # a lane for U-turns alone would have to fit a bus
    shared = {role: "" if lanes[role] else turns for role, turns in groups.items()}
    middle = shared["across"] + "T" * ("T" in own) + shared["kerb"]
    if "T" in own:
        needed = math.ceil(sum(own[turn] for turn in middle) * ease / THROUGH_LANE_FLOW)
        uses = ["T"] * (asked or min(max(needed, 1) + added[bound, "straight"], MAX_THROUGH_LANES))
        uses[0] = shared["across"] + uses[0]
        uses[-1] += shared["kerb"]
    elif middle == "U":  # it shares with the only other turn
        uses, lanes["kerb"] = [middle + kerb], lanes["kerb"] - 1
    else:
        uses = [middle] * bool(middle)
    inner = [groups["across"], *[across] * (lanes["across"] - 1)]
    uses = [*inner * bool(lanes["across"]), *uses, *[kerb] * lanes["kerb"]]
    pockets_m: dict[str, int] = {}
    for role, turn in (("across", across), ("kerb", kerb)):
        # A pocket beside another lane for the same turn would be little used.
        if lanes[role] == 1 and len(uses) - len(pockets_m) > 1:
            pockets_m[turn] = _pocket_m(turning[role])
    from_left = uses if drive == "right" else uses[::-1]
    return Approach(from_left, pockets_m, groups["across"], has_arrow)


def _pocket_m(lane_flow: float) -> int:
    return min(
        max(10 * math.ceil(lane_flow * POCKET_M_PER_VEHICLE / 10), MIN_POCKET_M), MAX_POCKET_M
    )
