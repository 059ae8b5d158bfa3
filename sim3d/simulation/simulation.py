"""A running city."""

import operator
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from sim3d.engine import commands
from sim3d.engine.core.make_world import make_world
from sim3d.engine.core.runner import Runner
from sim3d.engine.demand import placement
from sim3d.engine.entry_points import load_engine
from sim3d.importers import open_level
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.machines import CHARTS, Chart
from sim3d.machines.compiler import compile_charts
from sim3d.network import Network, build_network
from sim3d.simulation import live_edit, own_percepts
from sim3d.simulation.checkpoints import archive
from sim3d.simulation.inspection.explanations import explanation
from sim3d.simulation.interventions import Interventions
from sim3d.simulation.measures import totals
from sim3d.simulation.measures.places import Places
from sim3d.simulation.observer import Observer
from sim3d.simulation.signal_control import Controller, Detectors
from sim3d.simulation.snapshot import Rays, SignalChange, Snapshot, StateChange

MAX_SEED = 2**63 - 1
MAX_SECONDS = 10**9


class Simulation(Interventions):
    """A level with its agents, at time 0 until it is stepped.

    `level` is a bundled level's name, a path or a `Level`. `vehicles` and `pedestrians` replace
    its population. `machines` are changed charts to use in place of the standard ones. With
    `rays` off, agents are blind to obstacles. `network` is the level's, if it is already built.
    """

    def __init__(
        self,
        level: str | Path | Level = "four_blocks",
        seed: int = 1,
        *,
        vehicles: int | None = None,
        pedestrians: int | None = None,
        machines: Iterable[Chart] = (),
        rays: bool = True,
        network: Network | None = None,
    ) -> None:
        self.seed = operator.index(seed)
        if not 0 <= self.seed <= MAX_SEED:
            raise ValueError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed}")
        self.level = _with_population(level, vehicles=vehicles, pedestrians=pedestrians)
        if network is not None and self.level is not level:
            raise ValueError("a network goes with the `Level` that it was built from, unchanged")
        charts = _choose_charts(machines)
        self._own_percepts = own_percepts.own_percepts_of(charts)
        self._charts = compile_charts(list(charts.values()))
        self._listeners: dict[type, list[Callable[[Any], Any]]] = {
            StateChange: [],
            SignalChange: [],
        }
        self._start(network or build_network(self.level), rays)
        self._populate()

    def _start(self, network: Network, rays: bool) -> None:
        self.tick = self.level.settings.tick_s
        self._after_tick: list[Callable[[], None]] = []
        self._build_on(network)
        self._run["rays"] = rays
        load_engine(self._world)
        commands.start(self._world, self._charts.initial["signal"], self._charts.initial["weather"])

    def _populate(self) -> None:
        population = self.level.population
        placement.populate(self._world, population.vehicles, population.pedestrians)

    def _build_on(self, network: Network) -> None:
        self.network = network
        self._world = make_world(self.level, network.tables, self._charts, self.seed)
        self._run, self._runner = self._world.run[0], Runner(self._world)
        self._observer = Observer(self._world, network, self._charts)
        self._places = Places(self._world, network)
        self._detectors = Detectors(self._world, self._places)

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._observer.time_of(self._run["tick"])

    def step(self) -> None:
        """Advance by one tick."""
        self._advance(1)

    def run(self, seconds: float) -> None:
        """Advance by the whole number of ticks nearest to `seconds`."""
        self._advance(self.ticks_in(seconds))

    def ticks_in(self, seconds: float) -> int:
        if not 0 <= seconds <= MAX_SECONDS:
            raise ValueError(f"seconds must be from 0 to {MAX_SECONDS:,}, not {seconds}")
        return round(seconds / self.tick)

    def snapshot(self) -> Snapshot:
        return self._observer.snapshot()

    def rays(self) -> Rays:
        """Everyone's rays, as they are now."""
        return self._observer.rays()

    def explain(self, agent: int) -> str:
        """An agent's state, and the reason for what it is doing."""
        return explanation(self._world, self.network, self._charts, self._observer.row_of(agent)[0])

    def digest(self) -> str:
        """A hash of the present state. Equal runs have equal digests."""
        return self._observer.digest()

    def summary(self) -> dict[str, Any]:
        """The measures of the run so far."""
        run = {"level": self.level.name, "seconds": self.time, "seed": self.seed, "tick": self.tick}
        figures = (
            totals.totals(self._world) | totals.city_life(self._world) | {"digest": self.digest()}
        )
        return run | figures | self._places.figures()

    def save(self, path: str | Path) -> None:
        """Write a checkpoint, from which `load` goes on exactly as this run would."""
        level = self.level.model_dump(mode="json", by_alias=True)
        archive.write(Path(path), {"seed": self.seed, "level": level}, self._world)

    @classmethod
    def load(cls, path: str | Path, machines: Iterable[Chart] = ()) -> Self:
        """Restore a checkpoint. A run with changed charts needs the same `machines` again."""
        try:
            header, columns = archive.read(path)
            level = level_from_document(header["level"], "its level")
            simulation = cls(level, header["seed"], machines=machines)
            if header["version"] == 1:
                columns = archive.migrated(columns, simulation._world, simulation._charts)
            tables = archive.stored_network(columns, simulation.network.tables)
            simulation._build_on(replace(simulation.network, tables=tables))
            archive.restore(columns, simulation._world)
        except ValueError as error:
            raise ValueError(f"{path}: cannot be restored: {error}") from None
        commands.reindex(simulation._world)
        return simulation

    def carried_to(self, level: Level, network: Network | None = None) -> Self:
        """A simulation of a changed level that goes on from this moment, with the same charts.

        Everyone whose ground is the same stays where they are. This simulation is left as it was.
        """
        changed = copy(self)
        changed.level, changed._listeners = level, {kind: [] for kind in self._listeners}
        changed._start(network or build_network(level), bool(self._run["rays"]))
        if live_edit.can_carry(self.level, level):
            cities = (live_edit.City(s.level, s.network, s._world) for s in (self, changed))
            live_edit.carry(*cities)
        else:
            changed._populate()
        return changed

    @property
    def signalised(self) -> list[str]:
        """The junctions that have signals. Those that act as one are listed once."""
        return list(dict.fromkeys(self.network.joined[name] for name in self.network.controllers))

    def controller(self, junction: str) -> Controller:
        """A junction's signals, to read their phases, change the plan or force a phase."""
        return Controller(self._world, self.network, self._detectors, junction)

    def on_change(self, callback: Callable[[StateChange], Any]) -> Callable[[StateChange], Any]:
        """Call a function after each tick, for each agent whose state changed in it."""
        self._listeners[StateChange].append(callback)
        return callback

    def on_signal(self, callback: Callable[[SignalChange], Any]) -> Callable[[SignalChange], Any]:
        """Call a function after each tick, for each signal that changed in it."""
        self._listeners[SignalChange].append(callback)
        return callback

    def remove_callback(self, callback: Callable[[Any], Any]) -> None:
        for kind, listeners in self._listeners.items():
            self._listeners[kind] = [each for each in listeners if each != callback]

    def _advance(self, ticks: int) -> None:
        while ticks > 0:
            is_watched = any(self._listeners.values())
            if self._own_percepts:
                own_percepts.sense(self._own_percepts, self._observer)
            is_stepped = is_watched or self._own_percepts or self._after_tick
            ticks -= self._runner.run_some(1 if is_stepped else ticks)
            for note in self._after_tick:
                note()
            changes = list(self._observer.changes()) if is_watched else []
            for change in changes:
                for callback in self._listeners[type(change)]:
                    callback(change)


def _with_population(level: str | Path | Level, **counts: int | None) -> Level:
    overrides: dict[str, Any] = {
        f"population.{key}": operator.index(n) for key, n in counts.items() if n is not None
    }
    level = level if isinstance(level, Level) else open_level(level)
    if counts["vehicles"] == 0 and level.population.vehicles:
        overrides["bus_lines"] = {}  # their buses are part of that population
    if not overrides:
        return level
    return level_from_document(level.model_dump(by_alias=True), level.source, overrides)


def _choose_charts(machines: Iterable[Chart]) -> dict[str, Chart]:
    given: dict[str, Chart] = {}
    for chart in machines:
        if not isinstance(chart, Chart):
            raise TypeError(f"machines holds charts, such as VehicleMachine(), not {chart!r}")
        if chart.name in given:
            raise ValueError(f"machines holds two {chart.name} charts")
        if chart.name in ("signal", "weather") and chart.own_percepts:
            raise ValueError("only vehicles, buses and pedestrians can have percepts of their own")
        given[chart.name] = chart
    return {name: given.get(name) or standard() for name, standard in CHARTS.items()}
