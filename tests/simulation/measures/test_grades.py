"""Levels of service that the mean delay alone would get wrong."""

import pytest

from sim3d import Simulation
from sim3d.cli.report import as_text
from sim3d.simulation.measures.grades import GRADES, level_of_service
from sim3d.study import Meter
from tests.levels import star
from tests.simulation.measures.running import case, summary_of


@pytest.mark.parametrize("control", ["stop", "yield"])
def test_a_junction_with_a_priority_road_has_the_grade_of_its_worst_minor_movement(control):
    simulation = Simulation(case("two_way_stop", **{"junctions.c.control": control}))
    with Meter(simulation) as meter:
        simulation.run(3600)
    summary = simulation.summary()
    junction = summary["junctions"]["c"]
    side = next(row for row in junction["movements"] if row["from"] == "side" and row["volume"])
    grade = side["level_of_service"]

    assert grade > level_of_service(junction["control_delay"], has_signal=False)
    assert summary["level_of_service"] == junction["level_of_service"] == grade
    assert f"level of service {grade}" in as_text(summary, None)
    assert "side left at c" in as_text(summary, None)
    for measures in (meter.measures, meter.junctions["c"]):
        assert GRADES[measures["level_of_service"] - 1] == grade


@pytest.mark.parametrize("control", ["stop", "roundabout"])
def test_where_every_road_has_a_sign_the_mean_delay_decides(control):
    top = """arrivals = [
        { gate = "west_gate", to = "east_gate", per_hour = 480 },
        { gate = "north_gate", to = "south_gate", per_hour = 200 },
    ]"""
    junction = summary_of(star(f'control = "{control}"', top=top), 1800)["junctions"]["centre"]
    assert junction["level_of_service"] == level_of_service(junction["control_delay"], False)


def test_it_is_f_as_soon_as_demand_clearly_exceeds_capacity():
    def run(per_hour):
        short_cycle = {"junctions.c.cycle_s": 40, "gates.w.at": [-150, 0]}
        return summary_of(
            case("approach_whole", **short_cycle, **{"arrivals.0.per_hour": per_hour}), 240
        )

    over, under = run(1300), run(450)

    assert level_of_service(over["control_delay"], has_signal=True) < "F"
    assert over["level_of_service"] == over["junctions"]["c"]["level_of_service"] == "F"
    assert under["level_of_service"] == level_of_service(under["control_delay"], has_signal=True)
