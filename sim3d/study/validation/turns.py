"""The capacity of each movement at a signal on a street of four lanes, with turn pockets."""

from typing import Any

from sim3d.level import Level
from sim3d.simulation import Simulation
from sim3d.study.validation.common import (
    HOUR_S,
    SATURATING_PER_HOUR,
    Result,
    cars,
    count_an_hour,
    crossroads,
    gap_acceptance_capacity,
    walkers,
    within,
)

CYCLE_S, GREEN_S = 90, 38
BASE_FLOW = 1900  # in an hour of green
LANE_CAPACITY = BASE_FLOW * GREEN_S / CYCLE_S
LEFT_CARS, RIGHT_CARS = 1.05, 1.18  # through cars that one turner is worth
LANE_USE = 0.952  # of two through lanes
SNEAKERS = 2
SIGNAL = {
    "control": "signal",
    "cycle_s": CYCLE_S,
    "first_green": "west",
    "greens_s": {"west": GREEN_S, "east": GREEN_S},
    "pockets": {"west": {"left_m": 200, "right_m": 200}, "east": {"left_m": 200}},
}


def four_lanes(*arrivals: dict[str, Any], people: float = 0, **more: Any) -> Level:
    walking = walkers("west", "east", people) if people else []
    wide = {"west": 2, "east": 2}
    return crossroads(SIGNAL, lanes=wide, arrivals=arrivals, pedestrian_arrivals=walking, **more)


def unopposed() -> list[Result]:
    """An hour's flow on four lanes with pockets and 38 s of green, against 1,900 an hour of green,
    over 1.05 for a left and 1.18 for a right.
    """
    through, left, right = (
        count_an_hour(four_lanes(cars("west", flow, turn))).flow_from("west")
        for flow, turn in ((SATURATING_PER_HOUR, "straight"), (1200, "left"), (1200, "right"))
    )
    return [
        within(0.08, "Two through lanes", through, 2 * LANE_CAPACITY, "veh/h"),
        within(0.1, "Left turn, unopposed", left, LANE_CAPACITY / LEFT_CARS, "veh/h"),
        within(0.1, "Right turn, with no people", right, LANE_CAPACITY / RIGHT_CARS, "veh/h"),
    ]


def right_through_people() -> list[Result]:
    """Saturated right turns on four lanes, against HCM's occupancy of the crosswalk.

    Half of those who walk along the street cross the arm that is turned into.
    """
    phase, results = Simulation(four_lanes()).controller("centre").phases[0], []
    walk_s = min(GREEN_S, phase.walk_s + phase.flashing_s)
    for people in (200, 750):
        hour = count_an_hour(four_lanes(cars("west", 1200, "right"), people=2 * people))
        rate = hour.crossings["south"] * CYCLE_S / walk_s
        occupancy = rate / 2000 if rate <= 1000 else min(0.9, 0.4 + rate / 10000)
        theory = LANE_CAPACITY / RIGHT_CARS * (1 - occupancy * walk_s / GREEN_S)
        name = f"Right turn through {people} people/h"
        results.append(within(0.15, name, hour.flow_from("west"), theory, "veh/h"))
    return results


def permitted_left() -> list[Result]:
    """Saturated left turns across a Poisson stream on two lanes, against gaps of 4.5 s and 2.5 s
    once the oncoming queue has gone, and two more turners each cycle.
    """
    results = []
    for oncoming in (400, 750, 1100):
        queue_s = oncoming * (CYCLE_S - GREEN_S) / (2 * BASE_FLOW * LANE_USE - oncoming)
        in_gaps = gap_acceptance_capacity(oncoming, 4.5, 2.5) * max(GREEN_S - queue_s, 0)
        hour = count_an_hour(four_lanes(cars("west", 700, "left"), cars("east", oncoming)))
        theory = (in_gaps + SNEAKERS * HOUR_S) / CYCLE_S
        name = f"Permitted left against {oncoming} veh/h"
        results.append(within(0.2, name, hour.flow_from("west"), theory, "veh/h"))
    alone = count_an_hour(four_lanes(cars("west", 0), cars("east", oncoming)))
    ratio = hour.delays_s["east", "west"] / alone.delays_s["east", "west"]
    return [*results, Result("Oncoming delay with those lefts, over none", ratio, 0, 1.15, 1, "")]
