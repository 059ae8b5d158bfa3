"""What parking and bus stops take from a signal's capacity."""

from statistics import fmean
from typing import Any

from sim3d.level import Level
from sim3d.simulation import Simulation
from sim3d.study.validation.common import (
    ARMS,
    HOUR_S,
    SATURATING_PER_HOUR,
    SEEDS,
    WARM_UP_S,
    Result,
    cars,
    crossroads,
    signal_for_west,
    within,
)
from sim3d.study.validation.turns import CYCLE_S, GREEN_S

SIGNAL = signal_for_west(CYCLE_S, GREEN_S)
NEAR_LINE_M = 76  # the manual counts what happens within 250 ft
BUSES_PER_HOUR = 30


def _level(lanes: int, road: dict[str, Any], **more: Any) -> Level:
    arrivals = [cars("west", lanes * SATURATING_PER_HOUR / 2)]
    widths = {"west": lanes, "east": lanes}
    return crossroads(SIGNAL, lanes=widths, roads={"west": road}, arrivals=arrivals, **more)


def _flow_and_moves(level: Level) -> tuple[float, float]:
    """In an hour: vehicles through the signal, and cars into or out of a bay near its line."""
    flows = []
    moves: list[float] = []

    def note(change: Any) -> None:
        if change.dest in ("reversing_in", "leaving_bay"):
            now = simulation.snapshot()
            moves.append(line_m - now.x[now.id == change.id][0] < NEAR_LINE_M)

    for seed in SEEDS:
        simulation = Simulation(level, seed)
        line_m = min(line.middle[0] for line in simulation.network.layout.stop_lines)
        simulation.run(WARM_UP_S)
        before = simulation.summary()["volume"]
        simulation.on_change(note)
        simulation.run(HOUR_S)
        flows.append(simulation.summary()["volume"] - before)
    return fmean(flows), sum(moves) / len(SEEDS)


def parking() -> list[Result]:
    """Saturated flow at a signal with and without parking, against (N - 0.1 - 18 moves / 3600) / N
    for N lanes and the moves within 76 m of the line.
    """
    results = []
    for lanes in (1, 2):
        free = _flow_and_moves(_level(lanes, {}))[0]
        flow, moves = _flow_and_moves(_level(lanes, {"parking": "right", "parking_s": 1800}))
        theory = (lanes - 0.1 - 18 * moves / HOUR_S) / lanes
        name = f"Flow kept beside parking, {lanes} lane{'s' * (lanes > 1)}"
        results.append(within(0.2, name, flow / free, theory, ""))
    return results


def bus_blocking() -> list[Result]:
    """Saturated flow at a signal with and without buses, against (N - 14.4 buses / 3600) / N for N
    lanes.

    Each bus makes a stop just before the line. Its other is far beyond the junction.
    """
    stops = {
        "near": {"road": "west", "towards": "centre", "at": (-30, 0)},
        "far": {"road": "east", "towards": "east", "at": (ARMS["east"][0] - 40, 0), "bay": True},
    }
    line = {"stops": list(stops), "from": "west", "headway_s": HOUR_S / BUSES_PER_HOUR + 1}
    results = []
    for lanes in (1, 2):
        free = _flow_and_moves(_level(lanes, {}))[0]
        flow = _flow_and_moves(_level(lanes, {}, bus_stops=stops, bus_lines={"line": line}))[0]
        theory = (lanes - 14.4 * BUSES_PER_HOUR / HOUR_S) / lanes
        name = f"Flow kept with {BUSES_PER_HOUR} buses/h stopping, {lanes} lane{'s' * (lanes > 1)}"
        results.append(within(0.2, name, flow / free, theory, ""))
    return results
