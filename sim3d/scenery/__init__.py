"""What stands beside the roads, derived from their shapes. No agent ever senses any of it."""

import numpy as np

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import approaches
from sim3d.scenery.blocks import build_block
from sim3d.scenery.islands import plant_islands
from sim3d.scenery.land import survey_land
from sim3d.scenery.mapped import build_mapped_town, plant_parks
from sim3d.scenery.outskirts import build_outskirts
from sim3d.scenery.parks import build_park
from sim3d.scenery.parts import Building, Edge, Light, Mast, Patch, Prop, Scenery, Slab
from sim3d.scenery.roadside import furnish_verges
from sim3d.scenery.signals import place_signals
from sim3d.scenery.signs import place_road_signs, place_signs
from sim3d.scenery.stops import place_doors, place_stops

__all__ = ["Building", "Edge", "Light", "Mast", "Patch", "Prop", "Scenery", "Slab", "build_scenery"]

SEED = 8


def build_scenery(layout: Layout) -> Scenery:
    """One layout always gives the same scenery, whatever the simulation's seed."""
    land = survey_land(layout)
    scenery = Scenery(land.layout, land.roadway, land.sidewalks, land.structures.roadway)
    scenery.slabs, scenery.edges = land.structures.slabs, land.structures.edges
    scenery.piers = land.structures.piers
    scenery.patches.append(Patch("grass", land.under_structures))
    # A stream each, so that moving a lamp does not repaint the town.
    for_verges, for_blocks, for_parks, for_country = np.random.default_rng(SEED).spawn(4)
    arriving = approaches(layout)
    place_signs(scenery, layout, arriving)
    place_signals(scenery, layout, arriving, land.pavement)
    place_stops(scenery, layout)
    place_road_signs(scenery, layout, arriving, land.pavement)
    plant_islands(scenery, layout, arriving, land.pavement)
    furnish_verges(scenery, layout, arriving, land.pavement, for_verges)
    signals = np.reshape(
        [each.at for each in layout.junctions if each.control == "signal"], (-1, 2)
    )
    if layout.buildings:
        build_mapped_town(scenery, land, layout, for_blocks)
    else:
        for plot in land.built_plots:
            build_block(scenery, plot, signals, for_blocks)
        build_outskirts(scenery, land, layout, for_country)
    for plot in land.park_plots:
        build_park(scenery, plot, layout, for_parks)
    plant_parks(scenery, land, for_parks)
    place_doors(scenery, layout)
    return scenery
