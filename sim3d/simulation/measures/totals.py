"""A run's totals. `docs/measures.md` defines each figure."""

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
        "mean_vehicles": mean(
            run["vehicle_ticks"], ticks, run["vehicle_count"] - run["parked_count"]
        ),
        "mean_pedestrians": mean(run["person_ticks"], ticks, run["person_count"]),
        "vehicles_arrived": int(vehicles),
        "vehicles_left": run["trips_done"],
        "vehicles_waiting": int(held_back + waiting[~is_people].sum()),
        "pedestrians_arrived": int(residents + never_placed + states["arrived"][is_people].sum()),
        "pedestrians_left": run["people_left"],
        "pedestrians_waiting": int(never_placed + waiting[is_people].sum()),
        "gate_wait": mean(run["held_back_time"] + waited[~is_people].sum(), vehicles, 0.0),
        "vehicle_km": run["vehicle_distance"] / 1000,
        "pedestrian_km": run["person_distance"] / 1000,
        "mean_vehicle_speed": mean(run["vehicle_distance"], seconds, 0.0),
        "diversions": run["diversions"],
        "collisions": run["collisions"],
        "emergency_stops": run["emergency_stops"],
    }


def city_life(world: World) -> Figures:
    """Errands, the kerbside, buses, weather, incidents and wear."""
    run, weather = _counters(world), world.weather[0]
    vehicles = vehicle_slots(world)
    buses = vehicles[(vehicles["id"] != NONE) & (vehicles["line"] != NONE)]
    return {
        "errands_done": run["errands_done"],
        "sittings": run["sittings"],
        "parked": run["parked_count"],
        "parkings": run["parkings"],
        "deliveries": run["deliveries"],
        "pairs": run["pairs"],
        "slow_pedestrians": run["slow_people"],
        "bus_boardings": run["boardings"],
        "bus_alightings": run["alightings"],
        "bus_passengers": int(buses["service"]["passengers"].sum()),
        "bus_wait": mean(run["bus_wait"], run["boardings"], None),
        "bus_given_up": run["buses_given_up"],
        "bus_stops_served": run["stops_served"],
        "bus_stops_missed": run["stops_missed"],
        "rain_spells": int(weather["spells"]),
        "rain_seconds": round(int(weather["rain_ticks"]) * run["dt"], 9),
        "breakdowns": run["breakdowns"],
        "accidents": run["accidents"],
        "passes": run["passes"],
        "road_quality": float(world.qualities.mean()),
        "repairs": run["repairs"],
    }


def _counters(world: World) -> Figures:
    return {name: world.run[name][0].tolist() for name in world.run.dtype.names}


def mean(total: float, count: float, otherwise: float | None) -> float | None:
    return float(total / count) if count > 1e-6 else otherwise
