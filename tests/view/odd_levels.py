"""Small levels with what the bundled ones lack: heights, very wide roads, and split signals."""

import tempfile
from functools import cache
from pathlib import Path

from sim3d.level import load_level
from sim3d.level.grid import grid_text
from sim3d.network import build_network
from sim3d.scenery import build_scenery

ONE_ROAD = """
version = 1
[gates]
west = { at = [-80, 0] }
east = { at = [80, 30] }
[roads]
lane = { from = "west", to = "east", via = [[0, -20]] }
"""

RAISED = """
version = 1
[population]
vehicles = 30
pedestrians = 80
[junctions]
top = { at = [0, 0], height_m = 6, control = "signal" }
ring = { at = [150, 0], height_m = 10, control = "roundabout" }
foot = { at = [0, -130], control = "stop" }
[gates]
west = { at = [-130, 0] }
north = { at = [0, 130], height_m = 4 }
east = { at = [290, 0], height_m = 3 }
far_north = { at = [150, 150] }
south = { at = [-100, -130] }
under_west = { at = [-110, -45] }
under_east = { at = [120, -55] }
[roads]
west_ramp = { from = "west", to = "top", lanes = 2 }
north_ramp = { from = "north", to = "top", sidewalks = "left" }
viaduct = { from = "top", to = "ring" }
east_ramp = { from = "ring", to = "east", sidewalks = "none" }
ring_ramp = { from = "ring", to = "far_north" }
south_ramp = { from = "top", to = "foot", via = [[0, -65, 6]] }
south_road = { from = "foot", to = "south" }
under = { from = "under_west", to = "under_east" }
"""

SUNKEN = """
version = 1
[population]
vehicles = 30
pedestrians = 80
[junctions]
pit = { at = [110, 0], height_m = -4, control = "signal" }
[gates]
west = { at = [-130, 0] }
east = { at = [220, 0] }
side = { at = [60, 100], height_m = -2 } # a road leaves no room for a hill behind it
north = { at = [30, 135] }
south = { at = [-20, -90] }
[roads]
underpass = { from = "west", to = "pit", via = [[-110, 0, 0], [-20, 0, -5.5], [20, 0, -5.5]] }
east_ramp = { from = "pit", to = "east" }
side_ramp = { from = "pit", to = "side", via = [[110, 100]], sidewalks = "none" }
over = { from = "south", to = "north", lanes = 2 }
"""

WIDE = """
version = 1
[population]
vehicles = 90
pedestrians = 60
[junctions.centre]
at = [0, 0]
control = "signal"
pockets = { south_road.left_m = 30, south_road.right_m = 30 }
phases = [
    { green = ["west_road", "east_road"] },
    { green = ["south_road straight right", "north_road"] },
    { green = ["south_road left"] },
    { walk = ["west_road", "east_road", "south_road", "north_road"] },
]
[junctions]
zebra = { at = [0, 90], control = "yield" }
bend = { at = [0, 160] }
[gates]
west = { at = [-170, 0] }
east = { at = [170, 0] }
south = { at = [0, -170] }
north = { at = [90, 200] }
[roads]
west_road = { from = "west", to = "centre", lanes = 10 }
east_road = { from = "east", to = "centre", lanes = 10, back_lanes = 7 }
south_road = { from = "south", to = "centre", lanes = 2 }
north_road = { from = "zebra", to = "centre", lanes = 2 }
beyond = { from = "zebra", to = "bend", lanes = 2 }
far = { from = "bend", to = "north", lanes = 3, back_lanes = 1 }
"""

WRITTEN = {
    "grid": grid_text(2),
    "tight_grid": grid_text(2, block_length_m=50, control="all-way-stop"),
    "one_road": ONE_ROAD,
    "raised": RAISED,
    "sunken": SUNKEN,
    "wide": WIDE,
    "wide_left": WIDE.replace("[population]", '[settings]\ndrive = "left"\n[population]'),
}
LEVELS = [
    "four_blocks",
    "old_town",
    "crossroads",
    "roundabout",
    "green_wave",
    "left_town",
    "whole_streets",
    *WRITTEN,
]


@cache
def layout_of(level):
    if level not in WRITTEN:
        return build_network(load_level(level)).layout
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "level.toml"
        path.write_text(WRITTEN[level])
        return build_network(load_level(path)).layout


@cache
def scenery_of(level):
    return build_scenery(layout_of(level))
