"""Reads a Parquet file that is in order of time, one row group at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sim3d.errors import RecordingError

MOST_ROWS_PER_GROUP = 2_000_000
GROUPS_KEPT = 3
SAME_TIME_S = 1e-6

Columns = dict[str, np.ndarray]


class Pieces:
    """`known` gives all the values that some columns of text may hold."""

    def __init__(self, path: Path, schema: Any, known: dict[str, set[str]] | None = None) -> None:
        self.path, self._schema, self._known = path, schema, known or {}
        with self._refusing():
            self._file = pq.ParquetFile(path, page_checksum_verification=True)
            self._check_columns()
            self._groups = [at for at, group in enumerate(self._headers()) if group.num_rows]
            self.firsts_s, self.lasts_s = self.bounds("time")
        in_turn = np.c_[self.firsts_s, self.lasts_s].ravel()
        if not (np.isfinite(in_turn).all() and (np.diff(in_turn) >= 0).all()):
            raise self.refusal("its rows are not in order of time")
        self.group: Callable[[int], Columns] = lru_cache(GROUPS_KEPT)(self._read)

    def __len__(self) -> int:
        return len(self._groups)

    def close(self) -> None:
        self._file.close()

    def refusal(self, cause: str) -> RecordingError:
        return RecordingError(f"{self.path}: {cause}")

    def bounds(self, name: str) -> np.ndarray:
        """The least value in each group, and the greatest, from the file's own index."""
        leaves = [column.path for column in self._file.schema]
        headers = self._headers()
        figures = [headers[at].column(leaves.index(name)).statistics for at in self._groups]
        if not all(each and each.has_min_max for each in figures):
            raise self.refusal(f"it was written without statistics for {name!r}")
        return np.reshape([(each.min, each.max) for each in figures], (-1, 2)).T

    def last_begun(self, time_s: float) -> int:
        """The last group with a row at that time or before; -1 if there is none."""
        return rows_until(self.firsts_s, time_s) - 1

    def between(self, first_s: float, last_s: float) -> Iterator[Columns]:
        """The rows from one time to another, both included: so many as each group has."""
        for at in range(_rows_before(self.lasts_s, first_s), self.last_begun(last_s) + 1):
            columns = self.group(at)
            rows = slice(
                _rows_before(columns["time"], first_s), rows_until(columns["time"], last_s)
            )
            yield {name: column[rows] for name, column in columns.items()}

    def _headers(self) -> list[Any]:
        return [self._file.metadata.row_group(at) for at in range(self._file.num_row_groups)]

    def _check_columns(self) -> None:
        for name in self._schema.names:
            if self._file.schema_arrow.names.count(name) != 1:
                raise self.refusal(f"it has no column {name!r}")
        if not pa.types.is_floating(self._file.schema_arrow.field("time").type):
            raise self.refusal("its column 'time' does not hold seconds")
        if any(group.num_rows > MOST_ROWS_PER_GROUP for group in self._headers()):
            raise self.refusal(f"a row group is over the limit of {MOST_ROWS_PER_GROUP:,} rows")

    def _read(self, at: int) -> Columns:
        with self._refusing():
            table = self._file.read_row_group(self._groups[at], self._schema.names, False)
            table = table.select(self._schema.names).cast(self._schema)
            columns = {name: self._checked(name, table[name]) for name in table.column_names}
        if (np.diff(columns["time"]) < 0).any():
            raise self.refusal("its rows are not in order of time")
        return columns

    def _checked(self, name: str, column: Any) -> np.ndarray:
        if column.null_count or (
            pa.types.is_floating(column.type) and not pc.all(pc.is_finite(column)).as_py()
        ):
            raise self.refusal(f"its column {name!r} has a missing value")
        if pa.types.is_list(column.type):
            return np.fromiter(column.to_pylist(), object)
        if not pa.types.is_string(column.type):
            return column.to_numpy()
        # Rows share their strings, so a group takes 8 bytes a row however long they are.
        coded = column.combine_chunks().dictionary_encode()
        words = coded.dictionary.to_pylist()
        if strange := set(words) - self._known.get(name, set(words)):
            raise self.refusal(f"its column {name!r} holds the unknown {min(strange)[:40]!r}")
        return np.array(words, object)[coded.indices.to_numpy()]

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise self.refusal("this file of the recording is missing") from None
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            cause = str(error).partition("\n")[0]
            raise self.refusal(f"it is damaged, or not from sim3d: {cause:.200}") from None


def rows_until(times_s: np.ndarray, time_s: float) -> int:
    return int(times_s.searchsorted(time_s + SAME_TIME_S))


def _rows_before(times_s: np.ndarray, time_s: float) -> int:
    return int(times_s.searchsorted(time_s - SAME_TIME_S))
