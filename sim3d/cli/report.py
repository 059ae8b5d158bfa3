"""A run's summary as text. The JSON holds everything; this is what to read first."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim3d.errors import counted, listed, printable

if TYPE_CHECKING:
    from sim3d.level import Level
    from sim3d.simulation.measures.units import Unit

MAX_JUNCTIONS, MAX_WIDTH = 8, 110
HEADINGS = ("Junction", "Key", "Vehicles", "Delay", "LOS", "Max queue", "Crossings", "Wait")
MODES = {"driving": "By car", "cycling": "By bicycle", "bus": "By bus", "walking": "On foot"}

Figures = dict[str, Any]


def as_text(
    summary: Figures, out: Path | None, level: "Level | None" = None, units: str | None = None
) -> str:
    """The level gives its roads' names, and the units unless those are named."""
    from sim3d.simulation.measures.units import METRIC, units_named, units_of

    length, distance, speed = units_named(units) if units else units_of(level) if level else METRIC
    driven, walked = (
        f"{distance.of(1000 * summary[key]):.1f} {distance.name}"
        for key in ("vehicle_km", "pedestrian_km")
    )
    rows = {
        "Vehicles": f"{summary['mean_vehicles']:.1f} on the street, {driven} "
        f"at {speed.told(summary['mean_vehicle_speed'], 1)}{_waiting(summary['vehicles_waiting'])}",
        "Pedestrians": f"{summary['mean_pedestrians']:.1f} on the street, "
        f"{walked}{_waiting(summary['pedestrians_waiting'])}",
        "Trips": f"{summary['trips_completed']} completed, {summary['trips_failed']} failed",
        "Travel time": _seconds(summary["vehicle_travel_time"], " a completed trip"),
        "Control delay": _seconds(
            summary["control_delay"],
            f" a vehicle and junction, level of service {summary['level_of_service']}",
        ),
        **_graded_by(summary, level),
        "Pedestrian wait": _seconds(summary["pedestrian_wait"], " a crossing"),
        "Pedestrian delay": _seconds(
            summary["pedestrian_delay"],
            f" a person, {_seconds(summary['pedestrian_crowd_delay'])} of it in crowds",
        ),
        "Gate wait": _seconds(summary["gate_wait"], " a vehicle"),
        **_modes(summary["modes"]),
        **_city_life(summary),
        "Diversions": summary["diversions"],
        "Emergency stops": summary["emergency_stops"],
        "Collisions": summary["collisions"],
        "Digest": summary["digest"],
    }
    if out:
        rows["Recorded in"] = printable(str(out))
    title = f"{summary['level']}: {summary['seconds']:.10g} s, seed {summary['seed']}"
    lines = [f"{name:<17}{text}" for name, text in rows.items()]
    lines += _table(summary["junctions"], length)
    return "\n".join([title, *(f"  {line}".rstrip() for line in (*_caution(summary), *lines))])


def _caution(summary: Figures) -> list[str]:
    from sim3d.simulation.measures.doubts import Shortfall  # `--help` must not load the engine

    doubts = Shortfall(
        vehicles=summary["vehicles_arrived"],
        people=summary["pedestrians_arrived"],
        failed=summary["trips_failed"],
        diversions=summary["diversions"],
        unserved_vehicles=summary["vehicles_waiting"],
        unserved_people=summary["pedestrians_waiting"],
    ).doubts()
    return [f"Read these figures with care: {listed(doubts)}."] if doubts else []


def _graded_by(summary: Figures, level: "Level | None") -> dict[str, str]:
    """The movement that sets the level of service, where the mean delay alone would not."""
    from sim3d.simulation.measures.grades import level_of_service

    grade, delay_s = summary["level_of_service"], summary["control_delay"]
    if grade in (level_of_service(delay_s, has_signal) for has_signal in (True, False)):
        return {}
    names = {key: road.name for key, road in level.roads.items()} if level else {}
    rows = [
        (
            row["control_delay"] or 0.0,
            f"{names.get(row['from']) or row['from']} {row['turn']} at {junction['name']}",
        )
        for junction in summary["junctions"].values()
        for row in junction["movements"]
        if row["level_of_service"] == junction["level_of_service"] == grade
    ]
    return {"Graded by": f"{printable(max(rows)[1])}, with {max(rows)[0]:.1f} s"} if rows else {}


def _city_life(summary: Figures) -> dict[str, str]:
    """A row for each thing that happened."""
    rows = {
        "Errands": ("errands_done", "{errands_done} done"),
        "Benches": ("sittings", "{sittings} sat down"),
        "Parking": ("uses_bays", "{parkings} pulled in; {parked} parked at the end"),
        "Deliveries": ("deliveries", "{deliveries}"),
        "Buses": (
            "bus_stops_served",
            "{bus_stops_served} stops served; {bus_boardings} boarded, {bus_alightings} alighted",
        ),
        "Rain": ("rain_seconds", "{rain_seconds:.0f} s"),
        "Breakdowns": ("breakdowns", "{breakdowns}"),
        "Accidents": ("accidents", "{accidents}"),
    }
    counts = summary | {"uses_bays": summary["parkings"] + summary["parked"]}
    shown = {name: text.format(**counts) for name, (key, text) in rows.items() if counts[key]}
    quality = summary["road_quality"]
    return shown | ({"Road quality": f"{quality:.0%}"} if quality < 1 else {})


def _modes(modes: dict[str, Figures]) -> dict[str, str]:
    """A row for each that completed trips. Driving alone is told already."""
    rows = {
        MODES[mode]: f"{counted(of['trips'], 'trip')}: {_seconds(of['travel_time'])} each, "
        f"with {_seconds(of['delay'])} of delay"
        for mode, of in modes.items()
        if of["trips"]
    }
    return {} if list(rows) == [MODES["driving"]] else rows


def _table(junctions: dict[str, Figures], length: "Unit") -> list[str]:
    """The junctions with the longest control delay, after an empty line."""
    if not junctions:
        return []
    worst = sorted(junctions, key=lambda name: -(junctions[name]["control_delay"] or 0))
    rows = [HEADINGS, *(_row(name, junctions[name], length) for name in worst[:MAX_JUNCTIONS])]
    lines = aligned(rows)
    # A map's keys are made of its streets' names, and there is no room for both.
    if len(lines[0]) > MAX_WIDTH or all(title == key for title, key, *_ in rows[1:]):
        lines = aligned([(HEADINGS[0], *HEADINGS[2:]), *(row[1:] for row in rows[1:])])
    if len(worst) > MAX_JUNCTIONS:
        lines.append(f"and {len(worst) - MAX_JUNCTIONS} more with less delay; --json lists all")
    return ["", *lines]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Names to the left, and the other columns to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def _row(name: str, figures: Figures, length: "Unit") -> tuple[str, ...]:
    return (
        printable(figures["name"]).removesuffix(f" ({name})"),
        name,
        str(figures["volume"]),
        _seconds(figures["control_delay"]),
        figures["level_of_service"] or "-",
        length.told(figures["max_queue_m"]),
        str(figures["pedestrian_volume"]),
        _seconds(figures["pedestrian_wait"]),
    )


def _seconds(mean: float | None, remark: str = "") -> str:
    return "-" if mean is None else f"{mean:.1f} s{remark}"


def _waiting(count: int) -> str:
    return f"; {count} waiting to enter" if count else ""
