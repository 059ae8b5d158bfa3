"""The rows that hold a vehicle and a person. Metres and seconds throughout."""

import math

from sim3d.engine.core.codes import Cause, Driver, Hindrance, Incident
from sim3d.engine.measures.tally_rows import TRIP, WALK
from sim3d.geometry.footprints import BOX
from sim3d.jit import NONE, in_whole_lines, index_into, one_of, record_type, starting_at
from sim3d.level.transit import MOST_PLACES
from sim3d.machines.terms.readings import MEMORY_SIZE
from sim3d.machines.terms.rows import BEHAVIOUR
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

NEVER = -(10**6)  # a tick

MACHINE = record_type(
    state=index_into("states"),
    behaviour=BEHAVIOUR,  # the state's, with what it keeps of the routine's
    ticks=int,  # spent in the state
    idle_percepts=starting_at(NONE),  # the latest that satisfied none of its rules
    rule=index_into("rules"),  # that led to it
    percepts=int,
    own_percepts=int,  # the bits that a user's functions set
    cause=one_of(Cause),
    blocked_by=int,
    hindrance=one_of(Hindrance),
    tested=int,  # a bit for each comparison that was made in this tick, and for each that held
    passed=int,
    has_acted=bool,  # it has begun what a state does once, such as to change lane or to cross
    routine_has_acted=bool,
    routine=index_into("states"),  # to which it returns after an interruption
    routine_since=int,  # a tick
    target_since=int,
    memory=(float, (MEMORY_SIZE,)),
)
# The target that an agent is making for.
TASK = record_type(
    target=index_into("targets"),
    sidewalk=index_into("sidewalks"),  # where a person comes nearest to it
    must_reroute=bool,
    is_found=bool,
    is_reached=bool,
    since=int,  # a tick
    rethink_at=int,
    hindrance=one_of(Hindrance),
    x=float,
    y=float,
    z=float,
    agent=starting_at(NONE),  # its id and its slot, if it is an agent
    vehicle=index_into("vehicle_slots"),
    person=index_into("people"),
    lane=index_into("lanes"),  # where a driver comes nearest to it
    along=float,
    inward=float,  # from the sidewalk's middle, away from the road
    room=float,  # in which a driver who keeps behind it must be able to stop
    own_goal=index_into("gates"),  # which the driver has put off
)
# A way straight over a road, from a kerb that has no crosswalk. Vehicles within `sight` matter.
PASSAGE = record_type(
    x=float,
    y=float,
    dx=float,
    dy=float,
    length=float,
    sight=float,
    aside=float,  # 1 or -1 while it is moved to the left or right, round a vehicle that stands
)

# A move `aside` to the left of the lane and back, each over `length`; `aside` is 0 for none.
SWERVE = record_type(aside=float, start=float, back=float, length=float)
# Doors and passengers.
SERVICE = record_type(
    # Its next. After the last comes the way to its own gate, and if that is closed, to any gate.
    call=index_into("stop_calls", start=0, beyond=2),
    passengers=int,
    # Ticks: when it last left a stop, someone last wanted a door, and each door was last used.
    left_at=int,
    wanted_at=int,
    boarded_at=int,
    alighted_at=int,
    due_at=float,  # at its gate, in seconds
    doors=float,  # from 0, shut, to 1
)

