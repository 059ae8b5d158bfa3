"""Times the signal for an hour's flows, as an engineer would by hand."""

import math
from dataclasses import dataclass

from sim3d.importers.compass import COMES_FROM, exit_of, road_on
from sim3d.importers.counts.lanes import OPPOSITE, Approach, LaneGroup
from sim3d.importers.counts.site import Site
from sim3d.network import Network
from sim3d.network.signals.timing import MIN_GREEN_S, MIN_WALK_S, TURNING_S
from sim3d.network.tables.rows import Side, margins_of
from sim3d.network.vehicle_kinds import CAR

# What one lane carries in an hour of green here. Turners slow down, and give way to people.
SATURATION_FLOWS = {"across": 1700, "straight": 1900, "kerb": 1450}
TRUCK_CARS, BICYCLE_CARS = 2, 3  # each takes as long as so many cars
PEOPLE_HALVE_FLOW, MOST_PEOPLE = 300, 500  # an hour, on the crosswalk that a turn passes
ONCOMING_HALVES_FLOW = 250  # so many oncoming vehicles halve what a turn with no arrow carries
PLANNED_LOAD, BEARABLE_LOAD = 0.75, 0.82  # of capacity
MIN_ARROW_S = 8
MIN_CYCLE_S, LONG_CYCLE_S, MAX_CYCLE_S = 40, 130, 180


@dataclass(frozen=True)
class Greens:
    by_bound: dict[str, int]
    arrow_s: int | None
    cycle_s: float
    load: float  # of the busiest phase, as a share of its capacity
    bottlenecks: list[LaneGroup]  # those that make their greens longer, the busiest first


@dataclass(frozen=True, eq=False)
class _Need:
    """What a phase, or all the arrows together, must have."""

    bounds: tuple[str, ...]  # none for the arrows
    shares: dict[LaneGroup, float]  # of the time, to serve the busiest lane of each
    least_s: int
    repeats: int = 1

    @property
    def share(self) -> float:
        return max(self.shares.values(), default=0.0)


def time_signal(
    trial: Network, site: Site, approaches: dict[str, Approach], cycle_s: float | None
) -> Greens:
    """`trial` is the junction with any greens, which shows its phases and their clearances."""
    needs, fixed_s = _needs(trial, site, approaches)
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
        aim = PLANNED_LOAD if cycle() < LONG_CYCLE_S else BEARABLE_LOAD
        if cycle_s is None and cycle() >= MIN_CYCLE_S and load(busiest) <= aim:
            break
        fits = cycle() + busiest.repeats <= (cycle_s or MAX_CYCLE_S)
        greens[busiest if fits else min(needs, key=lambda need: need.repeats)] += 1
    by_bound = {bound: green for need, green in greens.items() for bound in need.bounds}
    arrow_s = next((green for need, green in greens.items() if not need.bounds), None)
    tight = {
        group: share
        for need in needs
        for group, share in need.shares.items()
        if share == need.share and share * cycle() > PLANNED_LOAD * need.least_s
    }
    bottlenecks = sorted(tight, key=tight.__getitem__, reverse=True)
    return Greens(by_bound, arrow_s, cycle(), max(map(load, needs)), bottlenecks)


def _needs(
    trial: Network, site: Site, approaches: dict[str, Approach]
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
        shares = {
            g: n for b in bounds for g, n in _shares(site, b, approaches[b], is_arrow).items()
        }
        fixed_s += phase["yellow"] + phase["all_red"] + phase["go"] * (not bounds)
        if is_arrow:
            arrows.append(shares)
        elif bounds:
            people_s = MIN_WALK_S + phase["flashing"] + TURNING_S / 2 if phase["walks"] else 0
            needs.append(_Need(bounds, shares, math.ceil(max(people_s, MIN_GREEN_S))))
    if arrows:  # a level gives all its arrows one length
        shares = {group: share for each in arrows for group, share in each.items()}
        meeting = arrows_that_meet(trial, approaches)
        shares = {
            (bound, role): share + shares.get((OPPOSITE[bound], role), 0) * (bound in meeting)
            for (bound, role), share in shares.items()
        }
        needs.append(_Need((), shares, MIN_ARROW_S, len(arrows)))
    return needs, fixed_s


def arrows_that_meet(trial: Network, approaches: dict[str, Approach]) -> set[str]:
    """The approaches whose turn on an arrow must take turns with the facing one."""
    tables = trial.tables
    bounds = {road_on(COMES_FROM[b]): b for b, each in approaches.items() if each.has_arrow}
    across = {
        row: bounds.get(trial.ways[movement["from_way"]][0])
        for row, movement in enumerate(tables.movements[tables.turns["movement"]])
        if movement["side"] == Side.ACROSS and not tables.turns["is_spare"][row]
    }
    meeting = set()
    for row, bound in across.items():
        first, count = tables.turns[row][["first_conflict", "conflict_count"]]
        conflicts = tables.conflicts[first : first + count]
        others = conflicts["turn"][
            margins_of(tables, conflicts, CAR, CAR)["clear_at"] >= 0
        ].tolist()
        if bound and OPPOSITE[bound] in map(across.get, others):
            meeting.add(bound)
    return meeting


def _shares(site: Site, bound: str, approach: Approach, is_arrow: bool) -> dict[LaneGroup, float]:
    """The share of an hour of green that each group's busiest lane needs.

    A lane that is shared goes to the group that takes most of its time.
    """
    shares: dict[LaneGroup, float] = {}
    for use in approach.uses:
        turns = [t for t in use if (approach.has_arrow and t in approach.across) == is_arrow]
        hours = {turn: _lane_hours(site, bound + turn, approach) for turn in turns}
        if hours:
            group = bound, _role(max(hours, key=hours.__getitem__), approach)
            shares[group] = max(shares.get(group, 0), sum(hours.values()))
    return shares


def _role(turn: str, approach: Approach) -> str:
    return "straight" if turn == "T" else "across" if turn in approach.across else "kerb"


def _lane_hours(site: Site, movement: str, approach: Approach) -> float:
    """The hours of green that a movement takes in each of its lanes."""
    bound, turn, demand = movement[:2], movement[2], site.demand
    role, flow = _role(turn, approach), site.flows[movement]
    counted = sum(demand.trucks.get(movement, ()))
    trucks = counted if demand.trucks else flow * demand.trucks_percent / 100
    cars = flow + trucks * (TRUCK_CARS - 1)
    if not site.has_cycle_lanes:
        cars += sum(demand.bicycles.get(movement, ())) * BICYCLE_CARS
    if role == "across" and not approach.has_arrow:
        cars *= 1 + site.flows.get(OPPOSITE[bound] + "T", 0) / ONCOMING_HALVES_FLOW
    if role == "kerb" or (role == "across" and not approach.has_arrow):
        people = sum(demand.crossings.get(exit_of(movement), ())) + demand.strollers_per_hour / 4
        people += sum(demand.bicycles.get(bound + "T", ())) * site.has_cycle_lanes
        cars *= 1 + min(people, MOST_PEOPLE) / PEOPLE_HALVE_FLOW
    lanes = sum(turn in use for use in approach.uses)
    return cars / lanes / SATURATION_FLOWS[role]
