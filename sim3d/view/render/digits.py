"""Digits as strokes, for the numbers on signs."""

import numpy as np

from sim3d.view.render.mesh import Floats
from sim3d.view.render.solids import ribbon

# Centre lines in a box 2 wide and 4 high, as pairs of x and y.
STROKES = {
    "0": "1,0 1.5,0 2,.6 2,3.4 1.5,4 .5,4 0,3.4 0,.6 .5,0 1,0",
    "1": ".3,3.1 1.2,4 1.2,-.3",
    "2": "0,3.1 .1,3.6 .6,4 1.4,4 2,3.4 1.9,2.5 .1,.5 .1,0 2.3,0",
    "3": "0,3.4 .6,4 1.4,4 1.9,3.5 1.9,2.7 1.2,2.1 2,1.4 2,.6 1.4,0 .6,0 0,.6",
    "4": "1.6,-.3 1.6,4 1.3,4 0,1.4 0,1.1 2.3,1.1",
    "5": "2.1,4 .2,4 .1,2.4 1.4,2.4 2,1.8 2,.6 1.4,0 .6,0 0,.6",
    "6": "1.9,3.6 1.4,4 .6,4 0,3.3 0,.6 .6,0 1.4,0 2,.6 2,1.7 1.4,2.3 0,2.2",
    "7": "-.2,4 2,4 2,3.6 .7,-.3",
    "8": "1,2.1 .1,2.7 .1,3.5 .6,4 1.4,4 1.9,3.5 1.9,2.7 0,1.4 0,.6 .6,0 1.4,0 2,.6 2,1.4 1,2.1",
    "9": ".1,.4 .6,0 1.4,0 2,.7 2,3.4 1.4,4 .6,4 0,3.4 0,2.3 .6,1.7 2,1.8",
}
PITCH, WEIGHT = 3.2, 0.7


def number_quads(text: str) -> Floats:
    """Counter-clockwise quads round the origin, 4 high."""
    quads = []
    for place, digit in enumerate(text):
        line = np.array([pair.split(",") for pair in STROKES[digit].split()], float)
        line += ((place - (len(text) - 1) / 2) * PITCH - 1, -2)
        quads.append(ribbon(line, -WEIGHT / 2, WEIGHT / 2))
    return np.concatenate(quads)
