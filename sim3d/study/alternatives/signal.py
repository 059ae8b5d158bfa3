"""A new signal, with arrows where the flows call for them, and Webster's timing."""

from sim3d.errors import listed
from sim3d.network.tables.rows import Side
from sim3d.simulation import Simulation
from sim3d.study.alternatives.site import Attempt, Made, Site, document_of
from sim3d.study.retiming.signals import signals_of
from sim3d.study.retiming.starts import CycleRange, own_cycle_s
from sim3d.study.retiming.webster import Loads, webster_timing
from sim3d.study.retiming.writing import retimed

# The usual rules of thumb for an arrow: so many turners an hour, or that times the oncoming flow.
ARROW_FLOW, ARROW_CROSS_PRODUCT = 240, 50_000


def as_signal(site: Site) -> Made:
    arrows = _needing_arrows(site)
    turns = f"arrows for {listed(arrows)}" if arrows else "no arrows"
    untimed, notes = site.first_that_fits("signal", [Attempt({"protected": arrows or None}, [])])
    simulation = Simulation(untimed)
    name, network = simulation.network.joined[site.name], simulation.network
    signal = next(each for each in signals_of(simulation) if each.name == name)
    ratios = Loads(network.tables, site.demand(network)).of_phases(signal)
    cycle_s = own_cycle_s(signal, ratios, CycleRange().of(signal))
    timing = webster_timing(signal, ratios, cycle_s)
    splits = listed(map(str, timing.splits_s))
    note = (
        f"pretimed and uncoordinated, with {turns}. Webster's method gives a cycle of {cycle_s} s, "
        f"with splits of {splits} s."
    )
    return site.built(retimed(document_of(untimed), [signal], {0: timing})), [note, *notes]


def _needing_arrows(site: Site) -> list[str]:
    """The roads whose turners across traffic are many, and have a lane of their own."""
    tables, demand = site.network.tables, site.demand(site.network)
    loads, roads = Loads(tables, demand), []
    for movement in site.movements:
        road, flow = site.network.movements[movement].start, demand[movement]
        oncoming = demand[loads.opposing(movement)].sum()
        is_busy = oncoming and (flow >= ARROW_FLOW or flow * oncoming >= ARROW_CROSS_PRODUCT)
        is_across = tables.movements["side"][movement] == Side.ACROSS
        is_own = road in site.level.roads_by_place()[site.name]
        if is_across and is_busy and is_own and _has_own_lane(site, movement):
            roads.append(road)
    return list(dict.fromkeys(roads))


def _has_own_lane(site: Site, movement: int) -> bool:
    turns, movements = site.network.tables.turns, site.network.tables.movements
    lanes = set(turns["from_lane"][turns["movement"] == movement].tolist())
    is_other = movements["side"][turns["movement"]] < Side.ACROSS
    return bool(lanes - set(turns["from_lane"][is_other].tolist()))
