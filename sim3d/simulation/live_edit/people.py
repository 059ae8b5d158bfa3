"""Sets the people of a run down on a network, with their errands and journeys."""

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.demand import set_down
from sim3d.jit import NONE, Record, Table
from sim3d.level.transit import MOST_PLACES
from sim3d.machines.terms.pedestrian import Percept
from sim3d.machines.terms.rows import PEDESTRIAN_ROLE
from sim3d.network.tables.rows import Walkway
from sim3d.simulation.agents import vehicle_slots
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.machines import roles_of, states_by_role
from sim3d.simulation.live_edit.matching import Matches, pair, slots_of
from sim3d.simulation.live_edit.people_places import PersonPlacer
from sim3d.simulation.live_edit.run_state import City, Columns, RunState, write_terms
from sim3d.simulation.live_edit.vehicles import next_call

SAME_SEAT_M = 0.3
MOST_SPOTS = 32  # at a kerb


def set_down_people(state: RunState, city: City, same: Matches, reach_m: float) -> None:
    """Each takes the slot of their row in the run's table. The vehicles have their places."""
    world, terms = city.world, state["people"]
    people = world.people[: len(terms["id"])]
    roles = roles_of(terms, np.full(len(people), PEDESTRIAN_ROLE), city.charts, True).tolist()
    for slot, key in enumerate(terms["key"].tolist()):
        set_down.draft_person(world, slot, key, roles[slot])
    write_terms(people, slice(None), terms, run_state.PEOPLE)
    people["stream"], people["kerb"] = same.streams[terms["stream"]], same.kerbs[terms["kerb"]]
    people["goal"] = pair(
        terms["gate"].tolist(), city.level.gates if len(world.walk_costs) else ()
    )[:-1]
    people["door"] = same.doors[terms["door"]]
    people["is_replaced"] &= len(world.doors) > 0
    people["vehicle"] = slots_of(terms["bus"], _carriers(world, state["vehicles"]))
    _resume_seats_and_cars(world, terms)
    PersonPlacer(world, state, reach_m).place_all()
    states = states_by_role(city)
    for slot in np.flatnonzero(people["id"] != NONE).tolist():
        states[roles[slot]].resume(people[slot]["machine"], terms, slot)
        if not _resume_plans(city, same, terms, slot):
            states[roles[slot]].restart(people[slot]["machine"])
    people["companion"] = slots_of(terms["companion"], people["id"])
    # Whether a companion is behind depends on whether they were a tick ago.
    is_waiting = terms["state"] == "waiting_for_companion"
    people["machine"]["percepts"][is_waiting] |= 1 << Percept.COMPANION_BEHIND
    _count(state, city, same, people)


def _resume_seats_and_cars(world: World, terms: Columns) -> None:
    people = world.people[: len(terms["id"])]
    if "seat_x" not in terms:
        return
    people["car"] = slots_of(terms["car"], vehicle_slots(world)["id"])
    for slot in np.flatnonzero(~np.isnan(terms["seat_x"])):
        apart_m = np.hypot(*(world.seats[k] - terms[f"seat_{k}"][slot] for k in "xy"))
        for seat in np.flatnonzero(apart_m < SAME_SEAT_M)[:1]:
            people["seat"][slot] = seat
            world.seats_free_at[seat] = max(world.seats_free_at[seat], people["seat_until"][slot])


def _carriers(world: World, was: Columns) -> Table:
    """The vehicles' ids by slot, but for buses whose line has gone."""
    vehicles = world.vehicles[: len(was["id"])]
    return np.where((was["line"] != "") & (vehicles["line"] == NONE), NONE, vehicles["id"])


