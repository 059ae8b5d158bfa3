"""Lets tests call the compiled rule lookup, which otherwise only kernels can."""

import numba

from sim3d.jit.linking import EntryPipeline
from sim3d.machines.compiler import firing_rule


@numba.njit(pipeline_class=EntryPipeline)
def firing(states, rules, state, percepts):
    return firing_rule(states, rules, state, percepts)
