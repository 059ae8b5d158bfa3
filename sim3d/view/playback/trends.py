"""The figures that the window plots, over the last few minutes."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING

from sim3d.view.playback.frames import in_traffic

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot
    from sim3d.view.playback.source import Inspecting

SPAN_S, SAMPLE_EVERY_S = 180.0, 1.0


class Trends:
    def __init__(self) -> None:
        # The time, the vehicles' mean speed in km/h, and the mean wait so far of those at kerbs.
        self.samples: deque[tuple[float, float, float]] = deque()

    def note(self, now: Snapshot, inspector: Inspecting | None) -> None:
        samples = self.samples
        while samples and samples[-1][0] > now.time:  # a replay went back
            samples.pop()
        if samples and now.time - samples[-1][0] < SAMPLE_EVERY_S - 1e-6:
            return
        speeds = now.speed[in_traffic(now)]
        waits_s = inspector.kerb_waits() if inspector else None
        wait_s = math.nan if waits_s is None else waits_s.sum() / max(len(waits_s), 1)
        samples.append((now.time, 3.6 * speeds.mean() if len(speeds) else math.nan, wait_s))
        while samples[0][0] < now.time - SPAN_S:
            samples.popleft()
