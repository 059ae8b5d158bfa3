"""A population that suits the streets, for a map whose author has not chosen one."""

from sim3d.editor import plan
from sim3d.editor.plan import Document
from sim3d.level.demand import Mix, Population

VEHICLES_PER_LANE_KM = 12
PEOPLE_PER_KM = 50
HABITS = {"errands": 0.8, "pairs": 0.15, "slow": 0.1}


def suited(document: Document) -> Document:
    counts = _suited_counts(document)
    return counts | document.get("population", HABITS) | counts  # the counts come first


def follows_streets(before: Document, after: Document) -> bool:
    """The counts keep in step with the streets, until someone sets one."""
    if not before.get("roads") and "population" not in before:
        return "population" not in after
    return _counts(after) == _counts(before) == _suited_counts(before)


def _counts(document: Document) -> Document | None:
    given = document.get("population")
    if not isinstance(given, dict):
        return None
    return {key: given.get(key) for key in ("vehicles", "pedestrians")}


def _suited_counts(document: Document) -> Document:
    lane_km = km = 0.0
    for name, line in plan.lines(document).items():
        strips = plan.strips(document, name)
        lane_km += line.length / 1000 * len(plan.motor_ways(strips))
        km += line.length / 1000 * any(each.type == "sidewalk" for each in strips)
    counts = {"vehicles": lane_km * VEHICLES_PER_LANE_KM, "pedestrians": km * PEOPLE_PER_KM}
    return {key: round(count) for key, count in counts.items()}


def bicycle_share(mix: Mix) -> float:
    return mix.bicycle / sum(mix.model_dump().values())


def mix_with_bicycles(document: Document, share: float) -> Document:
    """In per cent. The other kinds keep their proportions."""
    mix = Population.model_validate(document.get("population", {})).mix
    motor = (Population().mix if bicycle_share(mix) == 1 else mix).model_dump(exclude={"bicycle"})
    shares = {kind: each / sum(motor.values()) * (1 - share) for kind, each in motor.items()}
    return {
        kind: round(100 * each, 2) for kind, each in (shares | {"bicycle": share}).items() if each
    }
