"""Each junction's table of movements, with its approaches and totals, over all the seeds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from sim3d.importers.routes.geh import geh
from sim3d.simulation.measures import grades
from sim3d.simulation.measures.movements.counted import counts_of
from sim3d.simulation.measures.movements.figures import MovementMeasures
from sim3d.simulation.measures.movements.storage import storage_of
from sim3d.simulation.measures.titles import junction_titles, road_title
from sim3d.study.results import Design, mean_of
from sim3d.study.sheets import naming

APPROACH_ORDER = ("EB", "WB", "NB", "SB", "NE", "SW", "NW", "SE")
FULL = 1.005  # a v/c that reads as more than 1.00


class Service(NamedTuple):
    """Over the measured time, or its peak. A total has the highest v/c of its movements."""

    per_hour: float
    demand_per_hour: float
    v_c: float | None
    delay_s: float | None
    is_over_capacity: bool
    grade: str | None


class Movement(NamedTuple):
    row: int  # of the network
    approach: str  # such as NB
    label: str
    start: str  # roads
    end: str
    turn: str
    start_name: str
    end_name: str
    lanes: int
    is_shared: bool  # one of those, with another movement
    counted_per_hour: float | None
    bicycles_per_hour: float
    whole: Service
    peak: Service
    queue_50_m: float
    queue_95_m: float
    max_queue_m: float
    storage_m: float
    is_pocket: bool
    ends_at_gate: bool  # its storage, which may really be longer
    spillback: float
    is_minor: bool  # it gives way where only some roads have a sign

    @property
    def motor_per_hour(self) -> float:
        return max(self.whole.per_hour - self.bicycles_per_hour, 0)

    @property
    def geh(self) -> float | None:
        return _geh([self])

    @property
    def is_used(self) -> bool:
        return bool(self.whole.per_hour or self.whole.delay_s is not None or self.counted_per_hour)


class Total(NamedTuple):
    """Of an approach or a junction."""

    movements: list[Movement]
    whole: Service
    peak: Service

    @property
    def counted_per_hour(self) -> float | None:
        counts = [m.counted_per_hour for m in self.movements if m.counted_per_hour is not None]
        return sum(counts) if counts else None

    @property
    def geh(self) -> float | None:
        return _geh(self.movements)

    @property
    def queue_95_m(self) -> float:
        return max((each.queue_95_m for each in self.movements), default=0.0)

    @property
    def spillback(self) -> float:
        return max((each.spillback for each in self.movements), default=0.0)


class Sheet(NamedTuple):
    key: str
    title: str
    control: str  # in words
    has_signal: bool
    approaches: list[Total]
    total: Total
    unmatched: list[str]  # counts of movements that the junction does not have


def sheets_of(design: Design) -> dict[str, Sheet]:
    """By junction, in the level's order."""
    level, network = design.level, design.network
    titles, movements = junction_titles(level, network), _movements(design)
    counted = defaultdict[str, dict[tuple[str, str], str]](dict)
    for name, junction in level.junctions.items():
        for count in junction.counts:
            words = f"{road_title(level, count.start)} to {road_title(level, count.end)}"
            counted[network.joined[name]][count.start, count.end] = count.label or words
    sheets = {}
    for key in design.outcomes[0].junctions:
        own, has_signal = sorted(movements[key], key=_place), key in network.controllers
        delay_s = mean_of(run.junctions[key]["vehicle_delay"] for run in design.outcomes)
        made = {(each.start, each.end) for each in own}
        sheets[key] = Sheet(
            *(key, titles[key], _control(design, key, own), has_signal),
            [_total(list(group), has_signal) for _, group in groupby(own, lambda m: _place(m)[:2])],
            _by_worst_minor(_total(own, has_signal, delay_s)),
            [words for roads, words in counted[key].items() if roads not in made],
        )
    return sheets


def grade_of(design: Design, sheets: Iterable[Sheet]) -> str | None:
    """The whole level's: no better than a junction's that one movement decides."""
    delay_s = mean_of(outcome.measures["vehicle_delay"] for outcome in design.outcomes)
    decided = (
        total.whole.grade
        for total in (sheet.total for sheet in sheets)
        if total.whole.is_over_capacity or any(each.is_minor for each in total.movements)
    )
    return grades.worst([grades.level_of_service(delay_s, bool(design.plans)), *decided])


