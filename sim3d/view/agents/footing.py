"""How far above the road's own height feet and wheels are. The simulation knows no kerbs."""

import numpy as np
import shapely

from sim3d.network.roads.calming import RAMP_M, RISE_M
from sim3d.scenery import Scenery
from sim3d.scenery.crossings import crossings_of
from sim3d.view.render.instances import Rows
from sim3d.view.render.mesh import Floats
from sim3d.view.world.ground import KERB_HEIGHT_M
from sim3d.view.world.markings.surfaces import SHARED_RAMP_M

SAME_LEVEL_M = 2.0


class Tables:
    """Raised stretches of road, each with a ramp at both ends."""

    def __init__(self, middles: list[Floats], half_widths_m: list[float], ramp_m: float) -> None:
        """Each middle runs along its road from the foot of one ramp to that of the other."""
        self._lines = np.array([shapely.LineString(each) for each in middles], object)
        areas = shapely.buffer(self._lines, np.array(half_widths_m), cap_style="flat")
        self._areas, self._ramp_m = shapely.STRtree(areas), ramp_m

    def __len__(self) -> int:
        return len(self._lines)

    def shares(self, places: Floats) -> Floats:
        """Of the full height, at each place."""
        points, shares = np.asarray(shapely.points(places[:, :2])), np.zeros(len(places))
        point, table = self._areas.query(points, "intersects")
        if len(point):
            lines = self._lines[table]
            along_m = shapely.line_locate_point(lines, points[point])
            feet = shapely.line_interpolate_point(lines, along_m)
            is_on = np.abs(shapely.get_z(feet) - places[point, 2]) < SAME_LEVEL_M
            within_m = np.minimum(along_m, shapely.length(lines) - along_m)
            shares[point[is_on]] = np.minimum(within_m[is_on] / self._ramp_m, 1)
        return shares


class Footing:
    def __init__(self, scenery: Scenery) -> None:
        roadways = [scenery.roadway, scenery.other_roadway]
        if scenery.traffic_islands:
            islands = shapely.union_all([each.outline for each in scenery.traffic_islands])
            roadways = [each - islands for each in roadways]
        self._roadways = roadways
        shapely.prepare(self._roadways)
        shared = [street for street in scenery.layout.streets if street.is_shared]
        self._shared = Tables(
            [np.c_[street.centre, street.heights] for street in shared],
            [street.half_width_m + 0.3 for street in shared],
            SHARED_RAMP_M,
        )
        raised = [each for each in crossings_of(scenery.layout) if each.is_raised]
        self._raised = Tables(
            [each.along_road(each.width_m / 2 + RAMP_M) for each in raised],
            [each.span_m / 2 + 0.3 for each in raised],
            RAMP_M,
        )

    def under_feet(self, rows: Rows) -> Floats:
        """Over a short step, so that nobody jumps at a kerb."""
        places = rows["place"]
        feet = places[:, :2] + rows["facing"] * np.array([-0.1, 0.1])[:, None, None]
        level, other = self._roadways
        on_road = shapely.contains_xy(level, feet[..., 0], feet[..., 1])
        if (is_off_level := np.abs(places[:, 2]) >= 0.01).any():
            on_road[:, is_off_level] = shapely.contains_xy(other, *feet[:, is_off_level].T).T
        road_m = self.under_wheels(places)
        if len(self._raised):
            road_m = np.maximum(road_m, RISE_M * self._raised.shares(places))
        return KERB_HEIGHT_M + on_road.mean(axis=0) * (road_m - KERB_HEIGHT_M)

    def under_wheels(self, places: Floats) -> Floats:
        """A shared street is as high as its sidewalks. Humps are in the snapshot already."""
        if not len(self._shared):
            return np.zeros(len(places))
        return KERB_HEIGHT_M * self._shared.shares(places)
