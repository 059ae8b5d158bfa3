"""Sets the vehicles of a run down on a network, with their trips."""

import numpy as np

from sim3d.engine.core.codes import Incident
from sim3d.engine.core.reorder import have_shadows
from sim3d.engine.core.world import World
from sim3d.engine.demand import set_down
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.jit import NONE, Table
from sim3d.machines.terms.behaviour import Act, Halt, Stop
from sim3d.machines.terms.rows import BUS_ROLE, CYCLIST_ROLE, VEHICLE_ROLE
from sim3d.network.vehicle_kinds import BICYCLE, VEHICLE_KINDS
from sim3d.simulation.agents import is_parked
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.berths import find_berths, resume_berths
from sim3d.simulation.live_edit.machines import roles_of, states_by_role
from sim3d.simulation.live_edit.matching import Matches, pair, slots_of
from sim3d.simulation.live_edit.run_state import City, Columns, RunState, select, write_terms
from sim3d.simulation.live_edit.vehicle_places import VehiclePlacer

SAME_PLACE_M = 0.002  # finding a place and laying a body on it are exact to within this
LINE_MOVED_M = 0.3


def set_down_vehicles(state: RunState, city: City, same: Matches, reach_m: float) -> None:
    """Each takes the slot of its row in the run's table."""
    world, terms = city.world, _on_network(state, city, same)
    vehicles = world.vehicles[: len(terms["id"])]
    _draft(world, terms)
    find_berths(world, terms, reach_m)
    displaced = VehiclePlacer(world, terms, reach_m).place_all()
    is_unmoved = np.hypot(*(vehicles["box"][k] - terms[k] for k in "xy")) < SAME_PLACE_M
    write_terms(
        vehicles, is_unmoved, select(terms, is_unmoved), run_state.BODY | {"pitch": "pitch"}
    )
    slots = np.flatnonzero(vehicles["id"] != NONE)
    _queue_up(world, slots)
    vehicles["cleared"] &= vehicles["granted"]
    _resume_trips(city, terms, slots, set(displaced.tolist()))
    _resume_overtaking(vehicles, terms)
    resume_berths(world, terms, slots)
    run, present = world.run[0], vehicles[slots]
    run["vehicle_slots"], run["vehicle_count"] = len(vehicles), len(present)
    moving = present[~is_parked(present)]
    run["parked_count"] = len(present) - len(moving)
    run["resident_count"] = ((moving["stream"] == NONE) | (moving["line"] != NONE)).sum()
    space_m, is_bicycle = moving["length"] + STORAGE_GAP_M, moving["kind"] == BICYCLE
    run["stored"], run["cycles_stored"] = space_m[~is_bicycle].sum(), space_m[is_bicycle].sum()
    run["trips_done"] += len(vehicles) - len(present)


def _on_network(state: RunState, city: City, same: Matches) -> Columns:
    """The vehicles' terms, with the network's rows for the run's names and rows."""
    world, was = city.world, state["vehicles"]
    kinds = pair(was["kind"].tolist(), (kind.name for kind in VEHICLE_KINDS))[:-1]
    if NONE in kinds:
        raise ValueError(
            f"it has a vehicle of the unknown kind {str(was['kind'][kinds.argmin()])!r}"
        )
    lines = pair(was["line"].tolist(), city.level.bus_lines)[:-1]
    of_lines = pair(range(len(world.lines)), world.streams["line"].tolist())
    calls = np.zeros(len(lines), int)
    for row in np.flatnonzero(lines != NONE):
        calls[row] = (
            next_call(world, same, lines[row], was["call"][row]) + was["takes_any_gate"][row]
        )
    has_stop = (lines != NONE) & ~np.isnan(was["to_stop"]) & (calls == same.calls[was["call"]])
    has_goals = len(world.route_costs) or len(world.route_steps)
    gates = pair(was["gate"].tolist(), city.level.gates if has_goals else ())[:-1]
    has_lost_gate = ~np.isin(was["gate"], list(city.level.gates))
    roles = np.select([lines != NONE, kinds == BICYCLE], [BUS_ROLE, CYCLIST_ROLE], VEHICLE_ROLE)
    streams = np.where(lines == NONE, same.streams[was["stream"]], of_lines[lines])
    steps = _route_steps(world, was, same, gates)
    return {term: values.copy() for term, values in was.items()} | {
        "kind": kinds,
        "role_row": roles_of(was, roles, city.charts, False),
        "stream": streams,
        "gate": gates,
        "route_step": np.where(lines == NONE, steps, _bus_steps(world, streams, steps)),
        "is_cut_off": was.get("is_cut_off", False) | ((was["gate"] != "") & has_lost_gate),
        "call": calls,
        "stop": np.append(world.stop_calls["stop"], NONE)[np.where(has_stop, calls, NONE)],
        "way": same.ways[was["way"]],
        "movement": same.movements[was["movement"]],
        "last_movement": same.movements[was["last_movement"]],
    }


