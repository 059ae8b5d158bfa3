"""Says why a behaviour cannot act, or has nothing to act on."""

import math
from collections.abc import Callable

from sim3d.engine.core.agent_rows import NEVER
from sim3d.engine.core.codes import Hindrance
from sim3d.jit import NONE, Record

WORDS = {
    Hindrance.NOBODY_THERE: "there is nobody of that sort in the city",
    Hindrance.NO_PASSENGER: "it has no passenger",
    Hindrance.NO_WAY: "no way leads there",
    Hindrance.ON_ITS_LINE: "a bus keeps to its line and its stops",
    Hindrance.IN_JUNCTION: "it is going through a junction",
    Hindrance.BETWEEN_LANES: "it is between lanes",
    Hindrance.NO_ROOM_TO_STOP: "there is no room to stop on this stretch",
    Hindrance.NO_LANE: "there is no lane on that side",
    Hindrance.NO_GAP: "there is no safe gap, or too little road is left",
    Hindrance.NOBODY_AHEAD: "nobody is close ahead",
    Hindrance.NOT_SLOWER: "the vehicle ahead is hardly slower",
    Hindrance.TOO_CLOSE: "it is too close to pull out",
    Hindrance.NO_ROOM_TO_PASS: "there is too little clear, straight road",
    Hindrance.ONCOMING_TRAFFIC: "traffic is coming the other way",
    Hindrance.NO_OTHER_WAY: "there is no other turn that it could still take",
    Hindrance.AT_CORNER: "this is a junction or a corner",
    Hindrance.NO_FAR_SIDEWALK: "there is no sidewalk on the far side",
    Hindrance.IN_ROAD: "they are crossing the road",
    Hindrance.ON_CROSSWALK: "they are on a crosswalk",
    Hindrance.MUST_CROSS: "the way leads over a crosswalk, and no transition takes them to it",
    Hindrance.NO_DOOR: "there is no door on this sidewalk",
    Hindrance.NO_SEAT: "there is no free seat",
    Hindrance.STILL_MOVING: "the vehicle is moving",
    Hindrance.NOT_BY_KERB: "the vehicle is not beside a sidewalk",
    Hindrance.NOT_ON_BOARD: "they are not in a vehicle",
}
VERBS = {"go_to": "get there", "drive": "get there", "walk": "get there", "cross": "cross here"}

Idle = dict[str, tuple[Callable[[Record], bool], str]]
# Behaviours that answer to something outside the agent, and how to tell that it is not there.
IDLE_DRIVING: Idle = {
    "let_in": (lambda car: car["asked_at"] == NEVER, "nobody has asked"),
    "wait_for_lane": (lambda car: car["lanes_to_change"] == 0, "it needs no other lane"),
    "stop_at_line": (lambda car: car["turn"] == NONE, "this road has none"),
    "give_way": (lambda car: car["turn"] == NONE, "there is no junction ahead"),
    "stop_short": (
        lambda car: car["hazard"] == NONE and car["machine"]["behaviour"]["target"] == NONE,
        "nothing is in the way",
    ),
    **dict.fromkeys(
        ("go_to_bay", "reverse_in", "park", "wait_to_leave", "leave_bay"),
        (lambda car: car["berth"] == NONE, "it has no bay"),
    ),
    "filter": (lambda one: one["filtering"]["aside"] == 0, "there is no queue to get past"),
    "unload": (lambda van: van["delivery"] == NONE, "it has nothing to deliver"),
    "pull_in": (lambda car: car["line"] != NONE == car["stop"], "it has no stop on this road"),
}
IDLE_WALKING: Idle = {
    "walk_round": (lambda one: math.isnan(one["detour"]), "there is no gap to make for"),
    "come_out": (lambda one: not one["in_doorway"], "they are not in a doorway"),
    "ride": (lambda one: one["vehicle"] == NONE, "they are not in a vehicle"),
    **dict.fromkeys(
        ("go_to_kerb", "ask_to_cross", "queue", "walk_to_queue"),
        (lambda one: one["kerb"] == NONE, "their way needs no crosswalk"),
    ),
    **dict.fromkeys(
        ("walk_to_stop", "wait_for_bus", "board"),
        (lambda one: one["call"] == NONE == one["vehicle"], "no bus is of use to them"),
    ),
}
ON_BOARD = ("ride", "alight", "get_out", "get_in", "board", "hold")


def hindrance_of(agent: Record, behaviour: str, is_person: bool) -> str:
    """Empty if there is none."""
    machine, cause = agent["machine"], ""
    is_idle, lack = (IDLE_WALKING if is_person else IDLE_DRIVING).get(behaviour, (None, ""))
    if machine["hindrance"] != Hindrance.NONE:
        cause = WORDS[Hindrance(machine["hindrance"])]
    elif machine["ticks"] > 0 and is_idle and is_idle(agent):
        cause = lack
    elif is_person and agent["vehicle"] != NONE and behaviour not in ON_BOARD:
        cause = "they are in a vehicle"
    return cause and f"cannot {VERBS.get(behaviour, behaviour.replace('_', ' '))}, as {cause}"
