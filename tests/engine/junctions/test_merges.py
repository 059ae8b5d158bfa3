"""Lanes that end, begin or run together."""

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.level import parse_level
from tests.levels import level, movements, traffic_case


def slowest_speeds(simulation, seconds):
    slowest = {}
    for _ in range(seconds):
        simulation.run(1)
        now = simulation.snapshot()
        for agent, speed in zip(now.id.tolist(), now.speed.tolist(), strict=True):
            slowest[agent] = min(slowest.get(agent, speed), speed)
    assert simulation.summary()["collisions"] == 0
    return np.array(list(slowest.values()))


def on_ramp(main, ramp, control="none", kmh=100):
    signs = ', signs_on = ["ramp"]' * (control == "yield")
    return level(f"""
        settings.speed_limit_kmh = {kmh}
        population.mix = {{ car = 1 }}
        arrivals = [{{ gate = "a", per_hour = {main[1]} }}, {{ gate = "b", per_hour = {ramp} }}]
        junctions.c = {{ at = [0, 0], sharp_corners = true, control = "{control}"{signs} }}
        gates = {{ a.at = [-700, 0], b.at = [-500, -110], out.at = [500, 0] }}
        [roads]
        main = {{ from = "a", to = "c", lanes = {main[0]}, one_way = true, sidewalks = "none" }}
        ramp = {{ from = "b", to = "c", one_way = true, sidewalks = "none" }}
        on = {{ from = "c", to = "out", lanes = {main[0]}, one_way = true, sidewalks = "none" }}
    """)


@pytest.mark.parametrize("per_hour", [1200, 2400])
def test_below_capacity_drivers_get_past_a_lane_drop_at_speed(per_hour):
    text = traffic_case("lane_drop").replace("1200", str(per_hour))
    slowest = slowest_speeds(Simulation(parse_level(text)), 900)
    assert (slowest < 3).mean() < 0.02 and np.median(slowest) > 22


@pytest.mark.parametrize("control", ["none", "yield"])
def test_drivers_join_from_an_on_ramp_at_speed(control):
    slowest = slowest_speeds(Simulation(on_ramp((2, 1800), 500, control)), 900)
    assert (slowest < 3).mean() < 0.02 and np.median(slowest) > 18


def test_two_queues_take_turns_at_a_merge():
    simulation = Simulation(on_ramp((1, 2000), 2000, kmh=50))
    simulation.run(900)
    main, ramp = (row["volume"] * 4 for row in movements(simulation, "c").values())
    assert main == pytest.approx(ramp, rel=0.15) and main + ramp > 1300


def test_a_second_lane_for_the_last_metres_before_a_signal_carries_more():
    def volume(name):
        simulation = Simulation(parse_level(traffic_case(name)))
        simulation.run(1800)
        return movements(simulation, "c")["west", "straight"]["volume"]

    assert volume("flare") > 1.1 * volume("flare_none")
