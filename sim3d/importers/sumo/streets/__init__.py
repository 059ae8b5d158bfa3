"""Makes the junctions, gates and roads of a SUMO network."""

from collections.abc import Container

from sim3d.importers.countries import country_at, style_settings
from sim3d.importers.road_graph.fitting.spacing import (
    contract_crowded,
    thin_out_groups,
)
from sim3d.importers.road_graph.graph.marks import Mark
from sim3d.importers.road_graph.passes import (
    Steps,
    fit_to_compiler,
    join_until_stable,
    repeat,
    take_steps,
)
from sim3d.importers.road_graph.tidying.ends import drop_strays
from sim3d.importers.road_graph.tidying.landmarks import add_changes, add_corners
from sim3d.importers.road_graph.tidying.roundabouts import collapse_roundabouts
from sim3d.importers.sumo.scenario import Scenario
from sim3d.importers.sumo.streets.crossings import (
    add_mid_block_nodes,
    crossings_of,
    lead_sidewalks_to,
    signalled_nodes,
)
from sim3d.importers.sumo.streets.describing import NetSource
from sim3d.importers.sumo.streets.edges import Trips, Usage
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.footpaths import footpaths_of
from sim3d.importers.sumo.streets.lanes import fit_lanes, widen_medians
from sim3d.importers.sumo.streets.parting import keep_storage, part_controls
from sim3d.importers.sumo.streets.report import report_lines
from sim3d.importers.sumo.streets.tracing import Traced, trace

# SUMO's drivers leave a queue at a give-way line this far apart, when nothing is coming.
FOLLOW_UPS_S = {"sign_kerb": 2.2, "sign_straight": 2.0, "sign_across": 2.1, "roundabout": 2.2}


def build_streets(
    scenario: Scenario, trips: Trips, has_people: bool = False, stops: Container[str] = ()
) -> FittedStreets:
    """`stops` are the edges at which buses call."""
    net, traced = scenario.net, trace(scenario, Usage.of(trips, stops))
    graph, lights = traced.graph, _lights(traced, scenario)
    source = NetSource(traced, net, trips, has_people)
    steps: Steps = {
        "collapsing roundabouts": lambda: collapse_roundabouts(graph, lights),
        "joining what touches": lambda: join_until_stable(graph, least_block_m=0.0),
        "parting controls": lambda: part_controls(traced, net),
        "joining": lambda: join_until_stable(graph),
        "contracting crowded roads": lambda: repeat(graph, contract_crowded),
        "dropping strays": lambda: drop_strays(graph),
        "adding sidewalks": lambda: lead_sidewalks_to(traced, crossings_of(net)),
        "adding corners": lambda: add_corners(graph),
        "choosing gates": source.mend,
        "thinning out groups": lambda: repeat(graph, thin_out_groups),
        "adding crossings": lambda: add_mid_block_nodes(traced, net),
        "adding changes": lambda: add_changes(graph),
        "fitting lanes": lambda: fit_lanes(traced),
        "finding U-turns": source.mend,
        "widening medians": lambda: widen_medians(graph, source.turning_round),
        "keeping storage": lambda: keep_storage(traced),
        "parting controls again": lambda: part_controls(traced, net),
    }
    take_steps(graph, steps)
    fitted = fit_to_compiler(graph, source)
    streets = FittedStreets(net, source, fitted)
    streets.document["drivers"] = {"follow_up_s": FOLLOW_UPS_S}
    if origin := traced.plane.origin:
        streets.document["origin"] = origin
        streets.document["settings"] |= style_settings(country_at(*origin))
    if has_people and (footpaths := footpaths_of(net, traced, fitted)):
        streets.document["footpaths"] = footpaths
        streets.document["settings"]["fit_footways"] = True
    streets.notes += report_lines(net, traced, streets, trips)
    return streets


def _lights(traced: Traced, scenario: Scenario) -> list[Mark]:
    nodes = [node for node in signalled_nodes(scenario.net) if node in traced.samples_of]
    samples = [traced.samples_of[node][0] for node in nodes]
    return [Mark("signal", traced.graph.samples[at, :2], at, None, True) for at in samples]
