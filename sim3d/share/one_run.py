"""The page of one simulation or recording."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from sim3d.errors import ShareError
from sim3d.recording import Recording
from sim3d.share.blobs import Blobs
from sim3d.share.clip import Clip
from sim3d.share.limits import Allowance, Limits, TooMuchSceneryError
from sim3d.share.page import page
from sim3d.share.pane import Pane, Progress
from sim3d.share.running import lead_in_start, recorded
from sim3d.simulation import Simulation
from sim3d.view.options import check_role_models

USUAL_LENGTH_S = 120.0
RUNNING_SHARE = 0.3  # of the work
LIMITS = Limits()


def clip_of(
    subject: Simulation | Recording, at: float | None, seconds: float | None, around: str | None
) -> Clip:
    if isinstance(subject, Recording):
        layout, step, last = subject.layout, subject.step, subject.end
        if at is not None and not subject.start <= at <= last:
            raise ShareError(f"the recording runs from {subject.start:g} to {last:g} s, not {at:g}")
        start = subject.snapshot(at).time
        usual_s = last - start
    else:
        layout, step, last = subject.network.layout, subject.tick, float("inf")
        start, usual_s = subject.time if at is None else at, USUAL_LENGTH_S
        if not start >= subject.time:
            raise ShareError(f"--at {start:g} is past: the simulation is at {subject.time:g} s")
        start = round(subject.ticks_in(start) * step, 9)
    seconds = usual_s if seconds is None else seconds
    if not step / 2 < seconds < float("inf"):
        raise ShareError(f"a page needs at least {step:g} s of a run, not {seconds:g}")
    end = round(start + round(seconds / step) * step, 9)
    if end > last:
        raise ShareError(f"the recording ends at {last:g} s; --seconds {usual_s:g} would fit")
    return Clip.of(layout, start, end, around)


def page_of(
    subject: Simulation | Recording, clip: Clip, models: Mapping[str, Path], progress: Progress
) -> str:
    check_role_models(subject.looks)
    blobs, allowance = Blobs(), Allowance(LIMITS, clip.seconds)
    layout = subject.layout if isinstance(subject, Recording) else subject.network.layout
    try:
        pane = Pane(layout, subject.looks, models, clip.area, blobs, LIMITS.scenery_mb)
    except TooMuchSceneryError as error:
        raise _too_wide(subject, clip, error.fitting_radius_m) from None
    with ExitStack() as opened:
        if isinstance(subject, Recording):
            recording, done = subject, 0.0
            while not allowance.is_done:
                allowance.spend(clip.agents_in(subject.snapshot(clip.start + allowance.counted_s)))
        else:
            subject.run(max(lead_in_start(subject, clip.start) - subject.time, 0))
            done = RUNNING_SHARE
            recording = opened.enter_context(
                recorded(subject, clip, allowance, lambda time: progress(done * time / clip.end))
            )
        name = recording.name
        contents = pane.contents(
            name, recording, clip, lambda share: progress(done + share * (1 - done))
        )
    return page(name, clip, [contents], blobs)


def _too_wide(subject: Simulation | Recording, clip: Clip, radius_m: float) -> ShareError:
    """Names a length too, if the narrower page would still be refused for that."""
    if isinstance(subject, Simulation):
        subject.run(max(clip.start - subject.time, 0))
    now = subject.snapshot(clip.start) if isinstance(subject, Recording) else subject.snapshot()
    fitting_s = LIMITS.foretold_s(clip.within(radius_m).agents_in(now))
    shorter = f" --seconds {fitting_s}" * (fitting_s < clip.seconds)
    return ShareError(
        f"this level is too large to share: its scenery is over {LIMITS.scenery_mb:g} MB. "
        f"--within {radius_m}{shorter} would fit; --around JUNCTION chooses where"
    )
