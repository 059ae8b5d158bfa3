"""What roles with compiled guards cost, as a share of the same city's time without them."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.results import Grid, Result, in_fresh_process, print_table
from sim3d import Simulation
from sim3d.machines import PedestrianMachine, Role, VehicleMachine

GRID, WARM_UP_S, TURNS, TURN_S = Grid(10, 2, 1000, 1000), 60, 30, 4
# None of them ever holds, so all are tried in every tick, and both cities run alike.
GUARDS = (
    "speed > 50",
    "seconds_in_state > 9000",
    "chance_each_second(0)",
    "metres_to(marshal) < 0",
)


def watchful(share: float) -> list[Role]:
    roles = [Role("marshal", VehicleMachine(), count=5)]
    for chart, group in ((VehicleMachine(), "Traffic"), (PedestrianMachine(), "Street")):
        chart.add_state("alarmed", "hold")
        for guard in GUARDS:
            chart.add_transition(group, "alarmed", "never", when=guard, first=True)
        roles.append(Role(f"watchful_{chart.name}", chart, share=share))
    return roles


def cost_percent(share: float) -> float:
    """The two cities take turns, so that a busy machine slows both."""
    cities = [Simulation(GRID.level(), machines=each) for each in ([], watchful(share))]

    def cpu_s(city: Simulation, seconds: float) -> float:
        started = time.process_time()
        city.run(seconds)
        return time.process_time() - started

    for city in cities:
        city.run(WARM_UP_S)
    turns = [[cpu_s(city, TURN_S) for city in cities] for _ in range(TURNS)]
    if len({city.snapshot().x.tobytes() for city in cities}) > 1:
        raise AssertionError("the two cities did not do the same work")
    return 100 * (median(cast / plain for plain, cast in turns) - 1)


def results() -> Iterator[Result]:
    for share, target in ((0.2, 10), (1, None)):
        measured = f"{len(GUARDS)} guards in every tick, for {share:.0%} of the agents"
        cost = in_fresh_process(cost_percent, share)
        yield Result(f"{GRID}, the cost of roles", measured, cost, "%", at_most=target)


if __name__ == "__main__":
    print_table(results())
