"""What vehicle detectors and push buttons tell a controller."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.measures.approaches import line_ahead
from sim3d.engine.measures.queues import HELD_S, QUEUED_MPS
from sim3d.engine.measures.tallies import is_exempt_from_delay
from sim3d.engine.signals.intervals import SOON_S
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.network.signals.timing import PASSAGE_S

# A queue opens up as it starts, so those who were in it are detected this far off, and this soon.
QUEUE_DETECTOR_M, QUEUE_DETECTOR_S = 40.0, 3.0


@kernel
def called_within(world: World, controller: Record, ticks: int) -> int:
    """A bit for each of the controller's signals that was called within so many ticks."""
    called = 0
    for place in range(controller.signal_count):
        if world.detector_calls[controller.first_signal + place] >= world.run[0].tick - ticks:
            called |= 1 << place
    return called


@kernel
def whole_ticks(world: World, seconds: float) -> int:
    return max(int(seconds / world.run[0].dt + SOON_S), 1)


@kernel
def detect_queues(world: World) -> None:
    """Once in the least passage time, those who have had to wait call the green that they face."""
    run, passage = world.run[0], _least_passage(world)
    if passage == math.inf or (run.tick - 1) % whole_ticks(world, passage) != 0:
        return
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        has_waited = vehicle.speed < QUEUED_MPS or vehicle.delay > HELD_S
        if vehicle.id != NONE and has_waited and not is_exempt_from_delay(vehicle):
            _hold_green(world, vehicle)
        if vehicle.id != NONE and vehicle.granted and to_line(world, vehicle) < 0:
            _note_occupied(world, world.turns[vehicle.turn].signal)


@kernel
def _note_occupied(world: World, signal: int) -> None:
    if signal != NONE:
        state = world.controller_states[world.signals[signal].controller]
        state.occupied_until = world.run[0].tick + whole_ticks(world, PASSAGE_S) + 1


@kernel
def _least_passage(world: World) -> float:
    """Of all the actuated controllers; infinite with none."""
    least = math.inf
    for index in range(len(world.controllers)):
        if world.controllers[index].is_actuated:
            least = min(least, world.controllers[index].least_passage)
    return least


@kernel
def _hold_green(world: World, vehicle: Record) -> None:
    """Call its green. Before a plain node it has no turn yet, so it calls all of its lane's."""
    index, metres = line_ahead(world, vehicle.lane, to_line(world, vehicle))
    if not 0 <= metres < QUEUE_DETECTOR_M + QUEUE_DETECTOR_S * vehicle.speed:
        return
    lane = world.lanes[index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        signal = world.turns[turn].signal
        is_own = turn == vehicle.turn or index != vehicle.lane
        if is_own and signal != NONE and world.aspects[signal] == Aspect.GREEN:
            world.detector_calls[signal] = world.run[0].tick
