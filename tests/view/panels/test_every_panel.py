"""Every camera, overlay and panel on every level, with ImGui's own checks turned on."""

import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from imgui_bundle import imgui

from sim3d import Simulation, view
from sim3d.level import bundled_levels
from sim3d.view.capture.picture import Studio
from sim3d.view.playback.source import Playback
from tests.paths import ROOT

pytestmark = pytest.mark.soak


def panel_boxes():
    windows = [
        each for each in imgui.get_current_context().windows if each.active and not each.hidden
    ]
    return {
        each.name: (each.pos.x, each.pos.y, each.pos.x + each.size.x, each.pos.y + each.size.y)
        for each in windows
    }


def assert_tidy(size):
    boxes = list(panel_boxes().items())
    for index, (name, (west, north, east, south)) in enumerate(boxes):
        assert min(west, north) >= 0 and east <= size[0] and south <= size[1], name
        for other, (w, n, e, s) in boxes[:index]:
            assert not (west < e and w < east and north < s and n < south), (name, other)


@pytest.mark.parametrize("level", bundled_levels())
def test_no_panel_overlaps_another_or_leaves_the_picture(opengl, level, capfd):
    simulation, unseen = Simulation(level), Simulation(level)
    capfd.readouterr()
    simulation.run(100)
    now, size = simulation.snapshot(), (1280, 720) if len(level) % 2 else (1920, 1080)
    agents = now.id[np.unique(np.char.add(now.kind, now.state), return_index=True)[1]].tolist()
    chosen = [*agents, *(each.name for each in simulation.network.layout.junctions)]

    with closing(Studio(Playback(simulation), size, options=view.Options(quality="low"))) as studio:
        session, menus = studio.session, list(studio.add_panels().menus.entries)
        session.is_interactive = studio.board.canvas.io.config_error_recovery_enable_assert = True
        session.options.overlays = {"rays", "states", "density", "names", "plots"}
        for index, thing in enumerate(chosen):
            session.select(thing)
            session.use_camera(view.CAMERAS[index % len(view.CAMERAS)])
            studio.board.menus.open = menus[index % len(menus)]
            for _ in range(5):
                session.advance(0.25)
            assert_tidy(size)
        assert np.asarray(studio.take()).std() > 20

    unseen.run(simulation.time)
    assert simulation.digest() == unseen.digest()
    assert capfd.readouterr() == ("", "")


def test_the_camera_follows_a_person_onto_a_bus_and_off_again(opengl):
    simulation = Simulation()
    while "boarding" not in (now := simulation.snapshot()).state:
        simulation.run(0.5)
    person = int(now.id[now.state == "boarding"][0])
    options, followed = view.Options(quality="low", selected=person), [person]

    with closing(Studio(Playback(simulation), (64, 64), "follow", options)) as studio:
        studio.session.source.speed = 8
        while len(followed) < 3 and simulation.time < now.time + 400:
            studio.session.advance(0.25)
            followed += {studio.session.rig.agent} - {followed[-1]}

    assert followed[::2] == [person, person] and followed[1] in now.id[now.kind == "bus"]


def test_the_benchmark_measures_every_camera(display):
    options = "--seconds 0.2 --rows 1 --blocks 2 --agents 200 --frames 6"
    words = [sys.executable, "-m", "benchmarks.frame_rate", *options.split()]

    table = subprocess.check_output(words, cwd=ROOT, env=display, text=True)

    assert table.count(" fps, ") == 3 and table.count(" ms | ") == 2 + 4
    assert "Mirroring 200 agents" in table
