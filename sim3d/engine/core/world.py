"""Everything that changes as a simulation runs. Metres and seconds throughout."""

from enum import IntEnum

from sim3d.engine.core.agent_rows import MIND
from sim3d.engine.core.scratch import Scratch
from sim3d.geometry.footprints import BOX
from sim3d.jit.compiling import Table, record_type
from sim3d.network.tables.rows import KINDS

PEDESTRIAN = KINDS  # the kind that follows the vehicles'
SIGNAL_CHANGE = KINDS + 1  # in the log only


class Layer(IntEnum):
    """Of the spatial index. A body's place in its layer is its owner's slot."""

    VEHICLES = 0
    PEOPLE = 1
    OBSTACLES = 2


class Sort(IntEnum):
    """What a body in the spatial index is."""

    VEHICLE = 1
    DISABLED_VEHICLE = 2
    PERSON = 4
    PERSON_ON_ROAD = 8
    OBSTACLE = 16


VEHICLES = Sort.VEHICLE | Sort.DISABLED_VEHICLE
PEOPLE = Sort.PERSON | Sort.PERSON_ON_ROAD
FIXED = Sort.OBSTACLE | Sort.DISABLED_VEHICLE  # so worth going round
HAZARDS = FIXED | Sort.PERSON_ON_ROAD


class Incident(IntEnum):
    NONE = 0
    BREAKDOWN = 1
    ACCIDENT = 2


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
    LOOP_FULL = 13


class Aspect(IntEnum):
    """What a signal shows."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    DONT_WALK = 3
    FLASHING = 4
    WALK = 5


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
WEATHER = record_type(
    mind=MIND,
    spell_rate=float,  # for each dry second
    spell_time=float,
    speed_factor=float,
    gap_factor=float,
    accident_factor=float,
    rain_left=float,
    dry_left=float,
    draws=int,
    spells=int,
    rain_ticks=int,
)
# `walk_to` is scratch, for one person's choice.
CALL_STATE = record_type(ride_time=float, walk_to=float)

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
    clear_in=float,  # at their present speeds, until all with a grant are off the road
    waiter=int,  # and of whoever has asked longest
    waited=float,
)
QUEUE = record_type(first=int, last=int)
LINK = record_type(ahead=int, behind=int)
KIND = record_type(length=float, width=float, acceleration=float, braking=float, wear=float)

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
    first_bus_state=int,
    errand_share=float,
    errand_reach=float,
    pair_share=float,
    slow_share=float,
    # Counters.
    tick=int,
    next_id=int,
    vehicle_slots=int,  # no slot from here on has been used
    person_slots=int,
    vehicles_made=int,  # of the population
    people_made=int,
    resident_count=int,  # vehicles of the population on the street, and buses of lines
    vehicle_count=int,
    stored=float,
    person_count=int,  # on the street
    rider_count=int,
    unplaced_people=int,  # of the population, who did not fit at the start
    people_indoors=int,  # due to come out, to make up the population; below 0 if it is over
    people_come_out=int,
    awaiting=int,  # the slot of someone whose companion is the next to come out
    awaited_door=int,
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
    people_left=int,
    errands_done=int,
    pairs=int,
    slow_people=int,
    boardings=int,
    alightings=int,
    bus_wait=float,  # of those who boarded
    buses_given_up=int,
    stops_served=int,
    stops_missed=int,
    breakdowns=int,
    accidents=int,
    passes=int,
    repairs=int,
)


class World(Scratch):
    """All that a kernel may read or write."""

    # The network: see `sim3d.network.tables.rows`.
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
    roads: Table
    doors: Table
    stops: Table
    lines: Table
    stop_calls: Table
    bus_costs: Table
    # The charts: see `sim3d.machines.compiler`.
    states: Table
    rules: Table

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
    weather: Table  # one row
    qualities: Table  # by road
    call_states: Table
    stop_places: Table  # for each stop's places in turn: the slot of whoever waits there
    movement_tallies: Table
    crosswalk_tallies: Table
