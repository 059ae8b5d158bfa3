"""A study's figures in plain words."""

from collections import defaultdict
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.simulation.measures.doubts import Shortfall
from sim3d.simulation.measures.modes import MODES
from sim3d.study.intervals import Estimate
from sim3d.study.results import Design, Results, grade_of, mean_of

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
    "weighted_conflicts": Measure(
        "Weighted conflicts", "an hour",
        "A motor vehicle that passes just behind a person at 30 km/h counts as 1. A faster one "
        "counts for more, by the risk that it would kill, and a person who follows it for little."),
    "pedestrian_wait": Measure(
        "Pedestrian wait", "s", "How long a person waits at the kerb, for each crossing."),
    "vehicle_delay": Measure(
        "Vehicle delay", "s",
        "The time that a driver or cyclist loses at each junction, with waits to enter the map."),
    "vehicle_travel_time": Measure(
        "Travel time", "s", "How long a vehicle is on the street, if it completes its trip."),
    "person_delay": Measure(
        "Delay per person", "s",
        "The time that each traveller loses in all, on foot, by bicycle, in a car or on a bus."),
    "queue_95_m": Measure(
        "95th-percentile queue", "m",
        "From the stop line to the back of the worst turn's queue, which is longer one time in 20.",
        0),
    "pedestrian_delay": Measure(
        "Pedestrian delay", "s", "The time that a person loses in all, at kerbs and in crowds."),
    "pedestrian_crowd_delay": Measure(
        "Time lost in crowds", "s", "The part of that for which other people are in the way."),
    "pedestrian_conflicts": Measure(
        "Conflicts with people", "an hour",
        "A motor vehicle and a person on the same spot of road within 5 seconds of each other."),
    "person_first_conflicts": Measure(
        "Vehicles just behind a person", "an hour",
        "The conflicts in which the person was there first. In the rest, a person followed."),
    "close_conflicts": Measure(
        "Close conflicts with people", "an hour", "Those within 1.5 seconds."),
    "motor_bicycle_conflicts": Measure(
        "Conflicts with cyclists", "an hour",
        "A motor vehicle and a cyclist on the same spot of a junction within 5 seconds, where "
        "their paths cross or merge."),
    "close_motor_bicycle_conflicts": Measure(
        "Close conflicts with cyclists", "an hour", "Those within 1.5 seconds."),
    "shared_lane_encounters": Measure(
        "Encounters in a shared lane", "an hour",
        "A motor vehicle and a cyclist who follow each other into a junction within 5 seconds. "
        "These are not among the conflicts."),
    "bicycle_pedestrian_conflicts": Measure(
        "Conflicts of cyclists with people", "an hour",
        "A cyclist and a person on the same spot of road within 5 seconds."),
    "max_queue_m": Measure("Longest queue", "m", "The farthest back in any lane.", 0),
    "mean_queue": Measure("Mean queue", "vehicles", "On all roads together."),
    "vehicle_demand": Measure("Vehicles arriving", "an hour", "At the map's edge.", 0, None),
    "vehicle_throughput": Measure(
        "Vehicles served", "an hour", "That completed their trips.", 0, False),
    "trips_failed": Measure("Failed trips", "", "Vehicles that left by a gate not their own."),
    "diversions": Measure("Diversions", "", "Times that a driver had to take another turn."),
    "pedestrian_demand": Measure("People arriving", "an hour", "At gates and doors.", 0, None),
    "pedestrian_throughput": Measure("Crossings", "an hour", "Begun by people.", 0, None),
    "unserved_vehicles": Measure("Vehicles unserved", "", "Still waiting to enter at the end."),
    "unserved_pedestrians": Measure("People unserved", "", "Still waiting to enter at the end."),
    "collisions": Measure("Collisions", "", "The model's drivers should have none."),
}
# fmt: on
FOR_EACH_MODE = {
    "travel_time": Measure("Travel time", "s", "of a completed trip"),
    "delay": Measure("Delay", "s", "lost in a whole trip"),
    "conflicts": Measure("Conflicts", "an hour", "that the mode is a party to"),
    "trips": Measure("Trips", "an hour", "completed", 0, None),
}
_ALL = MEASURES | {f"{mode}_{key}": each for mode in MODES for key, each in FOR_EACH_MODE.items()}
PLANS = {
    "concurrent": "people cross beside the moving traffic, and turning drivers give way",
    "lpi": "people get a head start of a few seconds on the drivers",
    "scramble": "all traffic stops while people cross in every direction",
}
TRIPS = dict(zip(MODES, ("by car", "by bicycle", "by bus", "on foot"), strict=True))
HEADLINES = tuple(MEASURES)[:6]
ALWAYS_TOLD = HEADLINES[:3]
TOLD_IF_CHANGED = ("vehicle_travel_time", "pedestrian_crowd_delay")


class Verdict(NamedTuple):
    text: str
    tone: str  # better, worse or even


def figure(value: Estimate | None, key: str) -> str:
    return "-" if value is None else f"{value.mean:,.{_ALL[key].decimals}f}"


def verdict(study: Results, name: str, key: str) -> Verdict:
    """How a variant differs from the baseline."""
    is_baseline = name == study.designs[0].name
    return verdict_on(None if is_baseline else study.difference(name, key), _ALL[key])


