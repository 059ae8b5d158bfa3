"""Streams of people whose walks between gates cross the counted arms as often as was counted."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from sim3d.errors import listed
from sim3d.importers.map_counts.arms import Junction
from sim3d.importers.map_counts.quarters import by_period, rates_of
from sim3d.importers.map_counts.sites import title_of
from sim3d.importers.map_counts.tallies import Document
from sim3d.importers.map_counts.walks import Crosswalk, Walk, Walks
from sim3d.importers.routes import GOOD_GEH, geh
from sim3d.importers.routes.streets import Streets
from sim3d.importers.routes.weighing import weigh
from sim3d.jit import Table
from sim3d.level.demand import PedestrianArrivals

WALK_M = 500.0  # a walk so much longer is about a third as likely
WALKING_M_PER_HOUR = 4800.0
WALKS_PER_COUNT, OTHER_WALKS, MOST_WALKS = 8, 150, 1500
MOST_PER_WALK_HOUR = 10.0  # or all who strolled about a town would crowd in at its gates
SET_BACK_M = 50.0
MOST_NAMED = 12


def fit_people(streets: Streets, junctions: list[Junction], document: Document) -> list[str]:
    """If any were counted, they replace the document's people. Returns notes."""
    counted, arms, lost = dict[Crosswalk, Table](), dict[Crosswalk, str](), []
    for junction in junctions:
        for side, rates in _by_side(junction):
            arm = f"the {side} arm of {title_of(junction.counted)}"
            crosswalks = [*_crosswalks_over(streets, junction, side)]
            counted |= dict.fromkeys(crosswalks, rates)
            arms |= dict.fromkeys(crosswalks, arm)
            if rates.any() and not crosswalks:
                lost.append(arm)
    notes = _replace_people(streets, counted, arms, document) if counted else []
    if not counted and (people := streets.level.population.pedestrians):
        notes.append(f"Kept the {people:,} pedestrians that it had.")
    if lost:
        places = listed(lost, most=MOST_NAMED)
        notes.append(f"Left out, as the map has no crosswalk there: people over {places}.")
    return notes


def _replace_people(
    streets: Streets,
    counted: dict[Crosswalk, Table],
    arms: dict[Crosswalk, str],
    document: Document,
) -> list[str]:
    walks = sorted(Walks(streets), key=lambda walk: walk.length_m)
    rates = np.array([*counted.values()])
    streams, fitted = _counted_walks(walks, list(counted), rates)
    others = [*_other_walks(walks, set(counted), streets.level.population.pedestrians)]
    given = zip(
        document.get("pedestrian_arrivals", ()), streets.level.pedestrian_arrivals, strict=True
    )
    crossing = [walk for walk in walks if not walk.crosswalks.isdisjoint(counted)]
    others += [keys for keys, stream in given if not any(_takes(stream, w) for w in crossing)]
    document["pedestrian_arrivals"] = streams + others
    for key in ("pedestrians", "errands"):
        document.get("population", {}).pop(key, None)
    notes = [f"Replaced its pedestrians with walks fitted to {len(counted)} crosswalks' counts."]
    if per_hour := sum(each["per_hour"] for each in others):
        notes.append(f"Kept {per_hour:,.0f} pedestrians an hour who cross none of those.")
    missed = {
        f"{arm} ({own:,.0f} of {count:,.0f})": None
        for arm, count, own in zip(arms.values(), rates.mean(axis=1), fitted, strict=True)
        if geh(count, own) >= GOOD_GEH or (count and not own)
    }
    if missed:
        places = listed(missed, most=MOST_NAMED)
        notes.append(f"No walks between gates match the count over {places}.")
    return notes


def _by_side(junction: Junction) -> Iterator[tuple[str, Table]]:
    """People who were counted with no arm are shared out among all."""
    people = junction.counted.people
    if "" in people:
        yield from ((side, rates_of(people[""]) / len(junction.arms)) for side in junction.arms)
    else:
        yield from ((side, rates_of(profile)) for side, profile in people.items())


def _crosswalks_over(streets: Streets, junction: Junction, side: str) -> Iterator[Crosswalk]:
    """One for each half of a divided road. It may be set back, at a place of its own."""
    level, roads_at = streets.level, streets.level.roads_by_place()
    places = level.junctions | level.gates
    for name in junction.arms[side].roads if side in junction.arms else ():
        ends = level.roads[name].start, level.roads[name].end
        near, far = ends if ends[0] in junction.site else ends[::-1]
        is_short = math.dist(places[near].at, places[far].at) < SET_BACK_M
        bends = [end for end in (near, far)[: 1 + is_short] if len(roads_at[end]) == 2]
        options = [(name, near), *((road, end) for end in bends for road in roads_at[end])]
        yield from [each for each in options if each in streets.network.crosswalks][:1]


def _counted_walks(
    walks: list[Walk], crosswalks: list[Crosswalk], rates: Table
) -> tuple[list[Document], Table]:
    """Streams, and how many they bring over each crosswalk. `walks` has the shortest first."""
    hourly, guess = rates.mean(axis=1), dict[Walk, float]()
    counted = set(crosswalks)
    unused = {each for each, per_hour in zip(crosswalks, hourly, strict=True) if not per_hour}
    # Those that cross few of the others leave the fit most freedom.
    ranked = sorted(walks, key=lambda walk: len(walk.crosswalks & counted))
    for crosswalk, per_hour in zip(crosswalks, hourly, strict=True):
        own = [
            each for each in ranked if crosswalk in each.crosswalks and not unused & each.crosswalks
        ]
        guess |= dict.fromkeys(own[:WALKS_PER_COUNT], per_hour / WALKS_PER_COUNT)
    if not guess:
        return [], np.zeros(len(crosswalks))
    passes = csr_array(
        np.array([[each in walk.crosswalks for walk in guess] for each in crosswalks], float)
    )
    volumes = weigh(passes, hourly, np.array([*guess.values()]), MOST_WALKS)
    periods = zip(guess, by_period(passes, rates, volumes), strict=True)
    return [_stream(walk) | period for walk, own in periods for period in own], passes @ volumes


def _other_walks(walks: list[Walk], counted: set[Crosswalk], people: int) -> Iterator[Document]:
    """As many as would keep so many on the street, less those who use a counted crosswalk."""
    if not (walks and people):
        return
    weights = np.exp([-walk.length_m / WALK_M for walk in walks]).cumsum()
    picks = np.searchsorted(weights, (np.arange(OTHER_WALKS) + 0.5) / OTHER_WALKS * weights[-1])
    per_hour = people * WALKING_M_PER_HOUR / sum(walks[pick].length_m for pick in picks)
    per_hour = min(per_hour, MOST_PER_WALK_HOUR)
    for pick, times in zip(*np.unique(picks, return_counts=True), strict=True):
        if not walks[pick].crosswalks & counted:
            yield _stream(walks[pick]) | {"per_hour": round(float(per_hour * times), 1)}


def _takes(stream: PedestrianArrivals, walk: Walk) -> bool:
    is_bound = not stream.to or bool(stream.to.get(walk.to))
    return stream.gate == walk.gate and is_bound and stream.sidewalk in ("either", walk.sidewalk)


def _stream(walk: Walk) -> Document:
    return {"gate": walk.gate, "sidewalk": walk.sidewalk, "to": walk.to}
