"""Carries each vehicle over to a changed network, if the ground under it is still the same."""

import math

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.sensing import AT_LINE_M
from sim3d.jit import NONE, Record, Table
from sim3d.machines.vehicle import Behaviour
from sim3d.network.vehicle_kinds import OVERHANG
from sim3d.simulation.live_edit.matching import Ground, Matches, Point

ON_LANE_M = 0.005
BRAKING_MPS2 = 3.0  # for one who finds a stop line where there was none


def carry_vehicles(old: World, new: World, same: Matches) -> Table:
    """Returns each old slot's new one, or NONE."""
    ground, capacity = Ground(new.samples, new.lanes["path"]), int(new.run["capacity"][0])
    slots, count = np.full(len(old.turn_links) + 1, NONE), 0
    for slot in np.flatnonzero(old.vehicles["id"][: old.run["vehicle_slots"][0]] != NONE).tolist():
        if count == capacity:
            break
        rows = old.vehicles[[slot, slot + len(old.turn_links)]]  # a copy, with its shadow
        if _put_on_lane(old, new, same, ground, rows):
            new.vehicles[[count, count + capacity]] = rows
            slots[slot], count = count, count + 1
    vehicles, run = new.vehicles[:count], new.run[0]
    _join_lanes(new, count)
    for slot, old_slot in enumerate(np.flatnonzero(slots != NONE)):
        _find_way(new, same, slot, old.vehicles[old_slot])
    for slot in np.flatnonzero(vehicles["granted"] | vehicles["clearing"]).tolist():
        vehicle = vehicles[slot]
        turn = vehicle["turn"] if vehicle["granted"] else vehicle["last_turn"]
        _append(new.turn_queues[turn], new.turn_links, slot)
        if vehicle["granted"]:
            new.reserved_length[new.turns["to_lane"][turn]] += vehicle["length"] + STORAGE_GAP_M
    run["vehicle_slots"] = run["vehicle_count"] = count
    run["resident_count"] = ((vehicles["stream"] == NONE) | (vehicles["line"] != NONE)).sum()
    run["stored"] = (vehicles["length"] + STORAGE_GAP_M).sum()
    run["trips_done"] += old.run["vehicle_count"][0] - count
    return slots


def _put_on_lane(old: World, new: World, same: Matches, ground: Ground, rows: Table) -> bool:
    vehicle, shadow = rows
    lane, lengths = same.lanes[vehicle["lane"]], new.lanes["path"]["length"]
    to_line = old.lanes["path"]["length"][vehicle["lane"]] - vehicle["along"]
    vehicle["turn"], vehicle["last_turn"] = same.turns[[vehicle["turn"], vehicle["last_turn"]]]
    vehicle["granted"] &= vehicle["turn"] != NONE
    if _has_shadow(vehicle):
        shadow["lane"] = same.lanes[shadow["lane"]]
        if NONE in (lane, shadow["lane"]):
            return False
    if vehicle["clearing"]:
        if vehicle["last_turn"] == NONE:
            return False
        lane = new.turns["to_lane"][vehicle["last_turn"]]
    elif vehicle["granted"]:
        lane = new.turns["from_lane"][vehicle["turn"]]
        _slide(vehicle, lengths[lane] - to_line - vehicle["along"])
    elif lane == NONE:
        behind_m, front = _axles(vehicle)[0]
        found = next(ground.near(front, ON_LANE_M), None)
        if found is None or to_line < 0:
            return False
        lane, vehicle["last_turn"] = found[0], NONE
        _slide(vehicle, found[1] + behind_m - vehicle["along"])
    for behind_m, axle in _axles(vehicle) if lane != same.lanes[vehicle["lane"]] else ():
        along = vehicle["along"] - behind_m
        if 0 < along < lengths[lane] and math.dist(ground.point(lane, along)[:2], axle[:2]) > 0.05:
            return False
    vehicle["lane"] = lane
    tail = vehicle["along"] - vehicle["length"]
    is_on = vehicle["clearing"] or tail > new.lanes["opens_at"][lane] - 1e-6 or _has_shadow(vehicle)
    return bool(is_on and (vehicle["granted"] or vehicle["along"] <= lengths[lane]))


def _axles(vehicle: Record) -> list[tuple[float, Point]]:
    """Front and rear: how far behind the nose, and where. Both stand on the vehicle's path."""
    box, length = vehicle["box"], vehicle["length"]
    centre, step = box.tolist()[:3], np.array([box["dx"], box["dy"], vehicle["pitch"]]) * length
    return [
        (share * length, tuple(centre + step * (0.5 - share))) for share in (OVERHANG, 1 - OVERHANG)
    ]


def _has_shadow(vehicle: Record) -> bool:
    return bool(vehicle["shift"] or vehicle["passing"]["aside"])


