"""What the traffic keeps across an edit, and what the user is told."""

from contextlib import closing

from sim3d import Simulation
from sim3d.editor import Editor
from sim3d.machines import Role, VehicleMachine
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.playback.source import Playback
from tests.levels import star


def test_your_roles_stay_for_as_long_as_the_level_holds_them(opengl, tmp_path, monkeypatch):
    monkeypatch.setenv("SIM3D_STATE_DIR", str(tmp_path))
    simulation = Simulation(machines=[Role("courier", VehicleMachine(), count=3)])
    playback, options = Playback(simulation), Options(quality="low")

    def couriers_among(vehicles):
        assert editing.apply(lambda editor: editor.set("population.vehicles", vehicles))
        return (editing.simulation.snapshot().role == "courier").sum()

    with closing(Studio(playback, (160, 120), options=options)) as studio:
        editing = EditSession(studio.session, Editor.of(simulation.level))
        assert couriers_among(5) == 3
        assert couriers_among(2) == 0
        assert "ask for 3 vehicles" in studio.session.notice and "F5" in studio.session.notice


def test_the_window_says_how_many_an_edit_took_off_the_street(opengl, tmp_path, monkeypatch):
    monkeypatch.setenv("SIM3D_STATE_DIR", str(tmp_path))
    simulation = Simulation(star(top="population.vehicles = 30"))
    simulation.run(5)

    with closing(
        Studio(Playback(simulation), (160, 120), options=Options(quality="low"))
    ) as studio:
        editing = EditSession(studio.session, Editor.of(simulation.level))
        assert editing.apply(lambda editor: editor.set_road("west", name="West Street"))
        assert not studio.session.notice
        assert editing.apply(lambda editor: editor.delete_road("north"))

        gone = set(simulation.snapshot().id) - set(editing.simulation.snapshot().id)
        assert f"took {len(gone)} vehicles off the street" in studio.session.notice
