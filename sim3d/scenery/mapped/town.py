"""The level's own buildings, with an archway wherever a footpath runs into one."""

import math

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.lines import sidewalk_reach_m
from sim3d.scenery.parts import STOREY_M, Building, Prop, Scenery

FRONT_WITHIN_M = 3.5  # of the sidewalk or a square; a wall further back has no shop
LARGEST_HOUSE_M2, TALLEST_HOUSE_M = 260.0, 10.0
ARCH_WIDTH_M, ARCH_HEIGHT_M = 2.6, 3.2  # of the model


def build_mapped_town(scenery: Scenery, layout: Layout, random: Generator) -> None:
    squares = [each.area for each in layout.land_areas if each.cover == "square"]
    streets = shapely.STRtree([*layout.roadways, *layout.squares, *squares])
    shapely.prepare(streets.geometries)
    reach_m = sidewalk_reach_m(layout) + FRONT_WITHIN_M
    for each in layout.buildings:
        middles = np.asarray(shapely.points((each.outline + np.roll(each.outline, -1, axis=0)) / 2))
        fronts = np.zeros(len(middles), bool)
        fronts[streets.query(middles, "dwithin", distance=reach_m)[0]] = True
        is_small = shapely.Polygon(each.outline).area < LARGEST_HOUSE_M2
        is_house = is_small and each.height_m < TALLEST_HOUSE_M
        scenery.buildings.append(
            Building(
                each.outline,
                tuple(fronts.tolist()),
                storeys=max(1, int(each.height_m / STOREY_M + 0.3)),
                kind=each.use if each.use != "mixed" else "house" if is_house else "town",
                variety=int(random.integers(2**30)),
                given_height_m=each.height_m,
                holes=each.holes,
            )
        )
    scenery.props += _archways(scenery.buildings, layout)


def _archways(buildings: list[Building], layout: Layout) -> list[Prop]:
    if not layout.footpaths:
        return []
    rings = [(ring, each) for each in buildings for ring in (each.outline, *each.holes)]
    ends = np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)], 1) for ring, _ in rings])
    heights_m = np.repeat([each.height_m for _, each in rings], [len(ring) for ring, _ in rings])
    walls = shapely.STRtree(np.asarray(shapely.linestrings(ends)))
    paths = np.array([LineString(each.centre) for each in layout.footpaths], object)
    arches = []
    for path, wall in walls.query(paths, "crosses").T.tolist():
        line, (east, north) = walls.geometries[wall], ends[wall, 1] - ends[wall, 0]
        width_m = min(max(layout.footpaths[path].width_m, ARCH_WIDTH_M), line.length)
        scale = min(width_m / ARCH_WIDTH_M, (heights_m[wall] - 0.7) / ARCH_HEIGHT_M, 1.2)
        half_m, outward = scale * ARCH_WIDTH_M / 2, math.atan2(-east, north)
        for point in map(shapely.Point, shapely.get_coordinates(line & paths[path])):
            at = line.interpolate(np.clip(line.project(point), half_m, line.length - half_m))
            arches += [Prop("archway", at.x, at.y, outward, scale)] * bool(scale > 0.55)
    return arches
