"""A running city."""

import math
import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self

from sim3d.engine import commands
from sim3d.engine.core.make_world import Room, make_world
from sim3d.engine.core.runner import Runner
from sim3d.engine.demand import placement
from sim3d.engine.entry_points import load_engine
from sim3d.errors import printable
from sim3d.files import atomic_path
from sim3d.importers import open_level
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.machines import Chart, Role
from sim3d.machines.cast import Cast, Machines
from sim3d.machines.compiler import compile_charts
from sim3d.machines.roles import Look
from sim3d.network import Network, build_network
from sim3d.simulation import live_edit, own_percepts
from sim3d.simulation.checkpoints import checkpoint, tables
from sim3d.simulation.inspection.explanations import explanation
from sim3d.simulation.interventions import Interventions
from sim3d.simulation.measures import totals
from sim3d.simulation.measures.modes import mode_figures
from sim3d.simulation.measures.places import Places
from sim3d.simulation.measures.trips import Trips
from sim3d.simulation.observer import Observer
from sim3d.simulation.recasting import recast
from sim3d.simulation.signal_control import Controller, Detectors
from sim3d.simulation.snapshot import Rays, SignalChange, Snapshot, StateChange

MAX_SEED = 2**63 - 1
MAX_SECONDS = 10**9
SET_DOWN_NOTE = (
    "another version of sim3d wrote this, so the run was set down afresh on this one's streets. "
    "Everyone is there, but from now on it may differ from the unbroken run"
)


