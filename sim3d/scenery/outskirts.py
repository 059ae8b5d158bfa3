"""The country round the town: houses along the outer roads, then woods and fields."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Layout, Street
from sim3d.scenery.fittings.stops import door_pose
from sim3d.scenery.land import Land
from sim3d.scenery.lines import sidewalk_reach_m
from sim3d.scenery.parts import HORIZON_M, Building, Patch, Scenery
from sim3d.scenery.planting import plant, scatter

HOUSE_SPACING_M = 19.0
FRONT_GARDEN_M = 8.5  # from the kerb
USUAL_SIDEWALK_M = 3.9  # with its verge; houses stand back from a wider one
GREEN_BELT_M = 55.0
WOODS_M = 170.0
FIELD_M, HEADLAND_M, FARMLAND_M = 85.0, 1.8, 520.0
MOST_FIELDS_ACROSS = 40


def build_outskirts(scenery: Scenery, land: Land, layout: Layout, random: Generator) -> None:
    taken = land.taken
    belt = land.town.convex_hull.buffer(GREEN_BELT_M, quad_segs=3)
    scenery.patches[:0] = _fields((land.town | land.hills).buffer(30.0, quad_segs=2), taken, random)
    houses = _build_houses(scenery, layout, taken | land.hills, random)
    clear = (taken | houses).buffer(4.0, quad_segs=1)
    gardens = scatter(land.town.buffer(GREEN_BELT_M - 10, quad_segs=2) - clear, 17.0, random)
    scenery.props += plant(gardens, {"tree": 0.65, "conifer": 0.2, "bush": 0.15}, random)
    country = scatter(belt.buffer(WOODS_M, quad_segs=2) - belt - clear, 13.0, random)
    scenery.props += plant(_woods(country), {"tree": 0.35, "conifer": 0.65}, random)


def _fields(belt: BaseGeometry, taken: BaseGeometry, random: Generator) -> list[Patch]:
    """Strips of fields near the town, and plain grass from there to the horizon."""
    near = shapely.box(*belt.buffer(FARMLAND_M).bounds)
    west, south, east, north = near.bounds
    rows = _cuts(south, north, random)
    cells = []
    for low, high in pairwise(rows):
        columns = _cuts(west, east, random)
        cells += shapely.box(columns[:-1], low, columns[1:], high).tolist()
    crops = shapely.buffer(cells, -HEADLAND_M, join_style="mitre")
    kept = ~shapely.intersects(crops, belt)
    fields = shapely.difference(crops[kept], taken.buffer(7.0, quad_segs=1))
    grass = near.buffer(HORIZON_M, join_style="mitre") - taken - shapely.union_all(fields)
    return [Patch("grass", grass), *(Patch("field", field) for field in fields)]


def _cuts(low: float, high: float, random: Generator) -> Points:
    cuts = np.linspace(low, high, min(round((high - low) / FIELD_M), MOST_FIELDS_ACROSS) + 1)
    cuts[1:-1] += random.uniform(-0.3, 0.3, len(cuts) - 2) * FIELD_M
    return cuts


def _build_houses(
    scenery: Scenery, layout: Layout, taken: BaseGeometry, random: Generator
) -> BaseGeometry:
    """Add houses and their paths wherever there is room, and return the ground they cover."""
    keep_off = taken.buffer(3.5, quad_segs=1)
    shapely.prepare(keep_off)
    built: list[Polygon] = []
    paths: list[Polygon] = []
    extra_m = max(0.0, sidewalk_reach_m(layout) - USUAL_SIDEWALK_M)
    # First behind the doors, so that each gate leads to a house.
    at_doors = [door_pose(door).beside(-USUAL_SIDEWALK_M) for door in layout.doors]
    others = [pose for street in layout.streets for pose in _frontages(street, extra_m)]
    for kerb in at_doors + others:
        if shapely.contains_xy(keep_off, *kerb.beside(FRONT_GARDEN_M + 4).at):
            continue
        outline = _house_outline(kerb, random)
        house = Polygon(outline)
        if keep_off.intersects(house) or shapely.dwithin(house, np.array(built, object), 3).any():
            continue
        built.append(house)
        storeys, variety = int(random.integers(1, 3)), int(random.integers(2**30))
        fronts = (True, False, False, False)
        scenery.buildings.append(Building(outline, fronts, storeys, "house", variety))
        way_in = kerb.beside(-extra_m).at, outline[:2].mean(axis=0)
        paths.append(LineString(way_in).buffer(0.7, cap_style="flat"))
    scenery.patches.append(Patch("gravel", shapely.union_all(paths) - taken))
    return shapely.union_all(built)


def _frontages(street: Street, extra_m: float) -> Iterator[Pose]:
    """Places along both kerbs, each with the land on its left. A ramp or a bridge has none."""
    stations = polyline.stations(street.centre)
    count = round(stations[-1] / HOUSE_SPACING_M)
    for along_m in (np.arange(count) + 0.5) * stations[-1] / max(count, 1):
        if abs(np.interp(along_m, stations, street.heights)) < 0.05:
            pose = polyline.pose_at(street.centre, along_m)
            yield pose.beside(street.half_width_m + extra_m)
            yield pose.reversed().beside(street.half_width_m + extra_m)


def _house_outline(kerb: Pose, random: Generator) -> Points:
    half_width, depth, setback = random.uniform((4.3, 7.0, 0), (6.2, 8.5, 2.5))
    front = kerb.beside(FRONT_GARDEN_M + setback)
    along, back = front.direction * half_width, front.beside(depth).at
    return np.array([front.at - along, front.at + along, back + along, back - along])


def _woods(points: Points) -> Points:
    """Those points that fall in clumps."""
    x, y = points.T
    return points[np.sin(x / 37 + 2 * np.sin(y / 71)) * np.sin(y / 43 + 1) > 0.66]
