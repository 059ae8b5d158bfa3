"""Runs ticks, on several threads if the city is large enough to gain by it."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numba
import numpy as np

from sim3d.engine.reordering import reorder_agents
from sim3d.engine.state import World
from sim3d.engine.tick import STAGES, Stage, advance

AGENTS_PER_THREAD = 3000  # at least, or waking the threads costs what they save
AGENT_STEPS_PER_CALL = 1_000_000  # Ctrl+C is heard between calls
FIT_IN_CACHE = 3000  # agents
REORDER_TICKS = 100
SHARED = (Stage.SENSE.value, Stage.MOVE.value, Stage.INDEX.value)  # each follows one that is not


class Runner:
    """numba's own threads are left alone: they would end a program that forks, or has threads."""

    def __init__(self, world: World) -> None:
        self._worlds = [world]
        self._next_stage = Stage.BEGIN.value

    def run_some(self, ticks: int) -> int:
        """Run as many of the ticks as take a moment. Returns how many that was."""
        world = self._worlds[0]
        agents = int(world.run[0]["vehicle_slots"] + world.run[0]["person_slots"])
        ticks = min(ticks, 1 + AGENT_STEPS_PER_CALL // (agents + len(world.signals) + 100))
        if agents > FIT_IN_CACHE:
            since = int(world.run[0]["tick"]) % REORDER_TICKS
            ticks = min(ticks, REORDER_TICKS - since)
            if since == 0:
                reorder_agents(world)
        threads = min(numba.config.NUMBA_NUM_THREADS, agents // AGENTS_PER_THREAD)
        if threads > 1:
            self._run_together(ticks, threads)
        else:
            advance(world, Stage.BEGIN.value, ticks * STAGES, 0, 1)
        return ticks

    def _run_together(self, ticks: int, threads: int) -> None:
        """The caller only waits, so that Ctrl+C cannot stop a tick halfway."""
        first = self._worlds[0]
        while len(self._worlds) < threads:
            self._worlds.append(first.replacing(found=np.zeros_like(first.found)))
        barrier = Barrier(threads, action=self._run_unshared_stage)

        def work(part: int) -> None:
            for stage in SHARED * ticks:
                barrier.wait()
                advance(self._worlds[part], stage, 1, part, threads)

        with ThreadPoolExecutor(threads) as pool:
            try:
                results = pool.map(work, range(threads))
            except BaseException:
                barrier.abort()
                raise
            list(results)

    def _run_unshared_stage(self) -> None:
        advance(self._worlds[0], self._next_stage, 1, 0, 1)
        self._next_stage = (self._next_stage + 2) % STAGES
