"""Volumes for every movement, which balance along each road and keep close to the counts."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sim3d.importers.routes.streets import Counts, Streets
from sim3d.jit import Table

# What a vehicle costs: on a movement, by its `Side`; and missing from a count, or beyond it.
TURN_COSTS = np.array([1.0, 0.01, 1.0, 10.0])
MISCOUNT_COST = 100.0


def is_mostly_counted(streets: Streets, counts: Counts) -> bool:
    """Whether the counts leave little open. A driveway takes what they leave, so it is not open."""
    counted, uncounted, by_gates = set[str](), set[str](), set[str]()
    for row, movement in enumerate(streets.network.movements):
        start, end = streets.from_way[row], streets.to_way[row]
        if counts.is_counted[row]:
            counted.add(movement.junction)
        elif len(streets.movements_from(start)) > 1:
            uncounted.add(movement.junction)
        if start in streets.entries or end in streets.exits:
            by_gates.add(movement.junction)
    uncounted -= counted
    return len(uncounted - by_gates) <= len(counted) / 2 and len(uncounted) <= 4 * len(counted)


def balanced_flows(streets: Streets, counts: Counts, kind: int) -> Table:
    """By movement, an hour. Where nothing was counted, as few vehicles turn as possible."""
    movements, rows = streets.tables.movements, len(counts.keys)
    columns, ones = np.arange(len(movements)), np.ones(len(movements))
    shape = len(streets.tables.ways), len(movements)
    into, out_of = (
        sparse.csr_array((ones, (ways, columns)), shape)
        for ways in (streets.to_way, streets.from_way)
    )
    is_inner = ~np.isin(np.arange(shape[0]), [*streets.entries, *streets.exits])
    slack = sparse.eye_array(rows)
    equations = sparse.block_array(
        [[counts.of_movements, slack, -slack], [(into - out_of)[is_inner], None, None]]
    )
    is_open = np.isin(columns, streets.links(kind)[:, 1]) & ~counts.is_unused
    most = np.r_[np.where(is_open, np.inf, 0), np.full(2 * rows, np.inf)]
    # As in the GEH, a vehicle matters more to a small count.
    miscount = MISCOUNT_COST * np.sqrt(counts.per_hour.max() + 1) / np.sqrt(counts.per_hour + 1)
    solved = linprog(
        np.r_[TURN_COSTS[movements["side"]], miscount, miscount],
        A_eq=equations,
        b_eq=np.r_[counts.per_hour, np.zeros(is_inner.sum())],
        bounds=np.c_[np.zeros(len(most)), most],
    )
    return solved.x[: len(movements)]
