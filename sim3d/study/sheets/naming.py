"""What an engineer would call each approach and movement."""

import math
import re
from collections.abc import Sequence

import numpy as np

from sim3d.level.junction import MovementCount
from sim3d.network import Network

# Anticlockwise from east. The diagonals are Synchro's.
BOUNDS = {
    **{"EB": "Eastbound", "NE": "North-eastbound", "NB": "Northbound", "NW": "North-westbound"},
    **{"WB": "Westbound", "SW": "South-westbound", "SB": "Southbound", "SE": "South-eastbound"},
}
TURNS = {"back": "U", "left": "L", "straight": "T", "right": "R"}  # in a table's order
DIAGONAL_COST = 0.45  # beside squared radians: a diagonal is for an approach that needs one
_COUNTED = re.compile(f"({'|'.join(BOUNDS)})[ULTR]2?", re.IGNORECASE)


def bound_towards(east: float, north: float) -> str:
    """The nearest of the four points."""
    return list(BOUNDS)[2 * round(math.atan2(north, east) / (math.pi / 2)) % 8]


def labels(
    network: Network, rows: Sequence[int], counts: Sequence[MovementCount | None]
) -> list[tuple[str, str]]:
    """The approach and the label, such as NB and NBL, for each of one junction's movements."""
    given = [count.label if count else "" for count in counts]
    ways = network.tables.movements["from_way"][rows].tolist()
    counted = {
        way: found[1].upper()
        for way, label in zip(ways, given, strict=True)
        if (found := _COUNTED.fullmatch(label))
    }
    bounds = counted | _by_compass(network, sorted({*ways} - {*counted}), {*counted.values()})
    taken, made = set(given), []
    for row, way, label in zip(rows, ways, given, strict=True):
        plain = bounds[way] + TURNS[network.movements[row].turn]
        choices = (plain, *(f"{plain}{number}" for number in range(2, len(rows) + 2)))
        made.append((bounds[way], label or next(each for each in choices if each not in taken)))
        taken.add(made[-1][1])
    return made


def _by_compass(network: Network, ways: list[int], taken: set[str]) -> dict[int, str]:
    """A point of its own for each, as far as there are enough."""
    from scipy.optimize import linear_sum_assignment

    tables, points = network.tables, np.array(list(BOUNDS))
    paths = tables.lanes["path"][tables.ways["first_lane"][ways]]
    ends = tables.samples[paths["first_sample"] + paths["sample_count"] - 1]
    headings = np.arctan2(ends["dy"] * network.hand, ends["dx"])
    off = (headings[:, None] - np.arange(8) * math.pi / 4 + math.pi) % math.tau - math.pi
    costs = off**2 + DIAGONAL_COST * (np.arange(8) % 2) + 100 * np.isin(points, list(taken))
    chosen = costs.argmin(axis=1)
    assigned, places = linear_sum_assignment(costs)
    chosen[assigned] = places
    return dict(zip(ways, points[chosen].tolist(), strict=True))
