"""What a study found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median_high
from typing import TYPE_CHECKING, NamedTuple, Self

from sim3d.errors import suggestion
from sim3d.network import Network
from sim3d.simulation import Phase, Simulation
from sim3d.simulation.measures.grades import GRADES
from sim3d.simulation.measures.metering import MODE_MEASURES
from sim3d.study.intervals import Estimate, estimate, paired
from sim3d.study.jobs import Outcome

if TYPE_CHECKING:
    import pyarrow as pa

COLUMNS = {"variant": "string", "seed": "int64", "measure": "string", "value": "float64"}
MOVEMENT_COLUMNS = (
    *("variant", "junction", "from", "to", "turn"),
    *("vehicles_per_hour", "vehicle_delay", "level_of_service", "queue_95_m", "max_queue_m"),
)


def mean_of(values: Iterable[float | None]) -> float | None:
    """Over the seeds that have a value."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def grade_of(ranks: Iterable[float | None]) -> str | None:
    """The middle seed's level of service; of two, the worse."""
    known = [rank for rank in ranks if rank is not None]
    return GRADES[int(median_high(known)) - 1] if known else None


class Design(NamedTuple):
    """A variant as it was built, and its outcome for each seed."""

    name: str
    title: str  # of its level
    network: Network
    phases: dict[str, list[Phase]]  # by junction
    plans: dict[str, str]
    responsive: set[str]  # the junctions whose signals follow traffic, and not the plan's times
    has_set_trips: bool  # all its traffic comes in streams, whatever the state of the streets
    outcomes: list[Outcome]

    @classmethod
    def of(cls, name: str, simulation: Simulation, *, is_controlled: bool = False) -> Self:
        level, signals = simulation.level, simulation.signalised
        phases = {each: simulation.controller(each).phases for each in signals}
        plans = {each: simulation.controller(each).plan for each in signals}
        responsive = {each for each in signals if is_controlled or level.junctions[each].actuated}
        population = level.population
        has_set_trips = not (population.vehicles or population.pedestrians * population.errands)
        built = simulation.network, phases, plans, responsive
        return cls(name, level.name, *built, has_set_trips, [])


@dataclass(frozen=True)
class Results:
    designs: list[Design]
    seeds: list[int]
    seconds: float
    warm_up: float

    @property
    def table(self) -> "pa.Table":
        """A row for each variant, seed and measure."""
        import pyarrow as pa  # here, so that no worker or plain run waits for it

        rows = [dict(zip(COLUMNS, row, strict=True)) for row in self.rows()]
        return pa.Table.from_pylist(rows, pa.schema(COLUMNS))

    @cached_property
    def measures(self) -> list[str]:
        """Their names, without those of a mode that no run has."""
        runs = [outcome.measures for design in self.designs for outcome in design.outcomes]
        return [
            key
            for key in runs[0]
            if key not in MODE_MEASURES or any(run[key] is not None for run in runs)
        ]

    def mean(self, variant: str, measure: str) -> Estimate | None:
        return estimate(self._values(variant, measure))

    def difference(self, variant: str, measure: str) -> Estimate | None:
        """A variant less the baseline, paired by seed."""
        return paired(self._values(variant, measure), self._values(self.designs[0].name, measure))

    def rows(self) -> Iterator[tuple[str, int, str, float | None]]:
        for design in self.designs:
            for seed, outcome in zip(self.seeds, design.outcomes, strict=True):
                yield from ((design.name, seed, k, outcome.measures[k]) for k in self.measures)

    def movement_rows(self) -> Iterator[tuple[str | float | None, ...]]:
        """One for each variant and movement, over all the seeds."""
        for design in self.designs:
            for runs in zip(*(outcome.movements for outcome in design.outcomes), strict=True):
                yield (
                    design.name,
                    *runs[0][:4],
                    mean_of(each.vehicles_per_hour for each in runs),
                    mean_of(each.vehicle_delay for each in runs),
                    grade_of(each.level_of_service for each in runs),
                    mean_of(each.queue_95_m for each in runs),
                    mean_of(each.max_queue_m for each in runs),
                )

    def _values(self, variant: str, measure: str) -> list[float | None]:
        designs = {design.name: design for design in self.designs}
        for name, known in ((variant, designs), (measure, self.designs[0].outcomes[0].measures)):
            if name not in known:
                raise ValueError(f"the study has no {name!r}; {suggestion(name, known)}")
        return [outcome.measures[measure] for outcome in designs[variant].outcomes]
