"""The designs that a study compares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, get_args

from sim3d.errors import LevelError, suggestion
from sim3d.importers import source_text
from sim3d.level import Level, parse_level
from sim3d.level.junction import StandardPlan
from sim3d.level.reading import Overrides, level_from_document
from sim3d.machines import Chart, Role
from sim3d.network import build_network
from sim3d.simulation import Simulation
from sim3d.study.alternatives import MOST_DESIGNS, alternatives_at
from sim3d.study.max_pressure import max_pressure

Control = Callable[[Simulation], object]

PLANS = get_args(StandardPlan)
CONTROLLERS: dict[str, Control | None] = {"planned": None, "max-pressure": max_pressure}
MAX_VARIANTS = 100


class Variant(NamedTuple):
    """One design. Its `control`, if any, is called with the simulation every second."""

    name: str
    level: Level
    control: Control | None = None
    machines: Sequence[Chart | Role] = ()
    notes: Sequence[str] = ()  # what was assumed in making it


def variants(
    *levels: str | Path,
    plans: Sequence[str] = (),
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    controllers: Sequence[str] = (),
    alternatives: str | None = None,
    settings: Overrides | None = None,
    machines: Sequence[Chart | Role] = (),
) -> list[Variant]:
    """Every combination of a level, a value of each sweep, a plan and a controller.

    `alternatives` names a junction to try as a signal, an all-way stop and a roundabout.
    """
    if alternatives is not None and (plans or controllers):
        raise ValueError("plans and controllers are for signals, so do not go with alternatives")
    sweeps = sweeps or {}
    plans = [_known(name, PLANS, "plan") for name in plans]
    controllers = [_known(name, CONTROLLERS, "controller") for name in controllers]
    count = len(levels) * prod(map(len, [*sweeps.values(), plans or [0], controllers or [0]]))
    count *= 1 if alternatives is None else MOST_DESIGNS
    if not 1 <= count <= MAX_VARIANTS:
        raise ValueError(f"a study has 1 to {MAX_VARIANTS} variants, not {count:,}")
    if both := sweeps.keys() & (settings or {}).keys():
        raise ValueError(f"{min(both)} is both set and swept; leave one out")
    made: list[Variant] = []
    for source, label in zip(levels, _labels(levels), strict=True):
        text = source_text(source)[0]
        for values in product(*sweeps.values()):
            swept = dict(zip(sweeps, values, strict=True))
            overrides = {**(settings or {}), **swept}
            # A head start is for those of the variants that run that plan.
            head_starts = {
                key: overrides.pop(key)
                for key in list(overrides)
                if plans and key.endswith(".head_start_s")
            }
            if head_starts and "lpi" not in plans:
                raise LevelError("head_start_s has no effect unless one of the plans is lpi")
            level = parse_level(text, str(source), overrides)
            words = [label] * (len(levels) > 1) + _spelt(swept)
            if alternatives is not None:
                made += _alternatives(level, alternatives, words, machines)
                continue
            for plan, controller in product(plans or [""], controllers or [""]):
                name = ", ".join(filter(None, [*words, plan, controller])) or label
                design = _with_plan(level, plan, head_starts) if plan else level
                made.append(Variant(name, design, CONTROLLERS.get(controller), machines))
    return _numbered(made)


def _alternatives(
    level: Level, junction: str, words: list[str], machines: Sequence[Chart | Role]
) -> Iterator[Variant]:
    for name, design, notes in alternatives_at(level, junction):
        notes = [f"({', '.join(words)}) " * bool(words) + note for note in notes]
        yield Variant(", ".join([*words, name]), design, None, machines, notes)


def _known(name: str, names: Iterable[str], sort: str) -> str:
    if name.lower() not in names:
        raise ValueError(f"there is no {sort} named {name!r}; {suggestion(name, names)}")
    return name.lower()


def _labels(sources: Sequence[str | Path]) -> list[str]:
    """Files go by their names, and by their paths only where those are alike."""
    stems = [Path(source).stem for source in sources]
    return stems if len(set(stems)) == len(set(sources)) else list(map(str, sources))


def _spelt(swept: Mapping[str, Any]) -> list[str]:
    ends = [key.rpartition(".")[2] for key in swept]
    names = ends if len(set(ends)) == len(ends) else swept
    return [f"{name}={value}" for name, value in zip(names, swept.values(), strict=True)]


def _numbered(made: list[Variant]) -> list[Variant]:
    seen = Counter[str]()
    for index, variant in enumerate(made):
        seen[variant.name] += 1
        if seen[variant.name] > 1:
            made[index] = variant._replace(name=f"{variant.name} ({seen[variant.name]})")
    return made


def _with_plan(level: Level, plan: str, head_starts: Overrides) -> Level:
    signals = {name: spec for name, spec in level.junctions.items() if spec.control == "signal"}
    if not signals:
        raise LevelError(f"{level.source}: it has no signal to run the plan {plan!r}")
    for name, spec in signals.items():
        if spec.phases:
            cause = f"it has phases of its own, which the plan {plan!r} would replace"
            raise LevelError(
                f"{level.source}: junctions.{name}: {cause}; compare two files instead"
            )
    # Of junctions that act as one, only those that hold the timing may name a plan.
    holders = build_network(level).joined.values() if len(signals) > 1 else signals
    changes: dict[str, Any] = {
        f"junctions.{name}.plan": plan
        for name, spec in signals.items()
        if spec.timing or name in holders
    }
    changes |= (
        head_starts if plan == "lpi" else {f"junctions.{n}.head_start_s": None for n in signals}
    )
    return level_from_document(level.model_dump(by_alias=True), level.source, changes)
