"""Keeps the spatial index up to date, as bodies move, come and go."""

from sim3d.geometry.index import ABSENT, NEAR_M, Index, Lines, cell_at, line_at, link_at
from sim3d.jit import NONE, Record, inlined, kernel, seldom


@kernel
def update_layer(index: Index, layer: Record, body_count: int, scarce_types: int) -> None:
    """Bring a layer up to date with its first bodies, once they are written."""
    first, types, scarce = layer.first_body, ABSENT, 0
    for number in range(first + body_count, first + layer.body_count):
        index.bodies[number].type = ABSENT
    for number in range(first, first + max(body_count, layer.body_count)):
        body, entry = index.bodies[number], index.entries[number]
        west, east, south, north = _bound(layer, entry, body.box)
        # One branch for all five: a processor would guess each wrong too often.
        moved = west ^ entry.west | east ^ entry.east | south ^ entry.south | north ^ entry.north
        if moved | body.type ^ entry.type:
            _refile(index, layer, number, (west, east, south, north))
        index.scarce_bodies[first + scarce] = number
        types, scarce = types | body.type, scarce + (body.type & scarce_types != 0)
    layer.body_count, layer.types = body_count, types
    layer.scarce_types, layer.scarce_count = scarce_types, scarce


@inlined
def _bound(layer: Record, entry: Record, box: Record) -> Lines:
    """Note a body's bounds in its entry. Returns the lines of cells that they are near."""
    x, y = box.x, box.y
    reach_x = box.half_length * abs(box.dx) + box.half_width * abs(box.dy)
    reach_y = box.half_length * abs(box.dy) + box.half_width * abs(box.dx)
    near_x, near_y = reach_x + NEAR_M, reach_y + NEAR_M
    west, east = line_at(layer, x - near_x), line_at(layer, x + near_x)
    south, north = line_at(layer, y - near_y), line_at(layer, y + near_y)
    entry.x, entry.y, entry.z, entry.reach_x, entry.reach_y = x, y, box.z, reach_x, reach_y
    return west, east, south, north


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
                _remove(index, cell_at(index, layer, column, row), link_at(column, row), number)
    for row in range(new[2], new[3] + 1):
        for column in range(new[0], new[1] + 1):
            if not (is_same & _holds(old, column, row)):
                _insert(index, cell_at(index, layer, column, row), link_at(column, row), number)


@inlined
def _filed_in(west: int, east: int, south: int, north: int, body_type: int) -> Lines:
    """None if it is absent; and at most two each way, even if it is too large for its layer."""
    more = 1 if body_type != ABSENT else -1
    return west, min(east, west + more), south, min(north, south + more)


@inlined
def _holds(lines: Lines, column: int, row: int) -> bool:
    return (lines[0] <= column) & (column <= lines[1]) & (lines[2] <= row) & (row <= lines[3])


@kernel
def _insert(index: Index, cell: Record, link: int, number: int) -> None:
    before, after, left = NONE, cell.first, cell.count
    while left > 0 and after < number:
        before, after, left = after, index.entries[after].next[link], left - 1
    _join(index, cell, link, before, number)
    index.entries[number].next[link] = after
    cell.count += 1
    cell.types |= index.entries[number].type


@kernel
def _remove(index: Index, cell: Record, link: int, number: int) -> None:
    before, each, types = NONE, cell.first, ABSENT
    for _ in range(cell.count):
        after = index.entries[each].next[link]
        if each == number:
            _join(index, cell, link, before, after)
        else:
            types |= index.entries[each].type
        before, each = each, after
    cell.count, cell.types = cell.count - 1, types


@inlined
def _join(index: Index, cell: Record, link: int, before: int, after: int) -> None:
    if before == NONE:
        cell.first = after
    else:
        index.entries[before].next[link] = after
