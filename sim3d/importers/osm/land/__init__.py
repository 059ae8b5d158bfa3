"""What a map shows beside its roads: buildings, land, water, railways, trees and bollards."""

from typing import Any, NamedTuple

from sim3d.importers.countries import style_settings
from sim3d.importers.osm.land.buildings import read_buildings
from sim3d.importers.osm.land.covers import read_covers
from sim3d.importers.osm.land.ground import choose_ground, town_centres
from sim3d.importers.osm.land.outlines import keys_of
from sim3d.importers.osm.land.railways import read_railways
from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.land.trees import read_bollards, read_trees
from sim3d.importers.osm.land.water import read_water
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.level.land import MAX_LAND_AREAS, MAX_PARK_AREAS

AREA_TOLERANCE_M = 0.3


class Land(NamedTuple):
    keys: dict[str, Any]  # of the level
    settings: dict[str, str]
    counts: list[tuple[int, str]]  # of what was read, each with its noun
    guessed_heights: int

    @property
    def buildings(self) -> list[dict[str, Any]]:
        return list(self.keys["buildings"])


def read_land(survey: Survey, graph: Graph) -> Land:
    region = Region(survey, [edge.shape for edge in graph.edges])
    town = read_buildings(survey, region)
    ground = choose_ground(survey, region, town.footprints)
    covers = read_covers(survey, region, ground)
    water = read_water(survey, region, town.footprints)
    centres = [] if ground == "paved" else town_centres(town.footprints)
    parks = [
        keys["outline"]
        for cover, shape in covers
        if cover == "park"
        for keys in keys_of(shape, AREA_TOLERANCE_M, most_holes=0)
    ]
    shapes = [*(("water", each) for each in water), *(("paved", each) for each in centres), *covers]
    areas = [
        {"cover": cover} | keys
        for cover, shape in shapes
        if cover != "park"
        for keys in keys_of(shape, AREA_TOLERANCE_M)
    ]
    keys: dict[str, Any] = {
        "ground": None if ground == "grass" else ground,
        "buildings": town.buildings,
        "park_areas": parks[:MAX_PARK_AREAS],
        "land_areas": areas[:MAX_LAND_AREAS],
        "railways": read_railways(survey, region),
        "trees": read_trees(survey, region),
        "bollards": read_bollards(survey, region),
    }
    return Land(keys, style_settings(survey.country), _counts(keys), town.guessed_heights)


def _counts(keys: dict[str, Any]) -> list[tuple[int, str]]:
    waters = sum(area["cover"] == "water" for area in keys["land_areas"])
    return [
        (len(keys["buildings"]), "building"),
        (len(keys["park_areas"]), "park"),
        (waters, "water area"),
        (len(keys["land_areas"]) - waters, "land area"),
        (len(keys["railways"]), "railway track"),
        (len(keys["trees"]), "tree"),
        (len(keys["bollards"]), "bollard"),
    ]
