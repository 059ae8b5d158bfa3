"""What a retiming found, and the words and table that tell it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.files import atomic_path
from sim3d.simulation.measures.losses import Losses
from sim3d.study.intervals import Estimate, estimate, paired
from sim3d.study.retiming.objective import Objective
from sim3d.study.retiming.signals import Signal

MOST_NAMED = 8


class Side(NamedTuple):
    """A level before or after, and how it ran on each seed of the proof."""

    text: str
    signals: list[Signal]
    losses: list[Losses]


class Change(NamedTuple):
    before: float
    after: float
    difference: Estimate  # seed by seed


@dataclass(frozen=True)
class Retiming:
    objective: Objective
    before: Side
    after: Side  # the search's best, whether or not it is taken
    was_within_limits: bool  # of cycles and waits

    @property
    def delay(self) -> Change:
        """The delay that was searched on: its `before`, `after` and `difference`."""
        found = self._change(self.objective.delay_s)
        assert found
        return found

    @property
    def changes(self) -> dict[str, Change]:
        """The same by title, with control delay and pedestrian wait."""
        found = {
            self.objective.title: self.delay,
            "Control delay": self._change(lambda losses: losses.vehicle_delay),
            "Pedestrian wait": self._change(lambda losses: losses.pedestrian_wait),
        }
        return {title: change for title, change in found.items() if change}

    @property
    def is_better(self) -> bool:
        """Whether the gain is clear."""
        return self.delay.difference.is_clear and self.delay.difference.mean < 0

    @property
    def is_retimed(self) -> bool:
        """Whether `text` has the new timing, as it is better or the old breaks a limit."""
        return self.is_better or not self.was_within_limits

    @property
    def text(self) -> str:
        """The level's TOML."""
        return self.after.text if self.is_retimed else self.before.text

    @property
    def notes(self) -> list[str]:
        signals = self.after.signals if self.is_retimed else []
        notes = []
        if free := [signal.name for signal in signals if signal.is_free]:
            names = listed(free, most=MOST_NAMED)
            notes.append(f"These still run free, and their splits are the most: {names}.")
        if waits_s := {s.name: s.longest_wait_s for s in signals if s.longest_wait_s}:
            worst = max(waits_s, key=waits_s.__getitem__)
            notes.append(
                f"The longest planned mean wait to cross is {waits_s[worst]:.0f} s, at {worst}."
            )
        return notes

    def finding(self) -> str:
        """The result, in a sentence or two."""
        before, after, (_, low, high) = self.delay
        title, seeds = self.objective.title, len(self.before.losses)
        if self.after.text == self.before.text:
            return "The search found nothing better than the old timing, which is kept."
        proof = (
            f"{before:.1f} to {after:.1f} s on {seeds} seeds that the search never saw "
            f"(a change of {low:+.1f} to {high:+.1f} s, with 95% confidence)"
        )
        if self.is_better:
            return f"{title} falls by {1 - after / before:.0%}, from {proof}."
        if self.is_retimed:
            cause = "The old timing breaks the limits on cycles or waits, so it is replaced"
            return f"{cause}, though with no clear gain. {title} goes from {proof}."
        return f"There is no clear gain, so the old timing is kept. {title} would go from {proof}."

    def write(self, path: str | Path, *, force: bool = False) -> None:
        """Save the level. A different file of that name is replaced only with `force`."""
        path, data = Path(path), self.text.encode()
        if path.exists() and not force and path.read_bytes() != data:
            raise ValueError(f"{path}: exists already; add --force to replace it")
        with atomic_path(path) as scratch:
            scratch.write_bytes(data)

    def _change(self, figure: Callable[[Losses], float | None]) -> Change | None:
        old, new = (list(map(figure, side.losses)) for side in (self.before, self.after))
        before, after, difference = estimate(old), estimate(new), paired(new, old)
        return (
            Change(before.mean, after.mean, difference) if before and after and difference else None
        )
