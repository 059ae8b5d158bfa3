"""The rows of the tables that charts are compiled to."""

import numpy as np

from sim3d.jit import first_of, index_into, one_of, record_type
from sim3d.machines.terms.behaviour import Behaviour, Target
from sim3d.machines.terms.readings import MEMORY_SIZE, Reading

BEHAVIOUR = record_type(
    target=index_into("targets"),
    **{name: np.int16 if kind is int else kind for name, kind in Behaviour.__annotations__.items()},
)
TARGET = record_type(kind=one_of(Target), side=int, x=float, y=float, who=index_into("selections"))
STATE = record_type(
    behaviour=BEHAVIOUR,
    role=index_into("roles"),
    is_routine=bool,  # so it is resumed after an interruption
    interrupts=bool,  # so it keeps the pace, the target and the manners of the routine state
    marks=int,  # a bit for each selection that it is in
    first_rule=first_of("rules", "rule_count"),
    rule_count=int,
)
# A rule fires when the percept bits that it `reads` equal what it `needs`, and its tests hold.
RULE = record_type(
    reads=int,
    needs=int,
    first_test=first_of("sums", "test_count"),
    test_count=int,
    first_update=first_of("sums", "update_count"),
    update_count=int,
    source=index_into("states"),
    dest=index_into("states"),
    resumes=bool,  # the agent's routine state, in place of `dest`
)
# A constant and some terms. A test compares it with 0; an update stores it in the memory.
SUM = record_type(
    constant=float,
    first_term=first_of("terms", "term_count"),
    term_count=int,
    relations=int,  # that satisfy a test
    needs=bool,  # whether a test must hold or fail
    bit=int,  # a test's place in its chart's list
    memory=one_of(range(MEMORY_SIZE)),
)
TERM = record_type(
    reading=one_of(Reading),
    factor=float,
    numbers=(float, (2,)),  # that the reading takes
    memory=one_of(range(MEMORY_SIZE)),
    who=index_into("selections"),
    reach=float,  # beyond which a distance cannot change the outcome
    draw=int,  # sets its random numbers apart from those of other terms
)
# Some of the agents, by role and state. Only those of these kinds count: a bit for each.
SELECTION = record_type(kinds=int)
ROLE = record_type(
    first_state=index_into("states"),
    first_routine=index_into("states"),
    is_person=bool,
    share=float,
    count=int,
    kind=int,  # of vehicle; NONE to leave it to the level's mix
    is_slow=bool,
    seats=int,
    least_memory=(float, (MEMORY_SIZE,)),  # each agent starts between these two
    most_memory=(float, (MEMORY_SIZE,)),
)
VEHICLE_ROLE, BUS_ROLE, PEDESTRIAN_ROLE, CYCLIST_ROLE, FIRST_OWN_ROLE = range(5)
