"""Tables that are made of runs of rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.jit import Table, new_table


def joined(runs: Iterable[bytes], row_type: np.dtype) -> Table:
    """One table from the bytes of many. It is many times quicker than concatenating records."""
    spare_row = bytes(row_type.itemsize)  # so that the engine need not copy it
    return np.frombuffer(bytearray().join([spare_row, *runs]), row_type)[1:]


def table_of(rows: list[dict[str, Any]], row_type: np.dtype) -> Table:
    """A column that a row leaves out holds what a new row's does."""
    table = new_table(len(rows), row_type)
    for name in {name for row in rows for name in row}:
        given = [index for index, row in enumerate(rows) if name in row]
        table[name][given] = [rows[index][name] for index in given]
    return table


def set_runs(table: Table, name: str, owners: ArrayLike) -> None:
    """Fill in `first_x` and `x_count`, given the row of this table that each x belongs to."""
    counts = np.bincount(np.asarray(owners, int), minlength=len(table))
    table[f"{name}_count"], table[f"first_{name}"] = counts, counts.cumsum() - counts


def rows_of_runs(firsts: Table, counts: Table) -> tuple[Table, Table]:
    """Every row of some runs: which of the runs it is in, and the row itself."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return runs, np.arange(len(runs)) + (firsts - counts.cumsum() + counts)[runs]
