"""What people come and go by: bus stops in the verge, and a porch or a gate at each door."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Pose
from sim3d.network.kerbside.stops import BACK_DOOR_M
from sim3d.network.layout.shapes import BusStop, Door, Layout
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.network.walkways.doors import DEPTH_M
from sim3d.scenery.approaches import hand_of
from sim3d.scenery.parts import Patch, Prop, Scenery, polygons

SHELTER_AHEAD_M = 3.4  # from the bus's nose to the shelter's middle
NEAREST_PORCH_M, FURTHEST_WALL_M, PORCH_M = 0.25, 2.6, 0.45
RECESS_M, GATE_M = 0.14, 0.35


def place_stops(scenery: Scenery, layout: Layout) -> None:
    hand = hand_of(layout)
    for stop in layout.bus_stops:
        x, y = _ahead(stop, SHELTER_AHEAD_M).beside(-hand * VERGE_M / 2).at.tolist()
        scenery.props.append(Prop("bus_shelter", x, y, stop.heading + hand * math.pi / 2, z=stop.z))
        x, y = _ahead(stop, 0.3).beside(-hand * 0.24).at.tolist()
        scenery.props.append(Prop("bus_stop_sign", x, y, stop.heading + math.pi, z=stop.z))


def waiting_areas(layout: Layout) -> list[shapely.LineString]:
    """Along each stop's kerb, from where people get off to the end of their queue."""
    return [
        shapely.LineString([_ahead(stop, -BACK_DOOR_M).at, _ahead(stop, stop.queue_m).at])
        for stop in layout.bus_stops
    ]


def door_pose(door: Door) -> Pose:
    """Along the sidewalk, with the land behind the door on its left."""
    return Pose(np.array(door.at), np.array([-math.sin(door.heading), math.cos(door.heading)]))


def place_doors(scenery: Scenery, layout: Layout, footways: BaseGeometry) -> None:
    """A porch at a wall or on a square, or else a gate. To be called once all else stands."""
    if not layout.doors:
        return
    poses = [door_pose(door) for door in layout.doors]
    ways_in = np.asarray(shapely.linestrings([(p.at, p.beside(FURTHEST_WALL_M).at) for p in poses]))
    outlines = shapely.STRtree([shapely.Polygon(each.outline) for each in scenery.buildings])
    door, building = outlines.query(ways_in, "intersects")
    walls = shapely.intersection(ways_in[door], outlines.geometries[building])
    wall_m = np.full(len(poses), np.inf)
    np.minimum.at(wall_m, door, shapely.distance(shapely.get_point(ways_in[door], 0), walls))
    _clear_plants(scenery, ways_in)
    for each, pose, behind_m in zip(layout.doors, poses, wall_m.tolist(), strict=True):
        has_wall = behind_m < math.inf
        front_m = _porch_front_m(behind_m) if has_wall else GATE_M
        x, y = pose.beside(front_m).at.tolist()
        is_paved = not has_wall and shapely.contains_xy(footways, *pose.beside(DEPTH_M).at)
        model = "porch" if has_wall or is_paved else "garden_gate"
        scenery.props.append(Prop(model, x, y, each.heading))
    paths = shapely.buffer(ways_in[np.isinf(wall_m)], 0.7, cap_style="flat")
    scenery.patches.append(Patch("gravel", shapely.union_all(paths) - footways))


def _porch_front_m(wall_m: float) -> float:
    """Behind the sidewalk if there is room, and always proud of the wall."""
    return min(max(wall_m - PORCH_M, NEAREST_PORCH_M), DEPTH_M - 0.4, wall_m - RECESS_M)


def _clear_plants(scenery: Scenery, ways_in: np.ndarray) -> None:
    """Out of the way of those who come and go."""
    clear = shapely.buffer(ways_in, 1.3, cap_style="flat")
    index = shapely.STRtree(clear)
    points = shapely.points(np.reshape([(prop.x, prop.y) for prop in scenery.props], (-1, 2)))
    in_the_way = set(index.query(np.asarray(points), "intersects")[0].tolist())
    scenery.props = [prop for at, prop in enumerate(scenery.props) if at not in in_the_way]
    scenery.hedges = [
        piece
        for hedge in scenery.hedges
        for piece in polygons(hedge - shapely.union_all(clear[index.query(hedge)]))
    ]


def _ahead(stop: BusStop, metres: float) -> Pose:
    direction = np.array([math.cos(stop.heading), math.sin(stop.heading)])
    return Pose(stop.at + direction * metres, direction)
