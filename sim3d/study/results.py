"""What a study found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, Self

from sim3d.errors import suggestion
from sim3d.level import Level
from sim3d.network import Network
from sim3d.simulation import Phase, Simulation
from sim3d.simulation.measures.corridors.finding import Corridor, find_corridors
from sim3d.simulation.measures.metering import MODE_MEASURES
from sim3d.simulation.measures.units import Units, units_named, units_of
from sim3d.study.intervals import Estimate, estimate, paired
from sim3d.study.jobs import Outcome

if TYPE_CHECKING:
    import pyarrow as pa

COLUMNS = {"variant": "string", "seed": "int64", "measure": "string", "value": "float64"}


def mean_of(values: Iterable[float | None]) -> float | None:
    """Over the seeds that have a value."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


class Design(NamedTuple):
    """A variant as it was built, and its outcome for each seed."""

    name: str
    level: Level
    network: Network
    phases: dict[str, list[Phase]]  # by junction
    plans: dict[str, str]
    responsive: set[str]  # the junctions whose signals follow traffic, and not the plan's times
    has_set_trips: bool  # all its traffic comes in streams, whatever the state of the streets
    movement_rows: list[int]  # the network's, for each of an outcome's movements
    minor_rows: set[int]  # of those that give way where only some roads have a sign
    corridors: list[Corridor]
    outcomes: list[Outcome]
    notes: tuple[str, ...] = ()  # what was assumed in making it

    @classmethod
    def of(cls, name: str, simulation: Simulation, *, is_controlled: bool = False) -> Self:
        level, signals = simulation.level, simulation.signalised
        phases = {each: simulation.controller(each).phases for each in signals}
        plans = {each: simulation.controller(each).plan for each in signals}
        responsive = {each for each in signals if is_controlled or level.junctions[each].actuated}
        population = level.population
        has_set_trips = not (population.vehicles or population.pedestrians * population.errands)
        built = simulation.network, phases, plans, responsive
        rows = simulation._places.movement_rows, simulation._places.minor_rows
        corridors = find_corridors(level, simulation.network)
        return cls(name, level, *built, has_set_trips, *rows, corridors, [])


@dataclass(frozen=True)
class Results:
    designs: list[Design]
    seeds: list[int]
    seconds: float
    warm_up: float
    chosen_units: Units | None = None

    @cached_property
    def units(self) -> Units:
        return self.chosen_units or units_of(self.designs[0].level)

    def in_units(self, name: str | None) -> Self:
        """The same, to be told in `metric`, `us` or `uk` units; None follows the speed signs."""
        return replace(self, chosen_units=units_named(name) if name else None)

    @property
    def table(self) -> "pa.Table":
        """The rows of `results.csv`, as a pyarrow table."""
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
        """The mean over the seeds, as `mean`, `low`, `high` and `is_clear`."""
        return estimate(self._values(variant, measure))

    def difference(self, variant: str, measure: str) -> Estimate | None:
        """A variant less the baseline, paired by seed, in the same form."""
        return paired(self._values(variant, measure), self._values(self.designs[0].name, measure))

    def rows(self) -> Iterator[tuple[str, int, str, float | None]]:
        for design in self.designs:
            for seed, outcome in zip(self.seeds, design.outcomes, strict=True):
                yield from ((design.name, seed, k, outcome.measures[k]) for k in self.measures)

    def _values(self, variant: str, measure: str) -> list[float | None]:
        designs = {design.name: design for design in self.designs}
        for name, known in ((variant, designs), (measure, self.designs[0].outcomes[0].measures)):
            if name not in known:
                raise ValueError(f"the study has no {name!r}; {suggestion(name, known)}")
        return [outcome.measures[measure] for outcome in designs[variant].outcomes]
