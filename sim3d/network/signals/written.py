"""Times that a sheet gives for a phase. They run as written, with a note where they are short."""

from dataclasses import replace

from sim3d.errors import LevelError
from sim3d.network.signals.phases import Phase
from sim3d.network.signals.timing import MIN_GREEN_S, MIN_WALK_S, Timing

ROUNDING_TICKS = 2.5  # what times that fit as written may lack, once they are whole ticks
NOTED_FROM_S = 0.25  # sheets round their times


def as_written(phase: Phase, usual: Timing, tick_s: float, place: str) -> Timing:
    """`usual` is by the formulas, which fill in whatever the sheet leaves out."""

    def ticks(written_s: float | None, usual_s: float) -> float:
        return usual_s if written_s is None else max(round(written_s / tick_s), 1) * tick_s

    sheet = phase.sheet
    timing = replace(
        usual,
        yellow_s=ticks(sheet.yellow_s, usual.yellow_s),
        all_red_s=ticks(sheet.red_clearance_s, usual.all_red_s),
        extra_red_s=usual.extra_red_s * (sheet.red_clearance_s is None and not sheet.split_s),
    )
    if sheet.split_s:
        go_s = ticks(sheet.split_s, 0) - timing.yellow_s - timing.all_red_s
        if go_s < 1.5 * tick_s:
            change = "steps" if sheet.steps else "yellow and red clearance"
            raise LevelError(f"{place}.split_s: its {change} leave it no green")
        timing = replace(timing, go_s=go_s, is_elastic=False)
    elif sheet.max_green_s and not sheet.green_s:
        timing = replace(timing, go_s=ticks(sheet.max_green_s, 0), is_elastic=False)
    elif sheet.min_green_s and not sheet.green_s:
        timing = replace(timing, go_s=max(timing.go_s, ticks(sheet.min_green_s, 0)))
    if (sheet.min_green_s or 0) > timing.go_s + 2 * ROUNDING_TICKS * tick_s:
        raise LevelError(f"{place}.min_green_s: is more than its green of {timing.go_s:.1f} s")
    if 0 < (lacking_s := timing.people_s - timing.go_s) < ROUNDING_TICKS * tick_s:
        timing = replace(timing, flashing_s=timing.flashing_s - lacking_s, people_s=timing.go_s)
    if not (phase.turns or sheet.steps):
        return _with_no_yellow(timing, tick_s, is_dummy=not phase.crosswalks)
    least_s = ticks(sheet.min_green_s, MIN_GREEN_S)
    if sheet.split_s or sheet.max_green_s:
        least_s = max(least_s, timing.people_s * timing.fits_people)
        return replace(timing, least_go_s=min(least_s, timing.go_s))
    return replace(timing, least_go_s=max(least_s, timing.least_go_s))


def _with_no_yellow(timing: Timing, tick_s: float, is_dummy: bool) -> Timing:
    """Where no vehicle goes, the yellow is red too, and the flashing may run on into it."""
    go_s = max(timing.go_s, timing.people_s * (timing.people_s < timing.total_s), 2 * tick_s)
    return replace(
        timing,
        go_s=go_s,
        least_go_s=go_s,
        flashing_s=tick_s if is_dummy else timing.flashing_s,
        yellow_s=0.0,
        all_red_s=max(timing.total_s - go_s, tick_s),
    )


def shortfalls(phase: Phase, usual: Timing, timing: Timing, crossing_s: float) -> dict[str, float]:
    """The seconds that each interval lacks. `crossing_s` is the walk over its longest crosswalk."""
    sheet, clearance_s = phase.sheet, timing.yellow_s + timing.all_red_s
    checks = (
        ("yellow", sheet.yellow_s if phase.turns else None, usual.yellow_s),
        ("red clearance", sheet.red_clearance_s if phase.turns else None, usual.all_red_s),
        ("WALK", sheet.walk_s, MIN_WALK_S),
        ("flashing", sheet.flashing_s, crossing_s - clearance_s),
        ("time for people", timing.go_s, timing.people_s),
    )
    return {
        what: needed_s - written_s
        for what, written_s, needed_s in checks
        if written_s is not None and written_s < needed_s - NOTED_FROM_S
    }


def note_on(junction: str, lacking_s: dict[int, dict[str, float]]) -> str:
    """From the shortfalls of each phase, by its number; empty with none."""
    parts = []
    for what in dict.fromkeys(what for each in lacking_s.values() for what in each):
        numbers = [number for number, each in lacking_s.items() if what in each]
        most_s, listed = max(lacking_s[n][what] for n in numbers), ", ".join(map(str, numbers))
        by, phases = ("by", "phase") if len(numbers) == 1 else ("by up to", "phases")
        parts.append(f"{what} {by} {most_s:.1f} s in {phases} {listed}")
    cause = "; ".join(parts)
    return cause and f"Signal {junction} runs as written, but is short of {cause}."
