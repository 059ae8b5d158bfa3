"""Random street networks: any angles, lengths, lanes, controls and side of the road."""

import math
import random
from itertools import product

import numpy as np

from sim3d import LevelError, Simulation
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from tests.watching import Standstills, assert_apart

ARRIVALS_S = 240
DRAIN_S = 4 * 3600
LONGEST_STANDSTILL_S = 600


def random_level(seed):
    dice = random.Random(seed)
    junctions, roads = _lattice(dice)
    gates = _gates(dice, junctions, roads)
    plan = {"plan": dice.choice(["concurrent", "lpi", "scramble"]), "actuated": dice.random() < 0.3}
    for name, junction in junctions.items():
        nearest = min(math.dist(junction["at"], each["at"]) or 999 for each in junctions.values())
        own = [key for key, road in roads.items() if name in road.values()]
        junction |= _control(dice, own, plan, has_room=nearest > 85)
    return {
        "version": 1,
        "settings": {
            "drive": dice.choice(["left", "right"]),
            "speed_limit_kmh": dice.choice([30, 40, 50, 70]),
            "sidewalk_width_m": dice.choice([1.7, 3, 4]),
        },
        "population": {"pedestrians": dice.choice([0, 40, 150])},
        "junctions": junctions,
        "gates": gates,
        "roads": roads,
        "arrivals": [_arrivals(dice, gate, gates) for gate in gates],
    }


def _lattice(dice):
    def lines():
        spans = [dice.choice([45, 80, 100, 130, 180]) for _ in range(dice.randint(0, 2))]
        return [sum(spans[:count]) for count in range(len(spans) + 1)]

    xs, ys, shear = lines(), lines(), dice.uniform(-0.5, 0.5)
    if dice.random() < 0.2:  # one street, with junctions too close to store a bus between them
        xs, ys = [0, dice.uniform(8, 45), dice.uniform(60, 120)], [0]
    junctions, roads = {}, {}
    for (i, x), (j, y) in product(enumerate(xs), enumerate(ys)):
        junctions[f"j{i}{j}"] = {"at": [x + shear * y + dice.gauss(0, 4), y + dice.gauss(0, 4)]}
    for i, j, (di, dj, chance) in product(
        range(3), range(3), [(1, 0, 0.9), (0, 1, 0.9), (1, 1, 0.08)]
    ):
        ends = [f"j{i}{j}", f"j{i + di}{j + dj}"]
        if all(end in junctions for end in ends) and dice.random() < chance:
            dice.shuffle(ends)
            road = _road(dice, *ends, *(junctions[end]["at"] for end in ends))
            if dice.random() < 0.15:
                road = {key: road[key] for key in road if key != "back_lanes"} | {"one_way": True}
            roads[f"r{len(roads)}"] = road
    return junctions, roads


def _road(dice, start, end, here, there):
    road = {"from": start, "to": end, "lanes": dice.choice([1, 1, 1, 2, 2, 3])}
    if dice.random() < 0.15:
        road["back_lanes"] = dice.randint(1, 3)
    if dice.random() < 0.15:
        road["sidewalks"] = dice.choice(["left", "right", "none"])
    if math.dist(here, there) > 110 and dice.random() < 0.4:
        middle = [(a + b) / 2 + dice.gauss(0, 9) for a, b in zip(here, there, strict=True)]
        road["via"] = [[*middle, dice.choice([0, 0, 3])]]
    return road


def _gates(dice, junctions, roads):
    """Roads lead outward from the lattice's edge, to gates and now and then a dead end."""
    gates, names = {}, list(junctions)
    for name, (di, dj) in product(names, [(1, 0), (0, 1), (-1, 0), (0, -1)]):
        is_edge = f"j{int(name[1]) + di}{int(name[2]) + dj}" not in names
        if is_edge and dice.random() < (0.9 if len(names) < 3 else 0.5):
            angle, reach = math.atan2(dj, di) + dice.gauss(0, 0.15), dice.uniform(70, 150)
            x, y = junctions[name]["at"]
            at, end = [x + reach * math.cos(angle), y + reach * math.sin(angle)], f"g{len(roads)}"
            (junctions if gates and dice.random() < 0.12 else gates)[end] = {"at": at}
            roads[f"r{len(roads)}"] = _road(dice, name, end, (x, y), at)
    return gates


