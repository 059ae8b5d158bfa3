"""Carries each person over to a changed network, if they still stand where people may."""

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, Table
from sim3d.network.roads.legs import VERGE_M
from sim3d.network.tables.rows import MOST_PLACES
from sim3d.network.walkways.crosswalks import KERB_MARGIN_M
from sim3d.network.walkways.doors import DEPTH_M
from sim3d.simulation.live_edit.matching import Ground, Matches
from sim3d.simulation.live_edit.vehicles import next_call, restart


def carry_people(old: World, new: World, same: Matches, bus_slots: Table) -> None:
    ground, run = Ground(new.samples, new.sidewalks["path"]), new.run[0]
    slots, count = np.full(len(old.people) + 1, NONE), 0
    is_unchanged = len(new.kerbs) == len(old.kerbs) and (same.sidewalks[:-1] != NONE).all()
    for slot in np.flatnonzero(old.people["id"] != NONE):
        was = old.people[slot]
        person = old.people[[slot]][0]  # a copy
        fits = count < len(new.people) and (
            _stay_on_bus(new, same, person, bus_slots[was["bus"]])
            if was["bus"] != NONE
            else _stay_on_street(new, same, ground, person)
        )
        if fits:
            new.people[count], slots[slot] = person, count
            keeps_plans = _keep_plans(old, new, same, count, was)
            if not (keeps_plans and is_unchanged) and _is_free_to_choose(new.people[count]):
                commands.choose_way_afresh(new, count, True)
            count += 1
    people = new.people[:count]
    people["companion"] = slots[people["companion"]]
    run["person_slots"], run["rider_count"] = count, (people["bus"] != NONE).sum()
    run["person_count"], door = count - run["rider_count"], same.doors[old.run["awaited_door"][0]]
    run["awaiting"] = NONE if door == NONE else slots[old.run["awaiting"][0]]
    run["awaited_door"] = max(door, 0)
    run["people_left"] += (old.people["id"] != NONE).sum() - count
    run["alightings"] += old.run["rider_count"][0] - run["rider_count"]
    aboard = np.bincount(people["bus"][people["bus"] != NONE], minlength=len(new.vehicles))
    new.vehicles["service"]["passengers"] = aboard


def _stay_on_bus(new: World, same: Matches, person: Record, bus: int) -> bool:
    line = NONE if bus == NONE else new.vehicles["line"][bus]
    if line != NONE:
        person["bus"], person["sidewalk"] = bus, 0
        person["last_call"] = next_call(new, same, line, person["last_call"], 1)
    return bool(line != NONE)


def _stay_on_street(new: World, same: Matches, ground: Ground, person: Record) -> bool:
    sidewalk, kerb = same.sidewalks[person["sidewalk"]], same.kerbs[person["kerb"]]
    if person["on_road"]:
        person["sidewalk"] = new.kerbs["sidewalk"][kerb] if kerb != NONE else NONE
        return bool(kerb != NONE)
    if sidewalk == NONE:
        half_m = new.sidewalks["half_width"].max(initial=0)
        found = next(ground.near(person["box"].tolist()[:3], half_m + DEPTH_M + 0.1), None)
        if found is None or found[2] < KERB_MARGIN_M - VERGE_M - half_m - 0.1:
            return False
        sidewalk, person["along"] = found[:2]
    person["sidewalk"] = sidewalk
    return True


def _is_free_to_choose(person: Record) -> bool:
    return bool(person["bus"] == person["spot"] == NONE and not person["granted"])


def _keep_plans(old: World, new: World, same: Matches, slot: int, was: Record) -> bool:
    """Returns whether all of them still make sense."""
    person = new.people[slot]
    person["stream"] = same.streams[was["stream"]]
    person["goal"] = same.gates[was["goal"]] if len(new.walk_costs) else NONE
    person["door"] = _door_for(old, new, same, was["door"])
    person["is_replaced"] &= len(new.doors) > 0
    if person["bus"] != NONE:
        person["kerb"] = NONE
        return True
    keeps_kerb, keeps_bus = _keep_kerb(old, new, same, person), _keep_bus(new, same, slot)
    keeps_all = keeps_kerb and keeps_bus and (person["door"] == NONE) == (was["door"] == NONE)
    if not keeps_all and not person["granted"]:
        restart(new, person["machine"], new.run["first_person_state"][0])
    return bool(keeps_all)


def _door_for(old: World, new: World, same: Matches, door: int) -> int:
    """Doors move along a sidewalk that has changed, so the nearest will do."""
    if door == NONE or not len(new.doors) or same.doors[door] != NONE:
        return int(same.doors[door])
    x, y = old.doors["x"][door], old.doors["y"][door]
    return int(np.hypot(new.doors["x"] - x, new.doors["y"] - y).argmin())


def _keep_kerb(old: World, new: World, same: Matches, person: Record) -> bool:
    """Someone who waits for WALK must think again if the signal has gone."""
    was, kerb = person["kerb"], same.kerbs[person["kerb"]]
    person["kerb"] = kerb
    if was == NONE or person["on_road"]:
        return True
    is_alike = kerb != NONE and new.kerbs["sidewalk"][kerb] == person["sidewalk"]
    if is_alike and (person["granted"] or _has_signal(old, was) == _has_signal(new, kerb)):
        if person["spot"] != NONE:
            new.taken_spots[kerb] |= 1 << person["spot"]
        return True
    person["kerb"] = person["spot"] = NONE
    person["granted"] = person["at_kerb"] = False
    return False


def _has_signal(world: World, kerb: int) -> bool:
    return bool(world.crosswalks["signal"][world.kerbs["crosswalk"][kerb]] != NONE)


def _keep_bus(new: World, same: Matches, slot: int) -> bool:
    person = new.people[slot]
    if person["call"] == NONE:
        person["last_call"] = NONE
        return True
    call, last_call = same.calls[[person["call"], person["last_call"]]]
    stop = new.stop_calls["stop"][call] if NONE < call < last_call else NONE
    if stop == NONE or person["door"] == NONE or person["place"] >= new.stops["places"][stop]:
        person["call"] = person["last_call"] = person["place"] = NONE
        person["takes_bus"] = False
        return False
    person["call"], person["last_call"] = call, last_call
    if person["place"] != NONE:
        new.stop_places[stop * MOST_PLACES + person["place"]] = slot
    return True
