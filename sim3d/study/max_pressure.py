"""Max-pressure signal control. It uses only the public API, so copy it to start your own."""

from sim3d.simulation import Controller, Load, Simulation

DOUBLING_S = 20.0  # a queue that has waited this long counts double, so that nobody starves
INERTIA = 6.0  # a change loses time, so another phase must press this many times as hard


def max_pressure(simulation: Simulation) -> None:
    """Give each junction's green to the phase with the most waiting, less what queues beyond."""
    for junction in simulation.signalised:
        signal = simulation.controller(junction)
        if not signal.is_changing:
            _choose(signal)


def _choose(signal: Controller) -> None:
    loads, phases, running = signal.loads(), signal.phases, signal.phase
    if signal.seconds_in_phase < phases[running].head_start_s:
        return
    pressures = [sum(_pressure(loads[name]) for name in phase.signals) for phase in phases]
    # People who have missed this phase's WALK are served only once it has come round again.
    own = [loads[name] for name in phases[running].signals]
    pressures[running] = INERTIA * sum(_pressure(load) for load in own if load.is_go)
    best = max(range(len(phases)), key=pressures.__getitem__)
    has_traffic = not all(load.is_for_people for load in own)
    if pressures[best] > 0 and (best != running or has_traffic):
        signal.force_phase(best)


def _pressure(load: Load) -> float:
    waited_s = 0.0 if load.is_go else load.longest_s
    return max(load.waiting - load.beyond, 0) * (1 + waited_s / DOUBLING_S)
