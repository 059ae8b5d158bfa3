"""Where each named camera starts: on whatever in a level is most worth watching."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Place, StopLine
from sim3d.scenery.approaches import end_at, hand_of
from sim3d.scenery.portals import covered_m
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world.markings.paint import lanes_towards, track_towards

# A crossroads counts as this much nearer the middle of the level; one of fewer roads, less.
INTEREST_M = {"signal": 100.0, "roundabout": 60.0}
USUAL_REACH_M = 24.0  # from a junction to its stop lines; a larger one is seen from further off
PARK_WITHIN_M, TOWN_CENTRE_M = 90.0, 250.0
LEAST_SPAN_M = 180.0  # of an overview, so that a lone junction is seen with its roads
EYE_M, BEHIND_LINE_M = 3.7, 9.5
CORNER_EYE_M, TOP_FOCAL_LENGTH = 3.6, 3.5


def starting_viewpoint(name: str, layout: Layout, junction: str | None = None) -> Viewpoint:
    """Aerial and corner go to the junction named. A camera that moves starts as aerial does."""
    place = next((each for each in layout.junctions if each.name == junction), None)
    fixed = {"street": _street, "overview": _overview, "top": _top}
    aimed = _corner if name == "corner" else _aerial
    viewpoint = fixed[name](layout) if name in fixed else aimed(layout, place)
    return replace(viewpoint, floor_m=min(0.0, *(each.heights.min() for each in layout.streets)))


def watched_place(layout: Layout) -> tuple[float, float]:
    """The junction nearest to where the aerial camera looks; a gate, in a level with none."""
    camera = starting_viewpoint("aerial", layout)
    aim = camera.at - camera.forward * camera.z / camera.forward[2]
    return min(layout.junctions or layout.gates, key=lambda place: math.dist(place.at, aim[:2])).at


def _aerial(layout: Layout, place: Place | None) -> Viewpoint:
    """On the middle junction: across a park beside it, or else steeply down a road."""
    if not place and (avenue := _avenue(layout)):
        return _along_avenue(avenue)
    junction = place or _middle_junction(layout)
    heading, has_park = _best_heading(layout, junction)
    reach_m = max(
        (math.dist(each.middle, junction.at) for each in _lines(layout, junction)), default=0
    )
    extra_m = 2.0 * max(0.0, reach_m - USUAL_REACH_M)
    target = (*junction.at, junction.z)
    if layout.buildings:  # which do not stay low for the camera's sake
        near = (b for b in layout.buildings if np.hypot(*(b.outline - junction.at).T).min() < 50)
        extra_m += 1.6 * min(max((each.height_m for each in near), default=0), 60)
        return _looking_at(target, heading, down_deg=54, distance_m=82 + extra_m)
    return _looking_at(target, heading, down_deg=36 if has_park else 46, distance_m=82 + extra_m)


def _avenue(layout: Layout) -> list[Place]:
    """The level's junctions in order, if they are three or more signals in a straight line."""
    places = sorted(layout.junctions, key=lambda each: each.at)
    if len(places) < 3 or any(each.control != "signal" for each in places):
        return []
    offsets = np.array([each.at for each in places]) - places[0].at
    aside_m = offsets @ polyline.left_of(polyline.unit(offsets[-1]))
    return places if np.abs(aside_m).max() < 5 else []


def _along_avenue(avenue: list[Place]) -> Viewpoint:
    """Low over its first signal, so that the others line up behind it."""
    east, north = np.subtract(avenue[-1].at, avenue[0].at)
    heading = math.atan2(north, east) + math.radians(9)
    view = _looking_at((*avenue[0].at, avenue[0].z), heading, down_deg=27, distance_m=78)
    return view.turned(0.0, math.radians(9))


def _street(layout: Layout) -> Viewpoint:
    """Beside the traffic that waits at the middle junction, so that no truck hides it."""
    hand, lines = hand_of(layout), _lines(layout, _middle_junction(layout))
    street, end = layout.streets[0], 1
    if lines:
        line = _main_line(lines)
        street = next(each for each in layout.streets if each.name == line.road)
        end = end_at(street, line)
    track, lanes = track_towards(street, end, hand), lanes_towards(street, end, hand)
    # A wide road needs the camera further back, to take in every lane and the heads over them.
    line_m = track.length_m if lines else min(track.length_m, covered_m(street) + 15.0)
    behind_m = min(
        line_m, BEHIND_LINE_M + 3.0 * (sum(each.type != "cycle_lane" for _, each in lanes) - 1)
    )
    inwards_m = min(max(lane[0] for lane in lanes) + 2.2, street.half_width_m - 2.0)
    eye, ahead = track.place([line_m - behind_m, line_m], inwards_m)
    east, north, up = ahead - eye
    heading, pitch = math.atan2(north, east), math.atan2(up, behind_m)
    view = Viewpoint(eye[0], eye[1], eye[2] + EYE_M, heading, pitch)
    return view.turned(left=math.radians(-5 * hand), up=math.radians(-5))


