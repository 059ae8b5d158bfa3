"""Measures how much of the map's footways and cycleways the built level holds."""

import numpy as np
import shapely
from numpy.typing import NDArray

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.walking.tags import is_public_footway
from sim3d.importers.osm.walking.ways import Segment, Ways
from sim3d.importers.road_graph.walking.streets import STEP_M, Bands, Streets, are_within
from sim3d.level import Level
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg
from sim3d.network.tables.rows import Walkway
from sim3d.network.tables.runs import rows_of_runs
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.network.walkways.footpaths import Footways

KEPT_WITHIN_M = 5.0


def kept_line(ways: Ways, level: Level, streets: Streets, footways: Footways) -> str:
    public = [each for each in ways.segments if is_public_footway(each.tags)]
    if not public:
        return "The map has no public footways or cycleways."
    points, owners, lengths_m = _samples(public)
    is_cycleway = np.array([each.tags["highway"] == "cycleway" for each in public])[owners]
    is_kept = _are_kept(streets.site.placed(points), is_cycleway, level, streets, footways)
    unread_m = sum(each.length_m for each in ways.beyond_limit if is_public_footway(each.tags))
    total_km = (lengths_m.sum() + unread_m) / 1000
    percent = np.floor(lengths_m[is_kept].sum() / total_km + 1e-6) / 10
    return f"Kept {percent:g}% of the public footways and cycleways ({total_km:.1f} km)."


def _samples(segments: list[Segment]) -> tuple[Points, NDArray[np.intp], Points]:
    """The middle of each metre or less, its segment and its length."""
    ends, lengths_m = np.array([each.ends for each in segments]), [s.length_m for s in segments]
    counts = np.ceil(np.divide(lengths_m, STEP_M)).astype(int)
    owners, places = rows_of_runs(np.zeros_like(counts), counts)
    shares = ((places + 0.5) / counts[owners])[:, None]
    points = ends[owners, 0] * (1 - shares) + ends[owners, 1] * shares
    return points, owners, (lengths_m / counts)[owners]


def _are_kept(
    points: Points,
    is_cycleway: NDArray[np.bool_],
    level: Level,
    streets: Streets,
    footways: Footways,
) -> NDArray[np.bool_]:
    paths = [walk for walk in footways.walks if walk.sort == Walkway.FOOTPATH]
    crosswalks = [walk.ends for junction in streets.junctions for walk in junction.crosswalks]
    shared = [leg for leg in streets.legs[::2] if level.roads[leg.road].shared]
    bands = (
        streets.sidewalks,
        Bands([each.line for each in paths], [each.width_m for each in paths]),
        Bands(list(map(shapely.LineString, crosswalks)), CROSSWALK_WIDTH_M),
        Bands([_line(leg, 0.0) for leg in shared], [2 * leg.half_width_m for leg in shared]),
        Bands(shapely.boundary(footways.squares), 0.0),
    )
    is_near = np.any([each.gaps_m(points) <= KEPT_WITHIN_M for each in bands], axis=0)
    is_near |= is_cycleway & (_cycle_lanes(streets.legs).gaps_m(points) <= KEPT_WITHIN_M)
    return is_near | are_within(shapely.STRtree(footways.squares), points)


def _cycle_lanes(legs: list[Leg]) -> Bands:
    lanes = [
        (leg, band) for leg in legs[::2] for band in leg.section.bands if band.kinds == 1 << BICYCLE
    ]
    return Bands([_line(leg, band.left_m) for leg, band in lanes], [b.width_m for _, b in lanes])


def _line(leg: Leg, left_m: float) -> shapely.LineString:
    return shapely.LineString(leg.parallel(left_m, 0.0, leg.length_m))
