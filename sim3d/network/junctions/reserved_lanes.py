"""The links of cycle lanes and bus lanes. Every turn may be made from one, and into one."""

from collections.abc import Iterator

from sim3d.network.junctions.links import Exit, Link
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.roads.cross_section import Band
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import BICYCLE, BUS, SUV, TRUCK


def with_reserved(node: Node, entry: Leg, exits: list[Exit], general: list[Link]) -> list[Link]:
    """A kind that has a lane of its own beyond the junction turns into that one alone."""
    if all(
        lane.is_general for leg in (entry, *(way.leg.far for way in exits)) for lane in leg.lanes
    ):
        return general
    found: dict[tuple[int, Exit, int], int] = {}
    for way in exits:
        if way.leg is not entry or isinstance(node, Ring):
            for kind in (BICYCLE, BUS, TRUCK, SUV):
                for ends in _lanes_for(kind, entry, way, general):
                    key = ends[0], way, ends[1]
                    found[key] = found.get(key, 0) | 1 << kind
    reserved = [
        Link(node, entry, lane, way.leg, target, way.side, False, kinds, False)
        for (lane, way, target), kinds in found.items()
    ]
    return [*(_without_kinds_of(reserved, link) for link in general), *reserved]


def _lanes_for(kind: int, entry: Leg, way: Exit, general: list[Link]) -> Iterator[tuple[int, int]]:
    targets = _open_to(kind, way.leg.far.lanes)
    if not targets:
        return
    target = min(targets, key=lambda lane: way.leg.far.lanes[lane].kinds.bit_count())
    own = _open_to(kind, entry.lanes)
    sources = [lane for lane in own if not entry.lanes[lane].is_general]
    if not sources and not way.leg.far.lanes[target].is_general:
        serving = [link.entry_lane for link in general if link.exit is way.leg]
        nearest = own[-1:] if way.side >= Side.ACROSS else own[:1]
        sources = sorted(lane for lane in serving if entry.lanes[lane].kinds >> kind & 1)[:1]
        sources = sources or nearest
    yield from ((source, target) for source in sources)


def _open_to(kind: int, lanes: tuple[Band, ...]) -> list[int]:
    return [at for at, lane in enumerate(lanes) if lane.kinds >> kind & 1 and not lane.pocket_m]


def _without_kinds_of(reserved: list[Link], link: Link) -> Link:
    for other in reserved:
        if (other.entry_lane, other.exit) == (link.entry_lane, link.exit):
            link = link._replace(kinds=link.kinds & ~other.kinds)
    return link
