"""Says where along its street each road lies, by the junctions at either end."""

from collections import defaultdict

from sim3d.simulation.measures.titles import junction_titles
from sim3d.study.report.labels import cross_street
from sim3d.study.results import Design
from sim3d.study.sheets.naming import BOUNDS, bound_towards


def of_roads(design: Design) -> dict[str, str]:
    """For all roads but driveways."""
    level, network = design.level, design.network
    titles = junction_titles(level, network)
    onward, driveways = _through_plain_nodes(design)

    def beyond(road: str, end: str) -> tuple[str, int]:
        """The next junction or gate that way, and how many roads lie before it."""
        passed = 0
        while (road, end) in onward and passed < len(onward):
            road, passed = onward[road, end], passed + 1
            spec = level.roads[road]
            end = spec.end if spec.start == end else spec.start
        return end, passed

    def between(start: str, end: str, street: str) -> str:
        first, last = (
            cross_street(titles[network.joined[each]], [street]) if each in network.joined else each
            for each in (start, end)
        )
        if start in level.gates and end not in level.gates:
            return between(end, start, street)
        if end in level.gates and start not in level.gates:
            (x, y), (to_x, to_y) = level.junctions[start].at, level.gates[end].at
            side = BOUNDS[bound_towards(to_x - x, to_y - y)].removesuffix("bound").lower()
            return f"{side} of {first}"
        return f"from {first} to {last}"

    found = {}
    for key, road in ((key, road) for key, road in level.roads.items() if key not in driveways):
        (start, before), (end, after) = beyond(key, road.start), beyond(key, road.end)
        part = f", part {before + 1} of {before + after + 1}" * bool(before + after)
        found[key] = between(start, end, road.name) + part
    return found


def _through_plain_nodes(design: Design) -> tuple[dict[tuple[str, str], str], set[str]]:
    """By a road and a node, the road that it runs on into there; and the driveways."""
    ways_on = defaultdict[str, list[tuple[bool, str, str]]](list)
    for junction, start, end, turn in design.network.movements:
        if junction not in design.outcomes[0].junctions and start != end:
            ways_on[junction].append((turn == "straight", start, end))
    onward, driveways = dict[tuple[str, str], str](), set[str]()
    for junction, own in ways_on.items():
        _, start, end = max(own)
        onward |= {(start, junction): end, (end, junction): start}
        driveways |= {road for _, *roads in own for road in roads} - {start, end}
    return onward, driveways
