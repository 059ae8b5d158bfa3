"""The rows of the read-only tables that the engine runs on.

Metres and seconds throughout. Distances on a turn count from its stop line.
"""

from enum import IntEnum
from typing import Any, NamedTuple, get_args

import numpy as np

from sim3d.jit import Table, first_of, in_whole_lines, index_into, one_of, record_type
from sim3d.level.junction import StandardPlan
from sim3d.level.transit import MOST_PLACES
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

KINDS = len(VEHICLE_KINDS)
BEND_BRAKING_MPS2 = 1.5  # how gently `SAMPLE.speed` falls before a bend
SIDEWAYS_MPS2 = 2.2  # what drivers accept in a bend
CHANGE_S = 2.0  # what a lane change is felt to cost
TIGHT_M = 60.0  # and twice as much on a lane so long
ACROSS_LANE_S = 6.0  # for each lane between a driver and their driveway, as they enter its road
NO_CONFLICT = -1e6
STEPS_PACE = 0.5  # as a share of the speed on the level, up or down (Weidmann)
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


class Walkway(IntEnum):
    SIDEWALK = 0
    FOOTPATH = 1
    SQUARE = 2  # one of the straight lines over it


class Connection(IntEnum):
    """How people get from one walkway to another."""

    CROSSWALK = 0
    JOIN = 1  # the two meet
    PASSAGE = 2  # straight over a shared street


class Precedence(IntEnum):
    GIVES_WAY = 0
    IN_TURN = 1  # first come, first served
    GOES_FIRST = 2
    SAME_LANE = 3  # the turns start together, so one vehicle follows the other
    MERGES = 4  # as equals, like a zip: at a lane's end or an on-ramp


