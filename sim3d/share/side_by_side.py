"""The page within a study's report: its designs under one camera and one clock."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim3d.share.blobs import Blobs
from sim3d.share.clip import Clip
from sim3d.share.limits import Allowance, Limits, TooMuchSceneryError
from sim3d.share.page import page, security_policy
from sim3d.share.pane import Pane
from sim3d.share.running import lead_in_start, recorded
from sim3d.simulation import Simulation
from sim3d.view.options import check_role_models

# A report is for sending too, so each design gets less than a page of its own would.
LIMITS = Limits(scenery_mb=2.5, agent_seconds=60_000)


class Run(NamedTuple):
    name: str
    simulation: Simulation
    after_tick: Callable[[float], object]  # which may control it


class Replay(NamedTuple):
    html: str
    policy: str  # which the page round it must have too, as a frame inherits its parent's
    clip: Clip


def side_by_side(runs: Sequence[Run], start: float, seconds: float) -> Replay:
    """It is narrowed and shortened until it fits."""
    layouts = [run.simulation.network.layout for run in runs]
    kinds = [{(each.name, each.control) for each in layout.junctions} for layout in layouts]
    redesigned = sorted(name for name, _ in kinds[0] - set.intersection(*kinds))
    clip = Clip.of(layouts[0], start, start + seconds, next(iter(redesigned), None))
    clip, blobs, panes = _fitted(runs, clip)
    for _, simulation, after_tick in runs:
        for _ in range(simulation.ticks_in(lead_in_start(simulation, start))):
            simulation.step()
            after_tick(simulation.time)
    agents = max(clip.agents_in(run.simulation.snapshot()) for run in runs)
    clip = clip._replace(end=start + min(seconds, max(LIMITS.foretold_s(agents), 1)))

    contents = []
    for pane, (name, simulation, after_tick) in zip(panes, runs, strict=True):
        allowance = Allowance(Limits(), clip.seconds)
        with recorded(simulation, clip, allowance, after_tick) as recording:
            contents.append(pane.contents(name, recording, clip))
    html = page(runs[0].name, clip, contents, blobs, is_embedded=True)
    return Replay(html, security_policy(), clip)


def _fitted(runs: Sequence[Run], clip: Clip) -> tuple[Clip, Blobs, list[Pane]]:
    blobs, panes = Blobs(), []
    most_mb = LIMITS.scenery_mb if clip.area.is_whole else Limits().scenery_mb
    try:
        for _, simulation, _ in runs:
            check_role_models(looks := simulation.looks)
            panes.append(Pane(simulation.network.layout, looks, {}, clip.area, blobs, most_mb))
    except TooMuchSceneryError as error:
        if not clip.area.is_whole:
            raise
        return _fitted(runs, clip.within(error.fitting_radius_m))
    return clip, blobs, panes
