"""A binary heap whose entries can be made cheaper, for Dijkstra's algorithm and A*.

Each entry is a row of `nodes`, whose column `place` says where in the heap it is, or NONE.
"""

from sim3d.jit import NONE, Table, kernel, record_type

HEAP_ENTRY = record_type(node=int, cost=float)


@kernel
def push(heap: Table, nodes: Table, size: int, node: int, cost: float) -> int:
    """Add a node, or lower the cost of one that is in the heap. Returns the new size."""
    place = nodes[node].place
    _rise(heap, nodes, size if place == NONE else place, node, cost)
    return size + (place == NONE)


@kernel
def pop(heap: Table, nodes: Table, size: int) -> int:
    """Take out the cheapest node.

    Its gap sinks to the bottom before the last entry fills it, which mispredicts fewer branches.
    """
    cheapest, last, place = heap[0].node, heap[size - 1], 0
    while 2 * place + 2 < size:
        below = 2 * place + 1 + (heap[2 * place + 2].cost < heap[2 * place + 1].cost)
        _put(heap, nodes, place, heap[below].node, heap[below].cost)
        place = below
    if place < size - 1:
        _rise(heap, nodes, place, last.node, last.cost)
    nodes[cheapest].place = NONE
    return cheapest


@kernel
def _rise(heap: Table, nodes: Table, place: int, node: int, cost: float) -> None:
    while place > 0 and heap[(place - 1) >> 1].cost > cost:
        above = heap[(place - 1) >> 1]
        _put(heap, nodes, place, above.node, above.cost)
        place = (place - 1) >> 1
    _put(heap, nodes, place, node, cost)


@kernel
def _put(heap: Table, nodes: Table, place: int, node: int, cost: float) -> None:
    heap[place].node, heap[place].cost = node, cost
    nodes[node].place = place
