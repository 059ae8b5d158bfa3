"""A crossroads with the usual eight phases in two rings, and a log of what it shows."""

from sim3d import Simulation
from sim3d.level.reading import level_from_document

ARMS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
# By number: ring, barrier, who has green, the crosswalk beside them, and the split.
EIGHT = {
    1: (1, 1, "east left", None, 15),
    2: (1, 1, "west straight right", "south", 35),
    3: (1, 2, "south left", None, 12),
    4: (1, 2, "north straight right", "west", 38),
    5: (2, 1, "west left", None, 20),
    6: (2, 1, "east straight right", "north", 30),
    7: (2, 2, "north left", None, 16),
    8: (2, 2, "south straight right", "east", 34),
}
STARTS_S = {1: 0, 2: 15, 3: 50, 4: 62, 5: 0, 6: 20, 7: 50, 8: 66}


def sheet(every=None, changes=None, per_hour=None, people=0, **keys):
    """`every` holds keys for all phases, and `changes` for some, by number. None removes a key."""
    phases = []
    for number, (ring, barrier, green, walk, split_s) in EIGHT.items():
        phase = {"number": number, "ring": ring, "barrier": barrier, "green": [green]}
        phase |= {"split_s": split_s, "yellow_s": 3 if number % 2 else 4, "red_clearance_s": 2}
        phase |= {"walk": [walk], "walk_s": 7, "flashing_s": 14} if walk else {}
        phase |= (every or {}) | (changes or {}).get(number, {})
        phases.append({key: value for key, value in phase.items() if value is not None})
    pockets = {arm: {"left_m": 60} for arm in ARMS}
    centre = {"at": [0, 0], "control": "signal", "pockets": pockets, "phases": phases} | keys
    document = {
        "version": 1,
        "population": {"pedestrians": people},
        "junctions": {"centre": centre},
        "gates": {f"{arm}_gate": {"at": [200 * x, 200 * y]} for arm, (x, y) in ARMS.items()},
        "roads": {arm: {"from": f"{arm}_gate", "to": "centre", "lanes": 2} for arm in ARMS},
        "arrivals": [
            {"gate": f"{name.split()[0]}_gate", "per_hour": rate, "turns": {name.split()[1]: 1}}
            for name, rate in (per_hour or {}).items()
        ],
    }
    return level_from_document(document, "sheet")


SATURATED = {f"{arm} straight": 1100 for arm in ARMS} | {f"{arm} left": 400 for arm in ARMS}


class Lights:
    def __init__(self, level, seconds, **options):
        self.simulation = Simulation(level, **options)
        self.changes = [(0.0, *item) for item in self.simulation.snapshot().signals.items()]
        self.simulation.on_signal(self.changes.append)
        self.simulation.run(seconds)

    def times(self, signal, aspect, junction="centre"):
        wanted = [f"{junction}:{signal}", aspect]
        return [round(time, 1) for time, *change in self.changes if change == wanted]

    def of_phase(self, number, aspect):
        return self.times(":".join(EIGHT[number][2].split()[:2]), aspect)

    def moments(self):
        """What every signal shows, after each tick in which one changed."""
        shown = {}
        for index, (time, signal, aspect) in enumerate(self.changes):
            shown[signal.partition(":")[2]] = aspect
            if index + 1 == len(self.changes) or self.changes[index + 1][0] != time:
                yield shown
