"""Logs the ground that vehicles and people cover inside junctions. It changes nothing in a run."""

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.measures.tallies import is_exempt_from_delay
from sim3d.jit import NONE, Record, Table, entry_point, kernel, record_type
from sim3d.jit.table_set import TableSet

TRACK_TALLY = record_type(vehicles=int, people=int, rider_delay=float)


class Tracks(TableSet):
    tally: Table  # one row: how much of each log is used
    vehicles: Table  # footsteps, whose place is a movement
    people: Table  # footsteps, whose place is a crosswalk


@entry_point
def note_tracks(world: World, tracks: Tracks) -> bool:
    """Log this tick. Returns whether the next might not fit."""
    run, tally = world.run[0], tracks.tally[0]
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id == NONE:
            continue
        if vehicle.turn != NONE and to_line(world, vehicle) < 0:
            _note_vehicle(world, tracks, vehicle, vehicle.turn)
        if vehicle.clearing:
            _note_vehicle(world, tracks, vehicle, vehicle.last_turn)
        if vehicle.service.passengers > 0 and not is_exempt_from_delay(vehicle):
            lost = run.dt * (1 - vehicle.speed / max(vehicle.free_speed, vehicle.speed, 1.0))
            tally.rider_delay += vehicle.service.passengers * lost
    for slot in range(run.person_slots):
        person = world.people[slot]
        if person.id != NONE and person.on_road and person.kerb != NONE:
            step = tracks.people[tally.people]
            step.place, step.tick, step.id = world.kerbs[person.kerb].crosswalk, run.tick, person.id
            step.box, step.speed = person.box, person.speed
            tally.people += 1
    has_room = tally.vehicles + 2 * len(world.vehicles) <= len(tracks.vehicles)
    return not has_room or tally.people + len(world.people) > len(tracks.people)


@kernel
def _note_vehicle(world: World, tracks: Tracks, vehicle: Record, turn: int) -> None:
    step = tracks.vehicles[tracks.tally[0].vehicles]
    step.place, step.tick, step.id = world.turns[turn].movement, world.run[0].tick, vehicle.id
    step.box, step.speed = vehicle.box, vehicle.speed
    tracks.tally[0].vehicles += 1
