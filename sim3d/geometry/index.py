"""The spatial index: bodies in layers, each listed in every grid cell that it is near.

So a search of a person's or a car's surroundings reads one cell of each layer, and a body is filed
again only when it nears or leaves a cell. Lists are kept in the order of the bodies, so a search
does not depend on what went before. The grid wraps round, so its size follows the number of bodies
and not the map. Layers share nothing, so two threads can update one each.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from sim3d.geometry.footprints import BOX
from sim3d.jit import NONE, Record, Table, inlined, kernel, new_table, record_type, seldom

Point = tuple[float, float, float]
Lines = tuple[int, int, int, int]  # the first and last columns, and then rows

CELL_M = 16.0
NEAR_M = 3.0  # from a body's bounds
MOST_LINES = 4  # rows or columns that a body is filed in, which limits its bounds to 42 m
CELLS_PER_BODY = 4  # at least
STOREY_M = 2.5  # bodies farther apart in height than this pass over each other
ABSENT, ANY_TYPE, ANY_HEIGHT = 0, -1, math.nan

# `type` is a single bit that says what it is, or ABSENT. `marks` are the owner's to set.
BODY = record_type(id=int, type=int, marks=int, vx=float, vy=float, box=BOX)
# What a search needs to know of a body: its upright bounds, as half sizes round its centre, and
# the first and last columns and rows that it is filed in.
ENTRY = record_type(
    x=float,
    y=float,
    z=np.float32,
    reach_x=np.float32,
    reach_y=np.float32,
    type=np.int32,
    west=np.int32,
    east=np.int32,
    south=np.int32,
    north=np.int32,
)
CELL = record_type(first=np.uint32, count=np.int16, types=np.int16)
LAYER = record_type(
    first_body=int,
    body_count=int,
    first_cell=int,
    side=int,  # of the grid, which is a power of two and the same in every layer
    types=int,  # that it holds just now
    scarce_types=int,  # few bodies are of these, so a wide search for them goes through a list
    scarce_count=int,
)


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
    next_bodies: Table  # for each body, the next in each of its cells
    scarce_bodies: Table
    bodies: Table
    found: Table  # the bodies that `gather` found last


def index_tables(*room: int) -> dict[str, Table]:
    """The tables of an index whose layers have room for so many bodies each."""
    side = MOST_LINES
    while side**2 < CELLS_PER_BODY * sum(room):
        side *= 2
    firsts = {"first_body": np.cumsum(room) - room, "first_cell": np.arange(len(room)) * side**2}
    return {
        "layers": new_table(len(room), LAYER, side=side, **firsts),
        "cells": new_table(len(room) * side**2, CELL),
        "entries": new_table(sum(room), ENTRY),
        "next_bodies": np.zeros(sum(room) * MOST_LINES**2, np.uint32),
        "scarce_bodies": np.zeros(sum(room), np.int32),
        "bodies": new_table(sum(room), BODY),
        "found": np.zeros(sum(room) + 1, np.int64),
    }


@kernel
def _line(coordinate: float) -> int:
    return math.floor(coordinate * (1 / CELL_M))


@kernel
def _cell(index: Index, layer: Record, column: int, row: int) -> Record:
    side = index.layers[0].side
    return index.cells[np.uint32(layer.first_cell + (row & side - 1) * side + (column & side - 1))]


@kernel
def _links(index: Index, column: int, row: int) -> int:
    """Where a cell's links start in `next_bodies`. No two cells of a body have the same."""
    return (row % MOST_LINES * MOST_LINES + column % MOST_LINES) * len(index.entries)


@kernel
def update_layer(index: Index, layer: Record, body_count: int, scarce_types: int) -> None:
    """Bring a layer up to date with its first bodies, once they are written."""
    first, types, scarce = layer.first_body, ABSENT, 0
    for number in range(first + body_count, first + layer.body_count):
        index.bodies[number].type = ABSENT
    for number in range(first, first + max(body_count, layer.body_count)):
        body, entry = index.bodies[number], index.entries[number]
        _bound(entry, body.box)
        x, y, reach_x, reach_y = entry.x, entry.y, entry.reach_x + NEAR_M, entry.reach_y + NEAR_M
        west, east = _line(x - reach_x), _line(x + reach_x)
        south, north = _line(y - reach_y), _line(y + reach_y)
        # One branch for all five: a processor would guess each wrong too often.
        moved = west ^ entry.west | east ^ entry.east | south ^ entry.south | north ^ entry.north
        if moved | body.type ^ entry.type:
            _refile(index, layer, number, (west, east, south, north))
        index.scarce_bodies[first + scarce] = number
        types, scarce = types | body.type, scarce + (body.type & scarce_types != 0)
    layer.body_count, layer.types = body_count, types
    layer.scarce_types, layer.scarce_count = scarce_types, scarce


@kernel
def _bound(entry: Record, box: Record) -> None:
    entry.reach_x = box.half_length * abs(box.dx) + box.half_width * abs(box.dy)
    entry.reach_y = box.half_length * abs(box.dy) + box.half_width * abs(box.dx)
    entry.x, entry.y, entry.z = box.x, box.y, box.z


@seldom
def _refile(index: Index, layer: Record, number: int, lines: Lines) -> None:
    """Take a body out of the cells that it has left, and put it into those that it has come to."""
    entry, body_type = index.entries[number], index.bodies[number].type
    old = _filed_in(entry.west, entry.east, entry.south, entry.north, entry.type)
    new = _filed_in(lines[0], lines[1], lines[2], lines[3], body_type)
    is_same = body_type == entry.type
    entry.type, (entry.west, entry.east, entry.south, entry.north) = body_type, lines
    for row in range(old[2], old[3] + 1):
        for column in range(old[0], old[1] + 1):
            if not (is_same & _holds(new, column, row)):
                _remove(index, _cell(index, layer, column, row), _links(index, column, row), number)
    for row in range(new[2], new[3] + 1):
        for column in range(new[0], new[1] + 1):
            if not (is_same & _holds(old, column, row)):
                _insert(index, _cell(index, layer, column, row), _links(index, column, row), number)


