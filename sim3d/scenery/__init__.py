"""What stands beside the roads, derived from their shapes. No agent ever senses any of it."""

import numpy as np
import shapely

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import approaches
from sim3d.scenery.blocks import build_block
from sim3d.scenery.driveways import lay_drives
from sim3d.scenery.fittings.posts import place_posts
from sim3d.scenery.fittings.roadside import furnish_verges, green_verges
from sim3d.scenery.fittings.signals import place_beacons, place_belisha_beacons, place_signals
from sim3d.scenery.fittings.signs import place_road_signs, place_signs
from sim3d.scenery.fittings.stops import place_doors, place_stops
from sim3d.scenery.footways import lay_footways
from sim3d.scenery.islands import plant_islands
from sim3d.scenery.land import Land, survey_land
from sim3d.scenery.mapped.bollards import place_bollards
from sim3d.scenery.mapped.covers import Covers, lay_covers
from sim3d.scenery.mapped.railways import corridor, viaduct_piers
from sim3d.scenery.mapped.standing_room import StandingRoom
from sim3d.scenery.mapped.town import build_mapped_town
from sim3d.scenery.mapped.trees import plant_covers, plant_given_trees
from sim3d.scenery.mapped.water import fill_water
from sim3d.scenery.medians import build_traffic_islands
from sim3d.scenery.outskirts import build_outskirts
from sim3d.scenery.parks import build_park, plant_green
from sim3d.scenery.parts import Building, Edge, Light, Mast, Patch, Prop, Scenery, Slab
from sim3d.scenery.planting import PLANTED, WILD, unwooded, uproot
from sim3d.scenery.portals import has_country, plant_hill

__all__ = ["Building", "Edge", "Light", "Mast", "Patch", "Prop", "Scenery", "Slab", "build_scenery"]

SEED = 8


def build_scenery(layout: Layout) -> Scenery:
    """One layout always gives the same scenery, whatever the simulation's seed."""
    land = survey_land(layout)
    scenery = Scenery(land.layout, land.roadway, land.sidewalks, land.structures.roadway)
    scenery.slabs, scenery.edges = land.structures.slabs, land.structures.edges
    scenery.piers, scenery.portals = land.structures.piers, land.portals
    if has_country(layout):
        scenery.patches.append(Patch("grass", land.under_structures))
    # A stream each, so that moving a lamp does not repaint the town.
    for_streets, *for_land, for_hills, for_areas = np.random.default_rng(SEED).spawn(6)
    _fit_streets(scenery, land, layout, for_streets)
    _cover_land(scenery, land, layout, *for_land)
    room = StandingRoom(scenery, land)
    _lay_given_land(scenery, land, room, for_areas)
    uproot(scenery, land.footways.buffer(0.8, quad_segs=1), WILD)
    lay_footways(scenery, land.footways, shapely.union_all([*layout.park_areas, *land.park_plots]))
    plant_given_trees(scenery, land, room, for_areas)
    place_bollards(scenery, land, room)
    uproot(scenery, land.hills.buffer(2.5, quad_segs=1), PLANTED)
    place_doors(scenery, layout, land.footways)
    lay_drives(scenery, layout)
    scenery.props += [tree for each in land.portals for tree in plant_hill(each, for_hills)]
    return scenery


def _fit_streets(scenery: Scenery, land: Land, layout: Layout, random: np.random.Generator) -> None:
    arriving = approaches(layout)
    place_signs(scenery, layout, arriving)
    place_signals(scenery, layout, arriving, land.pavement)
    place_beacons(scenery, layout)
    place_belisha_beacons(scenery, layout, arriving)
    place_stops(scenery, layout)
    place_road_signs(scenery, layout, arriving, land.pavement)
    plant_islands(scenery, layout, arriving, land.pavement)
    green_verges(scenery, layout)
    treeless = unwooded(layout) | land.water
    shapely.prepare(treeless)
    furnish_verges(scenery, layout, arriving, land.pavement, treeless, random)
    build_traffic_islands(scenery, layout, land.pavement, random)
    uproot(scenery, treeless, ("tree", "street_tree"))
    place_posts(scenery, layout)


def _cover_land(
    scenery: Scenery, land: Land, layout: Layout, *streams: np.random.Generator
) -> None:
    for_blocks, for_parks, for_country = streams
    signals = np.reshape(
        [each.at for each in layout.junctions if each.control == "signal"], (-1, 2)
    )
    if layout.buildings:
        build_mapped_town(scenery, layout, for_blocks)
    else:
        for plot in land.built_plots:
            build_block(scenery, plot, signals, for_blocks)
    if has_country(layout):
        build_outskirts(scenery, land, layout, for_country)
    for green in land.greens:
        plant_green(scenery, green, land.footways, for_parks)
    for plot in land.park_plots:
        build_park(scenery, plot, land.footways, for_parks)


def _lay_given_land(
    scenery: Scenery, land: Land, room: StandingRoom, random: np.random.Generator
) -> None:
    layout = land.layout
    covers = Covers(land, layout)
    lay_covers(scenery, land, covers, with_ground=not has_country(layout))
    if layout.railways:
        scenery.piers += viaduct_piers(layout, [*layout.roadways, land.sidewalks, land.footways])
        tracks = shapely.union_all([corridor(each, 1.0) for each in layout.railways])
        uproot(scenery, tracks, PLANTED)
    plant_covers(scenery, land, covers, room, random)
    fill_water(scenery, land)