SAMPLE = record_type(x=float, y=float, z=float, dx=float, dy=float, speed=float)
PATH = record_type(
    first_sample=first_of("samples", "sample_count"),
    sample_count=np.int32,  # evenly spaced; a straight and level path has two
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
    popularity=float,
    cycling_stress=float,  # how much longer it feels than it takes
    length=float,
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
    kinds=int,
    is_for_cars=bool,  # a U-turn that no route counts on
    weight=float,  # the chance of being chosen at random, against the way's other movements
    free_time=float,
    is_plain=bool,  # the road only bends, changes its lanes or has a driveway here
)
# In a lane and a turn, what every tick reads comes first.
_LANE = record_type(
    path=PATH,
    way=index_into("ways"),
    road=index_into("roads"),
    control=one_of(Control),
    box=np.float32,  # the depth of a box for cyclists, behind which drivers stop
    first_turn=first_of("turns", "turn_count"),
    turn_count=np.int32,
    has_risks=bool,  # of breakdowns or accidents
    open_from=(np.int32, (KINDS,)),  # the first and last lane that each kind can change to
    open_to=(np.int32, (KINDS,)),
    changes_until=float,
    opens_at=float,  # above 0 for a turn pocket
    speed_limit=float,
    most_changes=int,  # of lane, that there is room for from its start
    headway=float,  # of the average driver here
    acceleration=float,  # as a share of each kind's own
    has_spare_turns=bool,
    is_entered_freely=bool,  # a queue may reach back through the node before it
    is_reserved=bool,  # so not for cars
    is_track=bool,  # for cyclists, and away from motor traffic
    kinds=int,
    speeds=(np.float32, (KINDS,)),  # that the limits and its width allow
    # Across the road. `left` is from its centre line, and the rest from the lane's middle.
    width=float,
    left=float,
    riding_line=float,  # of cyclists
    to_kerb=float,
    kerb_room=float,  # that a vehicle may take, in pulling over
    filter_room=float,  # the half width of the widest vehicle that a cyclist can get past
    oncoming_lane=index_into("lanes"),  # if one lies right beside it
    oncoming_left=float,
)
LANE = in_whole_lines(_LANE)
_TURN = record_type(
    path=PATH,
    to_lane=index_into("lanes"),
    movement=index_into("movements"),
    signal=index_into("signals"),
    first_conflict=first_of("conflicts", "conflict_count"),
    conflict_count=np.int32,
    goes_on_red=bool,
    zips=bool,  # it merges with another lane, where a queue may stand
    is_on_ring=bool,
    keeps_clear=bool,  # nobody enters it without room beyond
    is_plain=bool,  # as its movement is
    crosses_median=bool,  # in which it has its waiting point
    is_merge=bool,
    is_spare=bool,  # into another lane than the usual one; not for buses
    first_speed=float,  # that its bends allow at the line
    speed_beyond=float,  # and that the next lane's bends and limit allow where it begins
    wait_at=(float, (KINDS,)),  # its waiting point; 0 for none
    from_lane=index_into("lanes"),
    kinds=int,
    speed=float,  # that its bends allow
    critical_gap=float,
    follow_up=float,
    first_crossing=first_of("crossings", "crossing_count"),
    crossing_count=np.int32,
    waits_from=(np.float32, (KINDS,)),  # how far a waiter must get, to be out of the way
)
TURN = in_whole_lines(_TURN)
# A place where another turn's vehicles can touch this one's.
CONFLICT = record_type(
    turn=index_into("turns"),
    precedence=one_of(Precedence),
    crosses=bool,  # or else the two go on in one lane
    midway=np.float32,  # between the lead and the lag of the turns' usual kinds
    first_margin=first_of("margins", "margin_count"),
    margin_count=np.int32,  # one for each pair of kinds
)
# How one kind of theirs and one of mine pass a conflict. Junctions of one shape share these rows.
MARGIN = record_type(
    is_early=bool,  # it comes before my waiting point, or I have none
    is_early_for_them=bool,
    clear_at=np.float32,  # how far their nose must get to be past it; negative if they never touch
    my_clear_at=np.float32,
    lead=np.float32,  # while their nose is this much farther on than mine, they pass it first
    lag=np.float32,  # and while it is no farther on than this, I do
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
# A footpath is a sidewalk with no road.
SIDEWALK = record_type(
    path=PATH,
    half_width=float,
    verge=float,  # from the walked part to the kerb
    first_width=first_of("walk_widths", "width_count"),
    width_count=int,  # one for each sample, if those two vary along it; or else 0
    is_loop=bool,
    is_steps=bool,
    is_remote=bool,  # a footpath that is far from any sidewalk, or leads to none
    sort=one_of(Walkway),
    first_kerb=first_of("kerbs", "kerb_count"),
    kerb_count=int,
    start_gate=index_into("gates"),
    end_gate=index_into("gates"),
    first_door=first_of("doors", "door_count"),
    door_count=int,
    first_seat=first_of("seats", "seat_count"),
    seat_count=int,
)
WALK_WIDTH = record_type(half_width=np.float32, verge=np.float32)
SEAT = record_type(x=float, y=float, sidewalk=index_into("sidewalks"), along=float, inward=float)
# One end of a connection. That of a crosswalk or a passage faces across the road.
KERB = record_type(
    x=float,
    y=float,
    dx=float,
    dy=float,
    sidewalk=index_into("sidewalks"),
    along=float,
    crosswalk=index_into("crosswalks"),
    far_kerb=index_into("kerbs"),  # on the far sidewalk
    is_first=bool,
    connection=one_of(Connection),
    cost=float,  # in metres, of getting to the far sidewalk
    next_kerb=index_into("kerbs"),  # on the island that its crosswalk leads to, if any
    island=float,  # the width of the one that it is on, or 0
    # The next kerb each way along its sidewalk, and the cost of the walk there.
    neighbours=(index_into("kerbs"), (2,)),
    neighbour_costs=(float, (2,)),
)
# On the back edge of a sidewalk, or in a wall near a footpath. It faces that walkway.
DOOR = record_type(
    x=float,
    y=float,
    dx=float,
    dy=float,
    sidewalk=index_into("sidewalks"),
    along=float,
    side=float,  # 1 on the walkway's left, and -1 on its right
    forecourt=float,  # from the walkway's edge
)
CROSSWALK = record_type(
    length=float,
    signal=index_into("signals"),
    first_stage=index_into("crosswalks"),  # of those that islands part; they are measured as one
    has_beacon=bool,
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
    opening=int,  # the place in that plan of a phase that starts the cycle
    is_actuated=bool,
    is_coordinated=bool,  # it is actuated, and its phases are forced off at set times in the cycle
    least_passage=float,  # its queues must be detected so often
    first_ring=first_of("rings", "ring_count"),
    ring_count=int,
    first_signal=first_of("signals", "signal_count"),
    signal_count=int,
)
# `greens`, `permits` and `walks` have a bit for each of the controller's signals.
PHASE = record_type(
    greens=int,
    permits=int,  # these go too, but call and hold a phase of their own
    walks=int,
    number=int,
    ring=int,  # among the plan's, from 0
    barrier=int,  # with one ring, each phase has its own
    starts_at=float,  # in the planned cycle
    head_start=float,
    walk=float,  # the head start included
    flashing=float,
    go=float,  # from the phase's start to its yellow
    yellow=float,  # 0 if no vehicle goes
    all_red=float,
    least_go=float,  # that a retiming may give it
    min_green=float,
    max_green=float,  # however early a coordinated controller begins it
    green_after_call=float,  # that a busy green goes on for, once a rival is called
    passage=float,
    is_recalled=bool,
    may_gap_out=bool,
    has_dual_entry=bool,
    walks_unasked=bool,
    first_step=first_of("phase_steps", "step_count"),
    step_count=int,
    steps_lead_to=int,  # the barrier of the phase that is listed next
)
# Part of a change of phase, up to a time after the green. It has bits as a phase has.
PHASE_STEP = record_type(ends_at=float, going=int, clearing=int)
SIGNAL = record_type(controller=index_into("controllers"), is_for_people=bool)

# `sidewalks` are those that start and end there. A driveway's two ways are one.
GATE = record_type(
    entry_way=index_into("ways"),
    exit_way=index_into("ways"),
    popularity=float,  # with the population, as a way in
    sidewalks=(index_into("sidewalks"), (2,)),
    is_driveway=bool,
    x=float,  # a driveway's place: on the kerb, and along the lane nearest to that
    y=float,
    along=float,
    sidewalk=index_into("sidewalks"),  # that a driveway crosses, if any
    sidewalk_along=float,
)
STREAM = record_type(
    gate=index_into("gates"),
    is_people=bool,
    shuns=(np.int8, (2,)),  # those of its gate's sidewalks on which none of its people start
    rate=float,  # a second
    each_second=bool,  # the rate is the chance of one arrival at each whole second
    start=float,
    end=float,
    mix=(float, (KINDS,)),
    has_shares=(np.int8, (KINDS,)),  # if not, drivers with no goal turn at random
    shares=(float, (KINDS, len(Side))),
    first_goal=first_of("goals", "goal_count"),
    goal_count=int,
    first_step=index_into("route_steps"),  # if it has a fixed route
    line=index_into("lines"),  # whose buses these are, if any; they come at its headway
    first_departure=first_of("departures", "departure_count"),  # if it has a timetable instead
    departure_count=int,
    door=index_into("doors"),  # for people who come by no gate
    last_door=index_into("doors"),
    first_ride=first_of("rides", "ride_count"),
    ride_count=int,
)
DEPARTURE = record_type(
    time=float, kind=one_of(range(KINDS)), vehicle_type=index_into("vehicle_types")
)
# With NaN for a speed factor, it is drawn as anyone's is. The last two are shares of the usual.
VEHICLE_TYPE = record_type(
    top_speed=float, speed_factor=float, speed_spread=float, headway=float, acceleration=float
)
RIDE = record_type(call=index_into("stop_calls"), last_call=index_into("stop_calls"))
GOAL = record_type(gate=index_into("gates"), share=float)
# A way of a fixed route, and the movement to the next; NONE for the last. Routes lie end to end.
ROUTE_STEP = record_type(
    way=index_into("ways"),
    movement=index_into("movements"),
    first_lane=first_of("step_lanes", "lane_count"),
    lane_count=int,
    delivery=index_into("kerb_uses"),  # that its drivers make here
    has_driveway=bool,  # at which the route ends
)
# From the start of a step's lane, the changes yet to make; infinite if the route is out of reach.
STEP_LANE = record_type(costs=(np.float32, (KINDS,)))
STOP = record_type(
    lane=index_into("lanes"),
    along=float,  # where a bus's nose stands
    pull_in=float,  # how far it moves towards the kerb
    pull_in_length=float,
    is_bay=bool,  # so the bus leaves its lane free
    berth=index_into("berths"),  # if it is a bay, or lies beyond another lane
    sidewalk=index_into("sidewalks"),  # which runs against the traffic
    sidewalk_along=float,  # abreast of the nose
    places=one_of(range(MOST_PLACES + 1)),  # to wait in
)
# A place to stand beside a lane: a parking bay, or a bus stop.
BERTH = record_type(
    lane=index_into("lanes"),
    crossed_lane=index_into("lanes"),  # that lies between
    crossed_by=float,  # how much farther along that one the same place is
    along=float,  # of a parked car's rear axle, or a bus's nose
    aside=float,  # to the left of the lane
    run=float,  # how much farther on the way out of it ends
    x=float,
    y=float,
    sidewalk=index_into("sidewalks"),
    sidewalk_along=float,
    door=index_into("doors"),  # to which its drivers walk
    use=index_into("kerb_uses"),
)
# The demand for a row of bays; or with none, for deliveries from a lane.
KERB_USE = record_type(
    lane=index_into("lanes"),
    first_berth=first_of("berths", "berth_count"),
    berth_count=int,
    rate=float,  # a second
    stay=float,  # the mean
    along=float,  # of a delivery on a route, which has no rate and an exact stay; or else NaN
)
LINE = record_type(
    first_call=first_of("stop_calls", "call_count"),
    call_count=int,
    headway=float,
    first=float,
    last=float,
    longest_gap=float,  # between two buses, or before the first of a timetable
    capacity=int,
    boarding_time=float,  # for each person
    driveway=index_into("gates"),  # at which it ends, if any
)
# A line calls at a stop. `ride_time` is a first guess at the time from its call before.
CALL = record_type(
    line=index_into("lines"),
    stop=index_into("stops"),
    ride_time=float,
    step=index_into("route_steps"),  # if the line has a fixed route
    dwell=float,  # the least
    leaves_after=float,  # at the earliest, counting from when the bus was due at its gate
)


class Tables(NamedTuple):
    samples: Table
    ways: Table
    movements: Table
    feeders: Table
    lanes: Table
    turns: Table
    conflicts: Table
    margins: Table
    crossings: Table
    sidewalks: Table
    walk_widths: Table
    kerbs: Table
    seats: Table
    crosswalks: Table
    controllers: Table
    phases: Table
    phase_steps: Table
    signals: Table
    gates: Table
    streams: Table
    goals: Table
    departures: Table
    vehicle_types: Table
    rides: Table
    route_steps: Table
    walk_costs: Table  # metres to each gate by way of each kerb's crosswalk, if anyone needs them
    roads: Table
    doors: Table
    stops: Table
    berths: Table
    kerb_uses: Table
    lines: Table
    stop_calls: Table
    # These change when a road is closed or opened.
    closed_roads: Table
    lane_access: Table  # the kinds that can get anywhere from each lane
    turn_access: Table
    step_lanes: Table
    bus_costs: Table  # seconds from the start of each lane: to each stop, then to each line's end


def margins_of(tables: Any, conflicts: Table, their_kind: Any, my_kind: Any) -> Table:
    """Of one conflict or many, in a network's tables or a world's."""
    return tables.margins[conflicts["first_margin"] + their_kind * KINDS + my_kind]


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
