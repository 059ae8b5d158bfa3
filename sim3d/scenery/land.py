"""Divides the ground into roadway, sidewalks, the plots that they enclose, and open country."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.footways import open_ground, with_park_plans
from sim3d.scenery.lines import SMOOTH_M, between, is_off_level, runs, strip, thinned
from sim3d.scenery.parts import Portal, polygons
from sim3d.scenery.pavement import Pavement
from sim3d.scenery.portals import plan_portals, with_end_kerbs
from sim3d.scenery.structures import Structures, build_structures

SEAM_M = 0.03  # shapes that should meet may miss each other by this much
GREEN_M = 4.0  # beside a footpath, which would else be a slot between walls
MARGIN_M = 3.0  # of grass, between a plot and a bridge, bank or cutting


@dataclass(frozen=True)
class Land:
    layout: Layout  # as `Scenery` has it
    roadway: BaseGeometry  # only where it is level with the ground, as are the sidewalks
    sidewalks: BaseGeometry
    pavement: Pavement
    structures: Structures
    under_structures: BaseGeometry  # the bare ground there
    built_plots: list[Polygon]
    greens: list[BaseGeometry]  # along the footpaths that pass through those
    park_plots: list[Polygon]
    park_areas: BaseGeometry  # those that the level outlines, less what is paved
    town: BaseGeometry  # roads, sidewalks and plots together
    footways: BaseGeometry  # paths and squares, beyond the sidewalks
    portals: list[Portal]
    hills: BaseGeometry  # the ground under those
    taken: BaseGeometry  # all but open country


def survey_land(layout: Layout) -> Land:
    roads = _weld(list(layout.roadways))
    paved = _weld([roads, *map(_strip, layout.sidewalks)])
    town = shapely.union_all([Polygon(piece.exterior) for piece in polygons(paved)])
    whole = with_end_kerbs(layout)
    pavement = Pavement(whole)
    structures = build_structures(whole, pavement)
    roadway, level = roads, paved
    if pavement.tiles:
        roadway = _weld(list(_level_roadways(whole)))
        level = _weld([roadway, *map(_strip, level_sidewalks(whole))])
    margin = structures.footprint.buffer(MARGIN_M, quad_segs=2)
    plots = [plot for each in _enclosed(paved) for plot in polygons(each - margin)]
    park_areas = shapely.union_all(shapely.make_valid(np.array(layout.park_areas, object)))
    if layout.park_areas:
        park_areas = shapely.MultiPolygon(polygons(park_areas - level - margin))
        plots = [piece for plot in plots for piece in polygons(plot - park_areas)]
    is_park = [any(shapely.contains_xy(plot, *at) for at in layout.parks) for plot in plots]
    park_plots = list(compress(plots, is_park))
    whole = with_park_plans(whole, park_plots)
    footways = shapely.MultiPolygon(
        polygons(open_ground(whole, level) - level - structures.footprint)
    )
    portals = plan_portals(layout, footways)
    hills = shapely.union_all([each.footprint for each in portals])
    built_plots = [plot for plot, park in zip(plots, is_park, strict=True) if not park]
    paths = [
        LineString(each.centre).buffer(each.width_m / 2 + GREEN_M, 2) for each in layout.footpaths
    ]
    greens = shapely.union_all(paths)
    return Land(
        layout=whole,
        roadway=roadway,
        sidewalks=level - roadway,
        pavement=pavement,
        structures=structures,
        under_structures=_bare_ground(structures, level),
        built_plots=_without(built_plots, [footways, greens, hills.buffer(-SEAM_M)]),
        greens=[plot & greens for plot in built_plots if plot.intersects(greens)],
        park_plots=park_plots,
        park_areas=park_areas,
        town=town,
        footways=footways,
        portals=portals,
        hills=hills,
        taken=_weld([town, level, structures.footprint, footways]),
    )


def level_sidewalks(layout: Layout) -> Iterator[Sidewalk]:
    """Those stretches that are level with the ground."""
    for each in layout.sidewalks:
        for run in runs(~is_off_level(each.heights)):
            yield _stretch(each, run)


def _stretch(sidewalk: Sidewalk, run: slice) -> Sidewalk:
    front, back, kerb = sidewalk.front, sidewalk.back, sidewalk.kerb[run]
    if front is not None and back is not None and len(kerb) < len(sidewalk.kerb):
        stations = polyline.stations(front)
        start_m, end_m = (LineString(front).project(shapely.Point(at)) for at in kerb[[0, -1]])
        start_m *= run.start > 0
        end_m = end_m if run.stop < len(sidewalk.kerb) else stations[-1]
        marks_m = np.r_[start_m, stations[(stations > start_m) & (stations < end_m)], end_m]
        front, back = (polyline.points_at(edge, marks_m, stations) for edge in (front, back))
    return replace(sidewalk, kerb=kerb, heights=sidewalk.heights[run], front=front, back=back)


def _without(plots: list[Polygon], grounds: list[BaseGeometry]) -> list[Polygon]:
    ground = shapely.union_all(grounds)
    shapely.prepare(ground)
    return [
        piece
        for plot in plots
        for piece in (polygons(plot - ground) if ground.intersects(plot) else [plot])
    ]


def _level_roadways(layout: Layout) -> Iterator[BaseGeometry]:
    for index, outline in enumerate(layout.roadways):
        if not shapely.get_coordinates(outline, include_z=True)[:, 2].any():
            yield outline
        elif index < len(layout.streets):
            street = layout.streets[index]
            centre, half_m = (
                np.column_stack(thinned(street.centre, street.heights)),
                street.half_width_m,
            )
            quads = strip(centre, -half_m, half_m)[~is_off_level(centre[:, 2])]
            yield from np.asarray(shapely.polygons(quads[..., :2]))


def _bare_ground(structures: Structures, level: BaseGeometry) -> BaseGeometry:
    """Under and round them. It reaches a little way under walls, so that no crack shows."""
    if structures.footprint.is_empty:
        return Polygon()
    cut_away = _weld([level, structures.openings]).buffer(-0.1, join_style="mitre")
    return structures.footprint.buffer(MARGIN_M + 0.1, quad_segs=2) - level - cut_away


def _enclosed(paved: BaseGeometry) -> list[Polygon]:
    holes = [Polygon(ring) for piece in polygons(paved) for ring in piece.interiors]
    # A hole may hold an island of other roads.
    pieces = shapely.STRtree(polygons(paved))
    inside = np.unique(pieces.query(np.array(holes, object), "contains")[1])
    filled = shapely.union_all([Polygon(island.exterior) for island in pieces.geometries[inside]])
    return [plot for hole in holes for plot in polygons(hole - filled)]


def _weld(shapes: list[BaseGeometry]) -> BaseGeometry:
    simple = shapely.simplify(np.array(shapes, object), SEAM_M / 4)
    grown = shapely.buffer(simple, SEAM_M, join_style="mitre")
    return shapely.union_all(grown).buffer(-SEAM_M, join_style="mitre").simplify(SMOOTH_M)


def _strip(sidewalk: Sidewalk) -> BaseGeometry:
    # Both sides of the kerb, because that stays valid however tightly the kerb bends.
    kerb = LineString(sidewalk.kerb).simplify(SMOOTH_M)
    least = kerb.buffer(sidewalk.verge_m + sidewalk.width_m, cap_style="flat", quad_segs=4)
    return least if sidewalk.back is None else least | between(sidewalk.kerb, sidewalk.back)
