"""What lies under the paint: coloured lanes, humps, raised crossings and shared streets."""

import math

import numpy as np

from sim3d.network.layout.shapes import Layout, Street
from sim3d.network.roads.calming import HUMP_M, RAMP_M, RISE_M
from sim3d.scenery.approaches import approaches
from sim3d.scenery.crossings import crossings_of
from sim3d.view.render.mesh import Floats, Mesh, faces, join, rgb, shade
from sim3d.view.world.markings.conventions import Convention
from sim3d.view.world.markings.cycling import box_of, lay_cycle_crossings
from sim3d.view.world.markings.kerbside import placed_bays
from sim3d.view.world.markings.paint import (
    KERB_HEIGHT_M,
    LIFT_M,
    Paint,
    Track,
    track_from,
)

BAY, RAISED, PAVERS, PAVER_BANDS = rgb(0x6B6E74), rgb(0x94695A), rgb(0xB59F8D), rgb(0xCDC7BB)
SHARED_RAMP_M, PAVER_M, PAVERS_IN_PANEL = 1.5, 1.0, 6
TOOTH_PITCH_M = 1.1

Table = tuple[Track, float, float, float]  # its middle along a track, its length, and half its span


def surfaces(layout: Layout) -> Mesh:
    flat, raised = Paint(LIFT_M / 2), Paint(LIFT_M / 2)
    colours = Convention.of(layout).lane_colours
    for street in layout.streets:
        lanes = [lane for lane in street.lanes if lane.type in colours]
        for lane in lanes:
            track = Track(street.centre, street.heights, 1)
            flat.add(
                track.along((0, track.length_m), lane.left_m, lane.width_m), colours[lane.type]
            )
    arriving = approaches(layout)
    for track, span_m, across_m in filter(None, map(box_of, arriving)):
        flat.add(
            track.along(span_m, sum(across_m) / 2, across_m[1] - across_m[0]), colours["cycle_lane"]
        )
    lay_cycle_crossings(flat, layout, arriving, colours["cycle_lane"])
    for track, along_m, inwards_m, bay in placed_bays(layout):
        span_m = along_m - bay.length_m / 2, along_m + bay.length_m / 2
        flat.add(track.along(span_m, inwards_m, bay.width_m), BAY)
    for table in (*_humps(layout), *_raised_crossings(layout)):
        _lay_table(raised, table)
    return join([flat.mesh(), raised.mesh()])


def paint_humps(paint: Paint, layout: Layout) -> None:
    """Triangles that point up both ramps of each hump."""
    for track, middle_m, length_m, half_m in _humps(layout):
        count = int(2 * (half_m - 0.3) / TOOTH_PITCH_M)
        across_m = (np.arange(count) - (count - 1) / 2) * TOOTH_PITCH_M
        for way in (-1, 1):
            foot_m, top_m = (
                middle_m + way * (length_m / 2 - in_m) for in_m in (0.05, RAMP_M - 0.1)
            )
            tooth = np.array([(foot_m, -0.3), (foot_m, 0.3), (top_m, 0.0)])
            paint.add(
                track.lay(tooth + np.outer(across_m, (0, 1))[:, None]), above_m=(0, 0, RISE_M)
            )


def shared_paving(layout: Layout) -> Mesh:
    """As high as the sidewalks, over their kerbs, with a ramp at each end."""
    return join(_pavers(street) for street in layout.streets if street.is_shared)


def _humps(layout: Layout) -> list[Table]:
    return [
        (Track(street.centre, street.heights, 1), along_m, HUMP_M, street.half_width_m)
        for street in layout.streets
        for along_m in street.humps_m
    ]


def _raised_crossings(layout: Layout) -> list[Table]:
    tables = []
    for crossing in (each for each in crossings_of(layout) if each.is_raised):
        half_m = crossing.width_m / 2 + RAMP_M
        heading = crossing.middle.heading + math.pi / 2
        track = track_from(crossing.along_road(half_m)[0, :2], heading, crossing.z)
        tables.append((track, half_m, 2 * half_m, crossing.span_m / 2))
    return tables


def _lay_table(paint: Paint, table: Table) -> None:
    track, middle_m, length_m, half_m = table
    cuts_m = middle_m + np.array([-1, -1, 1, 1]) * (length_m / 2 - np.array([0, 1, 1, 0]) * RAMP_M)
    rises_m = np.array([0, RISE_M, RISE_M, 0])
    for first, tone in enumerate((0.88, 1.0, 0.88)):
        corners = [first, first + 1, first + 1, first]
        quad = track.place(cuts_m[corners], np.array([-1, -1, 1, 1]) * half_m)
        paint.add(quad[None], shade(RAISED, tone), rises_m[corners])


def _pavers(street: Street) -> Mesh:
    """Panels of brick between pale bands."""
    track, half_m = Track(street.centre, street.heights, 1), street.half_width_m + 0.22
    ramp_m = min(SHARED_RAMP_M, track.length_m / 3)
    inner_m = np.linspace(ramp_m, track.length_m - ramp_m, int(track.length_m / PAVER_M) + 2)
    along_m = np.r_[0, inner_m, track.length_m]
    across_m = np.linspace(-half_m, half_m, round(2 * half_m / PAVER_M) + 1)
    grid: Floats = track.place(along_m[:, None], across_m)
    grid[..., 2] += LIFT_M * (grid[..., 2] != 0)
    grid[1:-1, :, 2] += KERB_HEIGHT_M
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    is_band = np.arange(len(quads)) % PAVERS_IN_PANEL == 0
    is_band[-1] = True
    tones = np.random.default_rng(len(quads)).uniform(0.96, 1.04, (*quads.shape[:2], 1))
    return faces(
        quads.reshape(-1, 4, 3), np.where(is_band[:, None, None], PAVER_BANDS, PAVERS) * tones
    )
