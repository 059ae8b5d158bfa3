"""Says why an agent does what it does, where it is bound, and what it allows for."""

import math
from collections.abc import Iterator

from sim3d.engine.core.codes import Cause, Incident
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record
from sim3d.machines.compiler import CompiledCharts
from sim3d.machines.terms.behaviour import Target
from sim3d.network import Network
from sim3d.simulation.agents import is_parked, vehicle_slots
from sim3d.simulation.inspection.hindrances import hindrance_of
from sim3d.simulation.observer import EMERGENCY_SHOWN_S, KIND_NAMES

CONDITIONS = ("", "broken-down ", "crashed ")  # by Incident
DRIVERS = ("", "its driver is getting out", "its driver is away", "its driver is coming back")
CAUSES = {
    Cause.FOLLOWING: "keeping behind {}",
    Cause.IN_THE_WAY: "{} is in the way",
    Cause.EXIT_FULL: "no room beyond the junction, behind {}",
    Cause.LOOP_FULL: "the lane beyond leads round a ring of queues, which needs room to turn",
    Cause.EXIT_OBSTRUCTED: "{} obstructs the way through the junction",
    Cause.PERSON_CROSSING: "giving way to {} on the crosswalk",
    Cause.PERSON_WAITING: "giving way to {} at the kerb",
    Cause.PERSON_ON_SIDEWALK: "giving way to {} on the sidewalk",
    Cause.JUNCTION_IN_USE: "letting {} clear the junction",
    Cause.HAS_PRIORITY: "giving way to {}, which has priority",
    Cause.CROSSWALK_IN_USE: "letting {} pass the crosswalk",
    Cause.TRAFFIC_TOO_NEAR: "letting {} pass",
    Cause.NO_GAP: "waiting for a gap to pull out into",
    Cause.REFUGE_FULL: "the refuge has no room for anyone else",
    Cause.LOOKING: "taking a look before it goes",
    Cause.MERGING: "merging behind {}",
    Cause.ROAD_CLOSED: "the road beyond is closed",
    Cause.LETTING_IN: "making room for {}",
    Cause.LANE_TAKEN: "its turn needs the next lane, which {} leaves no room in",
}


def explanation(world: World, network: Network, charts: CompiledCharts, agent: Record) -> str:
    machine = agent["machine"]
    is_person, state, run = agent.dtype == world.people.dtype, machine["state"], world.run[0]
    at_first = "on the way" if is_person or not agent["is_off_lane"] else "here since the start"
    why = at_first if machine["rule"] == NONE else charts.transitions[machine["rule"]].reason
    is_interrupted = charts.states["interrupts"][state] and machine["routine"] != NONE
    has_own_aim = not is_interrupted or charts.states["behaviour"]["target"][state] != NONE
    is_routine_task = machine["behaviour"]["target"] != NONE and not has_own_aim
    behaviour = charts.behaviour_names[
        machine["routine"] if is_routine_task and machine["hindrance"] else state
    ]
    remarks = [hindrance_of(agent, behaviour, is_person)]
    if machine["cause"] != Cause.NONE:
        why = CAUSES[Cause(machine["cause"])].format(_name(world, machine["blocked_by"]))
    if (run["tick"] - agent["overruled_at"]) * run["dt"] < EMERGENCY_SHOWN_S:
        why = f"an emergency stop, {why}"
    remarks += _about_task(world, agent)
    remarks += (_about_person if is_person else _about_vehicle)(world, network, agent)
    return "; ".join(filter(None, [f"{charts.state_names[state]}: {why}", *remarks]))


def _about_task(world: World, agent: Record) -> Iterator[str]:
    task = agent["task"]
    if task["target"] == NONE or world.targets["kind"][task["target"]] == Target.HERE:
        return
    if task["agent"] != NONE:
        yield f"its target is {_name(world, task['agent'])}"
    elif task["is_found"]:
        what = "the bench at " if world.targets["kind"][task["target"]] == Target.SEAT else ""
        yield f"its target is {what}({task['x']:z.0f}, {task['y'] * world.run['hand'][0]:z.0f})"


def _name(world: World, wanted: int) -> str:
    run, vehicles = world.run[0], vehicle_slots(world)
    if wanted != NONE:
        for row in vehicles[vehicles["id"] == wanted]:
            return f"{CONDITIONS[row['incident']]}{KIND_NAMES[row['kind']]} {wanted}"
        if wanted in world.people["id"]:
            return f"pedestrian {wanted}"
        if wanted in world.obstacles["id"][: run["obstacle_count"]]:
            return f"obstacle {wanted}"
    return "other traffic"


def _about_vehicle(world: World, network: Network, vehicle: Record) -> Iterator[str]:
    if vehicle["line"] != NONE:
        line, service = network.layout.bus_lines[vehicle["line"]], vehicle["service"]
        calls_made = service["call"] - world.lines["first_call"][vehicle["line"]]
        is_done = calls_made >= len(line.stops)
        bound = "out of service" if is_done else f"for {_stop(world, network, service['call'])}"
        yield f"line {line.title or line.name}, {bound}, with {service['passengers']} on board"
    if vehicle["incident"] != Incident.NONE:
        yield f"{math.ceil(vehicle['incident_left'])} s to go"
        return
    is_in_bay = is_parked(vehicle) and vehicle["out_of_bay"] == 0
    left_s = (vehicle["stay_until"] - world.run["tick"][0]) * world.run["dt"][0]
    if left_s > 0 and (is_in_bay or vehicle["delivery"] != NONE):
        yield f"{math.ceil(left_s)} s to go"
    if is_in_bay:
        yield DRIVERS[vehicle["driver"]]
        return
    if vehicle["driveway"] != NONE:
        rank = world.gates["is_driveway"][: vehicle["driveway"]].sum()
        yield f"bound for the driveway {network.layout.driveways[rank].name}"
    if vehicle["adapted_to_wet"]:
        yield "slower and farther back on the wet road"
    if vehicle["adapted_quality"] < 1:
        yield f"slower on a worn road, of quality {vehicle['adapted_quality']:.0%}"


def _about_person(world: World, network: Network, person: Record) -> Iterator[str]:
    if person["vehicle"] != NONE and world.vehicles["line"][person["vehicle"]] == NONE:
        yield f"in {_name(world, world.vehicles['id'][person['vehicle']])}"
    elif person["vehicle"] != NONE:
        bus = world.vehicles["id"][person["vehicle"]]
        yield f"on bus {bus} to {_stop(world, network, person['last_call'])}"
    elif person["takes_bus"]:
        start, end = (_stop(world, network, person[call]) for call in ("call", "last_call"))
        yield f"taking the bus from {start} to {end}"
    elif person["door"] != NONE and person["task"]["sidewalk"] == NONE:
        x, y = network.layout.doors[person["door"]].at
        yield f"bound for the door at ({x:z.0f}, {y:z.0f})"
    if person["on_island"]:
        yield "on the refuge"
    if person["companion"] != NONE:
        yield f"with pedestrian {world.people['id'][person['companion']]}"
    if person["is_slow"]:
        yield "a slow walker"


def _stop(world: World, network: Network, call: int) -> str:
    stop = network.layout.bus_stops[world.stop_calls["stop"][call]]
    return stop.title or stop.name
