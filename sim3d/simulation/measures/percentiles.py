"""The 95th-percentile back of queue, from the engine's bins."""

import numpy as np

from sim3d.engine.measures.tally_rows import BACK_BINS, BACK_STEP, FIRST_BACK_M
from sim3d.jit import Table

SHARE = 0.95
TOPS_M = np.r_[0.0, FIRST_BACK_M * BACK_STEP ** np.arange(BACK_BINS - 2), np.inf]
BOTTOMS_M = np.r_[0.0, TOPS_M[:-1]]


def queue_95_m(tallies: Table, earlier_backs: Table | None) -> Table:
    """By movement. The period that is still open counts as it stands."""
    found, rows = np.zeros(len(tallies)), np.flatnonzero(tallies["back_max"] > 0)
    counts = tallies["backs"][rows] - (0 if earlier_backs is None else earlier_backs[rows])
    each, most_m = np.arange(len(rows)), tallies["back_max"][rows]
    open_bins = np.searchsorted(TOPS_M, tallies["period_back"][rows])
    counts[each, open_bins] += tallies["period_samples"][rows]
    up_to = counts.cumsum(axis=1)
    wanted = SHARE * up_to[:, -1]
    bins = (up_to >= wanted[:, None]).argmax(axis=1)
    beyond = (up_to[each, bins] - wanted) / np.maximum(counts[each, bins], 1)
    bottom_m, top_m = (np.minimum(edges[bins], most_m) for edges in (BOTTOMS_M, TOPS_M))
    found[rows] = top_m - beyond * (top_m - bottom_m)
    return found
