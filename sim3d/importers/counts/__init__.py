"""Makes a crossroads level of a CSV of turning counts."""

from pathlib import Path

from sim3d.errors import LevelError
from sim3d.importers.counts.bins import Bins, bins_of
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.greens import Greens, time_signal
from sim3d.importers.counts.hours import Hour, choose_hour
from sim3d.importers.counts.lanes import Approach, Flows, designs, existing, lanes_asked
from sim3d.importers.counts.sheet import MOVEMENTS, Sheet, read_sheet
from sim3d.importers.counts.writing import Assumptions, level_body
from sim3d.importers.imported import Imported
from sim3d.importers.text import folded, heading, listed, one_line
from sim3d.level import parse_level
from sim3d.network import Network, build_network

MAX_JUNCTIONS_SHOWN = 50
# Of the flows, to lay lanes out for. The narrow ones are for arms too unlike for a bus to turn.
USUAL_MULTIPLES, NARROW_MULTIPLES = (1, 1.4, 2), (0.6, 0.1)
BEARABLE_LOAD = 0.9  # of capacity
RANGES = {
    "cycle": (20, 200),
    "speed-limit": (10, 130),
    "pedestrians": (0, 20_000),
    "trucks": (0, 100),
}

Junction = tuple[str, str]  # its name and its id


def import_counts(
    path: Path,
    *,
    drive: str = "right",
    junction: str | None = None,
    date: str | None = None,
    hour: str | None = None,
    lanes: str | None = None,
    cycle: float | None = None,
    speed_limit: float = 50,
    pedestrians: float = 120,
    trucks: float = 3,
) -> Imported:
    given = (cycle, speed_limit, pedestrians, trucks)
    for (option, (low, high)), value in zip(RANGES.items(), given, strict=True):
        if value is not None and not low <= value <= high:
            raise LevelError(f"--{option} takes a number from {low} to {high:,}, not {value:g}")
    asked, assumed = lanes_asked(lanes), Assumptions(drive, speed_limit, pedestrians, trucks)
    sheet = read_sheet(path)
    try:
        chosen = _choose_junction(sheet, junction)
        bins = bins_of(sheet.rows[chosen], sheet.bin_minutes)
        counted = choose_hour(bins, date, hour)
        flows = existing(counted.flows)
        if not flows:
            raise ValueError(f"no vehicle was counted in the hour from {clock(counted.start)}")
        approaches, network = _fit_lanes(flows, asked, assumed)
        greens = time_signal(network, flows, approaches, cycle)
    except ValueError as error:
        raise LevelError(f"{path}: {error}") from None

    title = chosen[0] or (f"Junction {chosen[1]}" if chosen[1] else f"Counts from {path.name}")
    period = f"{clock(counted.start)} to {clock(counted.start + HOUR)}"
    when = f", {period}" + f" on {counted.day}" * bool(counted.day) if bins.is_timed else ""
    notes = (
        f"{title}{when}: {sum(flows.values()):,.0f} vehicles in the "
        f"{'peak ' * (hour is None and bins.is_timed)}hour.",
        *_notes_on_counts(sheet, bins, counted, flows),
        *_notes_on_assumptions(approaches, greens, assumed),
    )
    lines = [*heading(title + when, notes), *level_body(flows, approaches, assumed, greens), ""]
    return Imported("\n".join(lines), notes)


def _fit_lanes(
    flows: Flows, asked: dict[str, int], assumed: Assumptions
) -> tuple[dict[str, Approach], Network]:
    """What was counted did get through, so lanes are added until the signal can serve it."""
    tried: list[tuple[float, dict[str, Approach], Network]] = []
    for multiples in (USUAL_MULTIPLES, NARROW_MULTIPLES):
        for approaches in designs(flows, assumed.drive, asked, multiples):
            trial = "\n".join(["version = 1", *level_body(flows, approaches, assumed, None)])
            try:
                network = build_network(parse_level(trial, "its movements make no junction"))
            except LevelError as error:
                refusal = error
                continue
            tried.append((time_signal(network, flows, approaches, None).load, approaches, network))
            if tried[-1][0] <= BEARABLE_LOAD:
                break
        if tried:
            return min(tried, key=lambda each: each[0])[1:]
    raise refusal


