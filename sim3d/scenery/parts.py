"""What scenery is made of. Metres and radians, as in the layout."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Place

STOREY_M = 3.1
ROOF_M = 1.5  # roughly what a parapet or a pitched roof adds

Flags = NDArray[np.bool_]
Surface = Literal["grass", "lawn", "mown", "field", "paving", "gravel", "water", "soil"]


class Building(NamedTuple):
    outline: Points  # counter-clockwise, and not closed
    fronts: tuple[bool, ...]  # whether the side from each corner to the next faces a street
    storeys: int
    kind: Literal["town", "house"]
    variety: int  # a random number from which its looks are chosen
    given_height_m: float = 0.0  # to the top of its roof, if the level says

    @property
    def height_m(self) -> float:
        return self.given_height_m or self.storeys * STOREY_M + ROOF_M


class Patch(NamedTuple):
    """A piece of ground. Later patches lie on top of earlier ones."""

    surface: Surface
    area: BaseGeometry


class Prop(NamedTuple):
    """A tree, a lamp, a sign. `model` names a file in `models/`."""

    model: str
    x: float
    y: float
    heading: float = 0.0
    scale: float = 1.0
    z: float = 0.0  # of the road beside it
    text: str = ""  # the digits on a speed limit's sign


class Light(NamedTuple):
    """A lamp housing that shows a signal to those whom it faces."""

    model: str
    signal: str
    x: float
    y: float
    z: float  # of the road beside it
    heading: float
    hung_m: float = 0.0  # how far above that


class Mast(NamedTuple):
    """A pole with an arm from which signal heads hang."""

    foot: Points
    tip: Points  # the end of the arm, in plan; the same as the foot where there is no room for one
    z: float
    is_gantry: bool  # a second pole stands under the tip


class Slab(NamedTuple):
    """A piece of roadway that is off the ground's level, or passes over a cutting."""

    outline: Points  # rows of x, y and z, counter-clockwise and not closed
    is_deck: bool  # there is air under it


class Edge(NamedTuple):
    """A kerb of such a roadway, with its sidewalk if it has one, and a wall beyond."""

    kerb: Points  # rows of x, y and z
    outward: Points
    verge_m: float
    reach_m: float  # from the kerb to the wall
    is_deck: Flags  # for each segment
    wall_tops: Points  # the heights at both ends of each segment
    bank_m: Points  # at each point, how high a grassy bank rises against the wall
    dead_ends: tuple[bool, bool]  # whether the sidewalk stops at its first and at its last point


class Pier(NamedTuple):
    x: float
    y: float
    z: float  # of the road that it carries


@dataclass
class Scenery:
    layout: Layout  # with the roads beyond the gates, which are only for show
    roadway: BaseGeometry  # the asphalt that lies level with the ground
    sidewalks: BaseGeometry  # beside that, with their verges
    other_roadway: BaseGeometry  # raised or sunken, in plan
    slabs: list[Slab] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    piers: list[Pier] = field(default_factory=list)
    islands: list[Place] = field(default_factory=list)
    masts: list[Mast] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    buildings: list[Building] = field(default_factory=list)
    hedges: list[Polygon] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)


def polygons(shape: BaseGeometry) -> list[Polygon]:
    """The polygons in whatever a shapely operation returned."""
    parts = getattr(shape, "geoms", [shape])
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]
