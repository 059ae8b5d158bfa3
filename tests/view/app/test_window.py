"""Flying and pacing the real window."""

import math
import subprocess
import sys

import pytest

from sim3d.files import bundled
from sim3d.simulation import Simulation
from tests.view.driving import opened


@pytest.fixture
def window(display, tmp_path):
    with opened("four_blocks", display, tmp_path) as window:
        yield window


def travel(start, frame):
    """How far the camera has gone ahead, to the right and up."""
    east, north, up = (b - a for a, b in zip(start["camera"], frame["camera"], strict=True))
    heading = math.atan2(start["forward"][1], start["forward"][0])
    cos, sin = math.cos(heading), math.sin(heading)
    return east * cos + north * sin, east * sin - north * cos, up


def test_keys_fly_the_camera_but_never_into_the_ground(window):
    ways = {"w": (0, 1), "s": (0, -1), "d": (1, 1), "a": (1, -1), "e": (2, 1), "q": (2, -1)}
    for key, (axis, sign) in ways.items():
        start = window.settle()
        with window.holding(key):
            window.until(lambda now, s=start, a=axis, way=sign: way * travel(s, now)[a] > 3)
        moved = travel(start, window.settle())
        assert math.hypot(*moved) == pytest.approx(abs(moved[axis]), abs=0.01)

    with window.holding("shift", "q"):  # which Ursina would take to mean "quit"
        window.until(lambda frame: frame["camera"][2] < 1.01)
    assert window.settle()["camera"][2] == pytest.approx(1)


@pytest.mark.soak
def test_shift_flies_faster(window):
    def pace(*keys):
        """Metres in each second, for which the simulation is the clock."""
        with window.holding(*keys):
            pressed = window.until(lambda frame: "w" in frame["keys"])
            start = window.until(lambda frame: frame["time"] > pressed["time"] + 0.3)
            end = window.until(lambda frame: frame["time"] > start["time"] + 0.6)
        window.settle()
        return travel(start, end)[0] / (end["time"] - start["time"])

    assert pace("shift", "w") > 2 * pace("w")


@pytest.mark.soak
def test_the_mouse_looks_and_zooms_and_a_number_goes_back(window):
    start = window.settle()
    window.xdotool("mousemove_relative", 30, 0)
    assert window.settle()["forward"] == start["forward"], "it turns only while dragged"

    window.xdotool("click", 4, "click", 4)
    ahead, right, up = travel(start, window.settle())
    assert ahead > 5 and up < -5 and abs(right) < 0.01

    window.xdotool("mousedown", 3)
    window.settle()
    window.xdotool("mousemove_relative", "--", 80, -40)
    window.settle()
    window.xdotool("mouseup", 3)
    looking = window.settle()["forward"]
    _, right, up = travel(start | {"camera": (0, 0, 0)}, {"camera": looking})
    assert right > 0.1 and up > start["forward"][2] + 0.05

    assert window.press("2")["camera"][2] < 5
    assert window.press("1")["camera"] == start["camera"]


@pytest.mark.soak
def test_pause_step_and_speed_leave_the_run_as_it_would_have_been(window, tmp_path):
    paused = window.press("space")
    assert "paused" in paused["words"]
    assert window.settle()["time"] == paused["time"]
    assert window.press("n", "n")["time"] == pytest.approx(paused["time"] + 0.2)

    assert "speed 0.5x" in window.press("minus", "space")["words"]
    assert "speed 32x" in window.press("r", *["plus"] * 3, *["equal"] * 3)["words"]
    window.until(lambda frame: frame["time"] > 60)
    last = window.quit()

    unseen = Simulation()
    unseen.run(seconds=last["closed_at"])
    assert last["digest"] == unseen.digest()
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.soak
def test_memory_does_not_climb_with_frames_that_wait_to_be_drawn(display):
    code = """
import re, sim3d, sim3d.view.app.window as window
update, peaks_kb = window.Viewer.update, []
def watch(viewer):
    update(viewer)
    peaks_kb.append(int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]))
    viewer.is_open = len(peaks_kb) < 40
window.Viewer.update = watch
sim3d.view.show(sim3d.Simulation())
print(peaks_kb[-1] - peaks_kb[3])
"""
    Simulation()

    done = subprocess.run(
        [sys.executable, "-c", code], env=display, capture_output=True, check=True
    )

    assert int(done.stdout) < 40_000


@pytest.mark.soak
def test_help_rays_and_a_name_full_of_markup(display, tmp_path):
    name = "<red>A & B</red> 100%s"
    level = (bundled("levels") / "four_blocks.toml").read_text().replace("Four blocks", name)
    (tmp_path / "odd.toml").write_text(
        level.replace("south_st = {", f'south_st = {{ name = "{name}",')
    )

    with opened("odd.toml", display, tmp_path) as window:
        plain = window.settle()
        assert name in plain["words"]
        assert not {"Pause", "walking"} & set(plain["words"]) and plain["ray_pixels"] == 0

        window.press("h", "r", "2")
        shown = window.until(lambda frame: frame["ray_pixels"] > 0 and "walking" in frame["words"])
        assert "Pause" in shown["words"]

        hidden = window.press("h", "r")
        assert not {"Pause", "walking"} & set(hidden["words"]) and hidden["ray_pixels"] == 0
        assert window.press("1", "k")["words"].count(name) == 2, "the level's, and a street's"


@pytest.mark.soak
def test_the_window_opens_at_the_size_asked_for(display):
    words = [sys.executable, "-m", "sim3d", "view", "--size", "640x360", "--at", "0"]
    search = ["timeout", "120", "xdotool", "search", "--sync", "--name", "^sim3d: "]
    with subprocess.Popen(words, env=display) as process:
        try:
            found = subprocess.check_output([*search, "getwindowgeometry"], env=display, text=True)
        finally:
            process.kill()
    assert "Geometry: 640x360" in found
