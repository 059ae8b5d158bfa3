"""Small maps, drawn in metres and saved as OpenStreetMap XML."""

import math
import random
import re
from xml.sax.saxutils import quoteattr

from sim3d.importers.osm import import_map
from sim3d.level import parse_level
from sim3d.network import build_network
from sim3d.network.vehicle_kinds import names_of

PARIS, TOKYO = (2.35, 48.85), (139.7, 35.7)


def _tags(tags):
    """In a keyword, two underscores stand for a colon."""
    pairs = ((key.replace("__", ":").rstrip("_"), str(value)) for key, value in tags.items())
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in pairs)


class Sketch:
    """Ways that pass through the same point share a node there."""

    def __init__(self, origin=PARIS):
        self.origin, self.ids, self.node_tags, self.ways, self.relations = origin, {}, {}, [], []
        self.missing = set()

    def degrees(self, x, y):
        longitude, latitude = self.origin
        return longitude + x / 111_500 / math.cos(math.radians(latitude)), latitude + y / 111_150

    def node(self, at, **tags):
        key = self.ids.setdefault(tuple(at), len(self.ids) + 1)
        self.node_tags.setdefault(key, {}).update(tags)
        return key

    def way(self, *points, **tags):
        self.ways.append(([self.node(point) for point in points], tags))
        return len(self.ways)

    def road(self, name, *points, **tags):
        return self.way(*points, **{"highway": "residential", "name": name} | tags)

    def relation(self, *members, **tags):
        self.relations.append((members, tags))

    def restrict(self, rule, start, via, end):
        middle = ("way", via, "via") if isinstance(via, int) else ("node", self.node(via), "via")
        members = ("way", start, "from"), middle, ("way", end, "to")
        self.relation(*members, type="restriction", restriction=rule)

    def parts(self, sign=1):
        """Its nodes, ways and relations. An editor numbers new objects from -1 down."""
        nodes = [
            '<node id="{}" lon="{:.7f}" lat="{:.7f}">{}</node>'.format(
                sign * key, *self.degrees(*at), _tags(self.node_tags[key])
            )
            for at, key in self.ids.items()
            if at not in self.missing
        ]
        ways = [
            f'<way id="{sign * key}">'
            + "".join(f'<nd ref="{sign * node}"/>' for node in own)
            + f"{_tags(tags)}</way>"
            for key, (own, tags) in enumerate(self.ways, 1)
        ]
        relations = [
            f'<relation id="{sign * key}">'
            + "".join(f'<member type="{t}" ref="{sign * r}" role="{o}"/>' for t, r, o in members)
            + f"{_tags(tags)}</relation>"
            for key, (members, tags) in enumerate(self.relations, 1)
        ]
        return nodes, ways, relations

    def save(self, folder, name="map.osm"):
        (folder / name).write_text(xml(*self.parts()), encoding="utf-8")
        return folder / name

    def imported(self, folder, **options):
        """The level and the report."""
        result = import_map(self.save(folder), **options)
        return parse_level(result.text), " ".join(result.notes)

    def level(self, folder, **options):
        return self.imported(folder, **options)[0]


def xml(*parts):
    lines = [line for part in parts for line in part]
    return "\n".join(
        ['<?xml version="1.0" encoding="UTF-8"?>', '<osm version="0.6">', *lines, "</osm>"]
    )


def crossroads(origin=PARIS, **main_tags):
    """Ways 1 to 4 are West, East, South and North. Each has a node 12 m from the middle."""
    sketch = Sketch(origin)
    sketch.road("West", (-200, 0), (-12, 0), (0, 0), **main_tags)
    sketch.road("East", (0, 0), (12, 0), (200, 0), **main_tags)
    sketch.road("South", (0, -200), (0, -12), (0, 0))
    sketch.road("North", (0, 0), (0, 12), (0, 200))
    return sketch


def circle(radius_m, count=16, centre=(0, 0)):
    """Counter-clockwise from the east, and back to its first point."""
    angles = [math.tau * (step % count) / count for step in range(count + 1)]
    return [
        (round(centre[0] + radius_m * math.cos(a), 1), round(centre[1] + radius_m * math.sin(a), 1))
        for a in angles
    ]


def kept_percent(report):
    return float(re.search(r"Kept ([\d.]+)% of the drivable length", report)[1])


