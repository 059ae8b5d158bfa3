"""The rows of all else that changes as a simulation runs. Metres and seconds throughout."""

from sim3d.engine.core.agent_rows import MACHINE, NEVER
from sim3d.engine.measures.tally_rows import TOTALS
from sim3d.geometry.footprints import BOX
from sim3d.jit import NONE, index_into, one_of, record_type, starting_at
from sim3d.network.tables.rows import KINDS, PLANS

# Nobody senses it until it has landed, which it does once nobody would run into it.
OBSTACLE = record_type(id=int, box=BOX, landed=bool)
CONTROLLER_STATE = record_type(
    plan=one_of(PLANS),
    next_plan=one_of(PLANS),  # it takes over at the next barrier
    served=int,  # a bit for each signal that the plan ever lets go
    barrier=starting_at(NONE),
    next_barrier=starting_at(NONE),  # once the rings are bound for it
    forced=starting_at(NONE),  # the place in the plan of the phase that must come next
    people_have_road=bool,  # in a head start, or a phase of their own
    cycle_start=float,  # when the running cycle was due to start, if it is coordinated
    late_by=float,  # on entering the barrier, or since then for people
    occupied_until=int,  # the tick up to which its detectors report a vehicle in the junction
)
RING = record_type(
    machine=MACHINE,
    phase=index_into("phases"),  # the running one, or the last
    next_phase=index_into("phases"),
    ahead=int,  # a bit for each place in the plan that it may yet run before the barrier
    overlap=int,  # a bit for each signal that stays green into `next_phase`
    phase_time=float,
    green_ends=float,  # in phase time
    green_left=float,
    is_forced=bool,  # by a command, so the phase runs its full time
    has_gap=bool,  # in its traffic, so its green may end early
    is_resting=bool,  # it has cleared, and has no phase to begin yet
    is_unlit=bool,  # its chart has left all-red with no phase to begin
)
WEATHER = record_type(
    machine=MACHINE,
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
    skipped=int,  # of a timetable, whose times were past when an edit added it
)
# A driver who stands beside a lane, and needs those who would enter it to hold back.
LANE_REQUEST = record_type(
    slot=index_into("vehicle_slots"),  # NONE for one who waits in a driveway
    tick=starting_at(NEVER),
    let_in=int,  # from a driveway, since anyone went by it
)

GATE_QUEUES = 3  # at each: of vehicles, of people, and of cyclists alone. A door has one
# Linked lists. Those of lanes hold shadows too.
LANE_QUEUE = record_type(first=index_into("vehicles"), last=index_into("vehicles"))
LANE_LINK = record_type(ahead=index_into("vehicles"), behind=index_into("vehicles"))
TURN_QUEUE = record_type(first=index_into("vehicle_slots"), last=index_into("vehicle_slots"))
TURN_LINK = record_type(ahead=index_into("vehicle_slots"), behind=index_into("vehicle_slots"))
# Kinds that have the same routes; and a way that drivers are making for, with ticks.
ROUTE_CLASS = record_type(kind=one_of(range(KINDS)), is_used=bool, is_stale=bool)
DESTINATION = record_type(
    way=index_into("ways"), kind=one_of(range(KINDS)), planned_at=int, used_at=int
)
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
    capacity=int,  # of vehicles; the same number of shadows follow them
    storage=float,  # the length of lane that vehicles may fill
    cycle_storage=float,
    route_class=(int, (KINDS,)),
    drivers_get_out=bool,
    hand=int,  # -1 if the level drives on the left, so that y is negated
    kind_marks=(int, (KINDS + 1,)),  # a bit for each selection that a kind can be in
    errand_share=float,
    errand_reach=float,
    pair_share=float,
    slow_share=float,
    sitting_share=float,
    # Counters.
    tick=int,
    next_id=int,
    vehicle_slots=index_into("vehicle_slots", start=0, beyond=1),  # the first never used
    person_slots=index_into("people", start=0, beyond=1),
    vehicles_made=int,  # of the population
    people_made=int,
    resident_count=int,  # vehicles of the population on the street, and buses of lines
    vehicle_count=int,
    stored=float,
    cycles_stored=float,
    parked_count=int,
    parked_at_start=int,
    person_count=int,  # on the street
    rider_count=int,
    unplaced_people=int,  # of the population, who did not fit at the start
    people_indoors=int,  # due to come out, to make up the population; below 0 if it is over
    people_come_out=int,
    came_out_at=starting_at(NONE),  # the tick of the latest
    awaiting=index_into("people"),  # someone whose companion is the next to come out
    awaited_door=index_into("doors", start=0),
    obstacle_count=index_into("obstacles", start=0, beyond=1),
    change_count=int,
    is_anyone_mid_block=bool,
    scratch_box=BOX,
    scratch_ground=BOX,
    # Measures.
    totals=TOTALS,
    vehicle_ticks=int,
    person_ticks=int,
    vehicle_distance=float,
    person_distance=float,
    collisions=int,
    emergency_stops=int,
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
    parkings=int,
    deliveries=int,
    sittings=int,
)
