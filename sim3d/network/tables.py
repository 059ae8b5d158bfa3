"""The rows of the read-only tables that the engine runs on.

Fields named after another table hold an index into it, or NONE. A `first_x` and `x_count` pair
names a run of rows. Distances on a turn count from its stop line.
"""

from enum import IntEnum
from typing import NamedTuple

from sim3d.compiling import Table, record_type
from sim3d.network.kinds import VEHICLE_KINDS

KINDS = len(VEHICLE_KINDS)
BEND_BRAKING_MPS2 = 1.5  # how gently `SAMPLE.speed` falls before a bend


class Control(IntEnum):
    NONE = 0
    YIELD = 1
    STOP = 2
    SIGNAL = 3
    GATE = 4  # the lane leaves the map


class Precedence(IntEnum):
    GIVES_WAY = 0
    IN_TURN = 1  # first come, first served
    GOES_FIRST = 2
    SAME_LANE = 3  # the turns start together, so one vehicle follows the other


SAMPLE = record_type(x=float, y=float, dx=float, dy=float, speed=float)
PATH = record_type(
    first_sample=int,
    sample_count=int,  # evenly spaced; a straight path has two
    samples_per_m=float,
    length=float,
    curvature=float,  # the greatest
)
LANE = record_type(
    path=PATH,
    speed_limit=float,
    control=int,
    signal=int,
    first_turn=int,
    turn_count=int,
    starts_at_gate=bool,
)
TURN = record_type(
    path=PATH,
    from_lane=int,
    to_lane=int,
    side=int,  # 1 for left, -1 for right, 0 for straight on
    weight=float,  # the chance of being chosen, against the lane's other turns
    critical_gap=float,
    first_conflict=int,
    conflict_count=int,
    first_crossing=int,
    crossing_count=int,
)
# Another turn that this one's vehicles can touch. `clear_at[theirs, mine]` is, for two kinds of
# vehicle, how far theirs must get to be out of my way for good; negative if they never touch.
CONFLICT = record_type(turn=int, precedence=int, clear_at=(float, (KINDS, KINDS)))
# A turn passes over a crosswalk. Listed once by turn and once by crosswalk.
CROSSING = record_type(turn=int, crosswalk=int, clear_at=(float, (KINDS,)))

# A sidewalk's path runs down the middle of its walked part, with the road on its right.
SIDEWALK = record_type(path=PATH, half_width=float, is_loop=bool, first_kerb=int, kerb_count=int)
# One end of a crosswalk, facing across the road. A sidewalk's kerbs are in order along it.
KERB = record_type(
    x=float, y=float, dx=float, dy=float, sidewalk=int, along=float, crosswalk=int, far_kerb=int
)
CROSSWALK = record_type(length=float, signal=int, first_crossing=int, crossing_count=int)

CONTROLLER = record_type(first_phase=int, phase_count=int, first_signal=int, signal_count=int)
PHASE = record_type(durations=(float, (5,)), has_crosswalks=bool)  # in the order of `Interval`
SIGNAL = record_type(controller=int, phase=int, is_for_people=bool)


class Tables(NamedTuple):
    samples: Table
    lanes: Table
    turns: Table
    conflicts: Table
    crossings: Table
    sidewalks: Table
    kerbs: Table
    crosswalks: Table
    controllers: Table
    phases: Table
    signals: Table
