"""What scenery is made of. Metres and radians, as in the layout."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout import Street

Surface = Literal["grass", "lawn", "mown", "field", "paving", "gravel", "water", "soil"]


class Building(NamedTuple):
    outline: Points  # counter-clockwise, and not closed
    fronts: tuple[bool, ...]  # whether the side from each corner to the next faces a street
    storeys: int
    kind: Literal["town", "house"]
    variety: int  # a random number from which its looks are chosen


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


class Light(NamedTuple):
    """A lamp housing that shows a signal to those whom it faces."""

    model: Literal["signal_head", "pedestrian_signal"]
    signal: str
    x: float
    y: float
    z: float
    heading: float


@dataclass
class Scenery:
    roadway: BaseGeometry  # all the asphalt, run-ons included
    sidewalks: BaseGeometry  # with their verges
    run_ons: tuple[Street, ...]  # the roads beyond the gates, which are only for show
    patches: list[Patch] = field(default_factory=list)
    buildings: list[Building] = field(default_factory=list)
    hedges: list[Polygon] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)


def polygons(shape: BaseGeometry) -> list[Polygon]:
    """The polygons in whatever a shapely operation returned."""
    parts = getattr(shape, "geoms", [shape])
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]
