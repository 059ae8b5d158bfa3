"""Puts agents on the street from Python: the whole population at the start, or one by one."""

import math

import numpy as np

from sim3d.engine import commands
from sim3d.engine.commands import Newcomer
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.steering import CONTACT_M
from sim3d.engine.vehicles.braking import FIRM_MPS2, LINE_GAP_M, QUEUE_GAP_M, STORAGE_GAP_M
from sim3d.geometry.footprints import last_overlapping
from sim3d.geometry.index import ABSENT, STOREY_M
from sim3d.jit import NONE, Table
from sim3d.machines.terms.behaviour import Act
from sim3d.machines.terms.rows import VEHICLE_ROLE
from sim3d.network.tables.rows import KINDS
from sim3d.network.vehicle_kinds import BICYCLE, CAR, CARS, SUV

PERSON_SPACING_M = 1.2  # along a sidewalk, at the start
SIDEWALK_END_M, FOOTPATH_END_M = 1.0, 3.0
PARKED_SUVS = 0.3
LANES_WEIGHED = 256


def populate(world: World, vehicles: int, pedestrians: int, parked_share: float) -> None:
    """Spread a population over the streets, as far as it fits."""
    random = np.random.default_rng(int(world.run["seed"][0]))
    for_vehicles, for_people, for_bays = random.spawn(3)
    _spread_vehicles(world, vehicles, for_vehicles)
    _park_cars(world, parked_share, for_bays)
    spread_people(world, pedestrians, for_people)


def _spread_vehicles(world: World, count: int, random: np.random.Generator) -> None:
    free = (world.lanes["path"]["length"] - LINE_GAP_M - world.lanes["box"]) * (
        world.lanes["opens_at"] == 0
    )
    queues: list[list[tuple[int, int]]] = [[] for _ in free]
    stored, homes = [0.0, 0.0], [_home_lanes(world, kind) for kind in range(KINDS)]
    homes = [is_home * world.ways["popularity"][world.lanes["way"]] for is_home in homes]
    storage = world.run["storage"][0], world.run["cycle_storage"][0]
    for key in range(count):
        role, kind = commands.cast_vehicle(world, key)
        space = world.kinds["length"][kind] + STORAGE_GAP_M
        lane = _lane_with_room(free, homes[kind], space, random)
        if stored[int(kind == BICYCLE)] > storage[int(kind == BICYCLE)] or lane == NONE:
            break
        queues[lane].append((role, kind))
        world.role_counts[role] += 1
        free[lane] -= space
        stored[int(kind == BICYCLE)] += space
    world.role_counts[:] = 0  # each is counted again as it is added
    for lane, queue in enumerate(queues):
        nose = world.lanes["path"]["length"][lane] - LINE_GAP_M - float(world.lanes["box"][lane])
        slacks = np.sort(random.random(len(queue))) * free[lane]
        for (role, kind), slack in zip(queue, slacks, strict=True):
            commands.add_vehicle(world, Newcomer(kind, lane, nose - slack, role=role))
            nose -= world.kinds["length"][kind] + STORAGE_GAP_M


def _home_lanes(world: World, kind: int) -> Table:
    """Whether a kind would start in each lane: in its own, on a road that has one."""
    lanes, is_open = world.lanes, world.lane_access >> kind & 1 == 1
    is_own = is_open & lanes["is_reserved"]
    return np.where(np.isin(lanes["way"], lanes["way"][is_own]), is_own, is_open)


def _park_cars(world: World, share: float, random: np.random.Generator) -> None:
    """None, if the vehicles' chart has no state in which to be parked."""
    is_own = world.states["role"] == VEHICLE_ROLE
    states = np.flatnonzero(is_own & (world.states["behaviour"]["act"] == Act.PARK))
    access = world.lane_access[world.berths["lane"]] * (world.berths["use"] != NONE)
    bays = np.flatnonzero(access & CARS) if len(states) else np.zeros(0, int)
    for bay in np.sort(random.permutation(bays)[: round(share * len(bays))]).tolist():
        kind = SUV if access[bay] & CARS == CARS and random.random() < PARKED_SUVS else CAR
        commands.add_vehicle(world, Newcomer(kind, NONE, 0.0, berth=bay, parked=int(states[0])))


def _lane_with_room(free: Table, appeal: Table, space: float, random: np.random.Generator) -> int:
    """Drawn by free length and appeal; from a sample, where weighing all would be slow."""
    for count in (LANES_WEIGHED, len(free)):
        lanes = (
            random.integers(len(free), size=count) if count < len(free) else np.arange(len(free))
        )
        weights = np.cumsum(np.where(free[lanes] >= space, free[lanes] * appeal[lanes], 0.0))
        if weights[-1] > 0:
            return int(lanes[weights.searchsorted(random.random() * weights[-1], side="right")])
    return NONE


