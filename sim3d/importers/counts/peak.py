"""Picks one hour for all the junctions."""

from sim3d.errors import listed
from sim3d.importers.counts.bins import day_key
from sim3d.importers.counts.hours import Candidate

MAX_DAYS_SHOWN = 10


def on_date(candidates: list[Candidate], date: str) -> list[Candidate]:
    found = [each for each in candidates if day_key(each.day) == day_key(date)]
    if not found:
        known = list(dict.fromkeys(each.day for each in candidates if each.day))
        have = f"it has {listed(known, most=MAX_DAYS_SHOWN)}" if known else "it has no dates"
        raise ValueError(f"nothing was counted on {date}; {have}")
    return found


def joint_peak(junctions: list[list[Candidate]]) -> list[Candidate] | None:
    """The time of day at which they carry most together, of those counted most fully at all.

    It is on one date if they have any in common. Neighbours are often counted on different days.
    """
    keys = {day: day_key(day) for day in {each.day for own in junctions for each in own}}
    by_date = [{(keys[each.day], each.start): each for each in own} for own in junctions]
    by_time = [
        {(day_key(""), each.start): each for each in sorted(own, key=_merit)} for own in junctions
    ]
    options = [
        [hours[key] for hours in table]
        for table in (by_date, by_time)
        for key in table[0]
        if all(key in hours for hours in table)
    ]

    def merit(hours: list[Candidate]) -> tuple[int, bool, float]:
        is_one_day = len({keys[each.day] for each in hours}) == 1
        lost_bins, vehicles = (sum(column) for column in zip(*map(_merit, hours), strict=True))
        return int(lost_bins), is_one_day, round(vehicles, 6)

    return max(options, key=merit, default=None)


def _merit(hour: Candidate) -> tuple[int, float]:
    return -hour.lost_bins, hour.vehicles
