"""The sides of raised and sunken roads: how high their walls stand, and the banks against them."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.lines import depths_m, is_off_level, runs, strip
from sim3d.scenery.parts import Edge, Flags
from sim3d.scenery.pavement import WALL_M, Pavement, plans, reach_m

PARAPET_M = 1.05
BANK_RUN = 1.6  # metres outward for each metre of height
BANK_CLEARANCE_M = 1.0


def build_edges(layout: Layout, pavement: Pavement, tile_is_deck: Flags) -> list[Edge]:
    edges = []
    ends = np.reshape([each.kerb[[0, -1]] for each in layout.sidewalks], (-1, 2, 2))
    for sidewalk, line in pavement.kerbs:
        reaches_m = reach_m(sidewalk, line)
        strips = strip(line, 0.0, reaches_m + WALL_M)
        beneath_m = pavement.below(plans(strips), strips[..., 2].mean(axis=1), 1.0)
        outward = _outward(sidewalk, line[:, :2])
        for run in runs(is_off_level(line[:, 2]) | np.isfinite(beneath_m)):
            kerb, out = line[run], outward[run]
            wall = kerb[:, :2] + out * (reaches_m[run, None] + WALL_M)
            is_deck = tile_is_deck[_tiles_beside(pavement, kerb)]
            dead_ends = (
                run.start == 0 and _stops_at(ends, sidewalk, 0),
                run.stop == len(line) and _stops_at(ends, sidewalk, -1),
            )
            tops = _wall_tops(pavement, kerb, wall - out * WALL_M / 2)
            bank_m = _bank_heights(pavement, np.c_[wall, kerb[:, 2]], out, is_deck)
            widths = depths_m(sidewalk, kerb)[0], reaches_m[run]
            edges.append(Edge(kerb, out, *widths, is_deck, tops, bank_m, dead_ends))
    return edges


def bank_quads(edge: Edge) -> Points:
    """The slope beside each segment, from the wall down to the ground."""
    wall = edge.kerb[:, :2] + edge.outward * (edge.reach_m[:, None] + WALL_M)
    top = np.c_[wall, edge.bank_m]
    toe = np.c_[wall + edge.outward * BANK_RUN * edge.bank_m[:, None], np.zeros(len(wall))]
    return np.stack([top[:-1], top[1:], toe[1:], toe[:-1]], axis=1)


def _outward(sidewalk: Sidewalk, kerb: Points) -> Points:
    """Towards the back of the sidewalk, which a kerb extension does not bend."""
    if sidewalk.back is None:
        return polyline.left_of(polyline.directions(kerb))
    links = shapely.shortest_line(shapely.points(kerb), shapely.LineString(sidewalk.back))
    return polyline.unit(shapely.get_coordinates(links)[1::2] - kerb)


def _stops_at(ends: Points, sidewalk: Sidewalk, end: int) -> bool:
    """Whether no other sidewalk, nor the same one, carries on from an end of this one."""
    gaps_m = np.hypot(*(ends[:, -1 - end] - sidewalk.kerb[end]).T)
    return bool(sidewalk.width_m and (gaps_m > 0.3).all())


def _tiles_beside(pavement: Pavement, kerb: Points) -> list[int]:
    """For each segment, the tile of its own roadway."""
    middles = (kerb[:-1] + kerb[1:]) / 2
    points = np.asarray(shapely.points(middles[:, :2]))
    segment, piece = pavement.index.query(points, "dwithin", distance=0.5)
    segment, tile = (each[piece < len(pavement.tiles)] for each in (segment, piece))
    misfit_m = np.abs(pavement.heights[tile] - middles[segment, 2])
    misfit_m += shapely.distance(points[segment], pavement.shapes[tile])
    worst_first = np.argsort(-misfit_m)
    best = dict(zip(segment[worst_first].tolist(), tile[worst_first].tolist(), strict=True))
    return [best.get(index, 0) for index in range(len(middles))]


def _wall_tops(pavement: Pavement, kerb: Points, wall: Points) -> Points:
    """A parapet over the road or over the ground, whichever is higher, but under any bridge."""
    heights = np.stack([kerb[:-1, 2], kerb[1:, 2]], axis=1)
    middles, own_m = np.asarray(shapely.points((wall[:-1] + wall[1:]) / 2)), heights.mean(axis=1)
    # It grows out of the ground with the drop that it guards.
    tops = np.maximum(heights, 0) + np.minimum(0.16 + 2 * np.abs(heights), PARAPET_M)
    spans = np.isfinite(pavement.below(middles, own_m, 0.0))
    spans |= (own_m > -0.5) & np.isfinite(pavement.below(middles, own_m, 6.0))
    tops[spans] = heights[spans] + PARAPET_M
    return np.minimum(tops, pavement.above(middles, own_m, 0.0)[:, None] - 0.2)


def _bank_heights(pavement: Pavement, wall: Points, outward: Points, is_deck: Flags) -> Points:
    """Up to the road where there is room, and sloping away to nothing where a deck begins."""
    heights = np.maximum(wall[:, 2], 0)
    heights[:-1][is_deck] = heights[1:][is_deck] = 0
    starts = wall[:, :2] + outward * 0.1
    ends = starts + outward * (BANK_RUN * heights[:, None] + BANK_CLEARANCE_M)
    slopes = np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))
    point, piece = pavement.index.query(slopes, "intersects")
    room_m = shapely.distance(shapely.points(starts[point]), pavement.shapes[piece])
    # It may run into another embankment, but not over the road on top.
    allowed_m = np.maximum(pavement.heights[piece], 0) + (room_m - BANK_CLEARANCE_M) / BANK_RUN
    np.minimum.at(heights, point, np.maximum(allowed_m, 0))
    rise_m = polyline.stations(wall[:, :2]) / BANK_RUN
    heights = np.minimum.accumulate(heights - rise_m) + rise_m
    return np.maximum(np.minimum.accumulate((heights + rise_m)[::-1])[::-1] - rise_m, 0)
