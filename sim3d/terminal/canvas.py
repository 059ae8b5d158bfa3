"""A grid of characters laid over the ground."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

CELL_ASPECT = 2  # a character is twice as tall as it is wide
# Lanes often lie just on the border of two cells, and rounding noise must not flip them.
_BIAS = 1e-3


@dataclass(frozen=True)
class Window:
    """The part of the ground in view. The point (x, y) is the centre of the middle cell."""

    x: float
    y: float
    column_m: float
    columns: int
    rows: int

    @property
    def row_m(self) -> float:
        return self.column_m * CELL_ASPECT

    def place_of(self, x: float, y: float) -> tuple[float, float]:
        """A point's row and column, as fractions."""
        return (
            self.rows // 2 + (self.y - y) / self.row_m * (1 - _BIAS),
            self.columns // 2 + (x - self.x) / self.column_m * (1 - _BIAS),
        )

    def cell_of(self, x: float, y: float) -> tuple[int, int]:
        row, column = self.place_of(x, y)
        return nearest(row), nearest(column)

    def holds(self, x: ArrayLike, y: ArrayLike, margin_m: float = 0) -> NDArray[np.bool_]:
        return (np.abs(np.subtract(x, self.x)) <= self.columns * self.column_m / 2 + margin_m) & (
            np.abs(np.subtract(y, self.y)) <= self.rows * self.row_m / 2 + margin_m
        )

    def centres(self, border: int = 0) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The x and y of every cell, and of `border` more all round."""
        rows, columns = np.mgrid[-border : self.rows + border, -border : self.columns + border]
        return (
            self.x + (columns - self.columns // 2) * self.column_m,
            self.y - (rows - self.rows // 2) * self.row_m,
        )


def nearest(place: float) -> int:
    return math.floor(place + 0.5)


@dataclass
class Canvas:
    """For each cell, a character and the name of its style."""

    window: Window
    characters: NDArray[np.str_]
    styles: NDArray[np.object_]

    @classmethod
    def blank(cls, window: Window) -> "Canvas":
        shape = window.rows, window.columns
        return cls(window, np.full(shape, " "), np.full(shape, "land", object))

    def copy(self) -> "Canvas":
        return Canvas(self.window, self.characters.copy(), self.styles.copy())

    def fill(self, where: NDArray[np.bool_], character: str, style: str) -> None:
        self.characters[where], self.styles[where] = character, style

    def put(self, row: int, column: int, character: str, style: str) -> None:
        if 0 <= row < self.window.rows and 0 <= column < self.window.columns:
            self.characters[row, column], self.styles[row, column] = character, style

    def style_at(self, row: int, column: int) -> str | None:
        is_inside = 0 <= row < self.window.rows and 0 <= column < self.window.columns
        return self.styles[row, column] if is_inside else None

    def lines(self) -> Iterator[list[tuple[str, str]]]:
        """Each row, as pieces of text with their styles."""
        for characters, styles in zip(self.characters.tolist(), self.styles.tolist(), strict=True):
            text, start, pieces = "".join(characters), 0, []
            for style, run in groupby(styles):
                end = start + len(list(run))
                pieces.append((text[start:end], style))
                start = end
            yield pieces
