"""Cracks, patches and potholes. Each shows below some quality, so a road ages smoothly."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.view.render.instances import Floats32
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Floats, Mesh, faces, join
from sim3d.view.render.nodes import Order, attach
from sim3d.view.render.solids import circle
from sim3d.view.world.districts import Districts, divide
from sim3d.view.world.ground import ASPHALT, Layer
from sim3d.view.world.markings.paint import LIFT_M, Track

PIECE_M, RANGE_M = 40.0, 600.0
LOOKS_NEW_ABOVE = 0.97
MARGIN_M = 1.6  # marks keep their middles this far from the kerbs and the street's ends
HOLE = ((1.0, 1.3), (0.78, 0.4))  # a pale rim round a dark middle: sizes and tones


class Piece(NamedTuple):
    street: int
    track: Track
    half_width_m: float
    span_m: tuple[float, float]


class Wear:
    def __init__(self, parent: NodePath, layout: Layout, kit: Kit) -> None:
        self.node = parent.attach_new_node("wear")
        self.node.set_bin("fixed", Order.GROUND + Layer.WEAR)
        self.node.set_depth_write(False)
        kit.shade(self.node, "solid", "WEAR")
        self.qualities = Floats32(self.node, "values", in_fours=False)
        pieces = []
        for index, street in enumerate(layout.streets):
            track = Track(street.centre, street.heights, 1)
            if track.length_m > 3 * MARGIN_M:
                count = int(track.length_m / PIECE_M) + 1
                cuts_m = np.linspace(MARGIN_M, track.length_m - MARGIN_M, count + 1).tolist()
                spans = pairwise(cuts_m)
                pieces += [Piece(index, track, street.half_width_m, span) for span in spans]
        self.districts = Districts(
            divide(pieces, lambda p: p.track.place(np.mean(p.span_m), 0)[:2], self._add, RANGE_M)
        )

    def _add(self, pieces: list[Piece]) -> NodePath:
        return attach(self.node, join(map(_marks, pieces)), "wear")


def _marks(piece: Piece) -> Mesh:
    (start_m, end_m), reach_m = piece.span_m, max(piece.half_width_m - 1.2, 0.1)
    random = np.random.default_rng([piece.street, int(start_m)])
    area_m2 = (end_m - start_m) * 2 * piece.half_width_m

    def lay(shapes: Floats, tones: Floats, below: Floats) -> Mesh:
        """`shapes` holds the faces of each mark."""
        count, parts, sides, _ = shapes.shape
        corners = piece.track.lay(shapes.reshape(-1, sides, 2))
        corners[..., 2] += 1.5 * LIFT_M * (corners[..., 2] != 0)
        details = np.zeros((count * parts, 1, 4))
        details[:, 0, 0], details[:, 0, 1] = piece.street, below.repeat(parts)
        return faces(corners, np.outer(tones.repeat(parts), ASPHALT), details)

    def scattered(each_m2: float, best: float) -> tuple[Floats, Floats]:
        count = int(area_m2 / each_m2) + 1
        marks = random.uniform((start_m, -reach_m, 0), (end_m, reach_m, best), (count, 3))
        return marks[:, None, None, :2], marks[:, 2]

    spots, below = scattered(22, 0.85)
    squares = circle(1.41, 4) * random.uniform((0.5, 0.35), (1.5, 0.95), (len(spots), 1, 1, 2))
    patches = lay(spots + squares, random.choice([0.78, 0.86, 1.14, 1.22], len(spots)), below)
    spots, below = scattered(5, LOOKS_NEW_ABOVE)
    cracks = lay(spots + _cracks(len(spots), random), np.full(len(spots), 0.55), below)
    spots, below = scattered(24, 0.55)
    rims = circle(1.0, 7) * random.uniform(0.3, 0.6, (len(spots), 1, 1, 2))
    holes = [lay(spots + rims * size, np.full(len(spots), tone), below) for size, tone in HOLE]
    return join([patches, cracks, *holes])


def _cracks(count: int, random: np.random.Generator) -> Floats:
    """Five quads each, zigzagging about the origin and tapering to both ends."""
    angle = random.uniform(0, np.pi, (count, 1))
    along = np.linspace(-1, 1, 6) * random.uniform(0.5, 1.1, (count, 1))
    aside, half_m = random.uniform(-0.14, 0.14, (count, 6)), np.array([1, 3, 4, 4, 3, 1]) * 0.011

    def edge(left: Floats) -> Floats:
        cos, sin = np.cos(angle), np.sin(angle)
        return np.stack([along * cos - left * sin, along * sin + left * cos], axis=-1)

    right, left = edge(aside - half_m), edge(aside + half_m)
    return np.stack([right[:, :-1], right[:, 1:], left[:, 1:], left[:, :-1]], axis=2)
