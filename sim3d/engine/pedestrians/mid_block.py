"""Crossing where there is no crosswalk: straight over, and never in front of what cannot stop."""

import math

from sim3d.engine.conditions.obstacles import MARGIN_M, would_hit
from sim3d.engine.core.codes import VEHICLES, Cause, Hindrance
from sim3d.engine.core.path_geometry import place_on, project
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.parking import is_owed_a_turn
from sim3d.engine.pedestrians.corridors import (
    PASSAGE_MPS,
    PASSAGE_SIDEWAYS_MPS,
    WEDGED_MPS,
    from_kerb,
    kerb_point,
    makes_for,
    sidewalk_place,
    to_kerb,
    to_road_at,
    update_along,
)
from sim3d.engine.pedestrians.crossing import STEP_ON_M
from sim3d.engine.routing.nearest import nearest_lane, nearest_sidewalk
from sim3d.engine.routing.wayfinding import choose_kerb, set_out
from sim3d.engine.vehicles.braking import FIRM_MPS2, OBSTACLE_GAP_M, stopping_distance
from sim3d.engine.vehicles.conduct import is_in_lane
from sim3d.geometry.footprints import norm, offset_from
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import MAX_DRIVING_PACE, Act, Courtesy, Landmark
from sim3d.network.roads.cross_section import LANE_WIDTH_M
from sim3d.network.tables.rows import Connection, Walkway
from sim3d.network.tables.walkways import PASSAGE_PENALTY_M
from sim3d.network.vehicle_kinds import ALL_KINDS

WIDEST_M = 45.0
AT_PASSAGE_M, SHARED_SIGHT_M = 0.4, 80.0
IN_FRONT_M = 0.27  # from the nose of a vehicle that stands, to the middle of someone who gets by
CORNER_M = 2.5  # of lane, that is left at each end
ASKEW = 0.2  # the sine by which a passage may miss a right angle
COURTEOUS_MPS2 = 2.0  # the most that one who gives way to traffic makes a driver brake
BODY_HALF_M = 0.25
OUT_OF_BEAM_M = 0.25  # more, from a moving vehicle, whose beam is wider than its body
SQUEEZE_M = 0.15  # of that ground is given up, to walk along a vehicle that stands
ROUND_AHEAD_M = 0.5
TOUCHING_M = 0.35  # from a person's middle


@kernel
def begin_passage(world: World, person: Record) -> Hindrance:
    """Set out for the far side of the road, from where the person is."""
    sidewalk, passage = world.sidewalks[person.sidewalk], person.passage
    if sidewalk.sort != Walkway.SIDEWALK:
        return Hindrance.NO_FAR_SIDEWALK
    place = sidewalk_place(world, sidewalk, person.along)
    out = to_road_at(world, person.sidewalk, person.along)
    passage.dx, passage.dy = place.dy, -place.dx
    passage.x, passage.y = place.x + passage.dx * out, place.y + passage.dy * out
    hindrance = _survey(world, person)
    if hindrance == Hindrance.NONE:
        person.kerb, person.granted, person.crossing_line = NONE, True, 0.0
    return hindrance


@kernel
def is_at_passage(world: World, person: Record) -> bool:
    """Whether their route leads over a shared street from here."""
    return (
        makes_for(world, person, Connection.PASSAGE) and abs(to_kerb(world, person)) < AT_PASSAGE_M
    )


@kernel
def begin_routed_passage(world: World, person: Record) -> None:
    kerb, passage = world.kerbs[person.kerb], person.passage
    passage.x, passage.y = kerb_point(kerb, 0.0, from_kerb(kerb, person.box)[1])
    passage.dx, passage.dy, passage.length = kerb.dx, kerb.dy, kerb.cost - PASSAGE_PENALTY_M
    passage.sight = SHARED_SIGHT_M + passage.length
    person.kerb, person.granted, person.crossing_line = NONE, True, 0.0


