"""The passes that make a tidy graph of a map, in their order."""

from sim3d.importers.osm.describing import MapSource
from sim3d.importers.road_graph.fitting.slip_lanes import add_slip_lanes, widen_corners
from sim3d.importers.road_graph.fitting.spacing import (
    contract_crowded,
    part_controls,
    thin_out_groups,
)
from sim3d.importers.road_graph.fitting.turn_lanes import add_pockets
from sim3d.importers.road_graph.passes import Steps, join_until_stable, repeat, take_steps
from sim3d.importers.road_graph.tidying import ends
from sim3d.importers.road_graph.tidying.access import bar_through_traffic
from sim3d.importers.road_graph.tidying.crossings import (
    add_crossings,
    add_islands,
    lead_sidewalks_to_crossings,
)
from sim3d.importers.road_graph.tidying.landmarks import add_changes, add_corners
from sim3d.importers.road_graph.tidying.roundabouts import collapse_roundabouts
from sim3d.importers.road_graph.tidying.stop_signs import add_stop_signs


def simplify(source: MapSource) -> None:
    graph, marks = source.graph, source.marks
    steps: Steps = {
        "opening clipped forks": lambda: ends.open_clipped_forks(graph),
        "collapsing roundabouts": lambda: collapse_roundabouts(graph, marks),
        "joining": lambda: join_until_stable(graph),
        # Standing the nodes where their roads point may have brought some together.
        "joining again": lambda: join_until_stable(graph),
        "contracting crowded roads": lambda: repeat(graph, contract_crowded),
        "dropping strays": lambda: ends.drop_strays(graph),
        "adding sidewalks": lambda: lead_sidewalks_to_crossings(graph, marks),
        "barring through traffic": lambda: bar_through_traffic(graph),
        "adding corners": lambda: add_corners(graph),
        "choosing gates": source.mend,
        "thinning out groups": lambda: repeat(graph, thin_out_groups),
        "adding crossings": lambda: add_crossings(graph, marks),
        "adding stop signs": lambda: add_stop_signs(graph, marks),
        "adding slip lanes": lambda: add_slip_lanes(graph, marks),
        "adding changes": lambda: add_changes(graph),
        "adding islands": lambda: add_islands(graph, marks),
        "adding pockets": lambda: add_pockets(graph),
        "widening corners": lambda: widen_corners(graph),
        "parting controls": lambda: part_controls(graph, marks),
    }
    take_steps(graph, steps)
