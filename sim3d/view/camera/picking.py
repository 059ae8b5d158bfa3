"""Finds what lies under a pixel, and who waits for whom."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import shapely

from sim3d.network.layout.shapes import Layout
from sim3d.view.agents.looks import OBSTACLE_HEIGHT_M, heights_m
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.playback.frames import Frame
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Pixel, Viewpoint

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

SLACK_PX = 9.0  # a person is a few pixels wide, and moving
JUNCTION_M = 12.0
LONGEST_CHAIN = 40


def top_of(frame: Frame, thing: int) -> Floats:
    """Of an agent or an obstacle that is in the frame."""
    if (row := frame.row_of(thing)) is not None:
        rows = np.array([row])
        return frame.poses(rows).places[0] + (0, 0, heights_m(frame.snapshot, rows)[0])
    box = next(each for each in frame.snapshot.obstacles if each.id == thing)
    return np.array([box.x, box.y, box.z + OBSTACLE_HEIGHT_M])


def chain_from(now: Snapshot, thing: int) -> list[int]:
    """It, whoever it waits for, whoever they wait for, and so on. A ring is followed once."""
    chain: list[int] = []
    while thing not in chain and len(chain) < LONGEST_CHAIN:
        blockers = now.blocked_by[now.id == thing].tolist()
        if blockers or any(each.id == thing for each in now.obstacles):
            chain.append(thing)
        if not blockers:
            break
        thing = blockers[0]
    return chain


def thing_at(
    frame: Frame, viewpoint: Viewpoint, pixel: Pixel, size_px: tuple[int, int], skyline: Skyline
) -> int | None:
    """The nearest agent or obstacle that the pixel's ray hits, or else one that it nearly hits."""
    now, poses = frame.snapshot, frame.poses()
    boxes = np.reshape(now.obstacles, (-1, 7))
    ids, heading = np.append(now.id, boxes[:, 0]), np.append(poses.heading, boxes[:, 3])
    halves = np.c_[now.length, now.width, heights_m(now, np.arange(len(now)))] / 2
    halves = np.vstack([halves, np.insert(boxes[:, 4:6], 2, OBSTACLE_HEIGHT_M, axis=1) / 2])
    middles = np.vstack([poses.places, boxes[:, [1, 2, 6]]]) + halves * (0, 0, 1)
    ray = viewpoint.through(pixel, size_px)

    def in_own_axes(vectors: Floats) -> Floats:
        (x, y, z), cos, sin = vectors.T, np.cos(heading), np.sin(heading)
        return np.stack(np.broadcast_arrays(x * cos + y * sin, y * cos - x * sin, z), axis=1)

    eye, way = in_own_axes(viewpoint.at - middles), in_own_axes(ray) + 1e-12
    range_m = np.linalg.norm(eye, axis=1, keepdims=True)
    for slack_px in (0.0, SLACK_PX):
        grown = halves + range_m * slack_px / (viewpoint.focal_length * size_px[1])
        enters_m = (-np.sign(way) * grown - eye) / way
        leaves_m = (np.sign(way) * grown - eye) / way
        hit_m = enters_m.max(axis=1)
        hits = np.flatnonzero((hit_m > 0) & (hit_m < leaves_m.min(axis=1)))
        # If its top shows over a roof, it can be clicked.
        points = viewpoint.at + np.outer(hit_m[hits], ray), (middles + halves * (0, 0, 1))[hits]
        hits = hits[~np.all([skyline.hides(each, viewpoint.at) for each in points], axis=0)]
        if len(hits):
            return int(ids[hits[hit_m[hits].argmin()]])
    return None


def ground_at(
    layout: Layout, viewpoint: Viewpoint, pixel: Pixel, size_px: tuple[int, int]
) -> Floats | None:
    """Where the pixel's ray meets a raised or sunken road, or else the ground; None in the sky."""
    ray, met = viewpoint.through(pixel, size_px), []
    if ray[2] > -1e-3:
        return None
    for outline in layout.roadways:
        corners = shapely.get_coordinates(outline, include_z=True)
        for z in np.unique(corners[:, 2].round(1)) if corners[:, 2].any() else ():
            point = viewpoint.at + ray * (z - viewpoint.z) / ray[2]
            beside = corners[np.hypot(*(corners - point)[:, :2].T).argmin(), 2]
            if (
                z < viewpoint.z
                and abs(beside - z) < 0.3
                and shapely.contains_xy(outline, *point[:2])
            ):
                met.append(point)
    return max(met, key=lambda point: point[2], default=viewpoint.at - ray * viewpoint.z / ray[2])


def junction_at(layout: Layout, point: Floats) -> str | None:
    places = [each for each in layout.junctions if abs(each.z - point[2]) < 3]
    nearest = min(places, key=lambda each: math.dist(each.at, point[:2]), default=None)
    if nearest and math.dist(nearest.at, point[:2]) < junction_radius_m(layout, nearest.name):
        return nearest.name
    return None


def junction_radius_m(layout: Layout, name: str) -> float:
    at = next(each.at for each in layout.junctions if each.name == name)
    lines = (line for line in layout.stop_lines if line.junction == name)
    return min((math.dist(line.middle, at) for line in lines), default=JUNCTION_M)
