"""One tick, in nine stages.

In a shared stage, each thread takes a part of the agents. It writes only their rows and notes, and
`detector_calls` and `bends`, where all write the same. It reads nothing that the stage writes for
another agent. Whatever touches shared tables is noted, and done in the next stage by one thread in
the order of slots. So threads change nothing in a run.
"""

from enum import IntEnum

from sim3d.engine.charts.others import list_selections
from sim3d.engine.conditions.obstacles import land_obstacles
from sim3d.engine.conditions.weather_and_wear import step_weather
from sim3d.engine.core.bodies import index_bodies
from sim3d.engine.core.world import World
from sim3d.engine.demand.doors import let_someone_out
from sim3d.engine.demand.gates import admit_at_gates
from sim3d.engine.kerbside.offers import offer_kerbside
from sim3d.engine.measures.queues import book_samples
from sim3d.engine.measures.tallies import is_whole_second, measure
from sim3d.engine.pedestrians import pedestrian_tick
from sim3d.engine.pedestrians.crossing import clear_crosswalks
from sim3d.engine.routing.route_costs import refresh_routes, replan_stale_routes
from sim3d.engine.signals.controller import step_controller
from sim3d.engine.signals.detectors import detect_queues
from sim3d.engine.vehicles import vehicle_tick
from sim3d.engine.vehicles.notes import all_notes
from sim3d.jit import entry_point, kernel


class Stage(IntEnum):
    BEGIN = 0
    SENSE = 1  # shared
    LOOK = 2  # shared
    DECIDE = 3
    CHECK = 4  # shared
    SETTLE = 5
    MOVE = 6  # shared
    BOOK = 7
    INDEX = 8  # shared


STAGES = len(Stage)
SHARED = frozenset({Stage.SENSE, Stage.LOOK, Stage.CHECK, Stage.MOVE, Stage.INDEX})


@entry_point
def advance(world: World, first: int, count: int, part: int, parts: int) -> None:
    """Run so many stages from the `first`, going on into the next ticks."""
    for step in range(first, first + count):
        stage, run = step % STAGES, world.run[0]
        vehicles = _share(run.vehicle_slots, part, parts)
        people = _share(run.person_slots, part, parts)
        if stage == Stage.BEGIN:
            _begin(world)
        elif stage == Stage.SENSE:
            vehicle_tick.sense(world, vehicles)
            pedestrian_tick.sense(world, people)
        elif stage == Stage.LOOK:
            vehicle_tick.look(world, vehicles)
            clear_crosswalks(world, _share(len(world.crosswalks), part, parts))
        elif stage == Stage.DECIDE:
            vehicle_tick.finish_sensing(world)
            run.is_anyone_mid_block = pedestrian_tick.settle(world)
        elif stage == Stage.CHECK:
            vehicle_tick.check(world, _share(all_notes(world).stop, part, parts))
        elif stage == Stage.SETTLE:
            vehicle_tick.settle(world)
            if run.is_anyone_mid_block:
                pedestrian_tick.settle_mid_block(world)
        elif stage == Stage.MOVE:
            vehicle_tick.move(world, vehicles)
            pedestrian_tick.move(world, people)
        elif stage == Stage.BOOK:
            _book(world)
        else:
            index_bodies(world, part, parts)
            refresh_routes(world, part, parts)
            if is_whole_second(run):
                book_samples(world, _share(len(world.ways), part, parts))


@kernel
def _share(slots: int, part: int, parts: int) -> range:
    return range(slots * part // parts, slots * (part + 1) // parts)


@kernel
def _begin(world: World) -> None:
    run = world.run[0]
    run.tick, run.change_count = run.tick + 1, 0
    detect_queues(world)
    for index in range(len(world.controllers)):
        step_controller(world, index, run.tick * run.dt + world.controllers[index].cycle_position)
    step_weather(world)
    replan_stale_routes(world)
    list_selections(world)


@kernel
def _book(world: World) -> None:
    vehicle_tick.book(world)
    pedestrian_tick.book(world)
    admit_at_gates(world)
    let_someone_out(world)
    offer_kerbside(world)
    land_obstacles(world)
    measure(world)
