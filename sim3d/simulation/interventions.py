"""What a user can do to a running city: add and remove things, and make things go wrong."""

import math
import operator

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.codes import Incident
from sim3d.engine.core.make_world import MAX_OBSTACLE_M, MAX_OBSTACLES
from sim3d.engine.core.world import World
from sim3d.engine.demand import placement
from sim3d.errors import LevelError, suggestion
from sim3d.jit import NONE, Record
from sim3d.level import Level
from sim3d.level.conditions import MAX_DURATION_S
from sim3d.level.fields import MAX_COORDINATE_M
from sim3d.machines.compiler import CompiledCharts
from sim3d.machines.terms.rows import CYCLIST_ROLE, VEHICLE_ROLE
from sim3d.network import Network
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.simulation import locating
from sim3d.simulation.closures import set_closures
from sim3d.simulation.observer import KIND_NAMES, Observer


class Interventions:
    """The part of `Simulation` that changes the city between ticks."""

    level: Level
    network: Network
    _charts: CompiledCharts
    _world: World
    _run: Record
    _observer: Observer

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
        """Take a box away."""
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
        kind: str | None = None,
        speed: float = math.inf,
        role: str = "vehicle",
    ) -> int:
        """Put a vehicle on a road, heading for a junction or gate, and return its id.

        It starts at the far end unless told otherwise, at `speed` or as much of it as is
        comfortable there. `onto` is the road that it means to take next. Lanes count from 1 at
        the kerb. Its `kind` is its role's body, or else a car.
        """
        role_row = self._role(role, is_person=False)
        kind = KIND_NAMES[max(self._world.roles["kind"][role_row], 0)] if kind is None else kind
        if kind not in KIND_NAMES[:-1]:
            raise ValueError(f"unknown kind {kind!r}; {suggestion(kind, KIND_NAMES[:-1])}")
        network, kind_row = self.network, KIND_NAMES.index(kind)
        if (role_row, kind_row) == (VEHICLE_ROLE, BICYCLE):
            role_row = CYCLIST_ROLE
        way = locating.find_way(network, road, towards)
        movement = NONE if onto is None else locating.find_movement(network, way, onto, kind_row)
        index = locating.find_lane(network, way, lane, movement, kind_row)
        lane_m = network.tables.lanes["path"]["length"][index]
        opens_m = network.tables.lanes["opens_at"][index]
        farthest = lane_m - opens_m - self._world.kinds["length"][kind_row]
        metres = farthest if metres_to_line is None else metres_to_line
        if not (0 <= metres <= farthest and speed >= 0):
            raise ValueError(f"metres_to_line is from 0 to {farthest:.1f} here, and speed from 0")
        newcomer = commands.Newcomer(
            kind_row, index, float(lane_m - metres), float(speed), movement, role_row
        )
        return placement.place_vehicle(self._world, newcomer)

    def add_pedestrian(
        self,
        x: float,
        y: float,
        heading: float = 0,
        *,
        crossing: tuple[str, str] | None = None,
        to: tuple[float, float] | None = None,
        role: str = "pedestrian",
    ) -> int:
        """Put a person on the sidewalk nearest a point, and return their id.

        `crossing` is the road and junction of the crosswalk that they mean to use. Within 3 m of
        its end, they start at the kerb. With `to`, they go to the door nearest that point.
        """
        if crossing is not None and to is not None:
            raise ValueError("give a crossing or a place to go to, not both")
        door = NONE if to is None else locating.find_door(self.network, *to)
        sidewalk, along, direction, left = locating.find_sidewalk(self.network, x, y, heading)
        kerb = NONE if crossing is None else locating.find_kerb(self.network, *crossing, (x, y))
        if kerb != NONE:
            end = self._world.kerbs[kerb]
            if end["sidewalk"] != sidewalk:
                raise ValueError(f"the sidewalk at ({x:g}, {y:g}) does not lead to that crosswalk")
            along = end["along"] if abs(end["along"] - along) < 3 else along
        place = sidewalk, float(along), direction, left
        return placement.place_person(
            self._world, place, kerb, door, self._role(role, is_person=True)
        )

    def remove(self, agent: int) -> None:
        """Take a vehicle or person away, with any passengers. The population falls by one."""
        slot, is_person = self._observer.slot_of(agent)
        is_resident = not is_person and self._world.vehicles["stream"][slot] == NONE
        commands.remove(self._world, slot, is_person)
        if is_resident and self._run["resident_count"] < self._run["wanted_vehicles"]:
            self._run["wanted_vehicles"] -= 1
        commands.reindex(self._world)

    def remove_all(self) -> None:
        """Empty the streets and end the population. Arrivals and buses still come."""
        for is_person, table in (
            (True, self._observer.people()),
            (False, self._observer.vehicles()),
        ):
            for slot in np.flatnonzero(table["id"] != NONE).tolist():
                commands.remove(self._world, slot, is_person)
        self.set_population(vehicles=0, pedestrians=0)

    def set_population(self, vehicles: int | None = None, pedestrians: int | None = None) -> None:
        """Hold so many from now on. The newest go at once; more vehicles come in at the gates."""
        room = {"vehicles": self._run["capacity"], "pedestrians": len(self._world.people)}
        for (name, most), count in zip(room.items(), (vehicles, pedestrians), strict=True):
            if count is not None and not 0 <= operator.index(count) <= most:
                raise ValueError(f"this simulation has room for 0 to {most} {name}, not {count}")
        if vehicles is not None:
            placement.hold_vehicles(self._world, int(vehicles))
        if pedestrians is not None:
            placement.hold_people(self._world, int(pedestrians))
        commands.reindex(self._world)

    def start_rain(self, seconds: float | None = None) -> None:
        """Let it rain from now, for the level's length of a spell unless told otherwise."""
        commands.set_rain(self._world, _duration(seconds, self._world.weather["spell_time"][0]))

    def stop_rain(self) -> None:
        """End the spell of rain."""
        commands.set_rain(self._world, 0.0)

    def break_down(self, vehicle: int, seconds: float | None = None) -> None:
        """Make a vehicle roll to a stop, for its road's time unless told otherwise."""
        self._disable(vehicle, Incident.BREAKDOWN, seconds, "breakdown_time")

    def crash(self, vehicle: int, seconds: float | None = None) -> None:
        """Give a vehicle an accident. It brakes firmly, and touches nothing."""
        self._disable(vehicle, Incident.ACCIDENT, seconds, "accident_time")

    def repair(self, road: str | None = None) -> None:
        """Bring a road, or every road, back to a quality of 1."""
        rows = slice(None) if road is None else [self._road_index(road)]
        self._run["repairs"] += np.count_nonzero(self._world.qualities[rows] < 1)
        self._world.qualities[rows] = 1

    def close_road(self, road: str) -> None:
        """Bar motor traffic from now on. Whoever is on it, or cannot turn away, still gets out."""
        self._set_closed(road, is_closed=True)

    def open_road(self, road: str) -> None:
        """Open a closed road to motor traffic."""
        self._set_closed(road, is_closed=False)

    def _set_closed(self, road: str, *, is_closed: bool) -> None:
        closed = self._world.closed_roads.copy()
        closed[self._road_index(road)] = is_closed
        try:
            set_closures(self._world, self.level, self.network, closed)
        except LevelError as error:
            raise ValueError(f"cannot close {road}: {error}") from None

    def _road_index(self, road: str) -> int:
        names = self.network.roads
        if road not in names:
            raise ValueError(f"no road is named {road!r}; {suggestion(road, names)}")
        return names.index(road)

    def _role(self, name: str, is_person: bool) -> int:
        names, sorts = self._charts.role_names, self._world.roles["is_person"]
        known = [
            n for n, sort in zip(names, sorts, strict=True) if sort == is_person and n != "bus"
        ]
        if name not in known:
            sort = "a person" if is_person else "a vehicle"
            raise ValueError(f"no role of {sort} is named {name!r}; {suggestion(name, known)}")
        return names.index(name)

    def _disable(self, agent: int, incident: Incident, seconds: float | None, usual: str) -> None:
        world, (slot, is_person) = self._world, self._observer.slot_of(agent)
        if is_person:
            raise ValueError(f"{agent} is a pedestrian, not a vehicle")
        if world.vehicles["berth"][slot] != NONE and world.vehicles["line"][slot] == NONE:
            raise ValueError(f"vehicle {agent} is parked, or parking")
        if world.vehicles["incident"][slot] != Incident.NONE:
            raise ValueError(f"vehicle {agent} is disabled already")
        road = world.roads[self._observer.road_of(world.vehicles[slot])]
        commands.cause_incident(world, slot, incident.value, _duration(seconds, road[usual]))


def _duration(seconds: float | None, usual: float) -> float:
    if seconds is not None and not 1 <= seconds <= MAX_DURATION_S:
        raise ValueError(f"seconds must be from 1 to {MAX_DURATION_S:,}, not {seconds}")
    return float(usual if seconds is None else seconds)
