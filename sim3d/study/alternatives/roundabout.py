"""A new roundabout, with one lane or two by the capacity manual's formula for an entry."""

import math

import numpy as np

from sim3d.errors import LevelError, listed
from sim3d.jit import Table
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.tables.rows import Side
from sim3d.study.alternatives.site import Attempt, Made, Site

ENTRY_CAPACITY, CAPACITY_FALL = 1380, 0.00102  # of one lane: 1380 e^(-0.00102 x circulating flow)
PLANNED_LOAD = 0.85  # of capacity
FLARE_M = 40
ONE_WAY_M = 4.0  # the least width of a single lane between kerbs


def as_roundabout(site: Site) -> Made:
    if len(site.members) > 1:
        raise LevelError(f"{listed(site.members)} act as one junction, and a ring has one middle")
    loads = _entry_loads(site)
    busiest = max(loads, key=loads.__getitem__)
    through = {road: int((site.lanes_of(road)["opens_at"] <= 0).sum()) for road in loads}
    load = f"{busiest} is at {loads[busiest]:.0%} of a one-lane entry's capacity"
    if loads[busiest] <= PLANNED_LOAD and max(through.values()) < 2:
        attempts = [_ring(site, 1, [], f"one lane, as even {load}.")]
    else:
        flared = [road for road in loads if loads[road] > PLANNED_LOAD and through[road] < 2]
        cause = load if loads[busiest] > PLANNED_LOAD else "two or more lanes come in by one road"
        attempts = [
            _ring(site, 2, flared, f"two lanes, as {cause}."),
            _ring(site, 2, [], f"two lanes, as {cause}. No entry has room to flare."),
            _ring(site, 1, [], f"one lane, as two do not fit; {load}."),
        ]
    level, notes = site.first_that_fits("roundabout", attempts)
    if wide := [road for road in loads if through[road] > level.junctions[site.name].ring_lanes]:
        notes.append(f"The lanes of {listed(wide)} merge as they enter.")
    return level, notes


def _ring(site: Site, lanes: int, flared: list[str], note: str) -> Attempt:
    spec, notes = site.level.junctions[site.name], [note]
    side = f"{word_for(Side.ACROSS, site.network.hand)}_m"
    if flared:
        notes.append(f"It flares to two lanes for {FLARE_M} m on {listed(flared)}.")
    if spec.pockets or spec.slip_lanes:
        notes.append("The old pockets and slip lanes are taken out.")
    pockets = {road: {side: FLARE_M} for road in flared}
    if narrow := [
        road for road in site.level.roads_by_place()[site.name] if _is_narrow(site, road)
    ]:
        notes.append(f"For buses to turn, {listed(narrow)} become {ONE_WAY_M:g} m wide.")
    keys = {"ring_lanes": lanes, "pockets": pockets, "lane_use": None, "turns_into": None}
    return Attempt(keys, notes, {road: {"lane_width_m": ONE_WAY_M} for road in narrow})


def _is_narrow(site: Site, name: str) -> bool:
    road = site.level.roads[name]
    return road.one_way and road.lanes == 1 and not road.section and road.lane_width_m < ONE_WAY_M


def _entry_loads(site: Site) -> dict[str, float]:
    """By road, as a share of what one lane could take."""
    movements = site.network.tables.movements[site.movements]
    flows = site.demand(site.network)[site.movements]
    enters, leaves = _bearings(site)
    loads = {}
    for road, way in site.ways_in.items():
        is_own = movements["from_way"] == way
        to_entry = (enters[is_own][0] - enters) % math.tau
        passes = ~is_own & (to_entry < (leaves - enters) % math.tau)
        capacity = ENTRY_CAPACITY * math.exp(-CAPACITY_FALL * flows[passes].sum())
        loads[road] = float(flows[is_own].sum() / capacity)
    return loads


def _bearings(site: Site) -> Table:
    """Where each movement joins the ring and leaves it. In the tables, it runs anticlockwise."""
    tables = site.network.tables
    paths = [tables.turns["path"][tables.turns["movement"] == each][0] for each in site.movements]
    firsts, counts = (np.array([p[key] for p in paths]) for key in ("first_sample", "sample_count"))
    ends = tables.samples[np.array([firsts, firsts + counts - 1])]
    return np.arctan2(ends["y"] - ends["y"].mean(), ends["x"] - ends["x"].mean())
