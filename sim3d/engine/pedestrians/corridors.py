"""Where a person may walk: a sidewalk; or with a grant, a crosswalk or a passage of their own."""

import math
from typing import NamedTuple

from sim3d.engine.core.path_geometry import Place, place_on
from sim3d.engine.core.world import World
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.machines.terms.behaviour import Landmark, Side
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M
from sim3d.network.tables.rows import STEPS_PACE, Connection
from sim3d.network.walkways.crosswalks import KERB_MARGIN_M
from sim3d.network.walkways.doors import DEPTH_M

EDGE_M = 0.28  # from a person's centre to the edge of the paving
ISLAND_EDGE_M = 0.35
DOORWAY_HALF_M = 0.5
SET_BACK_M = 0.42  # clear of the deepest overhang that `turn_fit.py` allows
CORNER_RAD, CORNER_REACH_M = 0.25, 2.5  # a bend of that much, within that distance either way
NEAR_TARGET_M = 3.0
NEAR_DOOR_M = 3.5  # where one who goes in leaves the stream, for the wall
PASSAGE_HALF_M = 1.0
WEDGED_MPS, WEDGED_HALF_M, EASING_BACK_MPS = 0.1, 2.0, 0.1
PASSAGE_MPS, PASSAGE_SIDEWAYS_MPS = 3.0, 0.7  # at most, so that drivers can allow for each step
CROSSWALK_HALF_M = CROSSWALK_WIDTH_M / 2 - EDGE_M


class Corridor(NamedTuple):
    """The direction of travel where a person stands, and how far they may step each way."""

    dx: float
    dy: float
    offset: float  # to the left of the middle
    half_width: float  # of the part that is walked along
    ahead: float
    back: float
    left: float
    right: float


@kernel
def onto(sidewalk: Record, along: float) -> float:
    """A distance brought onto a sidewalk: round a loop, or back to the nearer end."""
    length = sidewalk.path.length
    if along < 0 or along > length:
        along = along % length if sidewalk.is_loop else min(max(along, 0.0), length)
    return along


@kernel
def sidewalk_place(world: World, sidewalk: Record, along: float) -> Place:
    return place_on(world, sidewalk.path, onto(sidewalk, along))


@inlined
def half_width_at(world: World, index: int, along: float) -> float:
    sidewalk = world.sidewalks[index]
    if sidewalk.width_count == 0:
        return sidewalk.half_width
    return float(_widths_at(world, sidewalk, along).half_width)


@kernel
def verge_at(world: World, index: int, along: float) -> float:
    sidewalk = world.sidewalks[index]
    if sidewalk.width_count == 0:
        return sidewalk.verge
    return float(_widths_at(world, sidewalk, along).verge)


@kernel
def to_road_at(world: World, index: int, along: float) -> float:
    """From a sidewalk's middle to the kerb."""
    return half_width_at(world, index, along) + verge_at(world, index, along)


@kernel
def _widths_at(world: World, sidewalk: Record, along: float) -> Record:
    sample = int(onto(sidewalk, along) * sidewalk.path.samples_per_m + 0.5)
    return world.walk_widths[sidewalk.first_width + min(sample, sidewalk.width_count - 1)]


@kernel
def depth_behind(world: World, kerb: Record) -> float:
    """The depth of the sidewalk or the island that a kerb is on."""
    if kerb.island > 0:
        return kerb.island
    return to_road_at(world, kerb.sidewalk, kerb.along) + half_width_at(
        world, kerb.sidewalk, kerb.along
    )


@kernel
def is_off_sidewalk(person: Record) -> bool:
    return person.granted or person.on_island


@kernel
def makes_for(world: World, person: Record, connection: Connection) -> bool:
    """Whether their way to the next walkway is of some sort."""
    return person.kerb != NONE and world.kerbs[person.kerb].connection == connection


@kernel
def from_kerb(kerb: Record, box: Record) -> tuple[float, float]:
    """How far a box is out into the road, and to the left of the crosswalk's middle."""
    x, y = box.x - kerb.x, box.y - kerb.y
    return x * kerb.dx + y * kerb.dy, y * kerb.dx - x * kerb.dy


@kernel
def kerb_point(kerb: Record, out: float, left: float) -> tuple[float, float]:
    return kerb.x + kerb.dx * out - kerb.dy * left, kerb.y + kerb.dy * out + kerb.dx * left


@kernel
def is_mid_block(person: Record) -> bool:
    return person.granted and person.kerb == NONE


@kernel
def across(world: World, person: Record) -> tuple[float, float]:
    """For someone with a grant: how far out they are, and how far to the left of the middle."""
    if person.kerb == NONE:
        return from_kerb(person.passage, person.box)
    return from_kerb(world.kerbs[person.kerb], person.box)


@kernel
def crossing_length(world: World, person: Record) -> float:
    if person.kerb == NONE:
        return person.passage.length
    return world.crosswalks[world.kerbs[person.kerb].crosswalk].length


@kernel
def place_of(world: World, person: Record) -> Place:
    """The point on the middle of their sidewalk that is abreast of them."""
    return sidewalk_place(world, world.sidewalks[person.sidewalk], person.along)


