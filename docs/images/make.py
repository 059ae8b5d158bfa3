"""Retake the pictures of the view: `python docs/images/make.py [NAME...]`.

Each waits for its moment, so they stay good when the simulation changes. The README's clip is:

    sim3d view --pedestrians 300 --at 231 --camera corner --seconds 8 --fps 15 --size 768x432
        --record docs/images/crossing.gif
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from sim3d import Simulation
from sim3d.machines import load_machines
from sim3d.view import Options
from sim3d.view.camera.framing import starting_viewpoint
from sim3d.view.camera.picking import chain_from
from sim3d.view.capture.picture import Studio
from sim3d.view.playback.source import Playback
from sim3d.view.render.viewpoint import Viewpoint

EXAMPLES = Path(__file__).parents[1] / "examples"
MAPS = Path(__file__).parents[3] / "shared" / "data" / "osm"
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
    is_near = np.hypot(now.x, now.y) < 29
    rows = (now.kind != "pedestrian") & is_near & (now.x < 2) & (now.y < 2) & (now.speed < 2)
    rows &= now.state == "queuing"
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
        studio.add_panels()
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
    view = view.moved(view.forward * (15, 15, 0) + view.right * 5.6).turned(np.pi - 0.45, 0)
    with closing(Studio(Playback(simulation), LARGE, options=Options("dusk"))) as studio:
        studio.session.rig.jump_to(view)
        return studio.take().resize(SMALL, Image.LANCZOS)


def whole_streets():
    view = Viewpoint(-24, -50, 28, 1.13, -0.52)

    def variety(now, layout):
        points = np.c_[now.x, now.y, now.z]
        is_near = view.sees(points, 1.5, 0) & (np.hypot(now.x, now.y + 8) < 36)
        weights = np.select([now.kind == "bicycle", now.kind == "pedestrian"], [2.0, 0.4], 1.0)
        return weights[is_near].sum()

    simulation = at_its_best("whole_streets", variety)
    with closing(Studio(Playback(simulation), LARGE)) as studio:
        studio.session.rig.jump_to(view)
        return studio.take()


def helsinki():
    """From the extract in `../shared/data/osm`."""
    simulation = Simulation(MAPS / "fi_helsinki.osm.pbf")
    simulation.run(400)
    with closing(Studio(Playback(simulation), LARGE)) as studio:
        studio.session.rig.jump_to(Viewpoint(-178, 12, 42, 1.98, -0.36))
        return studio.take()


def example(name, role, score, view, size=SMALL, *, inspect=False):
    """The best moment of an example's hour, seen from so far ahead, to the right and above."""

    def start():
        return Simulation(machines=load_machines(EXAMPLES / f"{name}.py"))

    simulation, best = start(), (-np.inf, 0, 0)
    while simulation.time < 3600:
        simulation.run(0.5)
        now = simulation.snapshot()
        for row in np.flatnonzero(now.role == role):
            apart_m = np.hypot(now.x - now.x[row], now.y - now.y[row])
            best = max(best, (score(now, row, apart_m), now.time, row))
    (_, time, row), (ahead_m, right_m, up_m, turn) = best, view
    simulation = start()
    simulation.run(time)
    now = simulation.snapshot()
    eye = Viewpoint(now.x[row], now.y[row], up_m, now.heading[row], 0)
    eye = eye.moved(eye.forward * ahead_m + eye.right * right_m)
    pitch = -np.arctan2(up_m - 1, np.hypot(ahead_m, right_m))
    eye = eye.turned(np.arctan2(right_m, -ahead_m) + turn, pitch)
    options = Options(selected=int(now.id[row]) if inspect else None)
    with closing(Studio(Playback(simulation), LARGE, options=options)) as studio:
        studio.session.rig.jump_to(eye)
        return studio.take().resize(size, Image.LANCZOS)


def picking_up(now, row, apart_m):
    is_downtown = max(abs(now.x[row]), abs(now.y[row])) < 60
    return 99 * is_downtown - abs(apart_m[now.state == "getting_in"].min(initial=999) - 4)


def passing(now, row, apart_m):
    is_lit = now.time % 0.6 < 0.3
    beside_m = apart_m[(now.role == "vehicle") & (now.speed == 0)].min(initial=99)
    return 99 * (is_lit and now.state[row] == "passing") - abs(beside_m - 4)


def holding(now, row, apart_m):
    pupils, held = now.state == "led_over", now.state == "stopping_for_guard"
    return (pupils & (apart_m < 3)).sum() * (held & (apart_m < 15)).sum()


PICTURES = {
    "inspector": inspector,
    "taxi": lambda: example("taxi", "taxi", picking_up, (-11, -4, 4.5, -0.35), LARGE, inspect=True),
    "ambulance": lambda: example("ambulance", "ambulance", passing, (13, 0, 4.5, 0)),
    "crossing_guard": lambda: example("crossing_guard", "guard", holding, (0, 15, 6, 0)),
    "night": lambda: take(
        at_its_best("four_blocks", walkers("street"), rain=True), SMALL, "street", light="night"
    ),
    "street": lambda: take(at_its_best("four_blocks", walkers("street")), SMALL, "street"),
    "bus": bus_stop,
    "whole_streets": whole_streets,
    **({"helsinki": helsinki} if MAPS.exists() else {}),
    "rays": lambda: take(at_its_best("four_blocks", bustle), SMALL, overlays={"rays"}),
    "density": lambda: take(
        at_its_best("left_town", lambda now, _: (now.speed < 1).sum()),
        SMALL,
        "top",
        overlays={"density", "names"},
    ),
    "junction": lambda: take(at_its_best("crossroads", bustle), SMALL, selected="centre"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        picture = PICTURES[name]().quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=40)
        picture.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