@kernel
def _survey(world: World, person: Record) -> Hindrance:
    """Measure the passage, if it leads square over a road to a sidewalk."""
    passage = person.passage
    foot = nearest_lane(world, _point(person, LANE_WIDTH_M), ALL_KINDS)
    lane = world.lanes[foot.row]
    heading = place_on(world, lane.path, foot.along)
    is_square = abs(heading.dx * passage.dx + heading.dy * passage.dy) < ASKEW
    if not (is_square and CORNER_M < foot.along < lane.path.length - CORNER_M):
        return Hindrance.AT_CORNER
    width = _width(world, person)
    if width == math.inf:
        return Hindrance.NO_FAR_SIDEWALK
    fastest = 1.1 * MAX_DRIVING_PACE * lane.speed_limit
    passage.length, passage.sight = width, stopping_distance(fastest, FIRM_MPS2) + width + 10
    return Hindrance.NONE


@kernel
def _point(person: Record, out: float) -> tuple[float, float, float]:
    passage = person.passage
    return passage.x + passage.dx * out, passage.y + passage.dy * out, person.box.z


@kernel
def _width(world: World, person: Record) -> float:
    """From kerb to kerb; infinite if no sidewalk lies straight across."""
    out = LANE_WIDTH_M
    while out < WIDEST_M:
        foot = nearest_sidewalk(world, _point(person, out), LANE_WIDTH_M)
        if foot.row != NONE:
            far = world.sidewalks[foot.row]
            place = sidewalk_place(world, far, foot.along)
            is_facing = person.passage.dy * place.dx - person.passage.dx * place.dy > 1 - ASKEW**2
            if is_facing and foot.distance - abs(foot.left) < 0.1:
                return out - foot.left - to_road_at(world, foot.row, foot.along)
        out += LANE_WIDTH_M
    return math.inf


@kernel
def settle_passage(world: World, person: Record) -> None:
    """Say whether the person may take a step. Every vehicle's move for this tick is decided."""
    behaviour, passage = person.machine.behaviour, person.passage
    if not person.on_road and behaviour.makes_for != Landmark.FAR_SIDE:
        person.granted = False
        choose_kerb(world, person, NONE)
        return
    if behaviour.act == Act.TURN_BACK and not person.machine.has_acted:
        passage.x, passage.y = _point(person, passage.length)[:2]
        passage.dx, passage.dy = -passage.dx, -passage.dy
        person.machine.has_acted = True
    person.out, step = from_kerb(passage, person.box)[0], PASSAGE_MPS * world.run[0].dt
    person.may_go_to, passage.aside = person.out + STEP_ON_M, 0.0
    slot = _vehicle_in_the_way(world, person, step)
    if slot != NONE:
        person.may_go_to = person.out
        if (
            world.vehicles[slot].speed == 0
            and _vehicle_in_the_way(world, person, -SQUEEZE_M) == NONE
        ):
            _make_way_round(world, person, world.vehicles[slot].box)
        person.machine.cause = Cause.TRAFFIC_TOO_NEAR.value
        person.machine.blocked_by = world.vehicles[slot].id
        person.kerb_wait += world.run[0].dt
    elif person.on_road and person.speed < WEDGED_MPS:
        _slip_round_corner(world, person)


@kernel
def _slip_round_corner(world: World, person: Record) -> None:
    """A vehicle may stand for someone who has come up against its side, just short of its nose."""
    box, passage = person.box, person.passage
    for place in range(gather(world, VEHICLES, (box.x, box.y, box.z), TOUCHING_M, TOUCHING_M)):
        vehicle = world.vehicles[world.found[place]]
        away_x, away_y = offset_from(vehicle.box, box.x, box.y)
        is_against = -(away_x * passage.dx + away_y * passage.dy) > BODY_HALF_M
        if vehicle.speed == 0 and is_against and norm(away_x, away_y) < TOUCHING_M:
            _make_way_round(world, person, vehicle.box)
            return


