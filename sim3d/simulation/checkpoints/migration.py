"""Brings the columns of a version 1 checkpoint up to the present version."""

import numpy as np

from sim3d.engine.vehicles.rays import NOTHING_M
from sim3d.jit import NONE, Table
from sim3d.machines.compiler import CompiledCharts

Columns = dict[str, Table]

OTHER_CHARTS = "it was saved with other charts; pass the same `machines`"

RENAMED = {
    "mind": "machine",
    "eagerness": "speed_factor",
    "minds_way": "has_planned_turn",
    "lanes_over": "lanes_to_change",
    "top_acceleration": "max_acceleration",
    "knows_wet": "adapted_to_wet",
    "known_quality": "adapted_quality",
    "promised": "reserved_length",
    "gate_lines": "gate_queues",
    "asked_at": "requested_at",
    "is_held": "is_forced",
    "choices": "draws",
    "calls": "detector_calls",
    "kept": "overlap",
    "following": "next_phase",
}
# Agents' new columns are zero, but for these.
_AGENT_DEFAULTS = {
    "vehicles.line": NONE,
    "vehicles.stop": NONE,
    "vehicles.adapted_quality": 1,
    "vehicles.halt_gap": NOTHING_M,
    **{f"people.{name}": NONE for name in ("id", "door", "companion", "call", "place", "bus")},
}
_NEW_STATES = {
    *("going_round", "passing", "adapting", "broken_down", "crashed", "waiting_to_restart"),
    *("leaving_door", "entering_door", "waiting_for_companion", "walking_to_stop"),
    *("waiting_for_bus", "giving_up_on_bus", "boarding", "riding", "alighting"),
}
_NEW_MOVE = ("crossing_junction", "stopping_for_signal")  # the only one between two old states
_MINDS = ("vehicles.machine", "people.machine", "controller_states.machine")


def from_version_1(stored: Columns, fresh: Columns, charts: CompiledCharts) -> Columns:
    """`fresh` is the same level at time 0. It has no buses, errands, rain or incidents."""
    columns = dict(stored)
    for key in fresh.keys() - stored.keys():
        is_of_agents = key.startswith(("vehicles.", "people."))
        columns[key] = (
            np.full_like(fresh[key], _AGENT_DEFAULTS.get(key, 0)) if is_of_agents else fresh[key]
        )
    columns["crossings.reach_at"] = np.zeros_like(stored["crossings.clear_at"])  # wait at the line
    came = stored["run.people_made"] + stored["stream_states.entered"] @ stored["streams.is_people"]
    columns["run.people_left"] = came - stored["run.person_count"]
    states, rules = _renumbering(stored, charts)
    for mind in _MINDS:
        columns[f"{mind}.state"] = states[stored[f"{mind}.state"]]
        columns[f"{mind}.rule"] = np.append(rules, NONE)[stored[f"{mind}.rule"]]
    of_charts = ("states.", "rules.", "run.first_vehicle_state", "run.first_person_state")
    return columns | {key: fresh[key] for key in fresh if key.startswith(of_charts)}


def _renumbering(stored: Columns, charts: CompiledCharts) -> tuple[Table, Table]:
    """Where each stored state and rule now stands. The old ones have kept their order."""
    names = charts.state_names[: charts.initial["bus"]]
    states = [index for index, name in enumerate(names) if name not in _NEW_STATES]
    moves = charts.rules[["source", "dest"]].tolist()
    rules = [
        index
        for index, (source, dest) in enumerate(moves)
        if source in states and dest in states and (names[source], names[dest]) != _NEW_MOVE
    ]
    expected = {f"states.{key}": charts.states[key][states] for key in ("behaviour", "pace")}
    for key in ("source", "dest"):
        expected[f"rules.{key}"] = np.searchsorted(states, charts.rules[key][rules])
    if not all(np.array_equal(stored[key], column) for key, column in expected.items()):
        raise ValueError(OTHER_CHARTS)
    return np.array(states), np.array(rules)
