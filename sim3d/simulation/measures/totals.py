"""A run's totals. `docs/reference/measures.md` defines each figure."""

from typing import Any

from sim3d.engine.core.world import World
from sim3d.jit import NONE
from sim3d.simulation.agents import vehicle_slots

Figures = dict[str, Any]


def totals(world: World) -> Figures:
    """Who was on the street, and how far they went."""
    run = _counters(world)
    ticks, seconds = run["tick"], run["vehicle_ticks"] * run["dt"]
    states, is_people = world.stream_states, world.streams["is_people"]
    waiting = states["arrived"] - states["entered"]
    waited = states["gate_time"] + states["waiting_time"]
    held_back = max(run["wanted_vehicles"] - run["resident_count"], 0)
    never_placed, residents = run["unplaced_people"], run["people_made"] + run["people_come_out"]
    vehicles = (
        run["vehicles_made"]
        + run["parked_at_start"]
        + held_back
        + states["arrived"][~is_people].sum()
    )
    return {
        #: on the street, averaged over the ticks, without parked cars
        "mean_vehicles": mean(
            run["vehicle_ticks"], ticks, run["vehicle_count"] - run["parked_count"]
        ),
        #: on the street, averaged over the ticks
        "mean_pedestrians": mean(run["person_ticks"], ticks, run["person_count"]),
        "vehicles_arrived": int(vehicles),  # all that were on the street or waited to enter it
        "vehicles_left": run["trips_done"],  # those that have left, or were removed
        #: those still waiting to enter at the end
        "vehicles_waiting": int(held_back + waiting[~is_people].sum()),
        #: all who came: the sum of those on the street, on a bus, waiting and left
        "pedestrians_arrived": int(residents + never_placed + states["arrived"][is_people].sum()),
        #: those who left by a gate or a door, or were removed
        "pedestrians_left": run["people_left"],
        #: those still waiting to enter at the end
        "pedestrians_waiting": int(never_placed + waiting[is_people].sum()),
        #: the mean wait to enter, over all vehicles that arrived; 0 with none
        "gate_wait": mean(run["held_back_time"] + waited[~is_people].sum(), vehicles, 0.0),
        "vehicle_km": run["vehicle_distance"] / 1000,  # the distance driven, in all
        "pedestrian_km": run["person_distance"] / 1000,  # the distance walked, in all
        #: distance over time on the street, in m/s, with stops but without time parked
        "mean_vehicle_speed": mean(run["vehicle_distance"], seconds, 0.0),
        #: times that a driver with a destination, turn shares or a line took another turn, because
        #: the exit stayed full or obstructed, or the lane could not be reached
        "diversions": run["diversions"],
        #: times that a vehicle came to overlap another body; a moving one is checked at every tick,
        #: and a standing one every second
        "collisions": run["collisions"],
        #: times that the engine overruled a chart; those of one agent within 2 s count once
        "emergency_stops": run["emergency_stops"],
    }


def city_life(world: World) -> Figures:
    """Errands, the kerbside, buses, weather, incidents and wear."""
    run, weather = _counters(world), world.weather[0]
    vehicles = vehicle_slots(world)
    buses = vehicles[(vehicles["id"] != NONE) & (vehicles["line"] != NONE)]
    return {
        "errands_done": run["errands_done"],  # people who reached their door
        "sittings": run["sittings"],  # times that someone sat down on a bench
        "parked": run["parked_count"],  # vehicles in parking bays at the end
        "parkings": run["parkings"],  # times that a driver parked
        "deliveries": run["deliveries"],  # those that vans finished
        "pairs": run["pairs"],  # pairs of people that set out
        "slow_pedestrians": run["slow_people"],  # slow walkers who set out
        "bus_boardings": run["boardings"],  # people who got on
        "bus_alightings": run["alightings"],  # people who got off
        #: the number on board at the end
        "bus_passengers": int(buses["service"]["passengers"].sum()),
        #: the mean time at the stop, of those who boarded
        "bus_wait": mean(run["bus_wait"], run["boardings"], None),
        #: people who walked because the stop was full or the bus overdue
        "bus_given_up": run["buses_given_up"],
        "bus_stops_served": run["stops_served"],  # calls made
        "bus_stops_missed": run["stops_missed"],  # calls missed
        "rain_spells": int(weather["spells"]),  # how often it began to rain
        #: how long it rained, in all
        "rain_seconds": round(int(weather["rain_ticks"]) * run["dt"], 9),
        "breakdowns": run["breakdowns"],  # by chance or by command
        "accidents": run["accidents"],  # by chance or by command
        "passes": run["passes"],  # times that a driver went round a disabled vehicle or an obstacle
        "road_quality": float(world.qualities.mean()),  # the mean over the roads, at the end
        "repairs": run["repairs"],  # roads brought back to a quality of 1
    }


def _counters(world: World) -> Figures:
    return {name: world.run[name][0].tolist() for name in world.run.dtype.names}


def mean(total: float, count: float, otherwise: float | None) -> float | None:
    return float(total / count) if count > 1e-6 else otherwise
