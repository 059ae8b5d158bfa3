"""Rails and sleepers: on ballast, flush in the street, or up on a viaduct."""

from collections.abc import Iterator

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Railway
from sim3d.scenery import Scenery
from sim3d.scenery.lines import runs, subdivided
from sim3d.scenery.mapped.railways import OPEN_FROM_M, SHOULDER_M, SLEEPER_END_M, stretches
from sim3d.view.render.mesh import Floats, Mesh, rgb, shade
from sim3d.view.render.solids import Builder, at, ribbon
from sim3d.view.world.markings.paint import COVERS_M, KERB_HEIGHT_M

STEEL, GROOVE, SLEEPER = rgb(0xC3C5C8), rgb(0x35363A), rgb(0xA39A8C)
BALLAST, TRACK, CONCRETE = rgb(0x8F8980), rgb(0x6F655B), rgb(0xBFBBB1)
RAIL_M, SLEEPER_M, SLEEPER_PITCH_M = 0.09, 0.26, 0.7
RUN_M, STEP_M = 40.0, 2.0
DECK_M = 0.9


def track_runs(layout: Layout) -> Iterator[Railway]:
    """The ballasted track on the ground, in lengths that each district can take."""
    for each in stretches(layout, raised=False):
        stations = polyline.stations(each.centre)
        for start_m in np.arange(0.0, stations[-1] - 0.1, RUN_M).tolist():
            line = polyline.cut(each.centre, start_m, min(start_m + RUN_M, stations[-1]), stations)
            yield Railway(line, np.zeros(len(line)), each.gauge_m, is_paved=False)


def track_mesh(tracks: list[Railway]) -> Mesh:
    flat = Builder()
    for each in tracks:
        flat.faces(_sleepers(at(each.centre, COVERS_M), each.gauge_m), SLEEPER)
    for each in tracks:
        flat.faces(_rails(at(each.centre, COVERS_M), each.gauge_m, RAIL_M), STEEL)
    return flat.mesh()


def paved_rails(scenery: Scenery) -> Mesh:
    """At the height of the road or the paving. They leave off where a road climbs or sinks."""
    flat, islands = Builder(), shapely.union_all([e.outline for e in scenery.traffic_islands])
    for each in (each for each in scenery.layout.railways if each.is_paved):
        shapely.prepare([scenery.roadway, scenery.other_roadway, islands])
        plan = subdivided(each.centre, np.ones(len(each.centre) - 1, bool), STEP_M)
        x, y = plan[:, 0], plan[:, 1]
        is_low = shapely.contains_xy(scenery.roadway, x, y)
        is_hidden = shapely.contains_xy(scenery.other_roadway, x, y) & ~is_low
        line = at(plan, KERB_HEIGHT_M * (~is_low | shapely.contains_xy(islands, x, y)))
        for run in runs(~(is_hidden[:-1] | is_hidden[1:])):
            flat.faces(_rails(line[run], each.gauge_m - RAIL_M, 1.6 * RAIL_M), GROOVE)
            flat.faces(_rails(line[run], each.gauge_m, 0.7 * RAIL_M), STEEL)
    return flat.mesh()


def viaduct_mesh(layout: Layout) -> Mesh:
    solids = Builder()
    for each in stretches(layout, raised=True):
        line, half_m = at(each.centre, each.heights + COVERS_M), each.gauge_m / 2
        _viaduct(solids, line, half_m + SHOULDER_M)
        bed_m = half_m + SLEEPER_END_M
        solids.faces(_strip(line, -bed_m, bed_m) + np.array([0, 0, 0.04]), TRACK)
        solids.faces(_sleepers(line, each.gauge_m) + np.array([0, 0, 0.08]), SLEEPER)
        solids.faces(_rails(line, each.gauge_m, RAIL_M) + np.array([0, 0, 0.16]), STEEL)
    return solids.mesh()


def _viaduct(solids: Builder, line: Floats, half_m: float) -> None:
    """A deck where there is headroom, and walls down to the ground where there is none."""
    top = _strip(line, -half_m, half_m)
    is_open = top[..., 2].min(axis=1) > OPEN_FROM_M
    base = at(top[..., :2], (top[..., 2] - DECK_M) * is_open[:, None])
    solids.faces(top, BALLAST)
    solids.faces(base[is_open, ::-1], shade(CONCRETE, 0.8))
    for low, high in zip(base, top, strict=True):
        solids.loft([low, high], CONCRETE, top=False)


def _strip(line: Floats, right_m: float, left_m: float) -> Floats:
    heights = np.stack([line[:-1, 2], line[1:, 2]], axis=1)
    return at(ribbon(line[:, :2], right_m, left_m), heights[:, [0, 1, 1, 0]])


def _rails(line: Floats, gauge_m: float, width_m: float) -> Floats:
    places_m = -gauge_m / 2, gauge_m / 2
    return np.concatenate(
        [_strip(line, at_m - width_m / 2, at_m + width_m / 2) for at_m in places_m]
    )


def _sleepers(line: Floats, gauge_m: float) -> Floats:
    stations = polyline.stations(line[:, :2])
    along_m = np.arange(0.0, stations[-1] - SLEEPER_M, SLEEPER_PITCH_M)
    near, far = (
        np.stack([np.interp(along_m + by_m, stations, each) for each in line.T], axis=1)
        for by_m in (0.0, SLEEPER_M)
    )
    left = at(polyline.left_of((far - near)[:, :2]) / SLEEPER_M, 0.0) * (
        gauge_m / 2 + SLEEPER_END_M
    )
    return np.stack([near - left, far - left, far + left, near + left], axis=1)
