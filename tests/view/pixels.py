"""Takes small pictures of posed agents, and measures them."""

import math
from contextlib import closing, contextmanager

import numpy as np

from sim3d.view.capture.picture import Studio
from sim3d.view.options import Options
from sim3d.view.render.viewpoint import Viewpoint
from tests.view.staging import Posed

WIDTH, HEIGHT = 320, 240
ABOVE = Viewpoint(0, 0, 30, math.pi / 2, math.radians(-89))  # north is up, 10.4 pixels a metre


@contextmanager
def drawing(layout, usual_viewpoint=None, size=(WIDTH, HEIGHT), looks=(), **options):
    source = Posed(layout)
    source.looks = dict(looks)
    with closing(Studio(source, size, options=Options(**options))) as studio:
        session = studio.session

        def take(
            *agents, viewpoint=usual_viewpoint, overlays=(), light="day", selected=None, **others
        ):
            source.pose(*agents, **others)
            session.frame, session.wetness = source.frame(), float(others.get("is_raining", False))
            session.options.overlays, session.options.light = set(overlays), light
            session.select(selected)
            session.rig.jump_to(viewpoint)
            return np.asarray(studio.take(), int)

        take.session = session
        yield take


def changed(first, second, by=12):
    return np.abs(first - second).max(axis=2) > by


def middle(mask):
    """From the picture's middle: pixels to the right, and up."""
    rows, columns = np.nonzero(mask)
    return columns.mean() - WIDTH / 2, HEIGHT / 2 - rows.mean()


def facing(thing, height_m, distance_m=2.5):
    x = thing.x + distance_m * math.cos(thing.heading)
    y = thing.y + distance_m * math.sin(thing.heading)
    return Viewpoint(x, y, height_m, thing.heading + math.pi, 0)


def count(picture, colour):
    return (np.abs(picture - colour).max(axis=2) < 30).sum()
