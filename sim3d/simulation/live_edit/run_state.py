"""A run in the world's terms: who is where, doing what, and what has been counted.

It names roads, gates, stops and states, and places the rest by coordinates, so it means the same
on any network and engine. A checkpoint stores it, which makes its terms a file format: when an
engine column changes, change what a term is copied from, and never the term. A term that a file
lacks keeps the value that a newcomer would have. `docs/reference/files.md` describes the tables.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.jit.records import column_of
from sim3d.level import Level
from sim3d.machines.compiler import CompiledCharts
from sim3d.network import Network

Columns = dict[str, Table]
RunState = dict[str, Columns]  # by table
Copies = dict[str, str]  # for each term, the engine's column; empty in a plain array


class City(NamedTuple):
    level: Level
    network: Network
    charts: CompiledCharts
    world: World


def alike(terms: str) -> Copies:
    """Terms whose columns have the same names."""
    return {term: term for term in terms.split()}


BODY = {"x": "box.x", "y": "box.y", "z": "box.z", "facing_x": "box.dx", "facing_y": "box.dy"}
AGENT = BODY | alike("id key speed distance draws overruled_at")
VEHICLES = (
    AGENT
    | alike("pitch acceleration has_planned_turn changed_at lane_wait goes_round free_speed delay")
    | alike("sees_line has_queued stood_at_line requested_at waited exit_full_for exit_wait")
    | alike("incident_left incident_count shift shift_length")
    | {"pass_aside": "passing.aside", "pass_length": "passing.length"}
    | alike("passes_in_lane passes_cyclist is_off_lane is_reversing out_of_bay stay_until")
    | {"filter_aside": "filtering.aside", "filter_length": "filtering.length"}
    | {"trip_delay": "trip.delay"}
    | {"pull_in_aside": "pull_in.aside", "pull_in_length": "pull_in.length"}
    | {term: f"service.{term}" for term in alike("doors left_at wanted_at boarded_at alighted_at")}
    | {"due_at": "service.due_at"}
    | {term: f"trip.{term}" for term in alike("is_timed entered_at has_merged is_cut_off")}
)
# Places along a vehicle's route. Their terms count from its nose.
VEHICLE_MARKS = {
    "shift_start": "shift_start",
    "may_reach": "may_reach",
    "pass_start": "passing.start",
    "pass_back": "passing.back",
    "filter_start": "filtering.start",
    "filter_back": "filtering.back",
    "pull_in_start": "pull_in.start",
    "pull_in_back": "pull_in.back",
}
PEOPLE = (
    AGENT
    | alike("pace is_slow keeps_right direction stalled spot crossing_line at_kerb on_road")
    | alike("waited kerb_wait is_replaced in_doorway takes_bus place bus_wait granted_at")
    | {"velocity_x": "vx", "velocity_y": "vy", "may_cross": "granted"}
    | {term: f"walk.{term}" for term in alike("is_timed lost_at_kerbs lost_in_crowds")}
    | {f"passage_{term}": f"passage.{term}" for term in alike("x y length sight")}
    | {"passage_facing_x": "passage.dx", "passage_facing_y": "passage.dy"}
    | alike("on_island seat_until rides_begun")
    | {"walk_is_whole": "walk.is_whole", "walk_began_at": "walk.began_at"}
    | {"kerb_wait_counted": "walk.kerb_wait"}
)
OBSTACLES = BODY | alike("id landed") | {f"half_{s}": f"box.half_{s}" for s in ("length", "width")}
TOTALS = alike("trips_completed trips_failed trips_timed travel_time open_road_vehicles") | alike(
    "open_road_delay walks_timed lost_at_kerbs lost_in_crowds whole_walks walking_time "
    "mode_trips mode_travel_time mode_delay"
)
RUN = (
    alike("tick next_id rays wanted_vehicles vehicles_made people_made unplaced_people")
    | alike("people_indoors people_come_out vehicle_ticks person_ticks vehicle_distance")
    | alike("person_distance collisions diversions queue_samples held_back_time people_left")
    | alike("errands_done pairs slow_people boardings alightings bus_wait buses_given_up")
    | alike("emergency_stops stops_served stops_missed breakdowns accidents passes repairs")
    | alike("parked_at_start parkings deliveries sittings")
    | {"vehicles_left": "trips_done"}
    | {term: f"totals.{term}" for term in TOTALS}
)
WEATHER = alike("rain_left dry_left draws spells rain_ticks")
CONTROLLERS = alike("forced late_by")
RINGS = alike("phase_time is_forced has_gap is_resting is_unlit")
STREAMS = alike("arrived next_arrival entered oldest_arrival most_waiting waiting_time") | alike(
    "gate_time skipped"
)
MOVEMENTS = alike("volume delay queue_sum queue_max back back_max backs left_over") | alike(
    "is_green period_samples period_back"
)
CROSSWALKS = alike("volume wait")
KERBS = alike("x y crosswalk") | {"facing_x": "dx", "facing_y": "dy"}


def column(table: Table, name: str) -> Table:
    return column_of(table, tuple(filter(None, name.split("."))))


def read_terms(table: Table, copies: Copies) -> Columns:
    return {term: column(table, name).copy() for term, name in copies.items()}


def write_terms(table: Table, rows: Table | slice, terms: Columns, copies: Copies) -> None:
    for term in copies.keys() & terms.keys():
        column(table, copies[term])[rows] = terms[term]


def select(terms: Columns, rows: Table) -> Columns:
    return {term: values[rows] for term, values in terms.items()}


def names_at(names: Iterable[str], rows: Table) -> Table:
    """The name of each row, and an empty one for NONE."""
    return np.array([*names, ""], str)[rows]


def mirrored(state: RunState, hand: int) -> RunState:
    """Between the world, and the engine's mirror image of a level that drives on the left."""
    return {
        name: {
            term: values * hand if term == "y" or term.endswith("_y") else values
            for term, values in terms.items()
        }
        for name, terms in state.items()
    }
