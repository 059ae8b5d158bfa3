"""The junction whose control is to change: its flows, and the level with other keys there."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim3d.errors import LevelError, listed, suggestion
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.level.drivers import Drivers
from sim3d.level.junction import CONTROLS_BY_KEY
from sim3d.level.reading import level_from_document
from sim3d.network import Network, build_network
from sim3d.network.roads.legs import ShapeCache
from sim3d.simulation import Simulation
from sim3d.simulation.measures.losses import run_for_losses
from sim3d.study.alternatives.sharing import hand_over_controller
from sim3d.study.retiming.objective import Objective
from sim3d.study.retiming.steady_demand import with_steady_demand
from sim3d.study.retiming.trials import Span
from sim3d.study.retiming.writing import Document

Made = tuple[Level, list[str]]  # and what was assumed
Way = tuple[str, str]

HOUR = Span(warm_up_s=300, seconds=3600)
COUNTED_S = 1800
FLOW_SEED = 2**40  # that no study is likely to use
LANE_KEYS = ("lane_use", "turns_into", "turns", "banned_turns")


class Attempt(NamedTuple):
    keys: Document  # of the junction; None leaves one out
    notes: list[str]
    roads: Document | None = None  # keys of its roads


class Site:
    def __init__(self, level: Level, junction: str) -> None:
        self.level, self._shapes = level, ShapeCache()
        self.network = network = build_network(level, self._shapes)
        self.name = network.joined[_named(level, junction)]
        self.members = [name for name, joined in network.joined.items() if joined == self.name]
        self.movements = [at for at, m in enumerate(network.movements) if m.junction == self.name]
        ways = network.tables.movements["from_way"][self.movements].tolist()
        self.ways_in = {network.ways[way][0]: way for way in ways}
        self.roads_in = list(self.ways_in)
        if len(level.roads_by_place()[self.name]) == 1:
            raise LevelError(f"{level.source}: {self.name} is a dead end, which has no control")

    def lanes_of(self, road: str) -> Table:
        """Those for cars, coming in."""
        lanes = self.network.tables.lanes
        return lanes[(lanes["way"] == self.ways_in[road]) & ~lanes["is_reserved"]]

    @cached_property
    def lanes_in(self) -> dict[str, int]:
        return {road: len(self.lanes_of(road)) for road in self.roads_in}

    def demand(self, network: Network) -> Table:
        """Vehicles an hour for each movement of any design, as they come to the existing one."""
        return np.array([self._counted.get(key, 0.0) for key in _ways_of(network)])

    @cached_property
    def _counted(self) -> dict[tuple[Way, Way], float]:
        document, short = self.level.model_dump(by_alias=True), Span(HOUR.warm_up_s, COUNTED_S)
        steady = with_steady_demand(document, HOUR, short, FLOW_SEED)
        level = level_from_document(steady, self.level.source)
        simulation = Simulation(level, FLOW_SEED, network=build_network(level, self._shapes))
        simulation.run(HOUR.warm_up_s)
        demand = run_for_losses(simulation, COUNTED_S, Objective().worth).demand
        return dict(zip(_ways_of(simulation.network), demand.tolist(), strict=True))

    def first_that_fits(self, control: str, attempts: Iterable[Attempt]) -> Made:
        """Or else raises the `LevelError` of the last."""
        for attempt in attempts:
            for document, notes in self._ever_plainer(control, attempt):
                try:
                    return self.built(document), notes
                except LevelError as error:
                    refusal = error
        raise refusal

    def _ever_plainer(self, control: str, attempt: Attempt) -> Iterator[tuple[Document, list[str]]]:
        """With the junction's lane rules and U-turns, and then with fewer of them."""
        keys, notes, roads = attempt
        spec = self.level.junctions[self.name]
        rules = [key for key in LANE_KEYS if getattr(spec, key) and key not in keys]
        for dropped in (rules[:count] for count in range(len(rules) + 1)):
            document = self._with(control, keys | dict.fromkeys(dropped), roads)
            lost = [f"Its {listed(dropped)} did not fit, and went."] * bool(dropped)
            yield document, notes + lost
            if self._take_out_u_turns(document):
                yield document, [*notes, *lost, "Those who made a U-turn go the other ways."]

    def _take_out_u_turns(self, document: Document) -> bool:
        """From the turn shares of streams that meet it first. Returns whether there were any."""
        gates = [gate for gate in self.level.gates if self._first_junction(gate) == self.name]
        streams = [stream for stream in document["arrivals"] if stream["gate"] in gates]
        shares = [each for s in streams for each in (s["turns"], *s["turns_by_kind"].values())]
        turning_back = [each for each in shares if each and each["back"]]
        for each in turning_back:
            each["back"] = 0.0
        return bool(turning_back)

    def _first_junction(self, gate: str) -> str | None:
        ways, movements = self.network.tables.ways, self.network.tables.movements
        way = self.network.tables.gates["entry_way"][list(self.level.gates).index(gate)]
        while way != NONE and ways["movement_count"][way]:
            movement = ways["first_movement"][way]
            if not movements["is_plain"][movement]:
                return self.network.movements[movement].junction
            way = movements["to_way"][movement]
        return None

    def built(self, document: Document) -> Level:
        """Raises a `LevelError` if it cannot be."""
        level = level_from_document(document, self.level.source)
        build_network(level, self._shapes)
        return level

    def _with(self, control: str, keys: Document, roads: Document | None) -> Document:
        document = document_of(self.level)
        for road, changes in (roads or {}).items():
            document["roads"][road] |= changes
        junctions = document["junctions"]
        hand_over_controller(self.level, junctions, self.name)
        for name in self.members:  # junctions that act as one take their control from the first
            own = keys if name == self.name else {}
            is_controlled = name == self.name or control == "stop"
            spec = _with_control(junctions[name], control if is_controlled else "none") | own
            junctions[name] = {key: value for key, value in spec.items() if value is not None}
        return document


