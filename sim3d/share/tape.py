"""What moves, as the window would draw it five times a second. `web/tape.js` plays it.

A row is one copy of a model at one sample. So the page needs no rule about wheels, legs or lamps.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim3d.share.blobs import Blobs, Column
from sim3d.simulation import Snapshot
from sim3d.view.agents.looks import OBSTACLE_HEIGHT_M, heights_m
from sim3d.view.export.area import Area
from sim3d.view.render.instances import Instances, Rows, rows_at

SAMPLE_S = 0.2
SAMPLES_IN_A_REEL = 50  # the page unpacks a reel at a time
BODIES = 0  # in place of a model: the recording's own account of each agent, which is not drawn

# The model, whose it is, and the sample; then the fields of `INSTANCE`, in `render/instances.py`.
ROW = (
    *[Column(1)] * 3,
    *(Column(100, 2), Column(100, 2), Column(128), Column(32)),
    *[Column(256)] * 3,
    Column(128),
    *(Column(512), Column(512), Column(1), Column(512)),
    *(Column(32, 2), Column(48), Column(24), Column(24)),
    *[Column(1)] * 4,
)


def sample_times(start: float, end: float, step: float) -> Iterator[float]:
    """The last may come sooner than a step after the one before."""
    for sample in range(math.ceil((end - start) / step - 1e-6) + 1):
        yield min(round(start + sample * step, 9), end)


class Tape:
    def __init__(self, blobs: Blobs, area: Area) -> None:
        self.models: dict[Instances, int] = {}
        self._blobs, self._area = blobs, area
        self._reels: list[dict[str, Any]] = []
        self._samples: list[np.ndarray] = []
        self._wetness: list[float] = []
        self._road_quality = np.zeros(0)

    def add(self, now: Snapshot, drawn: list[Instances], wetness: float) -> None:
        tables = [self._table(BODIES, *_bodies(now, self._area))]
        for each in drawn:
            model = self.models.setdefault(each, BODIES + 1 + len(self.models))
            tables.append(self._table(model, each.ids, each.rows))
        self._samples.append(np.concatenate(tables))
        self._wetness.append(round(wetness, 2))
        self._road_quality = now.road_quality
        if len(self._samples) > SAMPLES_IN_A_REEL:
            self._wind_up()

    def finish(self) -> list[dict[str, Any]]:
        if len(self._samples) > 1 or not self._reels:
            self._wind_up()
        return self._reels

    def _table(self, model: int, ids: np.ndarray, rows: Rows) -> np.ndarray:
        rows = rows.copy()
        rows["opacity"] = rows["opacity"].clip(0, 1)
        table = np.zeros((len(rows), len(ROW)))
        table[:, 3:] = rows.view(np.float32).reshape(-1, len(ROW) - 3)
        # What is nobody's is numbered below zero, so that its rows too lie together.
        table[:, 0], table[:, 1] = model, np.where(ids < 0, -1 - np.arange(len(ids)), ids)
        return table

    def _wind_up(self) -> None:
        """A reel ends with the sample that the next begins with, so each plays by itself."""
        for sample, table in enumerate(self._samples):
            table[:, 2] = sample
        rows = np.concatenate(self._samples)
        rows = rows[np.lexsort(rows[:, 2::-1].T)]
        self._reels.append(
            {
                "rows": self._blobs.add_table(rows, ROW),
                "wetness": self._wetness,
                "road_quality": self._blobs.add_json(self._road_quality.round(2).tolist()),
            }
        )
        self._samples, self._wetness = self._samples[-1:], self._wetness[-1:]


def _bodies(now: Snapshot, area: Area) -> tuple[np.ndarray, Rows]:
    """The scale is a size. The colours are whom it waits for, its km/h, and its passengers."""
    agents = rows_at(now.x, now.y, now.z, now.heading)
    agents["scale"] = np.c_[now.length, now.width, heights_m(now, np.arange(len(now)))]
    agents["colours"][:, :3] = np.c_[now.blocked_by, now.speed * 3.6, now.passengers]
    ids, x, y, heading, length_m, width_m, z = np.reshape(now.obstacles, (-1, 7)).T
    obstacles = rows_at(x, y, z, heading)
    obstacles["scale"] = np.c_[length_m, width_m, np.full(len(x), OBSTACLE_HEIGHT_M)]
    obstacles["colours"][:, 0] = -1
    rows = np.concatenate([agents, obstacles])
    is_kept = area.holds(*rows["place"].T[:2])
    return np.append(now.id, ids)[is_kept], rows[is_kept]
