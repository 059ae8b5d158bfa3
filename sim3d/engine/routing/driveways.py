"""Where a driver who is bound for a driveway turns in, and from which lane.

On its road, the driveway is the driver's halt. So they get into its lane, and ask for no grant.
"""

import math

from sim3d.engine.core.path_geometry import project
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import END_GAP_M, SLACK_M, change_over_at
from sim3d.engine.lanes.mandatory_lane_change import easy_change
from sim3d.engine.vehicles.braking import LINE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Approach
from sim3d.network.kerbside.driveways import IN_ORDER_M

TURNING_MPS = 3.0
TURN_M = 4.0  # of road, from the start of the turn to where the vehicle is off the street
GIVING_WAY_M = 0.5  # into the turn, where it waits for those in the lanes that it crosses
RUN_OUT_M = 3.0  # so far beyond the turn, a halt slows nobody
GONE_BY_M = 8.0  # from the driveway to the middle of a vehicle that has missed it


@kernel
def mouth_on(world: World, gate: Record, lane: int) -> float:
    """How far along a lane of its road a driveway is."""
    path = world.lanes[lane].path
    kerb_path = world.lanes[world.ways[gate.exit_way].first_lane].path
    return project(world, path, gate, gate.along * path.length / kerb_path.length)


@kernel
def own_driveway(world: World, vehicle: Record) -> int:
    """The one that its trip ends at, if nothing else is to be reached first; or NONE."""
    if 0 <= vehicle.goal < len(world.gates):
        return vehicle.goal if world.gates[vehicle.goal].is_driveway else NONE
    is_last_leg = vehicle.goal == len(world.gates) + len(world.stops) + vehicle.line
    return world.lines[vehicle.line].driveway if vehicle.line != NONE and is_last_leg else NONE


@kernel
def has_gone_by(world: World, vehicle: Record, driveway: int) -> bool:
    mouth = mouth_on(world, world.gates[driveway], vehicle.lane)
    return vehicle.granted or vehicle.along - vehicle.length / 2 > mouth + GONE_BY_M


@kernel
def is_visiting(vehicle: Record) -> bool:
    """Whether its chart has a place for it to stand at first."""
    behaviour = vehicle.machine.behaviour
    return behaviour.target != NONE and behaviour.approach == Approach.VISIT


@kernel
def find_driveway(world: World, vehicle: Record) -> None:
    """Note the driver's own, if it is ahead on this road, and their route does not go on first."""
    if vehicle.driveway != NONE and vehicle.stop == NONE and not is_visiting(vehicle):
        vehicle.halt_lane = NONE
    vehicle.driveway, driveway = NONE, own_driveway(world, vehicle)
    if driveway == NONE or world.gates[driveway].exit_way != world.lanes[vehicle.lane].way:
        return
    if vehicle.is_on_route:
        is_ahead = world.route_steps[vehicle.route_step].movement == NONE
    elif vehicle.id == NONE:  # one who comes out abreast of it goes round the block
        mouth = mouth_on(world, world.gates[driveway], vehicle.lane)
        is_ahead = mouth > vehicle.along - vehicle.length / 2 + IN_ORDER_M
    else:
        is_ahead = not has_gone_by(world, vehicle, driveway)
    vehicle.driveway = driveway if is_ahead and vehicle.stop == NONE else NONE


@kernel
def _turning_place(world: World, vehicle: Record, driveway: int, lane: int, along: float) -> float:
    """Where the nose is as the turn begins, for one that has come so far along a lane."""
    row, mouth = world.lanes[lane], mouth_on(world, world.gates[driveway], lane)
    place = max(max(mouth - TURN_M / 2, vehicle.length), min(along, mouth + vehicle.length / 2))
    return min(place, row.path.length - row.box - LINE_GAP_M - SLACK_M - TURN_M)


@kernel
def aim_at_driveway(world: World, vehicle: Record) -> None:
    """By the lane nearest the kerb that there is road to get to. It turns across the rest."""
    lane = vehicle.lane
    vehicle.turn_in_at = _turning_place(world, vehicle, vehicle.driveway, lane, vehicle.along)
    start = max(vehicle.along, change_over_at(vehicle) if vehicle.shift != 0 else vehicle.length)
    room = vehicle.turn_in_at - END_GAP_M - start
    while lane > world.lanes[vehicle.lane].open_from[vehicle.kind]:
        room -= easy_change(world, vehicle) + SLACK_M
        if room < 0 or world.lanes[lane - 1].opens_at > 0:
            break
        lane -= 1
    vehicle.halt_lane, vehicle.sees_line = lane, False
    has_lane_to_cross = vehicle.lane > world.ways[world.lanes[lane].way].first_lane
    vehicle.halt_at = vehicle.turn_in_at + (
        GIVING_WAY_M if has_lane_to_cross else TURN_M + RUN_OUT_M
    )


@kernel
def foresee_driveway(world: World, vehicle: Record) -> None:
    """One that lies just beyond the junction must be slowed for before it."""
    vehicle.turn_in_at, driveway = math.inf, own_driveway(world, vehicle)
    if driveway == NONE or vehicle.turn == NONE:
        return
    turn = world.turns[vehicle.turn]
    if world.gates[driveway].exit_way != world.lanes[turn.to_lane].way:
        return
    if not vehicle.is_on_route or world.route_steps[vehicle.route_step + 1].movement == NONE:
        before = world.lanes[vehicle.lane].path.length + turn.path.length
        vehicle.turn_in_at = before + _turning_place(world, vehicle, driveway, turn.to_lane, 0.0)
