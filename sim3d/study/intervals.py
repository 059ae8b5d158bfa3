"""Means with 95% confidence intervals."""

import math
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    """With one value there is no interval, and `low` and `high` are None."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low is not None and self.high is not None and self.low * self.high > 0


def estimate(values: Iterable[float | None]) -> Estimate | None:
    """Student's t interval. A run in which the measure had nobody to average over is left out."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return Estimate(known[0]) if known else None
    from scipy.special import stdtrit

    mean = fmean(known)
    margin = float(stdtrit(len(known) - 1, 0.975)) * stdev(known) / math.sqrt(len(known))
    return Estimate(mean, mean - margin, mean + margin)


def paired(values: Iterable[float | None], baseline: Iterable[float | None]) -> Estimate | None:
    """Of the differences seed by seed, which cancels the luck that both runs shared."""
    pairs = zip(values, baseline, strict=True)
    return estimate(one - other for one, other in pairs if one is not None and other is not None)
