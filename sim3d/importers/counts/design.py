"""What was counted did get through, so lanes are added until the signal can serve it."""

from collections import Counter

from sim3d.errors import LevelError
from sim3d.importers.compass import trial_network
from sim3d.importers.counts.greens import Greens, time_signal
from sim3d.importers.counts.lanes import Approach, LaneGroup, design, widths
from sim3d.importers.counts.site import Site
from sim3d.importers.counts.writing import level_body
from sim3d.network import Network

BEARABLE_LOAD = 0.85  # of capacity
MAX_WIDENED_LANES = 12  # both ways together
MAX_WIDENINGS = 12
# Of the flows, to lay lanes out for: others are for arms too unlike for a bus to turn.
MULTIPLES = (1, 1.4, 2, 0.6, 0.1)

Trial = tuple[dict[str, Approach], Network]


def fit_lanes(site: Site, asked: dict[str, int]) -> Trial:
    """`asked` fixes the number of lanes that go straight on."""
    multiple, trial = _first_that_builds(site, asked)
    added: Counter[LaneGroup] = Counter()
    greens = time_signal(trial[1], site, trial[0], None)
    best_load, best = greens.load, trial
    for _ in range(MAX_WIDENINGS):
        if greens.load <= BEARABLE_LOAD:
            break
        if not (wider := _widened(site, asked, multiple, added, trial[0], greens)):
            break
        added, trial = wider
        greens = time_signal(trial[1], site, trial[0], None)
        if greens.load < best_load:
            best_load, best = greens.load, trial
    return best


def _first_that_builds(site: Site, asked: dict[str, int]) -> tuple[float, Trial]:
    refusals = []
    for multiple in MULTIPLES:
        try:
            return multiple, _tried(
                site, design(site.flows, site.drive, asked, multiple, Counter())
            )
        except LevelError as error:
            refusals.append(str(error))
    raise ValueError(refusals[0])


def _widened(
    site: Site,
    asked: dict[str, int],
    multiple: float,
    added: Counter[LaneGroup],
    approaches: dict[str, Approach],
    greens: Greens,
) -> tuple[Counter[LaneGroup], Trial] | None:
    """With one more lane for the busiest group that has room for it."""
    most = max(MAX_WIDENED_LANES, *widths(approaches))
    for group in greens.bottlenecks:
        more = added + Counter([group])
        wider = design(site.flows, site.drive, asked, multiple, more)
        if wider != approaches and max(widths(wider)) <= most:
            try:
                return more, _tried(site, wider)
            except LevelError:  # a bus cannot turn there
                continue
    return None


def _tried(site: Site, approaches: dict[str, Approach]) -> Trial:
    body = level_body(site, approaches, None)
    return approaches, trial_network(body, "its movements make no junction")
