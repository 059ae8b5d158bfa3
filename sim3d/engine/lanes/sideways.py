"""Begins the move across the road that a driver's behaviour aims at, or says why it cannot."""

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import is_lane_closed
from sim3d.engine.lanes.lane_change import begin_change
from sim3d.engine.lanes.lane_change_gaps import try_change
from sim3d.engine.lanes.lateral import has_lane_beside, has_other_lane
from sim3d.engine.lanes.overtaking import overtake, vehicle_to_overtake
from sim3d.engine.lanes.passing import begin_pass, try_pass
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Side


@kernel
def aims_sideways(vehicle: Record) -> bool:
    """Whether its state asks for a move across the road, which it makes once in each stay."""
    return vehicle.machine.behaviour.side >= Side.NEXT_LANE.value and not vehicle.machine.has_acted


@kernel
def move_sideways(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    machine, hindrance = vehicle.machine, Hindrance.NONE
    if vehicle.granted or vehicle.clearing:
        hindrance = Hindrance.IN_JUNCTION
    elif vehicle.shift == 0 and vehicle.passing.aside == 0:
        is_passing = machine.behaviour.side == Side.PASSING
        hindrance = _pass(world, slot) if is_passing else _change_lane(world, slot)
    machine.hindrance, machine.has_acted = hindrance.value, hindrance == Hindrance.NONE


@kernel
def _change_lane(world: World, slot: int) -> Hindrance:
    vehicle = world.vehicles[slot]
    side, wanted = vehicle.machine.behaviour.side, vehicle.gap_side
    if side != Side.NEXT_LANE:
        wanted = world.run[0].hand * (1 if side == Side.LEFT else -1)
    vehicle.overtakes = NONE
    return _take_lane(world, slot, wanted)


@kernel
def _take_lane(world: World, slot: int, wanted: int) -> Hindrance:
    """`wanted` is 1 away from the kerb, -1 towards it, and 0 for either."""
    vehicle, hindrance = world.vehicles[slot], Hindrance.NO_LANE
    for side in range(1, -2, -2):
        if wanted != -side and has_lane_beside(world, vehicle, side):
            if try_change(world, slot, side):
                begin_change(world, slot)
                return Hindrance.NONE
            hindrance = Hindrance.NO_GAP
    return hindrance


@kernel
def _pass(world: World, slot: int) -> Hindrance:
    vehicle = world.vehicles[slot]
    is_closed = is_lane_closed(world, vehicle)
    vehicle.overtakes = NONE if is_closed else vehicle_to_overtake(world, slot)
    if not is_closed and vehicle.overtakes == NONE:
        return Hindrance.NOBODY_AHEAD
    hindrance = try_pass(world, slot) if is_closed else overtake(world, slot, vehicle.overtakes)
    if hindrance == Hindrance.NONE and is_closed:
        begin_pass(world, slot)
    elif hindrance == Hindrance.NO_LANE and has_other_lane(world, vehicle.lane, vehicle):
        return _take_lane(world, slot, 0 if is_closed else 1)
    return hindrance
