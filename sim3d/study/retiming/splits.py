"""Shares a cycle among phases in whole seconds, so that all rings reach each barrier together."""

from collections.abc import Callable, Sequence

import numpy as np

from sim3d.jit import Table
from sim3d.study.retiming.signals import Signal

LEAST_WEIGHT = 1e-3  # so that a ring with no traffic still fills its barrier
FAR = 1e7


def share_cycle(
    signal: Signal, cycle_s: int, bases_s: Sequence[float], weights: Sequence[float]
) -> tuple[int, ...]:
    """Each split is its base, and a multiple of its weight; but never under its least.

    The rings that need most decide the barriers, and the others spread out to fill them.
    """
    least_s = np.array(signal.least_splits_s(cycle_s))
    is_fixed = np.array([phase.is_fixed for phase in signal.phases])
    clearances_s = np.array([phase.clearance_s for phase in signal.phases])
    greens_s = _alike_where_tied(signal, np.subtract(bases_s, clearances_s))
    bases = np.where(is_fixed, least_s, greens_s + clearances_s)
    slopes = np.maximum(_alike_where_tied(signal, np.array(weights)), LEAST_WEIGHT) * ~is_fixed

    def splits_s(multiple: float) -> Table:
        return np.maximum(least_s, bases + multiple * slopes)

    def barriers_s(multiple: float) -> Table:
        each_s = splits_s(multiple)
        return np.array([max(each_s[ring].sum() for ring in rings) for rings in signal.barriers])

    shared = np.zeros(len(least_s), int)
    for rings, barrier_s in zip(signal.barriers, _filled(barriers_s, cycle_s), strict=True):
        for ring in rings:
            shared[ring] = _filled(lambda multiple, at=ring: splits_s(multiple)[at], barrier_s)
    return tuple(shared.tolist())


def nearest_splits(signal: Signal, cycle_s: int, wanted_s: Sequence[float]) -> tuple[int, ...]:
    """The wanted splits, stretched or squeezed to fit."""
    return share_cycle(signal, cycle_s, wanted_s, np.maximum(wanted_s, 1).tolist())


def _alike_where_tied(signal: Signal, values: Table) -> Table:
    ties = np.array([phase.tie for phase in signal.phases])
    return np.array(
        [values[ties == t].max() if t else v for t, v in zip(ties, values, strict=True)]
    )


def _filled(parts_s: Callable[..., Table], total_s: int) -> Table:
    """The parts, which grow with their argument, where they make the total; in whole seconds."""
    from scipy.optimize import brentq  # slow to load, and no worker needs it

    exact_s = parts_s(brentq(lambda multiple: parts_s(multiple).sum() - total_s, -FAR, FAR))
    whole_s = np.floor(exact_s + 1e-6).astype(int)
    whole_s[np.argsort(whole_s - exact_s, kind="stable")[: total_s - whole_s.sum()]] += 1
    return whole_s
