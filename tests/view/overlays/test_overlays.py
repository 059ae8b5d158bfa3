"""Overlays, the credit and picking, on posed snapshots."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation
from sim3d.level import parse_level
from sim3d.machines import CHARTS
from sim3d.simulation.snapshot import Obstacle
from sim3d.view import Options, ViewError
from sim3d.view.camera import picking
from sim3d.view.camera.framing import starting_viewpoint
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.capture.picture import Studio
from sim3d.view.overlays.state_colours import COLOURS, state_colour, state_colours
from sim3d.view.panels import widgets
from sim3d.view.playback.frames import still
from sim3d.view.playback.source import Playback
from sim3d.view.render.viewpoint import Viewpoint
from tests.view.odd_levels import layout_of
from tests.view.pixels import drawing
from tests.view.staging import agent, snapshot

OVER_A_STREET = Viewpoint(40, 0, 20, math.pi / 2, math.radians(-89))
EASTBOUND, WESTBOUND = np.s_[140:152, 290:], np.s_[88:100, 290:]
SIZE = 1280, 720


def hue(picture):
    red, green, blue = np.median(picture, axis=(0, 1))
    if green > red + 40:
        return "green"
    return "yellow" if green > blue + 60 else "red" if red > 170 else "dark red"


@pytest.mark.parametrize(
    ("cars", "colour"), [(0, "green"), (3, "yellow"), (5, "red"), (8, "dark red")]
)
def test_density_colours_the_direction_that_the_traffic_is_on(draw, cars, colour):
    # The street is one stretch, 64 m long. They stand beside its paint.
    queue = [agent(x=x, y=-5.0, id=n) for n, x in enumerate(np.linspace(50, 70, cars).tolist())]

    picture = draw(*queue, overlays=["density"], viewpoint=OVER_A_STREET, time=1000.0 * (1 + cars))

    assert (hue(picture[EASTBOUND]), hue(picture[WESTBOUND])) == (colour, "green")


def test_quality_colours_each_street_by_its_own(draw, layout):
    is_east_st = np.array([street.name == "east_st" for street in layout.streets])

    def paint(quality):
        return draw(overlays=["quality"], viewpoint=OVER_A_STREET, quality=quality)[EASTBOUND]

    assert np.median(paint(np.where(is_east_st, 1.0, 0.0)), (0, 1)) == pytest.approx(
        (95, 211, 232), abs=30
    )
    assert np.median(paint(np.where(is_east_st, 0.0, 1.0)), (0, 1)) == pytest.approx(
        (94, 42, 132), abs=30
    )


def test_an_agent_takes_the_colour_of_its_state(draw):
    def roof(state):
        return hue(draw(agent("bus", x=8, state=state), overlays=["states"])[116:124, 262:290])

    assert [roof("driving"), roof("waiting_for_green")] == ["green", "red"]


def test_every_state_of_the_agents_charts_has_a_colour():
    states = {
        s for name in ("vehicle", "cyclist", "bus", "pedestrian") for s in CHARTS[name]().states
    }

    assert states == set(COLOURS)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*COLOURS, "dreaming"])))
def test_colouring_many_states_at_once_agrees_with_one_at_a_time(states):
    assert state_colours(np.array(states, "U24")).tolist() == list(map(state_colour, states))


def test_a_credit_is_in_the_corner_of_every_picture(opengl, layout):
    lawn = Viewpoint(45, -62, 2, 0, -1.55)
    with drawing(replace(layout, credit="Map data © someone"), lawn, quality="low") as draw:
        rows, columns = np.nonzero(draw().min(axis=2) > 190)

    assert rows.min() > 220 and columns.min() > 200 and np.ptp(columns) > 70


def test_the_two_overlays_that_paint_roads_take_turns():
    options = Options(overlays={"density", "names"})

    options.toggle("quality")

    assert options.overlays == {"quality", "names"}
    with pytest.raises(ViewError, match="choose one"):
        Options(overlays={"density", "quality"})


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["car", "bus", "pedestrian"]),
    st.floats(-25, 25), st.floats(-25, 25), st.floats(-3.1, 3.1),
)  # fmt: skip
def test_a_click_on_an_agent_finds_it_and_one_far_off_does_not(kind, x, y, heading):
    frame, view = (
        still(snapshot(agent(kind, x, y, heading=heading, id=7))),
        Viewpoint(0, -70, 60, math.pi / 2, -0.7),
    )
    across, down, _ = view.pixels(np.array([(x, y, 0.8)]), SIZE)[0]

    assert picking.thing_at(frame, view, (across, down), SIZE, Skyline([])) == 7
    assert picking.thing_at(frame, view, (across + 150, down), SIZE, Skyline([])) is None


def test_a_click_prefers_what_it_hits_to_what_it_nearly_hits():
    frame = still(snapshot(agent("bus", y=-2.0, id=1), agent("pedestrian", id=2)))
    view = Viewpoint(0, 0, 200, math.pi / 2, -math.pi / 2)

    assert picking.thing_at(frame, view, (640, 360), SIZE, Skyline([])) == 2


def test_a_click_on_a_raised_junction_meets_it_and_not_the_ground_behind():
    layout = layout_of("raised")
    top = next(each for each in layout.junctions if each.name == "top")

    point = picking.ground_at(layout, starting_viewpoint("aerial", layout), (640, 360), SIZE)

    assert point == pytest.approx((*top.at, top.z), abs=0.2)
    assert picking.junction_at(layout, point) == "top"


def test_a_chain_of_blockers_ends_at_an_obstacle_a_ring_or_someone_gone():
    def chain(*blockers):
        agents = [agent(id=at, blocked_by=by) for at, by in enumerate(blockers)]
        return picking.chain_from(snapshot(*agents, obstacles=(Obstacle(9, 0, 0, 0, 2, 2, 0),)), 0)

    assert chain(2, 9, 1) == [0, 2, 1, 9]
    assert chain(1, 2, 0) == [0, 1, 2]
    assert chain(1, 55) == chain(1, -1) == [0, 1]


def test_a_street_keeps_its_name_where_a_bus_stop_is_nearer_the_middle(opengl, monkeypatch):
    level = parse_level(
        """version = 1
        gates = { west.at = [-100, 0], east.at = [100, 0] }
        roads.high = { from = "west", to = "east", name = "High Street" }
        bus_stops.inn = { road = "high", towards = "east", name = "The Inn" }"""
    )
    simulation, shown = Simulation(level), []
    x, y = simulation.network.layout.bus_stops[0].at
    monkeypatch.setattr(widgets, "pill", lambda layer, at, label, **_: shown.append(label[0]))
    options = Options(quality="low", overlays={"names"})
    with closing(Studio(Playback(simulation), (320, 240), options=options)) as studio:
        studio.session.rig.jump_to(Viewpoint(x, y, 400, math.pi / 2, math.radians(-89)))
        studio.take()

    assert "High Street" in shown and not any("Inn" in words for words in shown)