# What every tick reads comes first, so that it fills few lines of the processor's cache.
_VEHICLE = record_type(
    # What others read. `along` is the nose's distance from the start of `lane`, and on into `turn`.
    id=starting_at(NONE),  # NONE in a free slot
    along=float,
    speed=float,
    length=float,
    free_speed=float,  # that it would have here if no junction had any control
    lane=index_into("lanes"),
    turn=index_into("turns"),  # that it would make from this lane
    last_turn=index_into("turns"),
    kind=one_of(VEHICLE_KINDS),
    granted=bool,  # for `turn`, up to its waiting point
    cleared=bool,  # for the rest of it too
    clearing=bool,  # its tail is still in `last_turn`
    is_off_lane=bool,  # so in no lane's queue
    is_filtering=bool,  # a cyclist, far enough over to get past
    is_held_still=bool,  # while it is passed
    # The body, and its moves across the lane.
    passing=SWERVE,  # by the oncoming lane, where its shadow holds the stretch
    filtering=SWERVE,  # a cyclist's, along the kerb
    box=BOX,
    pitch=float,  # rise over run
    pull_in=SWERVE,
    shift=float,  # how far to the left of its lane it started; 0 when not changing
    acceleration=float,
    halt_gap=float,  # how far it will go before it stops for a hazard, a lane, or to let in
    # Where it means to stand before the junction: at a bus stop, or for a target.
    halt_lane=index_into("lanes"),
    stop=index_into("stops"),  # that it has yet to serve on this road
    # The driver.
    speed_factor=float,  # wanted speed over the limit
    headway=float,
    max_acceleration=float,
    braking=float,
    lane_headway=float,  # the calibration that `headway` includes
    type_headway=float,  # and its vehicle type's, as a share of the usual
    lane_speed=float,  # that it would make for here, before its speed factor
    closer_by=float,  # than a driver, to whoever is ahead in a queue
    key=int,  # its place among the arrivals, on which its random choices depend
    # What it senses.
    leader=int,  # an id
    leader_speed=float,
    leader_free_speed=float,
    leader_gap=float,
    crowding=float,  # the wanted gap over the actual gap
    safe_room=float,  # how far it could go if all ahead braked their hardest
    hazard=int,  # the id of what the rays hit in its path
    hazard_gap=float,
    hazard_is_fixed=bool,  # an obstacle or a disabled vehicle, so worth going round
    sees_line=bool,
    has_queued=bool,  # on the way to the line
    touching=bool,
    wants_to_pass=bool,  # a cyclist, if there is room
    adapted_to_wet=bool,  # what the driver has adapted to
    recovering=bool,  # still getting back up to speed, so its delay is the last junction's
    # What else every tick reads.
    movement=index_into("movements"),  # that it wants to make
    driveway=index_into("gates"),  # that it will leave by, on this road
    turn_in_at=starting_at(math.inf),  # where it begins to, on this road or the next
    lanes_to_change=int,  # to one that serves its movement; positive is away from the kerb
    gap_side=int,  # 1 or -1 if it wants the lane on that side and sees a gap
    changing_room=float,  # that the changes it must make beyond the junction need
    asked_at=starting_at(NEVER),  # a tick
    stood_at_line=float,
    adapted_quality=float,
    refusal=one_of(Cause),
    other_turn=index_into("turns"),  # that it would divert by
    asked_by=index_into("vehicle_slots"),  # to be let in; NONE for one who waits in a driveway
    passed_by=index_into("vehicle_slots"),  # by the oncoming lane
    berth=index_into("berths"),
    delivery=index_into("kerb_uses"),
    line=index_into("lines"),
    incident=one_of(Incident),
    breakdown_in=float,  # the risk that it can still run, in expected incidents
    accident_in=float,
    distance=float,
    delay=float,  # so far, on the way to this junction
    trip=TRIP,
    # And what it reads of one who waits, or wants a lane.
    waited=float,
    refused_for=int,  # an id
    lane_patience=float,  # how long it would stand for the lane; infinite if it has no other way
    lane_wait=float,
    shift_start=float,
    shift_length=float,
    rival=index_into("vehicle_slots"),  # whom it lets go first
    is_on_route=bool,
    # Of these, only a part.
    machine=MACHINE,
    service=SERVICE,
    task=TASK,
    # The rest is read now and then.
    stream=index_into("streams"),  # that it arrived in; NONE for one of the population
    goal=index_into("gates", "stops", "lines", "destinations"),  # "lines" are for their ends
    # The driver.
    gap_factor=float,  # on the critical gap
    lane_acceleration=float,
    pedalling_speed=float,  # infinite for a driver
    top_speed=float,  # of its vehicle type, before its speed factor
    riding_line=float,  # a cyclist's, to the left of the lane's middle
    # The route.
    has_planned_turn=bool,  # by a goal or by turn shares, not at random
    draws=int,  # of random numbers for its route
    route_step=index_into("route_steps"),  # the latest of a fixed route that it has come to
    detour=index_into("destinations"),  # to its gate, while it is not
    # Lanes. It belongs to the new one at once, and leaves a shadow in the old until it is over.
    changed_at=int,  # a tick
    queue_back=starting_at(math.inf),  # where it would wait, to join the queue in the lane it needs
    hangs_back_at=starting_at(math.inf),  # where it would wait, behind one who needs its lane
    room_gap=float,  # to whoever asked, if they need its lane
    room_speed=float,
    gap_speed=float,  # that would bring it level with a gap in the lane that it needs
    gap_seen_at=starting_at(NEVER),  # a tick
    goes_round=bool,  # the change takes it round something, so its rays guard the old lane
    is_alongside=bool,  # of someone, so that they cannot fall into file yet
    passes_in_lane=bool,  # so with no shadow
    passes_cyclist=bool,
    overtakes=index_into("vehicle_slots"),
    may_reach=float,  # while it is passed
    halt_at=float,  # along `halt_lane`
    # Right of way.
    requested_at=int,  # the tick of its first request at this junction
    exit_full_for=float,  # without a break
    exit_wait=float,  # in all
    # Measures.
    overruled_at=starting_at(NEVER),  # the latest tick of an emergency stop
    # Conditions.
    incident_left=float,
    incident_count=int,
    # Parking.
    is_reversing=bool,
    out_of_bay=float,  # how far along the way out of it a car is
    stay_until=starting_at(NONE),  # a tick
    driver=one_of(Driver),
)
VEHICLE = in_whole_lines(_VEHICLE)

