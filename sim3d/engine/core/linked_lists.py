"""Doubly linked lists of vehicle slots. The first is the farthest ahead."""

from sim3d.jit import NONE, Record, Table, kernel


@kernel
def insert_behind(queue: Record, links: Table, slot: int, ahead: int) -> None:
    """Put a slot behind another, or first if `ahead` is NONE."""
    behind = queue.first if ahead == NONE else links[ahead].behind
    _join(queue, links, ahead, slot)
    _join(queue, links, slot, behind)


@kernel
def append(queue: Record, links: Table, slot: int) -> None:
    insert_behind(queue, links, slot, queue.last)


@kernel
def remove(queue: Record, links: Table, slot: int) -> None:
    _join(queue, links, links[slot].ahead, links[slot].behind)


@kernel
def _join(queue: Record, links: Table, ahead: int, behind: int) -> None:
    if ahead == NONE:
        queue.first = behind
    else:
        links[ahead].behind = behind
    if behind == NONE:
        queue.last = ahead
    else:
        links[behind].ahead = ahead
