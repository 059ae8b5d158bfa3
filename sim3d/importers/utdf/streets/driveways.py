"""Works out how much traffic must come or go between one counted junction and the next."""

from sim3d.importers.routes import geh
from sim3d.importers.utdf.streets.parts import Arm, Plan

NEGLIGIBLE_GEH = 1.0
STRAIGHT_ON_DEGREES = 50.0


def find_surpluses(plan: Plan) -> None:
    """Past junctions with no volumes, traffic is taken to go straight on."""
    for street in plan.streets:
        for arm in street.arms:
            arm.surplus = arm.imbalance_geh = 0.0
    for place in plan.junctions:
        assert place.node
        for arm in place.arms if place.node.is_counted else ():
            if arm.far.has_traffic_in and (way := _way_to_next_count(arm.far)):
                movements = (each for other in place.arms for each in other.movements)
                sent = sum(each.demand for each in movements if each.end == arm.neighbour)
                arriving = sum(each.demand for each in way[-1].movements)
                if geh(sent, arriving) > NEGLIGIBLE_GEH:
                    longest = max(way, key=lambda each: each.street.length_m)
                    longest.surplus, longest.imbalance_geh = arriving - sent, geh(sent, arriving)


def _way_to_next_count(first: Arm) -> list[Arm]:
    """The arms by which traffic comes to each junction; or none, if it finds no count."""
    way = [first]
    while (node := way[-1].place.node) and not node.is_counted:
        arm = way[-1]
        exits = [other for other in arm.place.arms if other.far.has_traffic_in]
        ahead = min(exits, key=lambda other: abs(arm.angle_to(other)))
        is_turn = len(arm.place.arms) > 2 and abs(arm.angle_to(ahead)) > STRAIGHT_ON_DEGREES
        if is_turn or ahead.far in way:
            return []
        way.append(ahead.far)
    return way if node else []
