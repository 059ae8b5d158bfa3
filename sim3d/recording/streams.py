"""Parquet files written a piece at a time, so memory does not grow with the length of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sim3d.simulation import Snapshot

FORMAT_VERSION = 1
ROWS_PER_GROUP = 100_000


def _schema(**columns: Any) -> Any:
    return pa.schema(columns, metadata={"sim3d_format_version": str(FORMAT_VERSION)})


_NUMBER, _ID, _TEXT = pa.float64(), pa.int64(), pa.string()
_MEASURES = ("x", "y", "z", "heading", "speed", "length", "width")
TRAJECTORIES = _schema(
    time=_NUMBER, id=_ID, kind=_TEXT, **dict.fromkeys(_MEASURES, _NUMBER), state=_TEXT
)
EVENTS = _schema(time=_NUMBER, id=_ID, kind=_TEXT, source=_TEXT, dest=_TEXT, reason=_TEXT)
SIGNALS = _schema(time=_NUMBER, signal=_TEXT, state=_TEXT)


class RowStream:
    """Takes rows as tuples, in the order of its columns."""

    def __init__(self, path: Path, schema: Any) -> None:
        self._schema = schema
        self._writer = pq.ParquetWriter(path, schema, compression="zstd")
        self._pending: list[Any] = []
        self._rows = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._writer:
            self._flush()

    def add(self, item: Any) -> None:
        self._pending.append(item)
        self._rows += self._rows_in(item)
        if self._rows >= ROWS_PER_GROUP:
            self._flush()

    def _rows_in(self, item: Any) -> int:
        return 1

    def _columns(self) -> Sequence[Any]:
        return list(zip(*self._pending, strict=True))

    def _flush(self) -> None:
        if self._pending:
            self._writer.write_table(pa.table(self._columns(), schema=self._schema))
        self._pending, self._rows = [], 0


class SnapshotStream(RowStream):
    """Takes a whole snapshot at a time."""

    def _rows_in(self, item: Snapshot) -> int:
        return max(len(item), 1)

    def _columns(self) -> Sequence[Any]:
        shots: list[Snapshot] = self._pending
        time = np.repeat([now.time for now in shots], [len(now) for now in shots])
        names = self._schema.names[1:]
        return [time, *(np.concatenate([getattr(now, name) for now in shots]) for name in names)]
