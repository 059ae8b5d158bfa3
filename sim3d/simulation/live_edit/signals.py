"""Sets each signal controller going where it was, if it still has that phase."""

import numpy as np

from sim3d.engine.demand.set_down import resume_controller
from sim3d.jit import NONE, Table
from sim3d.network.tables.rows import PLANS
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.describe import movements_in
from sim3d.simulation.live_edit.machines import States
from sim3d.simulation.live_edit.matching import Matches
from sim3d.simulation.live_edit.run_state import City, RunState, select, write_terms


def set_down_signals(state: RunState, city: City, same: Matches) -> None:
    world, terms, states = city.world, state["signals"], States(city, "signal")
    phases, rows = world.controller_states["phase"].copy(), {}
    for row, junction in enumerate(terms["junction"].tolist()):
        if junction in city.network.controllers and terms["plan"][row] in PLANS:
            index, plan = city.network.controllers[junction], PLANS.index(terms["plan"][row])
            if 0 <= terms["phase"][row] < world.controllers["phase_counts"][index, plan]:
                phases[index] = world.controllers["first_phases"][index, plan] + terms["phase"][row]
                rows[index] = row
    for index in sorted(rows.keys() - _with_other_greens(state, city, same, phases)):
        write_terms(
            world.controller_states, [index], select(terms, [rows[index]]), run_state.SIGNALS
        )
        states.resume(world.controller_states[index]["machine"], terms, rows[index])
        _resume_phase(city, index, phases[index], select(terms, rows[index]))
        resume_controller(world, index)
    # Until the detectors are read again, no green may end for want of traffic.
    world.detector_calls[:] = world.run["tick"][0]


def _with_other_greens(state: RunState, city: City, same: Matches, phases: Table) -> set[int]:
    """The controllers at which a movement would gain or lose its green by taking up a phase."""
    world, kept = city.world, np.flatnonzero(same.movements != NONE)
    now = movements_in(world, phases)[same.movements[kept]]
    changed = same.movements[kept][now != state["movements"]["is_in_phase"][kept]]
    signals = world.turns["signal"][np.isin(world.turns["movement"], changed)]
    return set(world.signals["controller"][signals[signals != NONE]].tolist())


def _resume_phase(city: City, index: int, phase: int, was: run_state.Columns) -> None:
    """The green runs to its new length. A plan that the level has changed takes over next."""
    controller, state = city.world.controllers[index], city.world.controller_states[index]
    phases, counts = city.world.phases, dict(zip(PLANS, controller["phase_counts"], strict=True))
    is_as_set = was["first_plan"] == PLANS[controller["plan"]] and counts.get(was["next_plan"])
    state["plan"], state["phase"] = PLANS.index(was["plan"]), phase
    state["next_plan"] = PLANS.index(was["next_plan"]) if is_as_set else controller["plan"]
    state["green_ends"] = phases["go"][phase] + was["extra_green"]
    state["overlap"], state["forced"] = 0, max(state["forced"], NONE)
    if 0 <= was["overlaps_into"] < counts[was["plan"]]:
        state["next_phase"] = controller["first_phases"][state["plan"]] + was["overlaps_into"]
        state["overlap"] = phases["greens"][phase] & phases["greens"][state["next_phase"]]
