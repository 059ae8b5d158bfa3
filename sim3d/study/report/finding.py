"""The sentences that a report opens with: what a study found, and why to doubt it."""

from collections import defaultdict

from sim3d.errors import listed
from sim3d.simulation.measures.doubts import Shortfall
from sim3d.study.intervals import Estimate
from sim3d.study.report.vocabulary import ALL, HEADLINES, MEASURES, PLANS, TRIPS, Measure
from sim3d.study.report.wording import NO_CLEAR_DIFFERENCE, SLIGHT, figure, is_comparable
from sim3d.study.results import Design, Results, mean_of

_UNCLEAR = f"makes {NO_CLEAR_DIFFERENCE} to"
MOST_TOLD = 2  # variants, besides the baseline, that get a sentence each
ALWAYS_TOLD, OF_PEOPLE = HEADLINES[:3], HEADLINES[:2]
TOLD_IF_CHANGED = ("travel_time", "pedestrian_crowd_delay")


def headlines(study: Results) -> list[str]:
    """The main measures. With nobody on foot, there is nothing to say of conflicts with them."""
    has_people = "walking_trips" in study.measures
    return [key for key in HEADLINES if has_people or key not in OF_PEOPLE]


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
        keys = (key for key in ("person_delay", "weighted_conflicts") if key in headlines(study))
        bests = [_lowest(study, others, key) for key in keys]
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
                "vehicles were still waiting to enter at the end. Its delays and travel times "
                "would grow in a longer run."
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
        "travel_time": "their trips take {} s",
        "pedestrian_wait": "people wait {} s to cross",
        "weighted_conflicts": "there are {} weighted conflicts an hour between vehicles and people",
    }
    means = {key: study.mean(name, key) for key in clauses if key in headlines(study)}
    told = [clauses[key].format(figure(mean, key)) for key, mean in means.items() if mean]
    return f"On average, {listed(told)}." if told else "Nothing was measured in this run."


def _against(study: Results, name: str, baseline: str) -> str:
    told = defaultdict[str, list[str]](list)
    always = [key if is_comparable(study, name, key) else "person_delay" for key in ALWAYS_TOLD]
    for key in (*always, *TOLD_IF_CHANGED):
        change, usual = study.difference(name, key), study.mean(baseline, key)
        if change and usual and (key not in OF_PEOPLE or key in headlines(study)):
            verb, what = _change(change, usual.mean, MEASURES[key])
            if key in always or verb in ("cuts", "raises"):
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
        if change and usual and _change(change, usual.mean, ALL[key])[0] in ("cuts", "raises"):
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
