"""A population that suits the streets, for a map whose author has not chosen one."""

from sim3d.editor import plan
from sim3d.editor.plan import Document

VEHICLES_PER_LANE_KM = 12
PEOPLE_PER_KM = 50
HABITS = {"errands": 0.8, "pairs": 0.15, "slow": 0.1}


def suited(document: Document) -> Document:
    lane_km = km = 0.0
    for name, line in plan.lines(document).items():
        road = document["roads"][name]
        lane_km += line.length / 1000 * plan.lane_count(road)
        km += line.length / 1000 * (road.get("sidewalks") != "none")
    counts = {"vehicles": lane_km * VEHICLES_PER_LANE_KM, "pedestrians": km * PEOPLE_PER_KM}
    return {key: round(count) for key, count in counts.items()} | HABITS


def follows_streets(before: Document, after: Document) -> bool:
    """The population keeps in step with the streets, until someone sets it."""
    is_new = not before.get("roads") and "population" not in before
    was_suited = is_new or before.get("population") == suited(before)
    return was_suited and after.get("population") == before.get("population")
