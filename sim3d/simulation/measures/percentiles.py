"""How far back queues reached, and how often, from the engine's bins."""

import numpy as np

from sim3d.engine.measures.tally_rows import BACK_BINS, BACK_STEP, FIRST_BACK_M
from sim3d.jit import Table

TOPS_M = np.r_[0.0, FIRST_BACK_M * BACK_STEP ** np.arange(BACK_BINS - 2), np.inf]
BOTTOMS_M = np.r_[0.0, TOPS_M[:-1]]


class Backs:
    """Figures by movement. The period that is still open counts as it stands."""

    def __init__(self, tallies: Table, earlier_backs: Table | None) -> None:
        self._count, rows = len(tallies), np.flatnonzero(tallies["back_max"] > 0)
        counts = tallies["backs"][rows] - (0 if earlier_backs is None else earlier_backs[rows])
        open_bins = np.searchsorted(TOPS_M, tallies["period_back"][rows])
        counts[np.arange(len(rows)), open_bins] += tallies["period_samples"][rows]
        self._rows, self._counts, self._most_m = rows, counts, tallies["back_max"][rows]

    def percentile_m(self, share: float) -> Table:
        each, up_to = np.arange(len(self._rows)), self._counts.cumsum(axis=1)
        wanted = share * up_to[:, -1]
        bins = (up_to >= wanted[:, None]).argmax(axis=1)
        beyond = (up_to[each, bins] - wanted) / np.maximum(self._counts[each, bins], 1)
        bottom_m, top_m = (np.minimum(edges[bins], self._most_m) for edges in (BOTTOMS_M, TOPS_M))
        return self._for_all(top_m - beyond * (top_m - bottom_m))

    def share_beyond(self, lengths_m: Table) -> Table:
        bottoms_m, tops_m = (
            np.minimum(edges, self._most_m[:, None]) for edges in (BOTTOMS_M, TOPS_M)
        )
        over_m = tops_m - lengths_m[self._rows, None]
        shares = np.clip(over_m / np.maximum(tops_m - bottoms_m, 1e-9), 0, 1)
        samples = np.maximum(self._counts.sum(axis=1), 1)
        return self._for_all((shares * self._counts).sum(axis=1) / samples)

    def _for_all(self, figures: Table) -> Table:
        found = np.zeros(self._count)
        found[self._rows] = figures
        return found
