"""The named behaviours, and how a state's own choices change one."""

import math
from collections.abc import Iterable, Mapping
from enum import IntEnum
from numbers import Real
from typing import Any

from sim3d.errors import suggestion
from sim3d.machines.terms.behaviour import (
    MAX_DRIVING_PACE,
    MAX_WALKING_PACE,
    Act,
    Approach,
    Behaviour,
    Courtesy,
    Halt,
    Landmark,
    Side,
    Stop,
    Target,
)

Place = str | tuple[float, float] | None  # what `to` takes

NAMED_TARGETS = {
    "anywhere": Target.ANYWHERE,
    "passenger": Target.PASSENGER,
    "bench": Target.SEAT,
    "own_car": Target.OWN_CAR,
}
MIN_PACE, MIN_HEADWAY, MAX_HEADWAY = 0.001, 0.2, 5.0

_DRIVE = Behaviour(asks=True, goes_on=True)
_CAREFULLY = Stop.SLOW_TRAFFIC | Stop.LANE_END
_CREEP = _DRIVE._replace(stops_for=_CAREFULLY)
_SLOWING = Behaviour(stops_for=_CAREFULLY)
_HOLD = Behaviour(stops_for=_CAREFULLY | Stop.QUEUE, halt=Halt.GENTLY)
_DISABLED = _HOLD._replace(hazard_lights=True, act=Act.SIT_OUT_INCIDENT)
_OVERTAKE = _CREEP._replace(side=Side.PASSING)

DRIVING = {
    #: follows the road, asks for each junction in good time, and does not brake for slow traffic
    "drive": _DRIVE,
    "creep": _CREEP._replace(asks_at_once=True),  # drives on, and follows slow traffic gently
    #: brakes for the line or the waiting point, and keeps asking to enter
    "give_way": _CREEP._replace(stops_for=_CAREFULLY | Stop.LINE, asks_at_once=True),
    #: brakes for the line, without asking to enter
    "stop_at_line": _SLOWING._replace(stops_for=_CAREFULLY | Stop.LINE),
    #: stops before what its rays have hit, and before its target; done when it stands there
    "stop_short": _SLOWING._replace(stops_for=_CAREFULLY | Stop.QUEUE | Stop.OBSTACLE),
    "hold": _HOLD,  # comes to rest and stays there; done when it stands
    "wait": _HOLD,  # the same as `hold`
    #: stays behind whoever asked, and out of the junction
    "let_in": _SLOWING._replace(stops_for=_CAREFULLY | Stop.MERGING_DRIVER, goes_on=True),
    #: stops where there is still room to change lane
    "wait_for_lane": _SLOWING._replace(stops_for=_CAREFULLY | Stop.LANE_GAP),
    #: moves into a gap on the `side` named, or in the lane that it wants; done when it is there
    "change_lane": _CREEP._replace(side=Side.NEXT_LANE),
    #: passes whoever is close ahead, by the next lane or else the oncoming one; done when it is in
    #: a lane again
    "overtake": _OVERTAKE,
    "pass": _OVERTAKE,  # the same as `overtake`
    #: takes another way out of the junction ahead; done when it has chosen one
    "divert": _SLOWING._replace(act=Act.DIVERT, goes_on=True),
    #: sets its speed and gap to suit the weather and the surface
    "adapt": _CREEP._replace(act=Act.ADAPT),
    #: drives to its target; done when it stands there, in its lane
    "go_to": _CREEP._replace(approach=Approach.VISIT),
    #: makes for the kerb by its target, or at the first place that will do; done when it stands
    #: there, and others then go round it
    "pull_over": _CREEP._replace(approach=Approach.VISIT, side=Side.KERB),
    #: takes the same roads as its target; done when it stands behind it
    "follow": _CREEP._replace(approach=Approach.FOLLOW),
    #: rolls to a stop and sits out a breakdown, which it has now if it had none; done when its time
    #: is up
    "coast": _DISABLED._replace(halt=Halt.COASTING),
    #: brakes firmly and sits out an accident, in the same way
    "stop_dead": _DISABLED._replace(halt=Halt.FIRMLY),
    #: stands with the hazard lights on
    "stay_put": _DISABLED._replace(halt=Halt.COASTING, act=Act.NONE),
    #: as `pull_over`, but the bus of a line makes for its own stop
    "pull_in": _CREEP._replace(approach=Approach.VISIT, side=Side.KERB),
    "open_doors": _HOLD._replace(act=Act.OPEN_DOORS),  # stands, and opens its doors
    "serve_stop": _HOLD._replace(act=Act.SERVE_STOP),  # stands while people get off and on
    "close_doors": _HOLD._replace(act=Act.CLOSE_DOORS),  # stands, and closes its doors
    "signal_out": _HOLD._replace(act=Act.SIGNAL_OUT),  # stands, and signals to pull out
    #: rides along the kerb to the front of a queue, if it is a cyclist
    "filter": _SLOWING._replace(stops_for=_CAREFULLY | Stop.LINE, act=Act.FILTER, pace=0.6),
    "go_to_bay": _SLOWING._replace(act=Act.GO_TO_BAY),  # rolls past the bay that it was offered
    "reverse_in": _HOLD._replace(act=Act.REVERSE_IN),  # backs into that bay
    "park": _HOLD._replace(act=Act.PARK),  # stands in the bay
    "wait_to_leave": _HOLD._replace(act=Act.WAIT_TO_LEAVE),  # signals, and looks for a gap
    "leave_bay": _HOLD._replace(act=Act.LEAVE_BAY),  # pulls out into the gap
    #: stands with the hazard lights on, until its delivery is made
    "unload": _HOLD._replace(act=Act.UNLOAD, hazard_lights=True),
}
# The bus of a line pulls in at its own stop, and any other vehicle wherever it can.
SERVING = DRIVING | {"pull_in": _SLOWING._replace(stops_for=_HOLD.stops_for | Stop.BUS_STOP)}

