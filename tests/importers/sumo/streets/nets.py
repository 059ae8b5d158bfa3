"""Small scenarios, whose networks SUMO's own netconvert builds."""

import subprocess

from sim3d.exporters.sumo.programs import environment, program
from sim3d.importers import import_file
from sim3d.level import parse_level

CROSS = {"c": (0, 0), "w": (-250, 0), "e": (250, 0), "n": (0, 250), "s": (0, -250)}


def both_ways(*pairs, **keys):
    """An edge is named by its two nodes."""
    return {name: keys for pair in pairs for name in (pair, pair[::-1])}


def _elements(tag, items):
    return "".join(
        f"<{tag} " + " ".join(f'{key}="{value}"' for key, value in each.items()) + "/>"
        for each in items
    )


def run_tool(name, folder, *options):
    command = [program(name), *map(str, options)]
    subprocess.run(
        command, cwd=folder, env=environment(command[0]), check=True, capture_output=True
    )


def scenario(folder, nodes, edges, trips=(), *, types=None, links=(), options=(), kinds=None):
    """A trip is its edges, and a link is two edges and two lanes. Returns the configuration."""
    nodes = [
        {"id": name, "x": x, "y": y, "type": (types or {}).get(name, "priority")}
        for name, (x, y) in nodes.items()
    ]
    edges = [{"id": name, "from": name[0], "to": name[1], **keys} for name, keys in edges.items()]
    links = [dict(zip(("from", "to", "fromLane", "toLane"), k.split(), strict=True)) for k in links]
    (folder / "n.xml").write_text(f"<nodes>{_elements('node', nodes)}</nodes>")
    (folder / "e.xml").write_text(f"<edges>{_elements('edge', edges)}</edges>")
    (folder / "c.xml").write_text(f"<connections>{_elements('connection', links)}</connections>")
    files = "-n", "n.xml", "-e", "e.xml", "-x", "c.xml", "-o", "town.net.xml"
    run_tool("netconvert", folder, *files, *options)
    return configuration(folder, trips, kinds)


def configuration(folder, trips, kinds=None):
    vehicles = "".join(
        f'<vType id="t{at}" vClass="{(kinds or {}).get(edges, "passenger")}"/>'
        f'<vehicle id="{at}" depart="{3 * at}" type="t{at}"><route edges="{edges}"/></vehicle>'
        for at, edges in enumerate(trips)
    )
    (folder / "town.rou.xml").write_text(f"<routes>{vehicles}</routes>")
    (folder / "town.sumocfg").write_text(
        '<configuration><input><net-file value="town.net.xml"/>'
        '<route-files value="town.rou.xml"/></input></configuration>'
    )
    return folder / "town.sumocfg"


def imported(path):
    """The level, and its report."""
    result = import_file(path)
    return parse_level(result.text), " ".join(result.notes)
