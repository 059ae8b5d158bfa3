"""How much goes on along each street: its floor space and its shops."""

from typing import Any

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.land.buildings import STOREY_M
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.road_graph.fitting.drafting import Draft
from sim3d.network.walkways.doors import DEPTH_M

BELONGS_M = 60.0  # from a street, within which a building or a shop is on it
SHOP_M2 = 1200.0  # of other floor space, which would draw as many people
CENTRE_M2_PER_M = 120.0  # from this much for each metre of street, a place is a town centre
_VISITED = {
    *("restaurant", "cafe", "bar", "pub", "fast_food", "bank", "pharmacy", "post_office"),
    *("cinema", "theatre", "library", "school", "university", "hospital", "marketplace"),
}


class Activity:
    def __init__(self, survey: Survey, draft: Draft, buildings: list[dict[str, Any]]) -> None:
        self.edges = {road: ends[0].edge for road, ends in draft.ends.items()}
        self._walked = [road for road, edge in self.edges.items() if any(edge.sidewalks)]
        self._streets = shapely.STRtree([self.edges[road].sketch for road in self._walked])
        self._walls = [shapely.Polygon(each["outline"]) for each in buildings]
        storeys = np.array([max(each["height_m"] // STOREY_M, 1) for each in buildings])
        shops = np.asarray(shapely.points(_shops(survey)))
        floors_m2 = self._by_street(self._walls, shapely.area(self._walls) * storeys)
        floors_m2 += self._by_street(shops, np.full(len(shops), SHOP_M2))
        # Floor space, with each shop counted as some more.
        self.floors_m2 = dict.fromkeys(self.edges, 0.0) | dict(
            zip(self._walked, floors_m2.tolist(), strict=True)
        )
        self.walked_m = sum(self.edges[road].length_m for road in self._walked)

    def bustle(self, road: str | None = None) -> float:
        """From 0 in open country to 1 in a town centre: of one street, or of all."""
        floors_m2 = self.floors_m2[road] if road else sum(self.floors_m2.values())
        length_m = self.edges[road].length_m if road else max(self.walked_m, 1.0)
        return min(floors_m2 / length_m / CENTRE_M2_PER_M, 1.0)

    def count_fronts(self) -> int | None:
        """The buildings that stand at a sidewalk; None on a map with no buildings."""
        if not self._walls:
            return None
        edges = [self.edges[road] for road in self._walked]
        reaches_m = [edge.reach_m + DEPTH_M for edge in edges]
        return len(
            set(
                shapely.STRtree(self._walls).query(
                    [edge.sketch for edge in edges], "dwithin", reaches_m
                )[1]
            )
        )

    def _by_street(self, shapes: Any, amounts: Points) -> Points:
        if not (len(shapes) and self._walked):
            return np.zeros(len(self._walked))
        own, streets = self._streets.query_nearest(shapes, BELONGS_M, all_matches=False)
        return np.bincount(streets, amounts[own], len(self._walked)).astype(float)


def _shops(survey: Survey) -> Points:
    def is_visited(tags: Tags) -> bool:
        return tags.get("shop", "no") not in ("no", "vacant") or tags.get("amenity") in _VISITED

    nodes = [node for node, tags in survey.file.node_tags.items() if is_visited(tags)]
    nodes += [
        way.nodes[0] for way in survey.file.ways.values() if way.nodes and is_visited(way.tags)
    ]
    return survey.points_of(sorted(nodes))
