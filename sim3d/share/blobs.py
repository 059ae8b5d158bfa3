"""The page's bulk data, deflated, which a browser undoes by itself. `web/blobs.js` reads it."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Column(NamedTuple):
    """How a column of numbers is stored. What changes smoothly leaves small differences."""

    steps: float  # in one unit, to which it is rounded
    differences: int = 1  # how often each row is replaced by its difference from the one before


class Blobs:
    """Each is known by its number. One that is added twice is kept once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.size_bytes = 0

    @property
    def texts(self) -> list[str]:
        return [*self._numbers]

    def add_json(self, value: Any) -> int:
        return self._add(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())

    def add_table(self, rows: np.ndarray, columns: Sequence[Column]) -> int:
        """Column after column; and in each, all the lowest bytes first, then all the next."""
        planes = []
        for values, (steps, differences) in zip(rows.T, columns, strict=True):
            # Sums wrap round in 32 bits here as they do in the browser.
            whole = np.rint(values * np.float64(steps)).astype(np.int64).astype(np.int32)
            for _ in range(differences):
                whole = np.diff(whole, prepend=np.int32(0))
            zigzag = (whole << 1) ^ (whole >> 31)  # the sign becomes the lowest bit
            planes.append(zigzag.astype("<i4").view(np.uint8).reshape(-1, 4).T.tobytes())
        return self._add(b"".join(planes))

    def _add(self, data: bytes) -> int:
        text = base64.b64encode(zlib.compress(data)).decode()
        if text not in self._numbers:
            self._numbers[text] = len(self._numbers)
            self.size_bytes += len(text)
        return self._numbers[text]
