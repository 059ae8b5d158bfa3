"""The map's benches, where they can stand beside a walk and in nobody's way."""

import numpy as np
import shapely
from shapely import Point

from sim3d.importers.osm.source.survey import MAX_REACH_M, Survey
from sim3d.importers.osm.walking.tags import admits_people
from sim3d.level.footways import MAX_BENCHES
from sim3d.network.walkways.benches import Benches, pose_of
from sim3d.network.walkways.fitting import written
from sim3d.network.walkways.footpaths import BENCH_M, Footways
from sim3d.network.walkways.joins import Walks
from sim3d.network.walkways.site import Site

OFF_WALKS_M, OFF_ROADS_M = 0.3, 1.5  # from its middle


def read_benches(survey: Survey, site: Site, footways: Footways) -> list[tuple[float, float]]:
    """They are added to `footways` too, as the compiler will add them."""
    tagged = sorted(survey.file.node_tags.items())
    nodes = [key for key, tags in tagged if tags.get("amenity") == "bench" and admits_people(tags)]
    points = survey.points_of(nodes[:MAX_BENCHES])
    points = points[np.hypot(*points.T) < MAX_REACH_M]
    if survey.crop:
        points = points[shapely.contains_xy(survey.crop, *points.T)]
    benches, walks = Benches(site, footways), Walks(footways.walks)
    found, taken = [], list[Point]()
    for at in written(site, site.placed(points)):
        if isinstance(place := benches.place_for(Point(site.placed(at))), str):
            continue
        middle = Point(pose_of(place.walk.line, place.bench).at)
        is_clear = not (
            walks.near(middle, OFF_WALKS_M)
            or site.road_under(middle.buffer(OFF_ROADS_M, 2))
            or len(site.walls.query(middle, "within"))
            or shapely.dwithin(middle, taken, BENCH_M).any()
        )
        if is_clear:
            benches.take(place)
            found.append(at)
            taken.append(middle)
    return found
