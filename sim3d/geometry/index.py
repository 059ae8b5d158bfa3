"""The spatial index: bodies in layers, each sorted by the grid cell that holds the body's centre.

A row of cells is then one run of entries. The grid wraps round, so its size follows the number of
bodies and not the map. Layers share nothing, so two threads can sort one each.
"""

import math
from typing import Protocol

import numpy as np

from sim3d.geometry.footprints import BOX
from sim3d.jit import Record, Table, kernel, new_table, record_type

Point = tuple[float, float, float]

CELL_M = 16.0
CELLS_PER_BODY = 2  # at least
LEAST_SIDE = 8
STOREY_M = 2.5  # bodies farther apart in height than this pass over each other
ABSENT, ANY_TYPE, ANY_HEIGHT = 0, -1, math.nan

# `type` is a single bit that says what it is, or ABSENT. `marks` are the owner's to set.
BODY = record_type(id=int, type=int, marks=int, vx=float, vy=float, box=BOX)
# What a search needs to know of a body: its upright bounds, as half sizes round its centre.
ENTRY = record_type(
    x=float,
    y=float,
    z=np.float32,
    reach_x=np.float32,
    reach_y=np.float32,
    body=np.int32,
    type=np.int32,
)
LAYER = record_type(
    first_body=int,  # and its first entry
    body_count=int,
    first_cell=int,
    side=int,  # of its grid, a power of two
    types=int,  # that it holds just now
    reach=float,  # the greatest of any entry
)


class Index(Protocol):
    layers: Table
    cells: Table  # each cell's first entry
    entries: Table
    bodies: Table
    found: Table  # the bodies that `gather` found last


def index_tables(*room: int) -> dict[str, Table]:
    """The tables of an index whose layers have room for so many bodies each."""
    cells = [max(4 * CELLS_PER_BODY * count, LEAST_SIDE**2) + 1 for count in room]
    firsts = {"first_body": np.cumsum(room) - room, "first_cell": np.cumsum(cells) - cells}
    return {
        "layers": new_table(len(room), LAYER, **firsts),
        "cells": np.zeros(sum(cells), np.int32),
        "entries": new_table(sum(room), ENTRY),
        "bodies": new_table(sum(room), BODY),
        "found": np.zeros(sum(room) + 1, np.int64),
    }


@kernel
def _line(coordinate: float) -> int:
    return math.floor(coordinate * (1 / CELL_M))


@kernel
def _cell(layer: Record, column: int, row: int) -> int:
    return layer.first_cell + (row & (layer.side - 1)) * layer.side + (column & (layer.side - 1))


@kernel
def sort_layer(index: Index, layer: Record, body_count: int) -> None:
    """File the layer's first bodies by cell, once they are written (a counting sort)."""
    layer.body_count, layer.side = body_count, LEAST_SIDE
    while layer.side**2 < CELLS_PER_BODY * body_count:
        layer.side *= 2
    _find_cell_ends(index, layer)
    types, reach = ABSENT, 0.0
    for number in range(layer.first_body + body_count - 1, layer.first_body - 1, -1):
        body = index.bodies[number]
        if body.type != ABSENT:
            cell = _cell(layer, _line(body.box.x), _line(body.box.y))
            index.cells[cell] -= 1
            entry = index.entries[index.cells[cell]]
            entry.body, entry.type = number, body.type
            _bound(entry, body.box)
            types, reach = types | body.type, max(reach, max(entry.reach_x, entry.reach_y))
    layer.types, layer.reach = types, reach


@kernel
def _find_cell_ends(index: Index, layer: Record) -> None:
    first, last = layer.first_cell, layer.first_cell + layer.side**2  # which only ends the others
    index.cells[first : last + 1] = 0
    for number in range(layer.first_body, layer.first_body + layer.body_count):
        body = index.bodies[number]
        index.cells[_cell(layer, _line(body.box.x), _line(body.box.y))] += body.type != ABSENT
    end = layer.first_body
    for cell in range(first, last + 1):
        end += index.cells[cell]
        index.cells[cell] = end


@kernel
def _bound(entry: Record, box: Record) -> None:
    entry.x, entry.y, entry.z = box.x, box.y, box.z
    entry.reach_x = box.half_length * abs(box.dx) + box.half_width * abs(box.dy)
    entry.reach_y = box.half_length * abs(box.dy) + box.half_width * abs(box.dx)


@kernel
def holds_any(index: Index, types: int) -> bool:
    held = ABSENT
    for number in range(len(index.layers)):
        held |= index.layers[number].types
    return held & types != 0


@kernel
def gather(index: Index, types: int, centre: Point, reach_x: float, reach_y: float) -> int:
    """List in `found` the bodies of some types whose bounds touch an upright box. Says how many."""
    (x, y, z), count = centre, 0
    for number in range(len(index.layers)):
        layer = index.layers[number]
        if layer.types & types == 0:
            continue
        first_column, end_column = _span(layer, x, reach_x)
        first_row, end_row = _span(layer, y, reach_y)
        for row in range(first_row, end_row):
            column = first_column
            while column < end_column:  # twice, where the grid wraps
                cell, start = _cell(layer, column, row), column
                column = min(end_column, (column | (layer.side - 1)) + 1)
                for place in range(index.cells[cell], index.cells[cell + column - start]):
                    entry = index.entries[place]
                    index.found[count] = entry.body
                    # No branches: a processor would guess them wrong too often.
                    count += (
                        (abs(entry.x - x) <= reach_x + entry.reach_x)
                        & (abs(entry.y - y) <= reach_y + entry.reach_y)
                        & (not abs(entry.z - z) >= STOREY_M)
                        & (entry.type & types != 0)
                    )
    return count


@kernel
def _span(layer: Record, middle: float, reach: float) -> tuple[int, int]:
    """The rows or columns in which a body within reach may be filed, each at most once."""
    first, last = _line(middle - reach - layer.reach), _line(middle + reach + layer.reach)
    return first, min(last + 1, first + layer.side)
