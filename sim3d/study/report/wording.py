"""A study's figures in plain words."""

from typing import NamedTuple

from sim3d.simulation.measures.units import METRIC, Units
from sim3d.study.intervals import Estimate
from sim3d.study.report.vocabulary import ALL, Measure
from sim3d.study.results import Design, Results
from sim3d.study.sheets.junctions import grade_of, sheets_of

NO_CLEAR_DIFFERENCE = "no clear difference"
SLIGHT = 0.01  # of the baseline: a change that is clear, but too small to tell


class Verdict(NamedTuple):
    text: str
    tone: str  # better, worse or even


def figure(value: Estimate | None, key: str, units: Units = METRIC) -> str:
    measure = ALL[key].in_units(units)
    return "-" if value is None else f"{value.mean / measure.size:,.{measure.decimals}f}"


def is_comparable(study: Results, name: str, key: str) -> bool:
    """Vehicle delay is for each junction, so adding a quiet one would seem to cut it."""
    pair = (each for each in study.designs if each.name in (name, study.designs[0].name))
    return key != "vehicle_delay" or len({len(each.outcomes[0].junctions) for each in pair}) == 1


def verdict(study: Results, name: str, key: str) -> Verdict:
    """How a variant differs from the baseline."""
    is_baseline = name == study.designs[0].name
    if not is_comparable(study, name, key):
        return Verdict("over other junctions", "even")
    change = None if is_baseline else study.difference(name, key)
    return verdict_on(change, ALL[key].in_units(study.units))


def verdict_on(change: Estimate | None, measure: Measure) -> Verdict:
    if change is None:
        return Verdict("", "even")
    ends = [(each or 0) / measure.size for each in change]
    is_fine = any(each and not round(each, measure.decimals) for each in ends)
    mean, low, high = (f"{each:+z,.{measure.decimals + is_fine}f}" for each in ends)
    if change.low is None:
        return Verdict(f"{mean}, on one seed", "even")
    if not change.is_clear:
        return Verdict(NO_CLEAR_DIFFERENCE, "even")
    tone = "better" if (change.mean < 0) == measure.lower_is_better else "worse"
    return Verdict(f"{mean} ({low} to {high})", "even" if measure.lower_is_better is None else tone)


def grade(design: Design) -> str:
    return grade_of(design, sheets_of(design).values()) or "-"
