"""What a film may be, which is checked before anything is simulated or drawn."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sim3d.view.errors import ViewError


class Format(NamedTuple):
    usual_fps: int
    most_fps: int
    longest_s: int


# Browsers slow down a GIF of more than 50 frames a second.
FORMATS = {".mp4": Format(30, 120, 3600), ".gif": Format(20, 50, 120)}
LEAST_FPS = 4
SLOWEST, FASTEST = 0.01, 1000.0


@dataclass
class FilmSettings:
    """`seconds` are simulated ones, of which `speed` pass in each of the film's."""

    path: Path
    seconds: float
    size: tuple[int, int]
    fps: int | None = None
    speed: float = 1.0

    def __post_init__(self) -> None:
        suffix = self.path.suffix.lower()
        if suffix not in FORMATS:
            raise self.refusal("a film's name must end in .mp4 or .gif")
        usual_fps, most_fps, longest_s = FORMATS[suffix]
        self.rate = usual_fps if self.fps is None else self.fps
        if not LEAST_FPS <= self.rate <= most_fps:
            limits = f"{LEAST_FPS} to {most_fps} frames a second"
            raise self.refusal(f"a {suffix} film has {limits}, not {self.rate}")
        if not SLOWEST <= abs(self.speed) <= FASTEST:
            raise self.refusal(f"the speed must be {SLOWEST:g} to {FASTEST:g}, not {self.speed:g}")
        if not 0 < (lasts_s := self.seconds / abs(self.speed)) <= longest_s:
            limits = f"more than 0 s and at most {longest_s} s"
            raise self.refusal(f"a {suffix} film lasts {limits}, not {lasts_s:g} s")
        if suffix == ".mp4" and any(side % 2 for side in self.size):
            raise self.refusal("an .mp4 film's width and height must be even numbers")
        self.count = max(1, math.floor(lasts_s * self.rate + 0.5))

    def refusal(self, cause: str) -> ViewError:
        return ViewError(f"{self.path}: {cause}")
