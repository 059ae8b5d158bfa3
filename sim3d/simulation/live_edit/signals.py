"""Sets each signal controller going where it was, if its rings still have those phases."""

from collections import defaultdict

import numpy as np

from sim3d.engine.demand.set_down import resume_controller
from sim3d.jit import NONE, Record, Table
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import PLANS
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.describe import movements_in, phases_in_use
from sim3d.simulation.live_edit.machines import States
from sim3d.simulation.live_edit.matching import Matches
from sim3d.simulation.live_edit.run_state import City, Columns, RunState, select, write_terms


def set_down_signals(state: RunState, city: City, same: Matches) -> None:
    world, states, phases = city.world, States(city, "signal"), phases_in_use(city.world)
    fitting = _fitting(state["signals"], city)
    for index, was in fitting.items():
        controller = world.controllers[index]
        first = controller["first_phases"][PLANS.index(was["plan"][0])]
        phases[_rings_of(controller)] = np.where(was["phase"] == NONE, NONE, first + was["phase"])
    for index in sorted(fitting.keys() - _with_other_greens(state, city, same, phases)):
        rings = world.rings[_rings_of(world.controllers[index])]
        for row, ring in enumerate(rings):
            states.resume(ring["machine"], fitting[index], row)
        _resume_plan(city, index, fitting[index])
        _resume_phases(city, index, rings, fitting[index])
        resume_controller(world, index)
    _resume_calls(city, fitting)


def _resume_calls(city: City, fitting: dict[int, Columns]) -> None:
    """Until the detectors are read again, no green may end for want of traffic."""
    world, calls = city.world, np.full(len(city.world.controllers), -1)
    for index, was in fitting.items():
        calls[index] = was.get("calls", [-1])[0]
    own = world.signals["controller"]
    is_called = calls[own] >> np.arange(len(own)) - world.controllers["first_signal"][own] & 1 == 1
    world.detector_calls[is_called | (world.aspects == Aspect.GREEN)] = world.run["tick"][0]


def _rings_of(controller: Record) -> slice:
    return slice(controller["first_ring"], controller["first_ring"] + controller["ring_count"])


def _plan_rows(city: City, index: int, plan: str) -> Table:
    controller = city.world.controllers[index]
    first, count = (controller[key][PLANS.index(plan)] for key in ("first_phases", "phase_counts"))
    return city.world.phases[first : first + count]


def _fitting(terms: Columns, city: City) -> dict[int, Columns]:
    """By controller, the rows of its rings, if they can still run those phases together."""
    rows, fitting = defaultdict[int, list[int]](list), {}
    for row, junction in enumerate(terms["junction"].tolist()):
        if junction in city.network.controllers and terms["plan"][row] in PLANS:
            rows[city.network.controllers[junction]].append(row)
    for index, own in rows.items():
        was = select(terms, np.array(own))
        phases = _plan_rows(city, index, was["plan"][0])
        is_whole = len(own) == city.world.controllers["ring_count"][index]
        if is_whole and (was["phase"] != NONE).any() and _can_run(phases, was["phase"]):
            fitting[index] = was
    return fitting


def _can_run(phases: Table, places: Table) -> bool:
    """Whether the rings could be in these phases at once."""
    rings = np.flatnonzero(places != NONE)
    if not ((places[rings] >= 0) & (places[rings] < len(phases))).all():
        return False
    rows = phases[places[rings]]
    return bool((rows["ring"] == rings).all()) and len(set(rows["barrier"].tolist())) <= 1


def _with_other_greens(state: RunState, city: City, same: Matches, phases: Table) -> set[int]:
    """The controllers at which a movement would gain or lose its green by taking up a phase."""
    world, kept = city.world, np.flatnonzero(same.movements != NONE)
    now = movements_in(world, phases)[same.movements[kept]]
    changed = same.movements[kept][now != state["movements"]["is_in_phase"][kept]]
    signals = world.turns["signal"][np.isin(world.turns["movement"], changed)]
    return set(world.signals["controller"][signals[signals != NONE]].tolist())


def _resume_plan(city: City, index: int, was: Columns) -> None:
    """A plan that the level has changed takes over next."""
    world, lead = city.world, select(was, 0)
    controller, state = world.controllers[index], world.controller_states[index]
    write_terms(world.controller_states, [index], lead, run_state.CONTROLLERS)
    counts = dict(zip(PLANS, controller["phase_counts"], strict=True))
    is_as_set = lead["first_plan"] == PLANS[controller["plan"]] and counts.get(lead["next_plan"])
    state["plan"], state["forced"] = PLANS.index(lead["plan"]), max(state["forced"], NONE)
    state["next_plan"] = PLANS.index(lead["next_plan"]) if is_as_set else controller["plan"]
    now_s = world.run["tick"][0] * world.run["dt"][0] + controller["cycle_position"]
    state["cycle_start"] = (
        now_s - lead.get("cycle_time", 0.0) if controller["is_coordinated"] else 0
    )


def _resume_phases(city: City, index: int, rings: Table, was: Columns) -> None:
    """Each green runs to its new length."""
    state, phases = city.world.controller_states[index], _plan_rows(city, index, was["plan"][0])
    first, places = city.world.controllers[index]["first_phases"][state["plan"]], was["phase"]
    rings["has_gap"] = rings["is_unlit"] = False
    write_terms(rings, slice(None), was, run_state.RINGS)
    rings["is_resting"], rings["phase"] = places == NONE, first + np.maximum(places, 0)
    rings["green_ends"] = phases["go"][np.maximum(places, 0)] + was["extra_green"]
    state["barrier"], state["next_barrier"] = phases["barrier"][places.max()], NONE
    for number, ring in enumerate(rings):
        own = np.flatnonzero((phases["barrier"] == state["barrier"]) & (phases["ring"] == number))
        ring["ahead"] = sum(1 << place for place in own.tolist() if place > places[number])
    rings["overlap"], rings["next_phase"] = 0, NONE
    _resume_overlaps(state, rings, phases, first, was)


def _resume_overlaps(state: Record, rings: Table, phases: Table, first: int, was: Columns) -> None:
    """Any other choice of the next phases is made again."""
    following, running = was["overlaps_into"], phases[was["phase"][was["phase"] != NONE]]
    if (following == NONE).all() or not _can_run(phases, following):
        return
    barrier = phases["barrier"][following.max()]
    if barrier != state["barrier"] or len(rings) == 1 or was["is_at_barrier"].any():
        state["next_barrier"] = barrier
    lit = np.bitwise_or.reduce(running["greens"] | running["permits"])
    rings["next_phase"] = np.where(following == NONE, NONE, first + following)
    rings["overlap"] = np.where(following == NONE, 0, lit & phases["greens"][following])
