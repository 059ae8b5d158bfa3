"""The keys of a summary, and the measures of a study."""

from typing import Any

from docs.tables import table
from docs.tables.comments import code, commented, sentence
from sim3d import Simulation
from sim3d.simulation.measures import places, totals
from sim3d.simulation.measures.conflicts.severity import conflict_weight
from sim3d.simulation.measures.grades import GRADES, OTHER_LIMITS_S, SIGNAL_LIMITS_S
from sim3d.simulation.measures.modes import MODES
from sim3d.simulation.measures.trips import Trips
from sim3d.simulation.measures.units import METRIC
from sim3d.study.report import vocabulary
from sim3d.study.sheets import records


def whole_run() -> str:
    return _keys("Key", Simulation.summary, totals.totals, totals.city_life)


def trips() -> str:
    return _keys("Key", Trips.figures)


def junctions() -> str:
    return _keys("Key", places._traffic, places._walking)


def movements() -> str:
    return _keys("Column", records, between=("FIRST_COLUMNS =", "LEAD_M ="))


def of_a_study() -> str:
    """In the words of the report."""
    rows = [
        (code(key), each.unit, f"{each.title}. {each.in_units(METRIC).meaning}")
        for key, each in vocabulary.MEASURES.items()
    ]
    for key, each in vocabulary.FOR_EACH_MODE.items():
        keys = code(*(f"{mode}_{key}" for mode in MODES))
        rows.append((keys, each.unit, f"{each.title} {each.meaning}."))
    return table(["Measure", "Unit", "Meaning"], rows)


def grades() -> str:
    rows = [("With signals", *SIGNAL_LIMITS_S), ("Without", *OTHER_LIMITS_S)]
    return table(["Control delay up to", *GRADES[:-1]], rows)


def weights() -> str:
    speeds_kmh = 15, 30, 50, 70
    rows = [
        (case, *(f"{conflict_weight(kmh / 3.6, person_first=first):.2g}" for kmh in speeds_kmh))
        for case, first in (("It passes behind a person", True), ("A person follows it", False))
    ]
    return table(["The vehicle's speed, km/h", *map(str, speeds_kmh)], rows)


def _keys(heading: str, *sources: Any, **narrowing: Any) -> str:
    rows = [(code(key), sentence(says)) for key, says in commented(*sources, **narrowing)]
    return table([heading, "Meaning"], rows)
