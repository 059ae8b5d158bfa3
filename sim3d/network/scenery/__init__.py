"""What stands beside the roads, derived from their shapes. No agent ever senses any of it."""

import numpy as np

from sim3d.network.layout import Layout
from sim3d.network.scenery.blocks import build_block
from sim3d.network.scenery.land import survey_land
from sim3d.network.scenery.outskirts import build_outskirts
from sim3d.network.scenery.parks import build_park
from sim3d.network.scenery.parts import Building, Light, Patch, Prop, Scenery
from sim3d.network.scenery.roadside import furnish_verges, place_signals, place_signs

__all__ = ["Building", "Light", "Patch", "Prop", "Scenery", "build_scenery"]


def build_scenery(layout: Layout) -> Scenery:
    """One layout always gives the same scenery, whatever the simulation's seed."""
    land = survey_land(layout)
    scenery = Scenery(land.roadway, land.sidewalks, land.run_ons)
    random = np.random.default_rng(7)
    place_signs(scenery, layout)
    place_signals(scenery, layout)
    furnish_verges(scenery, layout, random)
    signals = np.reshape(
        [each.at for each in layout.junctions if each.control == "signal"], (-1, 2)
    )
    for plot in land.built_plots:
        build_block(scenery, plot, signals, random)
    for plot in land.park_plots:
        build_park(scenery, plot, layout, random)
    build_outskirts(scenery, land, layout, random)
    return scenery
