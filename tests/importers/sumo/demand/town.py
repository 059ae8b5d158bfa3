"""A small SUMO scenario: two ways from west to east, straight on or by the north."""

import math

from sim3d.importers.sumo.demand import add_demand, read_demand
from sim3d.importers.sumo.scenario import read_scenario
from sim3d.importers.sumo.streets import build_streets
from sim3d.importers.writing import Imported
from sim3d.level import parse_level

NODES = {"w": (-200, 0), "a": (0, 0), "b": (300, 0), "e": (500, 0), "c": (0, 150), "d": (300, 150)}
NODES |= {"n": (0, 300), "m": (300, 300)}
STREETS = ("wa", "ab", "be", "ac", "cd", "db", "cn", "dm")
EDGES = [*STREETS, *(name[::-1] for name in STREETS)]


def net(permissions):
    """An edge is named by its ends. `permissions` has the attribute for some."""
    lines = ['<net version="1.20">']
    lines.append('<location netOffset="0,0" convBoundary="0,0,1,1" origBoundary="0,0,1,1" ')
    lines.append('projParameter="!"/>')
    for name in EDGES:
        (x0, y0), (x1, y1) = ends = NODES[name[0]], NODES[name[1]]
        length = math.dist(*ends)
        dx, dy = 1.6 * (y1 - y0) / length, 1.6 * (x0 - x1) / length
        lines.append(
            f'<edge id="{name}" from="{name[0]}" to="{name[1]}" priority="1">'
            f'<lane id="{name}_0" index="0" speed="13.89" length="{length}" '
            f'{permissions.get(name, "")} shape="{x0 + dx},{y0 + dy} {x1 + dx},{y1 + dy}"/></edge>'
        )
    for name, (x, y) in NODES.items():
        lanes = [f"{edge}_0" for edge in EDGES if edge[1] == name]
        lines.append(
            f'<junction id="{name}" type="{"priority" if len(lanes) > 1 else "dead_end"}" '
            f'x="{x}" y="{y}" incLanes="{" ".join(lanes)}" intLanes="" shape="{x},{y}"/>'
        )
    for one, other in ((a, b) for a in EDGES for b in EDGES if a[1] == b[0] and a[0] != b[1]):
        lines.append(
            f'<connection from="{one}" to="{other}" fromLane="0" toLane="0" dir="s" state="M"/>'
        )
    return "\n".join([*lines, "</net>"])


def scenario(folder, routes, additional="", permissions=None, **options):
    (folder / "town.net.xml").write_text(net(permissions or {}))
    (folder / "town.rou.xml").write_text(f"<routes>{routes}</routes>")
    (folder / "town.add.xml").write_text(f"<additional>{additional}</additional>")
    files = {"net-file": "net", "route-files": "rou", "additional-files": "add"}
    options |= {key: f"town.{ending}.xml" for key, ending in files.items()}
    settings = "".join(f'<{key} value="{value}"/>' for key, value in options.items())
    (folder / "town.sumocfg").write_text(f"<configuration>{settings}</configuration>")
    return read_scenario(folder / "town.sumocfg")


def demand(*arguments, **options):
    return read_demand(scenario(*arguments, **options))


def level_of(read):
    """With the lines of the report, as one text."""
    streets = build_streets(read.scenario, read.usage, bool(read.people))
    notes = add_demand(read, streets)
    return parse_level(Imported.of("town", notes, streets.document).text), "\n".join(notes)