def _resume_plans(city: City, same: Matches, terms: Columns, slot: int) -> bool:
    """Returns whether their state still makes sense."""
    world, person = city.world, city.world.people[slot]
    if person["vehicle"] != NONE:
        line, person["kerb"] = world.vehicles["line"][person["vehicle"]], NONE
        if line == NONE:
            return True
        end = sum(world.lines[["first_call", "call_count"]][line].tolist())
        person["last_call"] = min(next_call(world, same, line, terms["last_call"][slot]), end - 1)
        return True
    keeps_kerb = _keep_kerb(city, person, terms["state"][slot])
    keeps_bus = _keep_bus(city, same.calls[[terms["call"][slot], terms["last_call"][slot]]], slot)
    has_goal = person["goal"] != NONE or person["door"] != NONE
    is_lost = person["kerb"] == NONE and not _strolls_to_end(world, person, terms["kerb"][slot])
    if person["spot"] == NONE and not person["granted"] and (has_goal or is_lost):
        set_down.resume_walk(world, person)
    had_kerb = terms["at_kerb"][slot] or terms["may_cross"][slot]
    had_bus = terms["call"][slot] != NONE
    keeps_door = (person["door"] == NONE) == (terms["door"][slot] == NONE)
    keeps_all = (keeps_kerb or not had_kerb) and (keeps_bus or not had_bus) and keeps_door
    return bool(keeps_all or person["granted"]) and terms["bus"][slot] == NONE


def _strolls_to_end(world: World, person: Record, old_kerb: int) -> bool:
    """Of a footpath, where they will choose their way."""
    walkway = world.sidewalks[person["sidewalk"]]
    return old_kerb == NONE and walkway["sort"] != Walkway.SIDEWALK and not walkway["is_loop"]


def _keep_kerb(city: City, person: Record, state: str) -> bool:
    """Someone who waits for WALK must think again if the signal has gone."""
    world, kerb, spot = city.world, person["kerb"], person["spot"]
    if person["on_road"]:
        return True
    is_out_of_reach = (
        world.kerbs["island"][kerb] > 0 and not person["on_island"] if kerb != NONE else False
    )
    if kerb != NONE and (is_out_of_reach or world.kerbs["sidewalk"][kerb] != person["sidewalk"]):
        kerb = person["kerb"] = NONE
    if kerb != NONE and 0 <= spot < MOST_SPOTS and not world.taken_spots[kerb] >> spot & 1:
        world.taken_spots[kerb] |= 1 << spot
        has_signal = world.crosswalks["signal"][world.kerbs["crosswalk"][kerb]] != NONE
        return bool(has_signal or state != "waiting_for_walk")
    person["spot"], person["granted"], person["at_kerb"] = NONE, False, False
    return False


def _keep_bus(city: City, calls: Table, slot: int) -> bool:
    """`calls` are where they would board and alight."""
    world, person = city.world, city.world.people[slot]
    stop = world.stop_calls["stop"][calls[0]] if NONE < calls[0] < calls[1] else NONE
    if stop == NONE or person["door"] == NONE:
        person["place"], person["takes_bus"] = NONE, False
        return False
    person["call"], person["last_call"] = calls
    is_there = world.stops["sidewalk"][stop] == person["sidewalk"]
    if is_there and 0 <= person["place"] < world.stops["places"][stop]:
        world.stop_places[stop * MOST_PLACES + person["place"]] = slot
        return True
    had_place, person["place"] = person["place"] != NONE, NONE
    return not had_place


def _count(state: RunState, city: City, same: Matches, people: Table) -> None:
    world, run, present = city.world, city.world.run[0], people[people["id"] != NONE]
    buses = present["vehicle"][present["vehicle"] != NONE]
    world.vehicles["service"]["passengers"] = np.bincount(buses, minlength=len(world.vehicles))
    run["person_slots"], run["rider_count"] = len(people), len(buses)
    run["person_count"] = len(present) - len(buses)
    run["people_left"] += len(people) - len(present)
    were_on_buses = np.isin(
        state["people"]["bus"], state["vehicles"]["id"][state["vehicles"]["line"] != ""]
    )
    run["alightings"] += were_on_buses.sum() - (world.vehicles["line"][buses] != NONE).sum()
    if (door := same.doors[state["run"]["awaited_door"][0]]) != NONE:
        run["awaiting"] = slots_of(state["run"]["awaiting"], people["id"])[0]
        run["awaited_door"] = door
