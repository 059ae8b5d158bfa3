"""Every table that a kernel may read or write.

Allocation, the reordering of slots and the checks on a checkpoint all follow from what is declared
here and in the row types.
"""

import math

from sim3d.engine.core import scratch_rows, state_rows
from sim3d.engine.core.agent_rows import PERSON, VEHICLE
from sim3d.engine.measures import tally_rows
from sim3d.engine.routing import search_rows
from sim3d.engine.routing.heap import HEAP_ENTRY
from sim3d.geometry.index import BODY, CELL, ENTRY, LAYER
from sim3d.jit import NONE, index_into, one_of, starting_at
from sim3d.jit.table_set import TableSet, scratch, table
from sim3d.machines.terms import rows as chart_rows
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables import rows
from sim3d.network.tables.loops import LOOP_LINK


class World(TableSet):
    """A table `per` another has a row for each of that one's. The rest are sized in `make_world`.

    `vehicles` holds the "vehicle_slots", then a shadow for each, and two claims for each berth.
    """

    # The network, which is read-only.
    samples = table(rows.SAMPLE)
    ways = table(rows.WAY)
    movements = table(rows.MOVEMENT)
    feeders = table(rows.FEEDER)
    lanes = table(rows.LANE)
    turns = table(rows.TURN)
    conflicts = table(rows.CONFLICT)
    margins = table(rows.MARGIN)
    crossings = table(rows.CROSSING)
    sidewalks = table(rows.SIDEWALK)
    walk_widths = table(rows.WALK_WIDTH)
    kerbs = table(rows.KERB)
    seats = table(rows.SEAT)
    crosswalks = table(rows.CROSSWALK)
    controllers = table(rows.CONTROLLER)
    phases = table(rows.PHASE)
    phase_steps = table(rows.PHASE_STEP)
    signals = table(rows.SIGNAL)
    gates = table(rows.GATE)
    streams = table(rows.STREAM)
    goals = table(rows.GOAL)
    departures = table(rows.DEPARTURE)
    vehicle_types = table(rows.VEHICLE_TYPE)
    rides = table(rows.RIDE)
    route_steps = table(rows.ROUTE_STEP)
    walk_costs = table(float)
    roads = table(rows.ROAD)
    doors = table(rows.DOOR)
    stops = table(rows.STOP)
    berths = table(rows.BERTH)
    kerb_uses = table(rows.KERB_USE)
    lines = table(rows.LINE)
    stop_calls = table(rows.CALL)
    # And what changes in it when a road is closed.
    closed_roads = table(bool)
    lane_access = table(int)
    turn_access = table(int)
    step_lanes = table(rows.STEP_LANE)
    bus_costs = table(float)

    # The compiled charts.
    roles = table(chart_rows.ROLE)
    states = table(chart_rows.STATE)
    rules = table(chart_rows.RULE)
    sums = table(chart_rows.SUM)
    terms = table(chart_rows.TERM)
    targets = table(chart_rows.TARGET)
    selections = table(chart_rows.SELECTION)

    # The run, and its agents.
    run = table(state_rows.RUN)  # one row
    weather = table(state_rows.WEATHER)  # one row
    kinds = table(state_rows.KIND)
    role_counts = table(int, per="roles")  # of those who are in the city
    vehicles = table(VEHICLE, per="vehicles")
    people = table(PERSON, per="people")
    obstacles = table(state_rows.OBSTACLE, per="obstacles")

    # Who is where, and who may go.
    lane_queues = table(state_rows.LANE_QUEUE, per="lanes")  # those whose nose is on it
    lane_links = table(state_rows.LANE_LINK, per="vehicles")
    turn_queues = table(state_rows.TURN_QUEUE, per="turns")  # those who hold a grant for it
    turn_links = table(state_rows.TURN_LINK, per="vehicle_slots")
    last_grants = table(starting_at(-math.inf), per="lanes")  # the time of the latest
    exit_claims = table(index_into("vehicle_slots"), per="lanes")  # who has waited longest for room
    reserved_length = table(float, per="lanes")  # the length held for vehicles on their way to it
    shortened_by = table(float, per="lanes")  # by one of those, who may have to wait to change lane
    lane_requests = table(state_rows.LANE_REQUEST, per="lanes")
    last_crowds = table(starting_at(-math.inf), per="crosswalks")  # when one crossed, at a signal
    taken_spots = table(int, per="kerbs")  # a bit for each place to wait
    stop_places = table(index_into("people"), per="stop_places")  # each stop's in turn

    berth_holders = table(index_into("vehicle_slots"), per="berths")
    kerb_due = table(starting_at(-math.inf), per="kerb_uses")  # the time of the next arrival
    seats_free_at = table(int, per="seats")  # a tick
    # Signals.
    controller_states = table(state_rows.CONTROLLER_STATE, per="controllers")
    rings = table(state_rows.RING, per="rings")
    signal_rings = table(index_into("rings", start=0), per="signals")  # the one that lights it
    aspects = table(one_of(Aspect, start=NONE), per="signals")
    detector_calls = table(starting_at(-2), per="signals")  # the tick of the last, or of a button

    # Demand, routes and roads.
    stream_states = table(state_rows.STREAM_STATE, per="streams")
    gate_queues = table(index_into("streams"), per="gate_queues")  # the next to serve
    way_delays = table(float, per="ways")  # what it is thought to cost, beyond its free time
    route_classes = table(state_rows.ROUTE_CLASS)
    route_costs = table(float, per="route_costs")  # by class: seconds to each gate from each lane
    destinations = table(state_rows.DESTINATION, per="destinations")
    destination_costs = table(float, per="destination_costs")  # as `route_costs`
    call_states = table(state_rows.CALL_STATE, per="stop_calls")
    qualities = table(float, per="roads")

    # Measures.
    movement_tallies = table(tally_rows.MOVEMENT_TALLY, per="movements")
    way_tallies = table(tally_rows.WAY_TALLY, per="ways")
    crosswalk_tallies = table(tally_rows.CROSSWALK_TALLY, per="crosswalks")

    # The spatial index: see `sim3d.geometry.index`.
    layers = scratch(LAYER)
    cells = scratch(CELL)
    entries = scratch(ENTRY)
    scarce_bodies = scratch("int32")
    bodies = scratch(BODY)
    found = scratch(int)  # each thread has its own

    # Working space.
    loop_links = scratch(LOOP_LINK)
    conflict_turns = scratch(scratch_rows.TURN_NUMBER, per="conflicts")  # close, for a quick scan
    crossing_turns = scratch(scratch_rows.TURN_NUMBER, per="crossings")  # likewise
    crosswalk_uses = scratch(scratch_rows.CROSSWALK_USE, per="crosswalks")
    vehicle_notes = scratch(scratch_rows.VEHICLE_NOTE, per="vehicle_slots")
    vehicle_parts = scratch(scratch_rows.VEHICLE_PART, per="vehicle_slots")
    spare_vehicle = scratch(VEHICLE, per="run")  # each thread has its own
    movers = scratch(scratch_rows.MOVER, per="vehicle_slots")
    person_notes = scratch(scratch_rows.PERSON_NOTE, per="people")
    bends = scratch(scratch_rows.BENDS, per="bends")
    tracks = scratch(scratch_rows.TRACK, per="people")
    members = scratch(scratch_rows.MEMBERS, per="selections")
    first_free = scratch(scratch_rows.FIRST_FREE, per="run")
    stream_lists = scratch(scratch_rows.STREAM_LISTS, per="run")
    stream_heap = scratch(scratch_rows.DUE_STREAM, per="streams")
    waiting_streams = scratch(int, per="streams")
    search_lanes = scratch(search_rows.SEARCH_LANE)  # each thread has its own
    inlets = scratch(search_rows.INLET)
    lane_heap = scratch(HEAP_ENTRY, per="lanes")  # each thread has its own
    search = scratch(scratch_rows.SEARCH, per="run")
    search_kerbs = scratch(scratch_rows.SEARCHED_KERB, per="kerbs")
    search_heap = scratch(HEAP_ENTRY, per="kerbs")
    search_reached = scratch(int, per="sidewalks")  # a list of sidewalks
    search_marks = scratch(int, per="sidewalks")
    changes = scratch(scratch_rows.CHANGE, per="changes")  # in the latest tick

    def rows_in(self, name: str) -> int:
        """How many rows an index into a table may choose from."""
        return len(self.turn_links if name == "vehicle_slots" else getattr(self, name))
