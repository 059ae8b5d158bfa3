"""Divides the ground into roadway, sidewalks, the plots that they enclose, and open country."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.footways import open_ground, with_park_plans
from sim3d.scenery.lines import SMOOTH_M, between, is_off_level, runs, strip, thinned
from sim3d.scenery.mapped.railways import corridor, with_headroom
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
    level: BaseGeometry  # both of those
    pavement: Pavement
    structures: Structures
    built_plots: list[Polygon]
    greens: list[BaseGeometry]  # along the footpaths that pass through those
    park_plots: list[Polygon]
    outlined: BaseGeometry  # the level's areas and tracks, where nothing is invented
    water: BaseGeometry
    town: BaseGeometry  # roads, sidewalks and plots together
    footways: BaseGeometry  # paths and squares, beyond the sidewalks
    portals: list[Portal]
    hills: BaseGeometry  # the ground under those

    @cached_property
    def taken(self) -> BaseGeometry:
        """All but open country."""
        built = _weld([self.town, self.level, self.structures.footprint, self.footways])
        return built | self.outlined if self.outlined else built

    @cached_property
    def cuttings(self) -> BaseGeometry:
        """Where there is no ground. That reaches a little way under walls, so no crack shows."""
        return self.structures.openings.buffer(-0.1, join_style="mitre")

    @property
    def under_structures(self) -> BaseGeometry:
        """The bare ground under and round them."""
        footprint = self.structures.footprint
        if footprint.is_empty:
            return Polygon()
        cut_away = _weld([self.level, self.structures.openings]).buffer(-0.1, join_style="mitre")
        ground = footprint.buffer(MARGIN_M + 0.1, quad_segs=2) - self.level - cut_away
        return ground - self.outlined if self.outlined else ground


def survey_land(layout: Layout) -> Land:
    roads = _weld(list(layout.roadways))
    paved = _weld([roads, *map(_strip, layout.sidewalks)])
    town = shapely.union_all([Polygon(piece.exterior) for piece in polygons(paved)])
    whole = with_headroom(with_end_kerbs(layout))
    pavement = Pavement(whole)
    water = _union([each.area for each in layout.land_areas if each.cover == "water"])
    shapely.prepare(water)
    structures = build_structures(whole, pavement, water)
    roadway, level = roads, paved
    if pavement.tiles:
        roadway = _weld(list(_level_roadways(whole)))
        level = _weld([roadway, *map(_strip, level_sidewalks(whole))])
    # A level's own buildings may stand on its areas. Invented ones, and their ground, keep off.
    outlined = Polygon() if layout.buildings else _outlined(layout)
    margin = structures.footprint.buffer(MARGIN_M, quad_segs=2)
    plots = [plot for each in _enclosed(paved) for plot in polygons(each - margin)]
    plots = _without(plots, [outlined])
    is_park = [any(shapely.contains_xy(plot, *at) for at in layout.parks) for plot in plots]
    park_plots = list(compress(plots, is_park))
    whole = with_park_plans(whole, park_plots)
    footways = shapely.MultiPolygon(
        polygons(open_ground(whole, level, water) - level - structures.footprint)
    )
    portals = plan_portals(layout, footways | outlined if outlined else footways)
    hills = shapely.union_all([each.footprint for each in portals])
    built_plots = [plot for plot, park in zip(plots, is_park, strict=True) if not park]
    greens: list[BaseGeometry] = []
    if not layout.buildings:
        verges = _beside_footpaths(layout)
        greens = [plot & verges for plot in built_plots if plot.intersects(verges)]
        built_plots = _without(built_plots, [footways, verges, hills.buffer(-SEAM_M)])
    return Land(
        layout=whole,
        roadway=roadway,
        sidewalks=level - roadway,
        level=level,
        pavement=pavement,
        structures=structures,
        built_plots=built_plots,
        greens=greens,
        park_plots=park_plots,
        outlined=outlined,
        water=water,
        town=town,
        footways=footways,
        portals=portals,
        hills=hills,
    )


def _union(areas: Sequence[Polygon]) -> BaseGeometry:
    whole = shapely.union_all(shapely.make_valid(np.array(areas, object)))
    return shapely.MultiPolygon(polygons(whole))


def _outlined(layout: Layout) -> BaseGeometry:
    areas = [each.area for each in layout.land_areas]
    return _union([*layout.park_areas, *areas, *map(corridor, layout.railways)])


def _beside_footpaths(layout: Layout) -> BaseGeometry:
    return shapely.union_all(
        [LineString(each.centre).buffer(each.width_m / 2 + GREEN_M, 2) for each in layout.footpaths]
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
            centre = np.column_stack(thinned(street.centre, street.heights))
            half_m = street.half_width_m
            quads = strip(centre, -half_m, half_m)[~is_off_level(centre[:, 2])]
            yield from np.asarray(shapely.polygons(quads[..., :2]))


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
