"""When each stream's arrivals come. A stream costs nothing while nobody of it waits to get in."""

import math

from sim3d.engine.core.rng import Purpose, exponential
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel

NUMBER_BITS = 32  # of an arrival's key, which hold its number in the stream


@kernel
def arrival_time(world: World, stream: int, number: int, last: float) -> float:
    """By a timetable; or else a headway, or a gap left to chance, after the last."""
    row = world.streams[stream]
    if row.departure_count:
        number += world.stream_states[stream].skipped
        is_listed = number < row.departure_count
        return world.departures[row.first_departure + number].time if is_listed else math.inf
    if row.line != NONE:
        return last + world.lines[row.line].headway * (number > 0)
    draw = exponential(world, stream, Purpose.ARRIVAL, number)
    if not row.each_second:
        return last + draw / row.rate
    return last + (1.0 if row.rate >= 1 else 1 + draw // -math.log1p(-row.rate))  # geometric


@kernel
def next_key(world: World, stream: int) -> int:
    state = world.stream_states[stream]
    return (stream + 1) << NUMBER_BITS | state.skipped + state.entered


@kernel
def departure_of(world: World, stream: int, key: int) -> int:
    """An arrival's row in the timetables, or NONE. An edit may have shortened its own."""
    if stream == NONE or world.streams[stream].departure_count == 0:
        return NONE
    row = world.streams[stream]
    return row.first_departure + min(key & (1 << NUMBER_BITS) - 1, row.departure_count - 1)


@kernel
def take_in_arrivals(world: World) -> None:
    """Count those who come in this tick, and bring the list of streams that wait up to date."""
    lists, now = world.stream_lists[0], world.run[0].tick * world.run[0].dt
    if not lists.are_made:
        _make_lists(world)
    _drop_served(world)
    while len(world.streams) and world.stream_heap[0].due <= now:
        stream = world.stream_heap[0].stream
        state = world.stream_states[stream]
        if state.arrived == state.entered:
            _list_as_waiting(world, stream)
        state.arrived += 1
        state.next_arrival = arrival_time(world, stream, state.arrived, state.next_arrival)
        _sink(world, 0, stream)


@kernel
def _make_lists(world: World) -> None:
    """Build the heap and the waiting list, in the first tick of a new or a restored run."""
    world.stream_lists[0].are_made = True
    for stream in range(len(world.streams) - 1, -1, -1):
        _sink(world, stream, stream)
    for stream in range(len(world.streams)):
        if is_waiting(world.stream_states[stream]):
            _list_as_waiting(world, stream)


@kernel
def is_waiting(state: Record) -> bool:
    return state.arrived > state.entered


@kernel
def _sink(world: World, place: int, stream: int) -> None:
    """Put a stream into the heap, at a place or below it."""
    heap, due = world.stream_heap, world.stream_states[stream].next_arrival
    due = due if due <= world.streams[stream].end else math.inf
    while 2 * place + 1 < len(heap):
        below = 2 * place + 1
        below += below + 1 < len(heap) and heap[below + 1].due < heap[below].due
        if heap[below].due >= due:
            break
        heap[place].due, heap[place].stream = heap[below].due, heap[below].stream
        place = below
    heap[place].due, heap[place].stream = due, stream


@kernel
def _list_as_waiting(world: World, stream: int) -> None:
    """The list is in the streams' order, so that a saved run makes the same one."""
    lists, waiting = world.stream_lists[0], world.waiting_streams
    place, lists.waiting = lists.waiting, lists.waiting + 1
    while place > 0 and waiting[place - 1] > stream:
        waiting[place], place = waiting[place - 1], place - 1
    waiting[place] = stream


@kernel
def _drop_served(world: World) -> None:
    lists, waiting, kept = world.stream_lists[0], world.waiting_streams, 0
    for place in range(lists.waiting):
        if is_waiting(world.stream_states[waiting[place]]):
            waiting[kept], kept = waiting[place], kept + 1
    lists.waiting = kept
