"""Measures each agent's trip, from entering the street to leaving it."""

import math

from sim3d.engine.core.codes import PEOPLE, Mode
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import pace_share
from sim3d.engine.routing.driveways import own_driveway
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Halt, Landmark
from sim3d.network.vehicle_kinds import BICYCLE, BUS

CROWD_M = 1.2  # with nobody this near, whatever slows a person is no crowd
SAME_STOP_S = 2.0
AT_PACE = 0.98
IN_STEP = 0.85  # of their pace, which companions go down to for each other


@kernel
def begin_trip(world: World, vehicle: Record) -> None:
    trip = vehicle.trip
    trip.is_timed, trip.entered_at, trip.delay = True, world.run[0].tick, 0.0
    trip.last_movement, trip.has_merged, trip.is_cut_off = NONE, False, False


@kernel
def pause_trip(vehicle: Record) -> None:
    """A tick in a parking bay, or at a delivery, is no part of its travel time."""
    vehicle.trip.entered_at += 1


@kernel
def mode_of(vehicle: Record) -> int:
    if vehicle.kind == BICYCLE:
        return Mode.CYCLING.value
    return Mode.BUS.value if vehicle.kind == BUS else Mode.DRIVING.value


@kernel
def end_trip(world: World, vehicle: Record) -> None:
    """Tally the trip of a vehicle that has come to a gate."""
    run, trip = world.run[0], vehicle.trip
    totals = run.totals
    if trip.last_movement == NONE or trip.has_merged:
        totals.open_road_vehicles += trip.last_movement == NONE
        totals.open_road_delay += vehicle.delay
    if trip.is_cut_off or not _is_at_own_gate(world, vehicle):
        totals.trips_failed += 1
        return
    totals.trips_completed += 1
    if trip.is_timed:
        totals.trips_timed += 1
        totals.travel_time += (run.tick - trip.entered_at) * run.dt
        totals.mode_trips[mode_of(vehicle)] += 1
        totals.mode_travel_time[mode_of(vehicle)] += (run.tick - trip.entered_at) * run.dt
        totals.mode_delay[mode_of(vehicle)] += trip.delay


@kernel
def _is_at_own_gate(world: World, vehicle: Record) -> bool:
    if own_driveway(world, vehicle) != NONE:
        return vehicle.driveway != NONE
    if vehicle.line == NONE or 0 <= vehicle.goal < len(world.gates):
        way = world.lanes[vehicle.lane].way
        return vehicle.goal == NONE or world.gates[vehicle.goal].exit_way == way
    line = world.lines[vehicle.line]
    takes_any_gate = vehicle.service.call > line.first_call + line.call_count
    to_end = (len(world.stops) + vehicle.line) * len(world.lanes)
    return not takes_any_gate and world.bus_costs[to_end + vehicle.lane] < math.inf


@kernel
def is_new_emergency(world: World, last: int) -> bool:
    """Whether an emergency stop begins, for an agent that was last overruled in some tick."""
    return (world.run[0].tick - last) * world.run[0].dt > SAME_STOP_S


@kernel
def begin_walk(world: World, person: Record) -> None:
    walk = person.walk
    walk.is_timed, walk.is_whole, walk.began_at = True, False, world.run[0].tick
    walk.lost_at_kerbs = walk.lost_in_crowds = walk.kerb_wait = 0.0


@kernel
def note_time_lost(world: World, person: Record) -> None:
    """After a step. A tick is lost at a kerb or in a crowd, never both."""
    walk = person.walk
    waited, walk.kerb_wait = person.kerb_wait - walk.kerb_wait, person.kerb_wait
    walk.began_at += person.machine.behaviour.act == Act.SIT  # a rest is no part of the walk
    if waited > 0:
        walk.lost_at_kerbs += waited
    elif _wants_to_walk(person):
        kept = _share_of_pace(world, person)
        if kept < AT_PACE and _is_among_strangers(world, person):
            walk.lost_in_crowds += world.run[0].dt * (1 - kept)


@kernel
def _wants_to_walk(person: Record) -> bool:
    behaviour = person.machine.behaviour
    is_there = behaviour.makes_for == Landmark.BUS_STOP or person.task.is_reached
    stands_at_kerb = person.at_kerb and not person.granted
    return not (behaviour.halt != Halt.NONE or is_there or stands_at_kerb)


@kernel
def _share_of_pace(world: World, person: Record) -> float:
    """Below 0 for someone who backs out of a crush, since that ground must be walked again."""
    pace = person.pace * min(person.machine.behaviour.pace, 1.0)
    pace *= pace_share(world.sidewalks[person.sidewalk])
    pace *= IN_STEP if person.companion != NONE else 1.0
    share: float = person.speed / pace if pace > 0 else 1.0
    return -share if person.machine.behaviour.act == Act.TURN_BACK else share


@kernel
def _is_among_strangers(world: World, person: Record) -> bool:
    companion = NONE if person.companion == NONE else world.people[person.companion].id
    centre = person.box.x, person.box.y, person.box.z
    for place in range(gather(world, PEOPLE, centre, CROWD_M, CROWD_M)):
        other = world.bodies[world.found[place]].id
        if other != person.id and other != companion:
            return True
    return False


@kernel
def end_walk(world: World, person: Record) -> None:
    totals, walk = world.run[0].totals, person.walk
    if walk.is_timed:
        totals.walks_timed += 1
        totals.lost_at_kerbs += walk.lost_at_kerbs
        totals.lost_in_crowds += walk.lost_in_crowds
    if walk.is_whole:
        totals.whole_walks += 1
        totals.walking_time += (world.run[0].tick - walk.began_at) * world.run[0].dt