@kernel
def _make_way_round(world: World, person: Record, box: Record) -> None:
    """Walk along a vehicle that stands, towards its nearer end, and take the passage along."""
    passage, left = person.passage, from_kerb(person.passage, person.box)[1]
    start, away = (passage.x, passage.y), math.copysign(1.0, left - from_kerb(passage, box)[1])
    passage.x, passage.y = kerb_point(passage, 0.0, left + away * ROUND_AHEAD_M)
    is_open = _survey(world, person) == Hindrance.NONE
    passage.x, passage.y = start
    if is_open:
        passage.x, passage.y = kerb_point(passage, 0.0, left)
        passage.aside = away


@kernel
def _vehicle_in_the_way(world: World, person: Record, step: float) -> int:
    """The slot of one that could not stop short of the ground that a step might take, or NONE."""
    box, passage, ground = person.box, person.passage, world.run[0].scratch_ground
    ground.x, ground.y = box.x + passage.dx * step / 2, box.y + passage.dy * step / 2
    ground.z, ground.dx, ground.dy = box.z, passage.dx, passage.dy
    ground.half_width = BODY_HALF_M + PASSAGE_SIDEWAYS_MPS * world.run[0].dt
    gives_way = person.machine.behaviour.gives_way_to & Courtesy.TRAFFIC.value != 0
    braking = COURTEOUS_MPS2 if gives_way else FIRM_MPS2
    for place in range(
        gather(world, VEHICLES, (box.x, box.y, box.z), passage.sight, passage.sight)
    ):
        vehicle = world.vehicles[world.found[place]]  # their layer comes first
        if vehicle.is_off_lane and is_owed_a_turn(world, vehicle, person):
            return world.found[place]
        away_x, away_y = offset_from(vehicle.box, box.x, box.y)
        if vehicle.speed == 0 and away_x * passage.dx + away_y * passage.dy > 0:
            continue  # they have got past it
        is_in_front = away_x * vehicle.box.dx + away_y * vehicle.box.dy > IN_FRONT_M
        if vehicle.speed == 0 and is_in_front and not vehicle.is_off_lane:
            continue  # its beam will keep it there
        if vehicle.speed > 0 and _is_leaving_path(world, person, vehicle):
            continue
        margin = (MARGIN_M + OBSTACLE_GAP_M * gives_way) * (vehicle.speed > 0)
        ground.half_length = BODY_HALF_M + step / 2 + OUT_OF_BEAM_M * (vehicle.speed > 0)
        can_stop = vehicle.hazard_gap > stopping_distance(vehicle.speed, FIRM_MPS2)
        is_heeded = vehicle.hazard == person.id and (can_stop or vehicle.speed == 0)
        if not is_heeded and would_hit(world, vehicle, ground, braking, margin):
            return world.found[place]
    return NONE


@kernel
def _is_leaving_path(world: World, person: Record, vehicle: Record) -> bool:
    """Whether they are past the middle of the lane that a vehicle keeps to."""
    path, box = world.lanes[vehicle.lane].path, person.box
    ahead = norm(box.x - vehicle.box.x, box.y - vehicle.box.y)
    if vehicle.is_off_lane or not is_in_lane(vehicle) or vehicle.along + ahead > path.length:
        return False
    place = place_on(world, path, project(world, path, box, vehicle.along + ahead))
    beyond = (box.x - place.x) * person.passage.dx + (box.y - place.y) * person.passage.dy
    return not vehicle.clearing and beyond > abs(vehicle.riding_line) + BODY_HALF_M


@kernel
def reach_far_side(world: World, person: Record) -> None:
    foot = nearest_sidewalk(world, (person.box.x, person.box.y, person.box.z), math.inf)
    person.granted, person.on_road, person.kerb_wait = False, False, 0.0
    person.sidewalk, person.along = foot.row, foot.along
    update_along(world, person)
    set_out(world, person, NONE)
