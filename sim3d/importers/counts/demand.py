"""Fits what was counted to the junction that can be built, and says what had to give."""

from sim3d.errors import listed
from sim3d.importers.compass import MOVEMENTS, SIDES, entry_of, exit_of
from sim3d.importers.counts.junctions import CountedJunction, Profile
from sim3d.importers.counts.lanes import Flows, existing
from sim3d.importers.counts.streams import Demand

USUAL_PEDESTRIANS, USUAL_TRUCKS_PERCENT = 120, 3


def flows_of(counted: CountedJunction) -> Flows:
    """Motor vehicles an hour, for each movement that the junction is to have."""
    motor, ridden = counted.flows, {m: sum(each) for m, each in counted.bicycles.items()}
    known = [m for m in MOVEMENTS if m in motor or ridden.get(m)]
    kept = existing({m: motor.get(m, 0) + ridden.get(m, 0) for m in known})
    return {movement: motor.get(movement, 0) for movement in kept}


def demand_of(
    counted: CountedJunction, flows: Flows, pedestrians: float | None, trucks: float | None
) -> tuple[Demand, list[str]]:
    """`pedestrians` and `trucks` are options, which replace what was counted."""
    vehicles = {m: each for m, each in counted.vehicles.items() if m in flows}
    heavy = {m: each for m, each in counted.trucks.items() if m in flows and trucks is None}
    bicycles = {m: each for m, each in counted.bicycles.items() if m in flows}
    percent = USUAL_TRUCKS_PERCENT if trucks is None else trucks
    notes = _notes_on_movements(counted, flows)
    if heavy:
        percent = 100 * _sum(heavy) / _sum(vehicles)
        notes.append(f"Of those, {_sum(heavy):,.0f} are trucks or buses, which all run as trucks.")
    elif counted.trucks:
        notes.append(f"--trucks replaces the {_sum(counted.trucks):,.0f} that were counted.")
    if _sum(bicycles):
        notes.append(f"{_sum(bicycles):,.0f} cyclists were counted besides.")
    crossings: dict[str, Profile] = {}
    strollers = USUAL_PEDESTRIANS if pedestrians is None else pedestrians
    if counted.people and pedestrians is None:
        crossings, strollers = _crossings(counted.people, flows, notes)
    elif counted.people:
        notes.append(f"--pedestrians replaces the {_sum(counted.people):,.0f} that were counted.")
    return Demand(vehicles, heavy, percent, bicycles, crossings, strollers), notes


def _sum(profiles: dict[str, Profile]) -> float:
    return sum(map(sum, profiles.values()))


def _notes_on_movements(counted: CountedJunction, flows: Flows) -> list[str]:
    notes = []
    if absent := [each for each in MOVEMENTS if each[2] != "U" and each not in flows]:
        notes.append(f"Left out, as no vehicle is counted for them: {listed(absent)}.")
    made = (*counted.vehicles.items(), *counted.bicycles.items())
    if lost := {movement: None for movement, each in made if any(each) and movement not in flows}:
        notes.append(f"Left out, as there is no junction to turn round in: {listed(lost)}.")
    return notes


def _crossings(
    people: dict[str, Profile], flows: Flows, notes: list[str]
) -> tuple[dict[str, Profile], float]:
    """By arm, those who cross it; and how many more pass by, where there is no arm to cross."""
    used = {*map(entry_of, flows), *map(exit_of, flows)}
    arms = [side for side in SIDES if side in used and len(used) > 2]
    if "" in people and arms:
        people = {arm: tuple(count / len(arms) for count in people[""]) for arm in arms}
    crossings = {arm: each for arm, each in people.items() if arm in arms}
    if crossings:
        by_arm = listed(f"{sum(each):,.0f} the {arm}" for arm, each in crossings.items())
        notes.append(f"{_sum(crossings):,.0f} pedestrians were counted crossing: {by_arm} arm.")
    if uncounted := [arm for arm in arms if arm not in crossings]:
        notes.append(f"The file counts nobody crossing the {listed(uncounted, 'or')} arm.")
    if passing := _sum({arm: each for arm, each in people.items() if arm not in arms}):
        if arms:
            notes.append(f"Left out, as they cross no road: {passing:,.0f} pedestrians.")
        else:
            notes.append(f"The {passing:,.0f} pedestrians walk along, as only two arms meet here.")
    return crossings, 0 if arms else passing
