"""The GEH statistic, by which modelled volumes are held against counted ones."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sim3d.importers.routes.streets import CountKey
from sim3d.level import Level

GOOD_GEH = 5.0


def geh(counted: float, modelled: float) -> float:
    """Both are an hour's volumes."""
    total = counted + modelled
    return math.sqrt(2 * (modelled - counted) ** 2 / total) if total else 0.0


class GehRow(NamedTuple):
    junction: str
    movement: str
    counted: float
    modelled: float

    @property
    def geh(self) -> float:
        return geh(self.counted, self.modelled)


def geh_rows(level: Level, per_hour: Mapping[CountKey, float]) -> list[GehRow]:
    """A row for each of a level's counts that has a fitted or simulated volume."""
    return [
        GehRow(
            junction.name or name,
            count.label or f"{count.start} to {count.end}",
            count.per_hour,
            per_hour[name, count.start, count.end],
        )
        for name, junction in level.junctions.items()
        for count in junction.counts
        if (name, count.start, count.end) in per_hour
    ]


def geh_summary(rows: Sequence[GehRow]) -> str:
    good = sum(row.geh < GOOD_GEH for row in rows)
    text = f"{good:,} of {len(rows):,} counted movements have a GEH under {GOOD_GEH:g}"
    if rows:
        worst = max(rows, key=lambda row: row.geh)
        text += f"; the highest is {worst.geh:.1f}, for {worst.movement} at {worst.junction}"
    return text + "."


def geh_table(rows: Sequence[GehRow], modelled: str = "Fitted") -> list[str]:
    """Lines of text. `modelled` heads the column beside the counts."""
    cells = [("Junction", "Movement", "Counted", modelled, "GEH")] + [
        (*row[:2], f"{row.counted:,.0f}", f"{row.modelled:,.0f}", f"{row.geh:.1f}") for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            f"{text:{side}{width}}" for text, side, width in zip(line, "<<>>>", widths, strict=True)
        )
        for line in cells
    ]
