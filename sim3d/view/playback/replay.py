"""Plays a recording against the wall clock, either way."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from sim3d.view.playback.frames import Frame, still
from sim3d.view.playback.recorded_inspector import RecordedInspector
from sim3d.view.playback.source import LONGEST_FRAME_S, Source

if TYPE_CHECKING:
    from sim3d.recording import Recording
    from sim3d.simulation import Snapshot, StateChange

TOP_SPEED = 256.0  # nothing is computed, so "as fast as it will go" would be the end at once
ROUNDING = 1e-6  # of a step


class Replay(Source):
    """It moves its recording's `time`."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.name, recording.layout)
        self.recording, self.direction = recording, 1
        self.looks = recording.looks
        self.is_held = False  # by the scrubber
        self.inspector = RecordedInspector(recording, lambda: self.frame().snapshot)
        self._countdowns: tuple[Snapshot | None, dict[str, float]] = None, {}

    @property
    def left_s(self) -> float:
        """Until it runs out, the way that it is going."""
        recording = self.recording
        return abs((recording.end if self.direction > 0 else recording.start) - recording.time)

    def frame(self) -> Frame:
        recording, steps = self.recording, self._steps()
        if recording.step > recording.tick:  # too thin to guess what came between
            return still(self._snapshot(math.floor(steps + ROUNDING)))
        after = math.ceil(steps - ROUNDING)
        share = min(steps - after + 1, 1.0)
        return Frame(self._snapshot(after - 1), self._snapshot(after), share)

    def advance(self, wall_s: float) -> None:
        if not (self.paused or self.is_held) and wall_s:
            speed = TOP_SPEED if self.speed == math.inf else self.speed
            self.skip(min(wall_s, LONGEST_FRAME_S) * speed * self.direction)
            self.paused = not self.left_s

    def step_once(self) -> None:
        self.paused, way = True, self.direction
        steps = way * (math.floor(way * self._steps() + ROUNDING) + 1)
        self.go_to(self.recording.start + steps * self.recording.step)

    def toggle_pause(self) -> None:
        if self.paused:
            self.play(self.direction)
        else:
            self.paused = True

    def play(self, direction: int) -> None:
        """1 is forwards and -1 backwards. With nothing left to play, it starts again."""
        self.direction, self.paused = direction, False
        if not self.left_s:
            self.go_to(-direction * math.inf)

    def reverse(self) -> None:
        self.play(-self.direction)

    def skip(self, seconds: float) -> None:
        self.go_to(self.recording.time + seconds)

    def go_to(self, time: float) -> None:
        self.recording.seek(min(max(time, self.recording.start), self.recording.end))

    def countdowns(self) -> dict[str, float]:
        now = self.frame().snapshot
        if self._countdowns[0] is not now:
            self._countdowns = now, self.recording.countdowns(now)
        return self._countdowns[1]

    def history(self, agent: int) -> list[StateChange]:
        return self.recording.history(agent, self.frame().snapshot.time)

    def _steps(self) -> float:
        return (self.recording.time - self.recording.start) / self.recording.step

    def _snapshot(self, steps: int) -> Snapshot:
        return self.recording.snapshot(self.recording.start + steps * self.recording.step)
