import math

import pytest

from sim3d.simulation import Simulation
from sim3d.view.panels.menus import status_fields
from sim3d.view.playback.frames import Frame
from sim3d.view.playback.source import Playback
from tests.view.staging import agent, snapshot


def blend(before, after, share):
    return Frame(before, after, share).poses()


def test_agents_are_blended_by_id_while_others_come_and_go():
    before = snapshot(agent(id=1, x=50), agent(id=4, x=10, distance=2), agent(id=6, x=70))
    after = snapshot(agent(id=4, x=14, distance=6), agent(id=5, x=30), agent(id=9, x=90), time=0.1)

    frame = blend(before, after, 0.25)

    assert frame.x.tolist() == [11, 30, 90]
    assert frame.distance[0] == 3
    assert Frame(before, after, 0.25).time == pytest.approx(0.025)


def test_a_climb_is_blended_too():
    assert blend(snapshot(agent(z=2.0)), snapshot(agent(z=3.0)), 0.25).z.tolist() == [2.25]


def test_a_heading_turns_the_short_way_through_west():
    frame = blend(snapshot(agent(heading=3.0)), snapshot(agent(heading=-3.0)), 0.5)

    assert math.cos(frame.heading[0]) == pytest.approx(-1)


def test_the_street_may_be_empty_before_or_after():
    assert blend(snapshot(), snapshot(agent(x=5)), 0.5).x.tolist() == [5]
    assert blend(snapshot(agent()), snapshot(), 0.5).x.tolist() == []


@pytest.mark.parametrize(("notches", "speed"), [(0, 1), (-2, 0.25), (1, 2), (-99, 0.125)])
def test_what_is_drawn_keeps_pace_with_the_wall_clock(notches, speed):
    playback = Playback(Simulation())
    playback.change_speed(notches)

    for frame in range(1, 60):
        playback.advance(0.03)
        assert playback.frame().time == pytest.approx(frame * 0.03 * speed)


def test_a_long_stall_is_not_made_up():
    playback = Playback(Simulation())

    playback.advance(3600)

    assert 0 < playback.simulation.time < 1


def test_a_single_step_pauses_and_shows_exactly_the_next_tick():
    playback = Playback(Simulation("old_town", vehicles=1, pedestrians=2))

    playback.step_once()
    playback.advance(0.4)

    assert playback.frame().poses().x.tolist() == playback.simulation.snapshot().x.tolist()
    assert status_fields(playback) == ("0:00.1", "paused", "1 vehicle", "2 people")


def test_the_top_speed_steps_until_its_budget_is_spent():
    playback = Playback(Simulation(), budget_s=0)
    playback.change_speed(99)

    playback.advance(0.001)

    assert status_fields(playback)[1] == "speed max"
    assert playback.frame().time == playback.simulation.time > 0
