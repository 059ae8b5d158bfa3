"""The steady population of vehicles, with its parking and deliveries.

SUMO cannot replace a vehicle that leaves. So each gets a route that outlasts the run, and turns
round at the gates.
"""

from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from sim3d.exporters.sumo.demand import Demand
from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.driving import Route
from sim3d.jit import Record
from sim3d.network.tables.demand import population_shares
from sim3d.network.vehicle_kinds import CAR, SUV, TRUCK, VEHICLE_KINDS

IN_TRAFFIC = 2.5  # a guess at a drive's time, over its time on empty streets


class Stay(NamedTuple):
    lane: int
    along_m: float
    seconds: float
    is_parked: bool  # or else it stands in the lane


class Driver(NamedTuple):
    kind: int
    route: Route
    stays: dict[int, Stay]  # by the step of the route


def add_population(demand: Demand) -> None:
    drivers = [*_parked(demand), *_driving(demand)]
    _plan_stays(demand, drivers)
    for number, (kind, route, stays) in enumerate(drivers):
        edges, start = demand.driving[kind].edges(route), "stop" if 0 in stays else "random_free"
        first = demand.chance.choice(demand.net.streets.edges_of[route[0]])
        if 0 in stays:
            first = demand.net.place_on(*stays[0][:2]).edge
        values = {"type": VEHICLE_KINDS[kind].name, "departPos": start, "departLane": "best"}
        vehicle = demand.depart(0, "vehicle", id=f"population.{number}", **values)
        add(vehicle, "route", edges=edges[edges.index(first.name) :])
        for _, stay in sorted(stays.items()):
            edge, along_m = demand.net.place_on(stay.lane, stay.along_m)
            time = {"duration": round(stay.seconds, 1), "parking": stay.is_parked}
            add(vehicle, "stop", edge=edge.name, endPos=along_m, **time)


def _route_from(demand: Demand, kind: int, way: int) -> Route:
    driving, population = demand.driving[kind], demand.level.population
    if not population.vehicles:
        return driving.spread(way, (), 1)[0][0]
    go = driving.tour if population.routing == "trips" else driving.wander
    return go(way, demand.seconds)


def _driving(demand: Demand) -> list[Driver]:
    drivers, ways, chance = [], demand.tables.ways, demand.chance
    shares = population_shares(demand.level, demand.tables)
    kinds = chance.choices(range(len(shares)), shares, k=demand.level.population.vehicles)
    for kind in sorted(set(kinds)):
        driving = demand.driving[kind]
        starts = sorted(driving.circuit or driving.open_ways)
        room = (ways["length"] * ways["lane_count"] * ways["popularity"])[starts] + 1e-9
        for way in chance.choices(starts, room.tolist(), k=kinds.count(kind)):
            drivers.append(Driver(kind, _route_from(demand, kind, way), {}))
        if not driving.circuit:
            demand.lost["The replacements of vehicles that cannot turn round"] += kinds.count(kind)
    chance.shuffle(drivers)
    return drivers


def _parked(demand: Demand) -> list[Driver]:
    drivers, tables = [], demand.tables
    for use in tables.kerb_uses:
        way = int(tables.lanes["way"][use["lane"]])
        for berth in tables.berths[use["first_berth"] :][: use["berth_count"]]:
            is_taken = demand.chance.random() < demand.level.population.parked
            if is_taken and way in demand.driving[CAR].open_ways:
                stays = {0: _parking(demand, use, berth)}
                drivers.append(Driver(CAR, _route_from(demand, CAR, way), stays))
    return drivers


def _parking(demand: Demand, use: Record, berth: Record) -> Stay:
    seconds = max(demand.chance.expovariate(1 / use["stay"]), 1.0)
    return Stay(int(berth["lane"]), float(berth["along"]), float(seconds), is_parked=True)


def _plan_stays(demand: Demand, drivers: list[Driver]) -> None:
    """At each kerb's rate, among those who are likely to come by before the end."""
    tables, chance = demand.tables, demand.chance
    passers = defaultdict[tuple[int, bool], list[tuple[Driver, int]]](list)
    for driver in drivers if len(tables.kerb_uses) else ():
        if driver.kind in (CAR, SUV, TRUCK):
            times_s = (IN_TRAFFIC * demand.driving[CAR].times_s[way] for way in driver.route)
            left_s = demand.seconds - sum(stay.seconds for stay in driver.stays.values())
            for step, (way, at_s) in enumerate(zip(driver.route, accumulate(times_s), strict=True)):
                if way != driver.route[0] and at_s < left_s:
                    passers[way, driver.kind == TRUCK].append((driver, step))
    for use in tables.kerb_uses:
        lane, is_delivery = tables.lanes[use["lane"]], not use["berth_count"]
        found = passers[int(lane["way"]), is_delivery]
        count = int(use["rate"] * demand.seconds + chance.random())
        for driver, step in chance.sample(found, min(count, len(found))):
            if is_delivery:
                along_m = float(lane["path"]["length"]) / 2
                stay = Stay(int(use["lane"]), along_m, float(use["stay"]), is_parked=False)
            else:
                berth = use["first_berth"] + chance.randrange(use["berth_count"])
                stay = _parking(demand, use, tables.berths[berth])
            driver.stays[step] = stay
