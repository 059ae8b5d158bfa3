"""The spatial index: a grid of cells that lists the bodies touching each.

The grid wraps round, so its size does not depend on the map's.
"""

import math
from typing import Protocol

import numpy as np

from sim3d.compiling import NONE, Record, Table, kernel, new_table, record_type
from sim3d.geometry.footprints import BOX

CELL_M = 8.0
STOREY_M = 2.5  # bodies farther apart in height than this pass over each other

BODY = record_type(
    box=BOX,
    reach_x=float,  # half the size of its upright bounding box
    reach_y=float,
    vx=float,
    vy=float,
    id=int,
    sort=int,  # what it is; the index does not care
)
ENTRY = record_type(body=int, cell=int, next=int)
GRID = record_type(side=int, body_count=int, entry_count=int)


class Index(Protocol):
    grid: Table  # one row
    cells: Table  # each cell's first entry
    entries: Table
    bodies: Table
    found: Table  # the bodies that `gather` found last


def index_tables(bodies: dict[float, int]) -> dict[str, Table]:
    """The tables of an index with room for so many bodies of each diagonal, in metres."""
    count = sum(bodies.values())
    entries = sum(n * (math.floor(size_m / CELL_M) + 2) ** 2 for size_m, n in bodies.items())
    side = 2 ** math.ceil(math.log2(math.sqrt(16 * count)))
    return {
        "grid": new_table(1, GRID, side=side),
        "cells": np.full(side * side, NONE, np.int32),
        "entries": new_table(entries, ENTRY),
        "bodies": new_table(count, BODY),
        "found": np.zeros(count, np.int64),
    }


@kernel
def _line(coordinate: float) -> int:
    return math.floor(coordinate * (1 / CELL_M))


@kernel
def _cell(side: int, column: int, row: int) -> int:
    return (row & (side - 1)) * side + (column & (side - 1))


@kernel
def clear(index: Index) -> None:
    grid = index.grid[0]
    for entry in range(grid.entry_count):
        index.cells[index.entries[entry].cell] = NONE
    grid.body_count = grid.entry_count = 0


@kernel
def insert(index: Index, box: Record) -> Record:
    """Add a copy of a box, and return its body for the caller to describe."""
    grid = index.grid[0]
    body = index.bodies[grid.body_count]
    body.box = box
    body.reach_x = box.half_length * abs(box.dx) + box.half_width * abs(box.dy)
    body.reach_y = box.half_length * abs(box.dy) + box.half_width * abs(box.dx)
    for row in range(_line(box.y - body.reach_y), _line(box.y + body.reach_y) + 1):
        for column in range(_line(box.x - body.reach_x), _line(box.x + body.reach_x) + 1):
            entry = index.entries[grid.entry_count]
            entry.body, entry.cell = grid.body_count, _cell(grid.side, column, row)
            entry.next = index.cells[entry.cell]
            index.cells[entry.cell] = grid.entry_count
            grid.entry_count += 1
    grid.body_count += 1
    return body


@kernel
def gather(index: Index, centre: tuple[float, float, float], reach_x: float, reach_y: float) -> int:
    """List in `found` the bodies whose bounds touch an upright box, each once. Returns how many."""
    x, y, z = centre
    count, side = 0, index.grid[0].side
    first_column, first_row = _line(x - reach_x), _line(y - reach_y)
    for row in range(first_row, _line(y + reach_y) + 1):
        for column in range(first_column, _line(x + reach_x) + 1):
            entry = int(index.cells[_cell(side, column, row)])
            while entry != NONE:
                body = index.bodies[index.entries[entry].body]
                if (
                    abs(body.box.x - x) <= reach_x + body.reach_x
                    and abs(body.box.y - y) <= reach_y + body.reach_y
                    and abs(body.box.z - z) < STOREY_M
                    # A body in several cells is reported from the first that the search shares.
                    and column == max(first_column, _line(body.box.x - body.reach_x))
                    and row == max(first_row, _line(body.box.y - body.reach_y))
                ):
                    index.found[count] = index.entries[entry].body
                    count += 1
                entry = index.entries[entry].next
    return count
