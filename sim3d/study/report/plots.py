"""Bars with intervals. Places are percentages of the width, so that they fit any screen."""

from typing import NamedTuple

from sim3d.study.intervals import Estimate
from sim3d.study.report import finding, vocabulary, wording
from sim3d.study.results import Results


class Bar(NamedTuple):
    name: str
    figure: str
    verdict: wording.Verdict
    mean: float
    low: float
    high: float


class Plot(NamedTuple):
    measure: vocabulary.Measure
    bars: list[Bar]


def plots(study: Results) -> list[Plot]:
    found = [
        Plot(vocabulary.MEASURES[key].in_units(study.units), _bars(study, key))
        for key in finding.headlines(study)
    ]
    return [plot for plot in found if plot.bars]


def _bars(study: Results, key: str) -> list[Bar]:
    means = {d.name: mean for d in study.designs if (mean := study.mean(d.name, key))}
    top = max((each.high or each.mean for each in means.values()), default=0) or 1.0

    def shares(value: Estimate) -> list[float]:
        return [round(100 * max(value.mean if end is None else end, 0) / top, 2) for end in value]

    return [
        Bar(
            name,
            wording.figure(mean, key, study.units),
            wording.verdict(study, name, key),
            *shares(mean),
        )
        for name, mean in means.items()
    ]
