"""Traces a layout from `network.csv`, for an early recording that no level at hand fits.

Kerbs, stop lines, crosswalks and signals are exact. Lanes, sidewalks and ramps are guessed.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.level.schema import Settings
from sim3d.network.layout.shapes import Crosswalk, Lane, Layout, Place, Sidewalk, StopLine, Street
from sim3d.network.roads.cross_section import LANE_WIDTH_M, VERGE_M
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M
from sim3d.recording.network_csv import Feature

TOUCH_M, STEP_M = 0.05, 2.0
RAMP_GRADE = 0.08
USUAL = Settings()


def trace_layout(features: list[Feature]) -> Layout:
    roadways, gates, lines, walks = (
        [each for each in features if each.feature == name]
        for name in ("roadway", "gate", "stop_line", "crosswalk")
    )
    tracer = _Tracer(roadways, gates)
    stop_lines = [tracer.stop_line(each) for each in lines]
    hand = -1 if sum(right_m for _, right_m in stop_lines) < -TOUCH_M else 1
    traced = [
        replace(line, to_kerb_m=line.to_kerb_m - hand * right_m) for line, right_m in stop_lines
    ]
    crosswalks = tuple(tracer.crosswalk(each) for each in walks)
    controls: dict[str, Any] = {line.junction: line.control for line in traced}
    signals = (name for each in (*lines, *walks) for name in each.signal.split())
    return Layout(
        drive="right" if hand > 0 else "left",
        roadways=tuple(tracer.outlines),
        streets=tuple(
            replace(each, lanes=_lanes(each, hand, tracer.arriving[each.name]))
            for each in tracer.streets
        ),
        sidewalks=tuple(tracer.sidewalks),
        bare_kerbs=(),
        stop_lines=tuple(traced),
        crosswalks=crosswalks,
        junctions=tuple(
            Place(str(at), each.shape.centroid.coords[0], each.z, controls.get(str(at), "none"))
            for at, each in enumerate(roadways)
            if at >= len(tracer.streets)
        ),
        gates=tuple(Place("gate", each.shape.coords[0], each.z, "gate") for each in gates),
        signals=tuple(dict.fromkeys(signals)),
        parks=(),
    )


class _Tracer:
    """The file lists the streets' outlines first, then the junctions'. An index is a name."""

    def __init__(self, roadways: list[Feature], gates: list[Feature]) -> None:
        self._roadways, self._gates = roadways, gates
        self._rings = [shapely.get_coordinates(each.shape.exterior) for each in roadways]
        self._edges = shapely.STRtree([each.shape.exterior for each in roadways])
        self.streets: list[Street] = []
        self.outlines: list[Polygon] = []
        self.sidewalks: list[Sidewalk] = []
        self.arriving = defaultdict[str, list[int]](lambda: [0, 0])  # stop lines, by street and end
        self._mouths: list[Points] = []  # the middles of the streets' ends
        first_junction = len(roadways)
        while (at := len(self.streets)) < first_junction:
            street = self._add_street(at)
            first_junction = min([first_junction, *(end for end in street.ends if end)])
        self._mouth_tree = shapely.STRtree([shapely.Point(each) for each in self._mouths])
        for at in range(first_junction, len(roadways)):
            self._add_junction(at)

    def stop_line(self, line: Feature) -> tuple[StopLine, float]:
        """As if mid-street, and how far to the right of there it lies."""
        middle = np.array(line.shape.centroid.coords[0])
        street, end, mouth = self._mouth_near(middle)
        self.arriving[street.name][end] += 1
        right_m = float((middle - mouth) @ (math.sin(line.heading), -math.cos(line.heading)))
        traced = StopLine(
            junction=str(street.ends[end]),
            road=street.name,
            middle=(middle[0], middle[1]),
            z=line.z,
            heading=line.heading,
            width_m=line.shape.length,
            to_kerb_m=street.half_width_m,
            control=line.control,
            signal=line.signal,
            arrows=(),
        )
        return traced, right_m

    def crosswalk(self, walk: Feature) -> Crosswalk:
        corners = shapely.get_coordinates(walk.shape)[:5]
        middles, sides_m = (corners[1:] + corners[:-1]) / 2, np.hypot(*np.diff(corners, axis=0).T)
        start, end = middles[np.argsort(np.abs(sides_m - CROSSWALK_WIDTH_M))[:2]].tolist()
        street, which, _ = self._mouth_near(np.add(start, end) / 2)
        return Crosswalk(
            junction=str(street.ends[which]),
            start=tuple(start),
            end=tuple(end),
            z=walk.z,
            width_m=CROSSWALK_WIDTH_M,
            control=walk.control,
            signal=walk.signal,
            is_diagonal=math.dist(start, end) > 2 * street.half_width_m + CROSSWALK_WIDTH_M,
            area=walk.shape,
        )

    def _mouth_near(self, point: Points) -> tuple[Street, int, Points]:
        """The nearest end of a street that is at a junction: the street, which end, and where."""
        at = int(self._mouth_tree.nearest(shapely.Point(point)))
        street, end = self.streets[at // 2], at % 2
        end = end if street.ends[end] else 1 - end
        return street, end, street.centre[-end]

    def _add_street(self, at: int) -> Street:
        right, left = _abreast(*_sides(self._rings[at][:-1]))
        centre = (right + left) / 2
        ends = tuple(self._junction_at(point, at) for point in centre[[0, -1]])
        first_z, last_z = map(self._height_at, centre[[0, -1]], ends)
        heights = _heights(centre, first_z, last_z, peak=self._roadways[at].z)
        street = Street(
            name=str(at),
            title="",
            centre=centre,
            heights=heights,
            lanes=(),
            lane_width_m=LANE_WIDTH_M,
            half_width_m=math.dist(right[0], left[0]) / 2,
            speed_limit_kmh=USUAL.speed_limit_kmh,
            inside_junction=False,
            ends=(ends[0], ends[1]),
        )
        self.streets.append(street)
        self._mouths += [centre[0], centre[-1]]
        self.outlines.append(Polygon([*np.c_[right, heights], *np.c_[left, heights][::-1]]))
        self.sidewalks += [_sidewalk(left, heights), _sidewalk(right[::-1], heights[::-1])]
        return street

    def _add_junction(self, at: int) -> None:
        ring, z = self._rings[at], self._roadways[at].z
        self.outlines.append(Polygon(np.c_[ring, np.full(len(ring), z)]))
        for kerb in self._kerbs(ring):
            self.sidewalks.append(_sidewalk(kerb[::-1], np.full(len(kerb), z)))

    def _kerbs(self, ring: Points) -> Iterator[Points]:
        """The stretches of a junction's outline between its streets' mouths."""
        middles = shapely.points((ring[1:] + ring[:-1]) / 2)
        mouths = np.unique(self._mouth_tree.query(middles, "dwithin", TOUCH_M)[0])
        twice = np.vstack([ring[:-1], ring])
        for first, last in zip(mouths, [*mouths[1:], mouths[0] + len(ring) - 1], strict=True):
            if last > first + 1:
                yield twice[first + 1 : last + 1]

    def _junction_at(self, point: Points, street: int) -> int | None:
        touched = self._edges.query(shapely.Point(point), "dwithin", TOUCH_M)
        return int(touched.max()) if touched.max(initial=0) > street else None

    def _height_at(self, point: Points, junction: int | None) -> float:
        if junction:
            return self._roadways[junction].z
        return min(self._gates, key=lambda gate: math.dist(gate.shape.coords[0], point)).z


def _sides(ring: Points) -> tuple[Points, Points]:
    """An outline runs up a street's right side, across its far end, and back down the left."""
    edges_m, width_m = np.hypot(*np.diff(ring, axis=0).T), math.dist(ring[0], ring[-1])
    off_middle_m = np.abs(np.cumsum(edges_m) - edges_m / 2 - edges_m.sum() / 2)
    far_end = int(np.argmin(np.abs(edges_m - width_m) + off_middle_m / 1000))
    return ring[: far_end + 1], ring[:far_end:-1]


