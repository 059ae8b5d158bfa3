"""The rows that hold what is measured. Nothing in them decides what an agent does."""

from sim3d.jit import record_type

TRIP = record_type(entered_at=int)  # of each vehicle; a tick
WALK = record_type(lost_in_crowds=float)  # of each person
TOTALS = record_type(trips_failed=int)  # of the run

MOVEMENT_TALLY = record_type(
    volume=int,
    delay=float,
    queue=int,
    queue_m=float,
    queue_sum=float,
    queue_max=int,
    queue_max_m=float,
)
CROSSWALK_TALLY = record_type(volume=int, wait=float)
