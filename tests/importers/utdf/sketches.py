"""Made-up UTDF files, and a check of a run's signals against a file's own times."""

import math
from collections import defaultdict

from sim3d import Simulation
from sim3d.importers import import_file
from sim3d.importers.utdf.source.sections import read_sections
from sim3d.level import parse_level

SIGNAL, EXTERNAL, BEND, UNSIGNALISED, ROUNDABOUT = range(5)
BOUNDS = ("EB", "NE", "NB", "NW", "WB", "SW", "SB", "SE")
THROUGH_PHASES = {"EB": 2, "WB": 6, "SB": 4, "NB": 8}
LEFT_PHASES = {"EB": 5, "WB": 1, "SB": 7, "NB": 3}
# By phase: BRP, start and end. Phase 1 lags.
SPLITS = {
    **{2: (111, 0, 36), 1: (112, 36, 50), 3: (211, 50, 62), 4: (212, 62, 90)},
    **{5: (121, 0, 16), 6: (122, 16, 50), 7: (221, 50, 64), 8: (222, 64, 90)},
}


class Sketch:
    """Lengths are given in feet and speeds in mph, and written as `metric` says."""

    def __init__(self, metric=False):
        self.metric, self.nodes = metric, {}
        self.sections = {
            name: defaultdict(lambda: defaultdict(dict))
            for name in ("Links", "Lanes", "Timeplans", "Phases")
        }

    def node(self, number, kind, x, y, **more):
        self.nodes[number] = {"TYPE": kind, "X": x, "Y": y, "Z": 0} | more

    def bound(self, start, end):
        (x, y), (to_x, to_y) = ((self.nodes[n]["X"], self.nodes[n]["Y"]) for n in (start, end))
        return BOUNDS[round(math.degrees(math.atan2(to_y - y, to_x - x)) / 45) % 8]

    def street(self, start, end, name="", lanes=1, back_lanes=None, **more):
        for up, node, count in ((start, end, lanes), (end, start, back_lanes)):
            count = lanes if count is None else count
            keys = {"Up ID": up, "Lanes": count, "Name": name, "Speed": 35} | more
            self.sections["Links"][node][self.bound(up, node)] |= keys

    def movement(self, start, node, end, turn, **keys):
        keys = {"Up Node": start, "Dest Node": end, "Lanes": 0, "Volume": 0} | keys
        self.set("Lanes", node, self.bound(start, node) + turn, **keys)

    def set(self, section, node, column, **keys):
        self.sections[section][node][column] |= {k.replace("_", " "): v for k, v in keys.items()}

    def crossroads(self, node, west, north, east, south, through=400):
        """A left bay and two lanes along the main street, and a bay and one lane across it."""
        arms = [west, north, east, south]
        for at, start in enumerate(arms):
            left, ahead, right = (arms[(at + step) % 4] for step in (1, 2, 3))
            bound, is_main = self.bound(start, node), at % 2 == 0
            bay = {"Lanes": 1, "Storage": 150, "StLanes": 1, "Phase1": LEFT_PHASES[bound]}
            self.movement(start, node, left, "L", Volume=60, **bay)
            lanes = {"Lanes": 1 + is_main, "Shared": 2, "Phase1": THROUGH_PHASES[bound]}
            self.movement(start, node, ahead, "T", Volume=through if is_main else 120, **lanes)
            self.movement(start, node, right, "R", Volume=40)

    def timing(self, node, offset=0, control=3, splits=SPLITS, also=None):
        plan = {"Control Type": control, "Cycle Length": 90, "Referenced To": 3, "Offset": offset}
        plan |= {"Reference Phase": 206, "Node 0": node, "Node 1": also or 0}
        self.set("Timeplans", node, "DATA", **plan)
        for number, (brp, start, end) in splits.items():
            keys = {"BRP": brp, "MinGreen": 5, "MaxGreen": end - start - 5, "VehExt": 3}
            keys |= {"Yellow": 4, "AllRed": 1, "Recall": 3 * (number in (2, 6))}
            keys |= {"Start": (start + offset) % 90, "End": (end + offset) % 90}
            keys |= {} if number % 2 else {"Walk": 5, "DontWalk": 14, "DualEntry": 1}
            self.set("Phases", node, f"D{number}", **keys)

    def text(self):
        columns = list(dict.fromkeys(key for keys in self.nodes.values() for key in keys))
        rows = [["[Network]"], ["Network Settings"], ["RECORDNAME", "DATA"], ["UTDFVERSION", 8]]
        rows += [["Metric", int(self.metric)], [], ["[Nodes]"], ["Node Data"], ["INTID", *columns]]
        for number, keys in self.nodes.items():
            rows.append([number, *(self._cell(key, keys.get(key)) for key in columns)])
        for title, section in self.sections.items():
            columns = list(dict.fromkeys(column for own in section.values() for column in own))
            rows += [[], [f"[{title}]"], [f"{title} Data"], ["RECORDNAME", "INTID", *columns]]
            for node, own in section.items():
                for key in dict.fromkeys(key for keys in own.values() for key in keys):
                    cells = (self._cell(key, own.get(each, {}).get(key)) for each in columns)
                    rows.append([key, node, *cells])
        return "".join(",".join(map(str, row)) + "\n" for row in rows)

    def _cell(self, key, value):
        is_length = key in ("X", "Y", "Storage", "Median", "Outside Radius") or "Curve" in key
        scale = 0.3048 if is_length else 1.609344 if key == "Speed" else 1
        if value is None or not self.metric or scale == 1:
            return "" if value is None else value
        return f"{value * scale:.6f}"

    def write(self, folder, name="corridor.csv"):
        (folder / name).write_text(self.text(), encoding="utf-8")
        return folder / name

    def imported(self, folder, **options):
        """The level and the notes."""
        imported = import_file(self.write(folder), **options)
        return parse_level(imported.text), "\n".join(imported.notes)


