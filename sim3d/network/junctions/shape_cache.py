"""Shapes every junction. Geometry is cached by shape, so those that are alike share it."""

from collections import Counter
from collections.abc import Hashable

from sim3d.network.junctions.lane_use import far_lane_use, links_at
from sim3d.network.junctions.links import Link
from sim3d.network.junctions.shaping import BuiltJunction, lay_crosswalks, shape
from sim3d.network.junctions.turns import Turn
from sim3d.network.problems import Fault, Problems
from sim3d.network.roads.legs import ShapeCache

# With more than this of one shape, curves are copied too. A copy differs from a fresh curve in its
# last bits, so a small level, which gains no time by it, does without.
MANY_ALIKE = 200


def shape_all(junctions: list[BuiltJunction], problems: Problems, cache: ShapeCache) -> None:
    keys = [_shape_key(junction) for junction in junctions]
    counts, models = Counter(keys), dict[Hashable, BuiltJunction]()
    for junction, shape_key in zip(junctions, keys, strict=True):
        if shape_key in models:
            _copy_shape(junction, models[shape_key], with_curves=counts[shape_key] > MANY_ALIKE)
            continue
        with problems.about(Fault.LANES, junction.specs):
            links = [link for node in junction.nodes for link in links_at(node)]
            with problems.about(Fault.TURNS, junction.specs):
                shape(junction, links, cache)
                if junction.turns:
                    models[shape_key] = junction


def _shape_key(junction: BuiltJunction) -> Hashable:
    """All that the shape of a plain junction of straight roads depends on."""
    legs, spec = junction.legs, junction.spec
    if junction.is_ring or len(junction.specs) > 1 or not all(leg.is_straight for leg in legs):
        return junction
    if spec.shapes_roads or spec.banned_turns or spec.turns_into or spec.offsets_m:
        return junction
    places = {leg.road: index for index, leg in enumerate(legs)}
    shape_key: list[Hashable] = [spec.plan, spec.sharp_corners, spec.height_m, spec.two_stage]
    shape_key += spec.corner_radius_m, spec.control == "signal"
    for leg in legs:
        shape_key += [round(each, 9) for each in leg.direction.tolist()]
        shape_key += round(leg.line_m, 6), leg.has_crosswalk, leg.is_too_short_to_weave
        shape_key += tuple(far_lane_use(leg)), leg.has_near_stop
        shape_key += leg.section.shape_key, leg.far.section.shape_key, leg.design_kinds
        for ways_out in (spec.turns.get(leg.road), spec.lane_use.get(leg.road)):
            shape_key.append(None if ways_out is None else _by_place(ways_out, places))
    return tuple(shape_key)


def _by_place(items: list[str], places: dict[str, int]) -> Hashable:
    """The words of each item, with roads' places in the junction instead of their names."""
    return tuple(tuple(places.get(word, word) for word in item.split()) for item in items)


def _copy_shape(junction: BuiltJunction, model: BuiltJunction, *, with_curves: bool) -> None:
    (node,), own = junction.nodes, dict(zip(model.legs, junction.legs, strict=True))
    for theirs, leg in own.items():
        leg.mouth_m, leg.crosswalk_m, leg.line_m = theirs.mouth_m, theirs.crosswalk_m, theirs.line_m
    for turn in model.turns:
        _, entry, entry_lane, leaving, *rest = turn.links[0]
        link = Link._make((node, own[entry], entry_lane, own[leaving], *rest))
        junction.turns.append(Turn((link,), turn.side, turn.kinds, turn if with_curves else None))
    if with_curves:
        node.original, node.shift = model.nodes[0], node.legs[0].centre[0] - model.legs[0].centre[0]
    junction.model, junction.cache = model, model.cache
    lay_crosswalks(junction)