_VISIT = Behaviour(approach=Approach.VISIT)
WALKING = {
    "walk": Behaviour(),  # follows the sidewalk, towards their own goal
    "walk_round": Behaviour(makes_for=Landmark.GAP),  # makes for the gap beside an obstacle
    "go_to_kerb": Behaviour(makes_for=Landmark.CROSSWALK),  # takes a free place at the crosswalk
    #: does that, and asks for the crosswalk
    "ask_to_cross": Behaviour(makes_for=Landmark.CROSSWALK, asks=True),
    #: walks over, by the crosswalk that they are at or else straight; done on the far side
    "cross": Behaviour(makes_for=Landmark.FAR_SIDE),
    #: turns round, on a sidewalk or halfway over the road; done when they are back on the kerb
    "turn_back": Behaviour(act=Act.TURN_BACK),
    "walk_to_queue": Behaviour(makes_for=Landmark.QUEUE),  # goes to the end of a kerb's queue
    #: stands in that queue, and moves up
    "queue": Behaviour(makes_for=Landmark.QUEUE, side=Side.KERB),
    "hold": Behaviour(halt=Halt.GENTLY),  # stands still, even in the road
    "go_to": _VISIT,  # walks to the sidewalk nearest to the target; done when they stand there
    #: keeps just behind the target; done when they have caught up
    "follow": Behaviour(approach=Approach.FOLLOW),
    #: steps aside, to the wall or the kerb, and stands; done when they are there
    "wait": _VISIT._replace(side=Side.WALL),
    "sit": _VISIT._replace(side=Side.WALL, act=Act.SIT),  # does that, and sits
    "come_out": Behaviour(makes_for=Landmark.SIDEWALK),  # comes out of a door
    #: goes in at their own door, or the nearest on this sidewalk, and so leaves the run
    "go_in": Behaviour(makes_for=Landmark.DOOR),
    "walk_to_stop": Behaviour(act=Act.TAKE_BUS),  # makes for the bus stop
    "wait_for_bus": Behaviour(makes_for=Landmark.BUS_STOP),  # stands at the stop
    "forget_bus": Behaviour(act=Act.FORGET_BUS),  # makes for their door again
    "board": Behaviour(makes_for=Landmark.BUS_STOP, act=Act.BOARD),  # gets on the bus
    #: walks to the target, and gets in if it stands by the sidewalk with a free seat; done when
    #: they are in
    "get_in": _VISIT._replace(side=Side.KERB, act=Act.GET_IN),
    "ride": Behaviour(halt=Halt.GENTLY),  # stays on board; its `to` is where to be driven
    #: gets out once the vehicle stands by a sidewalk; done when they are out
    "alight": Behaviour(act=Act.GET_OUT),
    "get_out": Behaviour(act=Act.GET_OUT),  # the same as `alight`
}

COMING_TO_REST = ("wait", "hold", "sit", "go_to", "pull_over", "pull_in")
LEAVING_THE_RUN = ("go_in",)
_NEEDS_TARGET = ("go_to", "follow", "get_in")
_SIDES = {
    "change_lane": (Side.LEFT, Side.RIGHT),
    "go_to": (Side.KERB, Side.WALL),
    "wait": (Side.KERB, Side.WALL),
    "sit": (Side.KERB, Side.WALL),
}


