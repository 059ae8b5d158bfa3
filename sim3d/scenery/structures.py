"""What holds up a raised road or holds back the ground from a sunken one.

A road is a deck on piers over another road or water, or if very high, and else lies on fill.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout
from sim3d.scenery.edges import bank_quads, build_edges
from sim3d.scenery.lines import LEVEL_M, sidewalk_reach_m
from sim3d.scenery.parts import Edge, Flags, Pier, Slab
from sim3d.scenery.pavement import Pavement, Shapes, plans

HIGHEST_FILL_M = 7.5
SIDE_SPAN_M = 8.0  # a deck reaches this far beyond what it passes over
OPEN_BELOW_M = 0.4  # the ground is cut away for pavement lower than this
PIER_RADIUS_M, PIER_CLEARANCE_M = 0.5, 0.8
SPAN_M, SHORTEST_SPAN_M, COLUMN_SPACING_M = 15.0, 5.0, 6.0


@dataclass(frozen=True)
class Structures:
    slabs: list[Slab]
    edges: list[Edge]
    piers: list[Pier]
    roadway: BaseGeometry  # the asphalt that is off the ground's level, in plan
    footprint: BaseGeometry  # that, with its sidewalks, walls and banks
    openings: BaseGeometry  # where there is no ground, so that a road below it shows


def build_structures(layout: Layout, pavement: Pavement, water: BaseGeometry) -> Structures:
    count = len(pavement.tiles)
    shapes, heights = pavement.shapes[:count], pavement.heights[:count]
    is_off = np.abs(pavement.heights) > LEVEL_M / 2
    beneath_m = pavement.below(shapes, heights, sidewalk_reach_m(layout) + SIDE_SPAN_M)
    is_deck = np.isfinite(beneath_m) | (heights > HIGHEST_FILL_M)
    is_deck |= is_off[:count] & (heights > 0) & shapely.intersects(water, shapes)
    edges = build_edges(layout, pavement, is_deck)
    banks = [plans(bank_quads(edge)) for edge in edges]
    built = np.flatnonzero(is_off[:count] | is_deck)
    return Structures(
        slabs=[Slab(pavement.tiles[index], bool(is_deck[index])) for index in built],
        edges=edges,
        piers=_piers(pavement, is_deck),
        roadway=_merged(shapes[is_off[:count]]),
        footprint=_merged(np.concatenate([pavement.shapes[is_off], *banks])),
        openings=_merged(pavement.shapes[is_off & (pavement.heights < OPEN_BELOW_M)]),
    )


def _merged(shapes: Shapes) -> BaseGeometry:
    """Their union, without the hairline cracks between them."""
    whole = shapely.union_all(shapes[shapely.area(shapes) > 0]).buffer(0.1, join_style="mitre")
    return whole.buffer(-0.1, join_style="mitre").simplify(0.02)


def _piers(pavement: Pavement, is_deck: Flags) -> list[Pier]:
    """Rows of columns: first as near as they can stand to what is crossed, then a span apart."""
    heights = pavement.heights[: len(is_deck)]
    decks = np.flatnonzero(is_deck & (heights > 2)).tolist()
    rows = [row for index in decks for row in _rows(pavement, index)]
    rows = [row for row in rows if not _is_over_pavement(pavement, row, PIER_CLEARANCE_M)]
    rows.sort(key=lambda row: not _is_over_pavement(pavement, row, PIER_CLEARANCE_M + 2.2))
    fill = shapely.STRtree(pavement.shapes[: len(is_deck)][~is_deck & (heights > 2)])
    piers: list[Pier] = []
    middles = np.zeros((0, 3))
    for row in rows:
        middle = row.mean(axis=0)
        if np.linalg.norm(middles - middle, axis=1).min(initial=np.inf) < SPAN_M:
            continue
        if not len(fill.query(shapely.Point(middle[:2]), "dwithin", distance=SHORTEST_SPAN_M)):
            middles = np.vstack([middles, middle])
            piers += [Pier(*column) for column in row.tolist()]
    return piers


def _rows(pavement: Pavement, index: int) -> list[Points]:
    """Where columns could stand under a tile: a row across a street, or singly under a junction."""
    tile = pavement.tiles[index]
    if index < pavement.street_tiles:
        right, left = tile[:2].mean(axis=0), tile[2:].mean(axis=0)
        count = int(np.ceil(polyline.length(np.array([right, left])[:, :2]) / COLUMN_SPACING_M))
        return [right + np.outer((np.arange(count) + 0.5) / count, left - right)]
    inner = pavement.shapes[index].buffer(-2.0)
    x, y = np.meshgrid(*map(np.arange, tile[:, :2].min(0), tile[:, :2].max(0), (2.0, 2.0)))
    inside = shapely.contains_xy(inner, x, y)
    return [np.array([(*at, tile[0, 2])]) for at in zip(x[inside], y[inside], strict=True)]


def _is_over_pavement(pavement: Pavement, columns: Points, clearance_m: float) -> bool:
    points = np.asarray(shapely.points(columns[:, :2]))
    column, piece = pavement.index.query(points, "dwithin", distance=PIER_RADIUS_M + clearance_m)
    return bool((pavement.heights[piece] < columns[column, 2] - 2).any())