def document_of(level: Level) -> Document:
    """Its junctions have only the keys that are set."""
    junctions = {
        name: spec.model_dump(by_alias=True, exclude_defaults=True)
        for name, spec in level.junctions.items()
    }
    return level.model_dump(by_alias=True) | {"junctions": junctions}


def _named(level: Level, junction: str) -> str:
    """By its key, or else by its title."""
    if junction in level.junctions:
        return junction
    wanted = junction.strip().casefold()
    fits = [n for n, j in level.junctions.items() if wanted in (n.casefold(), j.name.casefold())]
    if len(fits) != 1 or not wanted:
        hint = suggestion(junction, fits or level.junctions)
        cause = "several junctions are" if wanted and fits else "no junction is"
        raise LevelError(f"{level.source}: {cause} named {junction!r}; {hint}")
    return fits[0]


def _ways_of(network: Network) -> list[tuple[Way, Way]]:
    pairs = network.tables.movements[["from_way", "to_way"]].tolist()
    return [(network.ways[start], network.ways[end]) for start, end in pairs]


def _with_control(spec: Document, control: str) -> Document:
    """Without the keys that only the old control had a use for."""
    kept = {k: v for k, v in spec.items() if control in CONTROLS_BY_KEY.get(k, [control])}
    kept.pop("signs_on", None)
    drivers = {}
    for key, value in kept.get("drivers", {}).items():
        if isinstance(value, dict):
            drivers[key] = {at: s for at, s in value.items() if _suits({key: {at: s}}, control)}
        elif _suits({key: value}, control):
            drivers[key] = value
    return kept | {"control": control, "drivers": drivers}


def _suits(drivers: Document, control: str) -> bool:
    try:
        Drivers(**drivers).check_control(control)
    except ValueError:
        return False
    return True
