"""Divides the ground into roadway, sidewalks, the plots that they enclose, and open country."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout import Layout, Sidewalk, Street
from sim3d.network.scenery.parts import polygons

RUN_ON_M = 4000.0
SEAM_M = 0.03  # shapes that should meet may miss each other by this much
SMOOTH_M = 0.02  # how far a simplified curve may stray


@dataclass(frozen=True)
class Land:
    roadway: BaseGeometry
    sidewalks: BaseGeometry
    run_ons: tuple[Street, ...]
    built_plots: list[Polygon]
    park_plots: list[Polygon]
    town: BaseGeometry  # roads, sidewalks and plots together, without the run-ons


def survey_land(layout: Layout) -> Land:
    roads = _weld(list(layout.roadways))
    paved = _weld([roads, *(_strip(sidewalk) for sidewalk in layout.sidewalks)])
    holes = [Polygon(ring) for piece in polygons(paved) for ring in piece.interiors]
    # A hole may hold an island of other roads.
    islands = [piece for piece in polygons(paved) if any(hole.contains(piece) for hole in holes)]
    filled = shapely.union_all([Polygon(island.exterior) for island in islands])
    plots = [plot for hole in holes for plot in polygons(hole - filled)]
    is_park = [any(shapely.contains_xy(plot, *at) for at in layout.parks) for plot in plots]
    town = shapely.union_all([Polygon(piece.exterior) for piece in polygons(paved)])
    run_ons = _run_ons(layout, town)
    asphalt = [
        LineString(each.centre).buffer(each.half_width_m, cap_style="flat") for each in run_ons
    ]
    roadway = _weld([roads, *asphalt])
    return Land(
        roadway=roadway,
        sidewalks=paved - roadway,
        run_ons=run_ons,
        built_plots=[plot for plot, park in zip(plots, is_park, strict=True) if not park],
        park_plots=[plot for plot, park in zip(plots, is_park, strict=True) if park],
        town=town,
    )


def _weld(shapes: list[BaseGeometry]) -> BaseGeometry:
    grown = shapely.buffer(np.array(shapes), SEAM_M, join_style="mitre")
    return shapely.union_all(grown).buffer(-SEAM_M, join_style="mitre").simplify(SMOOTH_M)


def _strip(sidewalk: Sidewalk) -> BaseGeometry:
    # Both sides of the kerb, because that stays valid however tightly the kerb bends.
    kerb = LineString(sidewalk.kerb).simplify(SMOOTH_M)
    return kerb.buffer(sidewalk.verge_m + sidewalk.width_m, cap_style="flat", quad_segs=4)


def _run_ons(layout: Layout, town: BaseGeometry) -> tuple[Street, ...]:
    """Each gate's road, carried straight on to the horizon unless the town is in the way."""
    gates = np.array([gate.at for gate in layout.gates]).reshape(-1, 2)
    run_ons = []
    for street in layout.streets:
        for inner, end in (street.centre[-2:], street.centre[1::-1]):
            if not (np.hypot(*(gates - end).T) < 0.5).any():
                continue
            onward = polyline.unit(end - inner)
            beyond = LineString([end + onward * 15, end + onward * RUN_ON_M])
            if not shapely.dwithin(beyond, town, street.half_width_m + 1):
                centre = np.array([end, end + onward * RUN_ON_M])
                run_ons.append(
                    Street(street.name, centre, street.lane_width_m, street.half_width_m)
                )
    return tuple(run_ons)
