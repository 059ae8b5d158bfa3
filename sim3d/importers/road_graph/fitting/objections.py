"""What the compiler would build, but an imported level is better without."""

from sim3d.importers.road_graph.fitting.drafting import Draft
from sim3d.importers.road_graph.graph.parts import Node
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.problems import Fault, Problem

CROWDING = "crowding"
LONGEST_CYCLE_S = 170.0


def swallowed(draft: Draft, diagnosis: Diagnosis) -> list[Problem]:
    """Roads that the compiler would drop, and with them the sense of the turns that name them."""
    left = {leg.road for leg in diagnosis.legs}
    return [
        Problem(Fault.GROUP, (road["from"], road["to"]), (), "swallowed")
        for name, road in draft.document["roads"].items()
        if name not in left
    ]


def sluggish(diagnosis: Diagnosis) -> list[Problem]:
    """Groups of junctions that the compiler allows, but that would hold traffic up."""
    return [
        Problem(Fault.GROUP, tuple(junction.specs), (), "slow")
        for junction in diagnosis.junctions
        if len(junction.specs) > 1 and diagnosis.cycles_s.get(junction, 0) > LONGEST_CYCLE_S
    ]


def looped(diagnosis: Diagnosis) -> list[Problem]:
    """Groups with a loop of roads inside, round which two drivers could meet twice."""
    return [
        Problem(Fault.GROUP, tuple(junction.specs), (), "looped")
        for junction in diagnosis.junctions
        if len(junction.ends) - len(junction.legs) >= 2 * len(junction.nodes)
    ]


def crowding(draft: Draft, diagnosis: Diagnosis) -> list[Problem]:
    """Crossings and other plain nodes that would act as one with a junction, and so change it."""
    return [
        Problem(Fault.CROSSWALKS, (name,), (), CROWDING)
        for junction in diagnosis.junctions
        for name in junction.specs
        if len(junction.specs) > 1 and _is_optional(draft.nodes[name])
    ]


def _is_optional(node: Node) -> bool:
    return node.is_optional and len(node.ends) == 2
