"""The least costs through a directed graph, from starts that may each have a cost of their own."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Edges = tuple[ArrayLike, ArrayLike, ArrayLike]  # the nodes at their starts and ends; their costs


def least_costs(
    nodes: int, edges: Iterable[Edges], searches: Sequence[Mapping[int, float]]
) -> NDArray[np.float64]:
    """A row for each search, from its starting nodes and their costs; a column for each node."""
    from scipy.sparse import csgraph, csr_array  # slow to import, and many levels need no search

    origins = range(nodes, nodes + len(searches))
    first_steps = [
        ([origin] * len(costs), list(costs), list(costs.values()))
        for origin, costs in zip(origins, searches, strict=True)
    ]
    starts, ends, costs = (np.concatenate(each) for each in zip(*edges, *first_steps, strict=True))
    # scipy would add up parallel edges, so only the cheapest is kept.
    order = np.argsort(costs, kind="stable")
    kept = order[np.unique((starts * origins.stop + ends)[order], return_index=True)[1]]
    places = starts[kept].astype(np.int32), ends[kept].astype(np.int32)
    graph = csr_array((costs[kept], places), shape=(origins.stop, origins.stop))
    return csgraph.dijkstra(graph, indices=origins)[:, :nodes]
