"""Groups the level's junctions: those too close to store a bus between them act as one."""

import math
from collections.abc import Container

from sim3d.errors import LevelError
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.roundabouts import (
    ROUNDABOUT_M,
    TURNING_CIRCLE_M,
    TWO_LANE_ROUNDABOUT_M,
    Ring,
)
from sim3d.network.junctions.shape_cache import shape_all
from sim3d.network.junctions.shaping import MIN_LANE_M, BuiltJunction, is_too_short, prepare
from sim3d.network.problems import Fault, Problems
from sim3d.network.roads.legs import Leg, ShapeCache

MAX_JOINED = 8
BEARING_AT_M = 30.0


def build_junctions(
    legs: list[Leg],
    problems: Problems,
    cache: ShapeCache,
    most_joined: int = MAX_JOINED,
    cramped: Container[str] = (),
) -> tuple[list[BuiltJunction], list[Leg]]:
    """The shaped junctions, and the legs that are left. `cramped` ones get the tightest kerbs.

    A road too short to store a bus becomes part of the junction; one too short even for the
    kerbs' curves is swallowed whole. Either changes the shapes, so they are then made afresh.
    """
    swallowed: list[Leg] = []
    refused: set[Leg] = set()  # empty, unless problems are being collected
    while True:
        nodes = _nodes(legs, swallowed, cramped, problems)
        junctions = _grouped(nodes, problems, most_joined)
        gone = {end for link in swallowed for end in (link, link.far)}
        left = [leg for leg in legs if leg not in gone]
        for junction in junctions:
            with problems.about(Fault.CROSSWALKS, junction.specs):
                prepare(junction)
        if not any(is_too_short(leg) and leg not in refused for leg in left[::2]):
            shape_all(_worth_shaping(junctions, problems), problems, cache)
        short = [leg for leg in left[::2] if is_too_short(leg) and leg not in refused]
        if not short:
            return junctions, left
        refused.update(short)
        for leg in short:
            with problems.about(Fault.SHORT, roads=[leg.road]):
                _check_can_join(leg, nodes)
                refused.remove(leg)
                if leg.is_internal:
                    swallowed.append(leg)
                leg.is_internal = leg.far.is_internal = True


def _worth_shaping(junctions: list[BuiltJunction], problems: Problems) -> list[BuiltJunction]:
    faults = Fault.KERBS, Fault.GROUP, Fault.CROSSWALKS
    unfit = {name for each in problems.found if each.fault in faults for name in each.places}
    return [junction for junction in junctions if unfit.isdisjoint(junction.specs)]


def _nodes(
    legs: list[Leg],
    swallowed: list[Leg],
    cramped: Container[str],
    problems: Problems,
) -> dict[str, Node]:
    around: dict[str, list[Leg]] = {leg.place: [] for leg in legs if leg.spec}
    for leg in sorted(legs, key=_bearing):
        leg.mouth_m, leg.line_m, leg.walks_m = 0.0, 0.0, (0.0, 0.0)
        if leg.spec:
            around[leg.place].append(leg)
    nodes = {place: _node(ends) for place, ends in around.items()}
    for place, node in nodes.items():
        with problems.about(Fault.KERBS, [place]):
            node.fit_kerbs(place in cramped)
            if place not in cramped:
                node.ease_taper()
    for link in swallowed:
        node, other = nodes[link.place], nodes[link.far.place]
        with problems.about(Fault.GROUP, [link.place, link.far.place]):
            if len({*node.legs, *other.legs}) < 4:
                cause = "too short, and its junctions lead nowhere else"
                raise LevelError(f"roads.{link.road}: {cause}")
            node.absorb(link, other)
            nodes.update({place: node for place, each in nodes.items() if each is other})
    for link in swallowed:
        with problems.about(Fault.KERBS, [link.place]):
            nodes[link.place].fit_kerbs(link.place in cramped)
    return nodes


def _bearing(leg: Leg) -> float:
    """From its junction's middle. Roads that leave side by side are told apart by their offsets."""
    east_m, north_m = leg.spec.offsets_m.get(leg.road, (0, 0)) if leg.spec else (0, 0)
    dx, dy = leg.direction.tolist()
    return math.atan2(dy + north_m * leg.hand / BEARING_AT_M, dx + east_m / BEARING_AT_M)


def _node(legs: list[Leg]) -> Node:
    spec = legs[0].spec
    if spec and spec.control == "roundabout":
        usual_m = ROUNDABOUT_M if spec.ring_lanes == 1 else TWO_LANE_ROUNDABOUT_M
        return Ring(legs, spec.radius_m or usual_m, lanes=spec.ring_lanes)
    return Ring(legs, TURNING_CIRCLE_M) if len(legs) == 1 else Node(legs)


def _grouped(nodes: dict[str, Node], problems: Problems, most_joined: int) -> list[BuiltJunction]:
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
        with problems.about(Fault.GROUP, junctions[-1].specs):
            _check_group(junctions[-1], most_joined)
    return junctions


def _check_group(junction: BuiltJunction, most_joined: int) -> None:
    if len(junction.specs) > most_joined or not junction.legs:
        names = ", ".join(list(junction.specs)[: most_joined + 1])
        raise LevelError(
            f"junctions.{junction.name}: {names} are too close to store a bus between them; at "
            f"most {most_joined} can act as one, and they need a longer road that leads out"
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
