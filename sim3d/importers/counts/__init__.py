"""Makes a crossroads level of a CSV of turning counts."""

from pathlib import Path

from sim3d.errors import LevelError, listed
from sim3d.importers.compass import trial_network
from sim3d.importers.counts.bins import Bins, bins_of
from sim3d.importers.counts.choosing import choose_junction
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.greens import Greens, time_signal
from sim3d.importers.counts.hours import Hour, choose_hour
from sim3d.importers.counts.junctions import CountedJunction, read_junctions
from sim3d.importers.counts.lanes import Approach, Flows, designs, existing, lanes_asked
from sim3d.importers.counts.sheet import MOVEMENTS, Sheet, read_sheet
from sim3d.importers.counts.writing import Assumptions, level_body
from sim3d.importers.writing import Imported
from sim3d.network import Network

__all__ = ["CountedJunction", "import_counts", "read_junctions"]

# Of the flows, to lay lanes out for. The narrow ones are for arms too unlike for a bus to turn.
USUAL_MULTIPLES, NARROW_MULTIPLES = (1, 1.4, 2), (0.6, 0.1)
BEARABLE_LOAD = 0.9  # of capacity
RANGES = {
    "cycle": (20, 200),
    "speed_limit": (10, 130),
    "pedestrians": (0, 20_000),
    "trucks": (0, 100),
}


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
    _check_ranges(cycle=cycle, speed_limit=speed_limit, pedestrians=pedestrians, trucks=trucks)
    asked, assumed = lanes_asked(lanes), Assumptions(drive, speed_limit, pedestrians, trucks)
    sheet = read_sheet(path)
    name, number = choose_junction(list(sheet.rows), junction)
    bins = bins_of(sheet.rows[name, number], sheet.bin_minutes)
    counted = choose_hour(bins, date, hour)
    if not (flows := existing(counted.flows)):
        raise ValueError(f"no vehicle was counted in the hour from {clock(counted.start)}")
    approaches, network = _fit_lanes(flows, asked, assumed)
    greens = time_signal(network, flows, approaches, cycle)

    title = name or (f"Junction {number}" if number else f"Counts from {path.name}")
    if bins.is_timed:
        title += f", {clock(counted.start)} to {clock(counted.start + HOUR)}"
        title += f" on {counted.day}" * bool(counted.day)
    which = "peak hour" if hour is None and bins.is_timed else "hour"
    notes = (
        f"{title}: {sum(flows.values()):,.0f} vehicles in the {which}.",
        *_notes_on_counts(sheet, bins, counted, flows),
        *_notes_on_assumptions(approaches, greens, assumed),
    )
    return Imported.of_lines(title, notes, level_body(flows, approaches, assumed, greens))


def _check_ranges(**given: float | None) -> None:
    for name, value in given.items():
        low, high = RANGES[name]
        if value is not None and not low <= value <= high:
            option = name.replace("_", "-")
            raise ValueError(f"--{option} takes a number from {low} to {high:,}, not {value:g}")


def _fit_lanes(
    flows: Flows, asked: dict[str, int], assumed: Assumptions
) -> tuple[dict[str, Approach], Network]:
    """What was counted did get through, so lanes are added until the signal can serve it."""
    tried: list[tuple[float, dict[str, Approach], Network]] = []
    for multiples in (USUAL_MULTIPLES, NARROW_MULTIPLES):
        for approaches in designs(flows, assumed.drive, asked, multiples):
            try:
                body = level_body(flows, approaches, assumed, None)
                network = trial_network(body, "its movements make no junction")
            except LevelError as error:
                refusal = str(error)
                continue
            tried.append((time_signal(network, flows, approaches, None).load, approaches, network))
            if tried[-1][0] <= BEARABLE_LOAD:
                break
        if tried:
            return min(tried, key=lambda each: each[0])[1:]
    raise ValueError(refusal)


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