def _abreast(right: Points, left: Points) -> list[Points]:
    """The same sides with as many points each, in pairs across the street."""
    along_m = polyline.stations(right)
    evenly = np.linspace(0, 1, int(along_m[-1] / STEP_M) + 2)
    shares = np.unique(np.r_[evenly, along_m / along_m[-1]].round(4))
    return [polyline.points_at(side, shares * polyline.length(side)) for side in (right, left)]


def _heights(centre: Points, start: float, end: float, peak: float) -> Points:
    """Evenly from end to end, or else up to the peak and down again at a usual grade."""
    along_m = polyline.stations(centre)
    if abs(peak) <= max(abs(start), abs(end)) + TOUCH_M:
        return np.interp(along_m, along_m[[0, -1]], (start, end))
    up_m, down_m = (min(abs(peak - z) / RAMP_GRADE, along_m[-1] / 2) for z in (start, end))
    return np.interp(
        along_m, (0, up_m, along_m[-1] - down_m, along_m[-1]), (start, peak, peak, end)
    )


def _lanes(street: Street, hand: int, arriving: list[int]) -> tuple[Lane, ...]:
    """`arriving` counts the stop lines at its start and at its end. Only held traffic has any."""
    count = max(1, sum(arriving), int(2 * street.half_width_m / LANE_WIDTH_M + 0.01))
    forward = arriving[1] or count - (arriving[0] or count // 2)
    count = forward + arriving[0] if arriving[0] else count
    lefts_m = (np.arange(count) - (count - 1) / 2) * LANE_WIDTH_M
    ways = (np.arange(count) < forward)[::hand]
    return tuple(Lane(*lane, 0.0) for lane in zip(lefts_m.tolist(), ways.tolist(), strict=True))


def _sidewalk(kerb: Points, heights: Points) -> Sidewalk:
    return Sidewalk(kerb, heights, VERGE_M, USUAL.sidewalk_width_m)
