"""What a level file may say, and the checks that its parts agree."""

import math
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, PrivateAttr, field_validator, model_validator

from sim3d.errors import suggestion
from sim3d.level.conditions import CityConditions, Rain
from sim3d.level.demand import PedestrianArrivals, Population, VehicleArrivals
from sim3d.level.drivers import Drivers
from sim3d.level.fields import (
    AnyCase,
    Flag,
    Kind,
    Latitude,
    Longitude,
    Name,
    Number,
    Outline,
    Point,
    Section,
    SpeedLimit,
    Title,
)
from sim3d.level.footways import MAX_BENCHES, MAX_FOOTPATHS, MAX_SQUARES, Footpath, Square
from sim3d.level.junction import Height, Junction
from sim3d.level.land import (
    MAX_BOLLARDS,
    MAX_BUILDINGS,
    MAX_LAND_AREAS,
    MAX_PARK_AREAS,
    MAX_RAILWAYS,
    MAX_TREES,
    Building,
    Ground,
    LandArea,
    Railway,
    SpeedUnit,
    Style,
    Tree,
)
from sim3d.level.phase import numbers_of
from sim3d.level.road import Road
from sim3d.level.strips import Strips, strips_of
from sim3d.level.timetable import (
    MAX_TIMETABLES,
    MAX_VEHICLE_TYPES,
    Departures,
    PedestrianDepartures,
    VehicleType,
)
from sim3d.level.transit import MAX_LINES, MAX_STOPS, BusLine, BusStop

VERSION = 1
MAX_STREAMS = 10_000
SHARED_STREET_KMH = 15
COUNT_REACH_M = 200
KIND_NAMES = get_args(get_args(Kind)[0])

Driven = VehicleArrivals | Departures


def is_map(document: dict[str, Any]) -> bool:
    """Whether a level is as the map importer makes them: credited, with a limit on every road."""
    roads = document.get("roads")
    return (
        "OpenStreetMap" in str(document.get("credit"))
        and isinstance(roads, dict)
        and all(isinstance(road, dict) and road.get("speed_limit_kmh") for road in roads.values())
    )


class Settings(CityConditions):
    drive: Annotated[Literal["left", "right"], AnyCase] = "right"
    """The side of the road that traffic keeps to."""
    style: Annotated[Style, AnyCase] = "american"
    """The look of signals, signs and markings. It changes no rule."""
    speed_signs: Annotated[SpeedUnit, AnyCase] | None = None
    """The unit on signs. By default mph if British, or if a limit is round only in mph."""
    sidewalk_width_m: Annotated[Number, Field(ge=1.5, le=8)] = 3
    """The width walked on, in metres, for roads that give none."""
    max_speed_limit_kmh: SpeedLimit | None = None
    """Lowers every higher speed limit to this, in km/h."""
    fit_footways: Flag = False
    """Whether footways that clash with roads are cut back or left out, and not refused."""
    stop_time_s: Annotated[Number, Field(ge=0, le=30)] = 0
    """How long drivers stand at a stop sign, in seconds. With 0, they slow to a walk."""
    tick_s: Annotated[Number, Field(ge=0.02, le=0.25)] = 0.1
    """The time step, in seconds."""
    run_s: Annotated[Number, Field(ge=0, le=1e9)] = 600
    """How long a run lasts if no length is given, in seconds."""


class Gate(Section):
    """The end of a road; or a driveway, beside the traffic on a `road` `towards` one end."""

    at: Point
    """Where it is."""
    height_m: Height = 0
    """Its height, in metres."""
    road: Name | None = None
    """Makes it a driveway beside this road, abreast of `at`."""
    towards: Name | None = None
    """Of a driveway: the end of its road that the traffic on its side is going to."""

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if (self.road is None) != (self.towards is None):
            raise ValueError("a driveway needs both `road` and `towards`")
        if self.road and self.height_m:
            raise ValueError("a driveway is as high as its road; leave out height_m")
        return self


