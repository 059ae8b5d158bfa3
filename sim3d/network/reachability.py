"""What can be reached along directed links."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)


class Links(Generic[Item]):
    def __init__(self, links: Iterable[tuple[Item, Item]]) -> None:
        self._onward: dict[Item, list[Item]] = {}
        for start, end in links:
            self._onward.setdefault(start, []).append(end)

    def next_to(self, starts: Iterable[Item]) -> list[Item]:
        return [end for start in starts for end in self._onward.get(start, ())]

    def reached(self, starts: Iterable[Item]) -> set[Item]:
        found = set(starts)
        frontier = list(found)
        for item in frontier:  # it grows as more are found
            for end in self._onward.get(item, ()):
                if end not in found:
                    found.add(end)
                    frontier.append(end)
        return found


def reached(starts: Iterable[Item], links: Iterable[tuple[Item, Item]]) -> set[Item]:
    return Links(links).reached(starts)
