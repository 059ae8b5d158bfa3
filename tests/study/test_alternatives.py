"""One junction as a signal, an all-way stop and a roundabout."""

import pytest
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.study import compare, variants
from sim3d.study.alternatives import site
from tests.study.corridors import corridor, saved


@pytest.fixture(autouse=True)
def counting_briefly(monkeypatch):
    monkeypatch.setattr(site, "COUNTED_S", 300)


def by_name(level, junction):
    return {variant.name: variant for variant in variants(level, alternatives=junction)}


def without_signals(document, **keys):
    document["junctions"]["j0"] |= {"control": "stop", "signs_on": ["north_0", "south_0"], **keys}
    return document


def test_the_existing_design_is_the_baseline_and_all_get_the_same_arrivals(tmp_path):
    drivers = {"headway_s": 1.4, "critical_gap_s": {"sign_across": 6.0}}
    document = without_signals(corridor("named"), name="Main & Elm", drivers=drivers)

    found = by_name(saved(document, tmp_path), "main & elm")

    assert list(found) == ["side-road stop (existing)", "signal", "all-way stop", "roundabout"]
    specs = [variant.level.junctions["j0"] for variant in found.values()]
    assert [spec.control for spec in specs] == ["stop", "signal", "stop", "roundabout"]
    assert [spec.drivers.critical_gap_s.sign_across for spec in specs] == [6, None, 6, None]
    assert specs[2].signs_on is None and {spec.drivers.headway_s for spec in specs} == {1.4}
    assert f"cycle of {specs[1].cycle_s:g} s" in found["signal"].notes[0]
    study = compare(found.values(), 1, 120, warm_up=0, workers=1)
    assert len({study.mean(name, "vehicle_demand").mean for name in found}) == 1


@pytest.mark.soak
def test_heavy_flows_get_arrows_and_a_second_lane(tmp_path):
    document = without_signals(corridor("named", main_per_hour=1100))
    for stream in document["arrivals"][:2]:
        stream["turns"] = {"left": 1, "straight": 3}
    busy = by_name(saved(document, tmp_path), "j0")
    quiet = by_name(saved(without_signals(corridor("named", main_per_hour=200)), tmp_path), "j0")

    assert set(busy["signal"].level.junctions["j0"].protected) == {"main_0", "main_1"}
    assert quiet["signal"].level.junctions["j0"].protected is None
    assert [each["roundabout"].level.junctions["j0"].ring_lanes for each in (busy, quiet)] == [2, 1]
    assert "flares to two lanes" in busy["roundabout"].notes[0]


@pytest.mark.soak
@pytest.mark.parametrize(("leaving", "staying"), [("j0", "j1"), ("j1", "j0")])
def test_a_junction_that_shared_its_controller_keeps_its_times(tmp_path, leaving, staying):
    def times(variant):
        phases = Simulation(variant.level).controller(staying).phases
        return [phase[1:-1] for phase in phases], variant.level.junctions[staying].control

    existing, *others = by_name(
        saved(corridor("coordinated", "shared"), tmp_path), leaving
    ).values()

    assert len(others) == 2
    assert times(others[0]) == times(existing)
    assert others[0].level.junctions[staying].coordinated == [6, 2]


@pytest.mark.soak
def test_a_roundabout_that_does_not_fit_is_left_out_with_the_reason(tmp_path):
    document = without_signals(corridor("named"))
    document["gates"]["north_0"]["at"] = [0, 36]
    found = by_name(saved(document, tmp_path), "j0")
    assert list(found)[1:] == ["signal", "all-way stop"]
    assert "roundabout is left out" in found["side-road stop (existing)"].notes[0]
    assert "north_0: 36 m is too short" in found["side-road stop (existing)"].notes[0]


@pytest.mark.soak
def test_u_turns_that_only_a_roundabout_allows_go_other_ways():
    found = by_name("roundabout", "circle")
    assert list(found) == ["roundabout (existing)", "signal", "all-way stop"]
    assert "U-turn" in found["signal"].notes[0]


def test_a_wrong_junction_or_a_plan_beside_it_is_refused():
    with pytest.raises(ValueError, match="did you mean 'centre'"):
        variants("main_street", alternatives="center")
    with pytest.raises(ValueError, match="do not go with alternatives"):
        variants("main_street", alternatives="centre", plans=["lpi"])


@pytest.mark.soak
def test_the_command_says_what_it_assumed(tmp_path):
    words = "compare green_wave --alternatives second --seeds 2 --seconds 60 --workers 1 --out"
    done = CliRunner().invoke(app, [*words.split(), str(tmp_path)], catch_exceptions=False)
    assert "Roundabout: two lanes" in done.stdout and "become 4 m wide" in done.stdout
    assert "Roundabout: two lanes" in (tmp_path / "report.html").read_text(encoding="utf-8")
