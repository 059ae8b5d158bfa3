"""Films a simulation or a recording, with no window."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing

import av
from PIL.Image import Image

from sim3d.files import atomic_path
from sim3d.recording import Recording
from sim3d.simulation import Simulation
from sim3d.view.capture.encoding import write_gif, write_mp4
from sim3d.view.capture.film_settings import FilmSettings
from sim3d.view.capture.picture import Studio
from sim3d.view.options import Options
from sim3d.view.playback.replay import Replay
from sim3d.view.playback.source import Playback, Source


def take_film(
    subject: Simulation | Recording,
    settings: FilmSettings,
    camera: str,
    options: Options,
    progress: Callable[[float], object],
) -> None:
    """`progress` is given the simulated seconds filmed so far."""

    def roll(source: Source) -> None:
        source.speed = abs(settings.speed)
        with closing(Studio(source, settings.size, camera, options)) as studio:
            _save(_pictures(studio, settings, progress), settings)

    if isinstance(subject, Simulation):
        if settings.speed < 0:
            raise settings.refusal("only a recording can be filmed backwards")
        end_s = subject.time + subject.ticks_in(settings.seconds) * subject.tick
        roll(Playback(subject, budget_s=math.inf))
        subject.run(max(end_s - subject.time, 0))
        return
    replay = Replay(subject)
    replay.direction = 1 if settings.speed > 0 else -1
    end_s = subject.time + replay.direction * settings.seconds
    if settings.seconds > replay.left_s + subject.tick / 2:
        way = "after" if settings.speed > 0 else "before"
        raise settings.refusal(
            f"the recording has only {replay.left_s:g} s {way} {subject.time:g} s"
        )
    roll(replay)
    replay.go_to(end_s)


def _pictures(
    studio: Studio, settings: FilmSettings, progress: Callable[[float], object]
) -> Iterator[Image]:
    for index in range(settings.count):
        yield studio.take(1 / settings.rate if index else 0.0)
        progress(settings.seconds * (index + 1) / settings.count)


def _save(pictures: Iterator[Image], settings: FilmSettings) -> None:
    write = write_gif if settings.path.suffix.lower() == ".gif" else write_mp4
    try:
        with atomic_path(settings.path) as scratch:
            write(pictures, scratch, settings.size, settings.rate)
    except (OSError, av.FFmpegError) as error:
        raise settings.refusal(f"cannot be written: {error.strerror or error}") from None
