"""What a level file may say. `docs/levels.md` describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from sim3d.errors import suggestion

VERSION = 1
MAX_COORDINATE_M = 100_000
MAX_POPULATION = 200_000
MAX_LEGS = 6
DIRECTIONS = ("left", "straight", "right")

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
# Names end up in signal ids and CSV cells, so they hold no spaces and cannot start a formula.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=60)]
Number = Annotated[float, Field(strict=True)]
Coordinate = Annotated[Number, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Point = tuple[Coordinate, Coordinate]
Count = Annotated[int, Field(strict=True, ge=0, le=MAX_POPULATION)]
Share = Annotated[Number, Field(ge=0, le=1000)]
SpeedLimit = Annotated[Number, Field(ge=10, le=100)]
Control = Literal["signal", "stop", "yield", "none"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_for_unknown_keys(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}; {suggestion(key, known)}")
        return data


class Mix(Section):
    """Relative shares of the kinds of vehicle. A kind left out has none."""

    car: Share = 0
    suv: Share = 0
    truck: Share = 0

    @model_validator(mode="after")
    def _has_a_kind(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("at least one share must be above zero")
        return self


class Population(Section):
    vehicles: Count = 0
    pedestrians: Count = 0
    mix: Mix = Mix(car=0.65, suv=0.27, truck=0.08)


class Settings(Section):
    speed_limit_kmh: SpeedLimit = 40
    sidewalk_width_m: Annotated[Number, Field(ge=1.5, le=8)] = 3
    stop_time_s: Annotated[Number, Field(ge=0, le=30)] = 3
    tick_s: Annotated[Number, Field(ge=0.02, le=0.25)] = 0.1


class Junction(Section):
    at: Point
    control: Annotated[Control, AnyCase] = "none"
    signs_on: list[Name] | None = None
    crosswalks: list[Name] | None = None
    turns: dict[Name, Annotated[list[Name], Field(min_length=1)]] = {}
    green_s: Annotated[Number, Field(ge=5, le=120)] | None = None
    first_green: Name | None = None

    @model_validator(mode="after")
    def _keys_suit_the_control(self) -> Self:
        if self.signs_on is not None and self.control not in ("stop", "yield"):
            raise ValueError("signs_on needs control = 'stop' or 'yield'")
        if self.signs_on == []:
            raise ValueError("signs_on is empty; for no signs use control = 'none'")
        for key in ("green_s", "first_green"):
            if getattr(self, key) is not None and self.control != "signal":
                raise ValueError(f"{key} needs control = 'signal'")
        return self


class Gate(Section):
    at: Point


class Road(Section):
    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    via: Annotated[list[Point], Field(max_length=10_000)] = []
    sidewalks: Annotated[Literal["both", "left", "right", "none"], AnyCase] = "both"
    speed_limit_kmh: SpeedLimit | None = None


class Level(Section):
    """A validated level. Whether its geometry can be built is for `build_network` to say."""

    version: Annotated[int, Field(strict=True)]
    name: Annotated[str, Field(pattern=r"^\P{Cc}*$", max_length=100)] = "Untitled"
    parks: list[Point] = []
    population: Population = Population()
    settings: Settings = Settings()
    junctions: dict[Name, Junction] = {}
    gates: dict[Name, Gate] = {}
    roads: Annotated[dict[Name, Road], Field(min_length=1)]

    _source: str = PrivateAttr("level")

    @property
    def source(self) -> str:
        """Where the level came from, for messages."""
        return self._source

    def roads_by_place(self) -> dict[str, list[str]]:
        """The roads that end at each junction and gate."""
        found: dict[str, list[str]] = {name: [] for name in [*self.junctions, *self.gates]}
        for name, road in self.roads.items():
            found[road.start].append(name)
            found[road.end].append(name)
        return found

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
        places = self.junctions | self.gates
        for name, road in self.roads.items():
            for key, place in (("from", road.start), ("to", road.end)):
                if place not in places:
                    cause = f"no junction or gate is named {place!r}; {suggestion(place, places)}"
                    raise ValueError(f"roads.{name}.{key}: {cause}")
            if road.start == road.end:
                raise ValueError(f"roads.{name}: starts and ends at one place; split it in two")
        for name, roads in self.roads_by_place().items():
            if name in self.junctions:
                _check_junction(f"junctions.{name}", self.junctions[name], roads)
            elif len(roads) != 1:
                raise ValueError(f"gates.{name}: a gate ends exactly one road, not {len(roads)}")
        return self


def _check_junction(place: str, junction: Junction, roads: list[str]) -> None:
    if not 2 <= len(roads) <= MAX_LEGS:
        hint = "; a road's free end is a gate" if len(roads) == 1 else ""
        raise ValueError(f"{place}: a junction joins 2 to {MAX_LEGS} roads, not {len(roads)}{hint}")
    for key in ("signs_on", "crosswalks", "turns", "first_green"):
        named = getattr(junction, key) or ()
        for road in [named] if isinstance(named, str) else named:
            if road not in roads:
                cause = f"no road named {road!r} ends here; {suggestion(road, roads)}"
                raise ValueError(f"{place}.{key}: {cause}")
    for road, allowed in junction.turns.items():
        exits = [other for other in roads if other != road]
        for turn in allowed:
            if turn not in exits and turn.lower() not in DIRECTIONS:
                hint = suggestion(turn, [*DIRECTIONS, *exits])
                raise ValueError(f"{place}.turns.{road}: {turn!r} is no way out of here; {hint}")
