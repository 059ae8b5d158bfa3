"""The section of a level that describes a road, and its cross-section."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim3d.level.conditions import RoadConditions
from sim3d.level.fields import (
    MAX_LANES,
    AnyCase,
    Coordinate,
    Flag,
    Kind,
    Kinds,
    LaneCount,
    Name,
    Number,
    Section,
    SpeedLimit,
    Title,
)

MAX_STRIPS = 2 * MAX_LANES + 16

Waypoint = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=3)]  # and its height
Sides = Annotated[Literal["both", "left", "right", "none"], AnyCase]
StripType = Literal[
    "lane",
    "bus_lane",
    "cycle_lane",
    "turn_lane",
    "parking",
    "median",
    "buffer",
    "verge",
    "sidewalk",
]
TRAVELLED: tuple[StripType, ...] = ("lane", "bus_lane", "cycle_lane")

# The least, the usual and the greatest width of each type of strip.
WIDTHS_M: dict[StripType, tuple[float, float, float]] = {
    "lane": (2.4, 3.5, 6.0),
    "bus_lane": (2.8, 3.5, 6.0),
    "cycle_lane": (1.0, 1.8, 4.0),
    "turn_lane": (2.4, 3.3, 6.0),
    "parking": (2.0, 2.2, 3.5),
    "median": (0.5, 2.0, 30.0),
    "buffer": (0.3, 0.6, 6.0),
    "verge": (0.9, 0.9, 10.0),
    "sidewalk": (1.5, 3.0, 8.0),
}
# The keys that a `section` stands in for.
SHORTHAND = (
    *("lanes", "back_lanes", "one_way", "sidewalks", "lane_width_m", "median_m", "turn_lane"),
    *("bike_lanes", "bike_buffer_m", "bus_lanes", "parking", "verge_m"),
    *("left_sidewalk_m", "right_sidewalk_m"),
)


def _width_of(strip: StripType) -> Any:
    return Field(ge=WIDTHS_M[strip][0], le=WIDTHS_M[strip][2])


class Strip(Section):
    type: Annotated[StripType, AnyCase]
    """What it is for."""
    width_m: Number | None = None
    """Its width, in metres. By default, the usual one for its type."""
    direction: Annotated[Literal["forward", "back"], AnyCase] | None = None
    """Of a lane of any sort. By default, it runs with its side of the road."""
    kinds: Kinds | None = None
    """Who may use a lane. By default, whoever fits, or those whom its type names."""
    speed_limit_kmh: SpeedLimit | None = None
    """A lane's own speed limit, in km/h."""

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        least_m, _, most_m = WIDTHS_M[self.type]
        if self.width_m is not None and not least_m <= self.width_m <= most_m:
            raise ValueError(
                f"a {self.type} is from {least_m:g} to {most_m:g} m wide, not {self.width_m:g}"
            )
        for key in ("direction", "kinds", "speed_limit_kmh"):
            if getattr(self, key) is not None and self.type not in TRAVELLED:
                raise ValueError(f"a {self.type} takes no {key}")
        if self.type == "cycle_lane" and set(self.kinds or ()) - {"bicycle"}:
            raise ValueError("a cycle_lane is for bicycles alone")
        return self


# A type alone stands for a strip of its usual width.
AnyStrip = Annotated[
    Strip, BeforeValidator(lambda value: {"type": value} if isinstance(value, str) else value)
]


