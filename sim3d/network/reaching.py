"""What can be reached along directed links."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def reached(starts: Iterable[Item], links: Iterable[tuple[Item, Item]]) -> set[Item]:
    onward: dict[Item, list[Item]] = {}
    for start, end in links:
        onward.setdefault(start, []).append(end)
    found = set(starts)
    frontier = list(found)
    while frontier:
        fresh = set(onward.get(frontier.pop(), ())) - found
        found |= fresh
        frontier += fresh
    return found
