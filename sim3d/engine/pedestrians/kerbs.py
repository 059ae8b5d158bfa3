"""Gathering at the kerb: the places to wait, and who takes them."""

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.state_machines import holds
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import (
    ISLAND_EDGE_M,
    depth_behind,
    from_kerb,
    is_closed,
    kerb_point,
    makes_for,
    set_back,
    to_kerb,
    way_to,
)
from sim3d.engine.routing.wayfinding import choose_kerb, face_the_way, has_goal
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Halt, Landmark
from sim3d.machines.terms.pedestrian import Percept
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import Connection
from sim3d.network.walkways.crosswalks import KERB_MARGIN_M

# People wait in rows on the right of the crosswalk, which leaves its left to those arriving.
SPOT_LINES_M = (-0.85, -0.2, -1.48, 0.45)
SPOT_ROW_M = 0.68
SPOT_JITTER_M = 0.08
ISLAND_ROW_M, ON_OWN_HALF = 0.6, 0b0111  # the first three lines
MOST_ROWS = 8
STEP_OFF_S = 6.0
STEPPING_UP_M = 3.0  # from the middle of a zebra, along the sidewalk
PASSAGE_M = 1.3  # kept free behind the last row, for one file each way
FIRST_ROW = (1 << len(SPOT_LINES_M)) - 1
BESIDE_ROWS_M, BESIDE_FILE_M = 4.0, 10.0  # from the middle of a crosswalk


@kernel
def _room_for_rows(world: World, kerb: int) -> float:
    """How far behind the first row the last may be."""
    return depth_behind(world, world.kerbs[kerb]) - PASSAGE_M - KERB_MARGIN_M


@kernel
def _row_spacing(world: World, kerb: int) -> float:
    """On the narrowest sidewalks people close up, so that there are still two rows."""
    if world.kerbs[kerb].island > 0:
        return ISLAND_ROW_M
    return min(SPOT_ROW_M, _room_for_rows(world, kerb))


@kernel
def _island_spots(world: World, kerb: int) -> int:
    """A bit for each. Those who go the other way have the other half of the island."""
    depth = world.kerbs[kerb].island - KERB_MARGIN_M - ISLAND_EDGE_M - 0.35
    spots = 0
    for row in range(min(int(depth / ISLAND_ROW_M) + 1, MOST_ROWS)):
        spots |= ON_OWN_HALF << row * len(SPOT_LINES_M)
    return spots


@kernel
def free_island_places(world: World, kerb: int) -> int:
    free, count = _island_spots(world, kerb) & ~world.taken_spots[kerb], 0
    while free:
        free, count = free & free - 1, count + 1
    return count


@kernel
def _taken(world: World, person: Record) -> int:
    barred = ~_island_spots(world, person.kerb) if person.on_island else 0
    return world.taken_spots[person.kerb] | barred


@kernel
def _free_spot(world: World, person: Record) -> int:
    """Those with a goal, who come in crowds and can queue, leave half the depth to passers-by."""
    room = _room_for_rows(world, person.kerb)
    if has_goal(person):
        room = min(room, (room + PASSAGE_M - KERB_MARGIN_M) / 2)
    rows = MOST_ROWS if person.on_island else min(max(int(room / SPOT_ROW_M) + 1, 2), MOST_ROWS)
    taken = _taken(world, person)
    for spot in range(rows * len(SPOT_LINES_M)):
        if not taken >> spot & 1:
            return spot
    return NONE


@kernel
def is_full(world: World, person: Record) -> bool:
    has_first_row = world.taken_spots[person.kerb] & FIRST_ROW == FIRST_ROW
    return has_first_row and _free_spot(world, person) == NONE


@kernel
def waiting_depth(world: World, person: Record) -> float:
    """How far from the road people may be waiting, in rows or in file, where the person is."""
    sidewalk, depth = world.sidewalks[person.sidewalk], 0.0
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        if world.taken_spots[kerb] == 0:
            continue
        distance = abs(way_to(world, person, world.kerbs[kerb].along))
        if distance < BESIDE_ROWS_M:
            depth = max(depth, SPOT_JITTER_M + _last_row(world, kerb) * _row_spacing(world, kerb))
        if distance < BESIDE_FILE_M:
            depth = max(depth, set_back(world, person, person.along))
    return KERB_MARGIN_M + depth


@kernel
def _last_row(world: World, kerb: int) -> int:
    row = 0
    while world.taken_spots[kerb] >> (row + 1) * len(SPOT_LINES_M) != 0:
        row += 1
    return row


@kernel
def spot_point(world: World, person: Record) -> tuple[float, float]:
    row = person.spot // len(SPOT_LINES_M)
    back = SPOT_JITTER_M * uniform(world, person.key, Purpose.SPOT, person.draws)
    out = -KERB_MARGIN_M - 0.05 - row * _row_spacing(world, person.kerb) - back
    return kerb_point(world.kerbs[person.kerb], out, person.crossing_line)


@kernel
def take_spot(world: World, person: Record) -> None:
    person.spot = _free_spot(world, person)
    if person.spot != NONE:
        if person.kerb_wait > 0 or person.on_island:  # from the queue, so there is no time to lose
            person.spot = _nearest_in_row(world, person, person.spot)
        world.taken_spots[person.kerb] |= 1 << person.spot
        person.crossing_line = SPOT_LINES_M[person.spot % len(SPOT_LINES_M)]


