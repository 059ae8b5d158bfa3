"""Sound, judged by its samples."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d.view.playback.frames import still
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.sound import synthesis
from sim3d.view.sound.soundscape import MOST_VEHICLES, Soundscape
from tests.paths import ROOT
from tests.view.hearing import Tape, pitch_hz
from tests.view.staging import agent, snapshot

NORTHWARD = Viewpoint(0, 0, 1, math.pi / 2, 0)


@pytest.fixture(scope="module")
def hear(layout):
    def hear(*agents, signals="red", wetness=0, ears=NORTHWARD, time=0, soundscape=None):
        now = snapshot(*agents, signals=dict.fromkeys(layout.signals, signals), time=time)
        return (soundscape or Soundscape(layout)).hear(still(now), ears, wetness, 0.1)

    return hear


def only(clip, voices):
    (voice,) = (each for each in voices if each.clip == clip)
    return voice


def clips(voices):
    return {each.clip for each in voices}


@pytest.mark.parametrize("name", synthesis.CLIPS)
def test_a_clip_is_centred_and_has_no_click_where_it_ends_or_loops(name):
    samples = synthesis.clip(name)
    jolts = np.abs(np.diff(np.roll(samples, 10, axis=0), 2, axis=0))

    assert np.abs(samples).max() == 1 and abs(samples.mean()) < 0.005
    assert jolts[8:10].max() < 3 * jolts.std() + 3 * jolts.mean()
    if name in synthesis.PLAYED_ONCE:
        assert np.abs(samples[[0, 1, -2, -1]]).max() < 1e-3


def test_the_beep_is_four_notes_a_second_with_silence_between():
    samples = synthesis.clip("beep")
    is_on = np.abs(samples).reshape(200, -1).max(axis=1) > 0.1

    assert pitch_hz(samples, synthesis.RATE_HZ) == 880
    assert np.count_nonzero(is_on & ~np.roll(is_on, 1)) == 8


def test_an_engine_is_heard_from_where_it_is_and_fades_with_distance(hear):
    near, far = (only("engine", hear(agent(x=x))) for x in (20, -40))

    assert (near.bearing[0], far.bearing[0]) == pytest.approx((1, -1), abs=0.01)
    assert near.gain == pytest.approx(2 * far.gain, rel=0.01)
    assert only("engine", hear(agent(y=-20))).bearing[1] < -0.99
    assert clips(hear(agent(x=300))) == {"hum"}


def test_bicycles_and_parked_cars_are_silent(hear):
    quiet = agent("bicycle", 5, speed=6.0), agent(x=-5, id=2, speed=0.0, state="parked")

    assert hear(*quiet) == hear()


def test_an_engine_follows_what_its_vehicle_does(hear):
    idle, pulling = (only("engine", hear(agent(x=20, speed=v, acceleration=v / 2))) for v in (0, 4))

    assert pulling.rate > 2 * idle.rate and pulling.gain > 1.5 * idle.gain
    assert only("diesel", hear(agent("bus", 20, speed=0))).gain > idle.gain
    assert clips(hear(agent(x=9, speed=0, hazard_lights=True), agent("pedestrian", id=2))) == {
        "hum"
    }


def test_a_crossing_beeps_only_on_walk(hear):
    assert "beep" in clips(hear(signals="walk"))
    assert "beep" not in clips(hear(signals="flashing") + hear(signals="dont_walk"))
    assert "beep" not in clips(hear(signals="walk", ears=Viewpoint(400, 0, 2, 0, 0)))


def test_doors_sound_as_they_start_to_move_but_not_when_time_jumps_or_runs_back(hear, layout):
    def heard(*moments):
        soundscape = Soundscape(layout)
        for time, doors in moments:
            voices = hear(agent("bus", 9, line=0, doors=doors), time=time, soundscape=soundscape)
        return clips(voices) & set(synthesis.PLAYED_ONCE)

    assert heard((0, 0), (0.1, 0.1), (0.2, 0.2)) == {"doors_opening"}
    assert heard((0, 1), (0.1, 0.9)) == {"doors_closing"}
    assert not heard((0, 0), *((tick / 10, 1) for tick in range(1, 30)))
    assert not heard((0, 0), (9, 1)) and not heard((1, 0), (0.9, 0.1))


def test_rain_and_hum_follow_the_weather_and_the_traffic(hear):
    traffic = [agent(x=300, id=each) for each in range(30)]

    assert only("rain", hear(wetness=1)).gain == 2 * only("rain", hear(wetness=0.5)).gain
    assert "wet_tyres" in clips(hear(agent(), wetness=1)) and "rain" not in clips(hear())
    assert only("hum", hear(*traffic)).gain > 3 * only("hum", hear()).gain


@settings(max_examples=30)
@given(st.lists(st.tuples(st.floats(-30, 30), st.floats(0, 60)), max_size=25), st.floats(0, 1))
def test_no_crowd_can_clip_or_take_more_voices_than_there_are(hear, trucks, wetness):
    agents = (agent("truck", x, speed=speed, id=at) for at, (x, speed) in enumerate(trucks))

    voices = hear(*agents, signals="walk", wetness=wetness)

    assert sum(each.gain for each in voices) <= 1 + 1e-9 and len(voices) <= 2 * MOST_VEHICLES + 4
    assert all(0.5 < each.rate < 2 and np.isfinite(each.bearing).all() for each in voices)


PLAYING = """
import json, time
import numpy as np
from sim3d.view.sound.soundscape import Voice
from sim3d.view.sound.speakers import Speakers
from tests.view.hearing import Tape, level, pitch_hz

speakers, tape, heard = Speakers(), Tape("."), []
for voices in (
    [Voice("beep", 1, 0.8, 1.0, (1, 0, 0))],
    [Voice("beep", 1, 0.4, 1.5, (-1, 0, 0))],
    [],
) * speakers.have_device:
    def play():
        speakers.play(voices, 0.5, 0.05)
        time.sleep(0.01)
    for _ in range(12):
        play()
    samples = tape.listen(0.7, play)[-22050:]
    heard.append([*level(samples), pitch_hz(samples)])
speakers.close()
jolt = np.abs(np.diff(tape.samples(), 2, axis=0)).max() if heard else 0
print(json.dumps([heard, float(jolt)]))
"""


def play_through(driver, folder):
    env = os.environ | Tape(folder).environment(driver)
    env["PYTHONPATH"] = str(ROOT)
    words = [sys.executable, "-c", PLAYING]
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.soak
def test_the_mix_is_panned_pitched_and_faded_with_no_clicks(tmp_path):
    (right, left, silence), jolt = play_through("wave", tmp_path)

    assert right[1] > 10 * right[0] and left[0] > 10 * left[1]
    assert left[0] == pytest.approx(right[1] / 2, rel=0.1)
    assert (right[2], left[2]) == pytest.approx((880, 1320), abs=5)
    assert max(silence[:2]) < 1e-6
    assert jolt < 0.05  # the beep alone bends by 0.03 from sample to sample, and peaks at 0.4


def test_with_no_device_nothing_is_played_or_printed(tmp_path):
    assert play_through("no_such_driver", tmp_path) == [[], 0]
