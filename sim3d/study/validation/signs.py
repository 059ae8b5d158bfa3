"""Experiments at give-way and stop signs."""

from sim3d.study.validation.common import (
    ARMS,
    SATURATING_PER_HOUR,
    Result,
    cars,
    count_an_hour,
    crossroads,
    gap_acceptance_capacity,
    within,
)

HEADWAYS_S = {"right": (6.2, 3.3), "straight": (6.5, 4.0)}  # critical and follow-up
LEFT_AT_TEE_S = {1: (6.4, 3.5), 2: (6.8, 3.5)}  # by the priority road's lanes each way
TEE = {"control": "stop", "signs_on": ["south"]}
MEDIAN_FOR_TWO_M = 13.0
PEAK_HOUR_FACTOR = 0.95


def minor_road_capacity() -> list[Result]:
    """A saturated minor road and one Poisson stream, against v e^(-v tc) / (1 - e^(-v tf)) with
    HCM's gaps.
    """
    give_way, results = {"control": "yield", "signs_on": ["north", "south"]}, []
    for turn, headways_s in HEADWAYS_S.items():
        for major in (300, 600):
            arrivals = [cars("west", major), cars("south", SATURATING_PER_HOUR, turn)]
            measured = count_an_hour(crossroads(give_way, arrivals=arrivals)).flow_from("south")
            name = f"Give-way capacity, {turn}, against {major} veh/h"
            results.append(
                within(0.2, name, measured, gap_acceptance_capacity(major, *headways_s), "veh/h")
            )
    return results


def left_from_a_stop() -> list[Result]:
    """Saturated left turns at a T, across both directions, against HCM's gaps."""
    results = []
    for lanes, major in ((1, 400), (1, 1100), (2, 2000)):
        arrivals = [cars("west", major / 2), cars("east", major / 2), cars("south", 900, "left")]
        arms = {"north": 0, "west": lanes, "east": lanes}
        hour = count_an_hour(crossroads(TEE, lanes=arms, arrivals=arrivals))
        against = hour.flow_from("west") + hour.flow_from("east") / lanes
        theory = gap_acceptance_capacity(against, *LEFT_AT_TEE_S[lanes])
        name = f"Left from a stop, {2 * lanes} lanes with {major} veh/h"
        results.append(within(0.25, name, hour.flow_from("south"), theory, "veh/h"))
    delay_s = max(hour.delays_s["west", "east"], hour.delays_s["east", "west"])
    return [*results, Result("Delay of that priority road", delay_s, 0, 1.5, 0, "s")]


def worked_two_way_stop() -> list[Result]:
    """The flows and trucks of HCM's example of a two-way stop, against its delay."""
    flows = {
        "west": {"straight": 240, "right": 40},
        "east": {"left": 160, "straight": 300},
        "south": {"left": 40, "right": 120},
    }
    arrivals = [cars(arm, flows[arm][turn], turn, 0.1) for arm in flows for turn in flows[arm]]
    tee = TEE | {"pockets": {"east": {"left_m": 60}}}
    delays_s = count_an_hour(crossroads(tee, lanes={"north": 0}, arrivals=arrivals)).delays_s
    minor_s = (delays_s["south", "west"] + 3 * delays_s["south", "east"]) / 4
    return [within(0.25, "Worked two-way stop, minor road's delay", minor_s, 14.9, "s")]


def worked_median() -> list[Result]:
    """HCM's example of four lanes, a median that holds two cars and a flare that holds one, against
    its delays.
    """
    flows = {
        "west": (33, 250, 50),
        "east": (66, 300, 100),
        "south": (44, 132, 55),
        "north": (11, 110, 28),
    }
    arrivals = [
        cars(arm, flow, turn, 0.1)
        for arm in flows
        for turn, flow in zip(("left", "straight", "right"), flows[arm], strict=True)
    ]
    minor, major = ("south", "north"), ("west", "east")
    pockets = {arm: {"left_m": 60} for arm in major} | {arm: {"right_m": 10} for arm in minor}
    junction = {"control": "stop", "signs_on": list(minor), "pockets": pockets, "crosswalks": []}
    medians = {arm: {"median_m": MEDIAN_FOR_TWO_M} for arm in major}
    hour = count_an_hour(
        crossroads(junction, None, dict.fromkeys(major, 2), medians, arrivals=arrivals)
    )
    return [
        within(
            0.3,
            f"Worked two-way stop with a median, delay from the {arm}",
            hour.delay_from(arm),
            delay_s,
            "s",
        )
        for arm, delay_s in zip(minor, (18.3, 15.6), strict=True)
    ]


def all_way_stop() -> list[Result]:
    """Four saturated approaches going straight on, against a departure headway of 9.6 s."""
    arrivals = [cars(arm, SATURATING_PER_HOUR) for arm in ARMS]
    hour = count_an_hour(crossroads({"control": "stop"}, arrivals=arrivals))
    measured = sum(hour.flows.values()) / len(ARMS)
    return [within(0.2, "All-way stop capacity of each approach", measured, 375, "veh/h")]


def worked_all_way_stop() -> list[Result]:
    """The flows and trucks of HCM's example of an all-way stop, against its delay."""
    flows = {
        "west": {"left": 50, "straight": 300},
        "east": {"straight": 300, "right": 100},
        "north": {"left": 100, "right": 50},
    }
    arrivals = [
        cars(arm, flow / PEAK_HOUR_FACTOR, turn, 0.02)
        for arm in flows
        for turn, flow in flows[arm].items()
    ]
    hour = count_an_hour(crossroads({"control": "stop"}, lanes={"south": 0}, arrivals=arrivals))
    return [within(0.25, "Worked all-way stop, delay", hour.delay_s, 12.8, "s")]
