"""Takes small pictures of posed agents, and measures them."""

import math
from contextlib import closing, contextmanager

import numpy as np

from sim3d.view.cameras import Viewpoint
from sim3d.view.picture import Studio
from sim3d.view.playback import still
from tests.view.staging import snapshot

WIDTH, HEIGHT = 320, 240


@contextmanager
def drawing(layout, usual_viewpoint=None):
    """`signals` is one state for them all, or those that are not red."""
    with closing(Studio(layout, (WIDTH, HEIGHT))) as studio:

        def take(*agents, viewpoint=usual_viewpoint, signals="red", rays=None, **others):
            if isinstance(signals, str):
                signals = dict.fromkeys(layout.signals, signals)
            now = snapshot(
                *agents, signals=dict.fromkeys(layout.signals, "red") | signals, **others
            )
            return np.asarray(studio.take(still(now), viewpoint, rays), int)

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