@kernel
def _nearest_in_row(world: World, person: Record, free: int) -> int:
    """The nearest free spot in the same row as one that is free."""
    first, left = (
        free - free % len(SPOT_LINES_M),
        from_kerb(world.kerbs[person.kerb], person.box)[1],
    )
    for line in range(len(SPOT_LINES_M)):
        is_nearer = abs(SPOT_LINES_M[line] - left) < abs(SPOT_LINES_M[free - first] - left)
        if is_nearer and not _taken(world, person) >> first + line & 1:
            free = first + line
    return free


@kernel
def leave_spot(world: World, person: Record) -> None:
    world.taken_spots[person.kerb] &= ~(1 << person.spot)
    person.spot, person.at_kerb, person.waited = NONE, False, 0.0


@kernel
def wait_at_kerb(world: World, person: Record) -> None:
    """Count the wait of someone who stands there, and press the button."""
    if person.granted or not person.at_kerb or not _makes_for_kerb(person):
        return
    signal = world.crosswalks[world.kerbs[person.kerb].crosswalk].signal
    if signal != NONE and world.aspects[signal] != Aspect.WALK:
        world.detector_calls[signal] = world.run[0].tick
    if asks_to_cross(person):
        person.waited += world.run[0].dt
    else:
        person.kerb_wait += world.run[0].dt


@kernel
def has_work_at_kerb(world: World, person: Record) -> bool:
    """Whether `settle_person` could change anything, as things stand before anyone is settled."""
    if person.granted or asks_to_cross(person):
        return True
    if _makes_for_kerb(person):
        is_seen = nears_kerb_on_walk(person) or steps_up_to_zebra(world, person)
        return person.spot == NONE or _can_move_up(world, person) or is_seen
    if person.spot != NONE or _finds_kerb_full(person):
        return True
    return _looks_round(person) and (
        has_goal(person) or (person.kerb != NONE and is_closed(world, person.kerb))
    )


@kernel
def settle_person(world: World, person: Record) -> None:
    if _looks_round(person) and has_goal(person) and person.spot == NONE and not person.granted:
        face_the_way(world, person)  # again, in case it was jostled past or backed off
    if person.kerb != NONE and not person.on_road:
        _settle_at_kerb(world, person)


@kernel
def _makes_for_kerb(person: Record) -> bool:
    aim = person.machine.behaviour.makes_for
    return aim == Landmark.CROSSWALK or (aim == Landmark.FAR_SIDE and person.spot != NONE)


@kernel
def asks_to_cross(person: Record) -> bool:
    """One whose state crosses asks too, unless their grant has only just lapsed."""
    behaviour, had_grant = person.machine.behaviour, holds(person.machine, Percept.MAY_CROSS)
    return behaviour.asks or (behaviour.makes_for == Landmark.FAR_SIDE and not had_grant)


@kernel
def nears_kerb_on_walk(person: Record) -> bool:
    shows_walk = holds(person.machine, Percept.WALK_SIGNAL)
    return shows_walk and person.spot != NONE and _makes_for_kerb(person)


@kernel
def steps_up_to_zebra(world: World, person: Record) -> bool:
    """Whether a driver can tell that they mean to cross there."""
    is_going = holds(person.machine, Percept.AT_ZEBRA) and person.spot != NONE
    return is_going and _makes_for_kerb(person) and abs(to_kerb(world, person)) < STEPPING_UP_M


@kernel
def _finds_kerb_full(person: Record) -> bool:
    return holds(person.machine, Percept.KERB_FULL)


@kernel
def _looks_round(person: Record) -> bool:
    """Whether a person takes a look in this tick, as they do now and then while walking."""
    behaviour = person.machine.behaviour
    is_walking = behaviour.makes_for == Landmark.ROUTE and behaviour.halt == Halt.NONE
    return is_walking and behaviour.act != Act.TURN_BACK and person.machine.ticks % 10 == 0


@kernel
def _settle_at_kerb(world: World, person: Record) -> None:
    behaviour = person.machine.behaviour
    if person.granted:
        is_safe = from_kerb(world.kerbs[person.kerb], person.box)[0] < 0.05 - KERB_MARGIN_M
        # Someone hemmed in at the back must not keep the crosswalk from the traffic.
        is_fresh = (world.run[0].tick - 1 - person.granted_at) * world.run[0].dt < STEP_OFF_S
        is_going = behaviour.makes_for == Landmark.FAR_SIDE and is_fresh
        person.granted = behaviour.asks or is_going or not is_safe
    elif _makes_for_kerb(person):
        is_near = (
            makes_for(world, person, Connection.CROSSWALK) and abs(to_kerb(world, person)) < 10
        )
        if person.spot == NONE and is_near:
            take_spot(world, person)
        if _can_move_up(world, person):
            world.taken_spots[person.kerb] ^= 1 << person.spot | 1 << _spot_ahead(person)
            person.spot = _spot_ahead(person)
    elif person.on_island:  # there is no other way off it
        return
    elif person.spot != NONE:  # gave up on this crossing
        leave_spot(world, person)
        if person.goal == NONE or person.task.sidewalk != NONE:
            choose_kerb(world, person, person.kerb)
    elif _finds_kerb_full(person):
        person.kerb_wait += world.run[0].dt
    elif _looks_round(person) and is_closed(world, person.kerb):
        choose_kerb(world, person, person.kerb)


@kernel
def _spot_ahead(person: Record) -> int:
    return person.spot - len(SPOT_LINES_M)


@kernel
def _can_move_up(world: World, person: Record) -> bool:
    ahead = _spot_ahead(person)
    return person.at_kerb and ahead >= 0 and not world.taken_spots[person.kerb] >> ahead & 1
