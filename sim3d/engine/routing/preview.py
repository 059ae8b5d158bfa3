"""Takes a copy of an agent on ahead, by the choices that it would make. No run is changed."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.routing.fixed_routes import find_step
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.route_choice import choose_by_known_costs, forget_junction
from sim3d.engine.routing.route_costs import cost_from
from sim3d.engine.routing.wayfinding import set_out
from sim3d.jit import NONE, Record, brief_entry_point


@brief_entry_point
def skip_junction(world: World, copy: Record) -> int:
    """Put a vehicle on the lane beyond its next junction. Returns the turn, or NONE at a gate."""
    if copy.lanes_to_change != 0 and not copy.granted:
        copy.lane += copy.lanes_to_change
        choose_turn(world, copy)
    turn: int = copy.turn
    if turn != NONE:
        copy.granted, copy.cleared, copy.last_turn = False, False, turn
        copy.lane, copy.along, copy.halt_lane = world.turns[turn].to_lane, 0.0, NONE
        forget_junction(world, copy)
        find_step(world, copy)
        if copy.route_step != NONE and cost_from(world, copy, copy.lane) == math.inf:
            copy.goal, copy.is_on_route = NONE, False  # it has yet to plan its detour
        choose_by_known_costs(world, copy)
    return turn


@brief_entry_point
def skip_crosswalk(world: World, copy: Record) -> None:
    """Put a person on the far side of the crosswalk that they have chosen."""
    far = world.kerbs[copy.kerb].far_kerb
    copy.sidewalk, copy.along = world.kerbs[far].sidewalk, world.kerbs[far].along
    copy.granted, copy.on_island, copy.spot = False, False, NONE
    set_out(world, copy, far)
