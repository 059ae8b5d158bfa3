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
    key=int,  # its number among the vehicles, on which its random choices depend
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
    turn=int,
    last_turn=int,
    along=float,
    speed=float,
    acceleration=float,
    distance=float,
    choices=int,
    # What it senses.
    leader=int,  # an id
    leader_speed=float,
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
    exit_full_for=float,
    touching=bool,
)

PERSON = record_type(
    id=int,
    key=int,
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
    detour=float,  # the offset to the left of a gap that the rays found; NaN if there is none
    detour_within=float,  # how far ahead the obstacle closes the line that it is on
    kerb=int,  # where it means to cross
    spot=int,  # its place to wait there
    crossing_line=float,  # its offset to the left of the crosswalk's middle
    at_kerb=bool,
    granted=bool,
    on_road=bool,
    waited=float,
)

# It hangs in the air, unseen, until it can land without anyone running into it.
OBSTACLE = record_type(id=int, box=BOX, landed=bool)
CONTROLLER_STATE = record_type(mind=MIND, phase=int, green_left=float)
CROSSWALK_USE = record_type(user=int, waiter=int, waited=float)  # ids, and the longest wait
QUEUE = record_type(first=int, last=int)
LINK = record_type(ahead=int, behind=int)
KIND = record_type(length=float, width=float, acceleration=float, braking=float, share=float)
CHANGE = record_type(tick=int, id=int, kind=int, what=int)  # a rule, or an Aspect
RAY_PIECE = record_type(id=int, x=float, y=float, end_x=float, end_y=float, hit=bool)

RUN = record_type(
    # Settings.
    seed=int,
    dt=float,
    stop_time=float,
    rays=bool,
    wanted_vehicles=int,
    storage=float,  # the length of lane that vehicles may fill
    first_vehicle_state=int,
    first_person_state=int,
    # Counters.
    tick=int,
    next_id=int,
    vehicle_slots=int,  # no slot from here on has been used
    vehicles_made=int,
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
)


class World(TableSet):
    """All that a kernel may read or write."""

    # The network: see `sim3d.network.tables`.
    samples: Table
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
    entry_lanes: Table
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
    promised: Table  # by lane: the length held for vehicles on their way to it
    crosswalk_uses: Table
    taken_spots: Table  # by kerb, a bit for each
    changes: Table
