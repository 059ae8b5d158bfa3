"""Each signal's timing before and after, as rows of text."""

from collections.abc import Iterator

from sim3d.study.retiming.signals import ARROWS, Signal, SignalPhase

Rows = list[tuple[str, ...]]


def timing_tables(before: list[Signal], after: list[Signal]) -> Iterator[Rows]:
    """One for each signal: its cycle, its offset and the split of each phase, in seconds."""
    for old, new in zip(before, after, strict=True):
        title = f"{old.name} ({old.spec.name})" if old.spec.name else old.name
        phases = (_heading(old, phase) for phase in old.phases)
        yield [(title, "Cycle", "Offset", *phases), _row("  before", old), _row("  after", new)]


def _heading(signal: Signal, phase: SignalPhase) -> str:
    if signal.spec.phases:
        return f"Ph {phase.number}"
    return min(phase.roads) + " arrow" * (phase.tie == ARROWS) if phase.roads else "WALK"


def _row(title: str, signal: Signal) -> tuple[str, ...]:
    clock = map(_figure, (signal.cycle_s, signal.spec.offset_s))
    splits = (_figure(phase.split_s) for phase in signal.phases)
    return title, *(("free", "-") if signal.is_free else clock), *splits


def _figure(seconds: float) -> str:
    return f"{round(seconds, 1):g}"
