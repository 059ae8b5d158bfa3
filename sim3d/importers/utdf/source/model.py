"""The nodes, links, movements and controllers of a UTDF file."""

from dataclasses import dataclass, field
from enum import Enum

from sim3d.geometry.polyline import Points

TURNS = ("U", "L2", "L", "T", "R", "R2")  # from the driver's left to right


class Kind(Enum):
    SIGNAL = 0
    EXTERNAL = 1
    BEND = 2
    UNSIGNALISED = 3
    ROUNDABOUT = 4


@dataclass(eq=False)
class Link:
    """One direction of a street, from one node to the next."""

    start: str
    end: str
    bound: str  # NB, SW and so on
    lanes: int  # into a junction, its movements say more
    speed_kmh: float
    name: str = ""
    median_m: float = 0.0  # it includes the lanes for turning left
    curve: Points | None = None  # the control point of its Bézier curve, near its end


@dataclass(eq=False)
class Movement:
    node: str
    bound: str
    turn: str
    start: str  # the nodes that it comes from and goes to
    end: str
    lanes: int = 0  # its own, bays included
    shares_left: bool = False
    shares_right: bool = False
    bay_lanes: int = 0  # from its side of the road; any beyond its own are its neighbour's
    bay_m: float = 0.0
    width_m: float = 0.0
    volume: float = 0.0  # an hour, after growth
    demand: float = 0.0  # the same, unless that is impossible
    phf: float = 1.0  # the peak hour factor
    heavy: float = 0.0  # the share of heavy vehicles
    people: float = 0.0  # an hour, on the crosswalk that it turns over
    protected: tuple[int, ...] = ()  # phases
    permitted: tuple[int, ...] = ()
    is_channelised: bool = False  # it passes the signal or sign, by an island or on a free turn
    turns_on_red: bool = True
    sign: str = ""  # "stop", "yield" or none

    @property
    def label(self) -> str:
        return self.bound + self.turn

    @property
    def place(self) -> str:
        return f"{self.node} {self.label}"


@dataclass(eq=False)
class Node:
    id: str
    kind: Kind
    at: Points
    links: dict[str, Link] = field(default_factory=dict)  # that come in, by where they start
    movements: list[Movement] = field(default_factory=list)
    people_phases: tuple[int, ...] = ()  # for people alone
    ring_m: float = 0.0  # of a roundabout, to its outer edge
    ring_lanes: int = 1

    @property
    def is_junction(self) -> bool:
        return self.kind not in (Kind.EXTERNAL, Kind.BEND)

    @property
    def is_counted(self) -> bool:
        return any(movement.volume for movement in self.movements)

    def coming_from(self, start: str) -> list[Movement]:
        return [movement for movement in self.movements if movement.start == start]

    def going_to(self, end: str) -> list[Movement]:
        return [movement for movement in self.movements if movement.end == end]


@dataclass
class Phase:
    number: int
    barrier: int
    ring: int
    position: int
    split_s: float
    start_s: float | None  # on the clock that all controllers share
    min_green_s: float
    max_green_s: float
    passage_s: float
    yellow_s: float
    red_clearance_s: float
    walk_s: float
    flashing_s: float
    recall: str
    dual_entry: bool
    people_calls: float  # an hour

    @property
    def green_s(self) -> float:
        return self.split_s - self.yellow_s - self.red_clearance_s

    def can_run_with(self, other: "Phase") -> bool:
        return other is self or (other.barrier == self.barrier and other.ring != self.ring)


@dataclass(eq=False)
class Controller:
    nodes: list[str]
    is_actuated: bool
    keeps_cycle: bool
    cycle_s: float
    offset_s: float
    referenced_to: int
    reference: tuple[int, ...]  # phases
    phases: dict[int, Phase]  # in the order in which they run


@dataclass
class Model:
    is_metric: bool
    nodes: dict[str, Node]
    controllers: dict[str, Controller]  # by each node that one runs
    lane_width_m: float
    heavy: float
    merging_gap_s: float

    def neighbours(self) -> dict[str, list[str]]:
        return {name: list(node.links) for name, node in self.nodes.items()}