@kernel
def corridor_of(world: World, person: Record, here: Place) -> Corridor:
    if is_mid_block(person):
        return _passage(world, person)
    return _crosswalk(world, person) if is_off_sidewalk(person) else _sidewalk(world, person, here)


@kernel
def point_ahead(world: World, person: Record, ahead: float, left: float) -> tuple[float, float]:
    """A point farther along the person's corridor, at an offset to the left of its middle."""
    if is_mid_block(person):
        return kerb_point(person.passage, across(world, person)[0] + ahead, left)
    if is_off_sidewalk(person):
        return kerb_point(world.kerbs[person.kerb], across(world, person)[0] + ahead, left)
    along = person.along + person.direction * ahead
    place = sidewalk_place(world, world.sidewalks[person.sidewalk], along)
    return left_of(place, left * person.direction)


@kernel
def left_of(place: Place, left: float) -> tuple[float, float]:
    return place.x - place.dy * left, place.y + place.dx * left


@kernel
def beside_sidewalk(
    world: World, person: Record, along: float, inward: float
) -> tuple[float, float, float]:
    """A point by the person's sidewalk, at an offset from its middle away from the road."""
    place = sidewalk_place(world, world.sidewalks[person.sidewalk], along)
    return place.x - place.dy * inward, place.y + place.dx * inward, place.z


@kernel
def verge_line(world: World, person: Record, along: float) -> float:
    """The offset at which people stand by the kerb."""
    return KERB_MARGIN_M - to_road_at(world, person.sidewalk, along)


@kernel
def set_back(world: World, person: Record, along: float) -> float:
    """How much farther from the road people queue at a corner, which long vehicles overhang."""
    sidewalk = world.sidewalks[person.sidewalk]
    before = sidewalk_place(world, sidewalk, along - CORNER_REACH_M)
    after = sidewalk_place(world, sidewalk, along + CORNER_REACH_M)
    bend = norm(after.dx - before.dx, after.dy - before.dy)
    return SET_BACK_M * min(bend / CORNER_RAD, 1.0)


@kernel
def is_closed(world: World, kerb: int) -> bool:
    """Whether the signal plan that is running never gives WALK here."""
    crosswalk = world.kerbs[kerb].crosswalk
    signal = NONE if crosswalk == NONE else world.crosswalks[crosswalk].signal
    if signal == NONE:
        return False
    controller = world.signals[signal].controller
    place = signal - world.controllers[controller].first_signal
    return not world.controller_states[controller].served >> place & 1


@inlined
def own_line(world: World, person: Record) -> float:
    """The offset to the left at which the person likes to walk."""
    if is_off_sidewalk(person):
        return person.crossing_line
    return line_within(person, half_width_at(world, person.sidewalk, person.along) - EDGE_M)


@kernel
def line_within(person: Record, half_width: float) -> float:
    return -person.keeps_right * (half_width - 0.1)


@inlined
def to_kerb(world: World, person: Record) -> float:
    """The distance along the sidewalk to the chosen kerb; negative just after passing it."""
    return way_to(world, person, world.kerbs[person.kerb].along) * person.direction


@inlined
def open_way(world: World, person: Record) -> float:
    """No more than the distance to their kerb, or to either end of their sidewalk."""
    room = min(person.along, world.sidewalks[person.sidewalk].path.length - person.along)
    if person.kerb == NONE:
        return room
    return min(room, abs(world.kerbs[person.kerb].along - person.along))


@inlined
def to_end(world: World, person: Record) -> float:
    """How much farther the person's sidewalk lets them walk."""
    return _to_end(world.sidewalks[person.sidewalk], person, 1.0)


@kernel
def _to_end(sidewalk: Record, person: Record, onward: float) -> float:
    way = person.direction * onward
    left = sidewalk.path.length * (way > 0) - way * person.along - EDGE_M
    return math.inf if sidewalk.is_loop else left


@inlined
def way_to(world: World, person: Record, along: float) -> float:
    """The shorter distance to a place on the person's sidewalk, in the sidewalk's direction."""
    return way_between(world.sidewalks[person.sidewalk], person.along, along)


@inlined
def way_between(sidewalk: Record, start: float, end: float) -> float:
    distance, length = end - start, sidewalk.path.length
    laps = (2 * distance >= length) - (2 * distance < -length)
    return distance - length * (laps * sidewalk.is_loop)


@kernel
def pace_share(sidewalk: Record) -> float:
    return STEPS_PACE if sidewalk.is_steps else 1.0


@kernel
def cost_between(sidewalk: Record, start: float, end: float) -> float:
    """In metres of level walking."""
    return abs(way_between(sidewalk, start, end)) / pace_share(sidewalk)


@kernel
def update_along(world: World, person: Record) -> None:
    """Bring the person's place on the sidewalk up to date with their position."""
    advance_along(world, person, place_of(world, person))


