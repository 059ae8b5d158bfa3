"""Webster's cycle, and splits that load the critical lanes alike."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from sim3d.jit import NONE, Table
from sim3d.network.tables.rows import Side, Tables
from sim3d.study.retiming.signals import Signal, SignalPhase, Timing
from sim3d.study.retiming.splits import share_cycle

# What a lane carries in an hour of green, by `Side`.
SATURATION_FLOWS = np.array([1300, 1750, 1500, 1200])
ONCOMING_HALVES_FLOW = 400  # so many oncoming vehicles halve what a turn with no arrow carries
SNEAKERS_PER_HOUR = 60  # who turn across traffic as a green ends
ON_ARROW = 0.7  # of turners who have a green as well
MOST_FLOW_RATIO = 0.95  # Webster's cycle has no end at 1
LEAST_SERVED = 0.5  # of a movement; if fewer get through, the cause lies elsewhere
BALANCING_ROUNDS = 30


class Loads:
    """Flow ratios: the share of the time that each needs green. `demand` is by movement."""

    def __init__(self, tables: Tables, demand: Table) -> None:
        self.tables, self.demand = tables, demand
        self._found: dict[int, list[float]] = {}  # in runs, by movement
        turns = tables.turns[~tables.turns["is_spare"]]
        is_for_motors = ~tables.lanes["is_reserved"][turns["from_lane"]]
        turns = turns[is_for_motors & (turns["signal"] != NONE)]
        self._lanes, self._movements = np.unique([turns["from_lane"], turns["movement"]], axis=1)

    def of_phases(self, signal: Signal, *, as_learnt: bool = True) -> list[float]:
        """A movement with several phases needs only what they leave it short of."""
        ratios, needs, found = np.zeros(len(signal.phases)), [], self._found if as_learnt else {}
        for movement, ratio in self.of_movements(signal).items():
            phases, share = self._carried_by(signal, movement)
            needs.append((phases, max(share * ratio, fmean(found.get(movement, [0.0])))))
        for phases, needed in sorted(needs, key=lambda need: len(need[0])):
            ratios[phases] += max(needed - ratios[phases].sum(), 0) / len(phases)
        return ratios.tolist()

    def learn(self, signal: Signal, splits_s: Sequence[float], unserved: Table) -> bool:
        """Where a run's queues grew, its greens show what a movement really needs.

        Short pockets, people and full exits take capacity that no formula here knows of.
        `unserved` is by movement, in vehicles an hour. Returns whether any was overloaded.
        """
        overloaded = [each for each in self.of_movements(signal) if unserved[each] > 0]
        for movement in overloaded:
            phases, _ = self._carried_by(signal, movement)
            green_s = sum(splits_s[at] - signal.phases[at].clearance_s for at in phases)
            served = max(1 - unserved[movement] / max(self.demand[movement], 1), LEAST_SERVED)
            ratio = green_s / signal.length_s(splits_s) / served
            self._found.setdefault(movement, []).append(ratio)
        return bool(overloaded)

    def _carried_by(self, signal: Signal, movement: int) -> tuple[list[int], float]:
        """Its phases, or its arrows if it has both kinds; and the share of it that they carry."""
        phases = [at for at, phase in enumerate(signal.phases) if movement in phase.movements]
        arrows = [at for at in phases if not self._oncoming(signal, signal.phases[at], movement)]
        return (arrows, ON_ARROW) if arrows and arrows != phases else (phases, 1.0)

    def of_movements(self, signal: Signal) -> dict[int, float]:
        """That of each movement's busiest lane, with what others put in it at the same time."""
        movements = sorted({movement for phase in signal.phases for movement in phase.movements})
        needs = {movement: self._need(signal, movement) for movement in movements}
        is_here = np.isin(self._movements, movements)
        lanes = np.unique(self._lanes[is_here], return_inverse=True)[1]
        own, users = np.unique(self._movements[is_here], return_inverse=True)
        totals, parts = np.array([needs[each] for each in own.tolist()]), np.ones(len(lanes))
        for _ in range(BALANCING_ROUNDS):  # drivers move to the emptier of their lanes
            parts /= np.bincount(lanes, parts)[lanes] + 1e-9
            parts *= (totals / (np.bincount(users, parts) + 1e-12))[users]
        loads = np.bincount(lanes, parts)[lanes]
        return {each: loads[users == at].max() for at, each in enumerate(own.tolist())}

    def _need(self, signal: Signal, movement: int) -> float:
        """In hours of one lane's green."""
        phases = (phase for phase in signal.phases if movement in phase.movements)
        oncoming = min(self._oncoming(signal, phase, movement) for phase in phases)
        flow = self.demand[movement]
        flow += max(flow - SNEAKERS_PER_HOUR, 0) * oncoming / ONCOMING_HALVES_FLOW
        return float(flow / SATURATION_FLOWS[self.tables.movements["side"][movement]])

    def _oncoming(self, signal: Signal, phase: SignalPhase, movement: int) -> float:
        """The flow that a turn across traffic gives way to in a phase."""
        if self.tables.movements["side"][movement] < Side.ACROSS:
            return 0.0
        beside = (p for p in signal.phases if p.barrier == phase.barrier and p.ring != phase.ring)
        running = phase.movements.union(*(other.movements for other in beside))
        return float(sum(self.demand[each] for each in self.opposing(movement) if each in running))

    def opposing(self, movement: int) -> list[int]:
        """The movements that run straight into the road that this one comes by."""
        movements, roads = self.tables.movements, self.tables.ways["road"]
        way = movements["from_way"][movement]
        is_back = (roads[movements["to_way"]] == roads[way]) & (movements["to_way"] != way)
        return np.flatnonzero(is_back & (movements["side"] == Side.STRAIGHT)).tolist()


def webster_cycle_s(signal: Signal, ratios: list[float]) -> float:
    """(1.5 L + 5) / (1 - Y), along the busiest ring of each barrier."""
    rings = (max(each, key=lambda r: sum(ratios[at] for at in r)) for each in signal.barriers)
    critical = [at for ring in rings for at in ring]
    lost_s = sum(_lost_s(signal.phases[at]) for at in critical)
    return (1.5 * lost_s + 5) / (1 - min(sum(ratios[at] for at in critical), MOST_FLOW_RATIO))


def webster_timing(signal: Signal, ratios: list[float], cycle_s: int) -> Timing:
    lost_s = [_lost_s(phase) for phase in signal.phases]
    return Timing(cycle_s, share_cycle(signal, cycle_s, lost_s, ratios))


def _lost_s(phase: SignalPhase) -> float:
    """What a queue loses in starting, it gains in the yellow. People alone take all of a phase."""
    return phase.clearance_s + (0 if phase.movements else phase.least_green_s)
