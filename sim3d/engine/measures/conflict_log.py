"""Logs the ground that vehicles and people cover where they can meet. It changes no run."""

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.measures.tallies import is_exempt_from_delay
from sim3d.jit import NONE, Record, Table, entry_point, kernel, record_type
from sim3d.jit.table_set import TableSet

TRACK_TALLY = record_type(vehicles=int, people=int, trails=int, passages=int, rider_delay=float)


class Tracks(TableSet):
    tally: Table  # one row: how much of each log is used
    vehicles: Table  # footsteps, whose place is a movement
    people: Table  # footsteps, whose place is a crosswalk
    # Only where people may cross mid-block, the footsteps of all traffic and of those people.
    trails: Table
    passages: Table


@entry_point
def note_tracks(world: World, tracks: Tracks) -> bool:
    """Log this tick. Returns whether the next might not fit."""
    run, tally = world.run[0], tracks.tally[0]
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id == NONE:
            continue
        if vehicle.turn != NONE and to_line(world, vehicle) < 0:
            _note_turn(world, tracks, vehicle, vehicle.turn)
        if vehicle.clearing:
            _note_turn(world, tracks, vehicle, vehicle.last_turn)
        if vehicle.service.passengers > 0 and not is_exempt_from_delay(vehicle):
            lost = run.dt * (1 - vehicle.speed / max(vehicle.free_speed, vehicle.speed, 1.0))
            tally.rider_delay += vehicle.service.passengers * lost
    for slot in range(run.person_slots):
        person = world.people[slot]
        if person.id != NONE and person.on_road and person.kerb != NONE:
            _note(world, tracks.people[tally.people], person, world.kerbs[person.kerb].crosswalk)
            tally.people += 1
    has_room = tally.vehicles + 2 * len(world.vehicles) <= len(tracks.vehicles)
    if len(tracks.trails) > 0:
        has_room &= _note_mid_block(world, tracks)
    return not has_room or tally.people + len(world.people) > len(tracks.people)


@kernel
def _note_mid_block(world: World, tracks: Tracks) -> bool:
    """Someone may yet step out behind any vehicle. Returns whether the next tick will fit."""
    run, tally = world.run[0], tracks.tally[0]
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE and (vehicle.speed != 0 or not vehicle.is_off_lane):
            _note(world, tracks.trails[tally.trails], vehicle, 0)
            tally.trails += 1
    for slot in range(run.person_slots):
        person = world.people[slot]
        if person.id != NONE and person.on_road and person.kerb == NONE:
            _note(world, tracks.passages[tally.passages], person, 0)
            tally.passages += 1
    has_room = tally.trails + len(world.vehicles) <= len(tracks.trails)
    return has_room and tally.passages + len(world.people) <= len(tracks.passages)


@kernel
def _note_turn(world: World, tracks: Tracks, vehicle: Record, turn: int) -> None:
    _note(world, tracks.vehicles[tracks.tally[0].vehicles], vehicle, world.turns[turn].movement)
    tracks.tally[0].vehicles += 1


@kernel
def _note(world: World, step: Record, agent: Record, place: int) -> None:
    step.place, step.tick, step.id = place, world.run[0].tick, agent.id
    step.box, step.speed = agent.box, agent.speed
