"""`sim3d run --terminal`: its frames, and its keys through a real pseudo-terminal."""

import json
import os
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager

import pyte
import pytest
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.importers import open_level
from sim3d.level import bundled_levels
from sim3d.terminal.frames import Frames
from tests.importers.samples import classic_text

COLUMNS, ROWS = 80, 24
PATIENCE_S = 120
LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


@pytest.fixture
def classic(tmp_path):
    (tmp_path / "input.txt").write_text(classic_text())
    return str(tmp_path / "input.txt")


def drawn(frames):
    return ["".join(text for text, _ in line) for line in frames.picture()[1:]]


def test_cyclists_islands_and_barriers_are_drawn():
    simulation = Simulation("whole_streets")
    simulation.run(30)
    frames = Frames(simulation, 60, 401, 161)
    picture = "".join(drawn(frames))

    assert "b bicycle" in "".join(text for text, _ in frames.legend())
    assert all(each in picture for each in ("b", "#", "+" * 20))


def test_vehicles_are_drawn_in_their_lanes_at_their_lengths(classic):
    simulation = Simulation(classic)
    for kind, metres in (("car", 1), ("suv", 9), ("truck", 18)):
        simulation.add_vehicle("west_road", "centre", metres, kind=kind, speed=0)
    simulation.add_vehicle("east_road", "centre", 5, speed=0)
    simulation.add_vehicle("south_road", "centre", 5, kind="truck", speed=0)
    rows = drawn(Frames(simulation, 60, 81, 41))

    assert re.search(r" TTTTT> +SSS> +cc> *G ", rows[21])  # the centre line is row 20
    assert re.search(r" G +<cc ", rows[19])
    assert re.search(r"R +\^TT ", "".join(row[41] for row in rows))


def test_the_lights_change_with_the_signal(classic):
    simulation = Simulation(classic)
    frames, seen = Frames(simulation, 60, 81, 41), []
    for seconds in (1, 14, 10):
        simulation.run(seconds)
        rows = drawn(frames)
        seen.append((re.findall("[GYR]", rows[22]), re.findall("[GYR]", rows[25])[-1:]))
    assert seen == [(["G"], ["R"]), (["Y"], ["R"]), (["R"], ["G"])]


@pytest.mark.parametrize("name", bundled_levels())
def test_any_level_is_drawn_whole_or_in_part_at_any_size(name):
    simulation = Simulation(open_level(name), vehicles=20)
    frames = Frames(simulation, 60, 100, 40)
    assert "out of view" in frames.picture()[0][2][0]
    frames.toggle_whole()
    assert "out of view" not in frames.picture()[0][2][0]
    assert "c" in "".join(drawn(frames))
    frames.resize(3, 1)
    assert [len(row) for row in drawn(frames)] == [3]


def test_a_pipe_gets_a_plain_frame_each_second_and_the_same_run(classic):
    def run(*words):
        return CliRunner().invoke(app, ["run", classic, "--seconds", "20.5", *words])

    text = run("--terminal").stdout
    times = re.findall(r"^([\d.]+) of 20.5 s", text, re.MULTILINE)
    assert times == [*(f"{second}.0" for second in range(21)), "20.5"]
    assert "\x1b" not in text and text.endswith(run().stdout)
    assert json.loads(run("--terminal", "--json").stdout) == json.loads(run("--json").stdout)


class User:
    """Someone at a terminal."""

    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.output = process, descriptor, b""
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self.screen)

    def press(self, keys):
        os.write(self.descriptor, keys)

    def sees(self, pattern):
        def match():
            return re.search(pattern, "\n".join(self.screen.display), re.DOTALL)

        self._read_until(match)
        return match()

    def exit_status(self):
        self._read_until(lambda: self.process.poll() is not None and not self._has_output(0))
        return self.process.returncode

    def _has_output(self, wait_s):
        return select.select([self.descriptor], [], [], wait_s)[0]

    def _read_until(self, condition):
        end = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < end, "\n".join(self.screen.display)
            if self._has_output(0.05):
                data = os.read(self.descriptor, 1 << 16)
                self.output += data
                self._stream.feed(data)


@contextmanager
def at_a_terminal(*words, has_keyboard=True):
    """Afterwards, the terminal must be as it was found."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    settings = termios.tcgetattr(theirs)
    process = subprocess.Popen(
        [sys.executable, "-m", "sim3d", "run", "--terminal", *map(str, words)],
        stdin=theirs if has_keyboard else subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm-256color", "COLUMNS": "", "LINES": ""},
    )
    try:
        yield (user := User(process, ours))
        assert termios.tcgetattr(theirs) == settings
        assert user.output.count(LEAVE_SCREEN) == 1 and SHOW_CURSOR in user.output
        assert b"Traceback" not in user.output
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.soak
def test_keys_step_pause_move_and_quit_without_changing_the_run(classic):
    with at_a_terminal(classic, "--seed", 45, "--paused") as user:
        user.sees("0.0 of 90 s  paused.*q quit")
        user.press(b"\r\r\r")
        user.sees("3.0 of 90 s  paused")
        user.press(b"- ")
        user.sees(r"[4-9]\.\d of 90 s  x1 ")
        user.press(b" ")
        paused_at = float(user.sees(r"([\d.]+) of 90 s  paused")[1])
        user.press(b"\x1b[Cz")
        user.sees(r"\n {16}\|.* 2 m a row")
        user.press(b"q")
        assert user.exit_status() == 0

        simulation = Simulation(classic, seed=45)
        simulation.run(paused_at)
        user.sees(f"Digest +{simulation.digest()}")


def test_ctrl_c_puts_the_terminal_back_and_leaves_no_half_recording(classic, tmp_path):
    with at_a_terminal(classic, "--out", tmp_path / "out") as user:
        user.sees(r"[1-9]\.\d of 90 s")
        user.press(b"\x03")
        assert user.exit_status() == 130
    assert not any((tmp_path / "out").iterdir())


@pytest.mark.soak
def test_quitting_a_recorded_run_gives_the_terminal_back_and_completes_it(classic, tmp_path):
    with at_a_terminal(classic, "--paused", "--out", tmp_path / "out") as user:
        user.sees("paused")
        user.press(b"q")
        assert user.exit_status() == 0
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["seconds"] == 90


@pytest.mark.soak
def test_being_terminated_puts_the_terminal_back(classic):
    with at_a_terminal(classic, "--paused") as user:
        user.sees("paused")
        user.process.terminate()
        assert user.exit_status() == 130


@pytest.mark.soak
def test_with_no_keyboard_it_plays_to_the_end(classic):
    with at_a_terminal(classic, "--paused", "--speed", 500, has_keyboard=False) as user:
        assert user.exit_status() == 0
        user.sees(": 90 s, seed 1")
        assert b"q quit" not in user.output
