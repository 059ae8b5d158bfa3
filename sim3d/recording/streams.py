"""Parquet files written a piece at a time, so memory does not grow with the length of a run."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sim3d.simulation import Snapshot

ROWS_PER_GROUP = 100_000
# A dictionary of their values would be as long as the column, and slow to make.
EVER_NEW = {"x", "y", "heading", "speed", "acceleration", "distance"}


class RowStream:
    """Takes rows as tuples, in the order of its columns."""

    def __init__(self, path: Path, schema: Any) -> None:
        self._schema = schema
        self._writer = pq.ParquetWriter(
            path,
            schema,
            compression="zstd",
            use_dictionary=[name for name in schema.names if name not in EVER_NEW],
            write_page_checksum=True,
        )
        self._pending: list[Any] = []
        self._rows = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        try:
            if kind is None:
                self._flush()
                self._writer.close()
        finally:
            # After a failure, such as a full disk, closing fails too and would hide the cause.
            with suppress(OSError, pa.ArrowException):
                self._writer.close()
            self._writer.is_open = False

    def add(self, item: Any, rows: int = 1) -> None:
        """`rows` is how many rows' worth of memory the item takes."""
        self._pending.append(item)
        self._rows += rows
        if self._rows >= ROWS_PER_GROUP:
            self._flush()

    def _columns(self) -> Sequence[Any]:
        return list(zip(*self._pending, strict=True))

    def _flush(self) -> None:
        if self._pending:
            table = pa.table(self._columns(), schema=self._schema)
            self._writer.write_table(table)
        self._pending, self._rows = [], 0


class SnapshotStream(RowStream):
    """Takes a whole snapshot at a time."""

    def _columns(self) -> Sequence[Any]:
        shots: list[Snapshot] = self._pending
        time = np.repeat([now.time for now in shots], [len(now) for now in shots])
        names = self._schema.names[1:]
        return [time, *(np.concatenate([getattr(now, name) for now in shots]) for name in names)]
