"""Runs ticks: in one call for a small city, and in order of the map and on threads for a large."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from threading import Barrier

from sim3d.engine.core.reorder import reorder_agents
from sim3d.engine.core.tick import SHARED, STAGES, Stage, advance
from sim3d.engine.core.world import World
from sim3d.jit.compiling import most_threads
from sim3d.jit.interrupts import uninterrupted

AGENTS_PER_THREAD = 3000  # at least, or waking the threads costs what they save
AGENT_STEPS_PER_CALL = 1_000_000  # Ctrl+C is heard between calls
FIT_IN_CACHE = 500  # agents
REORDER_TICKS = 200
OWN_TO_EACH_THREAD = ("found", "spare_vehicle", "search_lanes", "lane_heap")


class Runner:
    """numba's own threads are left alone: they can end a program that forks, or has threads."""

    def __init__(self, world: World) -> None:
        self._worlds = [world]  # one for each thread

    def run_some(self, ticks: int) -> int:
        """Run as many of the ticks as take a moment. Returns how many that was."""
        world, run = self._worlds[0], self._worlds[0].run[0]
        agents, since = int(run["vehicle_slots"] + run["person_slots"]), run["tick"] % REORDER_TICKS
        ticks = min(ticks, REORDER_TICKS - int(since), 1 + AGENT_STEPS_PER_CALL // (agents + 1))
        if since == 0 and agents > FIT_IN_CACHE:
            with uninterrupted():
                reorder_agents(world)
        threads = min(most_threads(), agents // AGENTS_PER_THREAD)
        if threads > 1:
            with uninterrupted():
                self._run_together(ticks, threads)
        else:
            advance(world, Stage.BEGIN.value, ticks * STAGES, 0, 1)
        return ticks

    def _run_together(self, ticks: int, threads: int) -> None:
        """The threads meet before each shared stage, and the last to come runs any before it."""
        first = self._worlds[0]
        while len(self._worlds) < threads:
            own = {name: getattr(first, name).copy() for name in OWN_TO_EACH_THREAD}
            self._worlds.append(first.replacing(**own))
        shared = sorted(stage.value for stage in SHARED)
        between = cycle(zip((-1, *shared), shared, strict=False))

        def run_between() -> None:
            last, following = next(between)
            advance(first, last + 1, following - last - 1, 0, 1)

        barrier = Barrier(threads, action=run_between)

        def work(part: int) -> None:
            for stage in shared * ticks:
                barrier.wait()
                advance(self._worlds[part], stage, 1, part, threads)

        with ThreadPoolExecutor(threads) as pool:
            try:
                parts = [pool.submit(work, part) for part in range(threads)]
            except RuntimeError:  # no more threads can be started, so none has begun
                barrier.abort()
                raise
        for part in parts:
            part.result()