_PERSON = record_type(
    # What every tick reads comes first, so that it fills few lines of the processor's cache.
    box=BOX,
    vx=float,
    vy=float,
    id=starting_at(NONE),
    vehicle=index_into("vehicle_slots"),  # that it rides in
    at_kerb=bool,
    granted=bool,  # to cross: from its kerb, or with none by its passage
    on_road=bool,
    on_island=bool,  # between two stages of a crossing
    speed=float,
    distance=float,
    pace=float,
    keeps_right=float,  # its line: 0 in the middle of the sidewalk, 1 at its right edge
    walk=WALK,
    kerb_wait=float,  # for anything, at this crosswalk
    stalled=float,  # for how long it has tried in vain to walk on
    detour=float,  # the offset to the left of a gap that the rays found; NaN if there is none
    along=float,
    direction=float,  # 1 or -1, along the sidewalk
    sidewalk=index_into("sidewalks"),
    kerb=index_into("kerbs"),  # where it means to cross
    spot=int,  # its place to wait there
    goal=index_into("gates"),
    door=index_into("doors"),  # that it makes for, if any
    companion=index_into("people"),
    call=index_into("stop_calls"),  # where it would board, if a bus is quicker
    seat=index_into("seats"),
    car=index_into("vehicle_slots"),  # that they have parked, and are going back to
    in_doorway=bool,  # on its way out
    is_slow=bool,
    machine=MACHINE,
    task=TASK,
    key=int,
    draws=int,
    # Crossing.
    crossing_line=float,  # its offset to the left of the crosswalk's middle
    waited=float,  # for traffic
    granted_at=int,  # a tick
    # With a grant, and out from the kerb: where it is, the ground that it holds in this tick, and
    # how far it means to go before it looks again, which is infinite for all the way.
    out=float,
    may_go_back_to=float,
    may_go_to=float,
    goes_to=float,
    passage=PASSAGE,
    overruled_at=starting_at(NEVER),
    detour_within=float,  # how far ahead an obstacle closes the line that it is on
    # Errands.
    is_replaced=bool,  # on going indoors or boarding, as one of the population
    takes_bus=bool,
    stream=index_into("streams"),
    rides_begun=int,  # of those that its stream plans
    last_call=index_into("stop_calls", start=0),  # where it would alight
    place=one_of(range(MOST_PLACES), start=NONE),  # in the row at its stop
    bus_wait=float,
    seat_until=int,  # a tick
)
PERSON = in_whole_lines(_PERSON)
