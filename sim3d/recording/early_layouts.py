"""Finds the streets for a recording that holds no layout, or whose level is named.

Today's compiler may shape a level otherwise than the one that ran it, so `network.csv` decides.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import shapely

from sim3d.errors import LevelError, RecordingError
from sim3d.importers import open_level
from sim3d.level import Level, bundled_levels, load_level
from sim3d.level.stored import stored_level
from sim3d.network import Layout, build_network
from sim3d.network.layout.buildings import buildings_beside
from sim3d.network.layout.land import park_areas
from sim3d.network.layout.shapes import BusLine
from sim3d.recording import formats
from sim3d.recording.network_csv import Feature, driven_areas, read_network
from sim3d.recording.opening import Summary, read_json
from sim3d.recording.tracing import trace_layout

SAME_ROAD_M = 2.0  # for a level that is named or guessed, which may be of another version
UNMOVED_M = 0.05
FIRST_FOUR_BLOCKS = Path(__file__).with_name("first_four_blocks.toml")


def find_layout(
    folder: Path, summary: Summary, level: str | Path | Level | None, roads: list[str]
) -> tuple[Layout, bool]:
    """The layout, and whether it had to be traced. `roads` are its streets' names, if known."""
    features = read_network(folder / formats.NETWORK)
    if level is None and summary.format_version > 1:
        return _of_own_level(folder, features, roads)
    if level is None:
        levels = [each for each in map(load_level, bundled_levels()) if each.name == summary.level]
    else:
        levels = [level if isinstance(level, Level) else open_level(level)]
    if summary.format_version == 1 and any(each.source == "four_blocks" for each in levels):
        levels.append(load_level(FIRST_FOUR_BLOCKS))
    for layout in (build_network(each).layout for each in levels):
        if _fits(layout, features, SAME_ROAD_M):
            if summary.format_version == 1:  # whatever the level has now, the run had none of these
                layout = replace(layout, bus_stops=(), bus_lines=(), doors=())
            return layout, False
    if level is not None:
        raise RecordingError(f"{levels[0].source}: its roads or signals are not those of {folder}")
    return _traced(folder, features), True


def _of_own_level(folder: Path, features: list[Feature], roads: list[str]) -> tuple[Layout, bool]:
    path = folder / formats.LEVEL
    try:
        level = stored_level(read_json(path), str(path), is_early=True)
    except LevelError as error:
        raise RecordingError(error) from None
    try:
        built = build_network(level).layout
    except LevelError:
        return _dressed(_traced(folder, features), level, roads), True
    if _fits(built, features, UNMOVED_M):
        return built, False
    traced = _dressed(_traced(folder, features), level, roads)
    places = {name: getattr(built, name) for name in ("bus_stops", "doors")}
    return replace(traced, **places), True


def _dressed(traced: Layout, level: Level, roads: list[str]) -> Layout:
    """With what the level says that no shape depends on."""
    if len(roads) != len(traced.streets) or not set(roads) <= level.roads.keys():
        raise RecordingError(f"{level.source}: its roads are not those that were recorded")
    names = dict(zip((street.name for street in traced.streets), roads, strict=True))
    outlines = [shapely.Polygon(each.exterior) for each in traced.roadways]
    return replace(
        traced,
        streets=tuple(
            replace(street, name=name, title=level.roads[name].name)
            for street, name in zip(traced.streets, roads, strict=True)
        ),
        stop_lines=tuple(replace(line, road=names[line.road]) for line in traced.stop_lines),
        bus_lines=tuple(BusLine(key, line.name, ()) for key, line in level.bus_lines.items()),
        buildings=buildings_beside(level, outlines),
        parks=tuple(level.parks),
        park_areas=park_areas(level),
        credit=level.credit,
    )


def _traced(folder: Path, features: list[Feature]) -> Layout:
    try:
        return trace_layout(features)
    except (ValueError, IndexError, shapely.errors.ShapelyError):
        cause = "its shapes do not make a network; name the level with --level"
        raise RecordingError(f"{folder / formats.NETWORK}: {cause}") from None


def _fits(layout: Layout, features: list[Feature], within_m: float) -> bool:
    """Whether it has the same roads, signs and signals. A run may have changed some with --set."""
    roadways = [each.shape for each in features if each.feature == "roadway"]
    driven = [area for area, _ in driven_areas(layout)]
    ours = Counter[tuple[str, str]](
        (each.control, each.signal) for each in layout.stop_lines if each.control != "none"
    )
    ours.update((each.control, each.signal) for each in layout.crosswalks)
    return (
        ours == Counter((each.control, each.signal) for each in features if each.control)
        and len(driven) == len(roadways)
        and bool((shapely.hausdorff_distance(driven, roadways) < within_m).all())
    )
