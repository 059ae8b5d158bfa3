"""The level's own trees, and invented ones in its parks, woods and gardens where it has none."""

import math

import numpy as np
import shapely
from numpy.random import Generator

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Tree
from sim3d.scenery.land import Land
from sim3d.scenery.mapped.covers import Covers
from sim3d.scenery.mapped.standing_room import StandingRoom
from sim3d.scenery.parts import Prop, Scenery
from sim3d.scenery.planting import near_given_trees, plant, scatter, uproot

MODEL_HEIGHTS_M = {"tree": 7.2, "street_tree": 6.65, "conifer": 8.6}
USUAL_HEIGHTS_M = 8.0, 11.0
SLIM_WITHIN_M = 3.0  # of a road or a wall
TRUNK_M = 0.3
MOST_TREES = 2500  # on each kind of ground
GARDEN_M, IN_SIGHT_M = 25.0, 400.0  # round a building; and from a road
# For each surface, the least spacing and what grows there.
PLANTING = {
    "lawn": (12.0, {"tree": 0.75, "conifer": 0.1, "bush": 0.15}),
    "wood": (7.0, {"tree": 0.7, "conifer": 0.3}),
    "scrub": (4.0, {"bush": 1.0}),
}
GARDENS = {"grass": {"tree": 0.8, "conifer": 0.2}, "dry": {"bush": 1.0}}


def plant_given_trees(scenery: Scenery, land: Land, room: StandingRoom, random: Generator) -> None:
    """Lamps and bins make way for them."""
    trees = land.layout.trees
    if not trees:
        return
    spots, is_placed = room.off_the_street(np.array([each.at for each in trees]))
    spots, is_clear = room.off_the_walks(spots, TRUNK_M)
    is_placed &= is_clear & ~room.is_blocked(spots, 0.2)
    is_slim = room.is_blocked(spots, SLIM_WITHIN_M) | room.is_on_street(spots, 0.5)
    trunks = shapely.MultiPoint(spots[is_placed & room.is_on_street(spots)]).buffer(
        1.2, quad_segs=1
    )
    uproot(scenery, trunks, ("lamp", "litter_bin", "cycle_stand", "bush", "flowers"))
    given = [
        _tree(trees[index], spots[index], random, is_slim=is_slim[index])
        for index in np.flatnonzero(is_placed)
    ]
    scenery.props += _rooted(given)


def plant_covers(
    scenery: Scenery, land: Land, covers: Covers, room: StandingRoom, random: Generator
) -> None:
    """No path or pond is invented."""
    in_sight = land.town.convex_hull.buffer(IN_SIGHT_M, quad_segs=2)
    for surface, (least_m, shares) in PLANTING.items():
        own = [index for index, patch in enumerate(covers.patches) if patch.surface == surface]
        if own:
            areas = [covers.patches[index].area & in_sight for index in own]
            spacing_m = max(least_m, math.sqrt(sum(each.area for each in areas) / MOST_TREES))
            spots = np.concatenate([scatter(each, spacing_m, random) for each in areas])
            spots = spots[np.isin(covers.on_top(spots), own)]
            if surface == "lawn":
                spots = spots[~near_given_trees(land.layout, spots)]
            scenery.props += _rooted(plant(_with_room(spots, room), shares, random))
    if land.layout.buildings and land.layout.ground in GARDENS:
        spots = _with_room(_in_gardens(land.layout, covers, random), room)
        scenery.props += _rooted(plant(spots, GARDENS[land.layout.ground], random))


def _in_gardens(layout: Layout, covers: Covers, random: Generator) -> Points:
    plots = shapely.envelope([shapely.Polygon(each.outline) for each in layout.buildings])
    around = shapely.union_all(shapely.buffer(plots, GARDEN_M, join_style="mitre"))
    spots = scatter(around, max(21.0, math.sqrt(around.area / MOST_TREES / 2)), random)
    gardens = [index for index, patch in enumerate(covers.patches) if patch.surface == "garden"]
    return spots[np.isin(covers.on_top(spots), [-1, *gardens]) & ~near_given_trees(layout, spots)]


def _rooted(trees: list[Prop]) -> list[Prop]:
    """A level's areas lie as low as its roads."""
    return [tree._replace(is_on_road=True) for tree in trees]


def _with_room(spots: Points, room: StandingRoom) -> Points:
    return spots[~(room.is_blocked(spots, 3.0) | room.is_on_street(spots, 2.0))]


def _tree(tree: Tree, at: Points, random: Generator, *, is_slim: bool) -> Prop:
    model = "street_tree" if is_slim else "conifer" if tree.is_conifer else "tree"
    height_m = tree.height_m or random.uniform(*USUAL_HEIGHTS_M)
    x, y = at.tolist()
    return Prop(model, x, y, random.uniform(0, math.tau), height_m / MODEL_HEIGHTS_M[model])
