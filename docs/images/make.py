"""Retake the pictures of the view: `python docs/images/make.py [NAME...]`.

Each waits for its moment, so they stay good when the simulation changes.
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from sim3d import Simulation
from sim3d.view import Options
from sim3d.view.camera.framing import starting_viewpoint
from sim3d.view.camera.picking import chain_from
from sim3d.view.capture.picture import Studio
from sim3d.view.playback.source import Playback
from sim3d.view.render.viewpoint import Viewpoint

LARGE, SMALL = (1280, 720), (800, 450)


def at_its_best(level, score, *, rain=False):
    """The level at the moment of its first ten minutes that scores highest."""

    def start():
        simulation = Simulation(level)
        if rain:
            simulation.start_rain(1000)
        return simulation

    simulation, scores = start(), {}
    simulation.run(200)
    while simulation.time < 600:
        simulation.run(1)
        scores[simulation.time] = score(simulation.snapshot(), simulation.network.layout)
    simulation = start()
    simulation.run(max(scores, key=scores.get))
    return simulation


def near(camera, now, layout, metres):
    view = starting_viewpoint(camera, layout)
    points = np.c_[now.x, now.y, now.z]
    return view.sees(points, 1.5, 0) & (np.linalg.norm(points - view.at, axis=1) < metres)


def bustle(now, layout):
    weights = np.where(now.kind == "pedestrian", 0.4 * (now.state == "crossing"), 1.0)
    return weights[near("aerial", now, layout, 130)].sum()


def walkers(camera):
    def score(now, layout):
        is_vehicle, is_close = now.kind != "pedestrian", near(camera, now, layout, 17)
        crossing = (is_close & (now.state == "crossing") & (np.abs(now.x) < 3.5)).sum()
        traffic = (is_vehicle & near(camera, now, layout, 45)).sum()
        return crossing + 0.5 * traffic - 9 * (is_vehicle & (np.hypot(now.x, now.y + 20) < 9)).sum()

    return score


def waiting_for_people(now):
    """The length of the longest chain that ends at someone crossing, and who starts it."""
    crossing = set(now.id[np.isin(now.state, ["crossing", "hurrying"])].tolist())
    is_near = np.hypot(now.x, now.y) < 36
    rows = (now.kind != "pedestrian") & is_near & (now.x < 2) & (now.y < 2) & (now.speed < 2)
    chains = [chain_from(now, each) for each in now.id[rows].tolist()]
    crossing &= set(now.id[is_near].tolist())
    return max(((len(each), each[0]) for each in chains if each[-1] in crossing), default=(0, 0))


def take(simulation, size, camera="aerial", **options):
    with closing(Studio(Playback(simulation), LARGE, camera, Options(**options))) as studio:
        return studio.take().resize(size, Image.LANCZOS)


def inspector():
    best = at_its_best("four_blocks", lambda now, _: waiting_for_people(now)[0])
    simulation, chosen = Simulation(), waiting_for_people(best.snapshot())[1]
    simulation.run(best.time - 180)
    with closing(
        Studio(Playback(simulation), LARGE, options=Options(overlays={"plots"}))
    ) as studio:
        session = studio.session
        while simulation.time < best.time:
            simulation.run(1)
            session.trends.note(simulation.snapshot(), session.inspector)
        session.source.refresh()
        session.advance(0)
        session.is_interactive = True
        session.select(chosen)
        session.rig.jump_to(session.rig.viewpoint.zoomed(2).flown(-0.1, 0.1, 0))
        for _ in range(3):
            session.advance(0)
        return studio.take()


def bus_stop():
    def boarders(now):
        is_waiting = np.isin(now.state, ["boarding", "waiting_for_bus"])
        apart_m = np.hypot(now.x[:, None] - now.x[is_waiting], now.y[:, None] - now.y[is_waiting])
        return (now.doors == 1) * (apart_m < 14).sum(axis=1)

    simulation = at_its_best("rainy_rush_hour", lambda now, _: boarders(now).max())
    simulation.stop_rain()
    simulation.step()
    now = simulation.snapshot()
    bus = boarders(now).argmax()
    view = Viewpoint(now.x[bus], now.y[bus], 3.3, now.heading[bus], -0.17)
    view = view.moved(view.forward * (15, 15, 0) + view.right * 8).turned(np.pi - 0.6, 0)
    with closing(Studio(Playback(simulation), LARGE, options=Options("dusk"))) as studio:
        studio.session.rig.jump_to(view)
        return studio.take().resize(SMALL, Image.LANCZOS)


PICTURES = {
    "inspector": inspector,
    "night": lambda: take(
        at_its_best("four_blocks", walkers("street"), rain=True), SMALL, "street", light="night"
    ),
    "street": lambda: take(at_its_best("four_blocks", walkers("street")), SMALL, "street"),
    "bus": bus_stop,
    "rays": lambda: take(at_its_best("four_blocks", bustle), SMALL, overlays={"rays"}),
    "density": lambda: take(
        at_its_best("left_town", lambda now, _: (now.speed < 1).sum()),
        SMALL,
        "top",
        overlays={"density", "names"},
    ),
    "junction": lambda: take(at_its_best("crossroads", bustle), SMALL, selected="centre"),
    **{
        level: lambda level=level: take(at_its_best(level, bustle), SMALL)
        for level in ("crossroads", "roundabout", "green_wave", "left_town")
    },
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        picture = PICTURES[name]().quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=40)
        picture.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
