"""Works out the numbers that guards compare, and only when a guard asks.

Of other agents it reads only the spatial index, so threads can share the work.
"""

import math

from sim3d.engine.charts.others import ROAD_HALF_M, gather_selection, nearest_found
from sim3d.engine.core.bodies import body_of, marks_of
from sim3d.engine.core.codes import VEHICLES, BodyType, Layer
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import crossing_length, to_kerb
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Reading
from sim3d.machines.terms.weather import Weather

SIGHT_M = 150.0  # along the road, for a person; and for the speed of another agent
IN_TRAFFIC = VEHICLES & ~BodyType.PARKED_VEHICLE
ALONGSIDE_M = 0.5
DRAWS_PER_TICK = 1 << 32


@kernel
def read(world: World, term: Record, slot: int, is_person: bool) -> float:
    if is_person:
        person = world.people[slot]
        box, machine, task = person.box, person.machine, person.task
    else:
        vehicle = world.vehicles[slot]
        box, machine, task = vehicle.box, vehicle.machine, vehicle.task
    if Reading.METRES_TO.value <= term.reading <= Reading.COUNT.value:
        agent = world.people[slot].id if is_person else world.vehicles[slot].id
        return _of_others(world, term, agent, box, NONE if is_person else slot)
    if Reading.CHANCE.value <= term.reading <= Reading.RANDOM.value:
        key = world.people[slot].key if is_person else world.vehicles[slot].key
        return _drawn(world, term, key, machine)
    if term.reading == Reading.METRES_TO_TARGET:
        return norm(task.x - box.x, task.y - box.y) if task.is_found else math.inf
    if term.reading < Reading.SPEED or term.reading >= Reading.METRES_TO_POINT:
        return _of_any(world, term, box, machine, slot)
    if is_person:
        return _of_person(world, term.reading, world.people[slot])
    return _of_vehicle(world, term.reading, world.vehicles[slot])


@kernel
def _of_any(world: World, term: Record, box: Record, machine: Record, slot: int) -> float:
    run, reading = world.run[0], term.reading
    if reading == Reading.MEMORY:
        return machine.memory[term.memory]
    if reading == Reading.SECONDS_IN_STATE:
        is_routine = machine.state == machine.routine
        return _seconds(run, run.tick - machine.routine_since if is_routine else machine.ticks + 1)
    if reading == Reading.TIME:
        return _seconds(run, run.tick)
    if reading == Reading.RAINING:
        return 1.0 * (world.weather[0].machine.behaviour.act == Weather.RAIN)
    if reading == Reading.METRES_TO_POINT:
        return norm(term.numbers[0] - box.x, term.numbers[1] - box.y * run.hand)
    if reading == Reading.DURING:
        return float(marks_of(world, machine) >> term.who & 1)
    if reading == Reading.INSIDE:
        ride = world.people[slot].vehicle
        return 1.0 * (ride != NONE and body_of(world, Layer.VEHICLES, ride).marks >> term.who & 1)
    return box.x if reading == Reading.X else box.y * run.hand


@kernel
def _seconds(run: Record, ticks: int) -> float:
    """Rounded, so that 3 ticks of 0.1 s are not more than 0.3 s."""
    return math.floor(ticks * run.dt * 1e6 + 0.5) / 1e6


@kernel
def _drawn(world: World, term: Record, key: int, machine: Record) -> float:
    run, first = world.run[0], term.numbers[0]
    tick = run.tick - machine.ticks * (term.reading == Reading.CHANCE)  # once in each stay
    number = uniform(world, key, Purpose.CHANCE, tick * DRAWS_PER_TICK + term.draw)
    if term.reading == Reading.RANDOM:
        return first + (term.numbers[1] - first) * number
    is_once = term.reading == Reading.CHANCE
    # A tick is under a second, so the slow power is seldom needed.
    return 1.0 * (number < first and (is_once or number < 1 - (1 - first) ** run.dt))


