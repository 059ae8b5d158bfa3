"""The rows of the read-only tables that the engine runs on.

Fields named after another table hold an index into it, or NONE. A `first_x` and `x_count` pair
names a run of rows. Distances on a turn count from its stop line.
"""

from enum import IntEnum
from typing import Any, NamedTuple, get_args

import numpy as np

from sim3d.jit.compiling import Table, record_type
from sim3d.level.junction import StandardPlan
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

KINDS = len(VEHICLE_KINDS)
BEND_BRAKING_MPS2 = 1.5  # how gently `SAMPLE.speed` falls before a bend
SIDEWAYS_MPS2 = 2.2  # what drivers accept in a bend
CHANGE_S = 2.0  # what a lane change is felt to cost
NO_CONFLICT = -1e6
PLANS = (*get_args(StandardPlan), "phases")  # the last is a junction's own


class Control(IntEnum):
    NONE = 0
    YIELD = 1
    STOP = 2
    SIGNAL = 3
    GATE = 4  # the lane leaves the map


class Side(IntEnum):
    KERB = 0
    STRAIGHT = 1
    ACROSS = 2
    BACK = 3


class Precedence(IntEnum):
    GIVES_WAY = 0
    IN_TURN = 1  # first come, first served
    GOES_FIRST = 2
    SAME_LANE = 3  # the turns start together, so one vehicle follows the other
    WEAVES = 4  # a newcomer takes any gap, before or behind: a roundabout, or a lane's end


SAMPLE = record_type(x=float, y=float, z=float, dx=float, dy=float, speed=float)
PATH = record_type(
    first_sample=int,
    sample_count=int,  # evenly spaced; a straight and level path has two
    samples_per_m=float,
    length=float,
    curvature=float,  # the greatest
)
# One direction of a road. Its lanes count from the kerb; a one-way road's other way has none.
WAY = record_type(
    first_lane=int,
    lane_count=int,
    first_movement=int,
    movement_count=int,
    first_feeder=int,  # `feeders` lists the movements into each way
    feeder_count=int,
    free_time=float,
    road=int,
    oncoming_lane=int,  # the nearest lane of the road's other way
)
# Rates are for each metre driven, and wear is for each car that passes.
ROAD = record_type(
    quality=float,  # at the start
    wear=float,
    breakdown_rate=float,
    breakdown_time=float,
    accident_rate=float,
    accident_time=float,
    is_sheltered=bool,
)
MOVEMENT = record_type(
    from_way=int,
    to_way=int,
    side=int,
    kinds=int,  # the first so many may make it
    weight=float,  # the chance of being chosen at random, against the way's other movements
    free_time=float,
)
LANE = record_type(
    path=PATH,
    way=int,
    opens_at=float,  # above 0 for a turn pocket
    speed_limit=float,
    control=int,
    first_turn=int,
    turn_count=int,
)
TURN = record_type(
    path=PATH,
    from_lane=int,
    to_lane=int,
    movement=int,
    signal=int,
    goes_on_red=bool,
    is_merge=bool,
    critical_gap=float,
    follow_up=float,
    first_conflict=int,
    conflict_count=int,
    first_crossing=int,
    crossing_count=int,
)
_BY_KINDS = (np.float32, (KINDS, KINDS))
# A place where another turn's vehicles can touch this one's. Indexed [their kind, mine].
CONFLICT = record_type(
    turn=int,
    precedence=int,
    clear_at=_BY_KINDS,  # how far their nose must get to be past it; negative if they never touch
    my_clear_at=_BY_KINDS,
    lead=_BY_KINDS,  # while their nose is this much farther on than mine, they pass it first
    lag=_BY_KINDS,  # and while it is no farther on than this, I do
)
# A turn passes over a crosswalk. Listed once by turn and once by crosswalk.
CROSSING = record_type(
    turn=int,
    crosswalk=int,
    reach_at=(float, (KINDS,)),  # how far a nose can get with its body still short of it
    clear_at=(float, (KINDS,)),
)

# A sidewalk's path runs down the middle of its walked part, with the road on its right.
SIDEWALK = record_type(
    path=PATH,
    half_width=float,
    is_loop=bool,
    first_kerb=int,
    kerb_count=int,
    start_gate=int,
    end_gate=int,
    first_door=int,
    door_count=int,
)
# One end of a crosswalk, facing across the road.
KERB = record_type(
    x=float, y=float, dx=float, dy=float, sidewalk=int, along=float, crosswalk=int, far_kerb=int
)
# On the back edge of a sidewalk, facing the road.
DOOR = record_type(x=float, y=float, dx=float, dy=float, sidewalk=int, along=float)
CROSSWALK = record_type(length=float, signal=int, first_crossing=int, crossing_count=int)

CONTROLLER = record_type(
    first_phases=(int, (len(PLANS),)),  # by plan
    phase_counts=(int, (len(PLANS),)),  # 0 for a plan that it cannot run
    plan=int,  # the one that it starts with
    head_start=float,  # how far into its cycle it starts
    cycle=float,  # that it keeps in step with; 0 if the level sets none
    is_actuated=bool,
    first_signal=int,
    signal_count=int,
)
# `greens` and `walks` have a bit for each of the controller's signals.
PHASE = record_type(
    greens=int,
    walks=int,
    head_start=float,
    walk=float,  # the head start included
    flashing=float,
    go=float,  # from the phase's start to its yellow
    yellow=float,
    all_red=float,
)
SIGNAL = record_type(controller=int, is_for_people=bool)

# `sidewalks` are those that start and end there.
GATE = record_type(entry_way=int, exit_way=int, sidewalks=(int, (2,)))
STREAM = record_type(
    gate=int,
    is_people=bool,
    rate=float,  # a second
    each_second=bool,  # the rate is the chance of one arrival at each whole second
    start=float,
    end=float,
    mix=(float, (KINDS,)),
    has_shares=(np.int8, (KINDS,)),  # if not, drivers with no goal turn at random
    shares=(float, (KINDS, len(Side))),
    first_goal=int,
    goal_count=int,
    line=int,  # whose buses these are, if any; they come at its headway
)
GOAL = record_type(gate=int, share=float)
STOP = record_type(
    lane=int,
    along=float,  # where a bus's nose stands
    pull_in=float,  # how far it moves towards the kerb
    sidewalk=int,  # which runs against the traffic
    sidewalk_along=float,  # abreast of the nose
    places=int,  # to wait in
)
LINE = record_type(first_call=int, call_count=int, headway=float, first=float, capacity=int)
# A line calls at a stop. `ride_time` is a first guess at the time from its call before.
CALL = record_type(line=int, stop=int, ride_time=float)


class Tables(NamedTuple):
    samples: Table
    ways: Table
    movements: Table
    feeders: Table
    lanes: Table
    turns: Table
    conflicts: Table
    crossings: Table
    sidewalks: Table
    kerbs: Table
    crosswalks: Table
    controllers: Table
    phases: Table
    signals: Table
    gates: Table
    streams: Table
    goals: Table
    walk_costs: Table  # metres to each gate by way of each kerb's crosswalk, if anyone needs them
    roads: Table
    doors: Table
    stops: Table
    lines: Table
    stop_calls: Table
    bus_costs: Table  # seconds from the start of each lane: to each stop, then to each line's end


class Rows:
    """A table under construction."""

    def __init__(self, row_type: np.dtype) -> None:
        self._type = row_type
        self._rows: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, **fields: Any) -> None:
        self._rows.append(tuple(fields[name] for name in self._type.names or ()))

    def table(self) -> Table:
        return np.array(self._rows, self._type)
