"""How far from the roads each part of the land is read."""

import shapely
from shapely import LineString

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.survey import Survey

NEAR_M = 300.0
FAR_M = 1500.0


class Region:
    def __init__(self, survey: Survey, roads: list[LineString]) -> None:
        self.roads = shapely.STRtree(roads)
        self.hull = shapely.MultiPoint(shapely.get_coordinates(roads)).convex_hull
        near = self.hull.buffer(NEAR_M, quad_segs=2)
        self.near = near.intersection(survey.crop) if survey.crop else near
        # A river that stopped at the crop would be a pond, so water is read this far.
        self.far = self.hull.buffer(FAR_M, quad_segs=2)
        self.land = self.near if survey.crop else self.far
        shapely.prepare([self.near, self.far, self.land])

    def holds(self, points: Points) -> list[bool]:
        return list(shapely.contains_xy(self.near, points[:, 0], points[:, 1]).tolist())