def corridor(count=2, through=(400, 400, 400), apart=1500, control=3, **options):
    """Signals 1, 2 and so on along Main Street, which runs from node 10 east to node 11."""
    sketch, chain = Sketch(**options), [10, *range(1, count + 1), 11]
    sketch.node(10, EXTERNAL, -700, 0)
    sketch.node(11, EXTERNAL, (count - 1) * apart + 700, 0)
    for node in chain[1:-1]:
        for number, y in ((node, 0), (20 + node, 600), (30 + node, -600)):
            sketch.node(number, EXTERNAL if y else SIGNAL, (node - 1) * apart, y)
    for at, node in enumerate(chain[1:]):
        sketch.street(chain[at], node, "Main Street", lanes=2, Median=12)
    for at, node in enumerate(chain[1:-1]):
        for end in (20 + node, 30 + node):
            sketch.street(node, end, ("Ash Road", "Birch Road", "Cedar Road")[at], Median=12)
        sketch.crossroads(node, chain[at], 20 + node, chain[at + 2], 30 + node, through[at])
        sketch.timing(node, offset=10 + 28 * at, control=control)
    return sketch


def volumes(simulation):
    """By junction and label."""
    made = {
        (name, each["from"], each["to"]): each["volume"]
        for name, junction in simulation.summary()["junctions"].items()
        for each in junction["movements"]
    }
    return {
        (name, count.label): (count.per_hour, made[name, count.start, count.end])
        for name, junction in simulation.level.junctions.items()
        for count in junction.counts
    }


def misses_of_the_clock_s(path, junction=None, cycles=3):
    """Under saturated demand: by how much each phase starts and ends off the file's own times."""
    text = import_file(path, junction=junction).text
    level, sections = parse_level(text), read_sections(path)
    streams = [each.model_dump(exclude_defaults=True) for each in level.arrivals]
    for stream in streams:
        stream["per_hour"] = max(2 * stream["per_hour"], 500)
    more = {"arrivals": streams}
    for name, spec in level.junctions.items():  # trams are not simulated, so a recall stands in
        for at, phase in enumerate(spec.phases):
            if spec.actuated and phase.recall == "none" and not (phase.movements or phase.walk):
                more[f"junctions.{name}.phases[{at}].recall"] = "max"
    simulation, misses = Simulation(parse_level(text, "saturated", more)), {}
    simulation.run(300)
    hosts = {name: spec for name, spec in level.junctions.items() if spec.cycle_s}
    shown = []
    simulation.on_signal(shown.append)
    simulation.run(cycles * max(spec.cycle_s for spec in hosts.values()))
    for name, spec in hosts.items():
        signals = simulation.controller(name).phases
        for phase, own in zip(spec.phases, signals, strict=True):
            others = {s for other in signals if other is not own for s in other.signals}
            alone = {s for s in own.signals if s not in others and not s.endswith(":walk")}
            record = sections.phases[name][f"D{phase.number}"]
            for time, signal, aspect in shown:
                if signal in alone and aspect in ("green", "red"):
                    key = "Start" if aspect == "green" else "End"
                    late_s = time + phase.red_clearance_s * (key == "End") - record.number(key)
                    miss_s = abs((late_s + spec.cycle_s / 2) % spec.cycle_s - spec.cycle_s / 2)
                    at = name, phase.number, key
                    misses[at] = max(misses.get(at, 0), miss_s)
    return misses