def on_roadway_percent(report):
    return float(re.search(r"([\d.]+)% of the mapped length lies on", report)[1])


def titles(level, roads):
    return sorted(level.roads[road].name for road in roads)


def kinds_by_turn(level):
    """By the titles of its two roads, the kinds that can make each turn."""
    network, found = build_network(level), {}
    for movement, row in zip(network.movements, network.tables.movements, strict=True):
        turn = level.roads[movement.start].name, level.roads[movement.end].name
        found[turn] = found.get(turn, 0) | int(row["kinds"])
    return {turn: names_of(kinds) for turn, kinds in found.items() if kinds}


def movements(network, level):
    """Each turn that can be made, as the titles of its two roads."""
    return {(level.roads[m.start].name, level.roads[m.end].name) for m in network.movements}


ODD_TAGS = [
    *(("parking__both", "lane"), ("parking__left", "lane"), ("cycleway", "lane")),
    *(("cycleway__left", "track"), ("oneway__bicycle", "no"), ("oneway__bus", "no")),
    *(("busway", "lane"), ("lanes__both_ways", 1), ("motor_vehicle__forward", "no")),
    *(("access", "destination"), ("psv", "yes"), ("bicycle", "no"), ("hgv", "no"), ("width", 4)),
    *(("motorcar", "no"), ("turn__lanes", "left|through"), ("bus__lanes", "designated||")),
    *(("highway", "living_street"), ("sidewalk", "left"), ("maxspeed__hgv", 20), ("maxwidth", 2)),
]
ODD_NODES = [
    *({}, {}, {"barrier": "bollard"}, {"barrier": "wall"}, {"barrier": "bus_trap"}),
    *({"traffic_calming": "hump"}, {"crossing": "island"}, {"crossing": "traffic_signals"}),
]


def tangle(seed, streets=6):
    """Streets that wander, fork and cross with no regard for what can be built."""
    dice, sketch = random.Random(seed), Sketch(random.Random(seed).choice([PARIS, TOKYO]))
    for index in range(streets):
        known = list(sketch.ids)
        points = [
            dice.choice(known) if known and dice.random() < 0.9 else (dice.randint(-150, 150), 0)
        ]
        heading = dice.uniform(0, math.tau)
        for _ in range(dice.randint(1, 6)):
            heading += dice.gauss(0, dice.choice([0.1, 0.3, 1.2]))
            step_m = dice.choice([4, 12, 30, 60, 110])
            at = (
                points[-1][0] + step_m * math.cos(heading),
                points[-1][1] + step_m * math.sin(heading),
            )
            points.append(next((p for p in known if math.dist(p, at) < 15), at))
        tags = {
            "highway": dice.choice(["residential"] * 3 + ["tertiary", "primary", "motorway_link"]),
            "oneway": dice.choice(["no", "no", "yes"]),
            "lanes": dice.choice([1, 2, 2, 3, 4]),
            "layer": dice.choice([0] * 6 + [1, -1, 2]),
        }
        tags |= dict(dice.sample(ODD_TAGS, dice.randint(0, 3)))
        sketch.road(f"Street {index % 4}", *points, **tags)
        sketch.node(dice.choice(points), **dice.choice(ODD_NODES))
        marks = ["traffic_signals", "stop", "crossing", "bus_stop", "mini_roundabout"]
        sketch.node(dice.choice(points), highway=dice.choice(marks))
    return sketch


def with_stray_footways(sketch, seed, count=12):
    """Paths, squares, gates and benches, strewn over whatever is there."""
    dice = random.Random(seed)
    for _ in range(count):
        points = [dice.choice(list(sketch.ids))]
        for _ in range(dice.randint(1, 6)):
            step_m = dice.choice([0.3, 2, 8, 30, 70])
            points.append(tuple(each + dice.uniform(-step_m, step_m) for each in points[-1]))
        is_area = dice.random() < 0.3
        kind = "pedestrian" if is_area else dice.choice(["footway", "steps", "service"])
        tags = {"area": "yes"} if is_area else {"width": dice.choice(["", "0", "1", "3", "40"])}
        sketch.way(*points, *points[: is_area or dice.random() < 0.2], highway=kind, **tags)
        sketch.node(dice.choice(points[1:]), barrier=dice.choice(["gate", "wall"]))
        sketch.node((points[-1][0] + dice.uniform(-3, 3), points[-1][1]), amenity="bench")
    return sketch
