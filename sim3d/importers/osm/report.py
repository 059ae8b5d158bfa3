"""The few lines that say what was kept, guessed and dropped."""

import numpy as np
import shapely

from sim3d.errors import counted, listed
from sim3d.importers.osm.buses import Buses
from sim3d.importers.osm.fitting.drafting import Document
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.land import Land
from sim3d.importers.osm.passes import Fitted
from sim3d.importers.osm.tidying.ways_out import count_lifted_bans, count_lost_bans

CREDIT = "Map data © OpenStreetMap contributors, ODbL"
KEPT_WITHIN_M = 25.0


def kept_line(graph: Graph, fitted: Fitted) -> str:
    """A piece of road counts if it was never dropped, and a road still runs near it."""
    held = graph.samples[[sample for part in graph.parts for sample in part.samples]]
    roads = shapely.STRtree([edge.shape.simplify(0.5) for edge in graph.edges])
    near = np.unique(roads.query(shapely.points(held[:, :2]), "dwithin", KEPT_WITHIN_M)[0])
    total_m, document = graph.samples[:, 2].sum(), fitted.draft.document
    percent = np.floor(1000 * held[near, 2].sum() / total_m + 1e-6) / 10
    parts = _counted(*((len(document[f"{noun}s"]), noun) for noun in ("road", "junction", "gate")))
    return f"Kept {percent:g}% of the drivable length ({total_m / 1000:.1f} km), as {parts}."


def read_line(graph: Graph, fitted: Fitted, land: Land, buses: Buses) -> list[str]:
    counts = fitted.draft.counts
    read = _counted(
        (counts["signal"], "signal"),
        (counts["roundabout"], "roundabout"),
        (counts["stop"] + counts["yield"], "signed junction"),
        (graph.restrictions, "turn restriction"),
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
    dropped = _counted(
        (count_lost_bans(graph), "turn restriction"),
        (buses.stops_dropped, "bus stop"),
        (buses.lines_dropped, "bus route"),
    )
    others = "private ways" if graph.streets[0].is_service else "service roads and private ways"
    lines = [f"Left out {others}" + f"; also {dropped}" * bool(dropped) + "."]
    if opened := _counted((count_lifted_bans(graph), "turn"), (graph.made_two_way, "one-way road")):
        lines.append(f"Opened {opened} to traffic that had no other way out.")
    if fitted.flattened:
        lines.append("Put some bridges or tunnels on the ground, for want of room for ramps.")
    return lines


def demand_line(document: Document) -> str:
    population, per_hour = document["population"], sum(s["per_hour"] for s in document["arrivals"])
    local = _counted(
        (population["vehicles"], "local vehicle"), (population["pedestrians"], "pedestrian")
    )
    return f"Assumed {local}, with {per_hour:,} more vehicles an hour from the gates."


def _counted(*items: tuple[int, str]) -> str:
    return listed(counted(count, noun) for count, noun in items if count)
