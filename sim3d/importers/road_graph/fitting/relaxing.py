"""Eases bends, fans out sharp forks and pushes roads apart, moving each as little as will do.

Each rule nudges the points that break it, over and over, until few do.
"""

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.fitting.mesh import Mesh, Pairs
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import Indices
from sim3d.importers.road_graph.graph.parts import Edge, Node
from sim3d.importers.road_graph.tidying.flyovers import find_flyovers

PHASES = 4  # neighbours are found afresh for each
SWEEPS = 90
MOMENTUM = 0.8
LONGEST_NUDGE_M = 0.4
SLACK_M = 7.0
SPARE_RADIUS = 1.25
STRAIGHT_M = 20.0  # for so far from a junction, a road bends only gently
STRAIGHT_RADIUS_M = 90.0
NEARBY_M = 80.0
SETTLED_M = 0.003
MOVED_M = 0.05


def relax(graph: Graph, around: list[Points] | None = None) -> None:
    """Everywhere, or only near some points, so that the rest stays exactly as it is."""
    spots = shapely.multipoints(np.reshape(around or [], (-1, 2)))
    for _ in range(PHASES):
        edges = list(graph.edges)
        if around is not None:
            near = shapely.dwithin(spots, [edge.shape for edge in edges], NEARBY_M + 50)
            edges = [edge for edge, is_near in zip(edges, near, strict=True) if is_near]
        if not edges:
            return
        mesh = Mesh(edges)
        ease = 1 / mesh.per_point(
            [2 + 2 * max(end.edge.importance for end in node.ends) for node in mesh.nodes],
            [(1 + edge.importance) * max(sum(edge.lanes) / 2, 0.75) for edge in edges],
        )
        if around is not None:
            ease *= shapely.dwithin(spots, shapely.points(mesh.points), NEARBY_M)
        pairs, _ = mesh.neighbours(find_flyovers(edges), SLACK_M)
        if not _write_back(graph, mesh, _settle(mesh, pairs, ease)):
            return


def _settle(mesh: Mesh, pairs: Pairs, ease: Points) -> Points:
    """Points are complex numbers here, which keeps the sums short."""
    points, count = mesh.points @ (1, 1j), len(mesh.points)
    bends = np.hstack([[chain[:-2], chain[1:-1], chain[2:]] for chain in mesh.chains])
    offsets = np.hstack([_offsets(*each) for each in zip(mesh.edges, mesh.chains, strict=True)])
    can_move = ease[bends].any(axis=0)
    bends, offsets = bends[:, can_move], offsets[:, can_move]
    pairs = pairs.where(ease[pairs.first] + ease[pairs.second] > 0)
    radii_m = _least_radii(mesh)[bends[1]]
    shares = ease[bends] * [[-0.5], [1], [-0.5]] / ((0.25, 1, 0.25) @ ease[bends])
    both = np.array(pairs[:2])
    split = ease[both] * [[1], [-1]] / ease[both].sum(axis=0)
    targets, speed = np.r_[bends.ravel(), both.ravel()], np.zeros(count, complex)
    for _ in range(SWEEPS):
        before, here, after = points[bends] + offsets
        chord = after - before
        tangent = chord / np.maximum(np.abs(chord), 1e-9)
        offset = ((before + after) / 2 - here) / np.where(tangent, tangent, 1)
        allowed_m = np.abs(here - before) * np.abs(after - here) / (2 * radii_m)
        excess = offset.imag - np.clip(offset.imag, -allowed_m, allowed_m)
        uneven = offset.real - np.clip(offset.real, -0.5, 0.5)
        gap = points[pairs.first] - points[pairs.second]
        apart_m = np.maximum(np.abs(gap), 1e-6)
        push = gap / apart_m * np.clip(pairs.apart_m - apart_m, 0, 2)
        nudges = np.r_[
            (shares * 0.45 * (uneven + 1j * excess) * tangent).ravel(),
            (split * 0.06 * push).ravel(),
        ]
        nudge = np.bincount(targets, nudges.real, count) + 1j * np.bincount(
            targets, nudges.imag, count
        )
        is_urged_on = (speed * nudge.conj()).real > 0  # a point that is not would overshoot
        speed = MOMENTUM * speed * is_urged_on + nudge
        sizes = np.abs(speed)
        if sizes.max() < SETTLED_M:
            break
        speed *= LONGEST_NUDGE_M / np.maximum(sizes, LONGEST_NUDGE_M)
        points += speed
    return np.c_[points.real, points.imag]


def _offsets(edge: Edge, chain: Indices) -> Points:
    """From the points of each bend to the road. Only its two ends can lie off their nodes."""
    found = np.zeros((3, len(chain) - 2), complex)
    found[0, 0], found[2, -1] = (complex(*end.offset) for end in edge.ends)
    return found


def _least_radii(mesh: Mesh) -> Points:
    usual = [SPARE_RADIUS * edge.radii_m[1] for edge in mesh.edges]
    straight_m = np.array([_straight_m(node) for node in mesh.nodes])
    is_near = (mesh.to_ends_m < straight_m[mesh.ends[mesh.owner]]).any(axis=1)
    return np.where(is_near, STRAIGHT_RADIUS_M, mesh.per_point([0.0] * len(mesh.nodes), usual))


def _straight_m(node: Node) -> float:
    return 0.0 if node.is_gate else (STRAIGHT_M + node.ring_m) * (1 + node.is_straightened)


def _write_back(graph: Graph, mesh: Mesh, points: Points) -> bool:
    """Says whether anything moved."""
    has_moved = np.hypot(*(points - mesh.points).T) > MOVED_M
    for node, index in mesh.index.items():
        if has_moved[index]:
            node.at = points[index].copy()
    for edge, line, chain in zip(mesh.edges, mesh.lines, mesh.chains, strict=True):
        if has_moved[chain].any() or len(line) != len(edge.line):
            line = np.c_[points[chain], line[:, 2:]]
            line[[0, -1], :2] = [end.at for end in edge.ends]
            graph.redraw(edge, line)
    return bool(has_moved.any())
