"""What a simulation shows of itself: read-only copies, safe to keep."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Names = NDArray[np.str_]


class Obstacle(NamedTuple):
    """A box on the ground, placed by its centre."""

    id: int
    x: float
    y: float
    heading: float
    length: float
    width: float
    z: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One row for each agent on the street, in order of id. Metres, seconds and radians."""

    time: float  # simulated seconds since the start
    id: Ints  # never reused
    kind: Names  # `car`, `suv`, `truck`, `bus`, `bicycle` or `pedestrian`
    x: Floats  # the centre of the footprint, east
    y: Floats  # the same, north
    z: Floats  # the height of the ground there
    heading: Floats  # counter-clockwise from east
    pitch: Floats  # nose up, on a ramp
    speed: Floats  # in m/s
    length: Floats  # of the footprint
    width: Floats  # of the footprint
    state: Names  # of its chart
    acceleration: Floats  # in m/s²; 0 for people
    distance: Floats  # travelled since the agent appeared
    indicator: Ints  # 1 for a turn or lane change to the left, -1 to the right, else 0
    blocked_by: Ints  # the id of the agent or obstacle waited for, or -1
    hazard_lights: Flags  # whether they are on, as when a vehicle is disabled
    line: Ints  # a bus's index in `network.layout.bus_lines`, or -1
    doors: Floats  # a bus's: from 0, shut, to 1
    passengers: Ints  # the number on board, who have no rows while they ride
    is_slow: Flags  # whether a person is a slow walker
    companion: Ints  # the id of whoever a person walks with, or -1
    role: Names  # `vehicle`, `bus` (of a line), `cyclist`, `pedestrian`, or one of the user's
    beacon: Flags  # whether its role's beacon is lit
    emergency_stop: Flags  # whether the engine has overruled its chart within the last second
    is_sitting: Flags  # whether a person sits
    in_driveway: Floats  # from -1 to 0 as a vehicle comes out of one, and on to 1 as it turns in
    is_raining: bool  # one value for the whole city
    road_quality: Floats  # from 0 to 1, for each of `network.layout.streets`
    signals: dict[str, str]  # by id: `green`, `yellow`, `red`, `walk`, `flashing` or `dont_walk`
    #: those on the ground, each with `id`, `x`, `y`, `heading`, `length`, `width` and `z`
    obstacles: tuple[Obstacle, ...]
    closed_roads: tuple[str, ...] = ()  # the names of those closed to motor traffic

    def __post_init__(self) -> None:
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.id)


class Rays(NamedTuple):
    """One row for each straight piece of a ray. A ray that hits something ends there."""

    id: Ints  # the agent that cast it
    start: Floats  # rows of x, y
    end: Floats
    z: Floats  # of the ground under it
    hit: Flags


class StateChange(NamedTuple):
    """A vehicle's or person's machine took a transition."""

    time: float
    id: int
    kind: str
    source: str
    dest: str
    reason: str


class SignalChange(NamedTuple):
    """A signal began to show something else."""

    time: float
    signal: str
    state: str
