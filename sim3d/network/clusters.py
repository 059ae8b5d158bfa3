"""Groups the level's junctions: those too close to store a bus between them act as one."""

import math

from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.network.junctions import MIN_LANE_M, BuiltJunction, is_too_short, prepare, shape_all
from sim3d.network.nodes import Node
from sim3d.network.rings import ROUNDABOUT_M, TURNING_CIRCLE_M, Ring
from sim3d.network.roads import VERGE_M, Leg

KERB_RADIUS_M = 5.5
MAX_JOINED = 8


def build_junctions(level: Level, legs: list[Leg]) -> tuple[list[BuiltJunction], list[Leg]]:
    """The shaped junctions, and the legs that are left.

    A road too short to store a bus becomes part of the junction; one too short even for the
    kerbs' curves is swallowed whole. Either changes the shapes, so they are then made afresh.
    """
    radius_m = max(KERB_RADIUS_M, VERGE_M + level.settings.sidewalk_width_m + 1)
    swallowed: list[Leg] = []
    while True:
        nodes = _nodes(legs, swallowed, radius_m)
        junctions = _grouped(nodes)
        left = [leg for leg in legs if leg not in swallowed and leg.far not in swallowed]
        for junction in junctions:
            prepare(junction)
        if not any(map(is_too_short, left)):
            shape_all(junctions)
        short = [leg for leg in left[::2] if is_too_short(leg)]
        if not short:
            return junctions, left
        for leg in short:
            _check_can_join(leg, nodes)
            if leg.is_internal:
                swallowed.append(leg)
            leg.is_internal = leg.far.is_internal = True


def _nodes(legs: list[Leg], swallowed: list[Leg], kerb_radius_m: float) -> dict[str, Node]:
    around: dict[str, list[Leg]] = {leg.place: [] for leg in legs if leg.spec}
    for leg in sorted(legs, key=lambda leg: math.atan2(*leg.direction[::-1])):
        leg.mouth_m = leg.line_m = 0.0
        if leg.spec:
            around[leg.place].append(leg)
    nodes = {place: _node(ends) for place, ends in around.items()}
    for node in nodes.values():
        node.fit_kerbs(kerb_radius_m)
    for link in swallowed:
        node, other = nodes[link.place], nodes[link.far.place]
        node.absorb(link, other)
        nodes.update({place: node for place, each in nodes.items() if each is other})
        if len(node.legs) < 2:
            raise LevelError(f"roads.{link.road}: too short, and its junctions lead nowhere else")
    for link in swallowed:
        nodes[link.place].fit_kerbs(kerb_radius_m)
    return nodes


def _node(legs: list[Leg]) -> Node:
    spec = legs[0].spec
    if spec and spec.control == "roundabout":
        return Ring(legs, spec.radius_m or ROUNDABOUT_M)
    return Ring(legs, TURNING_CIRCLE_M) if len(legs) == 1 else Node(legs)


def _grouped(nodes: dict[str, Node]) -> list[BuiltJunction]:
    junctions, seen = [], set[Node]()
    for first in nodes.values():
        if first in seen:
            continue
        group = [first]
        for node in group:  # it grows as neighbours are found
            for leg in node.legs:
                if leg.is_internal and nodes[leg.far.place] not in group:
                    group.append(nodes[leg.far.place])
        seen.update(group)
        junctions.append(BuiltJunction(group))
        _check_group(junctions[-1])
    return junctions


def _check_group(junction: BuiltJunction) -> None:
    if len(junction.specs) > MAX_JOINED or not junction.legs:
        names = ", ".join(list(junction.specs)[: MAX_JOINED + 1])
        raise LevelError(
            f"junctions.{junction.name}: {names} are too close to store a bus between them; at "
            f"most {MAX_JOINED} can act as one, and they need a longer road that leads out"
        )


def _check_can_join(leg: Leg, nodes: dict[str, Node]) -> None:
    ends = [nodes.get(end.place) for end in (leg, leg.far)]
    if any(node is None or isinstance(node, Ring) for node in ends):
        raise LevelError(
            f"roads.{leg.road}: {leg.length_m:.0f} m is too short; junctions take "
            f"{leg.line_m + leg.far.line_m:.0f} m of it, and {MIN_LANE_M:g} m must be left to hold "
            "a bus"
        )
    if leg.height_m != leg.far.height_m or leg.crests:
        raise LevelError(f"roads.{leg.road}: too short to change height between its junctions")
