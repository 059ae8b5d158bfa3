"""A guess at a weekday's traffic, from the roads' classes, the buildings and the shops."""

from typing import Any

from sim3d.importers.osm.demand.activity import Activity
from sim3d.importers.osm.demand.population import local_traffic, parked_share, people
from sim3d.importers.osm.demand.through_traffic import through_traffic
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.road_graph.passes import Fitted

PARKING_S = 7200


def add_demand(document: dict[str, Any], survey: Survey, fitted: Fitted) -> None:
    """The document has its roads and buildings already."""
    activity = Activity(survey, fitted.draft, document["buildings"])
    popularities, vehicles = local_traffic(fitted, activity)
    for road, popularity in popularities.items():
        document["roads"][road]["popularity"] = popularity if popularity != 1 else None
    document["population"] = vehicles | parked_share(fitted) | people(activity)
    document["arrivals"] = through_traffic(fitted, activity)
    if any(half.has_parking for edge in activity.edges.values() for half in edge.section.halves):
        document["settings"]["parking_s"] = PARKING_S
