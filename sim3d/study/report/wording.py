"""A study's figures in plain words."""

from collections import defaultdict
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.simulation.measures.totals import level_of_service
from sim3d.study.intervals import Estimate
from sim3d.study.results import Design, Results

NO_CLEAR_DIFFERENCE = "no clear difference"
_UNCLEAR = f"makes {NO_CLEAR_DIFFERENCE} to"
SLIGHT = 0.01  # of the baseline: a change that is clear, but too small to tell
MOST_TOLD = 2  # variants, besides the baseline, that get a sentence each


class Measure(NamedTuple):
    title: str
    unit: str
    meaning: str
    decimals: int = 1
    lower_is_better: bool | None = True


# fmt: off
MEASURES = {
    "pedestrian_conflicts": Measure(
        "Conflicts", "an hour",
        "A vehicle and a person on the same spot of road within 3 seconds of each other."),
    "pedestrian_wait": Measure(
        "Pedestrian wait", "s", "How long a person waits at the kerb, for each crossing."),
    "vehicle_delay": Measure(
        "Vehicle delay", "s",
        "The time that a driver loses at each junction, waits to enter the map included."),
    "person_delay": Measure(
        "Delay per person", "s",
        "The time that each traveller loses in all, whether on foot, in a car or on a bus."),
    "person_first_conflicts": Measure(
        "Vehicles just behind a person", "an hour",
        "The conflicts in which the person was there first. In the rest, a person followed."),
    "max_queue_m": Measure("Longest queue", "m", "The most for any one turn in a run.", 0),
    "close_conflicts": Measure("Close conflicts", "an hour", "Conflicts within 1.5 seconds."),
    "mean_queue": Measure("Mean queue", "vehicles", "On all roads together."),
    "vehicle_demand": Measure("Vehicles arriving", "an hour", "At the map's edge.", 0, None),
    "vehicle_throughput": Measure("Vehicles served", "an hour", "That left the map.", 0, False),
    "pedestrian_throughput": Measure("Crossings", "an hour", "Begun by people.", 0, None),
    "unserved_vehicles": Measure("Vehicles unserved", "", "Still waiting to enter at the end."),
    "unserved_pedestrians": Measure("People unserved", "", "Still waiting to enter at the end."),
    "collisions": Measure("Collisions", "", "The model's drivers should have none."),
}
# fmt: on
PLANS = {
    "concurrent": "people cross beside the moving traffic, and turning drivers give way",
    "lpi": "people get a head start of a few seconds on the drivers",
    "scramble": "all traffic stops while people cross in every direction",
}
HEADLINES = tuple(MEASURES)[:6]


class Verdict(NamedTuple):
    text: str
    tone: str  # better, worse or even


def figure(value: Estimate | None, key: str) -> str:
    return "-" if value is None else f"{value.mean:,.{MEASURES[key].decimals}f}"


def verdict(study: Results, name: str, key: str) -> Verdict:
    """How a variant differs from the baseline."""
    change, measure = study.difference(name, key), MEASURES[key]
    if change is None or name == study.designs[0].name:
        return Verdict("", "even")
    is_fine = any(each and not round(each, measure.decimals) for each in change)
    mean, low, high = (f"{each or 0:+z,.{measure.decimals + is_fine}f}" for each in change)
    if change.low is None:
        return Verdict(f"{mean}, on one seed", "even")
    if not change.is_clear:
        return Verdict(NO_CLEAR_DIFFERENCE, "even")
    tone = "better" if (change.mean < 0) == measure.lower_is_better else "worse"
    return Verdict(f"{mean} ({low} to {high})", "even" if measure.lower_is_better is None else tone)


def grade(study: Results, design: Design) -> str:
    delay = study.mean(design.name, "vehicle_delay")
    return level_of_service(delay.mean if delay else None, bool(design.phases)) or "-"