class Road(RoadConditions):
    start: Name = Field(alias="from")
    """The junction or gate where it starts."""
    end: Name = Field(alias="to")
    """The junction or gate where it ends."""
    name: Title = ""
    """A title for people to read. Several roads may share one."""
    via: Annotated[list[Waypoint], Field(max_length=10_000)] = []
    """Points to bend at, as `[x, y]` or `[x, y, height]`. Each corner is rounded."""
    section: Annotated[list[AnyStrip], Field(min_length=1, max_length=MAX_STRIPS)] | None = None
    """Its strips from left to right, in place of all the shorthand. A type alone is a strip."""
    lanes: LaneCount = 1
    """The general lanes that run forward."""
    back_lanes: LaneCount | None = None
    """The general lanes that run back. By default, as many as `lanes`."""
    one_way: Flag = False
    """Whether no lanes run back."""
    sidewalks: Sides = "both"
    """The sides that have a sidewalk."""
    lane_width_m: Annotated[Number, _width_of("lane")] = WIDTHS_M["lane"][1]
    """The width of each general lane, in metres."""
    median_m: Annotated[Number, Field(ge=0, le=WIDTHS_M["median"][2])] = 0
    """The width of a median, in metres. From 1.8 m it is a refuge for people who cross."""
    turn_lane: Flag = False
    """Whether it has a centre lane, for turns across traffic at the junction at each end."""
    bike_lanes: Sides = "none"
    """The sides that have a cycle lane."""
    bike_buffer_m: Annotated[Number, Field(ge=0, le=WIDTHS_M["buffer"][2])] = 0
    """The width of a buffer, in metres, which also moves the cycle lanes behind parking."""
    bus_lanes: Sides = "none"
    """The sides that have a lane for buses and cyclists."""
    parking: Sides = "none"
    """The sides that have parking bays."""
    verge_m: Annotated[Number, _width_of("verge")] = WIDTHS_M["verge"][1]
    """The width between each kerb and its sidewalk, in metres."""
    left_sidewalk_m: Annotated[Number, _width_of("sidewalk")] | None = None
    """The width of the left sidewalk, in metres. By default, the level's."""
    right_sidewalk_m: Annotated[Number, _width_of("sidewalk")] | None = None
    """The width of the right sidewalk, in metres. By default, the level's."""
    kinds: Kinds | None = None
    """Who may use its general lanes. By default, whoever fits with 0.25 m to spare."""
    back_speed_limit_kmh: SpeedLimit | None = None
    """The speed limit of the lanes that run back, in km/h, if it differs."""
    speed_limits_kmh: dict[Kind, SpeedLimit] = {}
    """Lower speed limits by kind, in km/h, such as `{ truck = 30 }`."""
    design_vehicle: Annotated[Literal["car", "truck", "bus"], AnyCase] | None = None
    """The largest vehicle that its corners are made to fit. By default, a bus."""
    humps: Annotated[int, Field(strict=True, ge=0, le=100)] = 0
    """How many speed humps it has, evenly spaced at 20 m or more, and taken at 25 km/h."""
    popularity: Annotated[Number, Field(ge=0.01, le=100)] = 1
    """Its weight when the population starts on a road, enters, or turns at random."""
    closed: Flag = False
    """Whether motor traffic is barred. People and cyclists pass."""
    shared: Flag = False
    """Whether it has no kerbs, and people cross anywhere. The limit is 15 km/h by default."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        given = [key for key in SHORTHAND if getattr(self, key) != Road.model_fields[key].default]
        if self.section and given:
            raise ValueError(f"{given[0]} has no effect beside section; leave one out")
        for key in ("back_lanes", "median_m", "turn_lane", "back_speed_limit_kmh"):
            if self.one_way and getattr(self, key):
                raise ValueError(f"a one-way road has no {key}")
        if self.median_m and self.turn_lane:
            raise ValueError("give a median_m or a turn_lane, not both")
        self._check_widths()
        return self

    def _check_widths(self) -> None:
        for key, strip in (("median_m", "median"), ("bike_buffer_m", "buffer")):
            least_m = WIDTHS_M[strip][0]  # type: ignore[index]
            if 0 < getattr(self, key) < least_m:
                raise ValueError(f"{key} is 0, or at least {least_m:g}")
        if self.bike_buffer_m and self.bike_lanes == "none":
            raise ValueError("bike_buffer_m needs bike_lanes")
        for side in ("left", "right"):
            if getattr(self, f"{side}_sidewalk_m") and self.sidewalks not in ("both", side):
                raise ValueError(f"{side}_sidewalk_m needs a sidewalk on the {side}")
        if self.sidewalks == "none" and self.verge_m != WIDTHS_M["verge"][1]:
            raise ValueError("verge_m needs a sidewalk")
