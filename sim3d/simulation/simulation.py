"""A running city."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from sim3d.compiling import NONE
from sim3d.engine import commands, placing
from sim3d.engine.building import MAX_OBSTACLE_M, MAX_OBSTACLES, build_world
from sim3d.engine.loading import load_engine
from sim3d.engine.tick import advance
from sim3d.errors import suggestion
from sim3d.level import Level, load_level
from sim3d.level.fields import MAX_COORDINATE_M
from sim3d.level.reading import level_from_document
from sim3d.machines import CHARTS, Chart
from sim3d.machines.compiler import compile_charts
from sim3d.network import Network, build_network
from sim3d.simulation import checkpoint, locating, measures
from sim3d.simulation.observing import KIND_NAMES, Observer
from sim3d.simulation.signal_control import Controller
from sim3d.simulation.snapshot import Rays, SignalChange, Snapshot, StateChange

MAX_SEED = 2**63 - 1
MAX_SECONDS = 10**9
TICKS_PER_CALL = 200  # Ctrl+C is heard between calls


class Simulation:
    """A level with its agents, at time 0 until it is stepped.

    `level` is a bundled level's name, a path or a `Level`. `vehicles` and `pedestrians` replace
    its population. `machines` are changed charts to use in place of the standard ones. With
    `rays` off, agents are blind to obstacles.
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
    ) -> None:
        self.seed = operator.index(seed)
        if not 0 <= self.seed <= MAX_SEED:
            raise ValueError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed}")
        self.level = _with_population(level, vehicles=vehicles, pedestrians=pedestrians)
        self.tick = self.level.settings.tick_s
        charts = _choose_charts(machines)
        self._own_percepts = [
            (name, percept, chart.percepts.index(percept), function)
            for name, chart in charts.items()
            for percept, function in chart.own_percepts.items()
        ]
        self._charts = compile_charts(list(charts.values()))
        self._build_on(build_network(self.level))
        self._run["rays"] = rays
        self._listeners: dict[type, list[Callable[[Any], Any]]] = {
            StateChange: [],
            SignalChange: [],
        }
        load_engine(self._world)
        commands.start(self._world, self._charts.initial["signal"])
        population = self.level.population
        placing.populate(self._world, population.vehicles, population.pedestrians)

    def _build_on(self, network: Network) -> None:
        self.network = network
        self._world = build_world(self.level, network.tables, self._charts, self.seed)
        self._run = self._world.run[0]
        self._observer = Observer(self._world, network, self._charts)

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
        return self._observer.explain(agent)

    def digest(self) -> str:
        """A hash of the present state. Equal runs have equal digests."""
        return self._observer.digest()

    def summary(self) -> dict[str, Any]:
        """The measures of the run so far."""
        run = {"level": self.level.name, "seconds": self.time, "seed": self.seed, "tick": self.tick}
        figures = measures.totals(self._world, self.level) | {"digest": self.digest()}
        return run | figures | measures.by_place(self._world, self.network)

    def save(self, path: str | Path) -> None:
        """Write a checkpoint, from which `load` goes on exactly as this run would."""
        level = self.level.model_dump(mode="json", by_alias=True)
        checkpoint.write(Path(path), {"seed": self.seed, "level": level}, self._world)

    @classmethod
    def load(cls, path: str | Path, machines: Iterable[Chart] = ()) -> Self:
        """Restore a checkpoint. A run with changed charts needs the same `machines` again."""
        try:
            header, columns = checkpoint.read(path)
            level = level_from_document(header["level"], "its level")
            simulation = cls(level, header["seed"], machines=machines)
            tables = checkpoint.stored_network(columns, simulation.network.tables)
            simulation._build_on(replace(simulation.network, tables=tables))
            checkpoint.restore(columns, simulation._world)
        except ValueError as error:
            raise ValueError(f"{path}: cannot be restored: {error}") from None
        commands.reindex(simulation._world)
        return simulation

    def controller(self, junction: str) -> Controller:
        """A junction's signals, to read their phases, change the plan or force a phase."""
        return Controller(self._world, self.network, junction)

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

    def place_obstacle(
        self, x: float, y: float, length: float = 2, width: float = 2, heading: float = 0
    ) -> int:
        """Drop a box, and return its id. It lands once nobody is under it or too near to stop."""
        if not (
            abs(x) <= MAX_COORDINATE_M and abs(y) <= MAX_COORDINATE_M and math.isfinite(heading)
        ):
            raise ValueError(f"cannot place an obstacle at ({x}, {y}) with heading {heading}")
        if not (0 < length <= MAX_OBSTACLE_M and 0 < width <= MAX_OBSTACLE_M):
            raise ValueError(f"an obstacle's sides are above 0 and at most {MAX_OBSTACLE_M:g} m")
        if self._run["obstacle_count"] == MAX_OBSTACLES:
            raise ValueError(f"at most {MAX_OBSTACLES} obstacles at a time")
        obstacle = int(self._run["next_id"])
        hand, z = self.network.hand, locating.surface_height(self.network, x, y)
        box = x, y * hand, z, math.cos(heading), math.sin(heading) * hand, length / 2, width / 2
        self._world.obstacles[self._run["obstacle_count"]] = obstacle, box, False
        self._run["next_id"] += 1
        self._run["obstacle_count"] += 1
        commands.refresh(self._world)
        return obstacle

    def remove_obstacle(self, obstacle: int) -> None:
        present = self._observer.obstacles()
        kept = present[present["id"] != obstacle]
        if len(kept) == len(present):
            raise ValueError(f"there is no obstacle with id {obstacle}")
        present[: len(kept)] = kept
        self._run["obstacle_count"] = len(kept)
        commands.refresh(self._world)

    def add_vehicle(
        self,
        road: str,
        towards: str,
        metres_to_line: float | None = None,
        *,
        onto: str | None = None,
        lane: int | None = None,
        kind: str = "car",
        speed: float = math.inf,
    ) -> int:
        """Put a vehicle on a road, heading for a junction or gate, and return its id.

        It starts at the far end unless told otherwise, at `speed` or as much of it as is
        comfortable there. `onto` is the road that it means to take next. Lanes count from 1 at
        the kerb.
        """
        if kind not in KIND_NAMES[:-1]:
            raise ValueError(f"unknown kind {kind!r}; {suggestion(kind, KIND_NAMES[:-1])}")
        network, build = self.network, KIND_NAMES.index(kind)
        way = locating.find_way(network, road, towards)
        movement = NONE if onto is None else locating.find_movement(network, way, onto, build)
        index = locating.find_lane(network, way, lane, movement)
        lane_m, opens_m = (
            network.tables.lanes["path"]["length"][index],
            network.tables.lanes["opens_at"][index],
        )
        farthest = lane_m - opens_m - self._world.kinds["length"][build]
        metres = farthest if metres_to_line is None else metres_to_line
        if not (0 <= metres <= farthest and speed >= 0):
            raise ValueError(f"metres_to_line is from 0 to {farthest:.1f} here, and speed from 0")
        return placing.place_vehicle(
            self._world, build, index, lane_m - metres, float(speed), movement
        )

    def add_pedestrian(
        self, x: float, y: float, heading: float = 0, *, crossing: tuple[str, str] | None = None
    ) -> int:
        """Put a person on the sidewalk nearest a point, and return their id.

        `crossing` is the road and junction of the crosswalk that they mean to use. Within 3 m of
        its end, they start at the kerb.
        """
        sidewalk, along, direction, left = locating.find_sidewalk(self.network, x, y, heading)
        kerb = NONE if crossing is None else locating.find_kerb(self.network, *crossing, (x, y))
        if kerb != NONE:
            place = self._world.kerbs[kerb]
            if place["sidewalk"] != sidewalk:
                raise ValueError(f"the sidewalk at ({x:g}, {y:g}) does not lead to that crosswalk")
            along = place["along"] if abs(place["along"] - along) < 3 else along
        return placing.place_person(self._world, (sidewalk, float(along), direction, left), kerb)

    def _advance(self, ticks: int) -> None:
        while ticks > 0:
            is_watched = any(self._listeners.values())
            if self._own_percepts:
                self._sense_own_percepts()
            batch = 1 if is_watched or self._own_percepts else min(ticks, TICKS_PER_CALL)
            ticks -= advance(self._world, batch)
            changes = list(self._observer.changes()) if is_watched else []
            self._run["change_count"] = 0
            for change in changes:
                for callback in self._listeners[type(change)]:
                    callback(change)

    def _sense_own_percepts(self) -> None:
        now = self.snapshot()
        tables = {"vehicle": self._observer.vehicles(), "pedestrian": self._observer.people()}
        for table in tables.values():
            table["mind"]["own_percepts"] = 0
        for chart, name, bit, function in self._own_percepts:
            holds = np.asarray(function(now), bool)
            if holds.shape not in ((), now.id.shape):
                raise ValueError(f"percept {name!r} must give one value, or one for each row")
            ids = now.id[np.broadcast_to(holds, now.id.shape)]
            table = tables[chart]
            table["mind"]["own_percepts"] |= np.isin(table["id"], ids).astype(np.int64) << bit


def _with_population(level: str | Path | Level, **counts: int | None) -> Level:
    overrides = {f"population.{k}": operator.index(n) for k, n in counts.items() if n is not None}
    if not isinstance(level, Level):
        return load_level(level, overrides)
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
        if chart.name == "signal" and chart.own_percepts:
            raise ValueError("only vehicles and pedestrians can have percepts of their own")
        given[chart.name] = chart
    return {name: given.get(name) or standard() for name, standard in CHARTS.items()}