def verdict_on(change: Estimate | None, measure: Measure) -> Verdict:
    if change is None:
        return Verdict("", "even")
    is_fine = any(each and not round(each, measure.decimals) for each in change)
    mean, low, high = (f"{each or 0:+z,.{measure.decimals + is_fine}f}" for each in change)
    if change.low is None:
        return Verdict(f"{mean}, on one seed", "even")
    if not change.is_clear:
        return Verdict(NO_CLEAR_DIFFERENCE, "even")
    tone = "better" if (change.mean < 0) == measure.lower_is_better else "worse"
    return Verdict(f"{mean} ({low} to {high})", "even" if measure.lower_is_better is None else tone)


def grade(design: Design) -> str:
    return grade_of(outcome.measures["level_of_service"] for outcome in design.outcomes) or "-"


def finding(study: Results) -> str:
    return " ".join(filter(None, [_caution(study), _comparison(study)]))


def _caution(study: Results) -> str:
    """One sentence, if the figures rest on trips that failed, were diverted or went unserved."""
    doubted = {d.name: found for d in study.designs if (found := _shortfall(study, d).doubts())}
    told = [
        f"in {'a' if len(study.seeds) > 1 else 'the'} run of “{name}”, {listed(doubts)}"
        for name, doubts in list(doubted.items())[: MOST_TOLD + 1]
    ]
    if len(doubted) > len(told):
        told.append(f"and trips went wrong in {len(doubted) - len(told)} more of the variants")
    return f"Read these figures with care: {'; '.join(told)}." if told else ""


def _shortfall(study: Results, design: Design) -> Shortfall:
    def mean(key: str) -> float:
        return mean_of(outcome.measures[key] for outcome in design.outcomes) or 0.0

    hours = study.seconds / 3600
    return Shortfall(
        vehicles=mean("vehicle_demand") * hours,
        people=mean("pedestrian_demand") * hours,
        failed=mean("trips_failed"),
        diversions=mean("diversions"),
        unserved_vehicles=mean("unserved_vehicles"),
        unserved_people=mean("unserved_pedestrians"),
    )


def _comparison(study: Results) -> str:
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
        bests = [_lowest(study, others, key) for key in ("person_delay", "weighted_conflicts")]
        others = list(dict.fromkeys(bests))
    told = (
        f"{_against(study, name, baseline)}.{_by_mode(study, name)}{_for_cyclists(study, name)}"
        for name in others
    )
    return opening + " ".join(told)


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
        if (shortfall := _shortfall(study, design)).is_overloaded:
            found.append(
                f"“{design.name}” cannot carry its traffic: {shortfall.unserved_vehicles:,.0f} "
                "vehicles were still waiting to enter at the end. Its delays would grow in a "
                "longer run, and its travel times leave out the wait to enter."
            )
        if any(outcome.measures["collisions"] for outcome in design.outcomes):
            found.append(f"“{design.name}” had collisions, which is a fault in sim3d.")
    if len({len(design.outcomes[0].junctions) for design in study.designs}) > 1:
        found.append(
            "The variants differ in their number of junctions, and vehicle delay is for each "
            "junction. Compare them by travel time, or by delay per person."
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
        "vehicle_travel_time": "their trips take {} s",
        "pedestrian_wait": "people wait {} s to cross",
        "weighted_conflicts": "there are {} weighted conflicts an hour between vehicles and people",
    }
    means = {key: study.mean(name, key) for key in clauses}
    told = [clauses[key].format(figure(mean, key)) for key, mean in means.items() if mean]
    return f"On average, {listed(told)}." if told else "Nothing was measured in this run."


def _against(study: Results, name: str, baseline: str) -> str:
    told = defaultdict[str, list[str]](list)
    for key in (*ALWAYS_TOLD, *TOLD_IF_CHANGED):
        change, usual = study.difference(name, key), study.mean(baseline, key)
        if change and usual:
            verb, what = _change(change, usual.mean, MEASURES[key])
            if key in ALWAYS_TOLD or verb in ("cuts", "raises"):
                told[verb].append(what)
    verbs = {"cuts": "and", "raises": "and", "barely changes": "and", _UNCLEAR: "or"}
    clauses = [f"{verb} {listed(told[verb], last)}" for verb, last in verbs.items() if told[verb]]
    joined = ", and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))
    return f"Against “{baseline}”, “{name}” {joined}"


def has_mixed_traffic(study: Results) -> bool:
    """With cyclists or buses about, a mean over all vehicles hides who gains and who loses."""
    return not {"cycling_trips", "bus_trips"}.isdisjoint(study.measures)


def _by_mode(study: Results, name: str) -> str:
    if not has_mixed_traffic(study):
        return ""
    baseline, told = study.designs[0].name, []
    for mode, trips in TRIPS.items():
        key = f"{mode}_travel_time"
        change, usual = study.difference(name, key), study.mean(baseline, key)
        if change and usual and _change(change, usual.mean, _ALL[key])[0] in ("cuts", "raises"):
            way = "longer" if change.mean > 0 else "shorter"
            told.append(f"{abs(change.mean):,.1f} s {way} {trips}")
    return f" Trips are {listed(told)}." if told else ""


def _for_cyclists(study: Results, name: str) -> str:
    """A cycle lane turns following into crossing, so neither count is fair without the other."""
    counted = {
        "motor_bicycle_conflicts": "crossing or merging with motor traffic",
        "shared_lane_encounters": "sharing its lane",
    }
    changes = [study.difference(name, key) for key in counted]
    if not any(change and change.is_clear for change in changes):
        return ""
    baseline = study.designs[0].name
    told = (
        f"{what}, {after.mean:,.0f} an hour instead of {before.mean:,.0f}"
        for key, what in counted.items()
        if (before := study.mean(baseline, key)) and (after := study.mean(name, key))
    )
    return f" Cyclists' encounters at junctions: {'; '.join(told)}."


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
