"""Ways of moving streets and places, to give the compiler room."""

import math

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.streets.approaches import half_width_m, reach_m, wished_approach
from sim3d.importers.utdf.streets.parts import Arm, Place, Plan, Street
from sim3d.network.junctions.shaping import MIN_LANE_M

STEP_M = 20.0
LEAST_DEGREES = 30.0
FAN_M = 160.0  # over which a street that is turned at a junction finds its way back
NUDGE_M = 100.0
ENTRY_M = 120.0  # of lane, for traffic from a gate to sort itself and queue
BEFORE_BAYS_M = 40.0
CLEARANCE_M = 14.0  # between the kerbs of a lengthened street and any other
MOST_SWEEPS = 50


def _dense(points: Points) -> Points:
    return shapely.get_coordinates(shapely.LineString(points).segmentize(STEP_M))


def _outward(arm: Arm, points: Points) -> Points:
    return points[:: 1 - 2 * arm.end]


def set_length(street: Street, length_m: float) -> None:
    """Of one that ends at a gate."""
    line = street.line
    if (more_m := length_m - street.length_m) > 0:
        line = np.r_[line, line[-1:] - street.arms[1].direction * more_m]
    street.redraw(polyline.cut(line, 0, length_m))


def least_length_m(street: Street) -> float:
    return sum(map(reach_m, street.arms)) + MIN_LANE_M


def lengthen_entries(plan: Plan, notes: Notes) -> None:
    """Synchro's outer links are often too short to hold a queue, or even their own bays."""
    widths_m = np.array([max(map(half_width_m, street.arms)) for street in plan.streets])
    lines = np.array([shapely.LineString(street.line) for street in plan.streets])
    for row, street in enumerate(plan.streets):
        arm, length_m = street.arms[0], street.length_m
        lane_m = max(ENTRY_M, wished_approach(arm).needs_m + BEFORE_BAYS_M) * arm.has_traffic_in
        wanted_m = max(reach_m(arm) + lane_m, least_length_m(street))
        if not street.ends_at_gate or wanted_m <= length_m:
            continue
        others = np.array(
            [other not in (a.street for a in arm.place.arms) for other in plan.streets]
        )
        more_m = np.linspace(0, wanted_m - length_m, 9)[1:]
        ends = shapely.points(street.line[-1] - np.outer(more_m, street.arms[1].direction))
        gaps_m = shapely.distance(ends[:, None], lines[others]) - widths_m[others] - widths_m[row]
        is_free = np.logical_and.accumulate((gaps_m > CLEARANCE_M).all(axis=1))
        longest_m = max(length_m + more_m[is_free].max(initial=0), least_length_m(street))
        if longest_m > length_m:
            set_length(street, longest_m)
            lines[row] = shapely.LineString(street.line)
            notes.changed.add("outer links lengthened to hold their queues", street.name)


def fan_out(place: Place, notes: Notes) -> None:
    """Turns the lesser of any two arms that meet too sharply."""
    arms = sorted(place.arms, key=_bearing)
    least = min(math.radians(LEAST_DEGREES + place.fan_degrees), math.tau / (len(arms) + 1))
    bearings = np.array([_bearing(arm) for arm in arms])
    turned = bearings.copy()
    for _ in range(MOST_SWEEPS):
        for first, second in ((at - 1, at) for at in range(len(arms))):
            gap = turned[second] - turned[first] + math.tau * (first < 0)
            is_lesser = arms[first].street.importance < arms[second].street.importance
            share = 0.9 if is_lesser else 0.1
            turned[[first, second]] += max(least - gap, 0) * np.array([-share, 1 - share])
    for arm, angle in zip(arms, turned - bearings, strict=True):
        if abs(angle) > 1e-3:
            swing(arm, angle)
            notes.changed.add("streets fanned out where they meet sharply", place.name)


def _bearing(arm: Arm) -> float:
    return math.atan2(*arm.direction[::-1])


def swing(arm: Arm, angle: float) -> None:
    """About its junction: all of a street that ends at a gate, and the near part of any other."""
    street = arm.street
    points = _outward(arm, _dense(street.line))
    along_m, reach = polyline.stations(points), min(FAN_M, street.length_m)
    shares = np.interp(along_m, [reach / 3, reach], [1, float(street.ends_at_gate)])
    spokes = (points - points[0]) @ [1, 1j] * np.exp(1j * angle * shares)
    street.redraw(_outward(arm, points[0] + np.c_[spokes.real, spokes.imag]))


def straighten(place: Place) -> bool:
    """Takes the bends out of its streets, near to it. Says whether there were any."""
    bent = [arm for arm in place.arms if len(arm.street.line) > 2 and not place.is_straightened]
    for arm in bent:
        points = _outward(arm, arm.street.line)
        is_kept = polyline.stations(points) > FAN_M
        is_kept[[0, -1]] = True
        arm.street.redraw(_outward(arm, points[is_kept]))
    place.is_straightened = True
    return bool(bent)


def move(place: Place, shift: Points) -> None:
    for arm in place.arms:
        points = _outward(arm, arm.street.points)
        along_m = polyline.stations(points)
        shares = np.interp(along_m, [0, along_m[-1]], [1, float(arm.street.ends_at_gate)])
        arm.street.redraw(_outward(arm, points + np.outer(shares, shift)))


def move_apart(first: Place, second: Place, by_m: float) -> None:
    shift = polyline.unit(second.arms[0].at - first.arms[0].at) * by_m / 2
    move(first, -shift)
    move(second, shift)


def nudge(street: Street, near: Points, shift: Points) -> None:
    """Bows a street aside near a point. Its junctions stay where they are."""
    points = _dense(street.line)
    along_m = polyline.stations(points)
    at_m = along_m[np.hypot(*(points - near).T).argmin()]
    behind_m = max(min(NUDGE_M, at_m), 1)
    ahead_m = math.inf if street.ends_at_gate else max(min(NUDGE_M, along_m[-1] - at_m), 1)
    away = np.minimum(abs(along_m - at_m) / np.where(along_m < at_m, behind_m, ahead_m), 1)
    shares = (1 + np.cos(np.pi * away)) / 2
    shares[0], shares[-1] = 0, shares[-1] * street.ends_at_gate
    street.redraw(points + np.outer(shares, shift))
