"""What was counted, by the movements of the map that it passed along."""

from collections import defaultdict
from typing import Any

import numpy as np

from sim3d.importers.map_counts.arms import Junction
from sim3d.importers.map_counts.quarters import QUARTERS, rates_of
from sim3d.importers.map_counts.sites import title_of
from sim3d.importers.routes.streets import CountKey, Streets, counted_volumes
from sim3d.importers.text import one_line
from sim3d.importers.writing import MAX_TITLE
from sim3d.jit import Table

MAX_LABEL = 20

Rates = dict[CountKey, Table]  # an hour, in each quarter of the hour
Document = dict[str, Any]


class Tallies:
    """Across a divided road, a turn is several movements of the map. Each gets the sum of those
    that use it. The level's own counts stay, away from the junctions that were counted afresh."""

    def __init__(self, streets: Streets, junctions: list[Junction]) -> None:
        self._streets, self._junctions = streets, junctions
        self._sites = {name for junction in junctions for name in junction.site}
        self._labels = defaultdict[CountKey, list[str]](list)
        self.vehicles: Rates = {
            key: np.full(QUARTERS, per_hour)
            for key, per_hour in counted_volumes(streets.level).items()
            if key[0] not in self._sites
        }
        self.trucks: Rates = {}
        self.bicycles: Rates = {}
        self.left_out: list[tuple[str, str, float]] = []  # the junction, the movement, an hour
        for junction in junctions:
            self._add(junction)

    def _add(self, junction: Junction) -> None:
        counted = junction.counted
        for movement in counted.vehicles | counted.bicycles:
            keys = self._keys_of(junction, movement)
            for key in keys:
                self._labels[key].append(movement)
            kinds = zip(
                (self.vehicles, self.trucks, self.bicycles),
                (counted.vehicles, counted.trucks, counted.bicycles),
                strict=True,
            )
            for rates, profiles in (kind for kind in kinds if kind[1]):
                own = rates_of(profiles.get(movement, (0.0,)))
                rates.update({key: rates.get(key, 0.0) + own for key in keys})
            per_hour = counted.flows.get(movement, 0)
            if not keys and (per_hour or any(counted.bicycles.get(movement, ()))):
                self.left_out.append((title_of(counted), movement, per_hour))

    def _keys_of(self, junction: Junction, movement: str) -> list[CountKey]:
        path, is_plain = junction.path_of(movement), self._streets.tables.movements["is_plain"]
        passages = (
            self._streets.passages[row] for row in [r for r in path if not is_plain[r]] or path
        )
        return [(each[0][1], each[0][0], each[-1][0]) for each in passages]

    def write(self, document: Document) -> None:
        """Give the level's junctions their counts and names."""
        specs = document["junctions"]
        for junction in self._junctions:
            for name in junction.site:
                specs[name].pop("counts", None)
                if title := one_line(junction.counted.name)[:MAX_TITLE]:
                    specs[name].setdefault("name", title)
        for key, labels in self._labels.items():
            if key not in self.vehicles:
                continue
            per_hour = self.vehicles[key].mean()
            count = {"from": key[1], "to": key[2], "per_hour": round(float(per_hour), 1)}
            label = "+".join(labels)[: MAX_LABEL - 1]
            specs[key[0]].setdefault("counts", []).append(count | {"label": label})