def _route_steps(world: World, was: Columns, same: Matches, gates: Table) -> Table:
    """The rest of each one's route; or if that has changed, its stream's, to the same gate."""
    steps = same.route_steps[was.get("route_step", np.full(len(gates), NONE))]
    streams = same.streams[was["stream"]]
    for row in np.flatnonzero((steps == NONE) & (streams != NONE)):
        first_step, first_goal = world.streams[["first_step", "first_goal"]][streams[row]].tolist()
        if first_step != NONE and world.goals["gate"][first_goal] == gates[row]:
            steps[row] = first_step
    return steps


def _bus_steps(world: World, streams: Table, steps: Table) -> Table:
    """Calls name the steps of their own line's route, so a bus takes the like step of that."""
    firsts = np.append(world.streams["first_step"], NONE)[streams]
    lasts = np.append(np.flatnonzero(world.route_steps["movement"] == NONE), NONE)
    ends = (lasts[np.searchsorted(lasts[:-1], rows)] for rows in (firsts, steps))
    own = np.maximum(steps + np.subtract(*ends), firsts)
    return np.where((firsts == NONE) | (steps == NONE), firsts, own)


def next_call(world: World, same: Matches, line: int, call: int) -> int:
    """The first of a line's calls from one of the run's on that it still makes; or else its end."""
    first, count = world.lines[["first_call", "call_count"]][line].tolist()
    later = (each for each in same.calls[call:].tolist() if first <= each < first + count)
    return next(later, first + count)


def _draft(world: World, terms: Columns) -> None:
    vehicles = world.vehicles[: len(terms["id"])]
    for slot, row in enumerate(
        zip(*(terms[k].tolist() for k in ("key", "kind", "stream", "role_row")), strict=True)
    ):
        set_down.draft_vehicle(world, slot, *row)
    write_terms(vehicles, slice(None), terms, run_state.VEHICLES)
    vehicles["goal"], vehicles["service"]["call"] = terms["gate"], terms["call"]
    vehicles["route_step"] = terms["route_step"]
    incidents = pair(terms["incident"].tolist(), (each.name.lower() for each in Incident))[:-1]
    vehicles["incident"] = np.maximum(incidents, Incident.NONE)
    allowances = terms["adapted_to_wet"].tolist(), terms["adapted_quality"].tolist()
    for vehicle, is_wet, quality in zip(vehicles, *allowances, strict=True):
        set_down.resume_driver(world, vehicle, is_wet, quality)


def _resume_overtaking(vehicles: Table, terms: Columns) -> None:
    passers = np.where(vehicles["passing"]["aside"] != 0, vehicles["id"], NONE)
    vehicles["passed_by"] = slots_of(
        terms.get("overtaken_by", np.full(len(vehicles), NONE)), passers
    )


def _queue_up(world: World, slots: Table) -> None:
    """Front first. Nobody keeps a grant behind one who has none."""
    vehicles, shadows = world.vehicles, world.rows_in("vehicle_slots")
    casting = slots[have_shadows(vehicles[slots])]
    rows = np.r_[slots, casting + shadows]
    for slot in rows[np.argsort(-vehicles["along"][rows], kind="stable")].tolist():
        last = world.lane_queues["last"][vehicles["lane"][slot]]
        vehicles["granted"][slot] &= last == NONE or vehicles["granted"][last]
        set_down.join_queues(world, slot)


def _resume_trips(city: City, terms: Columns, slots: Table, displaced: set[int]) -> None:
    world = city.world
    charts = states_by_role(city)
    for slot in slots.tolist():
        vehicle, movement = world.vehicles[slot], terms["movement"][slot]
        lane, states = world.lanes[vehicle["lane"]], charts[terms["role_row"][slot]]
        is_from_here = movement != NONE and world.movements["from_way"][movement] == lane["way"]
        vehicle["movement"] = movement if is_from_here else NONE
        vehicle["draws"] -= 1  # so that it draws again what it drew on entering its road
        stop = terms["stop"][slot]
        has_stop = stop != NONE and world.stops["along"][stop] > vehicle["along"] - 1
        set_down.resume_route(world, vehicle, bool(has_stop), slot in displaced)
        states.resume(vehicle["machine"], terms, slot)
        line_moved_m = abs(lane["path"]["length"] - vehicle["along"] - terms["to_line"][slot])
        behaviour = vehicle["machine"]["behaviour"]
        is_holding = behaviour["halt"] == Halt.GENTLY and behaviour["act"] == Act.NONE
        has_doors_open = Act.OPEN_DOORS <= behaviour["act"] <= Act.CLOSE_DOORS
        has_lost_line = is_holding and line_moved_m > LINE_MOVED_M
        is_serving = has_doors_open or behaviour["stops_for"] & Stop.BUS_STOP
        has_lost_stop = vehicle["stop"] == NONE and not np.isnan(terms["to_stop"][slot])
        is_parking = Act.GO_TO_BAY <= behaviour["act"] <= Act.LEAVE_BAY
        has_lost_claim = behaviour["act"] == Act.LEAVE_BAY and np.isnan(terms["claim_tail"][slot])
        has_lost_bay = (is_parking and vehicle["berth"] == NONE) or has_lost_claim
        if has_lost_line or has_lost_bay or (is_serving and (has_lost_stop or slot in displaced)):
            states.restart(vehicle["machine"])
        if not Act.OPEN_DOORS <= behaviour["act"] <= Act.CLOSE_DOORS:  # a restart changes it
            vehicle["service"]["doors"] = 0.0