def _control(dice, roads, plan, has_room):
    control = dice.choice(["signal", "signal", "stop", "yield", "none", *["roundabout"] * has_room])
    if len(roads) < 2:
        return {}
    junction = {"control": control}
    if control in ("stop", "yield") and dice.random() < 0.7:
        junction["signs_on"] = dice.sample(roads, dice.randint(1, len(roads) - 1))
    if control == "signal":
        junction |= plan
        junction["protected"] = [road for road in roads if dice.random() < 0.15]
    if len(roads) > 3 and dice.random() < 0.15:
        junction["pockets"] = {dice.choice(roads): {dice.choice(["left_m", "right_m"]): 15}}
    return junction


def _arrivals(dice, gate, gates):
    stream = {"gate": gate, "per_hour": dice.choice([200, 600, 1200]), "until_s": ARRIVALS_S}
    stream["mix"] = {"car": 6, "suv": 2, "truck": 2}
    return stream | (
        {"to": dice.choice(list(gates))} if len(gates) > 1 and dice.random() < 0.1 else {}
    )


def try_level(seed, draw=random_level):
    """Run a random level until it is empty. Returns the reason, if it was refused instead."""
    try:
        simulation = Simulation(level_from_document(draw(seed), f"seed {seed}"), seed)
    except LevelError as error:
        return str(error)
    standing = Standstills(simulation)
    while simulation.time < DRAIN_S:
        # The engine counts collisions; the busy start is checked closely from outside too.
        simulation.run(1.3 if simulation.time < 2 * ARRIVALS_S else 13)
        now = simulation.snapshot()
        assert_apart(now)
        assert now.acceleration.min(initial=0) > -6.9, f"an emergency stop at {now.time} s"
        standing.check(now, LONGEST_STANDSTILL_S)
        if simulation.time > ARRIVALS_S and (now.kind == "pedestrian").all():
            summary = simulation.summary()
            assert summary["collisions"] == 0
            if summary["vehicles_left"] == summary["vehicles_arrived"]:
                return None
    raise AssertionError(f"seed {seed} did not drain")


def random_line(level, random):
    """A line with a stop on each suitable road of a random drive from a gate."""
    network, stops = build_network(level), {}
    tables = network.tables
    way = random.choice(tables.gates["entry_way"])
    for _ in range(12):
        name, end = network.ways[way]
        lane, road = tables.lanes[tables.ways["first_lane"][way]], level.roads[name]
        if road.sidewalks == "both" and lane["path"]["length"] > 25 and not lane["opens_at"]:
            stops[f"{name}_{end}"] = {"road": name, "towards": end}
        onward = tables.movements[tables.movements["from_way"] == way]
        if not len(onward):
            break
        way = random.choice(onward["to_way"][onward["kinds"] & 8 == (onward["kinds"] & 8).max()])
    lines = {"one": {"stops": list(stops), "headway_s": 100}} if len(stops) > 1 else {}
    return {"bus_stops": stops, "bus_lines": lines}


def try_lively_level(seed, draw=random_level):
    """Run a random level with buses, errands, rain and incidents. Returns its summary, if built."""
    random, document = np.random.default_rng(seed), draw(seed)
    document.setdefault("population", {}).update(errands=0.9, pairs=0.3, slow=0.2, pedestrians=40)
    document.setdefault("settings", {}).update(
        breakdowns_per_1000_km=150, breakdown_s=30, accidents_per_1000_km=40, accident_s=30
    )
    document["rain"] = {"spells_per_hour": 20, "spell_s": 100}
    try:
        document |= random_line(level_from_document(document, f"seed {seed}"), random)
        simulation = Simulation(level_from_document(document, f"seed {seed}"), seed)
    except LevelError:
        return None
    standing = Standstills(simulation)
    while simulation.time < 1500:
        simulation.run(3.7)
        standing.check(simulation.snapshot(), LONGEST_STANDSTILL_S)
    assert simulation.summary()["collisions"] == 0
    return simulation.summary()
