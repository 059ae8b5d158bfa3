"""A movement's v/c, its peak, and its queue against its storage."""

import pytest

from sim3d import Simulation
from sim3d.network import build_network
from sim3d.simulation.measures.movements.storage import storage_of
from sim3d.study import Meter
from sim3d.study.validation.common import ARMS, cars, crossroads, signal_for_west, walkers
from sim3d.study.validation.turns import four_lanes
from tests.simulation.measures.running import case

SIGNAL = signal_for_west(90, 45)
CAPACITY = 1900 * 45 / 90
TEE = {"control": "stop", "signs_on": ["south"]}
GIVE_WAY = {"control": "yield", "signs_on": ["north", "south"]}
MIXED = {"gate": "west", "turns": {"left": 15, "straight": 70, "right": 15}}

# Each loads the approach from the west, or at signs and rings that from the south.
APPROACHES = {
    "two through lanes": lambda flow: four_lanes(cars("west", flow)),
    "trucks at 72 km/h": lambda flow: crossroads(
        SIGNAL, {"speed_limit_kmh": 72}, arrivals=[cars("west", flow, trucks=0.15)]
    ),
    "a permitted left": lambda flow: four_lanes(cars("west", flow, "left"), cars("east", 750)),
    "a right through people": lambda flow: four_lanes(cars("west", flow, "right"), people=400),
    "a shared lane": lambda flow: crossroads(
        SIGNAL,
        arrivals=[MIXED | {"per_hour": flow}, cars("east", 400)],
        pedestrian_arrivals=walkers("west", "east", 100),
    ),
    "giving way": lambda flow: crossroads(
        GIVE_WAY, arrivals=[cars("south", flow), cars("west", 300)]
    ),
    "a left from a stop": lambda flow: crossroads(
        TEE,
        lanes={"north": 0},
        arrivals=[cars("south", flow, "left"), cars("west", 300), cars("east", 300)],
    ),
    "an all-way stop": lambda flow: crossroads(
        {"control": "stop"}, arrivals=[cars(arm, flow if arm == "south" else 200) for arm in ARMS]
    ),
    "a roundabout": lambda flow: crossroads(
        {"control": "roundabout"}, arrivals=[cars("south", flow), cars("west", 600)]
    ),
}


def movements_from(arm, level, seconds, warm_up=120):
    simulation = Simulation(level)
    simulation.run(warm_up)
    with Meter(simulation) as meter:
        simulation.run(seconds)
    return {each.turn: each for each in meter.movements if each.start == arm}


def test_at_a_signal_capacity_is_the_saturation_flow_for_the_share_of_green():
    made = movements_from("west", crossroads(SIGNAL, arrivals=[cars("west", 500)]), 900)
    assert made["straight"].vehicles_per_hour / made["straight"].v_c == pytest.approx(
        CAPACITY, rel=0.06
    )
    assert made["left"].v_c is None and made["straight"].spillback == 0


def test_demand_beyond_capacity_is_over_one():
    level = crossroads(SIGNAL, arrivals=[cars("west", 1.5 * CAPACITY)])
    assert movements_from("west", level, 900, 300)["straight"].v_c == pytest.approx(1.5, abs=0.12)


@pytest.mark.soak
@pytest.mark.parametrize("name", APPROACHES)
def test_v_c_is_the_share_of_what_passes_when_saturated(name):
    full = Simulation(APPROACHES[name](2400), seed=2)
    arm = "west" if full.signalised else "south"

    def passed():
        rows = full.summary()["junctions"]["centre"]["movements"]
        return sum(row["volume"] for row in rows if row["from"] == arm)

    full.run(300)
    before = passed()
    full.run(3600)
    capacity = passed() - before
    for share in (0.5, 0.85):
        made = movements_from(arm, APPROACHES[name](share * capacity), 3600).values()
        volume = sum(each.vehicles_per_hour for each in made)
        estimate = max(each.v_c or 0 for each in made)
        assert estimate == pytest.approx(volume / capacity, abs=0.1)


def test_the_peak_is_the_busiest_quarter_of_an_hour():
    rush = cars("west", 550) | {"from_s": 600, "until_s": 1500}
    level = crossroads(SIGNAL, arrivals=[cars("west", 300), rush])
    made = movements_from("west", level, 2100, warm_up=0)["straight"]

    assert made.peak_vehicles_per_hour == pytest.approx(850, rel=0.15)
    assert made.vehicles_per_hour == pytest.approx(535, rel=0.15)
    assert made.peak_v_c > 1.35 * made.v_c and made.peak_vehicle_delay > made.vehicle_delay


def test_a_queue_spills_out_of_a_short_pocket_and_not_out_of_a_long_one():
    def left_turn(pocket_m):
        junction = SIGNAL | {"pockets": {"west": {"left_m": pocket_m}}}
        level = crossroads(junction, arrivals=[cars("west", 300, "left")])
        return movements_from("west", level, 600)["left"]

    short, long = left_turn(10), left_turn(150)
    assert 10 < short.queue_50_m < short.queue_95_m and short.spillback > 0.5
    assert long.spillback == 0


def test_storage_reaches_back_through_a_plain_node():
    def longest_m(name):
        network = build_network(case(name))
        lengths_m = storage_of(network.tables).length_m
        return sorted(lengths_m[[each.junction == "c" for each in network.movements]])

    assert longest_m("approach_split") == pytest.approx(longest_m("approach_whole"), abs=0.5)


def test_a_platoon_that_outlasts_one_green_is_no_growing_backlog():
    platoon = cars("west", 3000) | {"from_s": 40, "until_s": 90}
    simulation = Simulation(crossroads(signal_for_west(90, 30), arrivals=[platoon]))
    simulation.run(125)
    junction = simulation.summary()["junctions"]["centre"]

    assert simulation.summary()["vehicles_arrived"] - junction["volume"] > 15
    assert junction["level_of_service"] < "F"
