"""Divides the ground into roadway, sidewalks, the plots that they enclose, and open country."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.network.layout.shapes import Layout, Sidewalk, Street
from sim3d.scenery.lines import SMOOTH_M, is_off_level, runs, strip, thinned
from sim3d.scenery.parts import polygons
from sim3d.scenery.pavement import Pavement
from sim3d.scenery.run_ons import with_run_ons
from sim3d.scenery.structures import Structures, build_structures

SEAM_M = 0.03  # shapes that should meet may miss each other by this much
MARGIN_M = 3.0  # of grass, between a plot and a bridge, bank or cutting


@dataclass(frozen=True)
class Land:
    layout: Layout  # with the run-ons
    run_ons: tuple[Street, ...]
    roadway: BaseGeometry  # only where it is level with the ground, as are the sidewalks
    sidewalks: BaseGeometry
    pavement: Pavement
    structures: Structures
    under_structures: BaseGeometry  # the bare ground there
    built_plots: list[Polygon]
    park_plots: list[Polygon]
    park_areas: BaseGeometry  # those that the level outlines, less what is paved
    town: BaseGeometry  # roads, sidewalks and plots together, without the run-ons
    taken: BaseGeometry  # all but open country


def survey_land(layout: Layout) -> Land:
    roads = _weld(list(layout.roadways))
    paved = _weld([roads, *map(_strip, layout.sidewalks)])
    town = shapely.union_all([Polygon(piece.exterior) for piece in polygons(paved)])
    whole = with_run_ons(layout, [*polygons(town), *(Polygon(b.outline) for b in layout.buildings)])
    pavement = Pavement(whole)
    structures = build_structures(whole, pavement)
    if pavement.tiles:
        roadway = _weld(list(_level_roadways(whole)))
        level = _weld([roadway, *map(_strip, level_sidewalks(whole))])
    else:  # the town is welded already, and a large one takes long
        roadway = _weld([roads, *whole.roadways[len(layout.streets) : len(whole.streets)]])
        level = _weld([paved, roadway, *map(_strip, whole.sidewalks[len(layout.sidewalks) :])])
    margin = structures.footprint.buffer(MARGIN_M, quad_segs=2)
    plots = [plot for each in _enclosed(paved) for plot in polygons(each - margin)]
    park_areas = shapely.union_all(shapely.make_valid(np.array(layout.park_areas, object)))
    if layout.park_areas:
        park_areas = shapely.MultiPolygon(polygons(park_areas - level - margin))
        plots = [piece for plot in plots for piece in polygons(plot - park_areas)]
    is_park = [any(shapely.contains_xy(plot, *at) for at in layout.parks) for plot in plots]
    return Land(
        layout=whole,
        run_ons=whole.streets[len(layout.streets) :],
        roadway=roadway,
        sidewalks=level - roadway,
        pavement=pavement,
        structures=structures,
        under_structures=_bare_ground(structures, level),
        built_plots=[plot for plot, park in zip(plots, is_park, strict=True) if not park],
        park_plots=[plot for plot, park in zip(plots, is_park, strict=True) if park],
        park_areas=park_areas,
        town=town,
        taken=_weld([town, level, structures.footprint]),
    )


def level_sidewalks(layout: Layout) -> Iterator[Sidewalk]:
    """Those stretches that are level with the ground."""
    for each in layout.sidewalks:
        for run in runs(~is_off_level(each.heights)):
            yield replace(each, kerb=each.kerb[run], heights=each.heights[run])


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
    return kerb.buffer(sidewalk.verge_m + sidewalk.width_m, cap_style="flat", quad_segs=4)
