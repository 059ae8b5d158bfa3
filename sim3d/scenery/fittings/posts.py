"""Posts along the buffers that protect cycle tracks."""

import math

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.kerbside.stops import pull_in_room_m
from sim3d.network.layout.shapes import Layout, Street, Strip
from sim3d.scenery.parts import Prop, Scenery

SPACING_M, FROM_END_M = 4.0, 4.0
SWERVE_M = 25.0  # the most that a bus takes to pull in


def place_posts(scenery: Scenery, layout: Layout) -> None:
    """None where cars cross to park, or buses to stop."""
    posts = [
        post
        for street in layout.streets
        for strip in street.strips
        if strip.type == "buffer" and not _is_crossed_to_park(street, strip)
        for post in _along(street, strip)
    ]
    for stop in (each for each in layout.bus_stops if each.pull_in_m and posts):
        ahead = np.array([math.cos(stop.heading), math.sin(stop.heading)])
        behind_m, ahead_m = pull_in_room_m(SWERVE_M)
        kerb = shapely.LineString([stop.at - ahead * behind_m, stop.at + ahead * ahead_m])
        swept = kerb.buffer(stop.pull_in_m + 2.5, cap_style="flat")
        posts = [post for post in posts if not shapely.contains_xy(swept, post.x, post.y)]
    scenery.props += posts


def _is_crossed_to_park(street: Street, buffer: Strip) -> bool:
    lanes_m = [lane.left_m for lane in street.lanes if lane.type == "lane"]
    return any(
        all((lane_m - buffer.left_m) * (strip.left_m - buffer.left_m) < 0 for lane_m in lanes_m)
        for strip in street.strips
        if strip.type == "parking"
    )


def _along(street: Street, strip: Strip) -> list[Prop]:
    stations, posts = polyline.stations(street.centre), []
    for along_m in np.arange(FROM_END_M, stations[-1] - FROM_END_M / 2, SPACING_M).tolist():
        pose = polyline.pose_at(street.centre, along_m, stations).beside(strip.left_m)
        z = float(np.interp(along_m, stations, street.heights))
        x, y = pose.at.tolist()
        posts.append(Prop("post", x, y, pose.heading, z=z, is_on_road=True))
    return posts
