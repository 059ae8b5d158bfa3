"""Likely routes by way of one movement: between busy gates, and not out of their way."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.quickest import Quickest
from sim3d.importers.routes.streets import Streets
from sim3d.jit import Table

GATES_WEIGHED = 30  # at each end
TRIP_S, DETOUR_S = 240.0, 20.0  # a trip that takes or loses so much is about a third as likely


class Trips:
    def __init__(self, streets: Streets, quickest: Quickest) -> None:
        self._streets, self._quickest = streets, quickest
        self._entries, self._exits = (
            _Gates(streets, sorted(ways), quickest.kind)
            for ways in (streets.entries, streets.exits)
        )

    def by_way_of(self, movements: Iterable[int], most: int) -> dict[Route, float]:
        """The likeliest, with shares that add up to 1; none if no gates can be joined so."""
        found: dict[Route, float] = {}
        for movement in (each for each in movements if not self._quickest.is_barred[each]):
            found |= self._unlikeliness(movement, most)
        best = sorted(found, key=found.__getitem__)[:most]
        weights = np.exp([found[best[0]] - found[route] for route in best])
        return dict(zip(best, (weights / weights.sum()).tolist(), strict=True))

    def _unlikeliness(self, movement: int, most: int) -> dict[Route, float]:
        """Of the likeliest routes, as minus a logarithm."""
        quickest, links = self._quickest, self._streets.links_of(movement, self._quickest.kind)
        if not (links and len(self._entries.ways) and len(self._exits.ways)):
            return {}
        tree_to, tree_from = cache(quickest.tree_to), cache(quickest.tree_from)
        starts, before_s, firsts = self._entries.nearest(
            [tree_to(lane).times_s for lane, _ in links]
        )
        ends, after_s, lasts = self._exits.nearest([tree_from(lane).times_s for _, lane in links])
        by_link_s = before_s[:, :, None] + quickest.movements_s[movement] + after_s[:, None, :]
        costs = self._costs(starts, ends, by_link_s.min(axis=0))
        found: dict[Route, float] = {}
        for start, end in zip(
            *np.unravel_index(costs.argsort(axis=None), costs.shape), strict=True
        ):
            if len(found) == most or costs[start, end] == np.inf:
                break
            link = int(by_link_s[:, start, end].argmin())
            before, after = tree_to(links[link][0]), tree_from(links[link][1])
            route = quickest.route(before, int(firsts[link, start]), after, int(lasts[link, end]))
            if len({self._streets.to_way[each] for each in route}) == len(route):  # so no loop
                found[route] = costs[start, end]
        return found

    def _costs(self, starts: Table, ends: Table, times_s: Table) -> Table:
        if not times_s.size:
            return times_s
        ways = self._streets.tables.ways
        least_s = np.array([self._quickest.from_entry(way)[ends] for way in starts.tolist()])
        least_s[(ways["road"][starts][:, None] == ways["road"][ends]) | np.isinf(least_s)] = 0
        appeal = _appeal(ways[starts])[:, None] + _appeal(ways[ends])
        return times_s / TRIP_S + (times_s - least_s) / DETOUR_S - appeal


class _Gates:
    """The ways in from gates, or those out."""

    def __init__(self, streets: Streets, ways: list[int], kind: int) -> None:
        lanes = {way: sorted(own) for way in ways if (own := streets.lanes_of(way, kind))}
        widest = max(map(len, lanes.values()), default=0)
        self.ways = np.array([*lanes], int)
        self._lanes = np.array([(own * widest)[:widest] for own in lanes.values()], int)
        self._appeal = _appeal(streets.tables.ways[self.ways])

    def nearest(self, lanes_s: list[Table]) -> tuple[Table, Table, Table]:
        """The likeliest ways; and for each row of times and way, the time and the best lane."""
        times_s = np.array(lanes_s)[:, self._lanes]
        costs = times_s.min(axis=(0, 2)) / TRIP_S - self._appeal
        kept = np.argsort(costs, kind="stable")[: min(GATES_WEIGHED, np.isfinite(costs).sum())]
        times_s = times_s[:, kept]
        return self.ways[kept], times_s.min(axis=2), self._lanes[kept, times_s.argmin(axis=2)]


def _appeal(ways: Table) -> Table:
    """A gate draws trips as the square of its road's popularity, which is for local traffic."""
    return 2 * np.log(np.maximum(ways["popularity"], 0.01))
