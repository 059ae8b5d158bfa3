"""Opens the real window on a level, and reports on every frame."""

import sys

import numpy as np
from spying import agents_pixels, report, report_each_frame, rows

from sim3d import Simulation, view


def describe(session, pixels):
    now, simulation = session.frame.snapshot, session.source.simulation
    signals = simulation.controller("centre")
    return {
        "time": simulation.time,
        "agents": rows(now.id, now.kind, now.state, now.blocked_by, agents_pixels(session)),
        "obstacles": [(each.id, each.x, each.y) for each in now.obstacles],
        "closed": now.closed_roads,
        "rain": now.is_raining,
        "signals": (signals.plan, signals.phase),
        "ray_pixels": int((np.abs(pixels - np.array([53, 224, 255])).max(axis=1) < 4).sum()),
        "brightness": float(pixels.mean()),
    }


def update():
    raise AssertionError("Ursina has taken a script's function for its own")


if __name__ == "__main__":
    report_each_frame(describe)
    simulation = Simulation(sys.argv[1])
    simulation.run(float(sys.argv[2]))
    view.show(simulation, options=view.Options(quality="low"))
    report({"closed_at": simulation.time, "digest": simulation.digest()})
