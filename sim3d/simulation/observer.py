"""Reads the engine's tables into snapshots and changes. It writes nothing."""

import hashlib
import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.recfunctions import repack_fields

from sim3d.engine.core.codes import PEDESTRIAN, SIGNAL_CHANGE
from sim3d.engine.core.world import World
from sim3d.engine.measures.ray_log import RAY_PIECE, trace_rays
from sim3d.engine.routing.driveways import TURN_M
from sim3d.jit import NONE, Record, Table, new_table
from sim3d.machines.compiler import CompiledCharts
from sim3d.machines.terms.behaviour import Act, Halt, Stop
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.weather import Weather
from sim3d.network import Network
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.simulation.agents import person_slots, vehicle_slots
from sim3d.simulation.snapshot import Obstacle, Rays, SignalChange, Snapshot, StateChange

EMERGENCY_SHOWN_S = 1.0
COMING_OUT_S = 1.5  # of a driveway
SIGNALLING_M = 45.0  # before a driveway
KIND_NAMES = (*(kind.name for kind in VEHICLE_KINDS), "pedestrian")
ASPECT_NAMES = tuple(aspect.name.lower() for aspect in Aspect)
# By act: 1 on the way into a parking bay, and -1 on the way out.
_INTO_BAY = np.zeros(len(Act), int)
_INTO_BAY[[Act.GO_TO_BAY, Act.REVERSE_IN]], _INTO_BAY[[Act.WAIT_TO_LEAVE, Act.LEAVE_BAY]] = 1, -1


