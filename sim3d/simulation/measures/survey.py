"""The part of a meter that samples the run: for capacity, the peak, and corridors."""

from collections import deque
from typing import NamedTuple

from sim3d.simulation.measures import totals
from sim3d.simulation.measures.corridors.finding import find_corridors
from sim3d.simulation.measures.corridors.trajectories import Piece, TimeSpace, Tracer
from sim3d.simulation.measures.corridors.travel_times import TravelTimer
from sim3d.simulation.measures.movements.capacity import CapacityCounter
from sim3d.simulation.measures.movements.figures import Stretch
from sim3d.simulation.measures.sampling import Sampler
from sim3d.simulation.simulation import Simulation

PEAK_S, PEAK_STEPS = 900, 3  # so the peak may begin every 5 minutes
MOST_TRACED = 3  # corridors


class _Peak(NamedTuple):
    stretch: Stretch
    pieces: list[list[list[Piece]]]  # its last minutes, by corridor and direction


class Survey:
    """Begins when it is made. The peak is the 15 minutes in which the most vehicles arrive."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, world = simulation, simulation._world
        self._sampler, self.capacity = Sampler(world), CapacityCounter(world)
        corridors = find_corridors(simulation.level, simulation.network)
        self._timer = TravelTimer(world, simulation.network, corridors) if corridors else None
        self._tracers = [
            [Tracer(world, direction) for direction in corridor.directions]
            for corridor in corridors[:MOST_TRACED]
        ]
        self._ticks_apart = self._sampler.ticks_apart
        samples = round(PEAK_S / PEAK_STEPS / (self._ticks_apart * simulation.tick))
        self._step_ticks, self._ticks = samples * self._ticks_apart, 0
        self._sampler.sample()
        self._start = self._so_far()
        self._marks = deque([self._start], PEAK_STEPS)
        self._peak: _Peak | None = None
        self._is_summed = True

    def after_tick(self) -> None:
        self._ticks += 1
        if self._ticks % self._ticks_apart:
            return
        self._sampler.sample()
        self._is_summed, ends_step = False, self._ticks % self._step_ticks == 0
        if ends_step or self._sampler.is_full:
            self._sum_up()
        if ends_step:
            self._look_for_peak()

    def finish(self) -> tuple[Stretch, Stretch]:
        """The whole and its peak. A whole of under 15 minutes is its own peak."""
        if not self._is_summed:
            self._sum_up()
        whole = self._so_far().since(self._start)
        self._peak = self._peak or self._ending_now(whole)
        return whole, self._peak.stretch

    def travel_times(self) -> list[list[float | None]]:
        return self._timer.travel_times() if self._timer else []

    def time_spaces(self) -> list[list[TimeSpace]]:
        """Of the end of the peak."""
        return [
            list(map(Tracer.time_space, tracers, pieces))
            for tracers, pieces in zip(
                self._tracers, self._peak.pieces if self._peak else [], strict=False
            )
        ]

    def _sum_up(self) -> None:
        batch, self._is_summed = self._sampler.batch(), True
        self.capacity.add(batch)
        if self._timer:
            self._timer.add(batch)
        for tracer in (tracer for tracers in self._tracers for tracer in tracers):
            tracer.add(batch)

    def _so_far(self) -> Stretch:
        arrived = totals.totals(self._simulation._world)["vehicles_arrived"]
        return Stretch(self._simulation._places.counts(), self.capacity.use, arrived)

    def _look_for_peak(self) -> None:
        now = self._so_far()
        if len(self._marks) == PEAK_STEPS:
            latest = now.since(self._marks[0])
            if self._peak is None or latest.arrived > self._peak.stretch.arrived:
                self._peak = self._ending_now(latest)
        self._marks.append(now)

    def _ending_now(self, stretch: Stretch) -> _Peak:
        return _Peak(stretch, [list(map(Tracer.latest, tracers)) for tracers in self._tracers])
