"""What a level has that its SUMO scenario has not, or has only roughly."""

from collections import Counter

from sim3d.exporters.sumo.signals import phases_of
from sim3d.level import Level
from sim3d.network import Network
from sim3d.network.tables.rows import Walkway


def omissions(level: Level, network: Network, lost: Counter[str]) -> list[str]:
    left_out = _of_streets(level, network) | _of_traffic(level, network) | lost
    notes = [f"Left out: {_lower(what)} ({count:,})." for what, count in left_out.items() if count]
    return notes + [note for note, count in _changes(level, network).items() if count]


def _lower(text: str) -> str:
    return text[0].lower() + text[1:]


def _of_streets(level: Level, network: Network) -> dict[str, int]:
    roads, junctions = level.roads.values(), level.junctions.values()
    walks = [walk for junction in network.survey.junctions for walk in junction.crosswalks]
    return {
        "Diagonal crosswalks": sum(walk.is_diagonal for walk in walks),
        "Islands on crosswalks": sum(not walk.is_last_stage for walk in walks),
        "Beacons": sum(walk.has_beacon and not walk.stage for walk in walks),
        "Humps and raised crossings": sum(bool(road.humps) for road in roads)
        + sum(walk.is_raised and not walk.stage for walk in walks),
        "Boxes for cyclists": sum(len(each.cycle_boxes) for each in junctions),
        "People's right to cross a shared street anywhere": sum(road.shared for road in roads),
        "Speed limits for one kind": sum(bool(road.speed_limits_kmh) for road in roads),
        "Capacities of buses": sum(
            "capacity" in each.model_fields_set for each in level.bus_lines.values()
        ),
        "Benches": len(network.survey.footways.benches),
    }


def _of_traffic(level: Level, network: Network) -> dict[str, int]:
    roads, drivers = network.tables.roads, [each.drivers for each in level.junctions.values()]
    gaps = level.drivers.model_dump(exclude_defaults=True).keys() - {
        "headway_s",
        "acceleration_mps2",
    }
    has_incidents = (roads["breakdown_rate"] > 0) | (roads["accident_rate"] > 0)
    return {
        "Settings for gaps and giving way, and junctions' own drivers": len(gaps)
        + sum(bool(each.model_dump(exclude_defaults=True)) for each in drivers)
        + bool(level.settings.stop_time_s),
        "Settings for rain": len(level.rain.model_dump(exclude_defaults=True)),
        "Roads' breakdowns and accidents": int(has_incidents.sum()),
        "Roads' quality and wear": int(((roads["quality"] < 1) | (roads["wear"] > 0)).sum()),
    }


def _changes(level: Level, network: Network) -> dict[str, object]:
    tables, population = network.tables, level.population
    controllers = tables.controllers
    is_free = controllers["is_actuated"] & ~controllers["is_coordinated"]
    rings = (phases_of(tables, each)["ring"].any() for each in controllers[is_free])
    all_signs = [
        [sign for leg, sign in junction.controls.items() if leg.lanes_in]
        for junction in network.survey.junctions
    ]
    return {
        "The population's vehicles turn round at the gates, on routes drawn beforehand.": (
            population.vehicles
        ),
        "The population's people walk on from place to place, singly, and never go indoors.": (
            population.pedestrians and (population.errands or population.pairs)
        ),
        "Only the population parks or delivers, and no driver gets out.": len(tables.kerb_uses),
        "Actuated signals skip no phase, and show WALK unasked.": is_free.any(),
        "The rings of an actuated signal move on together.": any(rings),
        "Coordinated signals run their planned splits, whatever the traffic.": (
            controllers["is_coordinated"].any()
        ),
        "Beside a stop sign, only two roads are free of one.": any(
            "stop" in signs and signs.count("none") > 2 for signs in all_signs
        ),
        "Where stop signs and give-way signs meet, all are stop signs.": any(
            {"stop", "yield"} <= set(signs) for signs in all_signs
        ),
        "Squares are the lines that people take over them.": (
            (tables.sidewalks["sort"] == Walkway.SQUARE).any()
        ),
    }
