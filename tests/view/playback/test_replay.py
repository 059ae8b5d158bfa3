"""Playing a recording: its clock, its picture, and its window."""

import math
import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from sim3d import Simulation, view
from sim3d.cli import app
from sim3d.recording import Recording, record, streams
from sim3d.view.capture.picture import Studio
from sim3d.view.panels.scrubber import BACKWARDS, FORWARDS, PAUSE, TO_END, TO_START
from sim3d.view.playback.replay import Replay
from sim3d.view.playback.source import Playback
from sim3d.view.wording import sentence
from tests.recording.test_reading_recordings import FORMAT_1
from tests.view import driving
from tests.view.hearing import Tape, level
from tests.view.pixels import changed

LOW = view.Options(quality="low")
PIXEL_S = 0.3  # of the scrubber, in the small window


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    """It has been recorded from 0 to 40 s, into its `folder`."""
    simulation = Simulation("rainy_rush_hour", vehicles=30, pedestrians=30)
    simulation.folder, now = tmp_path_factory.mktemp("replay"), simulation.snapshot()
    nearest = np.argmin(np.hypot(now.x, now.y) + 1000 * (now.kind != "car"))
    simulation.break_down(now.id[nearest], seconds=100)
    simulation.place_obstacle(-20, -20, length=3, width=2)
    record(simulation, 40, simulation.folder)
    return simulation


@pytest.fixture(scope="module")
def recording(simulation):
    with Recording(simulation.folder) as recording:
        yield recording


@pytest.fixture
def replay(recording):
    recording.seek(10)
    return Replay(recording)


def test_it_plays_either_way_at_its_speed_and_between_ticks(replay):
    replay.advance(0.25)
    assert (replay.frame().time, replay.frame().share) == pytest.approx((10.25, 0.5))
    replay.reverse()
    replay.change_speed(2)
    replay.advance(0.25)
    assert replay.frame().time == pytest.approx(9.25)


def test_a_step_goes_to_the_next_tick_the_way_that_it_was_playing(replay):
    times = []
    for direction in (1, 1, -1, -1):
        replay.direction = direction
        replay.skip(0.03 * (not times))
        replay.step_once()
        times.append(replay.frame().time)
    assert times == pytest.approx([10.1, 10.2, 10.1, 10.0]) and replay.paused


def test_it_pauses_at_the_end_and_then_starts_again(replay):
    replay.speed = math.inf
    replay.advance(0.2)
    assert (replay.frame().time, replay.paused) == (40, True)
    replay.toggle_pause()
    assert (replay.frame().time, replay.paused) == (0, False)


@settings(max_examples=30)
@given(st.lists(st.floats(-50, 50), max_size=4))
def test_the_frame_is_always_of_the_recording_s_time(recording, skips_s):
    replay = Replay(recording)
    for seconds in skips_s:
        replay.skip(seconds)
        assert replay.frame().time == pytest.approx(recording.time, abs=1e-6)
        assert 0 <= replay.frame().share <= 1


def test_a_recorded_mind_is_the_live_one_less_its_percepts(simulation, replay):
    replay.go_to(40)
    live = Playback(simulation).inspector
    for agent in simulation.snapshot().id.tolist():
        ours, theirs = replay.inspector.agent(agent), live.agent(agent)
        assert (ours.kind, ours.blocked_by) == (theirs.kind, theirs.blocked_by)
        assert (ours.machine.state, ours.machine.chart) == (
            theirs.machine.state,
            theirs.machine.chart,
        )
        if ours.machine.last:
            assert ours.machine.last[:3] == theirs.machine.last[:3]
            assert ours.machine.seconds_in_state == pytest.approx(theirs.machine.seconds_in_state)
    assert replay.inspector.agent(10**6) is None


def test_a_replay_draws_what_the_live_view_draws(opengl, simulation, replay):
    def picture(source):
        with closing(Studio(source, (480, 270), "street", LOW)) as studio:
            return np.asarray(studio.take(), int)

    live, earlier = picture(Playback(simulation)), picture(replay)
    replay.go_to(40)

    assert changed(picture(replay), live).sum() < 30 < 1000 < changed(earlier, live).sum()


