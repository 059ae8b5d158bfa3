"""Agents' changes of state, as the window remembers them."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim3d.simulation import StateChange

CHANGES_KEPT = 50_000


class History:
    """Everyone's latest changes, since it is not known who will be clicked next."""

    def __init__(self) -> None:
        self.of_chosen: deque[StateChange] = deque(maxlen=50)
        self._changes: deque[StateChange] = deque(maxlen=CHANGES_KEPT)
        self._chosen: object = None

    def note(self, change: StateChange) -> None:
        self._changes.append(change)
        if change.id == self._chosen:
            self.of_chosen.append(change)

    def choose(self, agent: object) -> None:
        self._chosen = agent
        self.of_chosen.clear()
        self.of_chosen.extend(change for change in self._changes if change.id == agent)