def _choose_junction(sheet: Sheet, wanted: str | None) -> Junction:
    junctions = found = list(sheet.rows)
    if wanted is not None:
        text, words = one_line(wanted), [folded(word) for word in wanted.split()]
        found = (
            [each for each in junctions if text in (*each, _label(each))]
            or [each for each in junctions if folded(text) in filter(None, map(folded, each))]
            or [
                each
                for each in junctions
                if any(words) and all(w in folded(each[0]) for w in words)
            ]
        )
    if len(found) == 1:
        return found[0]
    if wanted is None:
        cause = f"holds {len(found)} junctions"
    elif junctions == [("", "")]:
        raise ValueError("names no junction, so leave out --junction")
    else:
        cause = f"{len(found) or 'no'} junction{'s match' if found else ' matches'} {wanted!r}"
    names = [_label(each) for each in found or junctions]
    shown = [*names[:MAX_JUNCTIONS_SHOWN], *["and more"] * (len(names) > MAX_JUNCTIONS_SHOWN)]
    raise ValueError("\n  ".join([f"{cause}; choose one with `sim3d import --junction`:", *shown]))


def _label(junction: Junction) -> str:
    name, number = junction
    return f"{name} ({number})" if name and number else name or number or "(no name)"


def _notes_on_counts(sheet: Sheet, bins: Bins, hour: Hour, flows: Flows) -> list[str]:
    notes = []
    if bins.is_length_assumed:
        notes.append("The file does not show how long a row's count lasted; an hour was assumed.")
    gaps = {m: count for m, count in hour.estimated.items() if m in flows}
    missing = [f"{count} of {m}" for m, count in gaps.items() if count > hour.empty_bins]
    if missing := [f"{hour.empty_bins} of every movement"] * bool(hour.empty_bins) + missing:
        notes.append(
            f"Of the hour's {bins.minutes}-minute counts, missing ones were estimated from those "
            f"nearest in time: {listed(missing)}."
        )
    if hour.blanks:
        notes.append("The file writes no zeros, so a blank beside low counts is taken as none.")
    if absent := [each for each in MOVEMENTS if each[2] != "U" and each not in flows]:
        notes.append(f"Left out, as no vehicle is counted for them: {listed(absent)}.")
    if lost := [each for each, flow in hour.flows.items() if flow and each not in flows]:
        notes.append(f"Left out, as there is no junction to turn round in: {listed(lost)}.")
    if sheet.ignored:
        notes.append(f"Ignored columns, as they name no known movement: {listed(sheet.ignored)}.")
    return notes


def _notes_on_assumptions(
    approaches: dict[str, Approach], greens: Greens, assumed: Assumptions
) -> list[str]:
    lanes = "; ".join(f"{bound} {'|'.join(each.uses)}" for bound, each in approaches.items())
    times = ", ".join(f"{bound} {green} s" for bound, green in sorted(greens.by_bound.items()))
    if arrows := [bound for bound, each in approaches.items() if each.has_arrow]:
        times += f", and turn arrows of {greens.arrow_s} s for {listed(arrows)}"
    notes = [
        f"Assumed lanes, from the driver's left (--lanes): {lanes}.",
        f"Assumed signal timing (--cycle): a cycle of {greens.cycle_s:.0f} s; greens of {times}.",
        f"Assumed {assumed.pedestrians_per_hour:g} pedestrians an hour (--pedestrians), "
        f"{assumed.trucks_percent:g}% trucks (--trucks), {assumed.speed_limit_kmh:g} km/h "
        f"(--speed-limit) and driving on the {assumed.drive} (--drive).",
    ]
    if greens.load > 1:
        notes.append(
            f"The busiest lane needs about {greens.load:.0%} of its green: queues will grow."
        )
    return notes