@inlined
def advance_along(world: World, person: Record, was: Place) -> None:
    along = person.along + (person.box.x - was.x) * was.dx + (person.box.y - was.y) * was.dy
    person.along, person.box.z = onto(world.sidewalks[person.sidewalk], along), was.z


@kernel
def is_at_bus_stop(person: Record) -> bool:
    is_staying = person.machine.behaviour.makes_for == Landmark.BUS_STOP
    return is_staying and person.place != NONE and not person.granted


@kernel
def has_door_here(world: World, person: Record) -> bool:
    return person.door != NONE and world.doors[person.door].sidewalk == person.sidewalk


@kernel
def is_going_in(world: World, person: Record) -> bool:
    is_bound = person.machine.behaviour.makes_for == Landmark.DOOR and not person.granted
    if not (is_bound and has_door_here(world, person)):
        return False
    return abs(way_to(world, person, world.doors[person.door].along)) < NEAR_DOOR_M


@kernel
def is_near_target(world: World, person: Record) -> bool:
    behaviour = person.machine.behaviour
    if behaviour.target == NONE or person.task.sidewalk != person.sidewalk:
        return False
    is_free = behaviour.makes_for == Landmark.ROUTE and person.kerb == NONE and not person.granted
    return is_free and abs(way_to(world, person, person.task.along)) < NEAR_TARGET_M


@kernel
def is_in_line(person: Record) -> bool:
    """Whether the person is in the queue for a kerb, or looking for its end."""
    is_waiting = person.machine.behaviour.makes_for == Landmark.QUEUE
    return is_waiting and person.kerb != NONE and not person.granted


@kernel
def is_queuing(person: Record) -> bool:
    return person.machine.behaviour.side == Side.KERB and is_in_line(person)


@kernel
def _sidewalk(world: World, person: Record, here: Place) -> Corridor:
    sidewalk = world.sidewalks[person.sidewalk]
    inward = (person.box.y - here.y) * here.dx - (person.box.x - here.x) * here.dy
    half = half_width_at(world, person.sidewalk, person.along) - EDGE_M
    wall_side, road_side = half - inward, half + inward
    is_by_crosswalk = person.spot != NONE and abs(to_kerb(world, person)) < CROSSWALK_WIDTH_M / 2
    if is_by_crosswalk or is_at_bus_stop(person):
        road_side = inward - verge_line(world, person, person.along)
    elif is_queuing(person) or is_near_target(world, person):
        road_side = inward - verge_line(world, person, person.along)
        road_side -= set_back(world, person, person.along)
        if person.seat != NONE and is_near_target(world, person):  # a bench stands beside the way
            wall_side = max(wall_side, person.task.inward - inward)
            road_side = max(road_side, inward - person.task.inward)
    if is_going_in(world, person):
        door = world.doors[person.door]
        is_at_door = abs(way_to(world, person, door.along)) < DOORWAY_HALF_M
        way_in = (door.forecourt + DEPTH_M + EDGE_M) * is_at_door
        wall_side += way_in * (door.side > 0)
        road_side += way_in * (door.side < 0)
    left, right = (wall_side, road_side) if person.direction > 0 else (road_side, wall_side)
    ahead, back = _to_end(sidewalk, person, 1.0), _to_end(sidewalk, person, -1.0)
    way = person.direction
    return Corridor(here.dx * way, here.dy * way, inward * way, half, ahead, back, left, right)


@kernel
def _crosswalk(world: World, person: Record) -> Corridor:
    kerb, half = world.kerbs[person.kerb], CROSSWALK_HALF_M
    out, left = from_kerb(kerb, person.box)
    may_step_off = (
        person.machine.behaviour.makes_for == Landmark.FAR_SIDE and abs(left) < half + 0.05
    )
    ahead = (
        math.inf if person.on_road or (may_step_off and person.granted) else -KERB_MARGIN_M - out
    )
    depth = depth_behind(world, kerb) - (ISLAND_EDGE_M if person.on_island else EDGE_M)
    back = out - 0.01 if person.on_road else out + depth  # nobody steps off the kerb twice
    if person.granted:
        ahead, back = min(ahead, person.may_go_to - out), min(back, out - person.may_go_back_to)
    return Corridor(kerb.dx, kerb.dy, left, half, ahead, back, half - left, half + left)


@kernel
def _passage(world: World, person: Record) -> Corridor:
    passage, half, dt = person.passage, PASSAGE_HALF_M, world.run[0].dt
    out, left = from_kerb(passage, person.box)
    ahead = min(person.may_go_to - out, PASSAGE_MPS * dt)
    aside = PASSAGE_SIDEWAYS_MPS * dt * (ahead > 1e-6 or passage.aside != 0)
    # With no give at its edge or backwards, a crowd would wedge itself against a vehicle's corner.
    is_wedged = person.on_road and person.speed < WEDGED_MPS
    edge = WEDGED_HALF_M if is_wedged else half
    back = EASING_BACK_MPS * dt * (aside > 0 and (is_wedged or passage.aside != 0))
    to_left, to_right = min(edge - left, aside), min(edge + left, aside)
    return Corridor(passage.dx, passage.dy, left, half, ahead, back, to_left, to_right)