def can_be_done(row: Behaviour, drives: bool) -> bool:
    """Whether the percept `done` ever holds."""
    if drives:
        acts = row.act in (Act.DIVERT, Act.SIT_OUT_INCIDENT) or row.halt == Halt.GENTLY
    else:
        acts = row.act in (Act.TURN_BACK, Act.GET_OUT) or row.makes_for == Landmark.FAR_SIDE
    return acts or row.approach != Approach.NONE or row.side >= Side.NEXT_LANE


def shown(codes: type[IntEnum]) -> dict[str, Behaviour]:
    """The behaviours of a signal or of the weather."""
    return {code.name.lower(): Behaviour(act=code) for code in codes}


def combined(
    name: str, table: Mapping[str, Behaviour], to: Place, choices: Mapping[str, Any]
) -> Behaviour:
    """A named behaviour with a state's target and other choices. Refuses what could not act."""
    if name not in table:
        raise ValueError(f"unknown behaviour {name!r}; {suggestion(str(name), table)}")
    drives, walks = "drive" in table, "walk" in table
    known = ["pace", *["side", "gives_way_to"] * (drives or walks)]
    known += ["headway", "stops_for", "hazard_lights"] * drives
    row = _with_target(name, table[name], to, drives)
    for key, value in choices.items():
        if key not in known:
            raise ValueError(f"its states take no {key!r}; {suggestion(key, known)}")
        row = row._replace(**{key: _chosen(name, row, key, value, drives)})
    return row


def _chosen(name: str, row: Behaviour, key: str, value: Any, drives: bool) -> Any:
    if key == "pace":
        return _number("a pace", value, MIN_PACE, MAX_DRIVING_PACE if drives else MAX_WALKING_PACE)
    if key == "headway":
        return _number("a headway", value, MIN_HEADWAY, MAX_HEADWAY)
    if key == "stops_for":
        return row.stops_for | _bits(key, value, [*Stop][:-1])
    if key == "gives_way_to":
        return _bits(key, value, Courtesy if drives else [Courtesy.TRAFFIC])
    if key == "hazard_lights":
        return bool(value)
    sides = [each for each in _SIDES.get(name, ()) if not (drives and each == Side.WALL)]
    if not sides or (drives and name == "wait"):
        raise ValueError(f"{name!r} takes no side")
    return _bits(key, [value], sides)


def _with_target(name: str, row: Behaviour, to: Place, drives: bool) -> Behaviour:
    is_agent = isinstance(to, str) and to not in NAMED_TARGETS
    if to is None:
        if name in _NEEDS_TARGET:
            raise ValueError(f"{name!r} needs `to`: a point, or whom to make for")
        return row
    if not isinstance(to, str) and not _is_point(to):
        raise ValueError(f"`to` is a point such as (20, -4.5), or a name, not {to!r}")
    if to == "passenger" and not drives:
        raise ValueError("only a vehicle has a passenger")
    if to in ("bench", "own_car") and drives:
        raise ValueError(f"only a person makes for {to!r}")
    if name in ("follow", "get_in", "stop_short") and not (is_agent or to == "own_car"):
        raise ValueError(f"{name!r} needs `to` to name agents, such as a role")
    if name == "ride" and isinstance(to, str):
        raise ValueError("'ride' takes a point as `to`: where to be driven")
    if name in ("drive", "walk"):
        return row._replace(approach=Approach.VISIT)
    if name == "stop_short":
        return row._replace(approach=Approach.KEEP_OFF)
    if row.approach == Approach.NONE and name != "ride":
        raise ValueError(f"{name!r} takes no `to`")
    return row


def _is_point(to: Any) -> bool:
    is_pair = hasattr(to, "__len__") and len(to) == 2
    return is_pair and all(isinstance(each, Real) and math.isfinite(each) for each in to)


def _number(what: str, value: Any, least: float, most: float) -> float:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise ValueError(f"{what} is from {least:g} to {most:g}, not {value!r}")
    return float(value)


def _bits(key: str, words: str | Iterable[str], codes: Iterable[IntEnum]) -> int:
    known, chosen = {code.name.lower(): code.value for code in codes}, 0
    for word in [words] if isinstance(words, str) else words:
        if word not in known:
            raise ValueError(f"{key} cannot be {word!r}; {suggestion(str(word), known)}")
        chosen |= known[word]
    return chosen
