"""The level compiler: a level in; read-only tables for the engine and shapes for the eye out."""

from dataclasses import dataclass
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.network.clusters import build_junctions
from sim3d.network.conflicts import find_conflicts
from sim3d.network.doors import find_doors
from sim3d.network.layout import Layout
from sim3d.network.outlines import check_no_overlaps
from sim3d.network.packing import demand, walks
from sim3d.network.packing.conditions import pack_roads
from sim3d.network.packing.streets import pack_streets
from sim3d.network.packing.transit import with_transit
from sim3d.network.roads import Memo, hand_of, make_legs
from sim3d.network.surveying import survey, with_stops_and_doors
from sim3d.network.tables import Tables
from sim3d.network.transit import place_stops

__all__ = ["Layout", "Network", "build_network"]


class Movement(NamedTuple):
    junction: str
    start: str  # roads
    end: str
    turn: str  # left, straight, right or back


@dataclass(frozen=True)
class Network:
    """The tables, the layout, and the names of the tables' rows."""

    tables: Tables
    layout: Layout
    hand: int  # -1 where the tables are a mirror image: see `sim3d.network.roads`
    ways: tuple[tuple[str, str], ...]  # the road, and the junction or gate that it leads to
    movements: tuple[Movement, ...]
    crosswalks: tuple[tuple[str, str], ...]  # the road and the junction
    controllers: dict[str, int]  # by junction
    joined: dict[str, str]  # for each junction, the one whose name it goes by in measures


def build_network(level: Level, memo: Memo | None = None) -> Network:
    """Derive everything that the level implies, or raise a `LevelError` that says why not.

    A `memo` carries the slow sums from one call to the next, for junctions that stay the same.
    """
    try:
        return _build(level, Memo() if memo is None else memo)
    except LevelError as error:
        raise LevelError(f"{level.source}: {error}") from None


def _build(level: Level, memo: Memo) -> Network:
    junctions, legs = build_junctions(level, make_legs(level), memo=memo)
    for leg in legs[::2]:
        leg.check_grades()
    check_no_overlaps(legs, junctions, level.settings.sidewalk_width_m, memo=memo)
    packed, roads, signals, lines = pack_streets(
        level, legs, junctions, find_conflicts(junctions), memo
    )
    demand.check_every_way_drains(packed, roads.legs)
    packed = demand.with_streams(level, packed._replace(roads=pack_roads(level, legs)))
    stops = place_stops(level, legs)
    packed = with_transit(level, packed, stops, roads.way_index, lines)
    layout = survey(level, legs, junctions, lines, tuple(signals.index))
    if level.population.errands:
        packed = walks.with_doors(packed, find_doors(packed, layout, hand_of(level)))
    for table in packed:
        table.flags.writeable = False

    joined = {name: junction.name for junction in junctions for name in junction.specs}
    crosswalks = [walk for junction in junctions for walk in junction.crosswalks]
    return Network(
        tables=packed,
        layout=with_stops_and_doors(layout, level, stops, packed.doors),
        hand=hand_of(level),
        ways=tuple((leg.road, leg.far.place) for leg in roads.legs),
        movements=tuple(
            Movement(joined[turn.entry.place], turn.entry.road, turn.exit.road, turn.word)
            for turn in roads.movements.values()
        ),
        crosswalks=tuple((walk.name, walk.junction_leg.place) for walk in crosswalks),
        controllers=signals.controller_of,
        joined=joined,
    )
