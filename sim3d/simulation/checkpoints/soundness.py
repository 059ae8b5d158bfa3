"""Checks a world that came from a file, since kernels do not check their indices."""

from functools import reduce

import numpy as np

from sim3d.engine.core.make_world import MAX_OBSTACLE_M
from sim3d.engine.core.world import Aspect, Cause, World
from sim3d.jit.compiling import NONE, Table
from sim3d.machines.signal import Interval
from sim3d.network.tables.rows import PLANS, Side
from sim3d.network.transit.stops import MOST_PLACES
from sim3d.network.vehicle_kinds import LONGEST_M, PERSON_LENGTH_M, PERSON_WIDTH_M, WIDEST_M

# For each table, the columns that point into it.
_POINTERS = {
    "states": "vehicles.mind.state people.mind.state controller_states.mind.state "
    "weather.mind.state",
    "rules": "vehicles.mind.rule people.mind.rule controller_states.mind.rule",
    "kinds": "vehicles.kind",
    "ways": "lanes.way movements.from_way movements.to_way gates.entry_way gates.exit_way",
    "movements": "vehicles.movement turns.movement feeders",
    "lanes": "vehicles.lane turns.from_lane turns.to_lane ways.oncoming_lane stops.lane",
    "turns": "vehicles.turn vehicles.last_turn conflicts.turn crossings.turn",
    "sidewalks": "people.sidewalk kerbs.sidewalk gates.sidewalks doors.sidewalk stops.sidewalk",
    "kerbs": "people.kerb kerbs.far_kerb",
    "crosswalks": "kerbs.crosswalk crossings.crosswalk",
    "controllers": "signals.controller",
    "phases": "controller_states.phase controller_states.following",
    "signals": "turns.signal crosswalks.signal",
    "gates": "people.goal streams.gate goals.gate",
    "streams": "vehicles.stream people.stream gate_lines",
    "lane_links": "lane_queues.first lane_queues.last lane_links.ahead lane_links.behind",
    "turn_links": "turn_queues.first turn_queues.last turn_links.ahead turn_links.behind "
    "vehicles.rival exit_claims people.bus",
    "people": "people.companion stop_places run.awaiting",
    "roads": "ways.road",
    "doors": "people.door run.awaited_door",
    "stops": "vehicles.stop stop_calls.stop",
    "lines": "vehicles.line streams.line stop_calls.line",
    "stop_calls": "people.call people.last_call",
}
_CHOICES = {
    "vehicles.mind.cause people.mind.cause": len(Cause),
    "controller_states.mind.behaviour": len(Interval),
    "controller_states.plan controller_states.next_plan": len(PLANS),
    "movements.side": len(Side),
    "aspects": len(Aspect),
    "people.place": MOST_PLACES,
    "stops.places": MOST_PLACES + 1,
}
# The owners of a `first_x` and `x_count` pair, by x.
_RUNS = {
    "sample": "lanes.path turns.path sidewalks.path",
    "lane": "ways",
    "movement": "ways",
    "feeder": "ways",
    "turn": "lanes",
    "conflict": "turns",
    "crossing": "turns crosswalks",
    "kerb": "sidewalks",
    "signal": "controllers",
    "goal": "streams",
    "door": "sidewalks",
}
_COUNTS = {"vehicle_slots": "turn_links", "person_slots": "people", "obstacle_count": "obstacles"}
_LARGEST_M = {
    "vehicles": (LONGEST_M, WIDEST_M),
    "people": (PERSON_LENGTH_M, PERSON_WIDTH_M),
    "obstacles": (MAX_OBSTACLE_M, MAX_OBSTACLE_M),
}


def check_world(world: World) -> None:
    """Raise a ValueError if an index points outside its table, or a body is too big to index."""

    def column(name: str) -> Table:
        table, *fields = name.split(".")
        return reduce(lambda rows, field: rows[field], fields, getattr(world, table))

    def require(name: str, values: Table, least: float, most: float) -> None:
        if not np.all((least <= values) & (values <= most)):
            raise ValueError(f"it is damaged: {name} is out of range")

    sizes = {names: len(column(table)) for table, names in _POINTERS.items()} | _CHOICES
    sizes["vehicles.goal"] = len(world.gates) + len(world.stops) + len(world.lines)
    sizes["vehicles.service.call lines.first_call"] = len(world.stop_calls) + 2
    for names, size in sizes.items():
        for name in names.split():
            require(name, column(name), NONE, max(size - 1, 0))  # an unused row holds 0
    for item, owners in _RUNS.items():
        for owner in owners.split():
            first, count = column(f"{owner}.first_{item}"), column(f"{owner}.{item}_count")
            require(owner, np.r_[first, count, first + count], NONE, len(column(f"{item}s")))
    controllers = world.controllers
    ends = controllers["first_phases"] + controllers["phase_counts"]
    require("controllers", np.r_[controllers["first_phases"], ends], 0, len(world.phases))
    for name, table in _COUNTS.items():
        require(name, world.run[name], 0, len(column(table)))
    require("capacity", world.run["capacity"], len(world.turn_links), len(world.turn_links))
    for table, (length_m, width_m) in _LARGEST_M.items():
        box = column(f"{table}.box")
        require(table, np.c_[box["half_length"] / length_m, box["half_width"] / width_m], 0, 0.5)
        require(table, np.hypot(box["dx"], box["dy"]), 0, 1.01)
