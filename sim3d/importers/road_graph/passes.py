"""Repeats passes until the graph is tidy, and then until the compiler accepts it."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import shapely

from sim3d.errors import LevelError
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.fitting.drafting import Courses, Draft, Source, draft_level
from sim3d.importers.road_graph.fitting.heights import find_heights
from sim3d.importers.road_graph.fitting.objections import crowding, looped, sluggish, swallowed
from sim3d.importers.road_graph.fitting.relaxing import relax
from sim3d.importers.road_graph.fitting.repairs import Repairer
from sim3d.importers.road_graph.fitting.spacing import (
    MOST_JOINED,
    make_room,
)
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import LAYER
from sim3d.importers.road_graph.graph.parts import Edge, least_of
from sim3d.importers.road_graph.tidying import joining, zipping
from sim3d.importers.road_graph.tidying.access import keep_out_of_traps
from sim3d.importers.road_graph.tidying.attaching import attach_edges
from sim3d.importers.road_graph.tidying.flyovers import node_level_crossings
from sim3d.importers.road_graph.tidying.ways_out import open_traps
from sim3d.level import Level
from sim3d.level.junction import MAX_LEGS
from sim3d.level.reading import level_from_document
from sim3d.network.diagnosis import Diagnosis, diagnose
from sim3d.network.junctions.clusters import MAX_JOINED
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.roads.legs import ShapeCache
from sim3d.network.tables.streets import Streets, pack_streets
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.sidewalks import kerb_lines

MOST_SWEEPS = 100
PATIENT_ROUNDS = 12  # after these, a problem that needs a road moved costs that road
FLATTENED_M = 40.0

Steps = dict[str, Callable[[], object]]


@dataclass
class Fitted:
    draft: Draft
    level: Level
    diagnosis: Diagnosis
    cache: ShapeCache
    flattened: int  # times that a flyover had to be put on the ground

    @cached_property
    def streets(self) -> Streets:
        """Packed far enough to say where vehicles can get to."""
        junctions, legs = list(map(copy, self.diagnosis.junctions)), self.diagnosis.legs
        for junction in junctions:
            junction.crosswalks, junction.model = [], junction  # they are slow to pack
        no_conflicts: Conflicts = {turn: [] for each in junctions for turn in each.turns}
        lines = kerb_lines(legs, junctions)
        return pack_streets(
            self.level, legs, junctions, no_conflicts, lines, Footways(), [], [], {}
        )


def take_steps(graph: Graph, steps: Steps) -> None:
    for name, step in steps.items():
        step()
        graph.check(after=name)


def join_until_stable(graph: Graph, least_block_m: float = joining.LEAST_BLOCK_M) -> None:
    tried: set[tuple[Edge, Edge]] = set()
    for _ in range(MOST_SWEEPS):
        joining.join_pieces(graph)
        if not (
            joining.fold_slip_lanes(graph)
            or zipping.zip_parallels(graph, tried)
            or joining.contract_short_edges(graph, least_block_m)
        ):
            break
    attach_edges(graph)
    node_level_crossings(graph)
    attach_edges(graph)


def repeat(graph: Graph, step: Callable[[Graph], bool]) -> None:
    for _ in range(MOST_SWEEPS):
        if not step(graph):
            return
        _tidy(graph)


def _tidy(graph: Graph) -> None:
    while (
        joining.absorb_short_loops(graph)
        or zipping.merge_lenses(graph)
        or joining.join_pieces(graph)
    ):
        pass
    attach_edges(graph)


def fit_to_compiler(graph: Graph, source: Source) -> Fitted:
    """Draft the level, try it, and repair it, until the compiler has nothing left to refuse."""
    repairer, courses, cache = Repairer(graph), Courses(), ShapeCache()
    flattened = 0
    touched: list[Points] | None = None
    for turn in count():
        _mend(graph, source, touched)
        heights = find_heights(graph)
        graph.check(after="mending")
        if touched := heights.unfit:
            flattened += 1
            _flatten(graph, touched, FLATTENED_M * (1 + flattened // 4))
            continue
        draft = draft_level(graph, source, heights, courses)
        level = level_from_document(draft.document, "the level made of it")
        attempt = turn - flattened
        is_choosy = attempt < PATIENT_ROUNDS / 2
        diagnosis = diagnose(level, cache, MOST_JOINED if is_choosy else MAX_JOINED)
        is_late = attempt >= PATIENT_ROUNDS
        problems = swallowed(draft, diagnosis) + looped(diagnosis) + diagnosis.problems
        problems += sluggish(diagnosis) + source.objections(diagnosis) if is_choosy else []
        problems = crowding(draft, diagnosis) + problems
        if not problems:
            break
        repairer.repair(draft, diagnosis, problems, is_late)
        touched = repairer.touched
    return Fitted(draft, level, diagnosis, cache, flattened)


def _mend(graph: Graph, source: Source, touched: list[Points] | None) -> None:
    """Make the graph whole again after repairs, and ease it round the places that they touched."""
    for _ in range(MOST_SWEEPS):
        _tidy(graph)
        if not node_level_crossings(graph) and not _drop_surplus_roads(graph):
            if not graph.edges:
                raise LevelError("none of its roads is long enough to drive on")
            source.mend()
            if not open_traps(graph) and not keep_out_of_traps(graph):
                break
    moved = [node.at for node in make_room(graph)]
    relax(graph, None if touched is None else touched + moved)
    if moved := [node.at for node in make_room(graph)]:  # easing a bend shortens its road
        relax(graph, moved)
    while open_traps(graph) or keep_out_of_traps(graph):
        pass
    source.finish()


def _drop_surplus_roads(graph: Graph) -> bool:
    crowded = [node for node in graph.nodes if len(node.ends) > MAX_LEGS]
    for node in (node for node in crowded if len(node.ends) > MAX_LEGS):
        graph.remove(least_of(end.edge for end in node.ends))
    return bool(crowded)


def _flatten(graph: Graph, places: list[Points], reach_m: float) -> None:
    """Put the roads near some places on the ground."""
    spots = shapely.multipoints(places)
    for edge in [edge for edge in graph.edges if edge.shape.dwithin(spots, reach_m)]:
        line = edge.line.copy()
        line[shapely.dwithin(spots, shapely.points(edge.points), 2 * reach_m), LAYER] = 0
        graph.redraw(edge, line)