def _overview(layout: Layout) -> Viewpoint:
    places = np.array([(*place.at, place.z) for place in layout.junctions or layout.gates])
    low, high = places.min(axis=0), places.max(axis=0)
    heading = _best_heading(layout, _middle_junction(layout))[0]
    span_m = max(math.dist(high, low), LEAST_SPAN_M)
    if layout.buildings:
        return _whole_map(places, span_m)
    view = _looking_at(tuple((low + high) / 2), heading, down_deg=36, distance_m=60 + 0.85 * span_m)
    return view.turned(0.0, math.radians(-5))


def _whole_map(places: np.ndarray, span_m: float) -> Viewpoint:
    """From the south, as its residents know it, and as near as will hold every junction."""
    middle = tuple((places.min(axis=0) + places.max(axis=0)) / 2)
    for distance_m in np.geomspace(0.5, 2.5, 24) * span_m:
        view = _looking_at(middle, math.pi / 2, down_deg=48, distance_m=distance_m + 60)
        if view.moved(view.forward * 60).sees(places, 16 / 9, radius_m=0).all():
            break
    return view


def _top(layout: Layout) -> Viewpoint:
    """The whole level, with north at the top. A long lens keeps buildings from hiding streets."""
    inner = [street for street in layout.streets if None not in street.ends]
    points = np.concatenate(
        [street.centre for street in (inner if len(inner) > 3 else layout.streets)]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    span_m = max(1.18 * ((high - low) / (1.7, 1)).max(), LEAST_SPAN_M / 2)
    x, y = (low + high) / 2
    z = span_m * TOP_FOCAL_LENGTH
    return Viewpoint(x, y, z, math.pi / 2, -math.pi / 2, focal_length=TOP_FOCAL_LENGTH)


def _corner(layout: Layout, place: Place | None) -> Viewpoint:
    """From above the kerb, clear of its poles: slantwise over a crosswalk and into its junction."""
    places = {each.name: each for each in layout.junctions}
    near = (place or _middle_junction(layout)).at
    walks = [each for each in layout.crosswalks if not each.is_diagonal]
    if not walks:
        return _street(layout)
    # Of that junction's, the southernmost, which has the sun behind the camera.
    walk = min(walks, key=lambda w: (math.dist(places[w.junction].at, near), w.start[1] + w.end[1]))
    start, end = np.array(walk.start), np.array(walk.end)
    across, middle = polyline.unit(end - start), (start + end) / 2
    outward = polyline.left_of(across)
    if (is_left := outward @ (middle - places[walk.junction].at) > 0) == (hand_of(layout) > 0):
        start, across = end, -across  # to the side that has no mast
    outward *= 1 if is_left else -1
    eye = start + across * 0.3 + outward * 8.0
    east, north = middle + across * 0.4 - eye
    pitch = math.atan2(1.3 - CORNER_EYE_M, math.hypot(east, north))
    return Viewpoint(eye[0], eye[1], walk.z + CORNER_EYE_M, math.atan2(north, east), pitch)


def _middle_junction(layout: Layout) -> Place:
    places = layout.junctions or layout.gates
    middle = np.mean([place.at for place in places], axis=0)
    roads = Counter(name for name, _ in {(line.junction, line.road) for line in layout.stop_lines})

    if layout.buildings:  # a map's middle may be a field, or a river
        corners = np.array([each.outline[0] for each in layout.buildings])
        neighbours = [(np.hypot(*(corners - place.at).T) < TOWN_CENTRE_M).sum() for place in places]
        middle = np.array(places[int(np.argmax(neighbours))].at)

    def remoteness_m(place: Place) -> float:
        interest_m = INTEREST_M.get(place.control, 0.0) * min(roads[place.name] / 4, 1) ** 2
        return math.dist(place.at, middle) - interest_m * (3 if layout.buildings else 1)

    return min(places, key=remoteness_m)


def _lines(layout: Layout, junction: Place) -> list[StopLine]:
    return [line for line in layout.stop_lines if line.junction == junction.name]


def _main_line(lines: list[StopLine]) -> StopLine:
    """One on the widest approach. The sun is in the south, so northward is best, then eastward."""
    lanes = Counter(line.road for line in lines)
    return max(lines, key=lambda line: (lanes[line.road], math.sin(line.heading + 0.1)))


def _best_heading(layout: Layout, junction: Place) -> tuple[float, bool]:
    """Which way to look at a junction, and whether that is across a park."""
    for park in layout.parks:
        if math.dist(park, junction.at) < PARK_WITHIN_M:
            east, north = np.subtract(junction.at, park)
            return math.atan2(north, east) - math.radians(10), True
    headings = [line.heading for line in _lines(layout, junction)]
    return max(headings, key=math.sin, default=math.pi / 2) + math.radians(14), False


def _looking_at(
    target: tuple[float, float, float], heading: float, down_deg: float, distance_m: float
) -> Viewpoint:
    on_target = Viewpoint(*target, heading, -math.radians(down_deg))
    return on_target.moved(on_target.forward * -distance_m)
