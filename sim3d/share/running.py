"""Records just what a page needs of a simulation, into a folder that does not last."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from sim3d.recording import Recording, record
from sim3d.share.clip import Clip
from sim3d.share.limits import Allowance
from sim3d.share.tape import SAMPLE_S
from sim3d.simulation import Simulation

LEAD_IN_S = 60  # recorded before the clip, so that most agents' first states have their reasons


def lead_in_start(simulation: Simulation, start: float) -> float:
    """Whole seconds before the clip, so that recorded ticks fall on its samples."""
    return start - min(LEAD_IN_S, int(round(start - simulation.time, 6)))


@contextmanager
def recorded(
    simulation: Simulation,
    clip: Clip,
    allowance: Allowance,
    after_tick: Callable[[float], object],
) -> Iterator[Recording]:
    """From where the simulation stands to the clip's end."""

    def count(time: float) -> None:
        if time >= clip.start + allowance.counted_s and not allowance.is_done:
            allowance.spend(clip.agents_in(simulation.snapshot()))
        after_tick(time)

    # Ticks between the samples are left out only where that loses neither end of the clip.
    every = max(1, round(SAMPLE_S / simulation.tick))
    spans = clip.start - simulation.time, clip.seconds
    if any(simulation.ticks_in(max(span, 0)) % every for span in spans):
        every = 1
    with TemporaryDirectory(prefix="sim3d-") as folder:
        record(simulation, clip.end - simulation.time, folder, every=every, progress=count)
        with Recording(folder) as recording:
            yield recording
