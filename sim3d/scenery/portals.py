"""At each gate the road runs into a tunnel, so that nobody is seen to appear or vanish.

The tunnel is in a wooded hill where there is room for one, and else under a planted roof.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Layout, Sidewalk, Street
from sim3d.scenery.lines import depths_m, sidewalk_reach_m
from sim3d.scenery.parts import Portal, Prop
from sim3d.scenery.pavement import KERB_M, LEDGE_M, WALL_M
from sim3d.scenery.planting import plant

COVERED_M = 15.0  # of the road, so that a bus is inside when its nose is at the gate
ROOF_M, LOWEST_ROOF_M = 5.6, 1.4  # over the road; and over the ground, above a cutting
SIDE_M = 0.6
# A hill's sections: how far behind the mouth, how much higher and wider than the roof, and how
# far its slopes run for each metre that they fall.
HILL = np.array([(0, 0, 0, 1.4), (7, 3, 1, 1.9), (19, 7, 3, 2.0), (36, 9, 5, 2.0), (55, 5, 3, 2.2)])
HILL_ENDS_M, HILL_SIZES = 78.0, (1.0, 0.5)
M2_FOR_A_TREE = 75.0


def has_country(layout: Layout) -> bool:
    """Whether houses, fields and hills are invented round the town."""
    return layout.ground == "grass" and not layout.buildings


def covered_m(street: Street) -> float:
    """How much of a street lies in the tunnel at its gate."""
    return min(COVERED_M, polyline.length(street.centre) / 3)


def plan_portals(layout: Layout, open_ground: BaseGeometry) -> list[Portal]:
    """None where another road passes over or under the gate."""
    roadways = shapely.STRtree(layout.roadways)
    others = shapely.STRtree([open_ground, *(Polygon(each.outline) for each in layout.buildings)])
    clear_m, portals = sidewalk_reach_m(layout) + 2, []
    for index, street in _from_gates(layout):
        *hills, gallery = _designs(street, _half_width_m(street, layout))
        onward = LineString(polyline.cut(street.centre, covered_m(street) + 1, math.inf))
        if set(roadways.query(gallery.footprint, "intersects").tolist()) - {index}:
            continue
        fitting = (
            hill
            for hill in hills
            if has_country(layout)  # on a real map, a hill would be a lie
            and set(roadways.query(hill.footprint, "dwithin", distance=clear_m).tolist()) <= {index}
            and not len(others.query(hill.footprint, "dwithin", distance=1.0))
            and not hill.footprint.intersects(onward)
        )
        portals.append(next(fitting, gallery))
    return portals


def with_end_kerbs(layout: Layout) -> Layout:
    """Across the road at each gate. Off the level, a wall then closes it."""
    kerbs = []
    for _, street in _from_gates(layout):
        gate, z = polyline.pose_at(street.centre, 0.0), street.heights[0]
        half_m = street.half_width_m + WALL_M + (LEDGE_M if z < 0 else KERB_M)
        line = np.array([gate.beside(-half_m).at, gate.beside(half_m).at])
        kerbs.append(Sidewalk(line, np.full(2, z), KERB_M, 0.0))
    return replace(layout, bare_kerbs=(*layout.bare_kerbs, *kerbs))


def plant_hill(portal: Portal, random: Generator) -> list[Prop]:
    """Back from the mouth, and not on a bare roof."""
    if not portal.is_hill:
        return []
    slopes = portal.slopes
    areas_m2 = shapely.area(shapely.polygons(slopes[..., :2]))
    count = int(areas_m2.sum() / M2_FOR_A_TREE)
    corners = slopes[random.choice(len(slopes), count, p=areas_m2 / areas_m2.sum())]
    spots = (corners * random.dirichlet((2, 2, 2), count)[..., None]).sum(axis=1)
    spots = spots[(spots[:, :2] - portal.mouth.at) @ portal.mouth.direction > 4]
    trees = plant(spots[:, :2], {"tree": 0.4, "conifer": 0.45, "bush": 0.15}, random)
    return [tree._replace(z=z - 0.4) for tree, z in zip(trees, spots[:, 2].tolist(), strict=True)]


def _from_gates(layout: Layout) -> Iterator[tuple[int, Street]]:
    """Each street that has a gate, with its index, and with its centre line running from there."""
    for index, street in enumerate(layout.streets):
        for end, way in zip(street.ends, (1, -1), strict=True):
            if end is None:
                line, heights = street.centre[::way], street.heights[::way]
                yield index, replace(street, centre=line, heights=heights)


def _half_width_m(street: Street, layout: Layout) -> float:
    """To the back of the wider sidewalk."""
    reach_m = LEDGE_M
    for each in layout.sidewalks:
        for end in (each.kerb[:1], each.kerb[-1:]):
            if math.dist(end[0], street.centre[0]) < street.half_width_m + 0.3:
                reach_m = max(reach_m, depths_m(each, end)[1][0])
    return street.half_width_m + reach_m - 0.05  # just inside the wall of any cutting


def _designs(street: Street, half_width_m: float) -> Iterator[Portal]:
    """From the largest hill down to a bare roof."""
    inside_m, stations = covered_m(street), polyline.stations(street.centre)
    mouth = polyline.pose_at(street.centre, inside_m).reversed()
    z = float(np.interp(inside_m, stations, street.heights))
    roof_m = max(max(z, street.heights[0]) + ROOF_M, LOWEST_ROOF_M)
    gate = polyline.pose_at(street.centre, 0.0)
    corners = np.array([gate.beside(side * half_width_m).at for side in (-1, 1)]) - mouth.at
    behind_m, aside_m = np.abs(corners @ _axes(mouth).T).max(axis=0) + SIDE_M
    aside_m = max(aside_m, half_width_m + SIDE_M)
    for size in HILL_SIZES:
        shape = HILL * (size, size, size, 0.5 + size / 2)
        rows = [_section(u, roof_m, up, aside_m + out, run) for u, up, out, run in shape]
        rows.append(_section(HILL_ENDS_M * size, 0.0, 0.0, aside_m + 8 * size, 0.0))
        yield Portal(mouth, z, half_width_m, inside_m, _placed(_roughened(rows), mouth), True)
    heights = (0.0, roof_m), (behind_m, roof_m), (behind_m, 0.0)
    rows = [_section(u, height_m, 0.0, aside_m, 0.0) for u, height_m in heights]
    yield Portal(mouth, z, half_width_m, inside_m, _placed(np.array(rows), mouth), False)


def _section(behind_m: float, roof_m: float, higher_m: float, half_m: float, run: float) -> Points:
    """From its right toe to its left: rows of behind the mouth, to the left, and up."""
    edge_m = roof_m + 0.7 * higher_m
    left = [(half_m, edge_m), (half_m + 0.4 * run * edge_m, 0.62 * edge_m)]
    left.append((half_m + run * edge_m, 0.0))
    points = [*((-y, z) for y, z in left[::-1]), (0.0, roof_m + higher_m), *left]
    return np.insert(np.array(points), 0, behind_m, axis=1)


def _roughened(rows: list[Points]) -> Points:
    """All but the front, which the wall at the mouth must fit."""
    sections = np.array(rows)
    waves = np.sin(1.7 * sections[1:, :, :1] + 2.3 * sections[1:, :, 1:2] + (0, 2, 4))
    sections[1:] += waves * (1.2, 1.0, 0.0)
    sections[1:, :, 2] *= 1 + 0.05 * (1 + waves[..., 2])
    return sections


def _axes(mouth: Pose) -> Points:
    return np.array([mouth.direction, polyline.left_of(mouth.direction)])


def _placed(sections: Points, mouth: Pose) -> Points:
    sections[..., :2] = mouth.at + sections[..., :2] @ _axes(mouth)
    return sections
