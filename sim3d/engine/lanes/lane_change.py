"""The lane change itself: its start, the shadow left in the old lane, and giving a lane up."""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.world import World
from sim3d.engine.junctions.gridlock import is_in_ring_of_waiting, waited_for
from sim3d.engine.lanes.lane_blockage import change_over_at
from sim3d.engine.lanes.lateral import abreast, neighbours, spare_row
from sim3d.engine.lanes.mandatory_lane_change import (
    last_chance,
    must_change,
    must_change_for_turn,
    patience,
)
from sim3d.engine.lanes.pulling_over import give_up_halt
from sim3d.engine.lanes.swapping import find_place_to_hang_back
from sim3d.engine.routing.lane_planning import choose_turn, make_do_with_lane
from sim3d.engine.routing.route_choice import choose_way, move_on_from_stop
from sim3d.engine.routing.turn_costs import UNREACHABLE_S, cost_by
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.conduct import has_own_halt, make_inert, stops_for
from sim3d.engine.vehicles.rays import clear_hazard
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.machines.terms.behaviour import Stop

BARRED_S = 5.0
CUT_OFF_S = 120.0  # of waiting in vain, after which even a trip is given up


@kernel
def has_lane_work(world: World, vehicle: Record) -> bool:
    """Whether `settle_lane` could change anything."""
    if vehicle.lanes_to_change == 0:
        return False
    is_waiting = stops_for(vehicle, Stop.LANE_GAP) or vehicle.lane_wait > 0
    return is_waiting or vehicle.along > last_chance(world, vehicle)


@kernel
def settle_lane(world: World, slot: int) -> None:
    """Give up a lane that the driver has missed, or has waited too long for."""
    vehicle = world.vehicles[slot]
    if vehicle.shift != 0 or vehicle.granted or vehicle.lanes_to_change == 0:
        return
    is_waiting = stops_for(vehicle, Stop.LANE_GAP) or stops_for(vehicle, Stop.MERGING_DRIVER)
    if is_waiting and vehicle.speed == 0 and _waits_in_vain(world, slot):
        vehicle.lane_wait += world.run[0].dt
        if vehicle.lane_wait > BARRED_S and vehicle.halt_lane == NONE:
            _take_nearer_lane(world, vehicle)
    is_late = vehicle.along > last_chance(world, vehicle)
    if is_late or vehicle.lane_wait > min(patience(world, vehicle), CUT_OFF_S):
        _give_up_lane(world, vehicle, is_late)


@kernel
def _take_nearer_lane(world: World, vehicle: Record) -> None:
    """One who needs fewer changes can drive on, and so get clear of whoever bars them."""
    side = 1 if vehicle.lanes_to_change > 0 else -1
    for changes in range(side, vehicle.lanes_to_change, side):
        if cost_by(world, vehicle, vehicle.lane + changes, vehicle.movement) < UNREACHABLE_S:
            vehicle.lanes_to_change, vehicle.lane_wait = changes, 0.0
            return


@kernel
def _waits_in_vain(world: World, slot: int) -> bool:
    """One who has no other way waits out any queue, unless that queue is waiting for them."""
    if not must_change(world.vehicles[slot]) or world.vehicles[slot].halt_lane != NONE:
        return True
    return waited_for(world, slot) == NONE or is_in_ring_of_waiting(world, slot)


@kernel
def _give_up_lane(world: World, vehicle: Record, is_late: bool) -> None:
    if vehicle.stop != NONE:
        world.run[0].stops_missed += 1
        move_on_from_stop(world, vehicle)
        return
    if vehicle.halt_lane != NONE:
        vehicle.lane_wait = 0.0
        give_up_halt(world, vehicle)
        if vehicle.driveway != NONE and vehicle.halt_lane != NONE and not is_late:
            vehicle.halt_lane, vehicle.lanes_to_change = vehicle.lane, 0
        return
    wanted = vehicle.movement
    if is_late and must_change(vehicle) and vehicle.goal != NONE:  # a nearer lane may do
        choose_way(world, vehicle)
    if not (is_late and vehicle.along <= last_chance(world, vehicle)):
        make_do_with_lane(world, vehicle)
    world.run[0].diversions += vehicle.has_planned_turn and vehicle.movement != wanted


@kernel
def begin_change(world: World, slot: int) -> None:
    """Start the change of lane that was just tried out in the spare row."""
    shadow_slot, links = slot + world.run[0].capacity, world.lane_links
    vehicle, shadow = world.vehicles[slot], world.vehicles[shadow_slot]
    cast_changing_shadow(vehicle, shadow)
    copy_row(vehicle, spare_row(world))
    linked_lists.insert_behind(world.lane_queues[shadow.lane], links, shadow_slot, slot)
    linked_lists.remove(world.lane_queues[shadow.lane], links, slot)
    ahead = neighbours(world, vehicle.lane, vehicle.along)[0]
    linked_lists.insert_behind(world.lane_queues[vehicle.lane], links, slot, ahead)
    vehicle.requested_at, vehicle.lane_wait = NONE, 0.0
    if has_own_halt(vehicle) and vehicle.halt_at < change_over_at(vehicle):
        vehicle.halt_lane = NONE  # or it would stand there, across two lanes
    if vehicle.goes_round:
        clear_hazard(vehicle)
        world.run[0].passes += 1
    choose_turn(world, vehicle)
    if must_change_for_turn(vehicle):
        find_place_to_hang_back(world, vehicle)
    find_leaders(world, slot)


@kernel
def cast_changing_shadow(vehicle: Record, shadow: Record) -> None:
    copy_row(shadow, vehicle)
    make_inert(shadow)


@kernel
def is_change_over(vehicle: Record) -> bool:
    """Whether the rear axle has come over too."""
    return vehicle.shift != 0 and vehicle.along >= change_over_at(vehicle)


@kernel
def keep_shadow_abreast(world: World, slot: int) -> None:
    vehicle, shadow = world.vehicles[slot], world.vehicles[slot + world.run[0].capacity]
    shadow.along, shadow.speed = abreast(world, vehicle, shadow.lane), vehicle.speed
    shadow.halt_gap = vehicle.halt_gap


@kernel
def end_change(world: World, slot: int) -> None:
    vehicle, shadow = world.vehicles[slot], slot + world.run[0].capacity
    linked_lists.remove(world.lane_queues[world.vehicles[shadow].lane], world.lane_links, shadow)
    vehicle.shift, vehicle.changed_at = 0.0, world.run[0].tick
