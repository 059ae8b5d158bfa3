"""Packs the people who set out at given times, with their doors and their rides."""

import numpy as np

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.level.timetable import Ride
from sim3d.network.tables.rows import RIDE, STREAM, Rows, Tables
from sim3d.network.tables.runs import table_of
from sim3d.network.timetables.departures import Timetables

DOOR_WITHIN_M = 250.0


def with_walks(level: Level, tables: Tables, hand: int) -> Tables:
    """Add a stream for each of the level's `pedestrian_departures`."""
    walks = level.pedestrian_departures
    if not walks:
        return tables
    districts, timetables = districts_of(tables), Timetables(level, tables.departures)
    rides, columns, bound_to = Rows(RIDE), [], np.full(len(walks), NONE)
    first_calls = dict(zip(level.bus_lines, tables.lines["first_call"].tolist(), strict=True))
    of_calls = districts[tables.stops["sidewalk"][tables.stop_calls["stop"]]].tolist()
    for index, walk in enumerate(walks):
        planned = {"is_people": True, "first_ride": len(rides), "ride_count": len(walk.rides)}
        columns.append(timetables.add(walk.at_s) | planned)
        for ride in walk.rides:
            call, last_call = (first_calls[ride.line] + at for at in calls_of(level, ride))
            rides.add(call=call, last_call=last_call)
            if of_calls[call] != of_calls[last_call] or bound_to[index] not in (
                NONE,
                of_calls[call],
            ):
                cause = "no sidewalk leads from one of these stops to the others"
                raise LevelError(f"pedestrian_departures[{index}].rides: {cause}")
            bound_to[index] = of_calls[call]
    ends = np.array([(walk.start, walk.end) for walk in walks]) * (1, hand)
    doors = doors_for(tables, districts, ends, bound_to)
    for index in np.flatnonzero(doors[:, 0] == NONE).tolist():
        cause = f"no sidewalk joins doors within {DOOR_WITHIN_M:g} m of `from` and `to`"
        raise LevelError(f"pedestrian_departures[{index}]: {cause}")
    streams = table_of(columns, STREAM)
    streams["door"], streams["last_door"] = doors.T
    return tables._replace(
        streams=np.concatenate([tables.streams, streams], dtype=STREAM),
        departures=timetables.table(),
        rides=rides.table(),
    )


def calls_of(level: Level, ride: Ride) -> tuple[int, int]:
    """Where a ride begins and ends, among its line's stops."""
    stops = level.bus_lines[ride.line].stops
    first = stops.index(ride.start)
    return first, stops.index(ride.end, first + 1)


def districts_of(tables: Tables) -> Table:
    """For each sidewalk, a number that it shares with all that can be walked to."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    near, count = tables.kerbs["sidewalk"], len(tables.sidewalks)
    links = coo_array((np.ones(len(near)), (near, near[tables.kerbs["far_kerb"]])), (count, count))
    return csgraph.connected_components(links, directed=False)[1]


def doors_for(tables: Tables, districts: Table, ends: Table, bound_to: Table) -> Table:
    """For each pair of points, the nearest pair of doors in one district; or NONE for both.

    `bound_to` has the district that each pair must be in, or NONE.
    """
    from scipy.spatial import KDTree

    chosen, least_m = np.full((len(ends), 2), NONE), np.full(len(ends), np.inf)
    of_doors = districts[tables.doors["sidewalk"]]
    for district in np.unique(of_doors):
        rows = np.flatnonzero(of_doors == district)
        tree = KDTree(np.c_[tables.doors["x"][rows], tables.doors["y"][rows]])
        apart_m, nearest = tree.query(ends, distance_upper_bound=DOOR_WITHIN_M)
        is_better = (apart_m.sum(axis=1) < least_m) & np.isin(bound_to, (NONE, district))
        chosen[is_better], least_m[is_better] = rows[nearest[is_better]], apart_m[is_better].sum(1)
    return chosen
