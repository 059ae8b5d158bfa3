"""Row types, whose columns declare what they point to and what a new row holds."""

from collections.abc import Iterator, Sized
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

Record = Any  # one row of a table; kernels read and write its fields as attributes
Table = Any  # an array of records
Fields = tuple[str, ...]  # the way to a column, such as ("box", "x"); empty in a plain array

INDEX = np.int32  # a large city waits for memory, so rows are kept short
CACHE_LINE_BYTES = 64
NONE = -1  # in any field that holds an index or an id


class Meaning(NamedTuple):
    """What is declared of a column. numpy carries it along as the metadata of the column's type."""

    start: float = 0
    tables: tuple[str, ...] = ()  # whose rows it counts, one table after another
    beyond: int = 0  # how many further values it may take
    counted_by: str = ""  # if it starts a run of rows, the column beside it that holds their number

    @property
    def is_bounded(self) -> bool:
        return bool(self.tables or self.beyond)


def record_type(**fields: Any) -> np.dtype:
    """The type of a table's rows. Python's `int` stands for 64 bits."""
    return np.dtype([(name, np.dtype(kind)) for name, kind in fields.items()], align=True)


def in_whole_lines(row_type: np.dtype) -> np.dtype:
    """Padded to lines of the processor's cache; an odd number, or rows would vie for places."""
    names = row_type.names or ()
    size = (-(-row_type.itemsize // CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES
    layout: Any = {"names": names, "formats": [row_type[each] for each in names], "itemsize": size}
    return np.dtype(layout, align=True)


def index_into(*tables: str, start: int = NONE, beyond: int = 0) -> np.dtype:
    """A column that holds a row of a table, or NONE."""
    return _declared(INDEX, Meaning(start, tables, beyond))


def first_of(table: str, count: str) -> np.dtype:
    """A column that holds the first of a run of `count` rows."""
    return _declared(INDEX, Meaning(tables=(table,), counted_by=count))


def one_of(choices: Sized, start: int = 0) -> np.dtype:
    """A column that holds a member of an enum, or a place in a list."""
    return _declared(INDEX, Meaning(start, beyond=len(choices)))


def starting_at(value: float) -> np.dtype:
    """A column of the value's type, which a new row does not leave at 0."""
    return _declared(type(value), Meaning(value))


def _declared(kind: type, meaning: Meaning) -> np.dtype:
    return np.dtype(kind, metadata={"meaning": meaning})


def meanings(row_type: np.dtype, path: Fields = ()) -> Iterator[tuple[Fields, Meaning]]:
    """Every column of a row type that declares anything."""
    if row_type.base.metadata:
        yield path, row_type.base.metadata["meaning"]
    for name in row_type.names or ():
        yield from meanings(row_type[name], (*path, name))


def offset_of(row_type: np.dtype, name: str) -> int:
    """A column's first byte within its row."""
    return int(dict(row_type.fields or {})[name][1])


def column_of(table: Table, path: Fields) -> Table:
    return reduce(getitem, path, table)


def _blank_table(rows: int, row_type: np.dtype) -> Table:
    """It starts a line of the processor's cache, and has a spare row before that."""
    size = row_type.itemsize
    memory = np.zeros((rows + 1) * size + CACHE_LINE_BYTES, np.uint8)
    start = size + -(memory.ctypes.data + size) % CACHE_LINE_BYTES
    return memory[start : start + rows * size].view(row_type)


def with_spare_row(table: Table) -> Table:
    """The table, or else a copy, with memory where the index NONE points. See `indexing`."""
    whole = table.base
    if isinstance(whole, np.ndarray) and table.ctypes.data - whole.ctypes.data >= table.itemsize:
        return table
    copy = _blank_table(len(table), table.dtype)
    copy.view(np.uint8)[:] = np.ascontiguousarray(table).view(np.uint8)
    copy.flags.writeable = table.flags.writeable
    return copy


def new_table(rows: int, row_type: np.dtype, **columns: Any) -> Table:
    """A table of the columns given. The others hold what they declare, or else 0."""
    table = _blank_table(rows, np.dtype(row_type))
    for path, meaning in meanings(row_type):
        if meaning.start:
            column_of(table, path)[...] = meaning.start
    for name, values in columns.items():
        table[name] = values
    return table
