"""Everything that changes as a simulation runs. Metres and seconds throughout."""

from enum import IntEnum

from sim3d.compiling import Table, record_type
from sim3d.geometry.footprints import BOX
from sim3d.network.tables import KINDS
from sim3d.table_set import TableSet

PEDESTRIAN = KINDS  # the kind that follows the vehicles'
SIGNAL_CHANGE = KINDS + 1  # in the log only


class Sort(IntEnum):
    """What a body in the spatial index is."""

    VEHICLE = 0
    PERSON = 1
    PERSON_ON_ROAD = 2
    OBSTACLE = 3


class Cause(IntEnum):
    """Why an agent is held up."""

    NONE = 0
    FOLLOWING = 1
    IN_THE_WAY = 2
    EXIT_FULL = 3
    EXIT_OBSTRUCTED = 4
    PERSON_CROSSING = 5
    PERSON_WAITING = 6
    JUNCTION_IN_USE = 7
    HAS_PRIORITY = 8
    WAITED_LONGER = 9
    CROSSWALK_IN_USE = 10
    LANE_TAKEN = 11
    LOOKING = 12


class Aspect(IntEnum):
    """What a signal shows."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    DONT_WALK = 3
    FLASHING = 4
    WALK = 5


MIND = record_type(
    state=int,
    behaviour=int,  # the state's
    ticks=int,  # spent in the state
    rule=int,  # that led to it
    percepts=int,
    own_percepts=int,  # the bits that a user's functions set
    cause=int,
    blocked_by=int,
)

VEHICLE = record_type(
    id=int,  # NONE in a free slot
    key=int,  # its place among the arrivals, on which its random choices depend
    stream=int,  # that it arrived in; NONE for one of the population
    goal=int,  # the gate that it makes for, if any
    kind=int,
    mind=MIND,
    box=BOX,
    length=float,
    # The driver.
    eagerness=float,  # wanted speed over the limit
    headway=float,
    top_acceleration=float,
    braking=float,
    # The route. `along` is the nose's distance from the start of `lane`, and runs on into `turn`.
    lane=int,
    movement=int,  # that it wants to make
    minds_way=bool,  # whether it cares, or picked the movement on a whim
    turn=int,  # that it would make from this lane
    last_turn=int,
    along=float,
    pitch=float,  # rise over run
    speed=float,
    acceleration=float,
    distance=float,
    choices=int,
    # Lanes. It belongs to the new one at once, and leaves a shadow in the old until it is over.
    lanes_over=int,  # to one that serves its movement; positive is away from the kerb
    gap_side=int,  # 1 or -1 if it wants the lane on that side and sees a gap
    shift=float,  # how far to the left of its lane it started; 0 when not changing
    shift_start=float,
    shift_length=float,
    changed_at=int,  # a tick
    lane_wait=float,
    # What it senses.
    leader=int,  # an id
    leader_speed=float,
    leader_free_speed=float,
    leader_gap=float,
    crowding=float,  # wanted gap over actual gap
    safe_room=float,  # how far it could go if all ahead braked their hardest
    hazard=int,  # the id of what the rays hit in its path
    hazard_gap=float,
    sees_line=bool,
    stood_at_line=float,
    # Right of way.
    granted=bool,  # for `turn`
    clearing=bool,  # its tail is still in `last_turn`
    refusal=int,  # a Cause
    refused_for=int,  # an id
    rival=int,  # the slot of the vehicle that it lets go first
    asked_at=int,  # the tick of its first request at this junction
    waited=float,
    exit_full_for=float,  # without a break
    exit_wait=float,  # in all
    # Measures.
    touching=bool,
    free_speed=float,  # that it would have here if no junction had any control
    delay=float,  # so far, on the way to this junction
    recovering=bool,  # still getting back up to speed, so its delay is the last junction's
)

PERSON = record_type(
    id=int,
    key=int,
    stream=int,
    goal=int,
    mind=MIND,
    box=BOX,
    pace=float,
    keeps_right=float,  # its line: 0 in the middle of the sidewalk, 1 at its right edge
    sidewalk=int,
    along=float,
    direction=float,  # 1 or -1, along the sidewalk
    vx=float,
    vy=float,
    speed=float,
    distance=float,
    choices=int,
    stalled=float,  # for how long it has tried in vain to walk on; negative while backing off
    detour=float,  # the offset to the left of a gap that the rays found; NaN if there is none
    detour_within=float,  # how far ahead the obstacle closes the line that it is on
    kerb=int,  # where it means to cross
    spot=int,  # its place to wait there
    crossing_line=float,  # its offset to the left of the crosswalk's middle
    at_kerb=bool,
    granted=bool,
    on_road=bool,
    waited=float,  # for traffic
    kerb_wait=float,  # for anything, at this crosswalk
)

# It hangs in the air, unseen, until it can land without anyone running into it.
OBSTACLE = record_type(id=int, box=BOX, landed=bool)
CONTROLLER_STATE = record_type(
    mind=MIND,
    plan=int,
    next_plan=int,  # it takes over at the next all-red
    served=int,  # a bit for each signal that the plan ever lets go
    phase=int,
    forced=int,  # the place in the plan of the phase that must come next
    kept=int,  # a bit for each signal that stays green into the next phase, which is then settled
    following=int,
    is_held=bool,  # the phase was forced, so it runs its full time
    phase_time=float,
    green_ends=float,  # in phase time
    green_left=float,
)
# Arrivals are drawn twice from the same numbers: as they come, and as they get in.
STREAM_STATE = record_type(
    arrived=int,
    next_arrival=float,
    entered=int,
    oldest_arrival=float,
    most_waiting=int,
    waiting_time=float,  # so far, of those who still wait
    gate_time=float,  # and of those who got in
)
MOVEMENT_TALLY = record_type(
    volume=int,
    delay=float,
    queue=int,
    queue_m=float,
    queue_sum=float,
    queue_max=int,
    queue_max_m=float,
)
CROSSWALK_TALLY = record_type(volume=int, wait=float)
CROSSWALK_USE = record_type(
    user=int,  # the id of someone with a grant
    waiter=int,  # and of whoever has asked longest
    waited=float,
)
QUEUE = record_type(first=int, last=int)
LINK = record_type(ahead=int, behind=int)
KIND = record_type(length=float, width=float, acceleration=float, braking=float)
CHANGE = record_type(tick=int, id=int, kind=int, what=int)  # a rule, or an Aspect
RAY_PIECE = record_type(id=int, x=float, y=float, z=float, end_x=float, end_y=float, hit=bool)

RUN = record_type(
    # Settings.
    seed=int,
    dt=float,
    stop_time=float,
    rays=bool,
    wanted_vehicles=int,
    mix=(float, (KINDS,)),
    has_trips=bool,
    capacity=int,  # of vehicles; the same number of shadows and one spare row follow them
    storage=float,  # the length of lane that vehicles may fill
    first_vehicle_state=int,
    first_person_state=int,
    # Counters.
    tick=int,
    next_id=int,
    vehicle_slots=int,  # no slot from here on has been used
    person_slots=int,
    vehicles_made=int,  # of the population
    people_made=int,
    resident_count=int,  # vehicles of the population on the street
    vehicle_count=int,
    stored=float,
    person_count=int,
    obstacle_count=int,
    change_count=int,
    scratch_box=BOX,
    # Measures.
    vehicle_ticks=int,
    person_ticks=int,
    vehicle_distance=float,
    person_distance=float,
    collisions=int,
    diversions=int,
    queue_samples=int,
    held_back_time=float,  # spent off the street by vehicles of the population
    trips_done=int,
)


class World(TableSet):
    """All that a kernel may read or write."""

    # The network: see `sim3d.network.tables`.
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
    walk_costs: Table
    # The charts: see `sim3d.machines.compiler`.
    states: Table
    rules: Table
    # The spatial index: see `sim3d.geometry.index`.
    grid: Table
    cells: Table
    entries: Table
    bodies: Table
    found: Table

    run: Table  # one row
    kinds: Table
    vehicles: Table
    people: Table
    obstacles: Table
    controller_states: Table
    aspects: Table  # by signal
    lane_queues: Table  # the vehicles whose nose is on each lane
    lane_links: Table
    turn_queues: Table  # the vehicles that hold a grant for each turn
    turn_links: Table
    last_grants: Table  # by lane: the time of the latest
    exit_claims: Table  # by lane: the slot of the vehicle that has waited longest for room on it
    promised: Table  # by lane: the length held for vehicles on their way to it
    crosswalk_uses: Table
    taken_spots: Table  # by kerb, a bit for each
    calls: Table  # by signal: the last tick on which a detector or a button asked for it
    stream_states: Table
    gate_lines: Table  # for each gate's vehicles, then its people: the stream to serve next
    way_delays: Table  # what each way is thought to cost just now, beyond its free time
    route_costs: Table  # seconds to each gate from the start of each lane, if anyone has a goal
    route_queue: Table
    route_queued: Table
    movement_tallies: Table
    crosswalk_tallies: Table
    changes: Table
