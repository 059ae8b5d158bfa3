"""What a junction has as it is built, in the terms that its keys use."""

from typing import NamedTuple

from sim3d.editor.plan import Document
from sim3d.network import Network
from sim3d.network.tables.rows import PLANS


class Timing(NamedTuple):
    """One phase of the plan that a level sets."""

    roads: tuple[str, ...]  # that have green; none in a phase for people alone
    is_arrow: bool
    green_s: float
    yellow_s: float
    all_red_s: float
    walk_s: float
    flashing_s: float
    start_s: float


def timings(network: Network, junction: str) -> list[Timing]:
    if junction not in network.controllers:
        return []
    row = network.tables.controllers[network.controllers[junction]]
    signals = [name.split(":")[1:] for name in network.signals[row["first_signal"] :]]
    first, count = row["first_phases"][row["plan"]], row["phase_counts"][row["plan"]]
    found = []
    for phase in network.tables.phases[first : first + count]:
        greens = phase["greens"] | phase["permits"]
        lit = [signals[bit] for bit in range(row["signal_count"]) if greens >> bit & 1]
        roads = tuple(dict.fromkeys(parts[0] for parts in lit))
        is_arrow = PLANS[row["plan"]] != "phases" and any(parts[1:] for parts in lit)
        times = (
            round(float(phase[key]), 6)
            for key in ("go", "yellow", "all_red", "walk", "flashing", "starts_at")
        )
        found.append(Timing(roads, is_arrow, *times))
    return found


def set_green(spec: Document, phases: list[Timing], index: int, seconds: float) -> None:
    """Through whichever key governs that phase. A fixed cycle would undo the change, so it goes."""
    phase = phases[index]
    if spec.pop("cycle_s", None):
        for other, each in enumerate(phases):
            set_green(spec, phases, other, each.green_s)
    if spec.get("phases"):
        _set_listed_green(spec["phases"][index], phase, seconds)
    elif phase.is_arrow:
        spec["arrow_s"] = seconds
    elif phase.roads:
        spec.setdefault("greens_s", {}).update(dict.fromkeys(phase.roads, seconds))
    else:
        spec["walk_s"] = round(seconds - phase.flashing_s, 1)


def _set_listed_green(listed: Document, phase: Timing, seconds: float) -> None:
    if "split_s" in listed:
        listed["split_s"] = round(seconds + phase.yellow_s + phase.all_red_s, 2)
    elif "max_green_s" in listed and "green_s" not in listed:
        listed["max_green_s"] = seconds
    else:
        listed["green_s"] = seconds


def allowed_turns(network: Network, junction: str, roads: list[str]) -> dict[str, list[str]]:
    """For each road that traffic comes from, the roads that it may take."""
    turns: dict[str, list[str]] = {}
    for movement in network.movements:
        is_here = movement.junction == network.joined[junction]
        if is_here and movement.start in roads and movement.end in roads:
            turns.setdefault(movement.start, []).append(movement.end)
    return turns
