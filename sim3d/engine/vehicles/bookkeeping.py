"""Enters a vehicle's move in the shared tables: the queues, the tallies and its shadow."""

from sim3d.engine.conditions.incidents import is_incident_due, suffer_incident
from sim3d.engine.conditions.weather_and_wear import wear_road
from sim3d.engine.core import linked_lists
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.demand.despawn import drop_vehicle
from sim3d.engine.junctions.grants import release_exit
from sim3d.engine.kerbside.berths import release_berth
from sim3d.engine.kerbside.parking import book_parking, has_bay
from sim3d.engine.kerbside.turning_in import nears_driveway, turn_in
from sim3d.engine.lanes.lane_change import end_change, is_change_over
from sim3d.engine.lanes.passing import update_pass
from sim3d.engine.measures.tallies import count_entry, count_on_way
from sim3d.engine.measures.trips import end_trip
from sim3d.engine.routing.destinations import leave_destination
from sim3d.engine.routing.route_choice import begin_lane
from sim3d.jit import NONE, Record, kernel, seldom


@kernel
def has_progress_to_book(world: World, vehicle: Record, step: float) -> bool:
    """Whether `book_progress` has anything to do, apart from its leaving its lane."""
    return (
        is_incident_due(vehicle)
        or _is_through(world, vehicle)
        or _has_cleared(vehicle)
        or is_change_over(vehicle)
        or vehicle.passing.aside != 0
        or nears_driveway(vehicle)
        or (step > 0 and has_bay(vehicle))
    )


@kernel
def book_progress(world: World, slot: int, has_left_lane: bool) -> None:
    vehicle = world.vehicles[slot]
    if is_incident_due(vehicle):
        suffer_incident(world, vehicle)
    if has_left_lane:
        linked_lists.remove(world.lane_queues[vehicle.lane], world.lane_links, slot)
        count_entry(world, vehicle)
        wear_road(world, vehicle)
    if _is_through(world, vehicle):
        _join_next_lane(world, slot)
    if _has_cleared(vehicle):
        linked_lists.remove(world.turn_queues[vehicle.last_turn], world.turn_links, slot)
        vehicle.clearing = False
    if is_change_over(vehicle):
        end_change(world, slot)
    if vehicle.passing.aside != 0:
        update_pass(world, slot)
    if has_bay(vehicle):
        book_parking(world, slot)
    has_turned_in = nears_driveway(vehicle) and turn_in(world, slot)
    if has_turned_in:
        count_on_way(world, vehicle)
    if has_turned_in or (vehicle.turn == NONE and to_line(world, vehicle) < 0):  # at a gate
        leave_destination(world, vehicle)
        end_trip(world, vehicle)
        drop_vehicle(world, slot)


@kernel
def _is_through(world: World, vehicle: Record) -> bool:
    """Whether its nose has reached the lane beyond the junction."""
    return vehicle.granted and -to_line(world, vehicle) >= world.turns[vehicle.turn].path.length


@kernel
def _has_cleared(vehicle: Record) -> bool:
    return vehicle.clearing and vehicle.along >= vehicle.length


@seldom
def _join_next_lane(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    turn = world.turns[vehicle.turn]
    release_exit(world, vehicle)
    vehicle.last_turn, vehicle.clearing = vehicle.turn, True
    if vehicle.berth != NONE:
        release_berth(world, vehicle)
    if vehicle.delivery != NONE and world.kerb_uses[vehicle.delivery].rate > 0:
        # It found nowhere to stop, so the next van will try.
        world.kerb_due[vehicle.delivery] -= 1 / world.kerb_uses[vehicle.delivery].rate
    vehicle.delivery, vehicle.filtering.aside = NONE, 0.0
    begin_lane(world, vehicle, turn.to_lane, -to_line(world, vehicle) - turn.path.length)
    linked_lists.append(world.lane_queues[vehicle.lane], world.lane_links, slot)
