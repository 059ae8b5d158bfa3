"""What a study found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from sim3d.errors import suggestion
from sim3d.network import Network
from sim3d.simulation import Phase, Simulation
from sim3d.study.intervals import Estimate, estimate, paired
from sim3d.study.jobs import Outcome

if TYPE_CHECKING:
    import pyarrow as pa

COLUMNS = {"variant": "string", "seed": "int64", "measure": "string", "value": "float64"}


class Design(NamedTuple):
    """A variant as it was built, and its outcome for each seed."""

    name: str
    title: str  # of its level
    network: Network
    phases: dict[str, list[Phase]]  # by junction
    plans: dict[str, str]
    is_controlled: bool  # its signals follow traffic, so their times are not the plan's
    outcomes: list[Outcome]

    @classmethod
    def of(cls, name: str, simulation: Simulation, *, is_controlled: bool = False) -> Self:
        level, signals = simulation.level, simulation.signalised
        phases = {each: simulation.controller(each).phases for each in signals}
        plans = {each: simulation.controller(each).plan for each in signals}
        is_controlled |= any(level.junctions[each].actuated for each in signals)
        return cls(name, level.name, simulation.network, phases, plans, is_controlled, [])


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

    def mean(self, variant: str, measure: str) -> Estimate | None:
        return estimate(self._values(variant, measure))

    def difference(self, variant: str, measure: str) -> Estimate | None:
        """A variant less the baseline, paired by seed."""
        return paired(self._values(variant, measure), self._values(self.designs[0].name, measure))

    def rows(self) -> Iterator[tuple[str, int, str, float | None]]:
        for design in self.designs:
            for seed, outcome in zip(self.seeds, design.outcomes, strict=True):
                yield from ((design.name, seed, *each) for each in outcome.measures.items())

    def _values(self, variant: str, measure: str) -> list[float | None]:
        designs = {design.name: design for design in self.designs}
        for name, known in ((variant, designs), (measure, self.designs[0].outcomes[0].measures)):
            if name not in known:
                raise ValueError(f"the study has no {name!r}; {suggestion(name, known)}")
        return [outcome.measures[measure] for outcome in designs[variant].outcomes]
