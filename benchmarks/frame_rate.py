"""The window's frame rate on the four-block city, and the cost of mirroring a very large crowd.

The first needs a display: `xvfb-run -s "-screen 0 1400x900x24" python -m benchmarks.frame_rate`.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from statistics import fmean
from typing import Any

from sim3d import Simulation
from sim3d.level import parse_level
from sim3d.level.grid import grid_text
from sim3d.view import USUAL_SIZE, Options
from sim3d.view.camera.framing import starting_viewpoint
from sim3d.view.capture.picture import Studio
from sim3d.view.playback.frames import Moment
from sim3d.view.playback.source import Playback

TARGET_FPS, TARGET_MS = 25, 2
CAMERAS = ("aerial", "street", "overview")
SETTLING_S = 2.0  # for the camera to arrive, and the driver to compile its shaders
FRAME_S = 1 / 30


def frame_rates(options: Namespace) -> None:
    """Whole frames of the real window: stepping, drawing, the status bar and display."""
    from sim3d.view.app.window import run_window

    def script(viewer: Any) -> Iterator[None]:
        session = viewer.session
        for quality, light in [("low", "day"), ("low", "night"), ("medium", "day")][: options.rows]:
            session.options.quality, session.options.light, cells = quality, light, []
            for camera in CAMERAS:
                session.use_camera(camera)
                yield from frames_for(SETTLING_S)
                wall_s, cpu_s, frames = time.perf_counter(), time.process_time(), 0
                for _ in frames_for(options.seconds):
                    frames += 1
                    yield
                rate = frames / (time.perf_counter() - wall_s)
                cells.append(
                    f"{rate:.1f} fps, {(time.process_time() - cpu_s) / frames * 1e3:.0f} ms"
                )
            print(f"| `{quality}`, {light} | {' | '.join(cells)} |", flush=True)
        viewer.close()

    def prepare(viewer: Any) -> None:
        steps = script(viewer)
        viewer.session.listeners.append(lambda *_: next(steps, None))

    simulation = Simulation("four_blocks")
    simulation.run(120)
    print(
        f"Frame rate and processor time at 1280 x 720; the target is {TARGET_FPS} fps on `low`.\n"
    )
    print(f"| Quality | {' | '.join(CAMERAS)} |\n|---|---|---|---|")
    run_window(Playback(simulation), "aerial", Options(quality="low"), USUAL_SIZE, prepare)


def frames_for(seconds: float) -> Iterator[None]:
    yield
    end_s = time.perf_counter() + seconds
    while time.perf_counter() < end_s:
        yield


def mirroring(options: Namespace) -> None:
    """From two snapshots to full instance buffers, at 30 frames and 10 ticks a second."""
    level = parse_level(grid_text(options.blocks), "grid")
    vehicles = options.agents // 4
    simulation = Simulation(level, vehicles=vehicles, pedestrians=options.agents - vehicles)
    simulation.run(5)
    playback, cameras = Playback(simulation), (*CAMERAS, "top")
    print(f"\nMirroring {len(simulation.snapshot()):,} agents; the target is {TARGET_MS} ms.\n")
    print(
        "| Camera | Drawn as boxes | Mean of a frame | Of one with a new tick |\n|---|---|---|---|"
    )
    with closing(Studio(playback, (16, 16), options=Options(quality="low"))) as studio:
        crowd = studio.session.city.crowd
        for camera in cameras:
            viewpoint, usual_ms, fresh_ms = starting_viewpoint(camera, playback.layout), [], []
            crowd.draw(Moment(playback.frame(), viewpoint), 16 / 9)  # which reads the models
            for _ in range(options.frames):
                before_s = simulation.time
                playback.advance(FRAME_S)
                started_s = time.thread_time()
                crowd.draw(Moment(playback.frame(), viewpoint), 16 / 9)
                usual_ms.append((time.thread_time() - started_s) * 1e3)
                fresh_ms += usual_ms[-1:] * (simulation.time > before_s)
            times = f"{fmean(usual_ms):.2f} ms | {fmean(fresh_ms):.2f} ms"
            print(f"| `{camera}` | {crowd.distant.count:,} | {times} |")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["window", "mirroring"])
    parser.add_argument("--seconds", type=float, default=8, help="for each frame rate")
    parser.add_argument("--rows", type=int, default=3, help="of the table of frame rates")
    parser.add_argument("--agents", type=int, default=20_000)
    parser.add_argument("--blocks", type=int, default=17, help="along each side of their grid")
    parser.add_argument("--frames", type=int, default=90, help="for each cost of mirroring")
    options = parser.parse_args()
    if options.only != "mirroring":
        frame_rates(options)
    if options.only != "window":
        mirroring(options)


if __name__ == "__main__":
    main()
