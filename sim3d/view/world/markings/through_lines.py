"""Carries a road's lines over a junction at which its traffic has the right of way."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Layout, Street
from sim3d.scenery.approaches import Approach
from sim3d.view.render.mesh import Colour, Floats
from sim3d.view.world.markings import lane_lines
from sim3d.view.world.markings.conventions import Convention
from sim3d.view.world.markings.paint import WHITE, Paint, Track, bands_across, lanes_towards

End = tuple[Street, int]

CLEAR_OF_CROSSWALK_M = 0.6


def paint_through_lines(paint: Paint, layout: Layout, approaches: list[Approach]) -> None:
    ends_at: dict[int, list[End]] = defaultdict(list)
    for street in layout.streets:
        for end, roadway in enumerate(street.ends):
            if roadway is not None:
                ends_at[roadway].append((street, end))
    controls = {(id(each.street), each.end): each.control for each in approaches}
    crosswalks = shapely.STRtree([each.area for each in layout.crosswalks])
    convention = Convention.of(layout)
    for ends in ends_at.values():
        met = [controls.get((id(street), end)) for street, end in ends]
        free = [end for end, control in zip(ends, met, strict=True) if control in (None, "none")]
        is_inside = all(street.inside_junction for street, _ in free)
        if len(free) != 2 or "signal" in met or not ("none" in met or is_inside):
            continue
        if any(street.is_shared for street, _ in free):
            continue
        for shapes, colour in _lines(free[0], free[1], convention, is_alone=len(ends) == 2):
            plans = np.asarray(shapely.polygons(shapes[..., :2]))
            covered = crosswalks.query(plans, "dwithin", distance=CLEAR_OF_CROSSWALK_M)[0]
            paint.add(np.delete(shapes, covered, axis=0), colour)


def _lines(
    first: End, second: End, convention: Convention, *, is_alone: bool
) -> list[tuple[Floats, Colour]]:
    """Past a side road, which traffic turns across them for, all lines are dotted."""
    streets, lines, hand = (first[0], second[0]), [], convention.hand
    is_double = is_alone and any(map(convention.has_double_line, streets))
    for entry, exit_ in ((first, second), (second, first)):
        pairs = zip(_edges(entry, hand, True), _edges(exit_, hand, False), strict=False)
        for index, (start, end) in enumerate(pairs):
            line = polyline.connect(start, end)
            track = Track(line, entry[0].heights[-entry[1]], hand)
            span_m, colour = (0.0, track.length_m), convention.centre_colour
            if index:
                pattern_m = lane_lines.LANE_DASHES_M if is_alone else lane_lines.DOTS_M
                lines.append((track.dashes(span_m, 0.0, pattern_m), WHITE))
            elif not all(map(_has_centre_line, streets)) or any(
                map(convention.is_unmarked, streets)
            ):
                continue
            elif is_double:
                lines.append((track.line([(at, -lane_lines.DOUBLE_M) for at in span_m]), colour))
            elif entry is first:
                pattern_m = lane_lines.CENTRE_DASHES_M if is_alone else lane_lines.DOTS_M
                lines.append((track.dashes(span_m, 0.0, pattern_m), colour))
    return [(shapes, colour) for shapes, colour in lines if len(shapes)]


def _has_centre_line(street: Street) -> bool:
    """And not a median or a turn lane, between its two directions."""
    pairs = pairwise(bands_across(street, 1, 1))
    return any(first.way * second.way < 0 for first, second in pairs)


def _edges(at: End, hand: int, is_entry: bool) -> list[Pose]:
    """The inner edge of each open lane, from the innermost, looking the way its traffic goes."""
    street, end = at
    towards = end if is_entry else 1 - end
    direction = polyline.directions(street.centre)[-end] * (1 if towards else -1)
    middle = Pose(street.centre[-end], direction)
    return [
        middle.beside(hand * (inwards_m + lane.width_m / 2))
        for inwards_m, lane in lanes_towards(street, towards, hand)[::-1]
        if (is_entry or not lane.opens_m) and lane.type not in ("cycle_lane", "turn_lane")
    ]
