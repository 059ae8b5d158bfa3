"""Kernels, and the tables that they work on. Only this package knows numba."""

from sim3d.jit.compiling import brief_entry_point, entry_point, inlined, kernel, seldom
from sim3d.jit.records import (
    NONE,
    Record,
    Table,
    first_of,
    in_whole_lines,
    index_into,
    new_table,
    one_of,
    record_type,
    starting_at,
)

__all__ = [
    "NONE",
    "Record",
    "Table",
    "brief_entry_point",
    "entry_point",
    "first_of",
    "in_whole_lines",
    "index_into",
    "inlined",
    "kernel",
    "new_table",
    "one_of",
    "record_type",
    "seldom",
    "starting_at",
]
