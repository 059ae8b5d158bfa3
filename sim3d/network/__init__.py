"""The level compiler: a level in; read-only tables for the engine and shapes for the eye out."""

from dataclasses import dataclass

from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.network.junctions import build_junction, check_length
from sim3d.network.layout import Layout
from sim3d.network.packing import Packer
from sim3d.network.roads import Legs
from sim3d.network.sidewalks import kerb_lines
from sim3d.network.surveying import check_no_overlaps, survey
from sim3d.network.tables import Tables

__all__ = ["Layout", "Network", "build_network"]


@dataclass(frozen=True)
class Network:
    tables: Tables
    layout: Layout
    lanes: tuple[tuple[str, str], ...]  # each lane's road, and the junction or gate it leads to
    crosswalks: tuple[tuple[str, str], ...]  # each crosswalk's road and junction


def build_network(level: Level) -> Network:
    """Derive everything that the level implies, or raise a `LevelError` that says why not."""
    try:
        return _build(level)
    except LevelError as error:
        raise LevelError(f"{level.source}: {error}") from None


def _build(level: Level) -> Network:
    sidewalk_m = level.settings.sidewalk_width_m
    legs = Legs(level)
    junctions = [
        build_junction(name, spec, legs.at[name], sidewalk_m)
        for name, spec in level.junctions.items()
    ]
    for leg in legs.all:
        check_length(leg, leg.line_m + legs.far_end(leg).line_m)
    check_no_overlaps(legs, junctions, sidewalk_m)

    kerbs = kerb_lines(legs)
    packer = Packer(legs, {junction.name: junction for junction in junctions})
    tables = packer.pack(kerbs, sidewalk_m)
    for table in tables:
        table.flags.writeable = False
    crossed = [leg for junction in junctions for leg in junction.legs if leg.has_crosswalk]
    return Network(
        tables=tables,
        layout=survey(level, legs, junctions, kerbs, tuple(packer.signal_index)),
        lanes=tuple((leg.road, leg.far_place) for leg in legs.all),
        crosswalks=tuple((leg.road, leg.place) for leg in crossed),
    )
