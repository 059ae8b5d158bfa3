"""What was counted did get through, so lanes are added until the signal can serve it."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.importers.compass import trial_network
from sim3d.importers.counts.greens import BEARABLE_LOAD, Greens, arrows_that_meet, time_signal
from sim3d.importers.counts.lanes import Approach, LaneGroup, lay_lanes, widths
from sim3d.importers.counts.site import Site
from sim3d.importers.counts.writing import level_body
from sim3d.network import Network

MAX_WIDENED_LANES = 12  # both ways together
MAX_ADDED_LANES = 12
# Of the flows, to lay lanes out for. The later ones are for arms too unlike for a bus to turn.
MULTIPLES = (1, 1.4, 2, 0.6, 0.1)
SETBACKS_M = (5, 10)  # of the kerbs, so that facing turns may pass in front of each other

Lanes = Callable[[Counter[LaneGroup]], dict[str, Approach]]  # with some added


class Design(NamedTuple):
    approaches: dict[str, Approach]
    widen_m: float
    network: Network
    greens: Greens  # for a cycle of its own choosing


def fit_design(site: Site, asked: dict[str, int]) -> Design:
    """`asked` fixes the number of lanes that go straight on."""
    lanes, design = _first_that_builds(site, asked)
    tried, added = [design], Counter[LaneGroup]()
    while design.greens.load > BEARABLE_LOAD and added.total() < MAX_ADDED_LANES:
        if not (wider := _with_a_lane_more(site, lanes, added, design)):
            break
        added, design = wider
        tried.append(design)
    return min(tried, key=lambda each: each.greens.load)


def _first_that_builds(site: Site, asked: dict[str, int]) -> tuple[Lanes, Design]:
    refusals = []
    for multiple in MULTIPLES:
        lanes = partial(lay_lanes, site.flows, site.drive, asked, multiple)
        try:
            return lanes, _design(site, lanes(Counter()))
        except LevelError as error:
            refusals.append(str(error))
    raise ValueError(refusals[0])


def _with_a_lane_more(
    site: Site, lanes: Lanes, added: Counter[LaneGroup], design: Design
) -> tuple[Counter[LaneGroup], Design] | None:
    """For the busiest group that has room for it."""
    most = max(MAX_WIDENED_LANES, *widths(design.approaches))
    for group in design.greens.bottlenecks:
        approaches = lanes(more := added + Counter([group]))
        if approaches != design.approaches and max(widths(approaches)) <= most:
            with suppress(LevelError):  # a bus cannot turn there
                return more, _design(site, approaches)
    return None


def _design(site: Site, approaches: dict[str, Approach]) -> Design:
    def built(widen_m: float) -> Design:
        body = level_body(site, approaches, widen_m, None)
        network = trial_network(body, "its movements make no junction")
        return Design(approaches, widen_m, network, time_signal(network, site, approaches, None))

    tried = [built(0)]
    for widen_m in SETBACKS_M:
        if tried[-1].greens.load > BEARABLE_LOAD and arrows_that_meet(
            tried[-1].network, approaches
        ):
            tried.append(built(widen_m))
    return min(tried, key=lambda each: each.greens.load)