class Observer:
    def __init__(self, world: World, network: Network, charts: CompiledCharts) -> None:
        self._world, self._network, self._charts = world, network, charts
        self._state_names, self._kind_names = np.array(charts.state_names), np.array(KIND_NAMES)
        self._role_names = np.array(charts.role_names)[charts.states["role"]]  # by state
        self._is_lit = np.append(charts.beacons, False)  # and for NONE
        self._sides = np.append(np.sign(network.tables.movements["side"] - 1), 0)  # and for NONE
        self._towards_bay = np.sign(np.append(world.berths["aside"], 0)).astype(int)  # likewise
        is_driveway = world.gates["is_driveway"]
        self._has_driveways = is_driveway.any()
        self._is_from_driveway = np.append(is_driveway, False)[
            np.append(world.streams["gate"], NONE)
        ]

    def time_of(self, tick: int) -> float:
        return round(int(tick) * float(self._world.run["dt"][0]), 9)

    def vehicles(self) -> Table:
        """The used slots, some of which may be free again."""
        return vehicle_slots(self._world)

    def people(self) -> Table:
        return person_slots(self._world)

    def obstacles(self) -> Table:
        return self._world.obstacles[: self._world.run["obstacle_count"][0]]

    def snapshot(self) -> Snapshot:
        vehicles, people, run = self.vehicles(), self.people(), self._world.run[0]
        ids = np.concatenate(
            [vehicles["id"], np.where(people["vehicle"] == NONE, people["id"], NONE)]
        )
        order = np.argsort(ids)[np.count_nonzero(ids == NONE) :]
        boxes, machines = (vehicles["box"], people["box"]), (vehicles["machine"], people["machine"])

        def column(tables: tuple[Table, Table], name: str) -> Table:
            return np.concatenate([tables[0][name], tables[1][name]])[order]

        def vehicles_only(values: Table, otherwise: float) -> Table:
            return np.concatenate([values, np.full(len(people), otherwise, values.dtype)])[order]

        def people_only(values: Table, otherwise: float) -> Table:
            return np.concatenate([np.full(len(vehicles), otherwise, values.dtype), values])[order]

        behaviour, companion = machines[0]["behaviour"], people["companion"]
        has_lights_on, states = behaviour["hazard_lights"], column(machines, "state")
        overruled_s = (run["tick"] - column((vehicles, people), "overruled_at")) * run["dt"]
        sits = (machines[1]["behaviour"]["act"] == Act.SIT.value) & people["task"]["is_reached"]
        hand = self._network.hand
        aspects = (ASPECT_NAMES[aspect] for aspect in self._world.aspects.tolist())
        return Snapshot(
            time=self.time_of(self._world.run["tick"][0]),
            id=ids[order],
            kind=self._kind_names[vehicles_only(vehicles["kind"], PEDESTRIAN)],
            x=column(boxes, "x"),
            y=column(boxes, "y") * hand,
            z=column(boxes, "z"),
            heading=np.arctan2(column(boxes, "dy") * hand, column(boxes, "dx")),
            pitch=np.arctan(vehicles_only(vehicles["pitch"], 0)),
            speed=column((vehicles, people), "speed"),
            length=2 * column(boxes, "half_length"),
            width=2 * column(boxes, "half_width"),
            state=self._state_names[states],
            acceleration=vehicles_only(vehicles["acceleration"], 0),
            distance=column((vehicles, people), "distance"),
            indicator=vehicles_only(self._indicators(vehicles) * ~has_lights_on * hand, 0),
            blocked_by=column(machines, "blocked_by"),
            hazard_lights=vehicles_only(has_lights_on, False),
            line=vehicles_only(vehicles["line"], NONE),
            doors=vehicles_only(vehicles["service"]["doors"], 0),
            passengers=vehicles_only(vehicles["service"]["passengers"], 0),
            is_slow=people_only(people["is_slow"], False),
            companion=people_only(np.where(companion == NONE, NONE, people["id"][companion]), NONE),
            role=self._role_names[states],
            beacon=self._is_lit[states]
            | (
                self._charts.states["interrupts"][states]
                & self._is_lit[column(machines, "routine")]
            ),
            emergency_stop=overruled_s < EMERGENCY_SHOWN_S,
            is_sitting=people_only(sits, False),
            in_driveway=vehicles_only(self._in_driveway(vehicles), 0),
            # numpy would swallow a Ctrl+C that came as it compared its own number with an enum.
            is_raining=int(self._world.weather[0]["machine"]["behaviour"]["act"]) == Weather.RAIN,
            road_quality=self._world.qualities.copy(),
            signals=dict(zip(self._network.signals, aspects, strict=True)),
            obstacles=tuple(_obstacle(each, hand) for each in self.obstacles() if each["landed"]),
            closed_roads=tuple(
                self._network.roads[road] for road in np.flatnonzero(self._world.closed_roads)
            ),
        )

    def _in_driveway(self, vehicles: Table) -> Table:
        if not self._has_driveways:
            return np.zeros(len(vehicles))
        run = self._world.run[0]
        turned = (vehicles["along"] - vehicles["turn_in_at"]) / TURN_M
        turned = np.where(vehicles["driveway"] == NONE, 0, turned.clip(0, 1))
        out = (run["tick"] - vehicles["trip"]["entered_at"]) * run["dt"] / COMING_OUT_S
        is_new = self._is_from_driveway[vehicles["stream"]] & (out < 1)
        return np.where(is_new & (1 - out > turned), out - 1, turned)

    def _indicators(self, vehicles: Table) -> Table:
        """1 away from the kerb, -1 towards it. A move across the road comes before a turn."""
        side = self._sides[np.where(vehicles["sees_line"], vehicles["movement"], NONE)]
        side = np.where(vehicles["lanes_to_change"], np.sign(vehicles["lanes_to_change"]), side)
        side = np.where(vehicles["shift"], -np.sign(vehicles["shift"]), side).astype(int)
        behaviour, passing = vehicles["machine"]["behaviour"], vehicles["passing"]
        act, is_aside = behaviour["act"], vehicles["pull_in"]["aside"] != 0
        side[is_aside | (act == Act.SIGNAL_OUT.value)] = 1
        is_calling = (act >= Act.OPEN_DOORS.value) & (act < Act.SIGNAL_OUT.value)
        is_calling |= behaviour["stops_for"] & Stop.BUS_STOP.value != 0
        is_staying = (vehicles["halt_lane"] != NONE) | (behaviour["halt"] != Halt.NONE.value)
        side[is_calling | (is_aside & is_staying & (vehicles["line"] == NONE))] = -1
        is_turning_in = vehicles["turn_in_at"] - vehicles["along"] < SIGNALLING_M
        side[is_turning_in & (vehicles["driveway"] != NONE)] = -1
        has_bay = (vehicles["berth"] != NONE) & (vehicles["line"] == NONE)
        side = np.where(has_bay, _INTO_BAY[act] * self._towards_bay[vehicles["berth"]], side)
        returning = np.where(vehicles["along"] < passing["back"], 1, -1)
        return np.where(passing["aside"], returning, side)

    def rays(self) -> Rays:
        pieces = new_table(0, RAY_PIECE)
        if self._world.run["rays"][0]:
            pieces = new_table(trace_rays(self._world, pieces), RAY_PIECE)
            trace_rays(self._world, pieces)
        start, end = np.c_[pieces["x"], pieces["y"]], np.c_[pieces["end_x"], pieces["end_y"]]
        mirror = 1, self._network.hand
        return Rays(pieces["id"], start * mirror, end * mirror, pieces["z"], pieces["hit"])

    def changes(self) -> Iterator[StateChange | SignalChange]:
        names, rules = self._charts.state_names, self._charts.rules
        for tick, who, kind, what, dest in self._world.changes[
            : self._world.run["change_count"][0]
        ].tolist():
            time = self.time_of(tick)
            if kind == SIGNAL_CHANGE:
                yield SignalChange(time, self._network.signals[who], ASPECT_NAMES[what])
            else:
                states = names[rules["source"][what]], names[dest]
                yield StateChange(
                    time, who, KIND_NAMES[kind], *states, self._charts.transitions[what].reason
                )

    def row_of(self, agent: int) -> tuple[Record, bool]:
        slot, is_person = self.slot_of(agent)
        return (self.people() if is_person else self.vehicles())[slot], is_person

    def slot_of(self, agent: int) -> tuple[int, bool]:
        """Where a vehicle or person is kept, and whether it is a person."""
        for is_person, table in ((False, self.vehicles()), (True, self.people())):
            for slot in np.flatnonzero((table["id"] == agent) & (agent != NONE)):
                return int(slot), is_person
        raise ValueError(f"no vehicle or pedestrian with id {agent} is on the street")

    def road_of(self, vehicle: Record) -> int:
        return int(self._world.ways["road"][self._world.lanes["way"][vehicle["lane"]]])

    def digest(self) -> str:
        world = self._world
        digest = hashlib.sha256(str(world.run["tick"][0]).encode())
        agents = [table[table["id"] != NONE] for table in (self.vehicles(), self.people())]
        for table in (
            *agents,
            self.obstacles(),
            world.controller_states,
            world.rings,
            world.stream_states,
            world.weather,
        ):
            digest.update(repack_fields(table, recurse=True).tobytes())
        digest.update(world.qualities.tobytes())
        return digest.hexdigest()[:16]


def _obstacle(row: Record, hand: int) -> Obstacle:
    x, y, z, dx, dy, half_length, half_width = row["box"].tolist()
    heading = math.atan2(dy * hand, dx)
    return Obstacle(int(row["id"]), x, y * hand, heading, 2 * half_length, 2 * half_width, z)