@kernel
def _of_others(world: World, term: Record, agent: int, box: Record, slot: int) -> float:
    reading = term.reading
    if reading == Reading.COUNT:
        return float(world.members[term.who].count)
    reach = SIGHT_M if reading == Reading.SPEED_OF else term.reach
    way = (reading == Reading.METRES_AHEAD) - (reading == Reading.METRES_BEHIND)
    count = gather_selection(world, term.who, agent, box, reach)
    nearest, distance = nearest_found(world, count, box, slot, way)
    if reading != Reading.SPEED_OF:
        return distance
    return norm(world.bodies[nearest].vx, world.bodies[nearest].vy) if distance < reach else 0.0


@kernel
def _of_vehicle(world: World, reading: int, vehicle: Record) -> float:
    lane = world.lanes[vehicle.lane]
    line = max(to_line(world, vehicle), 0.0) if vehicle.turn != NONE else math.inf
    gap = max(vehicle.leader_gap, 0.0) if vehicle.leader != NONE else math.inf
    if reading == Reading.SPEED:
        return vehicle.speed
    if reading == Reading.DISTANCE:
        return vehicle.distance
    if reading == Reading.SIGNAL:
        return _aspect(world, NONE if vehicle.turn == NONE else world.turns[vehicle.turn].signal)
    if reading == Reading.SECONDS_WAITED:
        return vehicle.waited
    if reading == Reading.SPEED_LIMIT:
        return lane.speed_limit
    if reading == Reading.METRES_TO_LINE or reading == Reading.METRES_TO_VEHICLE:
        return line if reading == Reading.METRES_TO_LINE else gap
    if reading == Reading.SECONDS_TO_LINE or reading == Reading.SECONDS_TO_VEHICLE:
        metres = line if reading == Reading.SECONDS_TO_LINE else gap
        return metres / vehicle.speed if vehicle.speed > 0 else math.inf
    if reading == Reading.SPEED_AHEAD:
        return vehicle.leader_speed if vehicle.leader != NONE else math.inf
    if reading == Reading.LANE:
        return float(vehicle.lane - world.ways[lane.way].first_lane + 1)
    is_lanes = reading == Reading.LANES
    return float(world.ways[lane.way].lane_count if is_lanes else vehicle.service.passengers)


@kernel
def _of_person(world: World, reading: int, person: Record) -> float:
    crosswalk = NONE if person.kerb == NONE else world.kerbs[person.kerb].crosswalk
    if reading == Reading.SPEED:
        return person.speed
    if reading == Reading.DISTANCE:
        return person.distance
    if reading == Reading.SIGNAL:
        return _aspect(world, NONE if crosswalk == NONE else world.crosswalks[crosswalk].signal)
    if reading == Reading.SECONDS_WAITED:
        return person.kerb_wait
    if reading == Reading.SECONDS_TO_VEHICLE:
        return _seconds_to_traffic(world, person.box)
    if reading == Reading.METRES_TO_CROSSWALK:
        return math.inf if crosswalk == NONE else abs(to_kerb(world, person))
    if not person.on_road:
        return 0.0
    return min(max(person.out / crossing_length(world, person), 0.0), 1.0)


@kernel
def _aspect(world: World, signal: int) -> float:
    return float(NONE if signal == NONE else world.aspects[signal])


@kernel
def _seconds_to_traffic(world: World, box: Record) -> float:
    """Until a vehicle on the road beside a person draws level with them; 0 while one is level."""
    least = math.inf
    for place in range(gather(world, IN_TRAFFIC, (box.x, box.y, box.z), SIGHT_M, SIGHT_M)):
        body = world.bodies[world.found[place]]
        x, y = box.x - body.box.x, box.y - body.box.y
        ahead, reach = x * body.box.dx + y * body.box.dy, body.box.half_length + ALONGSIDE_M
        if abs(y * body.box.dx - x * body.box.dy) < ROAD_HALF_M and ahead > -reach:
            least = min(least, 0.0 if ahead <= reach else (ahead - reach) / norm(body.vx, body.vy))
    return least
