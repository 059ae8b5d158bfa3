"""Times the signal for an hour's flows, as an engineer would by hand."""

import math
from dataclasses import dataclass

from sim3d.importers.compass import COMES_FROM, road_on
from sim3d.importers.counts.lanes import OPPOSITE, Approach, Flows
from sim3d.network import Network
from sim3d.network.signals.timing import MIN_GREEN_S, MIN_WALK_S, TURNING_S

# What one lane carries in an hour of green here. Turners slow down, and give way to people.
SATURATION_FLOWS = {"across": 1500, "straight": 1750, "kerb": 900}
ONCOMING_HALVES_FLOW = 250  # so many oncoming vehicles halve what a turn with no arrow carries
PLANNED_LOAD = 0.8  # of capacity
MIN_ARROW_S = 8
MIN_CYCLE_S, MAX_CYCLE_S = 40, 150


@dataclass(frozen=True)
class Greens:
    by_bound: dict[str, int]
    arrow_s: int | None
    cycle_s: float
    load: float  # of the busiest phase, as a share of its capacity


@dataclass(frozen=True)
class _Need:
    """What a phase, or all the arrows together, must have."""

    bounds: tuple[str, ...]  # none for the arrows
    share: float  # of the time, to serve its busiest lane
    least_s: int
    repeats: int = 1


def time_signal(
    trial: Network, flows: Flows, approaches: dict[str, Approach], cycle_s: float | None
) -> Greens:
    """`trial` is the junction with any greens, which shows its phases and their clearances."""
    needs, fixed_s = _needs(trial, flows, approaches)
    greens = {need: need.least_s for need in needs}

    def cycle() -> float:
        return fixed_s + sum(green * need.repeats for need, green in greens.items())

    def load(need: _Need) -> float:
        return need.share * cycle() / greens[need]

    if cycle_s is not None and cycle_s < cycle():
        raise ValueError(
            f"--cycle {cycle_s:g} is too short for people to cross; the least is "
            f"{math.ceil(cycle())} s"
        )
    while cycle() + 1 <= (cycle_s or MAX_CYCLE_S):
        busiest = max(needs, key=lambda need: (load(need), -greens[need]))
        if cycle_s is None and cycle() >= MIN_CYCLE_S and load(busiest) <= PLANNED_LOAD:
            break
        fits = cycle() + busiest.repeats <= (cycle_s or MAX_CYCLE_S)
        greens[busiest if fits else min(needs, key=lambda need: need.repeats)] += 1
    by_bound = {bound: green for need, green in greens.items() for bound in need.bounds}
    arrow_s = next((green for need, green in greens.items() if not need.bounds), None)
    return Greens(by_bound, arrow_s, cycle(), max(map(load, needs)))


def _needs(
    trial: Network, flows: Flows, approaches: dict[str, Approach]
) -> tuple[list[_Need], float]:
    """The greens to be set, and the seconds of the cycle that the junction sets itself."""
    controller = trial.tables.controllers[0]
    first, count = (controller[key][controller["plan"]] for key in ("first_phases", "phase_counts"))
    needs, arrows, fixed_s = [], [], 0.0
    for phase in trial.tables.phases[first : first + count]:
        green = [name for bit, name in enumerate(trial.signals) if phase["greens"] >> bit & 1]
        roads = {name.split(":")[1]: name.count(":") > 1 for name in green}
        bounds = tuple(bound for bound in approaches if road_on(COMES_FROM[bound]) in roads)
        is_arrow = any(roads.values())
        share = max((_share(flows, b, approaches[b], is_arrow) for b in bounds), default=0.0)
        fixed_s += phase["yellow"] + phase["all_red"] + phase["go"] * (not bounds)
        if is_arrow:
            arrows.append(share)
        elif bounds:
            people_s = MIN_WALK_S + phase["flashing"] + TURNING_S / 2 if phase["walks"] else 0
            needs.append(_Need(bounds, share, math.ceil(max(people_s, MIN_GREEN_S))))
    if arrows:  # a level gives all its arrows one length
        needs.append(_Need((), max(arrows), MIN_ARROW_S, len(arrows)))
    return needs, fixed_s


def _share(flows: Flows, bound: str, approach: Approach, is_arrow: bool) -> float:
    """The share of an hour of green that the approach's busiest lane needs."""
    oncoming = flows.get(OPPOSITE[bound] + "T", 0)

    def hours(turn: str) -> float:
        role = "straight" if turn == "T" else "across" if turn in approach.across else "kerb"
        gives_way = role == "across" and not is_arrow
        lanes = sum(turn in use for use in approach.uses)
        slowing = 1 + gives_way * oncoming / ONCOMING_HALVES_FLOW
        return flows[bound + turn] / lanes / SATURATION_FLOWS[role] * slowing

    return max(
        sum(
            hours(turn)
            for turn in use
            if (approach.has_arrow and turn in approach.across) == is_arrow
        )
        for use in approach.uses
    )
