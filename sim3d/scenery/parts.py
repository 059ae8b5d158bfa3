"""What scenery is made of. Metres and radians, as in the layout."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiLineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Layout, Place

HORIZON_M = 4000.0  # how far the ground reaches beyond the town
STOREY_M = 3.1
ROOF_M = 1.5  # roughly what a parapet or a pitched roof adds

Flags = NDArray[np.bool_]
Surface = Literal[
    "grass",
    "lawn",
    "mown",
    "field",
    "water",
    "soil",
    "paving",
    "gravel",
    "flags",
    "setts",
    "flagstones",
    "risers",
    "square",
    "joints",
    "town",
    "dry",
    "asphalt",
    "car_park",
    "concrete",
    "rubble",
    "sand",
    "vineyard",
    "wood",
    "scrub",
    "turf",
    "garden",
    "pitch",
    "lines",
    "ballast",
    "track",
    "platform",
    "platform_edge",
    "planks",
]


class Building(NamedTuple):
    outline: Points  # counter-clockwise, and not closed
    fronts: tuple[bool, ...]  # whether the side from each corner to the next faces a street
    storeys: int
    kind: Literal["town", "house", "civic", "works"]
    variety: int  # a random number from which its looks are chosen
    given_height_m: float = 0.0  # to the top of its roof, if the level says
    holes: tuple[Points, ...] = ()  # its courtyards, clockwise

    @property
    def footprint(self) -> Polygon:
        return Polygon(self.outline, self.holes)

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
    is_on_road: bool = False  # and not a kerb's height above it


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
    verge_m: Points  # at each point
    reach_m: Points  # likewise, from the kerb to the wall
    is_deck: Flags  # for each segment
    wall_tops: Points  # the heights at both ends of each segment
    bank_m: Points  # at each point, how high a grassy bank rises against the wall
    dead_ends: tuple[bool, bool]  # whether the sidewalk stops at its first and at its last point


class Pier(NamedTuple):
    x: float
    y: float
    z: float  # of the road that it carries
    foot_m: float = 0.0  # below 0 in water


class Water(NamedTuple):
    area: Polygon
    depth_m: float  # from the roads' level down to its surface
    deck: BaseGeometry  # the roads, paths and tracks that pass over it at that level
    bridge_sides: list[Points]  # the edges of those, with the deck on their left


class TrafficIsland(NamedTuple):
    """Kerbed ground within a roadway: a median, a refuge or a slip lane's island."""

    outline: BaseGeometry  # less the cuts that crosswalks pass through
    cuts: BaseGeometry
    lawn: BaseGeometry
    rim: MultiLineString  # lines with heights

    def heights(self, points: Points) -> Points:
        """Of the road beside each."""
        lines = [shapely.get_coordinates(line, include_z=True) for line in self.rim.geoms]
        ends = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
        if not np.ptp(ends[..., 2]):
            return np.full(len(points), ends[0, 0, 2])
        # A motorway's median is kilometres long, so each point looks at one segment only.
        segments = shapely.STRtree(np.asarray(shapely.linestrings(ends)))
        spots = np.asarray(shapely.points(points))
        nearest = segments.geometries[segments.nearest(spots)]
        along_m = shapely.line_locate_point(nearest, spots)
        return np.asarray(shapely.get_z(shapely.line_interpolate_point(nearest, along_m)))


@dataclass(frozen=True, eq=False)
class Portal:
    """The mouth of the tunnel at a gate, and what covers the road behind it."""

    mouth: Pose  # on the road's centre line, looking in
    z: float
    half_width_m: float
    depth_m: float  # to the gate
    sections: Points  # of the cover, from the mouth back; each from right to left, with heights
    is_hill: bool

    @cached_property
    def footprint(self) -> BaseGeometry:
        return shapely.MultiPoint(self.sections[..., :2].reshape(-1, 2)).convex_hull

    @property
    def slopes(self) -> Points:
        """Counter-clockwise triangles."""
        near, far = self.sections[:-1], self.sections[1:]
        halves = (near[:, :-1], far[:, :-1], far[:, 1:]), (near[:, :-1], far[:, 1:], near[:, 1:])
        return np.stack([np.stack(half, axis=2) for half in halves]).reshape(-1, 3, 3)


@dataclass
class Scenery:
    layout: Layout  # with kerbs across the gates, and paths in parks that had none
    roadway: BaseGeometry  # the asphalt that lies level with the ground
    sidewalks: BaseGeometry  # beside that, with their verges
    other_roadway: BaseGeometry  # raised or sunken, in plan
    slabs: list[Slab] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    piers: list[Pier] = field(default_factory=list)
    islands: list[Place] = field(default_factory=list)
    traffic_islands: list[TrafficIsland] = field(default_factory=list)
    portals: list[Portal] = field(default_factory=list)
    masts: list[Mast] = field(default_factory=list)
    waters: list[Water] = field(default_factory=list)
    covers: list[Patch] = field(default_factory=list)  # painted before the roads, and so under them
    patches: list[Patch] = field(default_factory=list)
    buildings: list[Building] = field(default_factory=list)
    hedges: list[Polygon] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    beacons: list[Light] = field(default_factory=list)  # at crossings


def polygons(shape: BaseGeometry) -> list[Polygon]:
    """The polygons in whatever a shapely operation returned."""
    parts = getattr(shape, "geoms", [shape])
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]
