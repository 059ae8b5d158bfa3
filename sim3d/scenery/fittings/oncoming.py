"""Which signal an arrow across traffic has to give way to."""

import math
from collections import defaultdict

from sim3d.network.layout.shapes import Layout, StopLine
from sim3d.scenery.fittings.signal_heads import turn_of

FACING_COSINE = -math.cos(math.radians(45))


def oncoming_signals(layout: Layout) -> dict[str, str]:
    """For each such arrow, the signal of those who come straight towards it."""
    across = ("left" if layout.drive == "right" else "right", "back")
    by_junction, found = defaultdict[str, list[StopLine]](list), {}
    for line in layout.stop_lines:
        by_junction[line.junction].append(line)
    for line in layout.stop_lines:
        for arrow in (each for each in line.signal.split() if turn_of(each) in across):
            for other in by_junction[line.junction]:
                is_facing = math.cos(other.heading - line.heading) < FACING_COSINE
                for signal in other.signal.split() if is_facing else ():
                    if "straight" in other.arrows and turn_of(signal) in ("", "straight"):
                        found[arrow] = signal
    return found
