"""Which way a road runs, and who may go against that."""

from sim3d.importers.osm.source.access import MODES, Access, access_of
from sim3d.importers.osm.source.halves import DIRECTIONS
from sim3d.importers.osm.source.tags import Reading, number
from sim3d.importers.road_graph.street import BUSES
from sim3d.network.vehicle_kinds import BICYCLE, BUS

_ONE_WAY = {"yes": 1, "true": 1, "1": 1, "reversible": 1, "-1": -1, "reverse": -1}
_OWN_LANES = {BUS: ("busway", "bus", "psv"), BICYCLE: ("cycleway", "bicycle")}


def flow_of(reading: Reading, is_implied: bool) -> int:
    """1 or -1 on a one-way road, and otherwise 0. A reversible one runs as it is drawn."""
    value = reading.take("oneway") or ("yes" if is_implied else "no")
    if value in ("reversible", "alternating"):
        reading.doubt("oneway")
    return _ONE_WAY.get(value, 0)


def access_towards(
    reading: Reading, sign: int, usual: int, flow: int, is_on_bus_route: bool
) -> Access:
    """Along the way's nodes if `sign` is 1, and against them if it is -1."""
    kinds, for_access = access_of(reading, usual, DIRECTIONS[sign < 0])
    if is_on_bus_route and reading.take("bus", "psv") != "no":
        kinds, for_access = kinds | BUSES, for_access & ~BUSES
    kinds &= sum((_own_flow(reading, kind, flow) != -sign) << kind for kind in range(len(MODES)))
    return Access(kinds, for_access & kinds)


def _own_flow(reading: Reading, kind: int, flow: int) -> int:
    keys = (key for mode in MODES[kind] for key in (f"oneway:{mode}", f"{mode}:oneway"))
    if value := reading.take(*keys):
        return _ONE_WAY.get(value, 0)
    return 0 if kind in _OWN_LANES and _has_contraflow(reading, flow, *_OWN_LANES[kind]) else flow


def _has_contraflow(reading: Reading, flow: int, lane_key: str, *modes: str) -> bool:
    against = DIRECTIONS[flow > 0]
    sides = [f"{lane_key}{side}" for side in ("", ":left", ":right", ":both")]
    signs = [
        *(reading.take(key).startswith("opposite") for key in (*sides, *modes)),
        *(reading.take(f"{key}:oneway") in (str(-flow), "no") for key in sides),
        *(reading.take(f"{mode}:{against}") in ("yes", "designated") for mode in modes),
        *(number(reading.take(f"lanes:{mode}:{against}")) for mode in modes),
    ]
    return any(signs)
