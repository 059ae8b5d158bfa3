"""The spatial index: bodies in layers, each listed in the one to four grid cells that it is near.

So a search of a person's or a car's surroundings reads one cell of each layer, and a body is filed
again only when it nears or leaves a cell. Lists are kept in the order of the bodies, so a search
does not depend on what went before. The grid wraps round, so its size follows the number of bodies
and not the map. Layers share nothing, so two threads can update one each.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from sim3d.geometry.footprints import BOX
from sim3d.jit import NONE, Record, Table, inlined, kernel, new_table, record_type
from sim3d.jit.intrinsics import prefetch_at

Point = tuple[float, float, float]
Lines = tuple[int, int, int, int]  # the first and last columns, and then rows

LEAST_CELL_M = 12.0
NEAR_M = 3.0  # from a body's bounds
CELLS_PER_BODY = 4  # at least
STOREY_M = 2.5  # bodies farther apart in height than this pass over each other
ABSENT, ANY_TYPE, ANY_HEIGHT = 0, -1, math.nan

# `type` is a single bit that says what it is, or ABSENT. `marks` are the owner's to set.
BODY = record_type(id=int, type=int, marks=int, vx=float, vy=float, box=BOX)
# What a search needs to know of a body, in one line of the processor's cache.
ENTRY = record_type(
    x=float,
    y=float,
    z=np.float32,
    reach_x=np.float32,  # its upright bounds, as half sizes round its centre
    reach_y=np.float32,
    type=np.int32,
    west=np.int32,  # the lines of cells that it is filed in
    east=np.int32,
    south=np.int32,
    north=np.int32,
    next=(np.uint32, (4,)),  # the next body in each of those cells
)
CELL = record_type(first=np.uint32, count=np.int16, types=np.int16)
LAYER = record_type(
    first_body=int,
    body_count=int,
    first_cell=int,
    side=int,  # of its grid, a power of two
    cells_per_m=float,
    types=int,  # that it holds just now
    scarce_types=int,  # few bodies are of these, so a wide search for them goes through a list
    scarce_count=int,
)


class LayerSize(NamedTuple):
    bodies: int
    diagonal_m: float  # of the largest


class Search(NamedTuple):
    types: int
    x: float
    y: float
    z: float
    reach_x: float
    reach_y: float
    left_out: int  # a body, or NONE


class Index(Protocol):
    layers: Table
    cells: Table
    entries: Table  # one for each body
    scarce_bodies: Table
    bodies: Table
    found: Table  # the bodies that `gather` found last


def index_tables(*sizes: LayerSize) -> dict[str, Table]:
    room, diagonals_m = map(np.array, zip(*sizes, strict=True))
    side, cells_m = 2, np.maximum(diagonals_m + 2 * NEAR_M + 0.01, LEAST_CELL_M)
    while side**2 < CELLS_PER_BODY * sum(room):
        side *= 2
    firsts = {"first_body": np.cumsum(room) - room, "first_cell": np.arange(len(room)) * side**2}
    return {
        "layers": new_table(len(room), LAYER, side=side, cells_per_m=1 / cells_m, **firsts),
        "cells": new_table(len(room) * side**2, CELL),
        "entries": new_table(sum(room), ENTRY),
        "scarce_bodies": np.zeros(sum(room), np.int32),
        "bodies": new_table(sum(room), BODY),
        "found": np.zeros(sum(room) + 1, np.int64),
    }


@kernel
def line_at(layer: Record, coordinate: float) -> int:
    """A row or a column."""
    return math.floor(coordinate * layer.cells_per_m)


@inlined
def cell_at(index: Index, layer: Record, column: int, row: int) -> Record:
    place = (row & layer.side - 1) * layer.side + (column & layer.side - 1)
    return index.cells[np.uint32(layer.first_cell + place)]


@kernel
def link_at(column: int, row: int) -> int:
    """Which of an entry's `next` a cell's list goes by."""
    return (row & 1) * 2 + (column & 1)


@kernel
def holds_any(index: Index, types: int) -> bool:
    held = ABSENT
    for number in range(len(index.layers)):
        held |= index.layers[number].types
    return held & types != 0


@inlined
def fetch_for_scan(index: Index, number: int, ahead: int) -> None:
    """Ask memory for a body's cells, and for the entry of one that is some way ahead of it."""
    if number + ahead < len(index.entries):
        entry = index.entries[np.uint32(number)]
        prefetch_at(index.entries[np.uint32(number + ahead)], 0)
        for place in range(len(index.layers)):
            layer = index.layers[place]
            if layer.types != ABSENT:
                column, row = line_at(layer, entry.x), line_at(layer, entry.y)
                prefetch_at(cell_at(index, layer, column, row), 0)


