"""The table of figures for each mode, and the reasons to doubt its means."""

from typing import NamedTuple

from sim3d.errors import listed
from sim3d.simulation.measures.modes import MODES
from sim3d.study.intervals import Estimate
from sim3d.study.report import vocabulary, wording
from sim3d.study.results import Results

OTHER_TRIPS = 0.05  # of the baseline's, beyond which two means are over different trips
MOST_NAMED = 3


class Cell(NamedTuple):
    figure: str
    margin: str  # half of the mean's interval
    change: wording.Verdict


class Row(NamedTuple):
    design: str
    cells: dict[str, Cell]  # by the keys of `vocabulary.FOR_EACH_MODE`


def table(study: Results) -> dict[str, list[Row]]:
    """By mode, for those that the study has."""
    return {
        mode: [
            Row(
                name, {key: _cell(study, name, f"{mode}_{key}") for key in vocabulary.FOR_EACH_MODE}
            )
            for name in (design.name for design in study.designs)
        ]
        for mode in _modes(study)
    }


def doubts(study: Results) -> list[str]:
    """Why a mean over trips may mislead here."""
    return list(filter(None, [_other_numbers(study), _other_routes(study), _cut_short(study)]))


def _modes(study: Results) -> list[str]:
    return [mode for mode in MODES if f"{mode}_trips" in study.measures]


def _cell(study: Results, name: str, key: str) -> Cell:
    mean, margin = study.mean(name, key), ""
    if mean and mean.high is not None:
        margin = f"± {wording.figure(Estimate(mean.high - mean.mean), key)}"
    return Cell(wording.figure(mean, key), margin, wording.verdict(study, name, key))


def _other_numbers(study: Results) -> str:
    baseline, *others = (design.name for design in study.designs)
    told = [
        f"“{name}” completes {listed(shares)}"
        for name in others
        if (shares := [share for mode in _modes(study) if (share := _share(study, name, mode))])
    ]
    more = [f"and {len(told) - MOST_NAMED} more differ too"] * (len(told) > MOST_NAMED)
    cause = "; ".join([*told[:MOST_NAMED], *more])
    return cause and (
        f"Against “{baseline}”, {cause}. So their travel times and delays are not of the same "
        "trips, and those left unfinished count only with their time so far."
    )


def _share(study: Results, name: str, mode: str) -> str:
    """How far the number of its trips differs, if that is enough to matter."""
    key = f"{mode}_trips"
    change, usual = study.difference(name, key), study.mean(study.designs[0].name, key)
    if not (change and usual and change.is_clear) or abs(change.mean) <= OTHER_TRIPS * usual.mean:
        return ""
    way = "more" if change.mean > 0 else "fewer"
    return f"{abs(change.mean):,.0f} {way} trips an hour {vocabulary.TRIPS[mode]}"


def _other_routes(study: Results) -> str:
    if len(study.designs) == 1 or all(design.has_set_trips for design in study.designs):
        return ""
    return (
        "A steady population makes other trips in each design, so a travel time can change only "
        "because trips are longer or shorter. Arrivals between gates compare like with like."
    )


def _cut_short(study: Results) -> str:
    """A trip that takes longer than the warm-up cannot have ended when measuring begins."""
    if len(study.designs) == 1:
        return ""
    longest_s = {
        mode: max(mean.mean for mean in means if mean)
        for mode in _modes(study)
        if any(means := [study.mean(d.name, f"{mode}_travel_time") for d in study.designs])
    }
    slow = [
        vocabulary.TRIPS[mode]
        for mode, trip_s in longest_s.items()
        if trip_s - study.warm_up > OTHER_TRIPS * study.seconds
    ]
    return listed(slow) and (
        f"Trips {listed(slow)} outlast the warm-up, so too few of the longer ones were completed "
        "and their means are low. Use a longer warm-up."
    )
