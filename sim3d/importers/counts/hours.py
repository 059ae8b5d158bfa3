"""Finds the hours in which a junction was counted, and fills the gaps in one."""

import math
from bisect import bisect
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from sim3d.importers.counts.bins import Bins, Counts
from sim3d.importers.counts.classes import Recipe
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.sheets.labels import Tally

# Some counters write no zeros. Beside counts as low as this, their blank means that nobody came.
QUIET_COUNT = 4
RARE_COUNT = 1  # and so it does in a movement that has no more than this in an average bin


class Candidate(NamedTuple):
    """An hour that starts with a counted bin."""

    day: str
    start: int
    lost_bins: int  # 0 too if only one is lost, and can be bridged
    vehicles: float


@dataclass(frozen=True)
class Hour:
    counts: dict[Tally, list[float]]  # in each of its bins
    estimated: dict[Tally, int]  # how many of the bins had no count
    blanks: int  # how many blank cells were taken to mean that nobody came
    empty_bins: int  # in which no vehicle was counted at all


class Hours:
    def __init__(self, bins: Bins, recipe: Recipe) -> None:
        every = bins.every()
        self._bins = bins
        self._weights = {t: f for each in recipe.vehicles.values() for t, f in each.items()}
        means = {
            tally: fmean(count for each in every if (count := each.get(tally)) is not None)
            for tally in recipe.tallies()
        }
        self.has_vehicles = any(means[tally] for tally in self._weights)
        has_zeros = any(0 in counts.values() for counts in every)
        quiet = {t: -math.inf if has_zeros else _quiet_count(every, t) for t in means}
        self._days = {name: _Day(bins, name, self._weights, means, quiet) for name in bins.days}

    def candidates(self) -> list[Candidate]:
        found, minutes = [], self._bins.minutes
        for name, day in self._days.items():
            totals: dict[int, float] = {}
            for start in day.counted:
                starts = range(start, start + HOUR, minutes)
                for each in (each for each in starts if each not in totals):
                    totals[each] = sum(f * day.count(t, each)[0] for t, f in self._weights.items())
                lost = [each for each in starts if each not in day.counted]
                is_bridged = len(lost) == 1 and lost[0] + minutes in day.counted
                vehicles = round(sum(totals[each] for each in starts), 6)
                found.append(Candidate(name, start, len(lost) * (not is_bridged), vehicles))
        return found

    def hour(self, candidate: Candidate) -> Hour:
        day = self._days[candidate.day]
        starts = range(candidate.start, candidate.start + HOUR, self._bins.minutes)
        cells = {tally: [day.count(tally, each) for each in starts] for tally in day.known}
        gaps = {tally: sum(how == "estimated" for _, how in own) for tally, own in cells.items()}
        return Hour(
            {tally: [count for count, _ in own] for tally, own in cells.items()},
            {tally: count for tally, count in gaps.items() if count},
            sum(how == "blank" for own in cells.values() for _, how in own),
            sum(each not in day.counted for each in starts),
        )

    def span(self) -> str:
        starts = sorted({start for day in self._days.values() for start in day.counted})
        first, last = clock(starts[0]), clock(starts[-1])
        return f"bins of {self._bins.minutes} minutes start from {first} to {last}"


def _quiet_count(every: list[Counts], tally: Tally) -> float:
    is_rare = fmean(counts.get(tally) or 0 for counts in every) <= RARE_COUNT
    return math.inf if is_rare else QUIET_COUNT


class _Day:
    def __init__(
        self,
        bins: Bins,
        name: str,
        vehicles: dict[Tally, float],
        means: dict[Tally, float],
        quiet: dict[Tally, float],
    ) -> None:
        self._every = dict(sorted(bins.days[name].items()))
        self.counted = {
            start: counts
            for start, counts in self._every.items()
            if any(counts.get(tally) is not None for tally in vehicles)
        }
        self._means, self._quiet = means, quiet
        self.known = {
            tally: {
                start: count
                for start, counts in self._every.items()
                if (count := counts.get(tally)) is not None
            }
            for tally in means
        }
        self._starts = {tally: list(known) for tally, known in self.known.items()}

    def count(self, tally: Tally, start: int) -> tuple[float, str]:
        """With how it was come by."""
        if (count := self.known[tally].get(start)) is not None:
            return count, "counted"
        count = self._estimate(tally, start)
        if tally in self.counted.get(start, ()) and count <= self._quiet[tally]:
            return 0, "blank"
        return count, "estimated"

    def _estimate(self, tally: Tally, start: int) -> float:
        """The mean of the nearest counts that day; with none, the mean in the file."""
        known, starts = self.known[tally], self._starts[tally]
        place = bisect(starts, start)
        near = starts[max(place - 1, 0) : place + 1]
        near = [each for each in near if abs(each - start) <= HOUR] or near
        return fmean(known[each] for each in near) if near else self._means[tally]