def spread_people(world: World, count: int, random: np.random.Generator) -> None:
    """Add to the population. Those who do not fit are counted as waiting."""
    run = world.run[0]
    run["awaiting"], run["unplaced_people"] = NONE, count
    ends = np.array([SIDEWALK_END_M, FOOTPATH_END_M, math.inf])[world.sidewalks["sort"]]
    usable = np.maximum(world.sidewalks["path"]["length"] - 2 * ends, 0.0)
    usable[world.sidewalks["is_remote"]] = 0.0
    places = (usable // PERSON_SPACING_M).astype(int)
    firsts = np.cumsum(places) - places
    for place in random.permutation(places.sum()):
        if run["unplaced_people"] == 0:
            break
        if run["awaiting"] == NONE:  # a companion starts abreast of the last
            sidewalk = int(np.searchsorted(firsts, place, side="right")) - 1
            along = ends[sidewalk] + (place - firsts[sidewalk]) * PERSON_SPACING_M
            spot = sidewalk, float(along), float(random.choice([-1, 1])), math.nan
        run["unplaced_people"] -= commands.add_resident(world, spot)
    run["awaiting"] = NONE
    commands.refresh(world)


def place_vehicle(world: World, newcomer: Newcomer) -> int:
    """Add one vehicle and return its id, or raise a ValueError that says why it does not fit."""
    if world.run["vehicle_count"] == world.run["capacity"]:
        raise ValueError(f"this simulation has room for {world.run['capacity'][0]} vehicles")
    kind, lane, along, *_ = newcomer
    tail = along - world.kinds["length"][kind]
    slots, slot = [], world.lane_queues["first"][lane]
    while slot != NONE:
        slots.append(slot)
        slot = world.lane_links["behind"][slot]
    others = world.vehicles[slots]
    behind = others[others["along"] <= along]
    stops_at = behind["along"] + QUEUE_GAP_M + behind["speed"] ** 2 / (2 * FIRM_MPS2)
    if (stops_at > tail).any() or behind["granted"].any() or world.reserved_length[lane] > 1e-6:
        raise ValueError("no room there: a vehicle behind is too close, or already on its way")
    slot = commands.add_vehicle(world, newcomer)
    if slot == NONE:
        raise ValueError("no room there: something is too close ahead")
    commands.refresh(world)
    return int(world.vehicles["id"][slot])


def place_person(
    world: World, place: tuple[int, float, float, float], kerb: int, door: int, role: int
) -> int:
    """Add one person and return their id, or raise a ValueError that says why they do not fit."""
    if world.run["person_count"] + world.run["rider_count"] == len(world.people):
        raise ValueError(f"this simulation has room for {len(world.people)} pedestrians")
    taken_before = world.taken_spots.copy()
    slot = commands.draft_person(world, place, kerb, role)
    space = world.people["box"][slot : slot + 1].copy()
    space["half_length"] = space["half_width"] = CONTACT_M - space["half_length"]
    layers = [world.bodies[first:][:count] for first, count, *_ in world.layers.tolist()]
    bodies = np.concatenate([each["box"][each["type"] != ABSENT] for each in layers])
    if last_overlapping(bodies[abs(bodies["z"] - space["z"]) < STOREY_M], space) >= 0:
        world.taken_spots[:] = taken_before
        raise ValueError("no room there: someone or something is in the way")
    if not commands.admit_person(world, slot, door):
        raise ValueError("no sidewalk leads from there to that door")
    commands.refresh(world)
    return int(world.people["id"][slot])


def hold_vehicles(world: World, count: int) -> None:
    world.run["wanted_vehicles"] = count
    surplus = max(int(world.run["resident_count"][0]) - count, 0)
    slots = _newest_residents(world.vehicles[: world.run["vehicle_slots"][0]])
    for slot in [slot for slot in slots if not world.vehicles["is_off_lane"][slot]][:surplus]:
        commands.remove(world, slot, False)


def hold_people(world: World, count: int) -> None:
    run = world.run[0]
    residents = people_held(world)
    run["people_indoors"] = 0
    for slot in residents[: max(len(residents) - count, 0)]:
        commands.remove(world, slot, True)
    commands.reindex(world)
    random = np.random.default_rng([int(run["seed"]), int(run["next_id"])])
    room = len(world.people) - run["person_count"] - run["rider_count"]
    spread_people(world, min(max(count - len(residents), 0), room), random)


def people_held(world: World) -> list[int]:
    """The slots of those of the population who are on the street, newest first."""
    return [
        slot for slot in _newest_residents(world.people) if world.people["vehicle"][slot] == NONE
    ]


def _newest_residents(agents: Table) -> list[int]:
    slots = np.flatnonzero((agents["id"] != NONE) & (agents["stream"] == NONE))
    return sorted(slots.tolist(), key=lambda slot: -agents["id"][slot])
