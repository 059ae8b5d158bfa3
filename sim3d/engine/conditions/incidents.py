"""Breakdowns and accidents: each metre driven runs a risk, and the vehicle stands for a time."""

from sim3d.engine.conditions.weather_and_wear import accident_rate, road_of
from sim3d.engine.core.codes import Incident
from sim3d.engine.core.rng import Purpose, exponential
from sim3d.engine.core.world import World
from sim3d.jit import Record, kernel, seldom
from sim3d.machines.terms.behaviour import Halt
from sim3d.network.vehicle_kinds import BICYCLE


@kernel
def draw_risks(world: World, vehicle: Record) -> None:
    vehicle.breakdown_in = exponential(
        world, vehicle.key, Purpose.BREAKDOWN, vehicle.incident_count
    )
    vehicle.accident_in = exponential(world, vehicle.key, Purpose.ACCIDENT, vehicle.incident_count)


@kernel
def run_risks(world: World, vehicle: Record, distance: float) -> None:
    if not world.lanes[vehicle.lane].has_risks or vehicle.incident != Incident.NONE:
        return
    if vehicle.kind == BICYCLE:  # the rates are of motor traffic
        return
    index = road_of(world, vehicle)
    vehicle.breakdown_in -= world.roads[index].breakdown_rate * distance
    vehicle.accident_in -= accident_rate(world, index) * distance


@kernel
def is_incident_due(vehicle: Record) -> bool:
    return vehicle.accident_in < 0 or vehicle.breakdown_in < 0


@seldom
def suffer_incident(world: World, vehicle: Record) -> None:
    road = world.roads[road_of(world, vehicle)]
    if vehicle.accident_in < 0:
        disable(world, vehicle, Incident.ACCIDENT.value, road.accident_time)
    else:
        disable(world, vehicle, Incident.BREAKDOWN.value, road.breakdown_time)


@kernel
def disable(world: World, vehicle: Record, incident: int, time: float) -> None:
    vehicle.incident, vehicle.incident_left = incident, time
    vehicle.incident_count += 1
    draw_risks(world, vehicle)
    world.run[0].breakdowns += incident == Incident.BREAKDOWN
    world.run[0].accidents += incident == Incident.ACCIDENT


@seldom
def wait_out(world: World, vehicle: Record) -> None:
    """Count down a disabled vehicle's time. It claims nothing at the junction meanwhile."""
    dt, machine = world.run[0].dt, vehicle.machine
    if vehicle.incident == Incident.NONE and not machine.has_acted:  # so its chart is the cause
        vehicle.breakdown_in = -1.0
        vehicle.accident_in = -1.0 if machine.behaviour.halt == Halt.FIRMLY else vehicle.accident_in
    machine.has_acted = True
    vehicle.incident_left -= dt
    vehicle.waited = vehicle.exit_wait = vehicle.exit_full_for = 0.0
    if not vehicle.granted:
        vehicle.stood_at_line = -dt  # a stop at a sign is for looking, so it must be made afresh
    if vehicle.incident_left < dt / 2:
        vehicle.incident = Incident.NONE.value
