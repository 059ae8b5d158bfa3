"""One tick, from signals to bookkeeping."""

from sim3d.compiling import NONE, entry_point, kernel
from sim3d.engine.bodies import count_collisions, index_bodies
from sim3d.engine.conditions import step_weather
from sim3d.engine.doorways import let_someone_out
from sim3d.engine.driving import drive
from sim3d.engine.entering import settle_vehicle
from sim3d.engine.gates import exchange_at_gates
from sim3d.engine.kerbs import settle_people
from sim3d.engine.lane_changing import settle_lane
from sim3d.engine.measuring import sample_queues
from sim3d.engine.minds import log_change, think
from sim3d.engine.obstacles import land_obstacles
from sim3d.engine.passing import settle_pass
from sim3d.engine.person_sensing import sense_person
from sim3d.engine.routing import refresh_routes
from sim3d.engine.signals import step_controller
from sim3d.engine.state import PEDESTRIAN, World
from sim3d.engine.vehicle_sensing import sense_vehicle
from sim3d.engine.walking import walk


@entry_point
def advance(world: World, ticks: int) -> int:
    """Run up to so many ticks, stopping early if the log might fill. Returns how many ran."""
    run = world.run[0]
    for done in range(ticks):
        most_changes = run.vehicle_slots + run.person_slots + len(world.signals)
        if run.change_count + most_changes > len(world.changes):
            return done
        run.tick += 1
        for index in range(len(world.controllers)):
            step_controller(world, index)
        step_weather(world)
        refresh_routes(world)

        # Sense, from the old state only; then step each machine.
        for slot in range(run.vehicle_slots):
            vehicle = world.vehicles[slot]
            if vehicle.id != NONE:
                sense_vehicle(world, slot)
                if think(world, vehicle.mind):
                    log_change(world, vehicle.id, vehicle.kind, vehicle.mind.rule)
        for slot in range(run.person_slots):
            person = world.people[slot]
            if person.id != NONE:
                sense_person(world, slot)
                if think(world, person.mind):
                    log_change(world, person.id, PEDESTRIAN, person.mind.rule)

        # Settle right of way and lane changes among those whose state asks, people first.
        settle_people(world)
        for slot in range(run.vehicle_slots):
            if world.vehicles[slot].id != NONE:
                settle_lane(world, slot)
                settle_pass(world, slot)
                settle_vehicle(world, slot)

        # Run the behaviours, and move.
        for slot in range(run.vehicle_slots):
            if world.vehicles[slot].id != NONE:
                drive(world, slot)
        for slot in range(run.person_slots):
            if world.people[slot].id != NONE:
                walk(world, slot)

        exchange_at_gates(world)
        let_someone_out(world)
        land_obstacles(world)
        index_bodies(world)
        _measure(world)
    return ticks


@kernel
def _measure(world: World) -> None:
    run = world.run[0]
    run.vehicle_ticks += run.vehicle_count
    run.person_ticks += run.person_count
    if run.tick % int(1 / run.dt) == 0:
        count_collisions(world)
        sample_queues(world)
