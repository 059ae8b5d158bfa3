"""The rows that hold what is measured. Nothing in them decides what an agent does."""

import numpy as np

from sim3d.engine.core.codes import Mode
from sim3d.jit import index_into, record_type

# The backs of queues are counted in bins: none, up to the first length, and each a step longer.
# The last is open. Checkpoints store the bins, so other bins need another term there.
BACK_BINS, FIRST_BACK_M, BACK_STEP = 64, 5.0, 1.1

# Of each vehicle. One from a file that holds no start for its trip is not timed, and a person too.
TRIP = record_type(
    is_cut_off=bool,  # an edit has taken its gate away
    is_timed=bool,
    entered_at=int,  # a tick
    last_movement=index_into("movements"),  # that was not plain
    delay=float,
    has_merged=bool,  # since then, at a plain node where a lane ends
)
WALK = record_type(
    is_timed=bool,
    lost_at_kerbs=float,
    lost_in_crowds=float,
    kerb_wait=float,  # the person's own, a tick ago
    is_whole=bool,  # it began at a gate or a door
    began_at=int,  # a tick
)
# Of the run, over those who have left the street.
TOTALS = record_type(
    trips_completed=int,
    trips_failed=int,
    trips_timed=int,  # of those completed
    travel_time=float,
    open_road_vehicles=int,  # that met no junction
    open_road_delay=float,  # with no junction after it
    walks_timed=int,
    lost_at_kerbs=float,
    lost_in_crowds=float,
    whole_walks=int,
    walking_time=float,  # of those
    mode_trips=(int, (len(Mode),)),  # that were timed
    mode_travel_time=(float, (len(Mode),)),
    mode_delay=(float, (len(Mode),)),
)

# The latest second's sample, while it is being taken.
QUEUE_SAMPLE = record_type(
    queued=float,
    held=float,  # they have queued and are not yet through, whether moving or not
    back=float,
    at_gate=float,  # the length of those who wait to enter, if they were in the lanes
)
MOVEMENT_TALLY = record_type(
    volume=int,
    delay=float,
    sample=QUEUE_SAMPLE,
    queue_sum=float,
    queue_max=int,
    back=float,  # on the street, in the last sample
    back_max=float,
    # A period is a signal's cycle, from one end of green to the next; or else one sample.
    is_green=bool,
    period_samples=int,
    period_back=float,  # the farthest
    last_held=float,  # as the last period ended
    left_over=float,  # the fewer of those, and of those a period before
    backs=(np.int32, (BACK_BINS,)),  # samples, by the farthest back of their period
)
WAY_TALLY = record_type(volumes=(int, (len(Mode),)))
CROSSWALK_TALLY = record_type(volume=int, wait=float)
