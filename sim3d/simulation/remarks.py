"""What `explain` adds to an agent's reason: where it is bound, and what it allows for."""

import math
from collections.abc import Iterator

from sim3d.compiling import NONE, Record
from sim3d.engine.state import Incident, World
from sim3d.network import Network


def about_vehicle(world: World, network: Network, vehicle: Record) -> Iterator[str]:
    if vehicle["line"] != NONE:
        line, service = network.layout.bus_lines[vehicle["line"]], vehicle["service"]
        calls_made = service["call"] - world.lines["first_call"][vehicle["line"]]
        is_done = calls_made >= len(line.stops)
        bound = "out of service" if is_done else f"for {_stop(world, network, service['call'])}"
        yield f"line {line.title or line.name}, {bound}, with {service['passengers']} on board"
    if vehicle["incident"] != Incident.NONE:
        yield f"{math.ceil(vehicle['incident_left'])} s to go"
        return
    if vehicle["knows_wet"]:
        yield "slower and farther back on the wet road"
    if vehicle["known_quality"] < 1:
        yield f"slower on a worn road, of quality {vehicle['known_quality']:.0%}"


def about_person(world: World, network: Network, person: Record) -> Iterator[str]:
    if person["bus"] != NONE:
        bus = world.vehicles["id"][person["bus"]]
        yield f"on bus {bus} to {_stop(world, network, person['last_call'])}"
    elif person["takes_bus"]:
        start, end = (_stop(world, network, person[call]) for call in ("call", "last_call"))
        yield f"taking the bus from {start} to {end}"
    elif person["door"] != NONE:
        x, y = network.layout.doors[person["door"]].at
        yield f"bound for the door at ({x:z.0f}, {y:z.0f})"
    if person["companion"] != NONE:
        yield f"with pedestrian {world.people['id'][person['companion']]}"
    if person["is_slow"]:
        yield "a slow walker"


def _stop(world: World, network: Network, call: int) -> str:
    stop = network.layout.bus_stops[world.stop_calls["stop"][call]]
    return stop.title or stop.name
