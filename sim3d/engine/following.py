"""Finds the vehicles that each one follows, across the ends of lanes too."""

import math

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.braking import QUEUE_GAP_M, SAFETY_GAP_M, shortest_stop
from sim3d.engine.grants import past_line
from sim3d.engine.routes import to_line
from sim3d.engine.state import World
from sim3d.network.tables import Precedence

FAR_M = 1000.0


@kernel
def find_leaders(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.leader, vehicle.leader_gap = NONE, FAR_M
    vehicle.crowding, vehicle.safe_room = 0.0, FAR_M
    line = to_line(world, vehicle)
    ahead = world.lane_links[slot].ahead if line >= 0 else NONE
    if ahead != NONE:
        _follow(world, vehicle, ahead, world.vehicles[ahead].along - vehicle.along)
    if ahead == NONE or vehicle.granted:
        _follow_into_junction(world, vehicle, vehicle.turn, line)
    if vehicle.granted:
        turn = world.turns[vehicle.turn]
        _follow_onto_lane(world, vehicle, turn.to_lane, line + turn.path.length)


@kernel
def _follow_into_junction(world: World, vehicle: Record, turn_index: int, line: float) -> None:
    """Follow those who left the same lane, for as long as their turns overlap this one."""
    if turn_index == NONE:
        return
    turn = world.turns[turn_index]
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        conflict = world.conflicts[index]
        if conflict.precedence != Precedence.SAME_LANE:
            continue
        slot = world.turn_queues[conflict.turn].first
        while slot != NONE:
            other = world.vehicles[slot]
            nose = past_line(world, other)
            if other.id == vehicle.id or nose <= -line:
                break
            if nose < conflict.clear_at[other.kind, vehicle.kind]:
                _follow(world, vehicle, slot, line + nose)
            slot = world.turn_links[slot].behind


@kernel
def _follow_onto_lane(world: World, vehicle: Record, lane_index: int, start: float) -> None:
    lane, last = world.lanes[lane_index], world.lane_queues[lane_index].last
    if last != NONE:
        _follow(world, vehicle, last, start + world.vehicles[last].along)
    else:  # a tail may still hang back over the lane's far end
        _follow_into_junction(world, vehicle, lane.first_turn, start + lane.path.length)


@kernel
def _follow(world: World, vehicle: Record, slot: int, to_its_nose: float) -> None:
    """Take a vehicle ahead into account. The one that crowds most becomes the leader."""
    other = world.vehicles[slot]
    gap = to_its_nose - other.length
    room = gap - SAFETY_GAP_M + shortest_stop(other.speed, world.run[0].dt)
    vehicle.safe_room = min(vehicle.safe_room, room)
    crowding = _wanted_gap(vehicle, other.speed) / max(gap, 0.1)
    if crowding > vehicle.crowding:
        vehicle.leader, vehicle.leader_speed = other.id, other.speed
        vehicle.leader_gap, vehicle.crowding = gap, crowding


@kernel
def _wanted_gap(vehicle: Record, leader_speed: float) -> float:
    """The Intelligent Driver Model's gap."""
    closing = (vehicle.speed - leader_speed) / (
        2 * math.sqrt(vehicle.top_acceleration * vehicle.braking)
    )
    return QUEUE_GAP_M + max(0.0, vehicle.speed * (vehicle.headway + closing))