@kernel
def scan_near(index: Index, first: int, end: int) -> int:
    """For up to 62 bodies: a bit for each that may have another within `NEAR_M` of its centre.

    It also asks memory for what a search round each would read first.
    """
    crowded = 0
    for place in range(len(index.layers)):
        layer = index.layers[place]
        own = layer.first_body <= first < layer.first_body + layer.body_count
        for number in range(first, end if layer.types != ABSENT else first):
            entry = index.entries[np.uint32(number)]
            cell = cell_at(index, layer, line_at(layer, entry.x), line_at(layer, entry.y))
            has_others = cell.count > own
            prefetch_at(index.entries[cell.first if has_others else number], 0)
            crowded |= has_others << number - first
    return crowded


@kernel
def gather(index: Index, types: int, centre: Point, reach_x: float, reach_y: float) -> int:
    """List in `found` the bodies of some types whose bounds touch an upright box. Says how many."""
    return gather_but(index, Search(types, centre[0], centre[1], centre[2], reach_x, reach_y, NONE))


@kernel
def gather_but(index: Index, search: Search) -> int:
    """As `gather`, but one body may be left out."""
    count, is_wide = 0, max(search.reach_x, search.reach_y) > NEAR_M
    for place in range(len(index.layers)):
        layer = index.layers[place]
        if layer.types & search.types == 0:
            continue
        if is_wide:
            count = _search_widely(index, layer, search, count)
            continue
        column, row = line_at(layer, search.x), line_at(layer, search.y)
        cell, link = cell_at(index, layer, column, row), link_at(column, row)
        number = cell.first
        for _ in range(cell.count * (cell.types & search.types != 0)):
            entry, index.found[np.uint32(count)] = index.entries[number], number
            count += _touches(entry, search) & (number != search.left_out)
            number = entry.next[link]
    return count


@kernel
def _search_widely(index: Index, layer: Record, search: Search, count: int) -> int:
    """By the cells, or by trying every body that could count, whichever is quicker."""
    west, east = _span(layer, search.x, search.reach_x)
    south, north = _span(layer, search.y, search.reach_y)
    is_scarce = layer.types & search.types & ~layer.scarce_types == 0
    listed = layer.scarce_count if is_scarce else layer.body_count
    if (east - west + 1) * (north - south + 1) <= listed:
        return _search_cells(index, layer, search, (west, east, south, north), count)
    for each in range(layer.first_body, layer.first_body + listed):
        number = index.scarce_bodies[each] if is_scarce else each
        entry = index.entries[number]
        if abs(entry.x - search.x) <= search.reach_x + entry.reach_x:  # which is seldom so
            index.found[count] = number
            count += _touches(entry, search) & (number != search.left_out)
    return count


@kernel
def _span(layer: Record, middle: float, reach: float) -> tuple[int, int]:
    """The first and last rows or columns to read, so as to meet every body within reach."""
    beyond = max(reach - NEAR_M, 0.0)
    return line_at(layer, middle - beyond), line_at(layer, middle + beyond)


@kernel
def _search_cells(index: Index, layer: Record, search: Search, lines: Lines, count: int) -> int:
    west, east, south, north = lines
    for row in range(south, north + 1):
        for column in range(west, east + 1):
            cell = cell_at(index, layer, column, row)
            if cell.types & search.types == 0:
                continue
            number, link = cell.first, link_at(column, row)
            for _ in range(cell.count):
                entry, index.found[count] = index.entries[number], number
                # A body counts only in the first of its cells that the search reads.
                is_first = (column == max(west, entry.west)) & (row == max(south, entry.south))
                count += _touches(entry, search) & is_first & (number != search.left_out)
                number = entry.next[link]
    return count


@inlined
def _touches(entry: Record, search: Search) -> bool:
    """With no branches, which a processor would guess wrong too often."""
    return (
        (abs(entry.x - search.x) <= search.reach_x + entry.reach_x)
        & (abs(entry.y - search.y) <= search.reach_y + entry.reach_y)
        & (not abs(entry.z - search.z) >= STOREY_M)
        & (entry.type & search.types != 0)
    )
