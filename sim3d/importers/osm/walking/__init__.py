"""Makes the level's footpaths, squares and benches, once its roads are fitted."""

from typing import Any, NamedTuple

from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.walking.benches import read_benches
from sim3d.importers.osm.walking.kept import kept_line
from sim3d.importers.osm.walking.squares import read_squares
from sim3d.importers.osm.walking.ways import Ways
from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.road_graph.walking.clipping import clip
from sim3d.importers.road_graph.walking.streets import Streets
from sim3d.level.footways import MAX_FOOTPATHS
from sim3d.level.land import Building
from sim3d.network.walkways.fitting import fit_footways, off_roads, square_of


class Walking(NamedTuple):
    document: dict[str, Any]  # the level's footpaths, squares and benches
    note: str


def read_walking(survey: Survey, fitted: Fitted, buildings: list[dict[str, Any]]) -> Walking:
    walls = [Building(outline=each["outline"], holes=each.get("holes") or []) for each in buildings]
    level = fitted.level.model_copy(update={"buildings": walls})
    streets, ways = Streets(level, fitted.diagnosis, fitted.cache), Ways(survey)
    paths, squares = clip(ways.chains(), streets), read_squares(survey, streets, ways.segments)
    site = streets.site
    footpaths = [each for path in paths for each in off_roads(site, *path)][:MAX_FOOTPATHS]
    tables = {
        "footpaths": {f"path_{at}": each for at, each in enumerate(footpaths, 1)},
        "squares": {f"square_{at}": square_of(site, each) for at, each in enumerate(squares, 1)},
    }
    level, plan = fit_footways(level.model_copy(update=tables), site)
    document = level.model_dump(include={"footpaths", "squares"}, exclude_defaults=True)
    document["benches"] = read_benches(survey, site, plan.footways)
    return Walking(document, kept_line(ways, level, streets, plan.footways))