def _slide(vehicle: Record, by_m: float) -> None:
    """Count its place from a lane that now starts elsewhere."""
    vehicle["along"] += by_m
    vehicle["pull_in"]["start"] += by_m
    vehicle["pull_in"]["back"] += by_m


def _join_lanes(new: World, count: int) -> None:
    """Queue everyone up, front first. Nobody may keep a grant behind one who has none."""
    capacity, vehicles = len(new.turn_links), new.vehicles
    slots = [*range(count), *(s + capacity for s in range(count) if _has_shadow(vehicles[s]))]
    for slot in sorted(slots, key=lambda slot: -vehicles["along"][slot]):
        vehicle = vehicles[slot]
        queue = new.lane_queues[vehicle["lane"]]
        if vehicle["along"] <= new.lanes["path"]["length"][vehicle["lane"]]:
            vehicle["granted"] &= queue["last"] == NONE or vehicles["granted"][queue["last"]]
            _append(queue, new.lane_links, slot)


def _append(queue: Record, links: Table, slot: int) -> None:
    links[slot] = queue["last"], NONE
    if queue["last"] == NONE:
        queue["first"] = slot
    else:
        links["behind"][queue["last"]] = slot
    queue["last"] = slot


def _find_way(new: World, same: Matches, slot: int, was: Record) -> None:
    """Keep what the driver meant to do where that still makes sense, and else choose afresh."""
    vehicle = new.vehicles[slot]
    vehicle["rival"], vehicle["stream"] = NONE, same.streams[was["stream"]]
    vehicle["movement"] = same.movements[was["movement"]]
    room_m = new.lanes["path"]["length"][vehicle["lane"]] - vehicle["along"]
    stood_at_line = was["machine"]["behaviour"] == Behaviour.HOLD and was["stood_at_line"] >= 0
    if stood_at_line and room_m >= AT_LINE_M:  # the line has moved away
        first = "first_vehicle_state" if was["line"] == NONE else "first_bus_state"
        restart(new, vehicle["machine"], new.run[first][0])
    is_intact = _keep_goal(new, same, vehicle, was)
    way = new.ways[new.lanes["way"][vehicle["lane"]]]
    wanted_lane = vehicle["lane"] + vehicle["lanes_to_change"] - way["first_lane"]
    is_intact &= same.lanes[was["lane"]] != NONE and 0 <= wanted_lane < way["lane_count"]
    is_intact &= (
        NONE not in (vehicle["turn"], vehicle["movement"])
        or was["turn"] == NONE == new.lanes["first_turn"][vehicle["lane"]]
    )
    if vehicle["granted"] or (is_intact and not was["granted"]):
        return
    if vehicle["machine"]["behaviour"] >= Behaviour.PULL_IN:
        restart(new, vehicle["machine"], new.run["first_bus_state"][0])
        vehicle["service"]["doors"] = 0
    commands.choose_way_afresh(new, slot, False)
    if vehicle["turn"] != NONE:
        stoppable = math.sqrt(2 * BRAKING_MPS2 * max(room_m - 0.3, 0))
        vehicle["speed"] = min(vehicle["speed"], stoppable)


def _keep_goal(new: World, same: Matches, vehicle: Record, was: Record) -> bool:
    if was["line"] == NONE:
        vehicle["goal"] = same.gates[was["goal"]] if len(new.route_costs) else NONE
        return bool((vehicle["goal"] == NONE) == (was["goal"] == NONE))
    line = vehicle["line"] = same.lines[was["line"]]
    vehicle["stop"], service = same.stops[was["stop"]], vehicle["service"]
    if line == NONE:  # it drives on as any vehicle
        restart(new, vehicle["machine"], new.run["first_vehicle_state"][0])
        vehicle["goal"], vehicle["stop"], service["doors"] = NONE, NONE, 0
        return False
    vehicle["stream"] = np.flatnonzero(new.streams["line"] == line)[0]
    service["call"] = next_call(new, same, line, was["service"]["call"], 0)
    vehicle["goal"] = same.bus_goals[was["goal"]]
    is_for_same_stop = was["stop"] == NONE or service["call"] == same.calls[was["service"]["call"]]
    return bool(vehicle["goal"] != NONE and is_for_same_stop)


def next_call(new: World, same: Matches, line: int, call: int, from_end: int) -> int:
    """The first of a line's calls from an old one on that it still makes; or else its end."""
    first, count = new.lines[["first_call", "call_count"]][line].tolist()
    later = (each for each in same.calls[call:].tolist() if first <= each < first + count)
    return next(later, first + count - from_end)


def restart(new: World, machine: Record, state: int) -> None:
    """For an agent whose present state has lost its point."""
    machine["state"], machine["behaviour"] = state, new.states["behaviour"][state]
    machine["rule"], machine["ticks"] = NONE, 0
