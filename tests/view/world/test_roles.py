"""Roles in the view: how they look, and reloading their file."""

from contextlib import closing

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.machines import load_machines
from sim3d.machines.roles import Look
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.playback.source import Playback
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.session.reloading import reload_machines
from tests.paths import EXAMPLES
from tests.view.pixels import changed, drawing, middle
from tests.view.staging import agent

BEHIND = Viewpoint(-7, 0, 1, 0, 0)


def test_a_role_has_its_colour_and_its_beacon(opengl, layout):
    def share_of(picture, channel):
        others = np.delete(picture, channel, axis=2).max(axis=2)
        return (picture[..., channel] > others + 90).mean()

    looks = {"rescue": Look(colour=0x00FF00, beacon=0x0000FF)}
    with drawing(layout, BEHIND, looks=looks, quality="low") as draw:
        plain, dark, lit = (
            draw(agent(role=role, beacon=beacon))
            for role, beacon in (("vehicle", False), ("rescue", False), ("rescue", True))
        )
    assert share_of(dark, 1) > share_of(plain, 1) + 0.01
    assert changed(dark, lit, by=60).sum() > 30 and middle(changed(dark, lit, by=60))[1] > 5


def test_one_who_sits_is_lower(draw):
    empty = draw(viewpoint=BEHIND)
    standing, sitting = (
        changed(draw(agent("pedestrian", speed=0.0, is_sitting=sits), viewpoint=BEHIND), empty, 40)
        for sits in (False, True)
    )
    assert sitting.any() and np.nonzero(sitting)[0].min() > np.nonzero(standing)[0].min() + 15


def test_an_emergency_stop_shows(draw):
    calm, alarmed = (draw(agent(emergency_stop=stops), viewpoint=BEHIND) for stops in (False, True))
    assert changed(calm, alarmed, by=60).sum() > 30


@pytest.mark.soak
def test_a_reload_goes_on_with_the_new_file_or_else_names_the_mistake(opengl, tmp_path):
    path, text = tmp_path / "mine.py", (EXAMPLES / "taxi.py").read_text(encoding="utf-8")
    path.write_text(text, encoding="utf-8")
    simulation = Simulation(machines=load_machines(path))
    simulation.run(30)
    before = simulation.snapshot()
    options = Options(quality="low", selected=int(before.id[before.role == "taxi"][0]))

    with closing(Studio(Playback(simulation), (640, 480), options=options)) as studio:
        session = studio.session
        path.write_text(text.replace('"drive"', '"drvie"'), encoding="utf-8")
        reload_machines(session, [path])
        assert "line 7" in session.notice and session.source.simulation is simulation

        path.write_text(text.replace("for_hire", "cruising"), encoding="utf-8")
        reload_machines(session, [path])
        studio.take()
        assert session.notice == "Reloaded"
        assert session.frame.snapshot.id.tolist() == before.id.tolist()
        assert "cruising" in session.agent(session.options.selected).machine.chart.states
