"""Gives roles that are new to a run to some of those who are on the street already."""

import numpy as np

from sim3d.jit import NONE
from sim3d.machines.roles import Role
from sim3d.simulation.live_edit import RunState


def recast(state: RunState, roles: list[Role], seed: int) -> None:
    """Nobody changes their body for one. A count that stays short is made up by newcomers."""
    random = np.random.default_rng([seed, int(state["run"]["tick"][0])])
    for role in roles:
        terms = state["people" if role.is_person else "vehicles"]
        if role.is_person:
            fits = (terms["bus"] == NONE) & (terms["is_slow"] | (role.body != "slow"))
        else:
            fits = (terms["kind"] == role.body) | (role.body == "")
            fits &= (terms["kind"] == "bicycle") == (
                role.body == "bicycle" or role.chart.name == "cyclist"
            )
            fits &= np.isnan(terms["berth_x"])
        is_free = np.isin(terms["role"], ("pedestrian", "vehicle", "cyclist"))
        wanted = role.count or round(role.share * (terms["role"] != "bus").sum())
        is_chosen = np.zeros(len(is_free), bool)
        is_chosen[random.permutation(np.flatnonzero(is_free & fits))[:wanted]] = True
        terms["role"] = np.where(is_chosen, role.name, terms["role"])
        # Whoever is in a routine state begins the role's; anyone else finishes what they are doing.
        is_idle = is_chosen & (terms["state"] == terms["routine"])
        terms["state"] = np.where(is_idle, role.chart.initial, terms["state"])
        terms["routine"] = np.where(is_chosen, "", terms["routine"])
        terms["routine_since"][is_chosen] = state["run"]["tick"][0]
        terms["ticks_in_state"][is_idle] = 0
