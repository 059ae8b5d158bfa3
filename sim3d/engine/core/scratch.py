"""The tables that can be worked out again from the others, so that a checkpoint leaves them out."""

import numpy as np

from sim3d.jit.compiling import Table, record_type
from sim3d.jit.table_set import TableSet

CHANGE = record_type(tick=int, id=int, kind=int, what=int)  # a rule, or an Aspect
# What a shared stage of the tick leaves for the next one to do.
VEHICLE_NOTE = record_type(
    is_undecided=bool,  # its machine has yet to step
    has_changed=bool,  # its state
    has_business=bool,
    has_collided=bool,
    has_left_lane=bool,
    delayed_movement=np.int32,
    delay=float,
    step=float,
)
PERSON_NOTE = record_type(has_changed=bool, has_business=bool, is_asking=bool, step=float)
CONFLICT_TURN = record_type(turn=np.int32)
FIRST_FREE = record_type(vehicle=int, person=int)  # no lower slot is free
# The start of the latest search for walking distances, and how many sidewalks it reached.
SEARCH = record_type(sidewalk=int, along=float, reached=int)


class Scratch(TableSet):
    # The spatial index: see `sim3d.geometry.index`.
    layers: Table
    cells: Table
    entries: Table
    bodies: Table
    found: Table  # each thread has its own

    loop_links: Table  # see `sim3d.network.tables.loops`
    conflict_turns: Table  # `conflicts.turn`, packed close for a quick scan
    vehicle_notes: Table
    person_notes: Table
    first_free: Table  # one row
    route_queue: Table
    route_queued: Table
    search: Table  # one row
    search_distances: Table  # by kerb, for someone who arrives over its crosswalk
    search_reached: Table  # a list of sidewalks
    search_queue: Table
    search_marks: Table  # by sidewalk
    changes: Table  # in the latest tick
