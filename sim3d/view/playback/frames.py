"""An instant between two snapshots, which is all that the scene needs to draw its agents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Viewpoint

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot
    from sim3d.simulation.snapshot import Flags

LONGEST_STEP_M = 25.0  # whoever moved further between two snapshots is not drawn in between


class Poses(NamedTuple):
    x: Floats
    y: Floats
    z: Floats
    heading: Floats
    distance: Floats

    @property
    def places(self) -> Floats:
        return np.stack([self.x, self.y, self.z], axis=-1)


@dataclass(frozen=True, eq=False)
class Frame:
    """The instant `share` of the way from `before` to `snapshot`."""

    before: Snapshot
    snapshot: Snapshot
    share: float

    @property
    def time(self) -> float:
        return self.before.time + self.share * (self.snapshot.time - self.before.time)

    def row_of(self, agent: object) -> int | None:
        """Its row in the snapshot, if it is an agent's id and the agent is on the street."""
        if not isinstance(agent, int):
            return None
        row = int(np.searchsorted(self.snapshot.id, agent))
        return row if row < len(self.snapshot) and self.snapshot.id[row] == agent else None

    def poses(self, rows: ArrayLike | slice = slice(None)) -> Poses:
        """Of some of the snapshot's rows. A newcomer stays where it appeared."""
        chosen = rows if isinstance(rows, slice) else np.asarray(rows, np.intp)
        before, after = self.before, self.snapshot
        now = np.array([getattr(after, column)[chosen] for column in Poses._fields])
        if self.share == 1 or not len(before):
            return Poses(*now)
        ids = after.id[chosen]
        old = np.minimum(np.searchsorted(before.id, ids), len(before) - 1)
        step = now - [getattr(before, column)[old] for column in Poses._fields]
        step[3] = (step[3] + np.pi) % (2 * np.pi) - np.pi
        is_same = (before.id[old] == ids) & (np.hypot(step[0], step[1]) < LONGEST_STEP_M)
        return Poses(*(now - (1 - self.share) * is_same * step))

    def in_driveway(self, rows: ArrayLike) -> Floats:
        """Of some of the snapshot's rows."""
        before, chosen = self.before, np.asarray(rows, np.intp)
        ids, now = self.snapshot.id[chosen], self.snapshot.in_driveway[chosen]
        if not len(before):
            return now
        old = np.minimum(np.searchsorted(before.id, ids), len(before) - 1)
        return now - (1 - self.share) * (before.id[old] == ids) * (now - before.in_driveway[old])


class Moment(NamedTuple):
    """All that the scene is drawn from."""

    frame: Frame
    viewpoint: Viewpoint
    wetness: float = 0.0  # from 0 to 1, as the rain sets in
    countdowns: Mapping[str, float] = {}  # seconds, by pedestrian signal
    unseen: int | None = None  # the id of someone whose eyes the camera looks through


def in_traffic(now: Snapshot) -> Flags:
    """The vehicles, bicycles too, that are not parked."""
    return (now.kind != "pedestrian") & (now.state != "parked")


def still(snapshot: Snapshot) -> Frame:
    return Frame(snapshot, snapshot, 1.0)
