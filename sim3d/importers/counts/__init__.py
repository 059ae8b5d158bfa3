"""Makes a crossroads level of a file of turning counts."""

from pathlib import Path

from sim3d.errors import listed
from sim3d.importers.counts.choosing import choose_junction
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.demand import demand_of, flows_of
from sim3d.importers.counts.design import fit_design
from sim3d.importers.counts.greens import Greens, time_signal
from sim3d.importers.counts.junctions import CountedJunction, count_hour, read_junctions
from sim3d.importers.counts.lanes import Approach, lanes_asked
from sim3d.importers.counts.sheets import read_surveys
from sim3d.importers.counts.site import Site
from sim3d.importers.counts.writing import level_body
from sim3d.importers.writing import Imported

__all__ = ["CountedJunction", "import_counts", "read_junctions"]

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
    pedestrians: float | None = None,
    trucks: float | None = None,
    truck_counts: str | None = None,
) -> Imported:
    _check_ranges(cycle=cycle, speed_limit=speed_limit, pedestrians=pedestrians, trucks=trucks)
    asked, surveys = lanes_asked(lanes), read_surveys(path)
    key = choose_junction(list(surveys), junction)
    [counted] = count_hour([(path, key, surveys[key])], hour, date, truck_counts)
    flows = flows_of(counted)
    if not any(flows.values()):
        raise ValueError(f"no vehicle was counted in the hour from {clock(counted.start)}")
    demand, notes_on_demand = demand_of(counted, flows, pedestrians, trucks)
    name = counted.name or (f"Junction {counted.id}" if counted.id else "")
    site = Site(name, counted.streets, drive, speed_limit, flows, demand)
    approaches, widen_m, network, _ = fit_design(site, asked)
    greens = time_signal(network, site, approaches, cycle)

    title = name or f"Counts from {path.name}"
    if counted.is_timed:
        title += f", {clock(counted.start)} to {clock(counted.start + HOUR)}"
    title += f"{' on' if counted.is_timed else ','} {counted.day}" * bool(counted.day)
    which = "peak hour" if hour is None and counted.is_timed else "hour"
    notes = (
        f"{title}: {sum(flows.values()):,.0f} vehicles in the {which}.",
        *notes_on_demand,
        *counted.notes,
        *_notes_on_assumptions(
            site, approaches, greens, pedestrians is None and bool(counted.people)
        ),
    )
    return Imported.of_lines(title, notes, level_body(site, approaches, widen_m, greens))


def _check_ranges(**given: float | None) -> None:
    for name, value in given.items():
        low, high = RANGES[name]
        if value is not None and not low <= value <= high:
            option = name.replace("_", "-")
            raise ValueError(f"--{option} takes a number from {low} to {high:,}, not {value:g}")


def _notes_on_assumptions(
    site: Site, approaches: dict[str, Approach], greens: Greens, are_people_counted: bool
) -> list[str]:
    lanes = "; ".join(f"{bound} {'|'.join(each.uses)}" for bound, each in approaches.items())
    times = ", ".join(f"{bound} {green} s" for bound, green in sorted(greens.by_bound.items()))
    if arrows := [bound for bound, each in approaches.items() if each.has_arrow]:
        times += f", and turn arrows of {greens.arrow_s} s for {listed(arrows)}"
    people = f"{site.demand.strollers_per_hour:g} pedestrians an hour (--pedestrians)"
    assumed = [
        *[people] * (not are_people_counted),
        *[f"{site.demand.trucks_percent:g}% trucks (--trucks)"] * (not site.demand.trucks),
        *["cycle lanes"] * site.has_cycle_lanes,
        f"{site.speed_limit_kmh:g} km/h (--speed-limit)",
        f"driving on the {site.drive} (--drive)",
    ]
    notes = [
        f"Assumed lanes, from the driver's left (--lanes): {lanes}.",
        f"Assumed signal timing (--cycle): a cycle of {greens.cycle_s:.0f} s; greens of {times}.",
        f"Assumed {listed(assumed)}.",
    ]
    if greens.load > 1:
        notes.append(
            f"The busiest lane needs about {greens.load:.0%} of its green: queues will grow."
        )
    return notes
