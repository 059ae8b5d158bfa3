"""The network as shapes on the ground, for whoever draws or exports it.

Metres and radians; x is east, y north, z up, and headings run counter-clockwise from east.
Recordings store a `Layout` by these names, so a new field needs a default.
"""

from dataclasses import dataclass
from typing import Literal

from sim3d.level.junction import Control
from sim3d.level.land import Cover, Ground, SpeedUnit, Style, Use
from sim3d.network.layout.fields import Area, Heights, Line

Point = tuple[float, float]
Sign = Literal["none", "yield", "stop", "signal"]  # from the least strict to the most


@dataclass(frozen=True)
class Lane:
    """One lane of a street, which it follows from end to end."""

    left_m: float  # from the street's centre line to the lane's
    forward: bool  # whether traffic runs the way that the centre line does
    opens_m: float  # a turn pocket is closed until this far from where its traffic enters
    width_m: float = 3.5
    type: str = "lane"  # or bus_lane, cycle_lane or turn_lane


@dataclass(frozen=True)
class Strip:
    """A part of a street's width that nobody travels along, or a centre turn lane.

    Each direction that turns from that has it as a `Lane` too. "island" is the strip between a slip
    lane and the others, which is only painted until its `Island` begins.
    """

    type: str  # turn_lane, parking, median, buffer or island
    left_m: float
    width_m: float


@dataclass(frozen=True)
class Street:
    """A road between the stop lines at its ends."""

    name: str
    title: str  # what the level calls it, for people to read; it may be empty
    centre: Line
    heights: Heights  # one for each point
    lanes: tuple[Lane, ...]  # from right to left
    lane_width_m: float  # of its first lane for all traffic
    half_width_m: float  # from the centre line to the kerb
    speed_limit_kmh: float
    inside_junction: bool  # so short that the junctions at its ends act as one
    # The index in `Layout.roadways` of the junction at its start and at its end; None at a gate.
    ends: tuple[int | None, int | None]
    strips: tuple[Strip, ...] = ()  # from right to left
    humps_m: tuple[float, ...] = ()  # along the centre line
    is_shared: bool = False  # level from wall to wall, and people cross it anywhere
    bars_motors: bool = False  # no lane admits any motor vehicle


@dataclass(frozen=True)
class Sidewalk:
    """A strip to the left of `kerb`: first a verge for trees and poles, then the part walked on.

    One that rings a block ends on its first point.
    """

    kerb: Line
    heights: Heights  # of the road beside each point
    verge_m: float
    width_m: float
    # Where the two widths vary along it, they are the least, and these are the walked part's edges.
    front: Line | None = None
    back: Line | None = None


@dataclass(frozen=True)
class StopLine:
    """Where one lane meets a junction. `control` is "none" on a lane that has no sign or signal."""

    junction: str
    road: str
    middle: Point
    z: float
    heading: float  # the direction of travel
    width_m: float
    to_kerb_m: float  # from the middle to the kerb on the side that traffic keeps to
    control: Sign
    signal: str  # the ids of the lane's signals, separated by spaces
    arrows: tuple[str, ...]  # of left, straight, right and back; or merge, if the lane ends
    lane_type: str = "lane"
    box_m: float = 0.0  # drivers stop this far before it, and leave the rest to cyclists


@dataclass(frozen=True)
class Crosswalk:
    """A crossing from kerb to kerb, or to an island. `start` and `end` lie on its centre line."""

    junction: str
    start: Point
    end: Point
    z: float
    width_m: float
    control: Literal["signal", "zebra"]
    signal: str
    is_diagonal: bool
    area: Area
    is_raised: bool = False
    has_beacon: bool = False


@dataclass(frozen=True)
class Island:
    """Ground within a roadway that no vehicle drives on. Its outline has heights."""

    type: Literal["median", "refuge", "slip"]  # the last two have a crosswalk through them
    area: Area


@dataclass(frozen=True)
class ParkingBay:
    at: Point  # its middle
    z: float
    heading: float  # the direction of travel
    length_m: float
    width_m: float


@dataclass(frozen=True)
class Footpath:
    """It ends in the middle of the sidewalk or footpath that it joins."""

    centre: Line
    width_m: float
    is_steps: bool = False


@dataclass(frozen=True)
class Bench:
    at: Point  # between the two who sit on it
    heading: float  # the way that they face


