"""Random networks with random cross-sections, junction fittings, cyclists and closures."""

import math
import random

from sim3d.level.road import SHORTHAND
from tests.random_levels import random_level

SIDES = ["both", "both", "left", "right"]


def random_streets(seed):
    level, dice = random_level(seed), random.Random(-seed)
    places = level["junctions"] | level["gates"]
    for road in level["roads"].values():
        length_m = _length_m(places, road)
        road["lanes"] = min(road["lanes"], dice.choice([1, 2, 2, 3]))
        road |= _shorthand(dice, road, length_m) | _rules(dice, length_m)
        if dice.random() < 0.15:
            _spell_out(dice, road, level["settings"]["drive"])
    for name, junction in level["junctions"].items():
        own = {key: road for key, road in level["roads"].items() if name in road.values()}
        has_room = all(_length_m(places, road) > 70 for road in own.values())
        if "pockets" in junction and dice.random() < 0.7:  # few roads have room for both
            del junction["pockets"]
        junction |= _fittings(dice, junction, own) if has_room else {}
    for stream in level["arrivals"]:
        del stream["mix"]
    level["population"] |= {"mix": {"car": 5, "suv": 2, "truck": 1, "bicycle": dice.choice([1, 4])}}
    level["population"]["errands"] = dice.choice([0, 0.7])
    level["settings"] |= {"parking_s": 100, "deliveries_per_hour": dice.choice([0, 10])}
    level["settings"]["delivery_s"] = 30
    if len(level["junctions"]) > 3:
        corner = level["junctions"]["j00"]["at"]
        level["parks"] = [[corner[0] + 25, corner[1] + 25]]
    return level


def _length_m(places, road):
    return math.dist(places[road["from"]]["at"], places[road["to"]]["at"])


def _some(dice, chances):
    """The keys, of some with their chances and choices, that the dice pick."""
    return {key: dice.choice(values) for key, (p, values) in chances.items() if dice.random() < p}


def _shorthand(dice, road, length_m):
    keys = _some(
        dice,
        {
            "lane_width_m": (0.4, [2.8, 3.0, 3.2, 4.0, 4.6]),
            "bike_lanes": (0.4, SIDES),
            "parking": (0.3, SIDES),
        },
    )
    if "bike_lanes" in keys:
        keys |= _some(dice, {"bike_buffer_m": (0.35, [0.5, 1.0])})
    elif dice.random() < 0.15:
        keys["bus_lanes"] = dice.choice(SIDES)
    if not road.get("one_way"):
        keys |= _some(dice, {"median_m": (0.25, [0.8, 1.8, 3.0, 7.0])})
        keys |= _some(
            dice, {"turn_lane": (0.3 * (length_m > 125 and "median_m" not in keys), [True])}
        )
    if road.get("sidewalks", "both") == "both":
        keys |= _some(dice, {"verge_m": (0.15, [1.5, 3]), "left_sidewalk_m": (0.2, [1.6, 2.2, 5])})
    return keys


def _rules(dice, length_m):
    return _some(
        dice,
        {
            "design_vehicle": (0.12, ["car", "truck"]),
            "humps": (0.1 * (length_m > 90), [1, 2]),
            "closed": (0.015, [True]),
            "shared": (0.05, [True]),
            "speed_limits_kmh": (0.05, [{"truck": 25}]),
        },
    )


def _spell_out(dice, road, drive):
    """A section of strips with widths of their own, or a one-way street with a contraflow lane."""

    def half(direction):
        strips = [{"type": "lane", "width_m": round(dice.uniform(2.9, 4.4), 2)}]
        strips += [
            {"type": "cycle_lane", "width_m": round(dice.uniform(1.2, 2.6), 2)}
        ] * dice.randint(0, 1)
        strips = [each | {"direction": direction} for each in strips]
        return [*strips, *["parking"] * dice.randint(0, 1), "sidewalk"]

    back = half("back")
    if road.get("one_way"):
        back = [{"type": "cycle_lane", "direction": "back"}, "sidewalk"]
    for key in set(road) & set(SHORTHAND):
        del road[key]
    road["section"] = [*back[::-1], *half("forward")][:: 1 if drive == "right" else -1]


def _fittings(dice, junction, roads):
    if len(roads) < 3 or "control" not in junction:
        return {}
    control, keys = junction["control"], {}

    def choose(key, chance, suits):
        if names := [
            name for name, road in roads.items() if suits(road) and dice.random() < chance
        ]:
            keys[key] = names

    def is_walked(road):
        return road.get("sidewalks", "both") == "both"

    choose("raised_crossings", 0.1, is_walked)
    choose("beacons", 0.1 * (control != "signal"), is_walked)
    choose("refuges", 0.3, lambda road: is_walked(road) and road.get("turn_lane"))
    choose("cycle_boxes", 0.3 * (control == "signal"), lambda road: not road.get("one_way"))
    if control != "roundabout":
        choose(
            "kerb_extensions", 0.6, lambda road: "parking" in road and "bike_buffer_m" not in road
        )
        choose(
            "slip_lanes",
            0.05 * (len(roads) == 4),
            lambda road: not {"parking", "one_way", "section"} & set(road),
        )
        is_free = not any("design_vehicle" in road for road in roads.values())
        keys |= _some(dice, {"corner_radius_m": (0.12 * is_free, [3, 5, 9])})
    has_refuge = any(is_walked(road) and road.get("median_m", 0) > 1.7 for road in roads.values())
    return keys | _some(dice, {"two_stage": (0.5 * (control == "signal" and has_refuge), [True])})


def half_shared_streets(seed):
    """The same, with about half of the roads made into shared streets."""
    document, dice = random_streets(seed), random.Random(seed)
    for road in document["roads"].values():
        if dice.random() < 0.5:
            road["shared"] = True
    return document
