"""Finds volumes that no lanes could carry, and keeps them from spoiling the other junctions."""

from collections.abc import Iterable

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Controller, Model, Movement, Node
from sim3d.importers.utdf.streets.lanes import lanes_of

MOST_A_LANE = 2400  # an hour: what a motorway's carries
SATURATION_FLOW = 1750  # an hour of green, for a lane
PERMITTED_SHARE = 0.3  # of that, for a left turn that gives way
IDEAL_FLOW, OVERLOAD = 1900, 1.1
SAFE_LOAD = 0.85
SIGN_FLOW = 400  # an hour, for a lane at a junction with no timing


def cap_impossible(model: Model, chosen: Iterable[str], notes: Notes) -> None:
    """One such figure puts all of a node's in doubt, so it gets no more than it can pass."""
    for node in (model.nodes[name] for name in chosen):
        groups = [group for start in node.links for group in _lane_groups(node, start)]
        faulty = [(own, lanes) for own, lanes in groups if _total(own) > MOST_A_LANE * lanes]
        for own, lanes in faulty:
            worst = max(own, key=lambda movement: movement.volume)
            notes.impossible.add(
                f"volumes of more than {MOST_A_LANE:,} an hour a lane",
                f"node {worst.place} ({worst.volume:,.0f} on {lanes} lane{'s' * (lanes > 1)})",
            )
            notes.changed.add("traffic cut to what a node with such volumes can pass", node.id)
        for own, lanes in groups:
            controller = model.controllers.get(node.id)
            if faulty:
                most = lanes * _lane_capacity(own, controller)
                for movement in own:
                    movement.demand = movement.volume * min(most / (_total(own) or 1), 1)
            elif controller and controller.keeps_cycle:
                _note_overload(own, lanes, controller, notes)


def _note_overload(own: list[Movement], lanes: int, controller: Controller, notes: Notes) -> None:
    """Such traffic is run as it is, so less than was counted reaches the junctions beyond."""
    main = max(own, key=lambda movement: movement.volume, default=None)
    if main is None or main.permitted or not main.protected or main.turn.startswith("R"):
        return
    green_s = sum(p.green_s for p in controller.phases.values() if p.number in main.protected)
    most = lanes * IDEAL_FLOW * green_s / (controller.cycle_s or 1)
    if _total(own) > OVERLOAD * most > 0:
        place = f"{main.place} ({_total(own):,.0f} for about {most:,.0f})"
        notes.over_capacity.add("volumes that the file's own greens cannot pass", place)


def _total(movements: list[Movement]) -> float:
    return sum(movement.volume for movement in movements)


def _lane_groups(node: Node, start: str) -> list[tuple[list[Movement], int]]:
    """Movements that share lanes, and how many lanes they have."""
    groups: list[tuple[list[Movement], int]] = []
    for lane in lanes_of(node.coming_from(start), node.links[start].lanes):
        own, count = groups.pop() if groups and {*groups[-1][0]} & {*lane.movements} else ([], 0)
        groups.append((list(dict.fromkeys([*own, *lane.movements])), count + 1))
    return groups


def _lane_capacity(movements: list[Movement], controller: Controller | None) -> float:
    main = max(movements, key=lambda movement: movement.lanes)
    if not controller or controller.cycle_s <= 0 or not main.protected + main.permitted:
        return SIGN_FLOW
    giving_way = PERMITTED_SHARE if main.turn[0] in "UL" else 1
    shares = dict.fromkeys(main.permitted, giving_way) | dict.fromkeys(main.protected, 1)
    green_s = sum(p.green_s * shares.get(p.number, 0) for p in controller.phases.values())
    return SAFE_LOAD * SATURATION_FLOW * green_s / controller.cycle_s
