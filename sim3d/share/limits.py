"""How much a page may hold, so that a phone still opens it; and what to do about too much."""

import math
from typing import NamedTuple

from sim3d.errors import ShareError

LONGEST_S = 3600
COUNTED_EVERY_S = 5.0
LEAST_RADIUS_M = 100
ROOM_TO_GROW = 0.6  # for a length that is foretold from those who are there at the start


class Limits(NamedTuple):
    scenery_mb: float = 20
    agent_seconds: float = 1_000_000

    def foretold_s(self, agents: int) -> int:
        return min(math.floor(ROOM_TO_GROW * self.agent_seconds / max(agents, 1)), LONGEST_S)


class TooMuchSceneryError(ShareError):
    def __init__(self, reached_m: float) -> None:
        """`reached_m` is how far from the middle the scenery had been gathered."""
        super().__init__("the level has too much scenery")
        self.fitting_radius_m = max(math.floor(0.9 * reached_m / 50 - 1) * 50, LEAST_RADIUS_M)


class Allowance:
    """Counts agents as a run goes by, so that too long a run is refused as soon as it is so."""

    def __init__(self, limits: Limits, seconds: float) -> None:
        self._limits, self._seconds = limits, seconds
        self._left, self.counted_s = limits.agent_seconds, 0.0

    @property
    def is_done(self) -> bool:
        return self.counted_s >= self._seconds

    def spend(self, agents: int) -> None:
        """For those who are there at `counted_s`."""
        if self._seconds > LONGEST_S:
            fitting_s = self._limits.foretold_s(agents)
            raise ShareError(f"a page holds at most an hour; --seconds {fitting_s} would fit")
        span_s = min(COUNTED_EVERY_S, self._seconds - self.counted_s)
        if agents * span_s > self._left:
            raise ShareError(
                f"{self._seconds:g} s of this run are too large to share: a page holds "
                f"{self._limits.agent_seconds:,.0f} agents times seconds. "
                f"--seconds {math.floor(self.counted_s + self._left / agents)} would fit; for "
                "longer, keep a part of the level with --within METRES"
            )
        self._left -= agents * span_s
        self.counted_s += COUNTED_EVERY_S
