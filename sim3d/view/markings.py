"""Paint on the road: centre lines, stop lines and crosswalks."""

import numpy as np

from sim3d.geometry import polyline
from sim3d.network.layout import Crosswalk, Layout, StopLine, Street
from sim3d.view.mesh import Floats, Mesh, rgb
from sim3d.view.solids import Builder, at, rectangle, ribbon

WHITE, YELLOW = rgb(0xF0EFEA), rgb(0xEBC143)
STRIPE_M = 0.5


def markings(layout: Layout, run_ons: tuple[Street, ...]) -> Mesh:
    paint = Builder()
    for street in (*layout.streets, *run_ons):
        centre = polyline.resample(street.centre, 1.5)
        for right_m in (-0.2, 0.07):
            paint.faces(at(ribbon(centre, right_m, right_m + 0.13), 0.0), YELLOW)
    for line in layout.stop_lines:
        if line.control != "none":
            paint.faces(at(_stop_line(line), 0.0), WHITE)
    for crosswalk in layout.crosswalks:
        paint.faces(at(_stripes(crosswalk), 0.0), WHITE)
    return paint.mesh()


def _stop_line(line: StopLine) -> Floats:
    """A bar; or, where drivers give way, a row of teeth that point at them."""
    half_m = line.width_m / 2
    if line.control == "yield":
        tooth = np.array([(0.6, -0.24), (0.6, 0.24), (-0.2, 0.0)])
        shapes = np.array(
            [np.add(tooth, (0, y)) for y in np.linspace(0.3 - half_m, half_m - 0.6, 5)]
        )
    else:
        shapes = rectangle((0.0, 0.45), (-half_m, half_m - 0.2))[None]
    return _placed(shapes, line.middle, np.array([np.cos(line.heading), np.sin(line.heading)]))


def _stripes(crosswalk: Crosswalk) -> Floats:
    across = np.subtract(crosswalk.end, crosswalk.start)
    span_m, half_m = float(np.hypot(*across)), crosswalk.width_m / 2
    count = max(1, round(span_m / (2 * STRIPE_M)) - 1)
    middles = (np.arange(count) + 1) * span_m / (count + 1)
    stripes = [rectangle((x - STRIPE_M / 2, x + STRIPE_M / 2), (-half_m, half_m)) for x in middles]
    return _placed(np.array(stripes), crosswalk.start, across / span_m)


def _placed(shapes: Floats, origin: tuple[float, float], ahead: Floats) -> Floats:
    return shapes @ np.array([ahead, polyline.left_of(ahead)]) + origin
