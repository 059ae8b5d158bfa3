"""What a page shows of a run: from when to when, where, and from what first viewpoint."""

from dataclasses import replace
from typing import NamedTuple, Self

from sim3d.errors import ShareError
from sim3d.network.layout.shapes import Layout
from sim3d.simulation import Snapshot
from sim3d.view.camera.framing import starting_viewpoint, watched_place
from sim3d.view.export.area import Area
from sim3d.view.options import check_choice
from sim3d.view.render.viewpoint import Viewpoint

NARROWEST_M = 30


class Clip(NamedTuple):
    start: float
    end: float
    camera: Viewpoint
    area: Area

    @classmethod
    def of(cls, layout: Layout, start: float, end: float, around: str | None = None) -> Self:
        """The whole level, seen as the window first sees it, or from over a junction."""
        if around is None:
            middle = watched_place(layout)
        else:
            places = {each.name: each.at for each in layout.junctions}
            check_choice("junction", around, places)
            middle = places[around]
        return cls(start, end, starting_viewpoint("aerial", layout, around), Area(*middle))

    @property
    def seconds(self) -> float:
        return round(self.end - self.start, 9)

    def within(self, radius_m: float) -> Self:
        if not radius_m >= NARROWEST_M:
            raise ShareError(f"--within takes {NARROWEST_M} metres or more, not {radius_m:g}")
        return self._replace(area=replace(self.area, radius_m=radius_m))

    def agents_in(self, now: Snapshot) -> int:
        return int(self.area.holds(now.x, now.y).sum())
