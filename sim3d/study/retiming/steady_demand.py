"""A level's demand at its mean over a full run, so that a short run stands for the whole of it.

Time before the first traffic begins or after the last ends is left out of that mean.
"""

import numpy as np

from sim3d.study.retiming.trials import Span
from sim3d.study.retiming.writing import Document

STREAMS = ("arrivals", "pedestrian_arrivals")
TIMETABLES = ("departures", "pedestrian_departures")

Period = tuple[float, float]


def with_steady_demand(document: Document, full: Span, short: Span, seed: int) -> Document:
    """Streams take their mean rates. Single trips are sampled, and set out at random times."""
    whole = full.warm_up_s, full.warm_up_s + full.seconds
    streams = [stream for key in STREAMS for stream in document.get(key, ())]
    timetables = [entry for key in TIMETABLES for entry in document.get(key, ())]
    periods = [_period(stream, whole) for stream in streams if stream["per_hour"]]
    moments_s = [time_s for period in periods if period[1] > period[0] for time_s in period]
    trips_s = [entry["at_s"][at] for entry in timetables for at in _within(entry, whole)]
    # A few trips that set out together are no rate to keep up for a whole run.
    busy_s = max(float(np.ptp(moments_s + trips_s or [0])), short.seconds if trips_s else 1)

    steady = {
        key: [_steady(stream, whole, busy_s) for stream in document[key]]
        for key in STREAMS
        if key in document
    }
    if short.seconds < full.seconds:
        random, run_s = np.random.default_rng(seed), short.warm_up_s + short.seconds
        for key in (key for key in TIMETABLES if key in document):
            samples = (_sampled(entry, whole, busy_s, run_s, random) for entry in document[key])
            steady[key] = [sample for sample in samples if sample["at_s"]]
    return document | steady


def _period(stream: Document, whole: Period) -> Period:
    return max(stream.get("from_s", 0), whole[0]), min(stream.get("until_s") or whole[1], whole[1])


def _steady(stream: Document, whole: Period, busy_s: float) -> Document:
    start_s, end_s = _period(stream, whole)
    kept = {key: value for key, value in stream.items() if key not in ("from_s", "until_s")}
    return kept | {"per_hour": stream["per_hour"] * max(end_s - start_s, 0) / busy_s}


def _within(entry: Document, whole: Period) -> list[int]:
    return [at for at, time_s in enumerate(entry["at_s"]) if whole[0] <= time_s < whole[1]]


def _sampled(
    entry: Document, whole: Period, busy_s: float, run_s: float, random: np.random.Generator
) -> Document:
    """With as many trips as its mean rate gives a short run, rounded up or down by chance."""
    trips = _within(entry, whole)
    count = int(len(trips) * run_s / busy_s + random.random())
    sample = entry | {"at_s": np.sort(random.uniform(0, run_s, count)).round(2).tolist()}
    if isinstance(kinds := entry.get("kind"), list):
        sample["kind"] = [kinds[at] for at in random.choice(trips, count)]
    return sample
