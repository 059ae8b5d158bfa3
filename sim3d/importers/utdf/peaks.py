"""Gives the hour a peak quarter, where the file's peak hour factors ask for one."""

from itertools import pairwise
from typing import Any

from sim3d.importers.utdf.demand import Counted
from sim3d.importers.utdf.notes import Notes
from sim3d.level.schema import MAX_STREAMS

# Random arrivals at 400 an hour have such a factor by chance. Synchro's defaults are no lower.
CHANCE_PHF = 0.9
PEAK = {"from_s": 900, "until_s": 1800}  # the second quarter, as the streets start empty

Stream = dict[str, Any]


def with_peaks(streams: list[Stream], counted: Counted, notes: Notes) -> list[Stream]:
    """A route peaks as the first counted movement on it does, and keeps its hour's volume."""
    movements = {(start, end): own[0] for (_, start, end), own in counted.items()}
    steady, extra = [dict(stream) for stream in streams], list[Stream]()
    for stream in sorted(steady, key=lambda stream: -stream["per_hour"]):
        first = next(filter(None, map(movements.get, pairwise(stream["route"]))), None)
        if first and first.phf < CHANCE_PHF and len(steady) + len(extra) < MAX_STREAMS:
            peak = stream["per_hour"] / first.phf
            stream["per_hour"] = round((4 * stream["per_hour"] - peak) / 3, 1)
            extra.append(stream | PEAK | {"per_hour": round(peak - stream["per_hour"], 1)})
            notes.changed.add("peak hour factors, run as a peak from 15 to 30 minutes", first.node)
    return steady + extra
