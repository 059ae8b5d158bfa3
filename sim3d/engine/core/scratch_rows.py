"""The rows of the tables that hold nothing from one tick to the next that cannot be worked out."""

import math

import numpy as np

from sim3d.jit import NONE, index_into, record_type, starting_at

CHANGE = record_type(tick=int, id=int, kind=int, what=int, dest=int)  # a rule, or an Aspect
FEW = 24
# The agents of a selection. They are listed only if they are few; the last place is spare.
MEMBERS = record_type(count=int, bodies=(int, (FEW + 1,)))
# What a shared stage of the tick leaves for the next one to do. Only some vehicles have one.
VEHICLE_NOTE = record_type(
    slot=np.int32,
    is_undecided=bool,  # its machine has yet to step
    has_changed=bool,  # its state
    has_gap=bool,  # in the lane that it wants
    has_work=bool,
    is_refused_again=bool,  # and has nothing else to settle
    has_left_lane=bool,
    delayed_movement=np.int32,
    delay=float,
)
# Of a thread's part of the vehicles, in the row of its first slot. Its notes start there too.
VEHICLE_PART = record_type(
    end_slot=int,
    note_count=int,
    collisions=int,
    emergency_stops=int,
    driven_nm=int,  # whole numbers add up alike, however they are divided
)
MOVER = record_type(slot=int, bend=float)  # the speed that bends allow it
# Only some people have one. Those are chained, from the first slot of each thread's part.
PERSON_NOTE = record_type(
    has_changed=bool,
    has_work=bool,
    is_crossing=bool,  # by a crosswalk, or asking to
    is_mid_block=bool,
    is_overruled=bool,
    next_noted=index_into("people"),
    next_user=index_into("people"),  # of the same crosswalk
    walked_um=int,  # by all of a part; whole numbers add up alike, however they are divided
)
SAMPLES_PER_WORD = 62
BENDS = record_type(bits=int)  # one for each sample that ends a stretch; 0 until it is worked out
_PLACE = record_type(x=float, y=float, z=float, dx=float, dy=float)
# Part of a sidewalk, from one of its samples to a later one, over which all changes evenly.
STRETCH = record_type(
    sidewalk=index_into("sidewalks"), start=float, end=float, first=_PLACE, per_sample=_PLACE
)
# Where a person last stood and aimed, and a vector that one part of a step hands to the next.
TRACK = record_type(here=STRETCH, ahead=STRETCH, x=float, y=float)
CROSSWALK_USE = record_type(
    first_user=index_into("people"),  # of those who hold a grant or ask for one
    next_user=index_into("people"),  # the first to come of those who make for its kerbs
    next_in=float,  # seconds, until they are there
    crossing=int,  # how many are on the road
    waited=float,  # the longest, of those who ask
    is_surveyed=bool,  # in this tick, for the next two
    is_held=bool,  # in part, by a vehicle
    is_obstructed=bool,  # by one that stands
)
TURN_NUMBER = record_type(turn=np.int32)
FIRST_FREE = record_type(vehicle=int, person=int)  # no lower slot is free
STREAM_LISTS = record_type(are_made=bool, waiting=int)  # how many streams have someone waiting
DUE_STREAM = record_type(due=float, stream=int)  # the time of its next arrival
# The start of the latest search for walking distances, how many sidewalks it reached, and how many
# kerbs are in its heap. It may make for a point, and then spreads only that way.
SEARCH = record_type(
    sidewalk=int, along=float, reached=int, queued=int, has_aim=bool, aim_x=float, aim_y=float
)
SEARCHED_KERB = record_type(distance=starting_at(math.inf), place=starting_at(NONE))  # in the heap