class Level(Section):
    """A validated level. Whether its geometry can be built is for `build_network` to say."""

    version: Annotated[int, Field(strict=True)]
    """The version of the format, which is 1."""
    name: Title = "Untitled"
    """Its title."""
    credit: Title = ""
    """Whose data it holds. The window shows this."""
    origin: tuple[Longitude, Latitude] | None = None
    """The longitude and latitude of the point (0, 0), in degrees."""
    parks: list[Point] = []
    """A point in each block that is a park, with a fountain, benches and paths."""
    park_areas: Annotated[list[Outline], Field(max_length=MAX_PARK_AREAS)] = []
    """Outlines that are planted as parks, with no paths."""
    buildings: Annotated[list[Building], Field(max_length=MAX_BUILDINGS)] = []
    """Its own buildings, in place of all made-up ones."""
    ground: Annotated[Ground, AnyCase] = "grass"
    """What covers all other land. Houses and fields are made up only on grass."""
    land_areas: Annotated[list[LandArea], Field(max_length=MAX_LAND_AREAS)] = []
    """Water, woods, car parks and other ground."""
    railways: Annotated[list[Railway], Field(max_length=MAX_RAILWAYS)] = []
    """Tracks. No trains run."""
    trees: Annotated[list[Tree], Field(max_length=MAX_TREES)] = []
    """Single trees."""
    bollards: Annotated[list[Point], Field(max_length=MAX_BOLLARDS)] = []
    """Posts, which stop nobody."""
    footpaths: Annotated[dict[Name, Footpath], Field(max_length=MAX_FOOTPATHS)] = {}
    """Paths for people alone, away from the roads."""
    squares: Annotated[dict[Name, Square], Field(max_length=MAX_SQUARES)] = {}
    """Open ground that people walk across."""
    benches: Annotated[list[Point], Field(max_length=MAX_BENCHES)] = []
    """Seats, 2 m or more apart, on a square or within 4 m of a sidewalk or footpath."""
    population: Population = Population()
    """Who is on the street from time 0, in steady numbers."""
    settings: Settings = Settings()
    """What holds for the whole level."""
    drivers: Drivers = Drivers()
    """The calibration of all drivers."""
    junctions: dict[Name, Junction] = {}
    """The places where roads meet."""
    gates: dict[Name, Gate] = {}
    """The places where vehicles and people enter and leave."""
    roads: Annotated[dict[Name, Road], Field(min_length=1)]
    """The roads between junctions and gates."""
    arrivals: Annotated[list[VehicleArrivals], Field(max_length=MAX_STREAMS)] = []
    """Random streams of vehicles."""
    pedestrian_arrivals: Annotated[list[PedestrianArrivals], Field(max_length=MAX_STREAMS)] = []
    """Random streams of people."""
    vehicle_types: Annotated[dict[Name, VehicleType], Field(max_length=MAX_VEHICLE_TYPES)] = {}
    """Vehicles with drivers of their own, for `departures` and `bus_lines`."""
    departures: Annotated[list[Departures], Field(max_length=MAX_TIMETABLES)] = []
    """Vehicles that enter at given times."""
    pedestrian_departures: Annotated[
        list[PedestrianDepartures], Field(max_length=MAX_TIMETABLES)
    ] = []
    """People who set out at given times."""
    bus_stops: Annotated[dict[Name, BusStop], Field(max_length=MAX_STOPS)] = {}
    """The places where buses call."""
    bus_lines: Annotated[dict[Name, BusLine], Field(max_length=MAX_LINES)] = {}
    """The services that call at them."""
    rain: Rain = Rain()
    """Spells of rain."""

    _source: str = PrivateAttr("level")

    @property
    def source(self) -> str:
        """Where the level came from, for messages."""
        return self._source

    def driveways(self) -> dict[str, tuple[str, str]]:
        """The gates that lie beside a road: that road, and the place that their side leads to."""
        gates = self.gates.items()
        return {
            name: (gate.road, gate.towards) for name, gate in gates if gate.road and gate.towards
        }

    def end_gates(self) -> dict[str, Gate]:
        """The gates at which a road ends."""
        return {name: gate for name, gate in self.gates.items() if not gate.road}

    def roads_by_place(self) -> dict[str, list[str]]:
        """The roads that end at each junction and gate. None ends at a driveway."""
        found: dict[str, list[str]] = {name: [] for name in [*self.junctions, *self.end_gates()]}
        for name, road in self.roads.items():
            found[road.start].append(name)
            found[road.end].append(name)
        return found

    def driven(self) -> dict[str, Driven]:
        """The streams of vehicles that are on no bus line, by their place in the file."""
        return {
            f"{key}[{index}]": stream
            for key in ("arrivals", "departures")
            for index, stream in enumerate(getattr(self, key))
        }

    def routed(self) -> dict[str, Driven]:
        """Likewise, the streams and the bus lines that have a fixed route."""
        lines = {f"bus_lines.{name}": line.as_departures() for name, line in self.bus_lines.items()}
        return {key: stream for key, stream in (self.driven() | lines).items() if stream.route}

    def timetabled_kinds(self) -> set[str]:
        """Of the vehicles in `departures`."""
        return set(map(self.kind_of, {kind for each in self.departures for kind in each.kinds()}))

    def kind_of(self, name: str) -> str:
        """Of a vehicle type, or of a kind itself."""
        return self.vehicle_types[name].kind if name in self.vehicle_types else name

    def places_along(self, stream: Driven) -> list[str]:
        """Where each road of a stream's route leads to."""
        places = [self.place_behind(stream.gate)]
        for road in (self.roads[name] for name in stream.route):
            places.append(road.end if road.start == places[-1] else road.start)
        return places[1:]

    def place_behind(self, gate: str) -> str:
        """Where the road of those who come in at a gate begins."""
        spec = self.gates[gate]
        if spec.road is None:
            return gate
        road = self.roads[spec.road]
        return road.start if road.end == spec.towards else road.end

    def last_gate(self, stream: Driven) -> str:
        """Of a stream with a route."""
        return next(iter(stream.to)) if stream.to else self.places_along(stream)[-1]

    def strips(self, road: str) -> Strips:
        """A road's cross-section, from left to right as seen from its start."""
        return strips_of(self.roads[road], self.settings.drive, self.settings.sidewalk_width_m)

    def speed_limit_kmh(self, road: str, own_kmh: float | None = None) -> float:
        """`own_kmh` is that of one of its lanes or directions."""
        spec, usual_kmh = self.roads[road], self.settings.speed_limit_kmh
        usual_kmh = min(usual_kmh, SHARED_STREET_KMH) if spec.shared else usual_kmh
        limit_kmh = own_kmh or spec.speed_limit_kmh or usual_kmh
        return min(limit_kmh, self.settings.max_speed_limit_kmh or limit_kmh)

    @model_validator(mode="before")
    @classmethod
    def _cap_mapped_limits(cls, data: Any) -> Any:
        """Every road of a map has a limit of its own, so the city's can only mean the highest."""
        settings = data.get("settings") if isinstance(data, dict) else None
        if isinstance(settings, dict) and "speed_limit_kmh" in settings and is_map(data):
            return data | {
                "settings": {"max_speed_limit_kmh": settings["speed_limit_kmh"]} | settings
            }
        return data

    @field_validator("version")
    @classmethod
    def _is_a_known_version(cls, version: int) -> int:
        if version != VERSION:
            raise ValueError(f"this sim3d reads version {VERSION}, not {version}")
        return version

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        for name in self.gates:
            if name in self.junctions:
                raise ValueError(f"gates.{name}: a junction has the same name")
        self._check_roads()
        for name, way in self.driveways().items():
            self._check_way(f"gates.{name}", *way)
        for name, roads in self.roads_by_place().items():
            if name in self.junctions:
                self.junctions[name].check_roads(f"junctions.{name}", roads)
                self._check_counts(name)
            elif len(roads) != 1:
                raise ValueError(f"gates.{name}: a gate ends exactly one road, not {len(roads)}")
        for key in ("arrivals", "pedestrian_arrivals", "departures"):
            for index, stream in enumerate(getattr(self, key)):
                for gate in (stream.gate, *stream.to):
                    _check_name(f"{key}[{index}]", "gate", gate, self.gates)
                    if self.gates[gate].road and key == "pedestrian_arrivals":
                        raise ValueError(f"{key}[{index}]: {gate} is a driveway, for vehicles only")
        self._check_controllers()
        self._check_buses()
        for key, stream in self.routed().items():
            self._check_route(f"{key}.route", stream)
        self._check_kinds()
        self._check_rides()
        return self

    def _check_kinds(self) -> None:
        for name in self.vehicle_types.keys() & KIND_NAMES:
            raise ValueError(f"vehicle_types.{name}: a kind has the same name")
        known = {*KIND_NAMES, *self.vehicle_types}
        for index, stream in enumerate(self.departures):
            for name in dict.fromkeys(stream.kinds()):
                _check_name(f"departures[{index}].kind", "kind or vehicle type", name, known)
                if stream.deliveries and self.kind_of(name) == "bicycle":
                    raise ValueError(f"departures[{index}].deliveries: cyclists make none")
        buses = [name for name in known if self.kind_of(name) == "bus"]
        for name, line in self.bus_lines.items():
            _check_name(f"bus_lines.{name}.kind", "type of bus", line.kind, buses)

    def _check_rides(self) -> None:
        for index, walk in enumerate(self.pedestrian_departures):
            for ride in walk.rides:
                key = f"pedestrian_departures[{index}].rides"
                _check_name(key, "bus line", ride.line, self.bus_lines)
                ahead = iter(self.bus_lines[ride.line].stops)
                if ride.start not in ahead or ride.end not in ahead:
                    cause = f"{ride.line} does not go from {ride.start} to {ride.end}"
                    raise ValueError(f"{key}: {cause}")

    def _check_counts(self, name: str) -> None:
        """Where junctions act as one, a count leaves by a road of another of them."""
        junction = self.junctions[name]
        for index, count in enumerate(junction.counts):
            key = f"junctions.{name}.counts[{index}]"
            _check_name(key, "road", count.end, self.roads)
            ends = self.roads[count.end].start, self.roads[count.end].end
            places = (self.junctions[end].at for end in ends if end in self.junctions)
            if not any(math.dist(junction.at, at) < COUNT_REACH_M for at in places):
                raise ValueError(f"{key}: {count.end} ends neither here nor close by")

    def _check_route(self, key: str, stream: Driven) -> None:
        for name in stream.route:
            _check_name(key, "road", name, self.roads)
        places, first = self.places_along(stream), self.gates[stream.gate].road
        if first and first != stream.route[0]:
            raise ValueError(f"{key}: it must begin with {first}, the road of {stream.gate}")
        for step, (name, start) in enumerate(
            zip(stream.route, [self.place_behind(stream.gate), *places], strict=False)
        ):
            if step and start in self.gates:
                raise ValueError(f"{key}: it leaves by the gate {start}, before {name}")
            if start not in (self.roads[name].start, self.roads[name].end):
                raise ValueError(f"{key}: it has come to {start}, where {name} does not begin")
        name = self.last_gate(stream)
        if name not in self.gates:
            raise ValueError(f"{key}: it ends at the junction {name}, not at a gate")
        last = self.gates[name]
        if (last.road or stream.route[-1], last.towards or name) != (stream.route[-1], places[-1]):
            end = f"{stream.route[-1]} towards {places[-1]}"
            raise ValueError(f"{key}: it ends on {end}, and {name} is not there")

    def _check_way(self, key: str, road: str, towards: str) -> None:
        _check_name(f"{key}.road", "road", road, self.roads)
        ends = self.roads[road].start, self.roads[road].end
        _check_name(f"{key}.towards", f"end of {road}", towards, ends)

    def _check_controllers(self) -> None:
        hosts = {
            name: numbers_of(spec.phases)
            for name, spec in self.junctions.items()
            if spec.phases and not spec.controller
        }
        for name, spec in self.junctions.items():
            if spec.controller is not None:
                place = f"junctions.{name}"
                what = "junction with phases and a controller of its own"
                _check_name(f"{place}.controller", what, spec.controller, hosts)
                for number in set(numbers_of(spec.phases)).difference(hosts[spec.controller]):
                    raise ValueError(f"{place}.phases: {spec.controller} has no phase {number}")

    def _check_buses(self) -> None:
        for name, stop in self.bus_stops.items():
            self._check_way(f"bus_stops.{name}", stop.road, stop.towards)
        for name, line in self.bus_lines.items():
            for each in line.stops:
                _check_name(f"bus_lines.{name}.stops", "bus stop", each, self.bus_stops)
            for key, gate in (("from", line.start), ("to", line.end)):
                if gate is not None:
                    _check_name(f"bus_lines.{name}.{key}", "gate", gate, self.gates)

    def _check_roads(self) -> None:
        places = self.junctions | self.gates
        for name, road in self.roads.items():
            for key, place in (("from", road.start), ("to", road.end)):
                _check_name(f"roads.{name}.{key}", "junction or gate", place, places)
                if place in self.gates and self.gates[place].road:
                    raise ValueError(f"roads.{name}.{key}: no road ends at a driveway like {place}")
            if road.start == road.end:
                raise ValueError(f"roads.{name}: starts and ends at one place; split it in two")
            if road.section or road.parking != "none":
                try:
                    self.strips(name)
                except ValueError as error:
                    raise ValueError(f"roads.{name}{error}") from None


def _check_name(place: str, what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"{place}: no {what} is named {name!r}; {suggestion(name, known)}")
