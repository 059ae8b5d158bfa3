"""Lays the ground and the level's areas one on another, and tells which is on top at a place."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout
from sim3d.scenery.land import Land
from sim3d.scenery.mapped.patterns import pattern_on
from sim3d.scenery.mapped.railways import beds
from sim3d.scenery.mapped.town import LARGEST_HOUSE_M2
from sim3d.scenery.parts import HORIZON_M, Patch, Scenery, Surface, polygons

PAVED_ABOVE = 0.3  # the share of a block that is built on
FORECOURT_M = 4.0
UNDERLAP_M = 6.0  # invented ground is a kerb's height above these, and no crack may show
GROUNDS: dict[str, Surface] = {"grass": "grass", "paved": "town", "dry": "dry"}
SURFACES: dict[str, Surface] = {
    "paved": "paving",
    "square": "square",
    "asphalt": "asphalt",
    "car_park": "car_park",
    "yard": "concrete",
    "gravel": "rubble",
    "sand": "sand",
    "farmland": "field",
    "vineyard": "vineyard",
    "wood": "wood",
    "scrub": "scrub",
    "grass": "turf",
    "garden": "garden",
    "pitch": "pitch",
    "platform": "platform",
    "pier": "planks",
}
ON_TOP = ("platform", "planks")  # of tracks and water


class Covers:
    """From the lowest: gardens, guessed paving, then every other area from the largest."""

    def __init__(self, land: Land, layout: Layout) -> None:
        given = [Patch("lawn", area) for area in layout.park_areas]
        given += [Patch(SURFACES[e.cover], e.area) for e in layout.land_areas if e.cover != "water"]
        given.sort(key=lambda patch: (patch.surface in ON_TOP, -patch.area.area))
        gardens = [patch for patch in given if patch.surface == "garden"]
        guessed = _paving(land, layout) if layout.buildings and layout.ground != "paved" else []
        self.patches = [*gardens, *guessed, *(each for each in given if each.surface != "garden")]
        self._index = shapely.STRtree([patch.area for patch in self.patches])
        shapely.prepare(self._index.geometries)

    def on_top(self, spots: Points) -> np.ndarray:
        """The index of a patch for each, or -1 on the bare ground."""
        spot, patch = self._index.query(np.asarray(shapely.points(spots)))
        is_in = shapely.contains_xy(self._index.geometries[patch], *spots[spot].T)
        top = np.full(len(spots), -1)
        np.maximum.at(top, spot[is_in], patch[is_in])
        return top


def lay_covers(scenery: Scenery, land: Land, covers: Covers, *, with_ground: bool) -> None:
    """Roads are painted over them, so they need to be cut only where there is no ground."""
    layout = land.layout
    voids = shapely.STRtree([*polygons(land.water), *polygons(land.cuttings)])
    patches = (
        _ground(land) if with_ground else [Patch("grass", land.outlined.buffer(UNDERLAP_M, 1))]
    )
    for patch in covers.patches:
        patches += [patch, *pattern_on(patch)]
    low = [patch for patch in patches if patch.surface not in (*ON_TOP, "platform_edge")]
    scenery.covers = [Patch(each.surface, _without(each.area, voids)) for each in low]
    scenery.covers += beds(layout)
    scenery.covers += [patch for patch in patches if patch.surface in (*ON_TOP, "platform_edge")]


def _ground(land: Land) -> list[Patch]:
    """In two parts, so that no triangle runs from the town to the horizon."""
    walls = [shapely.Polygon(each.outline) for each in land.layout.buildings]
    town = shapely.total_bounds([land.town, land.water, *walls])
    near = shapely.box(*town).buffer(50.0, join_style="mitre")
    far = near.buffer(HORIZON_M, join_style="mitre") - near
    return [Patch(GROUNDS[land.layout.ground], area) for area in (near, far)]


def _paving(land: Land, layout: Layout) -> list[Patch]:
    """A dense block is paved, and so is the ground round a large building."""
    footprints = np.array([shapely.Polygon(each.outline) for each in layout.buildings], object)
    index, paved = shapely.STRtree(footprints), []
    for plot in land.built_plots:
        built_m2 = shapely.area(footprints[index.query(plot, "intersects")]).sum()
        if built_m2 > PAVED_ABOVE * plot.area or plot.area < 6 * plot.length / 4:
            paved.append(plot)
    large = footprints[shapely.area(footprints) > LARGEST_HOUSE_M2]
    around = shapely.union_all(shapely.buffer(large, FORECOURT_M, join_style="bevel")).simplify(1.0)
    return [Patch("paving", each) for each in (*paved, *polygons(around))]


def _without(area: BaseGeometry, voids: shapely.STRtree) -> BaseGeometry:
    met = voids.geometries[voids.query(area, "intersects")]
    if not len(met):
        return area
    rest = shapely.difference(shapely.make_valid(shapely.get_parts(area)), shapely.union_all(met))
    return shapely.GeometryCollection([piece for part in rest for piece in polygons(part)])
