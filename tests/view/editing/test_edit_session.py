"""What the traffic keeps when an edit starts it afresh."""

from contextlib import closing

from sim3d import Simulation
from sim3d.editor import Editor
from sim3d.machines import Role, VehicleMachine
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.playback.source import Playback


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