def finding(study: Results) -> str:
    baseline, *others = (design.name for design in study.designs)
    if not others:
        return _of_one(study, baseline)
    if [[baseline, *others]] == _identical(study):
        return "The variants ran identically on every seed: what differs had no effect."
    if len(study.seeds) == 1:
        return (
            "One seed cannot tell a real difference from chance. Run more seeds to compare these."
        )
    opening = ""
    if len(others) > MOST_TOLD:
        opening = f"Of the {len(others)} alternatives, the lowest in delay or conflicts: "
        bests = [_lowest(study, others, key) for key in ("person_delay", "pedestrian_conflicts")]
        others = list(dict.fromkeys(bests))
    return opening + " ".join(f"{_against(study, name, baseline)}." for name in others)


def plans_compared(study: Results) -> dict[str, str]:
    """What each signal plan means, if the variants differ in theirs."""
    run = {plan for design in study.designs for plan in design.plans.values()}
    return {plan: words for plan, words in PLANS.items() if plan in run and len(run) > 1}


def warnings(study: Results) -> list[str]:
    """What a reader must know before trusting the figures."""
    found = [
        f"{listed(f'“{name}”' for name in names)} ran identically on every seed."
        for names in _identical(study)
        if len(names) < len(study.designs)  # or the finding says so
    ]
    for design in study.designs:
        unserved, demand, collisions = (
            value.mean if (value := study.mean(design.name, key)) else 0.0
            for key in ("unserved_vehicles", "vehicle_demand", "collisions")
        )
        if unserved > max(5, 0.01 * demand * study.seconds / 3600):
            found.append(
                f"“{design.name}” cannot carry its traffic: {unserved:,.0f} vehicles were still "
                "waiting to enter at the end. Its delays would grow in a longer run."
            )
        if collisions:
            found.append(f"“{design.name}” had collisions, which is a fault in sim3d.")
    if len({len(design.outcomes[0].junctions) for design in study.designs}) > 1:
        found.append(
            "The variants differ in their number of junctions, and vehicle delay is for each "
            "junction. Compare them by delay per person."
        )
    return found


def _identical(study: Results) -> list[list[str]]:
    """Each group of variants that had the very same figures."""
    groups = defaultdict[str, list[str]](list)
    for design in study.designs:
        groups[repr([outcome.measures for outcome in design.outcomes])].append(design.name)
    return [names for names in groups.values() if len(names) > 1]


def _lowest(study: Results, names: list[str], key: str) -> str:
    return min(names, key=lambda name: (study.mean(name, key) or Estimate(float("inf"))).mean)


def _of_one(study: Results, name: str) -> str:
    clauses = {
        "vehicle_delay": "drivers lose {} s at a junction",
        "pedestrian_wait": "people wait {} s to cross",
        "pedestrian_conflicts": "there are {} conflicts an hour between vehicles and people",
    }
    means = {key: study.mean(name, key) for key in clauses}
    told = [clauses[key].format(figure(mean, key)) for key, mean in means.items() if mean]
    return f"On average, {listed(told)}." if told else "Nothing was measured in this run."


def _against(study: Results, name: str, baseline: str) -> str:
    told = defaultdict[str, list[str]](list)
    for key in HEADLINES[:3]:
        change, usual = study.difference(name, key), study.mean(baseline, key)
        if change and usual:
            verb, what = _change(change, usual.mean, MEASURES[key])
            told[verb].append(what)
    verbs = {"cuts": "and", "raises": "and", "barely changes": "and", _UNCLEAR: "or"}
    clauses = [f"{verb} {listed(told[verb], last)}" for verb, last in verbs.items() if told[verb]]
    joined = ", and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))
    return f"Against “{baseline}”, “{name}” {joined}"


def _change(change: Estimate, usual: float, measure: Measure) -> tuple[str, str]:
    title = measure.title.lower()
    if not change.is_clear:
        return _UNCLEAR, title
    if abs(change.mean) < max(SLIGHT * usual, 0.05):
        return "barely changes", title
    return (
        "raises" if change.mean > 0 else "cuts",
        f"{title} by {abs(change.mean):,.1f} {measure.unit}",
    )
