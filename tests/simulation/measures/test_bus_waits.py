"""What a wait at a bus stop adds to the delay per person."""

import pytest

from sim3d import Simulation
from sim3d.simulation.measures.losses import run_for_losses
from sim3d.study import Meter
from sim3d.study.retiming.objective import Objective
from tests.levels import level

FULL, LATE = {"bus_lines.one.capacity": 1}, {"junctions.j.greens_s": {"in": 20, "side": 280}}


def bus_town(**changes):
    """Everyone takes the bus, which passes its only signal before anyone is aboard."""
    text = f"""
        [[pedestrian_departures]]
        from = [190, -8]
        to = [310, -8]
        at_s = {list(range(7, 600, 23))}
        rides = [{{ line = "one", from = "well", to = "mill" }}]
        [bus_lines]
        one = {{ stops = ["well", "mill"], headway_s = 120, from = "west", to = "east" }}
        [junctions]
        j = {{ at = [80, 0], control = "signal", greens_s = {{ in = 900, side = 20 }} }}
        [bus_stops]
        well = {{ road = "main", towards = "east", at = [200, 0] }}
        mill = {{ road = "main", towards = "east", at = [300, 0] }}
        [gates]
        west.at = [0, 0]
        east.at = [380, 0]
        north.at = [80, 80]
        [roads]
        in = {{ from = "west", to = "j" }}
        side = {{ from = "north", to = "j" }}
        main = {{ from = "j", to = "east" }}
    """
    return Simulation(level(text, **changes))


def delay_s(city):
    with Meter(city) as meter:
        city.run(600)
    return meter.measures["person_delay"]


def test_waiting_for_a_punctual_bus_is_no_delay():
    city = bus_town()
    assert delay_s(city) < 3 and city.summary()["bus_wait"] > 40


@pytest.mark.parametrize("changes", [FULL, LATE], ids=["full", "late"])
def test_a_bus_that_is_full_or_late_delays_those_at_its_stops(changes):
    assert delay_s(bus_town(**changes)) > 60


def test_retiming_counts_the_same_waits():
    losses = run_for_losses(bus_town(**FULL), 600, Objective().worth)
    assert Objective().delay_s(losses) == pytest.approx(delay_s(bus_town(**FULL)), rel=0.01)
