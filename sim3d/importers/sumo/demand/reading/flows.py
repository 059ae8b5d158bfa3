"""When a vehicle or a person sets out, or each of a flow does."""

import math
from collections.abc import Iterator
from itertools import count, islice, takewhile
from random import Random
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.demand.reading.attributes import (
    LeftOutError,
    arguments_of,
    number,
    required,
    text_of,
    time_of,
)
from sim3d.importers.sumo.scenario import Scenario

MAX_TRIPS = 300_000
DAY_S = 86_400.0
_RATES = ("vehsPerHour", "personsPerHour", "containersPerHour", "perHour")
_TRIGGERS = ("triggered", "containerTriggered", "split")


class Clock:
    """Gives times as SUMO has them, of those who set out while the scenario runs."""

    def __init__(self, scenario: Scenario, scale: float, random: Random) -> None:
        self._begin_s, self._end_s = scenario.begin_s, scenario.end_s or math.inf
        self._scale, self._random = scale, random
        self._owed, self._left = 0.5, MAX_TRIPS

    def times_of(self, element: Element, own_scale: float) -> list[float]:
        scale = self._scale * own_scale
        is_flow = element.tag.lower().endswith("flow")
        times = self._flow(element, scale) if is_flow else self._copies(element, scale)
        drawn = list(islice(takewhile(lambda time: time < self._end_s, times), MAX_TRIPS + 1))
        kept = [time_s for time_s in drawn if time_s >= self._begin_s]
        self._left -= len(kept)
        if self._left < 0 or len(drawn) > MAX_TRIPS:
            raise ValueError(f"with it, the scenario has over {MAX_TRIPS:,} trips")
        return kept

    def start_of(self, element: Element, key: str) -> float:
        text = text_of(element, key)
        if text in _TRIGGERS:
            raise LeftOutError("Left out, as they wait for a trigger to set out")
        return self._begin_s if text in ("begin", "now") else time_of(element, key, self._begin_s)

    def _copies(self, element: Element, scale: float) -> Iterator[float]:
        required(element, "depart")
        time_s = self.start_of(element, "depart")
        copies, self._owed = divmod(self._owed + scale, 1)
        return (time_s for _ in range(int(copies)))

    def _flow(self, element: Element, scale: float) -> Iterator[float]:
        begin_s, total = self.start_of(element, "begin"), number(element, "number", math.inf)
        chance, rate, period_s = _spacing_of(element)
        is_spaced = not all(map(math.isnan, (chance, rate, period_s)))
        if not is_spaced and total == math.inf:
            raise ValueError("it needs a number, a period, a probability or a rate for each hour")
        end_s = self._end_s if self._end_s < math.inf else begin_s + DAY_S
        end_s = time_of(element, "end", math.inf if is_spaced and total < math.inf else end_s)
        if end_s < begin_s and "end" in element.attrib:
            raise ValueError("it ends before it begins")
        if 0 in (scale, total, chance, rate) or period_s == math.inf:
            return iter(())
        most = int(min(total * scale + 0.5, MAX_TRIPS + 1))
        if chance > 0:
            times = self._by_chance(begin_s - 1, -math.log1p(-min(chance * scale, 1 - 1e-12)), True)
        elif rate > 0:
            times = self._by_chance(begin_s, rate * scale, False)
        else:
            gap_s = (period_s if is_spaced else (end_s - begin_s) / total) / scale
            times = (begin_s + gap_s * index for index in count())
        return islice(takewhile(lambda time_s: time_s < end_s or time_s == begin_s, times), most)

    def _by_chance(self, time_s: float, rate: float, is_on_the_second: bool) -> Iterator[float]:
        while True:
            gap_s = self._random.expovariate(rate)
            time_s += math.ceil(gap_s) if is_on_the_second else gap_s
            yield time_s


def _spacing_of(element: Element) -> tuple[float, float, float]:
    """The chance for each second, the rate of a Poisson flow, and the period; NaN if not given."""
    chance, period_s = number(element, "probability", math.nan), math.nan
    rate, *_ = *arguments_of(text_of(element, "period"), "exp", "period"), math.nan
    if math.isnan(rate):
        period_s = time_of(element, "period", math.nan)
    for per_hour in (number(element, key, 0) for key in _RATES if key in element.attrib):
        period_s = 3600 / per_hour if per_hour else math.inf
    if rate < 0 or period_s <= 0:
        raise ValueError("period must be above 0")
    return chance, rate, period_s
