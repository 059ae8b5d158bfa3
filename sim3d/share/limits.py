"""How much a page may hold, so that a phone still opens it; and what to do about too much."""

import math
from collections.abc import Callable

from sim3d.errors import ShareError

LONGEST_S = 3600
MOST_AGENT_SECONDS = 1_000_000
MOST_SCENERY_MB = 30
COUNTED_EVERY_S = 5.0
LEAST_RADIUS_M = 100


def fitting_seconds(
    agents_at: Callable[[float], int], seconds: float, most: float = MOST_AGENT_SECONDS
) -> float:
    """How many of them a page can hold. `agents_at` is asked for ever later seconds."""
    done_s, left, longest_s = 0.0, float(most), min(seconds, LONGEST_S)
    while done_s < longest_s:
        agents, span_s = agents_at(done_s), min(COUNTED_EVERY_S, longest_s - done_s)
        if agents * span_s > left:
            return math.floor(done_s + left / agents)
        done_s, left = done_s + span_s, left - agents * span_s
    return longest_s


def check_length(agents_at: Callable[[float], int], seconds: float) -> None:
    if (fitting_s := fitting_seconds(agents_at, seconds)) >= seconds:
        return
    if fitting_s == LONGEST_S:
        raise ShareError(f"a page holds at most an hour; --seconds {LONGEST_S} would fit")
    raise ShareError(
        f"{seconds:g} s of this run are too large to share: a page holds {MOST_AGENT_SECONDS:,} "
        f"agents times seconds. --seconds {fitting_s:g} would fit; for longer, keep a part of the "
        "level with --within METRES"
    )


def check_scenery(size_bytes: int, reached_m: float) -> None:
    """`reached_m` is how far from the middle the scenery has been gathered."""
    if size_bytes > MOST_SCENERY_MB * 10**6:
        radius_m = max(math.floor(0.9 * reached_m / 50 - 1) * 50, LEAST_RADIUS_M)
        raise ShareError(
            f"this level is too large to share: its scenery is over {MOST_SCENERY_MB} MB. "
            f"--within {radius_m} would fit, and --around JUNCTION chooses where"
        )
