"""What a vehicle's behaviour comes to, in the words that the rest of the engine asks in."""

from sim3d.engine.core.state_machines import holds
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Courtesy, Halt, Stop
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.vehicle_kinds import BICYCLE, HEAVY, OVERHANG

AT_HALT_M = 1.0


@kernel
def stops_for(vehicle: Record, thing: Stop) -> bool:
    return vehicle.machine.behaviour.stops_for & thing.value != 0


@kernel
def ignores(vehicle: Record, thing: Stop, percept: Percept) -> bool:
    """Whether the chart has been shown something, and stays in a state that does not stop for it.

    Until then a driver eases off, as for any line or vehicle. From then on, they charge on.
    """
    machine = vehicle.machine
    return holds(machine, percept) and machine.ticks > 0 and not stops_for(vehicle, thing)


@kernel
def ignores_refusal(vehicle: Record) -> bool:
    is_at_line = ignores(vehicle, Stop.LINE, Percept.MUST_GIVE_WAY)
    return is_at_line or ignores(vehicle, Stop.LINE, Percept.MUST_WAIT_INSIDE)


@kernel
def ignores_leader(vehicle: Record) -> bool:
    is_slow = ignores(vehicle, Stop.SLOW_TRAFFIC, Percept.SLOW_TRAFFIC_AHEAD)
    return is_slow or ignores(vehicle, Stop.QUEUE, Percept.QUEUE_AHEAD)


@kernel
def is_charging(vehicle: Record) -> bool:
    """Whether its chart drives it at something that the engine will have to stop it for."""
    is_blind = ignores(vehicle, Stop.OBSTACLE, Percept.OBSTACLE_AHEAD)
    is_held = holds(vehicle.machine, Percept.BEING_PASSED) and vehicle.machine.ticks > 0
    return is_blind or is_held or ignores_refusal(vehicle) or ignores_leader(vehicle)


@kernel
def gives_way_to(vehicle: Record, whom: Courtesy) -> bool:
    is_willing = vehicle.machine.behaviour.gives_way_to & whom.value != 0
    return is_willing and not ignores_refusal(vehicle)


@kernel
def is_holding(vehicle: Record) -> bool:
    return vehicle.machine.behaviour.halt == Halt.GENTLY


@kernel
def is_disabled(vehicle: Record) -> bool:
    """Whether it stands, or is coming to rest, with its hazard lights on; or is double-parked."""
    behaviour = vehicle.machine.behaviour
    return (behaviour.hazard_lights and behaviour.halt != Halt.NONE) or is_double_parked(vehicle)


@kernel
def is_double_parked(vehicle: Record) -> bool:
    return vehicle.machine.behaviour.act == Act.PARK and vehicle.delivery != NONE


@kernel
def is_at_stop(vehicle: Record) -> bool:
    return Act.OPEN_DOORS.value <= vehicle.machine.behaviour.act <= Act.SIGNAL_OUT.value


@kernel
def stands_at_stop(bus: Record) -> bool:
    is_there = bus.lane == bus.halt_lane and bus.halt_at - bus.along < 2 * AT_HALT_M
    return bus.stop != NONE and is_there and bus.speed == 0


@kernel
def has_own_halt(vehicle: Record) -> bool:
    """Whether it means to stand on this road, and not at the stop of its line."""
    return vehicle.halt_lane != NONE and vehicle.stop == NONE


@kernel
def is_at_target(vehicle: Record) -> bool:
    return vehicle.machine.behaviour.target != NONE and vehicle.task.is_reached


@kernel
def front_axle(vehicle: Record) -> float:
    return vehicle.along - OVERHANG * vehicle.length


@kernel
def _is_pulled_aside(vehicle: Record) -> bool:
    """Whether it is making for the kerb, or stays there; but not at the stop of its line."""
    if vehicle.pull_in.aside == 0 or vehicle.stop != NONE:
        return False
    is_there = vehicle.speed == 0 and abs(front_axle(vehicle) - vehicle.pull_in.back) < AT_HALT_M
    stays = is_there and vehicle.line == NONE and vehicle.machine.behaviour.halt != Halt.NONE
    return stays or vehicle.halt_lane != NONE


@kernel
def is_worth_passing(vehicle: Record) -> bool:
    """Whether rays show it as something to go round."""
    return is_disabled(vehicle) or _is_pulled_aside(vehicle) or vehicle.is_held_still


@kernel
def make_inert(shadow: Record) -> None:
    """A shadow takes up room, and does nothing else."""
    behaviour = shadow.machine.behaviour
    behaviour.halt, behaviour.stops_for, behaviour.act = Halt.GENTLY.value, 0, Act.NONE.value
    behaviour.asks = behaviour.goes_on = behaviour.hazard_lights = shadow.is_held_still = False
    shadow.turn = shadow.stop = shadow.halt_lane = shadow.passed_by = NONE
    shadow.pull_in.aside = shadow.filtering.aside = 0.0
    shadow.is_filtering = False


@kernel
def has_shadow(vehicle: Record) -> bool:
    return vehicle.shift != 0 or (vehicle.passing.aside != 0 and not vehicle.passes_in_lane)


@kernel
def is_in_lane(vehicle: Record) -> bool:
    """Whether it keeps its line, and nobody is passing it."""
    is_straight_on = vehicle.shift == 0 and vehicle.passing.aside == 0
    return is_straight_on and vehicle.pull_in.aside == 0 and vehicle.passed_by == NONE


@kernel
def is_heavy(vehicle: Record) -> bool:
    return HEAVY >> vehicle.kind & 1 != 0


@kernel
def admits(kinds: int, vehicle: Record) -> bool:
    return kinds >> vehicle.kind & 1 != 0


@kernel
def add_stored(run: Record, vehicle: Record, count: int) -> None:
    """Count it in or out of the traffic by which the gates meter entries."""
    if vehicle.kind == BICYCLE:
        run.cycles_stored += count * (vehicle.length + STORAGE_GAP_M)
    else:
        run.stored += count * (vehicle.length + STORAGE_GAP_M)