@dataclass(frozen=True)
class Place:
    """A junction or a gate."""

    name: str
    at: Point
    z: float
    control: Control | Literal["gate"]
    island_m: float = 0.0  # the radius of a roundabout's island
    lane_line_m: float = 0.0  # and of the line between its lanes, if it has two


@dataclass(frozen=True)
class BusStop:
    """People wait in a row on the verge, from `at` forward."""

    name: str
    title: str
    at: Point  # on the kerb, abreast of a stopped bus's nose
    z: float
    heading: float  # the direction of travel
    queue_m: float
    pull_in_m: float = 0.0  # how far from the middle of its lane a bus stands
    is_bay: bool = False


@dataclass(frozen=True)
class Driveway:
    """A gate beside a road. It is not among a layout's `gates`."""

    name: str
    at: Point  # the middle of its dropped kerb
    z: float
    heading: float  # the direction of travel
    width_m: float
    lanes_m: tuple[float, float]  # from the kerb to the middles of its nearest and farthest lanes
    verge_m: float
    sidewalk_m: float  # 0 if there is none


@dataclass(frozen=True)
class BusLine:
    name: str
    title: str
    stops: tuple[str, ...]


@dataclass(frozen=True)
class Door:
    """Where errands start and end. People pass out of sight 1.5 m behind it."""

    at: Point  # on the sidewalk's back edge
    z: float
    heading: float  # out towards the road


@dataclass(frozen=True)
class Building:
    """One of the level's own, clear of every road and sidewalk."""

    outline: Line  # counter-clockwise; the first point is not repeated
    height_m: float
    holes: tuple[Line, ...] = ()  # its courtyards, clockwise
    use: Use = "mixed"


@dataclass(frozen=True)
class LandArea:
    """Roads may run through it."""

    cover: Cover
    area: Area


@dataclass(frozen=True)
class Railway:
    """One track."""

    centre: Line
    heights: Heights  # one for each point
    gauge_m: float
    is_paved: bool  # its rails lie flush in the road or the ground, with no ballast


@dataclass(frozen=True)
class Tree:
    """Where the level has it, which may be on a road."""

    at: Point
    height_m: float  # 0 if it is not known
    is_conifer: bool


@dataclass(frozen=True)
class Layout:
    """Everything fixed that can be seen of a network."""

    drive: Literal["left", "right"]
    # Kerb to kerb, with heights: first one for each street, in order, then the junctions'.
    roadways: tuple[Area, ...]
    streets: tuple[Street, ...]
    sidewalks: tuple[Sidewalk, ...]
    bare_kerbs: tuple[Sidewalk, ...]  # the kerbs that have no sidewalk, so of no width
    stop_lines: tuple[StopLine, ...]
    crosswalks: tuple[Crosswalk, ...]
    junctions: tuple[Place, ...]
    gates: tuple[Place, ...]
    # "junction:road" for all of a road's traffic, or for what has no signal of its own;
    # "junction:road:left" and the like for an arrow; "junction:road:walk" for people.
    signals: tuple[str, ...]
    parks: tuple[Point, ...]  # a block that holds one of these points is a park
    bus_stops: tuple[BusStop, ...] = ()
    bus_lines: tuple[BusLine, ...] = ()
    doors: tuple[Door, ...] = ()  # none unless people have errands
    buildings: tuple[Building, ...] = ()
    park_areas: tuple[Area, ...] = ()  # roads may run through them
    credit: str = ""  # to be shown with the level
    islands: tuple[Island, ...] = ()
    parking_bays: tuple[ParkingBay, ...] = ()
    footpaths: tuple[Footpath, ...] = ()
    squares: tuple[Area, ...] = ()
    benches: tuple[Bench, ...] = ()
    fountains: tuple[Point, ...] = ()  # each in a park, with a round footpath about it
    style: Style = "american"
    speed_signs: SpeedUnit | None = None
    ground: Ground = "grass"
    land_areas: tuple[LandArea, ...] = ()
    railways: tuple[Railway, ...] = ()
    trees: tuple[Tree, ...] = ()
    bollards: tuple[Point, ...] = ()
    square_walks: tuple[Footpath, ...] = ()  # the lines that people keep to on the squares
    driveways: tuple[Driveway, ...] = ()
