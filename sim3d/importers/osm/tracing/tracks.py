"""Finds the cycleways that are mapped as ways of their own, but run beside a road."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Piece, Survey
from sim3d.importers.road_graph.street import MOTORWAY, TRACK_M, CycleLane, Half, Street
from sim3d.network.vehicle_kinds import BICYCLES

STEP_M = 3.0
BESIDE_M = 8.0  # from the edge of the lanes
ALIGNED = 0.85  # the cosine of the widest angle between the two
LEAST_SHARE = 0.5  # of a road's length


def is_cycleway(tags: Tags) -> bool:
    is_shared_path = (
        tags.get("highway") in ("path", "footway") and tags.get("bicycle") == "designated"
    )
    is_open = tags.get("bicycle", tags.get("access")) not in ("no", "private", "dismount")
    return (tags.get("highway") == "cycleway" or is_shared_path) and is_open and "area" not in tags


class Tracks:
    def __init__(self, survey: Survey, pieces: list[Piece]) -> None:
        self._hand = 1 if survey.drive == "right" else -1
        found = [
            np.zeros((0, 6))
        ]  # rows of x, y, the direction, whether it is two-way, and its way
        for way, (nodes, tags) in sorted(survey.file.ways.items()):
            is_level = tags.get("tunnel", "no") == "no"
            if (
                is_cycleway(tags)
                and is_level
                and polyline.length(points := survey.points_of(nodes))
            ):
                at, directions = _steps(points)
                is_two_way = tags.get("oneway:bicycle", tags.get("oneway")) != "yes"
                found.append(np.c_[at, directions, np.tile((is_two_way, way), (len(at), 1))])
        self._steps = np.vstack(found)
        if survey.crop:
            self._steps = self._steps[shapely.contains_xy(survey.crop, *self._steps[:, :2].T)]
        self._is_built = np.zeros(len(self._steps), bool)
        spots = np.asarray(shapely.points(self._steps[:, :2]))
        self._tree = shapely.STRtree(spots)
        roads = shapely.STRtree([shapely.LineString(piece.points) for piece in pieces])
        self._to_nearest_m = roads.query_nearest(spots, return_distance=True, all_matches=False)[1]

    def added_to(self, street: Street, points: Points) -> tuple[list[Half], list[int]]:
        """The street's halves and kinds between some of its points, with any tracks there."""
        halves, kinds = list(street.halves), list(street.kinds)
        if (
            street.rank == MOTORWAY
            or street.is_tunnel
            or not (len(self._steps) and polyline.length(points))
        ):
            return halves, kinds
        lanes_m = sum(len(half.lanes) * half.lane_m for half in halves) / 2
        for side, ridden in enumerate(self._beside(points, lanes_m + BESIDE_M)):
            if any(ridden):
                is_opposed = not halves[side].lanes and not ridden[side]
                own = halves[side].cycle_lane
                track = own if own and own.is_track else CycleLane(TRACK_M, True)
                halves[side] = halves[side]._replace(
                    cycle_lane=track._replace(is_opposed=is_opposed)
                )
                kinds[side ^ is_opposed] |= BICYCLES
            # A level has no two-way track, so those with no other way through get the far side.
            if all(ridden) and not kinds[1 - side] & BICYCLES:
                halves[1 - side] = halves[1 - side]._replace(cycle_lane=CycleLane(TRACK_M, True))
                kinds[1 - side] |= BICYCLES
        return halves, kinds

    def count_unridden(self) -> int:
        """The cycleways that are mostly beside no road, so that only people will use them."""
        _, ways = np.unique(self._steps[:, 5], return_inverse=True)
        return int((np.bincount(ways, self._is_built) < LEAST_SHARE * np.bincount(ways)).sum())

    def _beside(self, points: Points, reach_m: float) -> list[tuple[bool, bool]]:
        """For the kerb ahead and the kerb back, whether a track there is ridden ahead, and back."""
        at, directions = _steps(points)
        rows, near = self._tree.query(shapely.points(at), "dwithin", reach_m)
        offsets, mine = self._steps[near, :2] - at[rows], directions[rows]
        aside_m = (offsets * polyline.left_of(mine)).sum(axis=1) * -self._hand
        cosine = (self._steps[near, 2:4] * mine).sum(axis=1)
        is_abreast = (np.abs((offsets * mine).sum(axis=1)) < STEP_M) & (np.abs(cosine) > ALIGNED)
        is_abreast &= np.abs(aside_m) < self._to_nearest_m[near] + 1  # it is no other road's
        is_two_way = self._steps[near, 4] > 0

        def is_long(is_counted: Points) -> bool:
            found = len(np.unique(rows[is_abreast & is_counted])) >= LEAST_SHARE * len(at)
            self._is_built[near[is_abreast & is_counted]] |= found
            return found

        return [
            (
                is_long(on_side & (is_two_way | (cosine > 0))),
                is_long(on_side & (is_two_way | (cosine < 0))),
            )
            for on_side in (aside_m > 0, aside_m < 0)
        ]


def _steps(points: Points) -> tuple[Points, Points]:
    """The middle and the direction of each."""
    length_m = polyline.length(points)
    ends = polyline.points_at(points, np.linspace(0, length_m, int(length_m / STEP_M) + 2))
    chords = np.diff(ends, axis=0)
    return ends[:-1] + chords / 2, chords / np.maximum(np.hypot(*chords.T), 1e-9)[:, None]
