"""Samples each movement's queue: how many are in it, and how far back it reaches."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.measures.approaches import line_ahead, through_lanes
from sim3d.engine.measures.tally_rows import BACK_BINS, BACK_STEP, FIRST_BACK_M
from sim3d.engine.vehicles.braking import QUEUE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.lanes import POCKET_TAPER_M
from sim3d.network.tables.rows import KINDS, Control
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

QUEUED_MPS = 2.0
HELD_S = 5.0  # of delay
JOINING_M = 25.0  # whoever stands farther behind a queue is stopped by something else
CAR_SPACE_M = VEHICLE_KINDS[0].length_m + QUEUE_GAP_M
JAMMED_GATE_S = 30.0  # a shorter wait at a gate may only be a bunch of arrivals


@kernel
def sample_vehicle(world: World, vehicle: Record) -> None:
    """Add to the queue sample a vehicle that has yet to reach its stop line."""
    is_queued = vehicle.speed < QUEUED_MPS
    # Delay alone would count a whole platoon on a long road, and all who came out of a driveway.
    is_held = vehicle.delay > HELD_S and vehicle.has_queued
    if not (is_queued or is_held):
        return
    lane, metres = line_ahead(world, vehicle.lane, to_line(world, vehicle))
    way = world.ways[world.lanes[lane].way]
    if lane == vehicle.lane:
        world.movement_tallies[vehicle.movement].sample.queued += is_queued
        world.movement_tallies[vehicle.movement].sample.held += is_held
    else:
        _share_out(world, way, 1.0 * is_queued, 1.0 * is_held)
    if is_queued and not world.lanes[vehicle.lane].is_reserved:
        _extend_queues(world, vehicle, lane, metres)


@kernel
def _share_out(world: World, way: Record, queued: float, held: float) -> None:
    """Those who have not chosen a movement yet are divided as the traffic has been."""
    movements, total = range(way.first_movement, way.first_movement + way.movement_count), 0.0
    for movement in movements:
        total += world.movement_tallies[movement].volume + 1e-9
    for movement in movements:
        tally = world.movement_tallies[movement]
        tally.sample.queued += queued * (tally.volume + 1e-9) / total
        tally.sample.held += held * (tally.volume + 1e-9) / total


@kernel
def _extend_queues(world: World, vehicle: Record, lane: int, metres: float) -> None:
    """Those of its own lane, and of any full pocket or flare whose mouth it stands behind."""
    way = world.ways[world.lanes[lane].way]
    here = world.ways[world.lanes[vehicle.lane].way]
    is_flared = through_lanes(world, here) < through_lanes(world, way)
    for other in range(way.first_lane, way.first_lane + way.lane_count):
        row = world.lanes[other]
        storage = row.path.length - (row.opens_at + POCKET_TAPER_M) * (row.opens_at > 0)
        if other == lane:
            _extend_lane(world, row, vehicle, metres, 0.0)
        elif metres > storage and (is_flared or row.opens_at > 0):
            _extend_lane(world, row, vehicle, metres, storage - CAR_SPACE_M)


@kernel
def _extend_lane(world: World, lane: Record, vehicle: Record, metres: float, least: float) -> None:
    """Judged by where each queue ended a second ago, so it goes on growing as its front leaves."""
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        tally = world.movement_tallies[world.turns[turn].movement]
        if least <= tally.back and metres < tally.back + JOINING_M:
            tally.sample.back = max(tally.sample.back, metres + vehicle.length)


@kernel
def sample_gates(world: World) -> None:
    """Add those who wait at gates, once every vehicle on the street is in the sample."""
    for place in range(world.stream_lists[0].waiting):
        stream = world.waiting_streams[place]
        state = world.stream_states[stream]
        if state.arrived > state.entered and not world.streams[stream].is_people:
            _sample_gate(world, world.streams[stream], state)


@kernel
def book_samples(world: World, ways: range) -> None:
    """It writes only the tallies of the ways' own movements, so threads can share the ways."""
    for index in ways:
        way, has_signal = world.ways[index], False
        for lane in range(way.first_lane, way.first_lane + way.lane_count):
            row = world.lanes[lane]
            has_signal = row.control == Control.SIGNAL  # the innermost says
            for turn in range(row.first_turn, row.first_turn + row.turn_count):
                if world.turns[turn].signal != NONE:
                    _watch_signal(world, world.turns[turn])
        for movement in range(way.first_movement, way.first_movement + way.movement_count):
            _book_sample(world.movement_tallies[movement], has_signal)


@kernel
def _sample_gate(world: World, stream: Record, state: Record) -> None:
    run, gate = world.run[0], world.gates[stream.gate]
    entry = world.ways[gate.entry_way]
    metres = world.lanes[entry.first_lane].path.length - gate.along
    lane, metres = line_ahead(world, entry.first_lane, metres)
    way, waiting = world.ways[world.lanes[lane].way], state.arrived - state.entered
    _share_out(world, way, 0.0, 1.0 * waiting)
    movements = range(way.first_movement, way.first_movement + way.movement_count)
    if run.tick * run.dt - state.oldest_arrival > JAMMED_GATE_S:
        metres = 0.0  # they belong to the longest queue, wherever that stands at the moment
        for movement in movements:
            metres = max(metres, world.movement_tallies[movement].sample.back)
    for movement in movements:
        sample = world.movement_tallies[movement].sample
        if sample.back > metres - JOINING_M:
            sample.at_gate += (
                waiting * _space_of(world, stream) / max(through_lanes(world, entry), 1)
            )


@kernel
def _space_of(world: World, stream: Record) -> float:
    """What one of a stream's vehicles takes up in a queue, on average."""
    space = QUEUE_GAP_M
    for kind in range(KINDS):
        space += stream.mix[kind] * world.kinds[kind].length
    return space


@kernel
def _watch_signal(world: World, turn: Record) -> None:
    tally, is_green = (
        world.movement_tallies[turn.movement],
        world.aspects[turn.signal] == Aspect.GREEN,
    )
    if tally.is_green and not is_green:
        _end_period(tally)
    tally.is_green = is_green


@kernel
def _book_sample(tally: Record, has_signal: bool) -> None:
    sample = tally.sample
    tally.queue_sum += sample.queued
    tally.queue_max = max(tally.queue_max, int(sample.queued + 0.5))
    tally.back = sample.back
    tally.back_max = max(tally.back_max, sample.back + sample.at_gate)
    tally.period_back = max(tally.period_back, sample.back + sample.at_gate)
    tally.period_samples += 1
    if not has_signal:
        _end_period(tally)
    sample.queued = sample.held = sample.back = sample.at_gate = 0.0


@kernel
def _end_period(tally: Record) -> None:
    tally.backs[_bin_of(tally.period_back)] += tally.period_samples
    tally.period_samples, tally.period_back = 0, 0.0
    # One large platoon can outlast any green, so a backlog is what two in a row leave.
    tally.left_over, tally.last_held = min(tally.sample.held, tally.last_held), tally.sample.held


@kernel
def _bin_of(back: float) -> int:
    if not back > FIRST_BACK_M:
        return int(back > 0)
    steps = math.log(back / FIRST_BACK_M) / math.log(BACK_STEP)
    return 1 + math.ceil(min(steps, BACK_BINS - 2.0))
