"""The level compiler: a level in; read-only tables for the engine and shapes for the eye out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.garbage import no_garbage_collection
from sim3d.jit import Table
from sim3d.level import Level
from sim3d.network.junctions.clusters import build_junctions
from sim3d.network.junctions.conflicts import find_conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.kerbside.driveways import place_driveways
from sim3d.network.kerbside.parking import place_bays
from sim3d.network.kerbside.stops import Stop, place_stops
from sim3d.network.layout.shapes import Layout
from sim3d.network.layout.survey import Survey
from sim3d.network.problems import BuildError, Fault, Problems
from sim3d.network.roads.legs import Leg, ShapeCache, hand_of
from sim3d.network.roads.make_legs import make_legs
from sim3d.network.roads.outlines import check_no_overlaps, outlines_of
from sim3d.network.tables import demand, walkways
from sim3d.network.tables.access import with_access
from sim3d.network.tables.kerbside import with_kerbside
from sim3d.network.tables.lanes import check_pockets
from sim3d.network.tables.routes import with_lane_costs, with_routes
from sim3d.network.tables.rows import Tables
from sim3d.network.tables.streets import pack_streets
from sim3d.network.tables.transit import with_lines, with_transit
from sim3d.network.timetables.departures import with_deliveries
from sim3d.network.timetables.walks import with_walks
from sim3d.network.walkways.doors import find_doors
from sim3d.network.walkways.fitting import fit_footways
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.planning import has_footways, plan_footways
from sim3d.network.walkways.sidewalks import kerb_lines
from sim3d.network.walkways.site import Site

__all__ = ["Layout", "Network", "build_network", "with_closures"]


class Movement(NamedTuple):
    junction: str
    start: str  # roads
    end: str
    turn: str  # left, straight, right or back


@dataclass(frozen=True)
class Network:
    """The tables, the layout, and the names of the tables' rows."""

    tables: Tables
    hand: int  # -1 where the tables are a mirror image: see `sim3d.network.roads.legs`
    roads: tuple[str, ...]
    ways: tuple[tuple[str, str], ...]  # the road, and the junction or gate that it leads to
    movements: tuple[Movement, ...]
    crosswalks: tuple[tuple[str, str], ...]  # the road and the junction
    signals: tuple[str, ...]  # as in the layout
    controllers: dict[str, int]  # by junction
    joined: dict[str, str]  # for each junction, the one whose name it goes by in measures
    notes: tuple[str, ...]  # on signal times that run as written, though short of the formulas
    survey: Survey = field(repr=False)  # the shapes that the tables were packed from

    @cached_property
    def layout(self) -> Layout:
        """Drawn up when it is first asked for."""
        with no_garbage_collection():
            return self.survey.layout(self.tables.doors)


def build_network(level: Level, cache: ShapeCache | None = None) -> Network:
    """Derive everything that the level implies, or raise a `LevelError` that says why not.

    A `cache` carries slow geometry from one call to the next, for junctions that stay the same.
    """
    try:
        with no_garbage_collection():
            return _build_to_fit(level, cache)
    except LevelError as error:
        raise LevelError(f"{level.source}: {error}") from None


def _build_to_fit(level: Level, kept: ShapeCache | None) -> Network:
    """Where something wants for room, the kerbs beside it are tightened before it is refused.

    The map importer lays streets out for the usual kerbs, so its levels have that much to spare.
    """
    cache, cramped = ShapeCache() if kept is None else kept, set[str]()
    while True:
        try:
            return _build(level, cramped, cache, kept)
        except BuildError as error:
            fault, places, roads, _ = error.problem
            ends = {
                end for road in roads for end in (level.roads[road].start, level.roads[road].end)
            }
            if fault in (Fault.KERBS, Fault.LANES) or cramped >= {*places, *ends}:
                raise
            cramped |= {*places, *ends}


def _build(level: Level, cramped: set[str], cache: ShapeCache, kept: ShapeCache | None) -> Network:
    junctions, legs, stops = _shape(level, cramped, cache)
    driveways = place_driveways(level, legs, stops)
    bays = place_bays(legs, [*stops, *driveways])
    lines, footways = kerb_lines(legs, junctions), Footways()
    if has_footways(level):
        roadways = outlines_of(legs, junctions, cache, with_sidewalks=False)
        footways = _lay_footways(level, Site(level, lines, roadways))
    packed, roads, signals, walks = pack_streets(
        level, legs, junctions, find_conflicts(junctions), lines, footways, bays, driveways, kept
    )
    demand.check_every_way_drains(packed, roads.legs)
    ways = tuple((leg.road, leg.far.place) for leg in roads.legs)
    packed = demand.with_streams(level, with_routes(level, packed, ways))
    survey = Survey(
        level, legs, junctions, lines, footways, stops, bays, driveways, tuple(signals.index), cache
    )
    has_errands = level.population.errands or level.pedestrian_departures
    if has_errands or (bays and level.population.drivers_get_out):
        packed = walkways.with_doors(packed, find_doors(packed, survey))
    packed = with_kerbside(level, packed, bays, roads.way_index, walks)
    packed = with_transit(level, packed, stops, roads.way_index, walks)
    packed = with_deliveries(level, packed, ways, hand_of(level))
    packed = with_walks(level, packed, hand_of(level))
    demand.population_shares(level, packed)
    for table in packed:
        table.flags.writeable = False

    joined = {name: junction.name for junction in junctions for name in junction.specs}
    crosswalks = [walk for junction in junctions for walk in junction.crosswalks]
    return Network(
        tables=packed,
        hand=hand_of(level),
        roads=tuple(leg.road for leg in legs[::2]),
        ways=ways,
        movements=tuple(
            Movement(joined[turn.entry.place], turn.entry.road, turn.exit.road, turn.word)
            for turn in roads.movements
        ),
        crosswalks=tuple((walk.name, walk.junction_leg.place) for walk in crosswalks),
        signals=survey.signals,
        controllers=signals.controller_of,
        joined=joined,
        notes=tuple(signals.notes),
        survey=survey,
    )


def _lay_footways(level: Level, site: Site) -> Footways:
    return (
        fit_footways(level, site)[1].footways
        if level.settings.fit_footways
        else plan_footways(level, site)
    )


def with_closures(level: Level, tables: Tables, is_closed: Table) -> Tables:
    """The tables with other roads closed, or a `LevelError` if some traffic would be cut off."""
    changed = demand.with_streams(level, with_lane_costs(with_access(tables, is_closed)))
    return with_lines(level, changed) if len(tables.stops) else changed


def _shape(
    level: Level, cramped: set[str], cache: ShapeCache
) -> tuple[list[BuiltJunction], list[Leg], list[Stop]]:
    """The junctions, legs and bus stops, once it is known that they fit together."""
    problems, legs = Problems(), make_legs(level, cache)
    junctions, legs = build_junctions(legs, problems, cache, cramped=cramped)
    for leg in legs[::2]:
        with problems.about(Fault.GRADE, roads=[leg.road]):
            leg.check_grades()
    for leg in legs:
        with problems.about(Fault.POCKET, roads=[leg.road]):
            check_pockets(leg)
    stops = place_stops(level, legs)  # a bay moves its kerb
    outlines = outlines_of(legs, junctions, cache, with_sidewalks=True)
    check_no_overlaps(outlines, hand_of(level), problems)
    return junctions, legs, stops