@inlined
def _filed_in(west: int, east: int, south: int, north: int, body_type: int) -> Lines:
    more = MOST_LINES - 1 if body_type != ABSENT else -1
    return west, min(east, west + more), south, min(north, south + more)


@inlined
def _holds(lines: Lines, column: int, row: int) -> bool:
    return (lines[0] <= column) & (column <= lines[1]) & (lines[2] <= row) & (row <= lines[3])


@kernel
def _insert(index: Index, cell: Record, links: int, number: int) -> None:
    before, after, left = NONE, cell.first, cell.count
    while left > 0 and after < number:
        before, after, left = after, index.next_bodies[links + after], left - 1
    _join(index, cell, links, before, number)
    index.next_bodies[links + number] = after
    cell.count += 1
    cell.types |= index.entries[number].type


@kernel
def _remove(index: Index, cell: Record, links: int, number: int) -> None:
    before, each, types = NONE, cell.first, ABSENT
    for _ in range(cell.count):
        after = index.next_bodies[links + each]
        if each == number:
            _join(index, cell, links, before, after)
        else:
            types |= index.entries[each].type
        before, each = each, after
    cell.count, cell.types = cell.count - 1, types


@kernel
def _join(index: Index, cell: Record, links: int, before: int, after: int) -> None:
    if before == NONE:
        cell.first = after
    else:
        index.next_bodies[links + before] = after


@kernel
def holds_any(index: Index, types: int) -> bool:
    held = ABSENT
    for number in range(len(index.layers)):
        held |= index.layers[number].types
    return held & types != 0


@inlined
def count_near(index: Index, x: float, y: float) -> int:
    """No fewer than the bodies whose bounds are within `NEAR_M` of a point, and quick to tell."""
    column, row, count = _line(x), _line(y), 0
    for number in range(len(index.layers)):
        if index.layers[number].types != ABSENT:
            count += _cell(index, index.layers[number], column, row).count
    return count


@kernel
def gather(index: Index, types: int, centre: Point, reach_x: float, reach_y: float) -> int:
    """List in `found` the bodies of some types whose bounds touch an upright box. Says how many."""
    return gather_but(index, Search(types, centre[0], centre[1], centre[2], reach_x, reach_y, NONE))


@kernel
def gather_but(index: Index, search: Search) -> int:
    """As `gather`, but one body may be left out."""
    if max(search.reach_x, search.reach_y) > NEAR_M:
        return _gather_widely(index, search)
    column, row, count = _line(search.x), _line(search.y), 0
    for place in range(len(index.layers)):
        if index.layers[place].types & search.types != 0:
            cell, links = _cell(index, index.layers[place], column, row), _links(index, column, row)
            number = cell.first
            for _ in range(cell.count * (cell.types & search.types != 0)):
                index.found[count] = number
                count += _is_hit(index, search, number)
                number = index.next_bodies[links + number]
    return count


@kernel
def _gather_widely(index: Index, search: Search) -> int:
    """By the cells, or by trying every body that could count, whichever is quicker."""
    west, east = _span(search.x, search.reach_x)
    south, north = _span(search.y, search.reach_y)
    cells, count = (east - west + 1) * (north - south + 1), 0
    for place in range(len(index.layers)):
        layer = index.layers[place]
        first, types = layer.first_body, layer.types & search.types
        if types == 0:
            continue
        is_scarce = types & ~layer.scarce_types == 0
        listed = layer.scarce_count if is_scarce else layer.body_count
        if cells <= listed:
            count = _search_cells(index, layer, search, (west, east, south, north), count)
            continue
        for each in range(first, first + listed):
            number = index.scarce_bodies[each] if is_scarce else each
            entry = index.entries[number]
            if abs(entry.x - search.x) <= search.reach_x + entry.reach_x:  # which is seldom so
                index.found[count] = number
                count += _is_hit(index, search, number)
    return count


@kernel
def _search_cells(index: Index, layer: Record, search: Search, lines: Lines, count: int) -> int:
    west, east, south, north = lines
    for row in range(south, north + 1):
        for column in range(west, east + 1):
            cell = _cell(index, layer, column, row)
            if cell.types & search.types == 0:
                continue
            number, links = cell.first, _links(index, column, row)
            for _ in range(cell.count):
                entry, index.found[count] = index.entries[number], number
                # A body counts only in the first of its cells that the search reads.
                is_first = (column == max(west, entry.west)) & (row == max(south, entry.south))
                count += _is_hit(index, search, number) & is_first
                number = index.next_bodies[links + number]
    return count


@kernel
def _span(middle: float, reach: float) -> tuple[int, int]:
    """The first and last rows or columns to read, so as to meet every body within reach."""
    beyond = max(reach - NEAR_M, 0.0)
    return _line(middle - beyond), _line(middle + beyond)


@inlined
def _is_hit(index: Index, search: Search, number: int) -> bool:
    """With no branches, which a processor would guess wrong too often."""
    entry = index.entries[number]
    return (
        (abs(entry.x - search.x) <= search.reach_x + entry.reach_x)
        & (abs(entry.y - search.y) <= search.reach_y + entry.reach_y)
        & (not abs(entry.z - search.z) >= STOREY_M)
        & (entry.type & search.types != 0)
        & (number != search.left_out)
    )
