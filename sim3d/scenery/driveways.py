"""The ground of each driveway: a dropped kerb, an apron over the sidewalk, and a short drive."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Driveway, Layout
from sim3d.scenery.parts import Patch, Scenery
from sim3d.scenery.planting import PLANTED, uproot

FLARE_M = 0.8  # on each side, by which the apron is narrower than the dropped kerb
DRIVE_M = 5.0
CLEAR_M = 1.5  # of trees and lamps


def points_of(driveway: Driveway, drive: str, places: list[tuple[float, float]]) -> Points:
    """Each place is so far along the road from its middle, and so far behind the kerb."""
    cos, sin = math.cos(driveway.heading), math.sin(driveway.heading)
    outward = 1 if drive == "right" else -1
    return np.array(places) @ [(cos, sin), (outward * sin, -outward * cos)] + driveway.at


def on_the_ground(layout: Layout) -> list[Driveway]:
    """One on a bridge or a ramp has no land behind it to draw."""
    return [each for each in layout.driveways if abs(each.z) < 0.01]


def lay_drives(scenery: Scenery, layout: Layout) -> None:
    drives = []
    for each in on_the_ground(layout):
        half_m, back_m = each.width_m / 2 - FLARE_M, each.verge_m + each.sidewalk_m + DRIVE_M
        corners = [(-half_m, 0.0), (half_m, 0.0), (half_m, back_m), (-half_m, back_m)]
        drives.append(shapely.Polygon(points_of(each, layout.drive, corners)))
    if drives:
        ground = shapely.union_all(drives)
        cleared = ground.buffer(CLEAR_M, quad_segs=1)
        uproot(scenery, cleared, PLANTED)
        scenery.patches = [each for each in scenery.patches if not _is_pit_in(cleared, each)]
        scenery.patches.append(Patch("concrete", ground - scenery.roadway - scenery.sidewalks))


def _is_pit_in(cleared: BaseGeometry, patch: Patch) -> bool:
    """Of a street tree."""
    return patch.surface == "soil" and cleared.contains(patch.area.centroid)
