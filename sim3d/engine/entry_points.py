"""Gets the engine's machine code ready: from the cache, or by compiling it once."""

import sys
from typing import Any

from numba import boolean, float64, from_dtype, int64, typeof
from numba.core import event

from sim3d.engine import commands
from sim3d.engine.core.tick import advance
from sim3d.engine.core.world import World
from sim3d.engine.measures.ray_log import RAY_PIECE, trace_rays
from sim3d.garbage import no_garbage_collection

NOTICE = "sim3d: compiling the engine. This takes about half a minute, and only happens once."


class _Announcer(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said:
            print(NOTICE, file=sys.stderr, flush=True)
        self.said = True

    def on_end(self, ended: Any) -> None:
        pass


def load_engine(world: World) -> None:
    """Compile every entry point now, so that none stalls a running city later."""
    arguments: dict[Any, tuple[Any, ...]] = {
        advance: (int64, int64, int64, int64),
        trace_rays: (from_dtype(RAY_PIECE)[::1],),
        commands.start: (int64, int64),
        commands.refresh: (),
        commands.reindex: (),
        commands.kind_of_vehicle: (int64,),
        commands.add_vehicle: (typeof(commands.Newcomer(0, 0, 0.0)),),
        commands.draft_person: (typeof((0, 0.0, 0.0, 0.0)), int64),
        commands.admit_person: (int64, int64),
        commands.add_resident: (typeof((0, 0.0, 0.0, 0.0)),),
        commands.remove: (int64, boolean),
        commands.choose_way_afresh: (int64, boolean),
        commands.cause_incident: (int64, int64, float64),
        commands.set_rain: (float64,),
    }
    with event.install_listener("numba:compile", _Announcer()), no_garbage_collection():
        for function, rest in arguments.items():
            function.compile((typeof(world), *rest))
