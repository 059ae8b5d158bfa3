"""Gets the engine's machine code ready: from the cache, or by compiling it once."""

from typing import Any

from sim3d.engine import commands
from sim3d.engine.core.tick import advance
from sim3d.engine.core.world import World
from sim3d.engine.demand import set_down
from sim3d.engine.measures.ray_log import RAY_PIECE, trace_rays
from sim3d.engine.routing import preview
from sim3d.jit import new_table
from sim3d.jit.compiling import compile_now

NOTICE = "sim3d: compiling the engine. This takes under a minute, and only happens once."


def load_engine(world: World) -> None:
    """Compile every entry point now, so that none stalls a running city later."""
    place = 0, 0.0, 0.0, 0.0
    arguments: dict[Any, tuple[Any, ...]] = {
        advance: (0, 0, 0, 0),
        trace_rays: (new_table(0, RAY_PIECE),),
        preview.skip_junction: (world.vehicles[0],),
        preview.skip_crosswalk: (world.people[0],),
        commands.start: (0, 0),
        commands.refresh: (),
        commands.reindex: (),
        commands.cast_vehicle: (0,),
        commands.add_vehicle: (commands.Newcomer(0, 0, 0.0),),
        commands.draft_person: (place, 0, 0),
        commands.admit_person: (0, 0),
        commands.add_resident: (place,),
        commands.remove: (0, False),
        commands.cause_incident: (0, 0, 0.0),
        commands.set_rain: (0.0,),
    }
    examples = {function: (world, *rest) for function, rest in arguments.items()}
    compile_now(examples, NOTICE, largest=advance)


def load_set_down(world: World) -> None:
    vehicle, person = world.vehicles[0], world.people[0]
    arguments: dict[Any, tuple[Any, ...]] = {
        set_down.draft_vehicle: (0, 0, 0, 0, 0),
        set_down.draft_person: (0, 0, 0),
        set_down.take_up_state: (vehicle["machine"], 0),
        set_down.resume_driver: (vehicle, False, 0.0),
        set_down.lay_vehicle: (0,),
        set_down.resume_route: (vehicle, False, False),
        set_down.join_queues: (0,),
        set_down.resume_berth: (0, (0.0, 0.0, 0.0, 0.0)),
        set_down.resume_walk: (person,),
        set_down.resume_controller: (0,),
        set_down.slow_to_safe: (),
    }
    notice = (
        "sim3d: compiling what carries traffic over to changed streets. This only happens once."
    )
    compile_now({function: (world, *rest) for function, rest in arguments.items()}, notice)
