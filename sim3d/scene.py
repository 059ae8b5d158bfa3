"""Small scenes for behaviour tests: place each actor in a line, run, and see what they did."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from sim3d.errors import suggestion
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION
from sim3d.machines.cast import Machines
from sim3d.simulation import Simulation, StateChange

CENTRE = "centre"
ARM_M = 120.0
OFF_KERB_M = 2.0
COMPASS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}  # clockwise
QUARTERS_CLOCKWISE = {"left": 1, "straight": 2, "right": 3, "back": 0}
AXES = {"north-south": ["north", "south"], "east-west": ["east", "west"]}


class Actor:
    """A vehicle, person or obstacle in a scene. Its attributes follow the simulation."""

    def __init__(self, scene: "Scene", agent: int) -> None:
        self._scene, self.id = scene, agent
        self.changes: list[StateChange] = []  # its changes of state so far

    def __repr__(self) -> str:
        return f"<{self.id} {self.explain()}>" if self.is_present else f"<{self.id}>"

    def __getattr__(self, column: str) -> Any:
        """Any column of the snapshot: `state`, `speed`, `x`, `y`, `heading` and so on."""
        now = self._scene.simulation.snapshot()
        values = getattr(now, column)
        rows = np.flatnonzero(now.id == self.id)
        if not len(rows):
            raise AttributeError(f"{self.id} is not a vehicle or person on the street")
        return values[rows[0]].item()

    @property
    def is_present(self) -> bool:
        """Whether it is on the street."""
        return self.id in self._scene.simulation.snapshot().id

    @property
    def blocked_by(self) -> "Actor | None":
        """The actor that it waits for."""
        return self._scene.actors.get(self.__getattr__("blocked_by"))

    @property
    def states(self) -> list[str]:
        """The states that it has entered so far, in order."""
        return [change.dest for change in self.changes]

    @property
    def memory(self) -> dict[str, float]:
        """The numbers that it remembers, by name."""
        return self._scene.simulation.memory(self.id)

    def explain(self) -> str:
        """Its state, and the reason for what it is doing."""
        return self._scene.simulation.explain(self.id)


class Scene:
    """Any level, without its population.

    `car` and `person` suit a level whose roads are named after the compass and meet at a junction
    named "centre", as those of `crossroads` and `street` do.
    """

    def __init__(
        self,
        level: str | Path | Level,
        seed: int = 1,
        machines: Machines = (),
        rays: bool = True,
    ) -> None:
        #: the scene's own, to add agents to or to view
        self.simulation = Simulation(
            level, seed, vehicles=0, pedestrians=0, machines=machines, rays=rays
        )
        self.actors: dict[int, Actor] = {}
        self.simulation.on_change(self._note)

    @classmethod
    def crossroads(
        cls,
        green: str | None = None,
        *,
        control: str = "signal",
        signs_on: str | None = None,
        crosswalks: list[str] | None = None,
        lanes: int = 1,
        junction: dict[str, Any] | None = None,
        settings: dict[str, Any] | None = None,
        **options: Any,
    ) -> Self:
        """Four 120 m arms. `green` and `signs_on` name an axis: "north-south" or "east-west".

        `junction` and `settings` hold further keys of a level; `options` go to `Scene` itself.
        """
        junction = {"control": control, "crosswalks": crosswalks, **(junction or {})}
        if green:
            junction["first_green"] = _choose("axis", green, AXES)[0]
        if signs_on:
            junction["signs_on"] = _choose("axis", signs_on, AXES)
        return cls(_star(COMPASS, junction, settings, lanes), **options)

    @classmethod
    def street(
        cls, *, lanes: int = 1, settings: dict[str, Any] | None = None, **options: Any
    ) -> Self:
        """A street from west to east, with a zebra crossing just east of its middle."""
        return cls(_star(AXES["east-west"], {"crosswalks": ["east"]}, settings, lanes), **options)

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self.simulation.time

    def car(
        self,
        coming_from: str,
        turning: str = "straight",
        metres_to_line: float | None = None,
        *,
        lane: int | None = None,
        kind: str | None = None,
        speed: float = math.inf,
        role: str = "vehicle",
    ) -> Actor:
        """A vehicle on its way in, at `speed` or as much of it as is comfortable there."""
        _choose("arm", coming_from, COMPASS)
        arms = list(COMPASS)
        onto = arms[(arms.index(coming_from) + _choose("turn", turning, QUARTERS_CLOCKWISE)) % 4]
        agent = self.simulation.add_vehicle(
            coming_from,
            CENTRE,
            metres_to_line,
            onto=onto,
            lane=lane,
            kind=kind,
            speed=speed,
            role=role,
        )
        return self.actor(agent)

    def person(
        self,
        crossing: str,
        coming_from: str = "",
        metres_to_kerb: float = 0,
        *,
        role: str = "pedestrian",
    ) -> Actor:
        """A person who means to cross an arm, from the kerb on the side named.

        They stand at the kerb, or walk up to it along the arm from 6 m or more away.
        """
        outward = np.array(_choose("arm", crossing, COMPASS))
        sides = {name: np.array(way) for name, way in COMPASS.items() if outward @ way == 0}
        side = _choose("side", coming_from or next(iter(sides)), sides)
        crosswalks = self.simulation.network.layout.crosswalks
        kerbs = [np.array(end) for walk in crosswalks for end in (walk.start, walk.end)]
        kerb = max(kerbs, key=lambda end: end @ (outward + side / 2))
        x, y = kerb + outward * metres_to_kerb + side * OFF_KERB_M
        heading = math.atan2(-outward[1], -outward[0])
        return self.actor(
            self.simulation.add_pedestrian(x, y, heading, crossing=(crossing, CENTRE), role=role)
        )

    def walker(
        self,
        x: float,
        y: float,
        towards: str = "east",
        to: tuple[float, float] | None = None,
        *,
        role: str = "pedestrian",
    ) -> Actor:
        """A person on the sidewalk nearest a point, bound for a point of the compass or a door."""
        east, north = _choose("direction", towards, COMPASS)
        return self.actor(
            self.simulation.add_pedestrian(x, y, math.atan2(north, east), to=to, role=role)
        )

    def obstacle(self, x: float, y: float, length: float = 2, width: float = 2) -> Actor:
        """Drop a box."""
        return self.actor(self.simulation.place_obstacle(x, y, length, width))

    def remove(self, obstacle: Actor) -> None:
        """Take a box away."""
        self.simulation.remove_obstacle(obstacle.id)

    def actor(self, agent: int) -> Actor:
        """The actor for an id, such as one from `simulation.add_vehicle`."""
        return self.actors.setdefault(agent, Actor(self, agent))

    def signal(self, arm: str, walk: bool = False) -> str:
        """What traffic from an arm is shown; with `walk`, what those crossing it are."""
        return self.simulation.snapshot().signals[f"{CENTRE}:{arm}" + ":walk" * walk]

    def run(self, seconds: float) -> None:
        """Advance, as a simulation does."""
        self.simulation.run(seconds)

    def run_until(self, condition: Callable[[], Any], within: float = 120) -> None:
        """Step until the condition holds. If it never does, fail and say what everyone is doing."""
        deadline = self.time + within
        while not condition():
            if self.time >= deadline:
                cast = "".join(f"\n  {actor}" for actor in self.actors.values() if actor.is_present)
                raise AssertionError(f"the condition did not hold within {within:g} s:{cast}")
            self.simulation.step()

    def _note(self, change: StateChange) -> None:
        self.actor(change.id).changes.append(change)


def _choose(what: str, name: str, choices: dict[str, Any]) -> Any:
    if name not in choices:
        raise ValueError(f"unknown {what} {name!r}; {suggestion(name, choices)}")
    return choices[name]


def _star(
    arms: Iterable[str], junction: dict[str, Any], settings: dict[str, Any] | None, lanes: int
) -> Level:
    """Straight roads from one junction out to gates."""
    document = {
        "version": VERSION,
        "name": "Scene",
        "settings": settings or {},
        "drivers": {"yield_share": 1},  # so that a test does not turn on who is driving
        "junctions": {CENTRE: {"at": (0, 0), **junction}},
        "gates": {f"{arm}_gate": {"at": [ARM_M * part for part in COMPASS[arm]]} for arm in arms},
        "roads": {arm: {"from": CENTRE, "to": f"{arm}_gate", "lanes": lanes} for arm in arms},
    }
    return level_from_document(document, "scene")
