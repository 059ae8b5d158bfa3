"""Finds the place on a map where each junction was counted."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, permutations
from pathlib import Path
from typing import NamedTuple

from sim3d.errors import listed, suggestion
from sim3d.importers.counts import CountedJunction
from sim3d.importers.map_counts.names import PARTLY_ALIKE, Street, likeness, street_of, streets_in
from sim3d.importers.text import folded
from sim3d.level import Level
from sim3d.level.origin import to_metres
from sim3d.network import Network
from sim3d.network.reachability import Links

ONE_SITE_M = 70.0  # between the junctions of divided roads that cross
MOST_STREETS = 10
NEAR_M = 60.0  # to the place that a file gives

Site = tuple[str, ...]  # one junction of the level, or several that were counted as one


class Heading(NamedTuple):
    """What a file says of where a junction is."""

    path: Path
    name: str
    id: str
    streets: dict[str, str]
    place: tuple[float, float] | None


def title_of(counted: Heading | CountedJunction) -> str:
    return counted.name or counted.id or counted.path.name


def chosen_sites(
    level: Level, junctions: Sequence[Heading], matches: Iterable[str]
) -> dict[int, list[str]]:
    """What `--match NAME=JUNCTION` says, by the place of each counted junction in the list."""
    chosen = {}
    for match in matches:
        name, _, places = match.rpartition("=")
        if not folded(name):
            raise ValueError(f"--match takes NAME=JUNCTION, not {match!r}")
        names = [each.strip() for each in places.split(",")]
        for unknown in (each for each in names if each not in level.junctions):
            hint = suggestion(unknown, level.junctions)
            raise ValueError(f"--match: the map has no junction {unknown!r}; {hint}")
        chosen[_named(junctions, name)] = names
    return chosen


def _named(junctions: Sequence[Heading], name: str) -> int:
    """By its name, its id or its file; or else by a part of its name."""
    wanted, rows = folded(name), list(enumerate(junctions))
    whole = [
        at for at, j in rows if wanted in map(folded, (j.name, j.id, j.path.name, str(j.path)))
    ]
    found = whole or [at for at, each in rows if wanted in folded(each.name)]
    if len(found) != 1:
        titles = listed((title_of(junctions[at]) for at in found or range(len(rows))), most=12)
        amount = "several" if found else "none"
        raise ValueError(f"--match: {name!r} names {amount} of the counted junctions: {titles}")
    return found[0]


class Finder:
    def __init__(self, level: Level, network: Network) -> None:
        self._level, self._joined = level, network.joined
        self._roads_at = level.roads_by_place()
        self._street_of = cache(street_of)
        self._members: dict[str, list[str]] = {}
        for name, group in network.joined.items():
            self._members.setdefault(group, []).append(name)

    def find(self, counted: Heading, is_alone: bool) -> Site:
        """By its streets, its id or its place; empty if none fits, and a ValueError if several."""
        sites = self._by_name(counted)
        ids = [each for each in (counted.id, counted.name) if each in self._level.junctions]
        if len(sites) != 1 and ids:
            return self.site_of(ids[:1])
        if len(sites) != 1 and (near := self._near(counted)):
            return next((site for site in sites if near in site), self.site_of([near]))
        if not sites and is_alone and not counted.name:
            sites = [self.site_of([name]) for name in self._members if self._is_crossing(name)]
        if len(sites) > 1:
            options = listed(map(self._described, sites), "or", most=8)
            example = f'--match "{title_of(counted)}={",".join(sites[0])}"'
            raise ValueError(f"it could be {options}; say which, as in {example}")
        return sites[0] if sites else ()

    def site_of(self, names: Iterable[str]) -> Site:
        """With the junctions that act as one with these, and any node on a road between them."""
        found = {member: None for name in names for member in self._members[self._joined[name]]}
        for between in dict.fromkeys(end for name in found for end in self._neighbours(name)):
            ends = [end for end in self._neighbours(between) if end in found]
            if len(set(ends)) > 1 and self._apart_m(between, ends[0]) < ONE_SITE_M:
                found |= dict.fromkeys(self._members[self._joined[between]])
        return tuple(found)

    def _by_name(self, counted: Heading) -> list[Site]:
        junctions, title = self._level.junctions, folded(counted.name)
        if named := [
            name for name, each in junctions.items() if title and folded(each.name) == title
        ]:
            return self._grouped(named)
        streets = streets_in(" & ".join([counted.name, *counted.streets.values()]))[:MOST_STREETS]
        pairs = [pair for pair in permutations(streets, 2) if likeness(*pair) <= PARTLY_ALIKE]
        scores = {group: self._score(members, pairs) for group, members in self._members.items()}
        best = max(scores.values(), default=0.0)
        sites = self._grouped([group for group, score in scores.items() if score])
        return [site for site in sites if any(scores.get(name) == best for name in site)]

    def _score(self, members: list[str], pairs: list[tuple[Street, Street]]) -> float:
        """How like a pair of counted streets any two that meet there are."""
        names = {self._level.roads[road].name for each in members for road in self._roads_at[each]}
        scores = (
            likeness(first, own) * likeness(second, other)
            for own, other in combinations(map(self._street_of, names), 2)
            for first, second in pairs
        )
        return max(scores, default=0.0)

    def _grouped(self, names: list[str]) -> list[Site]:
        def is_close(first: str, second: str) -> bool:
            members = (self._members[self._joined[name]] for name in (first, second))
            own, others = members
            return min(self._apart_m(a, b) for a in own for b in others) < ONE_SITE_M

        close = Links(
            (first, second) for first in names for second in names if is_close(first, second)
        )
        groups = (close.reached([name]) for name in names)
        return [*dict.fromkeys(self.site_of(n for n in names if n in group) for group in groups)]

    def _near(self, counted: Heading) -> str | None:
        if counted.place is None or self._level.origin is None:
            return None
        at, junctions = to_metres(self._level.origin, counted.place)[0], self._level.junctions
        apart_m = {
            name: math.dist(junction.at, at)
            for name, junction in junctions.items()
            if self._is_crossing(name)
        }
        return min(
            (n for n in apart_m if apart_m[n] < NEAR_M), key=apart_m.__getitem__, default=None
        )

    def _is_crossing(self, name: str) -> bool:
        return any(len(self._roads_at[each]) > 2 for each in self._members[self._joined[name]])

    def _neighbours(self, name: str) -> list[str]:
        roads = (self._level.roads[road] for road in self._roads_at[name])
        ends = (road.end if road.start == name else road.start for road in roads)
        return [end for end in ends if end in self._level.junctions]

    def _apart_m(self, first: str, second: str) -> float:
        return math.dist(self._level.junctions[first].at, self._level.junctions[second].at)

    def _described(self, site: Site) -> str:
        x, y = self._level.junctions[site[0]].at
        return f"{site[0]} (at x = {x:.0f}, y = {y:.0f})"
