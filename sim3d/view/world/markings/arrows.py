"""Arrows that say where each lane leads."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Layout, Place, Street
from sim3d.scenery.approaches import Approach, hand_of, road_counts
from sim3d.view.render.mesh import Floats
from sim3d.view.render.solids import at, circle, ribbon
from sim3d.view.world.markings.lane_lines import OPENING_M, is_two_way
from sim3d.view.world.markings.paint import Paint, Track, lanes_towards, track_towards

Design = tuple[Sequence[tuple[float, float]], Sequence[tuple[float, float]]]

ARROW_M, STEM_M = 4.2, 0.2
BEFORE_LINE_M = (7.5, 27.0)  # to the tails
ONE_WAY_FROM_M, ONE_WAY_NEEDS_M = 3.0, 45.0
TURN_LANE_M = 30.0  # between the arrows along a centre turn lane
RING_LANE_M = 3.0  # from the island to the middle of the lane round it
DISC_M, ROUND_DISC_M = 1.4, 2.7  # the radii of a mini-roundabout's disc, and of its arrows

# Seen from the driver's seat, ahead and inwards: each one's stem, then its head.
STRAIGHT = [(0, 0), (2.8, 0)], [(2.8, -0.42), (ARROW_M, 0), (2.8, 0.42)]
TURN = [(0, 0), (1.2, 0), (1.7, 0.22), (1.9, 0.62)], [(1.15, 0.58), (2.05, 1.2), (2.7, 0.58)]
BACK = (
    [(0, 0), (2.9, 0), (3.4, 0.2), (3.55, 0.45), (3.4, 0.7), (2.9, 0.9), (2.4, 0.9)],
    [(2.4, 0.52), (1.2, 0.9), (2.4, 1.28)],
)
MERGE = [(0, -0.4), (1.6, -0.4), (2.9, 0.15)], [(3.1, -0.3), (ARROW_M, 0.7), (2.7, 0.6)]


def paint_arrows(paint: Paint, layout: Layout, approaches: list[Approach]) -> None:
    """Where a driver has a choice of lanes, or of ways out of a one-way street."""
    roads_at = road_counts(layout)
    for approach in approaches:
        street, hand = approach.street, approach.hand
        has_choice = roads_at[approach.roadway] > 2
        motor = [line for line in approach.lines if line.lane_type != "cycle_lane"]
        if len(motor) == 1 and is_two_way(street):
            continue
        track = track_towards(street, approach.end, hand)
        lanes = lanes_towards(street, approach.end, hand)
        for line, (inwards_m, lane) in zip(approach.lines, lanes, strict=True):
            open_from_m = lane.opens_m + OPENING_M * bool(lane.opens_m)
            tails_m = [track.length_m - line.box_m - each for each in BEFORE_LINE_M]
            if lane.type == "turn_lane":
                tails_m += np.arange(tails_m[-1] - TURN_LANE_M, 0, -TURN_LANE_M).tolist()
            if line in motor and line.arrows and (has_choice or "merge" in line.arrows):
                for tail_m in (each for each in tails_m if each > open_from_m):
                    _paint(paint, track, _arrow(line.arrows, hand), (tail_m, inwards_m))


def paint_one_way(paint: Paint, street: Street, hand: int) -> None:
    """An arrow in each lane, just after the junction that it leaves."""
    if is_two_way(street) or street.ends[0] is None:
        return
    track = track_towards(street, 1, hand)
    for inwards_m, lane in lanes_towards(street, 1, hand):
        if track.length_m > ONE_WAY_NEEDS_M and not lane.opens_m and lane.type == "lane":
            _paint(paint, track, _arrow(("straight",), hand), (ONE_WAY_FROM_M, inwards_m))


def paint_ring_arrows(paint: Paint, layout: Layout) -> None:
    """Round each roundabout, one in front of every entry."""
    hand, islands = hand_of(layout), {each.name: each for each in layout.junctions if each.island_m}
    for line in {(line.junction, line.road): line for line in layout.stop_lines}.values():
        if island := islands.get(line.junction):
            radius_m = island.island_m + RING_LANE_M
            angle = line.heading + math.pi - hand * ARROW_M / 2 / radius_m
            outward = np.array([math.cos(angle), math.sin(angle)])
            start = Pose(island.at + outward * radius_m, polyline.left_of(outward) * hand)
            lane = polyline.arc(start, radius_m, hand * (ARROW_M + 1) / radius_m)
            _paint(paint, Track(lane, island.z, hand), _arrow(("straight",), hand), (0.0, 0.0))


def paint_mini_roundabout(paint: Paint, place: Place, hand: int) -> None:
    """A white disc, with three arrows round it."""
    if place.control != "mini_roundabout":
        return
    paint.add(at(place.at + circle(DISC_M, 20), place.z)[None])
    for angle in np.arange(3) * math.tau / 3:
        outward = np.array([math.cos(angle), math.sin(angle)])
        start = Pose(place.at + outward * ROUND_DISC_M, polyline.left_of(outward) * hand)
        track = Track(polyline.arc(start, ROUND_DISC_M, hand * math.pi), place.z, hand)
        stem, head = STRAIGHT
        paint.add(track.along((0.0, stem[-1][0]), 0.0, 1.5 * STEM_M))
        paint.add(track.lay(np.array([head])))


def _paint(
    paint: Paint, track: Track, arrow: tuple[Floats, Floats], at: tuple[float, float]
) -> None:
    for shapes in arrow:
        paint.add(track.lay(shapes + at))


@cache
def _arrow(words: tuple[str, ...], hand: int) -> tuple[Floats, Floats]:
    """Quads for the stems and triangles for the heads."""
    # A U-turn is shown only in a lane that does nothing else, since it would crowd the rest.
    words = tuple(word for word in words if word != "back") or words
    designs: dict[str, Design] = {
        "straight": STRAIGHT,
        "back": BACK,
        "merge": MERGE,
        "left": TURN,
        "right": TURN,
    }
    stems, heads = [], []
    for word in words:
        stem, head = designs[word]
        mirror = 1, {"left": hand, "right": -hand}.get(word, 1)
        ahead = np.array([1.3 * (len(words) == 1 and word in ("left", "right")), 0.0])
        line = np.multiply(stem, mirror)
        line[1:] += ahead
        stems.append(ribbon(line, -STEM_M / 2, STEM_M / 2))
        heads.append(np.multiply(head, mirror) + ahead)
    across_m = np.array(heads)[..., 1]
    middle = 0.0, (min(across_m.min(), 0) + max(across_m.max(), 0)) / 2
    return np.concatenate(stems) - middle, np.array(heads) - middle
