"""A study's designs, side by side in its report."""

import pytest

from sim3d import Simulation
from sim3d.level import load_level
from sim3d.machines import Role, VehicleMachine
from sim3d.study import Variant, compare, jobs, max_pressure, variants
from sim3d.study.report.replay import controlling
from tests.share.browsing import central, row_of


@pytest.mark.soak
def test_each_design_shows_the_run_that_was_measured_under_one_clock(browse, tmp_path):
    designs = variants("four_blocks", controllers=["planned", "max-pressure"])
    compare(designs, 1, 12, warm_up=100, first_seed=3, workers=1).write(tmp_path)
    reader = browse(tmp_path / "report.html")
    assert reader.frame.locator("#panes h2").all_inner_texts() == [each.name for each in designs]
    reader.frame.locator("#start").click()
    reader.push("#play")
    reader.scrub(110)

    places = []
    for pane, design in enumerate(designs):
        simulation = Simulation(design.level, 3)
        for seconds in (100, 10):
            jobs.run_controlled(simulation, seconds, design.control)
        now = simulation.snapshot()
        pixels = reader.pixels(simulation.network.layout, now, up=1, pane=pane, panes=2)
        reader.press("Escape")
        reader.point_at(pixels[central(now, now.kind == "car")])

        row, panel = row_of(now, reader.chosen), reader.box("#inspector")
        assert reader.text("#state") == now.state[row].replace("_", " ")
        assert reader.place == pytest.approx([now.x[row], now.y[row]], abs=0.06)
        assert reader.tag_px == pytest.approx(pixels[row], abs=1)
        assert not panel["x"] < reader.box("#tag")["x"] < panel["x"] + panel["width"]
        places.append(reader.place)
    assert places[0] != places[1]


def test_a_controller_is_called_as_in_the_study_whatever_the_warm_up():
    measured, replayed = Simulation("main_street"), Simulation("main_street")
    for seconds in (30.5, 90):
        jobs.run_controlled(measured, seconds, max_pressure)

    after_tick = controlling(replayed, max_pressure, 30.5)
    while replayed.time < measured.time:
        after_tick(replayed.time)
        replayed.step()

    assert replayed.summary()["digest"] == measured.summary()["digest"]


class Counting:
    """A controller that keeps state. It fails if that has come from another run."""

    calls = 0

    def __call__(self, simulation):
        assert self.calls == round(simulation.time)
        self.calls += 1


def test_each_run_gets_its_own_copy_of_a_controller():
    control = Counting()
    compare([Variant("own", load_level("main_street"), control)], 2, 5, warm_up=0, workers=1)
    assert control.calls == 0


def test_a_missing_model_costs_the_replay_and_not_the_figures(tmp_path):
    model = tmp_path / "van.glb"
    model.touch()
    machines = [Role("van", VehicleMachine(), count=1, model=str(model))]
    designs = [Variant("vans", load_level("main_street"), machines=machines)]
    study = compare(designs, 1, 5, warm_up=0, workers=1)
    model.unlink()

    study.write(tmp_path)

    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "There is no replay" in report and "van.glb: there is no such file" in report
    assert "All the figures" in report