def _movements(design: Design) -> dict[str, list[Movement]]:
    level, network = design.level, design.network
    counts, storage = counts_of(level, network), storage_of(network.tables)
    by_row = dict(
        zip(
            design.movement_rows,
            zip(*(o.movements for o in design.outcomes), strict=True),
            strict=True,
        )
    )
    found = defaultdict[str, list[Movement]](list)
    for key, group in groupby(by_row, lambda row: network.movements[row].junction):
        rows, has_signal = list(group), key in network.controllers
        labels = naming.labels(network, rows, [counts[row] for row in rows])
        for row, (approach, label) in zip(rows, labels, strict=True):
            mean, count = _mean(by_row[row]), counts[row]
            whole = mean.vehicles_per_hour, mean.demand_per_hour, mean.v_c, mean.vehicle_delay
            peak = mean.peak_vehicles_per_hour, mean.peak_demand_per_hour, mean.peak_v_c
            movement = Movement(
                *(row, approach, label, mean.start, mean.end, mean.turn),
                start_name=road_title(level, mean.start),
                end_name=road_title(level, mean.end),
                lanes=int(storage.lanes[row]),
                is_shared=bool(storage.is_shared[row]),
                counted_per_hour=count.per_hour if count else None,
                bicycles_per_hour=mean.bicycles_per_hour or 0.0,
                whole=_service(*whole, has_signal),
                peak=_service(*peak, mean.peak_vehicle_delay, has_signal),
                queue_50_m=mean.queue_50_m,
                queue_95_m=mean.queue_95_m,
                max_queue_m=mean.max_queue_m,
                storage_m=float(storage.length_m[row]),
                is_pocket=bool(storage.is_pocket[row]),
                ends_at_gate=bool(storage.ends_at_gate[row]),
                spillback=mean.spillback,
                is_minor=row in design.minor_rows,
            )
            found[key].append(movement)
    return found


def _mean(runs: Sequence[MovementMeasures]) -> MovementMeasures:
    columns = list(zip(*runs, strict=True))
    return MovementMeasures._make([*runs[0][:4], *map(mean_of, columns[4:])])


def _service(
    per_hour: float | None,
    demand_per_hour: float | None,
    v_c: float | None,
    delay_s: float | None,
    has_signal: bool,
) -> Service:
    is_over = (v_c or 0) >= FULL
    grade = "F" if is_over else grades.level_of_service(delay_s, has_signal)
    return Service(per_hour or 0.0, demand_per_hour or 0.0, v_c, delay_s, is_over, grade)


def _total(movements: list[Movement], has_signal: bool, delay_s: float | None = None) -> Total:
    """A junction's own `delay_s` is given, so that it reads the same as everywhere else."""

    def together(parts: list[Service], known_s: float | None = None) -> Service:
        timed = [(each.demand_per_hour, each.delay_s) for each in parts if each.delay_s is not None]
        demand = sum(weight for weight, _ in timed)
        delay_s = sum(weight * own_s for weight, own_s in timed) / demand if demand else None
        v_c = max((each.v_c for each in parts if each.v_c is not None), default=None)
        per_hour = sum(each.per_hour for each in parts)
        return _service(per_hour, demand, v_c, known_s or delay_s, has_signal)

    return Total(
        movements,
        together([m.whole for m in movements], delay_s),
        together([m.peak for m in movements]),
    )


def _by_worst_minor(total: Total) -> Total:
    def graded(service: Service, minor: Iterable[Service]) -> Service:
        worst = grades.worst(each.grade for each in minor)
        return service._replace(grade=worst) if worst and not service.is_over_capacity else service

    minor = [each for each in total.movements if each.is_minor]
    whole, peak = (each.whole for each in minor), (each.peak for each in minor)
    return total._replace(whole=graded(total.whole, whole), peak=graded(total.peak, peak))


def _place(movement: Movement) -> tuple[int, str, int]:
    turn = list(naming.TURNS).index(movement.turn)
    return APPROACH_ORDER.index(movement.approach), movement.start, turn


def _geh(movements: list[Movement]) -> float | None:
    pairs = [
        (m.counted_per_hour, m.motor_per_hour) for m in movements if m.counted_per_hour is not None
    ]
    return geh(*map(sum, zip(*pairs, strict=True))) if pairs else None


def _control(design: Design, key: str, movements: list[Movement]) -> str:
    junction = design.level.junctions[key]
    if key in design.network.controllers:
        return "Signal"
    is_two_way = any(each.is_minor for each in movements)
    return {
        "none": "No control",
        "yield": "Give-way signs",
        "stop": "Two-way stop" if is_two_way else "All-way stop",
    }.get(junction.control, junction.control.replace("_", "-").capitalize())
