"""The rows of the read-only tables that the engine runs on.

Metres and seconds throughout. Distances on a turn count from its stop line.
"""

from enum import IntEnum
from typing import Any, NamedTuple, get_args

import numpy as np

from sim3d.jit import Table, first_of, index_into, one_of, record_type
from sim3d.level.junction import StandardPlan
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

KINDS = len(VEHICLE_KINDS)
BEND_BRAKING_MPS2 = 1.5  # how gently `SAMPLE.speed` falls before a bend
SIDEWAYS_MPS2 = 2.2  # what drivers accept in a bend
CHANGE_S = 2.0  # what a lane change is felt to cost
NO_CONFLICT = -1e6
MOST_PLACES = 24  # to wait in, at a bus stop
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
    MERGES = 4  # as equals, like a zip: at a lane's end or an on-ramp


SAMPLE = record_type(x=float, y=float, z=float, dx=float, dy=float, speed=float)
PATH = record_type(
    first_sample=first_of("samples", "sample_count"),
    sample_count=int,  # evenly spaced; a straight and level path has two
    samples_per_m=float,
    length=float,
    curvature=float,  # the greatest
)
# One direction of a road. Its lanes count from the kerb; a one-way road's other way has none.
WAY = record_type(
    first_lane=first_of("lanes", "lane_count"),
    lane_count=int,
    first_movement=first_of("movements", "movement_count"),
    movement_count=int,
    first_feeder=first_of("feeders", "feeder_count"),  # `feeders` lists the movements into each way
    feeder_count=int,
    free_time=float,
    road=index_into("roads"),
    oncoming_lane=index_into("lanes"),  # the nearest lane of the road's other way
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
FEEDER = index_into("movements")
MOVEMENT = record_type(
    from_way=index_into("ways"),
    to_way=index_into("ways"),
    side=one_of(Side),
    kinds=int,  # the first so many may make it
    weight=float,  # the chance of being chosen at random, against the way's other movements
    free_time=float,
    is_plain=bool,  # the road only bends or changes its lanes here: no control, and nothing crosses
)
LANE = record_type(
    path=PATH,
    way=index_into("ways"),
    opens_at=float,  # above 0 for a turn pocket
    most_changes=int,  # of lane, that there is room for from its start
    speed_limit=float,
    headway=float,  # of the average driver here
    acceleration=float,  # as a share of each kind's own
    has_spare_turns=bool,
    is_entered_freely=bool,  # a queue may reach back through the node before it
    control=one_of(Control),
    first_turn=first_of("turns", "turn_count"),
    turn_count=int,
)
TURN = record_type(
    path=PATH,
    from_lane=index_into("lanes"),
    to_lane=index_into("lanes"),
    movement=index_into("movements"),
    signal=index_into("signals"),
    goes_on_red=bool,
    is_merge=bool,
    is_spare=bool,  # into another lane than the usual one; not for buses
    is_on_ring=bool,
    keeps_clear=bool,  # nobody enters it without room beyond
    zips=bool,  # it merges with another lane, where a queue may stand
    speed=float,  # that its bends allow
    wait_at=(float, (KINDS,)),  # its waiting point; 0 for none
    critical_gap=float,
    follow_up=float,
    first_conflict=first_of("conflicts", "conflict_count"),
    conflict_count=int,
    first_crossing=first_of("crossings", "crossing_count"),
    crossing_count=int,
)
_BY_KINDS = (np.float32, (KINDS, KINDS))
# A place where another turn's vehicles can touch this one's. Indexed [their kind, mine].
CONFLICT = record_type(
    turn=index_into("turns"),
    precedence=one_of(Precedence),
    crosses=bool,  # or else the two go on in one lane
    is_early=(np.int8, (KINDS, KINDS)),  # it comes before my waiting point, or I have none
    is_early_for_them=(np.int8, (KINDS, KINDS)),
    clear_at=_BY_KINDS,  # how far their nose must get to be past it; negative if they never touch
    my_clear_at=_BY_KINDS,
    lead=_BY_KINDS,  # while their nose is this much farther on than mine, they pass it first
    lag=_BY_KINDS,  # and while it is no farther on than this, I do
)
# A turn passes over a crosswalk. Listed once by turn and once by crosswalk.
CROSSING = record_type(
    turn=index_into("turns"),
    crosswalk=index_into("crosswalks"),
    reach_at=(float, (KINDS,)),  # how far a nose can get with its body still short of it
    clear_at=(float, (KINDS,)),
    # The strip of the crosswalk that a body sweeps, from the crosswalk's first kerb.
    strip_from=(float, (KINDS,)),
    strip_to=(float, (KINDS,)),
)

# A sidewalk's path runs down the middle of its walked part, with the road on its right.
SIDEWALK = record_type(
    path=PATH,
    half_width=float,
    is_loop=bool,
    first_kerb=first_of("kerbs", "kerb_count"),
    kerb_count=int,
    start_gate=index_into("gates"),
    end_gate=index_into("gates"),
    first_door=first_of("doors", "door_count"),
    door_count=int,
)
# One end of a crosswalk, facing across the road.
KERB = record_type(
    x=float,
    y=float,
    dx=float,
    dy=float,
    sidewalk=index_into("sidewalks"),
    along=float,
    crosswalk=index_into("crosswalks"),
    far_kerb=index_into("kerbs"),
    is_first=bool,
)
# On the back edge of a sidewalk, facing the road.
DOOR = record_type(
    x=float, y=float, dx=float, dy=float, sidewalk=index_into("sidewalks"), along=float
)
CROSSWALK = record_type(
    length=float,
    signal=index_into("signals"),
    yield_share=float,  # of drivers, at a zebra; NaN to go by their speed and its length
    first_crossing=first_of("crossings", "crossing_count"),
    crossing_count=int,
)

CONTROLLER = record_type(
    first_phases=(first_of("phases", "phase_counts"), (len(PLANS),)),  # by plan
    phase_counts=(int, (len(PLANS),)),  # 0 for a plan that it cannot run
    plan=one_of(PLANS),  # the one that it starts with
    cycle_position=float,  # how far into its cycle it starts
    cycle=float,  # that it keeps in step with; 0 if the level sets none
    is_actuated=bool,
    first_signal=first_of("signals", "signal_count"),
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
SIGNAL = record_type(controller=index_into("controllers"), is_for_people=bool)

# `sidewalks` are those that start and end there.
GATE = record_type(
    entry_way=index_into("ways"),
    exit_way=index_into("ways"),
    sidewalks=(index_into("sidewalks"), (2,)),
)
STREAM = record_type(
    gate=index_into("gates"),
    is_people=bool,
    rate=float,  # a second
    each_second=bool,  # the rate is the chance of one arrival at each whole second
    start=float,
    end=float,
    mix=(float, (KINDS,)),
    has_shares=(np.int8, (KINDS,)),  # if not, drivers with no goal turn at random
    shares=(float, (KINDS, len(Side))),
    first_goal=first_of("goals", "goal_count"),
    goal_count=int,
    line=index_into("lines"),  # whose buses these are, if any; they come at its headway
)
GOAL = record_type(gate=index_into("gates"), share=float)
STOP = record_type(
    lane=index_into("lanes"),
    along=float,  # where a bus's nose stands
    pull_in=float,  # how far it moves towards the kerb
    sidewalk=index_into("sidewalks"),  # which runs against the traffic
    sidewalk_along=float,  # abreast of the nose
    places=one_of(range(MOST_PLACES + 1)),  # to wait in
)
LINE = record_type(
    first_call=first_of("stop_calls", "call_count"),
    call_count=int,
    headway=float,
    first=float,
    capacity=int,
)
# A line calls at a stop. `ride_time` is a first guess at the time from its call before.
CALL = record_type(line=index_into("lines"), stop=index_into("stops"), ride_time=float)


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
