"""`sim3d export`."""

from sim3d.cli import levels, options
from sim3d.errors import printable


def export(level: options.LevelName, output: levels.Output, force: levels.Force = False) -> None:
    """Write a level's streets as GeoJSON, for a GIS."""
    from sim3d.exporters.geojson import geojson_text
    from sim3d.importers import open_level
    from sim3d.network import build_network

    if output.suffix.lower() != ".geojson":
        raise ValueError(f"{output}: the name must end in .geojson")
    loaded = open_level(level)
    levels.write_text(geojson_text(loaded, build_network(loaded).layout), output, force)
    units = "longitude and latitude" if loaded.origin else "metres, as the level has no origin"
    print(printable(f"Wrote {output}, in {units}."))
