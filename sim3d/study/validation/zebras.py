"""How long people wait to cross a priority road."""

from sim3d.study.validation.common import Result, cars, count_an_hour, crossroads, walkers, within

STROLLERS = 12
STOP = {"control": "stop", "signs_on": ["north", "south"]}


def _wait_s(lanes: int, limit_kmh: float, per_hour: float) -> float:
    level = crossroads(
        STOP,
        {"speed_limit_kmh": limit_kmh},
        {"west": lanes, "east": lanes},
        arrivals=[cars("west", per_hour / 2), cars("east", per_hour / 2)],
        pedestrian_arrivals=walkers("north", "south", 60),
    )
    return count_an_hour(level).pedestrian_wait_s


def waits() -> list[Result]:
    """60 people an hour over a priority road. Field studies give directions, not figures, so each
    reference is a bound.
    """
    slow_s, fast_s, wide_s = _wait_s(1, 30, 1000), _wait_s(1, 60, 1000), _wait_s(3, 72, 2400)
    return [
        Result("Zebra wait, 2 lanes, 1,000 veh/h at 30 km/h", slow_s, 0, 8, 8, "s"),
        Result("The same at 60 km/h, over that", fast_s / slow_s, 2, 20, 2, ""),
        Result("Zebra wait, 6 lanes, 2,400 veh/h at 72 km/h", wide_s, 45, 3600, 45, "s"),
    ]


def two_stages() -> list[Result]:
    """Four lanes with 1,700 vehicles an hour, crossed in two stages of about 6 m, against HCM's
    worked example.
    """
    results = []
    for share, wait_s in ((0.5, 6.0), (0.8, 3.0)):
        level = crossroads(
            {"crosswalks": ["west"], "drivers": {"yield_share": share}},
            lanes={"west": 2, "east": 2, "north": 0, "south": 0},
            roads={arm: {"lane_width_m": 3.0, "median_m": 2.0} for arm in ("west", "east")},
            arrivals=[cars("west", 850), cars("east", 850)],
            population={"pedestrians": STROLLERS},
        )
        name = f"Worked two-stage crossing, {share:.0%} yield, wait"
        results.append(within(0.3, name, count_an_hour(level).pedestrian_wait_s, wait_s, "s"))
    return results
