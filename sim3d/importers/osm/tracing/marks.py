"""Reads the signals, signs, crossings and humps on the map's nodes."""

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.furniture import facing_of, furniture_of
from sim3d.importers.osm.source.survey import Piece, Survey
from sim3d.importers.osm.source.tags import Reading
from sim3d.importers.osm.tracing.ways import arms_of
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.marks import FOR_TRAFFIC, Mark


def read_marks(survey: Survey, pieces: list[Piece], graph: Graph) -> list[Mark]:
    marks, seen, arms = [], set[int | None](), arms_of(pieces)
    firsts = np.searchsorted(graph.samples[:, 3], np.arange(len(pieces) + 1))
    for index, piece in enumerate(pieces):
        own = graph.samples[firsts[index] : firsts[index + 1], :2]
        for row, (node, at) in enumerate(zip(piece.nodes, piece.points, strict=True)):
            if node not in seen and (tags := survey.file.node_tags.get(node or 0)):
                seen.add(node)
                sample, reading = (
                    int(firsts[index] + np.hypot(*(own - at).T).argmin()),
                    Reading(tags),
                )
                kinds, unheeded = furniture_of(reading)
                heading, is_central = _heading(reading, piece, row), arms[node] > 2
                marks += [
                    Mark(kind, at, sample, heading if kind in FOR_TRAFFIC else None, is_central)
                    for kind in kinds
                ]
                graph.unheeded.update(unheeded)
    return marks


def _heading(reading: Reading, piece: Piece, row: int) -> Points | None:
    forward = piece.points[min(row + 1, len(piece.points) - 1)] - piece.points[max(row - 1, 0)]
    ahead, back = (bool(half.lanes) for half in piece.street.halves)
    return facing_of(reading, forward) if ahead and back else forward * (1 if ahead else -1)