class Simulation(Interventions):
    """A level with its agents, at time 0 until it is stepped.

    `level` is a bundled level's name, a `Level`, or the path of a level or of a file to import.
    `seed` is from 0 to 2**63 - 1. `vehicles` and `pedestrians` replace its population, parked cars
    included. `machines` are roles, and charts to use in place of the standard ones. With `rays`
    off, agents are blind to obstacles. `network` is the level's, if it is already built.
    """

    def __init__(
        self,
        level: str | Path | Level = "four_blocks",
        seed: int = 1,
        *,
        vehicles: int | None = None,
        pedestrians: int | None = None,
        machines: Machines = (),
        rays: bool = True,
        network: Network | None = None,
    ) -> None:
        self.seed = operator.index(seed)  # as given
        if not 0 <= self.seed <= MAX_SEED:
            raise ValueError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed}")
        #: the validated `Level`
        self.level = _with_population(level, vehicles=vehicles, pedestrians=pedestrians)
        if network is not None and self.level is not level:
            raise ValueError("a network goes with the `Level` that it was built from, unchanged")
        self._use_charts(machines)
        _check_counts(self.level, self._cast.roles)
        self._start(network or build_network(self.level), Room())
        self._populate(rays)

    def _use_charts(self, machines: Machines) -> None:
        self._cast = cast = Cast(machines)
        self._own_percepts = own_percepts.own_percepts_of(cast.given)
        self._charts = compile_charts(cast)
        self._own_charts = [name for name in cast.given if not cast.is_standard(name)]
        self._listeners: dict[type, list[Callable[[Any], Any]]] = {
            StateChange: [],
            SignalChange: [],
        }

    def _start(self, network: Network, room: Room) -> None:
        self.tick = self.level.settings.tick_s  # the length of a step, in seconds
        self._after_tick: list[Callable[[], None]] = []
        self._build_on(network, room)
        load_engine(self._world)
        commands.start(self._world, self._charts.initial["signal"], self._charts.initial["weather"])

    def _populate(self, rays: bool) -> None:
        population, self._run["rays"] = self.level.population, rays
        placement.populate(
            self._world, population.vehicles, population.pedestrians, population.parked
        )

    def _build_on(self, network: Network, room: Room) -> None:
        self.network = network  # built from the level; its `layout` has the shapes
        self._world = make_world(self.level, network.tables, self._charts, self.seed, room)
        self._run, self._runner = self._world.run[0], Runner(self._world)
        self._observer = Observer(self._world, network, self._charts)
        self._places = Places(self._world, self.level, network)
        self._detectors = Detectors(self._world, self._places)

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._observer.time_of(self._run["tick"])

    @property
    def machines(self) -> list[Chart | Role]:
        """The charts and roles that it was given."""
        return list(self._cast.machines)

    @property
    def looks(self) -> dict[str, Look]:
        """Each role's colour, model and beacon."""
        return {role.name: role.look for role in self._cast.roles}

    def step(self) -> None:
        """Advance by one tick."""
        self._advance(1)

    def run(self, seconds: float) -> None:
        """Advance by the whole number of ticks nearest to `seconds`."""
        self._advance(self.ticks_in(seconds))

    def ticks_in(self, seconds: float) -> int:
        """How many steps `run` would take."""
        if not 0 <= seconds <= MAX_SECONDS:
            raise ValueError(f"seconds must be from 0 to {MAX_SECONDS:,}, not {seconds}")
        return round(seconds / self.tick)

    def snapshot(self) -> Snapshot:
        """Everyone's state, as it is now."""
        return self._observer.snapshot()

    def rays(self) -> Rays:
        """The straight pieces of all rays, as columns `id`, `start`, `end`, `z` and `hit`."""
        return self._observer.rays()

    def explain(self, agent: int) -> str:
        """An agent's state, and the reason for what it is doing."""
        return explanation(self._world, self.network, self._charts, self._observer.row_of(agent)[0])

    def memory(self, agent: int) -> dict[str, float]:
        """The numbers that an agent remembers, by name."""
        machine = self._observer.row_of(agent)[0]["machine"]
        names = self._charts.memory_of[self._charts.chart_of(machine["state"])]
        return dict(zip(names, machine["memory"].tolist(), strict=False))

    def digest(self) -> str:
        """A hash of the present state. Watching or recording a run does not change it."""
        return self._observer.digest()

    def summary(self) -> dict[str, Any]:
        """The measures of the run so far."""
        run = {
            "level": self.level.name,  # its name
            "seconds": self.time,  # the simulated time
            "seed": self.seed,  # that was run
            "tick": self.tick,  # the length of a step
            #: the least time at rest at a stop sign; 0 if none is asked
            "stop_time_s": float(self.level.settings.stop_time_s),
        }
        figures = totals.totals(self._world) | Trips.of(self._world).figures()
        figures |= totals.city_life(self._world) | {"digest": self.digest()}
        figures |= mode_figures(self._world, self.network, figures["pedestrian_delay"])
        return run | figures | self._places.figures()

    def save(self, path: str | Path) -> None:
        """Write a checkpoint, from which `load` goes on exactly as this run would."""
        with atomic_path(Path(path)) as scratch:
            checkpoint.write(scratch, self._city, self._own_charts)

    @classmethod
    def load(cls, path: str | Path, machines: Machines = ()) -> Self:
        """Restore a checkpoint. A run with changed charts needs the same `machines` again."""
        simulation = cls.__new__(cls)
        simulation._use_charts(machines)
        try:
            is_exact = simulation._restore(path)
        except ValueError as error:
            raise ValueError(f"{path}: cannot be restored: {error}") from None
        if not is_exact:
            print(f"sim3d: {printable(str(path))}: {SET_DOWN_NOTE}", file=sys.stderr)
        return simulation

    def _restore(self, file: str | Path | IO[bytes]) -> bool:
        """Returns whether the run goes on exactly."""
        self.level, self.seed, state, arrays = checkpoint.read(file, self._charts, self._own_charts)
        room = Room(*(len(arrays.get(key, ())) for key in ("turn_links.ahead", "people.id")))
        self._start(build_network(self.level), room if arrays else _room_for(state))
        if arrays and not tables.has_charts_of(arrays, self._world):
            raise ValueError(checkpoint.OTHER_CHARTS)
        if is_exact := tables.fits(arrays, self._world):
            stored = tables.stored_network(arrays, self.network.tables)
            self._build_on(replace(self.network, tables=stored), room)
            tables.restore(arrays, self._world)
            commands.reindex(self._world)
        else:
            with checkpoint.refusing_damage():
                live_edit.set_down(state, self.level, self._city, math.inf)
        return is_exact

    def __getstate__(self) -> tuple[bytes, list[Chart | Role]]:
        """A copy, or a pickle, is a checkpoint with its charts. Callbacks are left behind."""
        file = BytesIO()
        checkpoint.write(file, self._city, self._own_charts)
        return file.getvalue(), self.machines

    def __setstate__(self, state: tuple[bytes, list[Chart | Role]]) -> None:
        self._use_charts(state[1])
        self._restore(BytesIO(state[0]))

    def carried_to(self, level: Level, network: Network | None = None) -> Self:
        """A simulation of a changed level that goes on from this moment, with the same charts.

        Everyone whose ground is the same stays where they are. This simulation is left as it was.
        """
        changed = type(self).__new__(type(self))
        vars(changed).update(
            vars(self), level=level, _listeners={kind: [] for kind in self._listeners}
        )
        network = network or build_network(level)
        if live_edit.can_carry(self.level, level):
            state = live_edit.describe(self._city)
            changed._start(network, _room_for(state))
            live_edit.set_down(state, self.level, changed._city, live_edit.EDIT_REACH_M)
        else:
            changed._start(network, Room())
            changed._populate(bool(self._run["rays"]))
        return changed

    def with_machines(self, machines: Machines) -> Self:
        """A simulation that goes on from this moment with other charts and roles.

        Agents keep their roles and states by name. This simulation is left as it was.
        """
        changed, state = type(self).__new__(type(self)), live_edit.describe(self._city)
        changed.level, changed.seed = self.level, self.seed
        changed._use_charts(machines)
        _check_counts(self.level, changed._cast.roles)
        recast(state, [r for r in changed._cast.roles if r.name not in self._cast.given], self.seed)
        changed._start(self.network, _room_for(state))
        live_edit.set_down(state, self.level, changed._city, math.inf)
        return changed

    @property
    def _city(self) -> live_edit.City:
        return live_edit.City(self.level, self.network, self._charts, self._world)

    @property
    def signalised(self) -> list[str]:
        """The junctions that have signals. Those that share a controller are listed once."""
        firsts = {index: name for name, index in reversed(self.network.controllers.items())}
        return [self.network.joined[firsts[index]] for index in sorted(firsts)]

    def controller(self, junction: str) -> Controller:
        """A junction's signals, to read their phases, change the plan or force a phase."""
        return Controller(self._world, self.network, self._detectors, junction)

    def on_change(self, callback: Callable[[StateChange], Any]) -> Callable[[StateChange], Any]:
        """After each tick, call a function for each agent whose state changed in it.

        It receives a `StateChange(time, id, kind, source, dest, reason)`.
        """
        self._listeners[StateChange].append(callback)
        return callback

    def on_signal(self, callback: Callable[[SignalChange], Any]) -> Callable[[SignalChange], Any]:
        """Likewise for each signal, with a `SignalChange(time, signal, state)`."""
        self._listeners[SignalChange].append(callback)
        return callback

    def remove_callback(self, callback: Callable[[Any], Any]) -> None:
        """Stop calling a function."""
        for kind, listeners in self._listeners.items():
            self._listeners[kind] = [each for each in listeners if each != callback]

    def _advance(self, ticks: int) -> None:
        while ticks > 0:
            is_watched = any(self._listeners.values())
            if self._own_percepts:
                own_percepts.sense(self._own_percepts, self._observer, self._charts)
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
    if counts["vehicles"] is not None and _has_parking(level):
        overrides["population.parked"] = 0.0
    if counts["pedestrians"] == 0 and _has_parking(level):
        overrides["population.drivers_get_out"] = False
    if counts["vehicles"] == 0 and level.population.vehicles:
        overrides["bus_lines"] = {}  # their buses are part of that population
    if not overrides:
        return level
    return level_from_document(level.model_dump(by_alias=True), level.source, overrides)


def _has_parking(level: Level) -> bool:
    return any(
        road.parking != "none" or any(strip.type == "parking" for strip in road.section or ())
        for road in level.roads.values()
    )


def _room_for(state: live_edit.RunState) -> Room:
    return Room(len(state["vehicles"]["id"]), len(state["people"]["id"]))


def _check_counts(level: Level, roles: list[Role]) -> None:
    """Without a population there may be arrivals, or agents placed by hand."""
    for sort, held in level.population.model_dump(include={"vehicles", "pedestrians"}).items():
        wanted = sum(role.count for role in roles if role.is_person == (sort == "pedestrians"))
        if 0 < held < wanted and not level.driven():
            raise ValueError(f"the roles' counts ask for {wanted} {sort}, and the level has {held}")
