"""The few lines that say what was kept, guessed and dropped."""

import numpy as np
import shapely

from sim3d.errors import counted, listed
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.buses import Buses
from sim3d.importers.osm.land import Land
from sim3d.importers.osm.unheeded import count_unheeded
from sim3d.importers.road_graph.fitting.drafting import Document
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import Indices
from sim3d.importers.road_graph.graph.marks import Mark
from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.road_graph.tidying.ways_out import count_lifted_bans
from sim3d.network.layout.islands import islands_in
from sim3d.network.roads.outlines import outlines_of, polygons_of

GUESSED = "a guess from the roads, buildings and shops, not a count"
CREDIT = "Map data © OpenStreetMap contributors, ODbL"
KEPT_WITHIN_M = 25.0


def kept_line(graph: Graph, fitted: Fitted) -> str:
    """A piece of road counts if it was never dropped, and a road still runs near it."""
    held = graph.samples[[sample for part in graph.parts for sample in part.samples]]
    roads = shapely.STRtree([edge.shape.simplify(0.5) for edge in graph.edges])
    near = np.unique(roads.query(shapely.points(held[:, :2]), "dwithin", KEPT_WITHIN_M)[0])
    total_m, document = graph.samples[:, 2].sum(), fitted.draft.document
    parts = _counted(*((len(document[f"{noun}s"]), noun) for noun in ("road", "junction", "gate")))
    kept, on_roadway = (
        np.floor(1000 * rows[:, 2].sum() / total_m + 1e-6) / 10
        for rows in (held[near], graph.samples[_are_on_roadway(graph.samples[:, :2], fitted)])
    )
    return (
        f"Kept {kept:g}% of the drivable length ({total_m / 1000:.1f} km), as {parts}. "
        f"{on_roadway:g}% of the mapped length lies on their roadway."
    )


def _are_on_roadway(points: Points, fitted: Fitted) -> Indices:
    """Between the kerbs, and on no median or island."""
    _, junctions, legs, _ = fitted.diagnosis
    outlines = outlines_of(legs, junctions, fitted.cache, with_sidewalks=False).values()
    roadways = polygons_of([outline * (1, legs[0].hand, 1) for outline in outlines])
    spots, islands = (
        shapely.STRtree(np.asarray(shapely.points(points))),
        [island.area for island in islands_in(legs, junctions)],
    )
    on_road, on_island = (
        np.bincount(spots.query(np.array(areas, object), "intersects")[1], minlength=len(points))
        for areas in (roadways, islands)
    )
    return on_road > on_island


def read_line(graph: Graph, fitted: Fitted, land: Land, buses: Buses) -> list[str]:
    counts = fitted.draft.counts
    read = _counted(
        (counts["signal"], "signal"),
        (counts["roundabout"] + counts["mini_roundabout"], "roundabout"),
        (counts["stop"] + counts["yield"], "signed junction"),
        (graph.restrictions, "turn restriction"),
        (graph.barriers, "barrier"),
        (len(buses.stops), "bus stop"),
        (len(buses.lines), "bus line"),
        *land.counts,
    )
    return [f"Read {read}."] if read else []


def guessed_line(graph: Graph, fitted: Fitted, land: Land) -> list[str]:
    lengths_m = np.bincount(graph.samples[:, 3].astype(int), graph.samples[:, 2])
    guesses: list[str] = []
    for name in ("speed limits", "lanes", "sidewalks"):
        is_guessed = [name in street.guessed for street in graph.streets]
        if share := lengths_m @ is_guessed / lengths_m.sum():
            guesses.append(f"{name} on {max(share, 0.01):.0%}" + " of the length" * (not guesses))
    if count := fitted.draft.counts["guessed"]:
        guesses.append(f"who gives way at {counted(count, 'junction')}")
    if land.guessed_heights:
        guesses.append(counted(land.guessed_heights, "building height"))
    guesses += ["signal times"] * bool(fitted.draft.counts["signal"])
    return [f"Guessed {listed(guesses)}."] if guesses else []


def changed_lines(graph: Graph, fitted: Fitted, buses: Buses) -> list[str]:
    counts = (buses.stops_dropped, "bus stop"), (buses.lines_dropped, "bus route")
    dropped = [counted(count, noun) for count, noun in counts if count]
    others = [] if graph.streets[0].is_service else ["service roads", "private ways"]
    lines = [f"Left out {listed(parts)}."] if (parts := [*others, *dropped]) else []
    if opened := _counted((count_lifted_bans(graph), "turn"), (graph.made_two_way, "one-way road")):
        lines.append(f"Opened {opened} to traffic that had no other way out.")
    if fitted.flattened:
        lines.append("Put some bridges or tunnels on the ground, for want of room for ramps.")
    return lines


def unheeded_line(graph: Graph, marks: list[Mark], fitted: Fitted) -> list[str]:
    counts = count_unheeded(graph, marks, fitted.draft, fitted.diagnosis)
    tags = [
        f"{tag} ({count:,})"
        for tag, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    ]
    return [f"Took the rules as at noon on a weekday, and did not honour {listed(tags)}."] * bool(
        tags
    )


def demand_line(document: Document) -> str:
    population, per_hour = document["population"], sum(s["per_hour"] for s in document["arrivals"])
    local = _counted(
        (population.get("vehicles", 0), "local vehicle"), (population["pedestrians"], "pedestrian")
    )
    more = f"{per_hour:,} more vehicles an hour from the gates"
    return f"Assumed {local or 'nobody'}, with {more}: {GUESSED}."


def _counted(*items: tuple[int, str]) -> str:
    return listed(counted(count, noun) for count, noun in items if count)
