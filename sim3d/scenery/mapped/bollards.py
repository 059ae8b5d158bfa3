"""The level's bollards. On a road they stand only where no motor vehicle would meet them."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Street
from sim3d.network.roads.cross_section import CYCLE_RIDING_M, RIDING_M
from sim3d.scenery.approaches import hand_of
from sim3d.scenery.land import Land
from sim3d.scenery.mapped.standing_room import StandingRoom
from sim3d.scenery.parts import Prop, Scenery

RADIUS_M, PITCH_M, FROM_KERB_M = 0.1, 1.3, 0.15
CLEAR_OF_CYCLIST_M = 0.55  # from the line that they ride
BEYOND_END_M = 10.0  # one in a junction belongs to a closed street that begins this near
IN_FROM_END_M, ROWS_APART_M = 1.5, 4.0


def place_bollards(scenery: Scenery, land: Land, room: StandingRoom) -> None:
    layout = land.layout
    if not layout.bollards:
        return
    spots = np.array(layout.bollards)
    is_on_road = shapely.intersects_xy(land.roadway, *spots.T)
    is_in_row = np.zeros(len(spots), bool)
    for street in (each for each in layout.streets if each.bars_motors):
        line, points = shapely.LineString(street.centre), np.asarray(shapely.points(spots))
        ends = shapely.MultiPoint(street.centre[[0, -1]]).buffer(BEYOND_END_M)
        reach = line.buffer(street.half_width_m, cap_style="flat") | ends
        own = is_on_road & ~is_in_row & shapely.intersects(reach, points)
        is_in_row |= own
        for along_m in _rows_m(shapely.line_locate_point(line, points[own]), line.length):
            scenery.props += _row(street, along_m, hand_of(layout))
    spots, is_placed = room.off_the_street(spots[~is_on_road])
    spots, is_clear = room.off_the_walks(spots, RADIUS_M)
    is_placed &= is_clear & ~room.is_blocked(spots, RADIUS_M)
    scenery.props += [Prop("bollard", x, y, is_on_road=True) for x, y in spots[is_placed].tolist()]


def _rows_m(along_m: Points, length_m: float) -> list[float]:
    """Those that stand abreast make one row."""
    end_m = min(IN_FROM_END_M, length_m / 2)
    along_m = np.sort(np.clip(along_m, end_m, length_m - end_m))
    return list(along_m[np.diff(along_m, prepend=-np.inf) > ROWS_APART_M].tolist())


def _row(street: Street, along_m: float, hand: int) -> list[Prop]:
    """From kerb to kerb, with a gap for each line of cyclists."""
    ridden_m = np.array(
        [
            lane.left_m
            - hand
            * (1 if lane.forward else -1)
            * max(lane.width_m / 2 - (CYCLE_RIDING_M if lane.type == "cycle_lane" else RIDING_M), 0)
            for lane in street.lanes
        ]
    )
    half_m = street.half_width_m - FROM_KERB_M
    across_m = np.linspace(-half_m, half_m, 2 * max(round(half_m / PITCH_M), 1) + 1)
    across_m = across_m[np.abs(across_m[:, None] - ridden_m).min(axis=1) > CLEAR_OF_CYCLIST_M]
    pose = polyline.pose_at(street.centre, along_m)
    z = float(np.interp(along_m, polyline.stations(street.centre), street.heights))
    places = (pose.beside(left_m).at.tolist() for left_m in across_m.tolist())
    return [Prop("bollard", x, y, z=z, is_on_road=not street.is_shared) for x, y in places]
