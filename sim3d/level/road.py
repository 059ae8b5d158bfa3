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
    width_m: Number | None = None
    direction: Annotated[Literal["forward", "back"], AnyCase] | None = None
    kinds: Kinds | None = None
    speed_limit_kmh: SpeedLimit | None = None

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
    end: Name = Field(alias="to")
    name: Title = ""
    via: Annotated[list[Waypoint], Field(max_length=10_000)] = []
    section: Annotated[list[AnyStrip], Field(min_length=1, max_length=MAX_STRIPS)] | None = None
    lanes: LaneCount = 1
    back_lanes: LaneCount | None = None
    one_way: Flag = False
    sidewalks: Sides = "both"
    lane_width_m: Annotated[Number, _width_of("lane")] = WIDTHS_M["lane"][1]
    median_m: Annotated[Number, Field(ge=0, le=WIDTHS_M["median"][2])] = 0
    turn_lane: Flag = False
    bike_lanes: Sides = "none"
    bike_buffer_m: Annotated[Number, Field(ge=0, le=WIDTHS_M["buffer"][2])] = 0
    bus_lanes: Sides = "none"
    parking: Sides = "none"
    verge_m: Annotated[Number, _width_of("verge")] = WIDTHS_M["verge"][1]
    left_sidewalk_m: Annotated[Number, _width_of("sidewalk")] | None = None
    right_sidewalk_m: Annotated[Number, _width_of("sidewalk")] | None = None
    kinds: Kinds | None = None
    back_speed_limit_kmh: SpeedLimit | None = None
    speed_limits_kmh: dict[Kind, SpeedLimit] = {}
    design_vehicle: Annotated[Literal["car", "truck", "bus"], AnyCase] | None = None
    humps: Annotated[int, Field(strict=True, ge=0, le=100)] = 0
    popularity: Annotated[Number, Field(ge=0.01, le=100)] = 1
    closed: Flag = False
    shared: Flag = False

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
