"""A small SUMO scenario: an avenue from west to east, with a side street at each of two lights."""

import math
from itertools import pairwise

from sim3d.importers.sumo.demand import add_demand, read_demand
from sim3d.importers.sumo.scenario import read_scenario
from sim3d.importers.sumo.signals import add_signals
from sim3d.importers.sumo.streets import build_streets
from sim3d.importers.writing import Imported
from sim3d.level import parse_level

# An edge is named by its ends, and a link by its three nodes. These are in the order of a state.
LINKS = {
    "a": ("wab", "wan", "ban", "baw", "naw", "nab"),
    "b": ("abe", "abs", "ebs", "eba", "sba", "sbe"),
}
STREETS = ("wa", "ab", "be", "na", "sb")
EDGES = [*STREETS, *(name[::-1] for name in STREETS)]
TWO_PHASES = "30 GgGGrr, 3 yyyyrr, 20 rrrrGG, 3 rrrryy"


def program(light, phases, parameters=None, **attributes):
    """A phase is its duration and state, then any other attributes."""
    attributes = {"id": light, "type": "static", "programID": "0", "offset": 0} | attributes
    lines = ["<tlLogic " + " ".join(f'{key}="{each}"' for key, each in attributes.items()) + ">"]
    for duration, state, *more in (phase.split() for phase in phases.split(",") if phase):
        others = " ".join('{}="{}"'.format(*each.split("=")) for each in more)
        lines.append(f'<phase duration="{duration}" state="{state}" {others}/>')
    lines += [f'<param key="{key}" value="{each}"/>' for key, each in (parameters or {}).items()]
    return "".join([*lines, "</tlLogic>"])


def net(programs, apart_m, is_joined, has_crossing):
    """If `is_joined`, light a runs node b too. A crossing over the north street is a's link 6."""
    nodes = {"w": (-200, 0), "a": (0, 0), "n": (0, 200)}
    nodes |= {"b": (apart_m, 0), "e": (apart_m + 200, 0), "s": (apart_m, -200)}
    lines = [
        '<net version="1.20"><location netOffset="0,0" convBoundary="0,0,1,1" '
        'origBoundary="0,0,1,1" projParameter="!"/>'
    ]
    lines += [_edge(name, nodes) for name in EDGES] + [_CROSSING_EDGES] * has_crossing + [programs]
    for name, (x, y) in nodes.items():
        lanes = " ".join(f"{edge}_1" for edge in EDGES if edge[1] == name)
        lines.append(
            f'<junction id="{name}" type="{"traffic_light" if name in LINKS else "dead_end"}" '
            f'x="{x}" y="{y}" incLanes="{lanes}" intLanes="" shape="{x},{y}"/>'
        )
    for node, links in LINKS.items():
        light, first = ("a", 6 * (node == "b")) if is_joined else (node, 0)
        lines += [
            f'<connection from="{link[:2]}" to="{link[1:]}" fromLane="1" toLane="1" '
            f'tl="{light}" linkIndex="{index}" dir="s" state="o"/>'
            for index, link in enumerate(links, first)
        ]
    return "\n".join([*lines, *[_CROSSING_LINK] * has_crossing, "</net>"])


def _edge(name, nodes):
    (x0, y0), (x1, y1) = ends = nodes[name[0]], nodes[name[1]]
    length, lanes = math.dist(*ends), []
    for index, (right_m, key) in enumerate([(4.2, 'width="2" allow'), (1.6, "disallow")]):
        dx, dy = right_m * (y1 - y0) / length, right_m * (x0 - x1) / length
        lanes.append(
            f'<lane id="{name}_{index}" index="{index}" speed="13.89" length="{length}" '
            f'{key}="pedestrian" shape="{x0 + dx},{y0 + dy} {x1 + dx},{y1 + dy}"/>'
        )
    return f'<edge id="{name}" from="{name[0]}" to="{name[1]}" priority="1">{"".join(lanes)}</edge>'


_CROSSING_EDGES = """
<edge id=":a_c0" function="crossing" crossingEdges="na an">
<lane id=":a_c0_0" index="0" allow="pedestrian" speed="1" length="6.4" shape="-3.2,7 3.2,7"/></edge>
<edge id=":a_w0" function="walkingarea">
<lane id=":a_w0_0" index="0" allow="pedestrian" speed="1" length="2" shape="-5,7 -3.2,7"/></edge>"""
_CROSSING_LINK = """<connection from=":a_w0" to=":a_c0" fromLane="0" toLane="0"
tl="a" linkIndex="6" dir="s" state="M"/>"""


def write_scenario(
    folder,
    programs,
    added="",
    per_hour=None,
    apart_m=250,
    is_joined=False,
    has_crossing=False,
    **times,
):
    """`per_hour` is by route, which is named by its nodes."""
    flows = [
        f'<flow id="{route}" begin="0" end="3600" vehsPerHour="{rate}">'
        f'<route edges="{" ".join(map("".join, pairwise(route)))}"/></flow>'
        for route, rate in (per_hour or {"wabe": 60}).items()
    ]
    (folder / "avenue.net.xml").write_text(net(programs, apart_m, is_joined, has_crossing))
    (folder / "avenue.rou.xml").write_text(f"<routes>{''.join(flows)}</routes>")
    (folder / "avenue.add.xml").write_text(f"<additional>{added}</additional>")
    files = {"net-file": "net", "route-files": "rou", "additional-files": "add"}
    options = {key: f"avenue.{ending}.xml" for key, ending in files.items()} | times
    settings = "".join(f'<{key} value="{value}"/>' for key, value in options.items())
    (folder / "avenue.sumocfg").write_text(f"<configuration>{settings}</configuration>")
    return folder / "avenue.sumocfg"


def imported(*arguments, **options):
    """The level, and the report on its signals."""
    scenario = read_scenario(write_scenario(*arguments, **options))
    demand = read_demand(scenario)
    streets = build_streets(scenario, demand.usage)
    report = " ".join(add_signals(scenario, streets))
    add_demand(demand, streets)
    return parse_level(Imported.of("avenue", [], streets.document).text), report


def signal_of(simulation, start, end):
    """Of the movement between the roads that two edges became."""
    network = simulation.network
    roads = [{f"edge-{edge}", f"edge-{edge[::-1]}"} for edge in (start, end)]
    for signal, row in network.tables.turns[["signal", "movement"]].tolist():
        if network.movements[row].start in roads[0] and network.movements[row].end in roads[1]:
            return network.signals[signal]
    raise LookupError((start, end))


def watch(simulation, seconds, *signals):
    """For each signal, the first letter of what it shows in the middle of each second.

    A movement is named by its nodes.
    """
    names = [
        each if ":" in each else signal_of(simulation, each[:2], each[-2:]) for each in signals
    ]
    shown = []
    for _ in range(seconds):
        simulation.run(0.5)
        now = simulation.snapshot().signals
        shown.append([now[name][0] for name in names])
        simulation.run(0.5)
    return ["".join(letters) for letters in zip(*shown, strict=True)]
