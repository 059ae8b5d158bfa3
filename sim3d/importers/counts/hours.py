"""Picks the hour, and works out its flows."""

import math
from bisect import bisect
from dataclasses import dataclass
from statistics import fmean

from sim3d.errors import listed
from sim3d.importers.counts.bins import Bins, Counts, day_key
from sim3d.importers.counts.clock import HOUR, clock, minute_of
from sim3d.importers.counts.sheet import MOVEMENTS

# Some counters write no zeros. Beside counts as low as this, their blank means that nobody came.
QUIET_COUNT = 4
RARE_COUNT = 1  # and so it does in a movement that has no more than this in an average bin
MAX_DAYS_SHOWN = 10


@dataclass(frozen=True)
class Hour:
    day: str
    start: int
    flows: dict[str, float]  # vehicles an hour, for each movement that was ever counted
    estimated: dict[str, int]  # by movement, how many of the bins had no count
    blanks: int  # how many blank cells were taken to mean that nobody came
    empty_bins: int  # in which nothing was counted at all
    bins: dict[str, tuple[float, ...]]


def choose_hour(bins: Bins, date: str | None, hour: str | None) -> Hour:
    """The busiest hour, of those that start at `hour` and lie on `date`, where these are given."""
    every = [counts for day in bins.days.values() for counts in day.values()]
    means = {
        movement: fmean(counted)
        for movement in MOVEMENTS
        if (counted := [count for each in every if (count := each.get(movement)) is not None])
    }
    if not any(means.values()):
        raise ValueError("no vehicle was counted")
    quiet = {movement: _quiet_count(every, movement) for movement in means}
    if any(0 in counts.values() for counts in every):
        quiet = dict.fromkeys(means, -math.inf)
    days = [_Day(name, bins, means, quiet) for name in _days_on(bins, date)]
    if hour is None:
        starts = [(day, start) for day in days for start in day.counted]
        whole = [(day, start) for day, start in starts if day.has_whole_hour_from(start)]
        hours = [day.hour_from(start) for day, start in whole or starts]
        if not whole:  # less than an hour was counted: use as much as there is
            hours = sorted(hours, key=lambda each: each.empty_bins)[:1]
    else:
        start = minute_of(hour)
        if start is None:
            raise ValueError(f"--hour takes the time at which it starts, such as 16:30, not {hour}")
        hours = [day.hour_from(start) for day in days if start in day.counted]
    if not hours:
        raise ValueError(f"no counts {f'start at {hour}' if hour else 'were made'}; {_spans(days)}")
    return max(hours, key=lambda each: round(sum(each.flows.values()), 6))


def _quiet_count(every: list[Counts], movement: str) -> float:
    is_rare = fmean(counts.get(movement) or 0 for counts in every) <= RARE_COUNT
    return math.inf if is_rare else QUIET_COUNT


def _days_on(bins: Bins, date: str | None) -> list[str]:
    days = [day for day in bins.days if date is None or day_key(day) == day_key(date)]
    if not days:
        known = [day for day in bins.days if day]
        have = f"it has {listed(known, most=MAX_DAYS_SHOWN)}" if known else "it has no dates"
        raise ValueError(f"nothing was counted on {date}; {have}")
    return days


def _spans(days: list["_Day"]) -> str:
    starts = sorted({start for day in days for start in day.counted})
    if not starts:
        return "every cell of that day is empty"
    return f"bins of {days[0].minutes} minutes start from {clock(starts[0])} to {clock(starts[-1])}"


class _Day:
    def __init__(
        self, name: str, bins: Bins, means: dict[str, float], quiet: dict[str, float]
    ) -> None:
        self.name, self.minutes = name, bins.minutes
        self.counted: dict[int, Counts] = {
            start: counts
            for start, counts in sorted(bins.days[name].items())
            if any(count is not None for count in counts.values())
        }
        self._means, self._quiet = means, quiet
        self._known = {
            movement: {
                start: count
                for start, counts in self.counted.items()
                if (count := counts.get(movement)) is not None
            }
            for movement in means
        }
        self._starts = {movement: list(known) for movement, known in self._known.items()}

    def has_whole_hour_from(self, start: int) -> bool:
        """One lost bin may be bridged, but an hour that runs past the end of counting is none."""
        lost = [t for t in range(start, start + HOUR, self.minutes) if t not in self.counted]
        return not lost or (len(lost) == 1 and lost[0] + self.minutes in self.counted)

    def hour_from(self, start: int) -> Hour:
        starts = range(start, start + HOUR, self.minutes)
        flows, estimated, blanks = dict.fromkeys(self._means, 0.0), dict[str, int](), 0
        bins: dict[str, tuple[float, ...]] = dict.fromkeys(self._means, ())
        for movement, known in self._known.items():
            for each in starts:
                count = known.get(each)
                if count is None:
                    count = self._estimate(movement, each)
                    is_blank = movement in self.counted.get(each, ())
                    if is_blank and count <= self._quiet[movement]:
                        count, blanks = 0, blanks + 1
                    else:
                        estimated[movement] = estimated.get(movement, 0) + 1
                flows[movement] += count
                bins[movement] += (count,)
        empty = sum(each not in self.counted for each in starts)
        return Hour(self.name, start, flows, estimated, blanks, empty, bins)

    def _estimate(self, movement: str, start: int) -> float:
        """The mean of the nearest counts that day; with none, the movement's mean in the file."""
        known, starts = self._known[movement], self._starts[movement]
        place = bisect(starts, start)
        near = starts[max(place - 1, 0) : place + 1]
        near = [each for each in near if abs(each - start) <= HOUR] or near
        return fmean(known[each] for each in near) if near else self._means[movement]