def test_the_command_draws_a_recording_of_format_1(opengl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = "--at 35 --size 160x90 --quality low --screenshot old.png"

    done = CliRunner().invoke(app, ["replay", str(FORMAT_1), *words.split()])

    assert (done.exit_code, done.output) == (0, "")
    with Image.open(tmp_path / "old.png") as picture:
        assert len(picture.getcolors(10**6)) > 500


@pytest.mark.soak
def test_the_command_refuses_a_folder_that_is_no_recording(command):
    done = command("replay", ".")
    assert done.returncode == 2 and done.stderr.startswith("sim3d: .: not a recording")


@pytest.mark.soak
def test_damage_met_while_playing_closes_the_window_with_a_message(display, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "ROWS_PER_GROUP", 500)
    record(Simulation(), 3, tmp_path)
    data = bytearray((tmp_path / "trajectories.parquet").read_bytes())
    data[len(data) // 2 : len(data) // 2 + 500] = bytes(500)
    (tmp_path / "trajectories.parquet").write_bytes(data)
    Recording(tmp_path).close()
    words = [sys.executable, "-m", "sim3d", "replay", tmp_path, "--quality", "low"]

    done = subprocess.run(words, env=display, capture_output=True, text=True, timeout=180)

    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "trajectories.parquet: it is damaged" in done.stderr


@pytest.fixture
def tape(tmp_path):
    return Tape(tmp_path)


@pytest.fixture
def opened(display, simulation, tmp_path):
    script = driving.WATCHED.with_name("watched_replay.py")
    return lambda env: driving.opened(simulation.folder, display | env, tmp_path, 5, script)


@pytest.fixture
def window(opened, tape):
    with opened(tape.environment()) as window:
        yield window


@pytest.mark.soak
def test_with_no_sound_card_the_window_says_so_when_asked_and_prints_nothing(opened, tape):
    with opened(tape.environment("alsa") | {"ALSA_CONFIG_PATH": os.devnull}) as window:
        assert "There is no sound device" in window.press("m")["words"]
        window.quit()


@pytest.mark.soak
def test_real_keys_and_clicks_scrub_inspect_and_mute(window, recording, tape):
    def loudness():
        """Once any fade is over."""
        window.settle()
        for _ in range(6):
            window.until(lambda _: True)
        return level(tape.listen(0.7, lambda: window.until(lambda _: True))[-4000:]).max()

    assert 0.002 < loudness() < 0.03
    assert "Sound off" in window.press("m")["words"] and loudness() < 1e-4
    assert "Sound on" in window.press("m")["words"] and loudness() > 0.002

    window.push(PAUSE, -1)
    (x, y), east = window.frame["buttons"]["time"][0], window.frame["scrubber"]
    assert window.click(x, y)["time"] == pytest.approx(20, abs=PIXEL_S) and loudness() < 1e-4
    assert window.press("Left", "Left", "Right")["time"] == pytest.approx(15, abs=PIXEL_S)
    window.xdotool("mousedown", 1)
    window.settle()
    window.xdotool("mousemove", "--window", window.id, round(east) + 30, round(y) - 80)
    window.until(lambda frame: frame["time"] == 40)
    window.xdotool(
        "mousemove", "--window", window.id, round((x + east) / 2), round(y), "mouseup", 1
    )
    now_s = window.until(lambda frame: 30 < frame["time"] < 33)["time"]

    agents = [each for each in window.settle()["agents"] if recording.history(each[0], now_s)]
    agent, pixel = min(agents, key=lambda each: math.dist(each[1], (300, 200)))
    last, words = recording.history(agent, now_s)[-1], window.click(*pixel)["words"]
    assert {"HISTORY", last.dest.replace("_", " "), sentence(last.reason) + "."} <= {*words}

    window.press("BackSpace")
    window.push(BACKWARDS)
    turned_s = window.until(lambda frame: frame["time"] < now_s - 0.2)["time"]
    window.press("j")
    window.until(lambda frame: frame["time"] > turned_s)
    assert window.push(TO_END)["time"] == 40 and "paused" in window.frame["words"]
    assert window.push(TO_START)["time"] == 0
    window.push(FORWARDS, -1)
    assert window.quit()["closed_at"] > 0
