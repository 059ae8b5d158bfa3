"""The section of a level that describes a junction."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from sim3d.errors import suggestion
from sim3d.level.drivers import Drivers
from sim3d.level.fields import (
    AnyCase,
    Flag,
    GreenTime,
    Kinds,
    LaneCount,
    Name,
    Number,
    Point,
    Section,
    Title,
)
from sim3d.level.phase import MAX_PHASES, Phase, PhaseNumber, Words, check_shared, check_sheet

MAX_LEGS = 6
MAX_OFFSET_M = 30
MAX_POCKET_LANES = 3
MAX_CORNER_RADIUS_M = 30
DIRECTIONS = ("left", "straight", "right", "back")

Height = Annotated[Number, Field(ge=-100, le=100)]
Offset = Annotated[Number, Field(ge=-MAX_OFFSET_M, le=MAX_OFFSET_M)]
CornerRadius = Annotated[Number, Field(ge=2, le=MAX_CORNER_RADIUS_M)]
PocketLength = Annotated[Number, Field(ge=10, le=500)]
PocketLanes = Annotated[int, Field(strict=True, ge=1, le=MAX_POCKET_LANES)]
FixedGreen = Annotated[Number, Field(ge=2, le=3600)]
YellowTime = Annotated[Number, Field(ge=1.5, le=60)]
StandardPlan = Literal["concurrent", "lpi", "scramble"]
Control = Literal["none", "yield", "stop", "signal", "roundabout", "mini_roundabout"]

_SIGNAL_KEYS = (
    *("plan", "phases", "protected", "first_green", "green_s", "greens_s", "cycle_s", "walk_s"),
    *("head_start_s", "arrow_s", "offset_s", "actuated", "turn_on_red", "yellows_s"),
    *("two_stage", "coordinated", "controller"),
)
# What a junction that another's controller runs still says for itself.
_KEYS_OF_A_SHARER = ("controller", "phases", "turn_on_red", "two_stage")
_TIMED_BY_STEPS = ("walk_s", "head_start_s", "yellows_s")
_WITH_CORNERS = tuple(control for control in get_args(Control) if control != "roundabout")
_SHAPING_KEYS = ("kerb_extensions", "refuges", "raised_crossings", "slip_lanes", "corner_radii_m")
_KEYS_OF_ROADS = (
    *("signs_on", "crosswalks", "turns", "banned_turns", "lane_use", "turns_into", "pockets"),
    *("protected", "greens_s", "yellows_s", "offsets_m"),
    *_SHAPING_KEYS,
    *("beacons", "cycle_boxes"),
)
CONTROLS_BY_KEY = {
    "signs_on": ("stop", "yield"),
    "driveway": ("none", "stop", "yield"),
    **dict.fromkeys(("radius_m", "ring_lanes"), ("roundabout",)),
    **dict.fromkeys(("widen_m", "sharp_corners", "corner_radius_m"), _WITH_CORNERS),
    **dict.fromkeys(
        ("kerb_extensions", "slip_lanes", "offsets_m", "corner_radii_m", "turns_into"),
        _WITH_CORNERS,
    ),
    "beacons": tuple(control for control in get_args(Control) if control != "signal"),
    "cycle_boxes": ("signal",),
    **dict.fromkeys(_SIGNAL_KEYS, ("signal",)),
}
_OVERRIDES = {
    "phases": ("plan", "protected", "first_green", "greens_s", "arrow_s"),
    "cycle_s": ("green_s",),
    "controller": tuple(key for key in _SIGNAL_KEYS if key not in _KEYS_OF_A_SHARER),
    "corner_radius_m": ("widen_m",),
}


class Pockets(Section):
    left_m: PocketLength | None = None
    right_m: PocketLength | None = None
    left_lanes: PocketLanes = 1
    right_lanes: PocketLanes = 1

    @model_validator(mode="after")
    def _lanes_have_a_length(self) -> Self:
        for side in ("left", "right"):
            if getattr(self, f"{side}_lanes") > 1 and not getattr(self, f"{side}_m"):
                raise ValueError(f"{side}_lanes needs {side}_m")
        return self


class MovementCount(Section):
    """What was counted making one movement."""

    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    per_hour: Annotated[Number, Field(ge=0, le=50_000)]
    label: Annotated[str, Field(max_length=20)] = ""  # such as NBL


class Junction(Section):
    at: Point
    name: Title = ""  # such as "Main & Elm"
    height_m: Height = 0
    control: Annotated[Control, AnyCase] = "none"
    signs_on: list[Name] | None = None
    radius_m: Annotated[Number, Field(ge=10, le=100)] | None = None
    ring_lanes: Annotated[int, Field(strict=True, ge=1, le=2)] = 1
    widen_m: Annotated[Number, Field(ge=0, le=20)] = 0
    sharp_corners: Flag = False
    driveway: Flag = False  # measures look through it, to the next junction
    corner_radius_m: CornerRadius | None = None
    corner_radii_m: dict[Name, CornerRadius] = {}  # on the kerb side of those who come in by each
    offsets_m: dict[Name, tuple[Offset, Offset]] = {}  # east and north, to where a road ends
    crosswalks: list[Name] | None = None
    kerb_extensions: list[Name] = []
    refuges: list[Name] = []
    raised_crossings: list[Name] = []
    beacons: list[Name] = []
    slip_lanes: list[Name] = []
    cycle_boxes: list[Name] = []
    turns: dict[Name, Annotated[list[Name], Field(min_length=1)]] = {}
    banned_turns: dict[Name, dict[Name, Kinds]] = {}  # by road, then by way out
    lane_use: dict[Name, list[Words]] = {}
    turns_into: dict[Name, dict[Name, list[LaneCount]]] = {}  # by road, then by way out
    pockets: dict[Name, Pockets] = {}
    drivers: Drivers = Drivers()
    counts: Annotated[list[MovementCount], Field(max_length=MAX_LEGS**2)] = []

    plan: Annotated[StandardPlan, AnyCase] = "concurrent"
    phases: Annotated[list[Phase], Field(max_length=MAX_PHASES)] = []
    coordinated: list[PhaseNumber] = []
    controller: Name | None = None  # the junction whose controller runs this one too
    protected: list[Name] | None = None
    first_green: Name | None = None
    green_s: GreenTime | None = None
    greens_s: dict[Name, FixedGreen] = {}
    yellows_s: dict[Name, YellowTime] = {}
    cycle_s: Annotated[Number, Field(ge=20, le=400)] | None = None
    walk_s: Annotated[Number, Field(ge=7, le=120)] | None = None
    head_start_s: Annotated[Number, Field(ge=3, le=7)] | None = None
    arrow_s: GreenTime | None = None
    offset_s: Annotated[Number, Field(ge=-400, le=400)] = 0
    actuated: Flag = False
    turn_on_red: Flag = False
    two_stage: Flag = False

    @model_validator(mode="before")
    @classmethod
    def _head_start_implies_its_plan(cls, data: Any) -> Any:
        has_head_start = isinstance(data, dict) and data.get("head_start_s") is not None
        is_signal = has_head_start and str(data.get("control")).strip().lower() == "signal"
        return {"plan": "lpi"} | data if is_signal and not data.get("phases") else data

    @model_validator(mode="after")
    def _keys_suit_the_control(self) -> Self:
        given = self._given()
        for key, controls in CONTROLS_BY_KEY.items():
            if key in given and self.control not in controls:
                raise ValueError(f"{key} needs control = {' or '.join(map(repr, controls))}")
        self.drivers.check_control(self.control)
        if self.signs_on == []:
            raise ValueError("signs_on is empty; for no signs use control = 'none'")
        for key, overridden in _OVERRIDES.items():
            for other in overridden:
                if key in given and other in given:
                    raise ValueError(f"{other} has no effect beside {key}; leave one out")
        if self.head_start_s and not self.phases and self.plan != "lpi":
            raise ValueError(
                f"head_start_s has no effect beside plan = {self.plan!r}; leave one out"
            )
        if self.head_start_s and self.phases and not any(p.green and p.walk for p in self.phases):
            raise ValueError("head_start_s has no effect, as no phase has both green and walk")
        if self.actuated and self.offset_s and not self.coordinated:
            raise ValueError(
                "offset_s has no effect beside actuated, unless phases are coordinated"
            )
        return self

    @model_validator(mode="after")
    def _phases_suit_the_controller(self) -> Self:
        if self.controller:
            check_shared(self.phases)
        elif self.phases:
            check_sheet(self.phases, self.actuated, self.coordinated)
        if any(phase.steps for phase in self.phases):
            for key in (key for key in _TIMED_BY_STEPS if getattr(self, key)):
                raise ValueError(f"{key} has no effect beside steps; leave one out")
        return self

    @property
    def timing(self) -> dict[str, object]:
        """The keys that are set, of those that apply to a whole controller."""
        given = self._given()
        return {key: given[key] for key in _SIGNAL_KEYS if key in given and key != "protected"}

    @property
    def names_roads(self) -> bool:
        """Whether any key singles out a road."""
        return bool(self.phases or self.coordinated) or any(self._named_roads())

    @property
    def shapes_roads(self) -> bool:
        """Whether it builds anything on one of its roads."""
        return any(getattr(self, key) for key in _SHAPING_KEYS)

    def end_of(self, road: str) -> tuple[float, float]:
        """Where a road's centre line ends."""
        (x, y), (east_m, north_m) = self.at, self.offsets_m.get(road, (0.0, 0.0))
        return x + east_m, y + north_m

    def check_roads(self, place: str, roads: list[str]) -> None:
        """Check the names against the roads that end here."""
        if not 1 <= len(roads) <= MAX_LEGS:
            raise ValueError(f"{place}: a junction joins 1 to {MAX_LEGS} roads, not {len(roads)}")
        for key, road in self._named_roads():
            if road not in roads:
                cause = f"no road named {road!r} ends here; {suggestion(road, roads)}"
                raise ValueError(f"{place}.{key}: {cause}")
        for road in (count.start for count in self.counts):
            if road not in roads:
                cause = f"no road named {road!r} ends here; {suggestion(road, roads)}"
                raise ValueError(f"{place}.counts: {cause}")
        for key, word in self._named_turns():
            if word not in roads and word.lower() not in DIRECTIONS:
                hint = suggestion(word, [*DIRECTIONS, *roads])
                raise ValueError(f"{place}.{key}: {word!r} is no way out of here; {hint}")

    def _given(self) -> dict[str, object]:
        """The keys that differ from their defaults."""
        values = ((key, getattr(self, key)) for key in self.model_fields_set)
        return {
            key: value
            for key, value in values
            if value != _DEFAULTS[key] and (key, value) != ("protected", [])
        }

    def _named_roads(self) -> Iterator[tuple[str, str]]:
        for key in _KEYS_OF_ROADS:
            for road in getattr(self, key) or ():
                yield key, road
        if self.first_green:
            yield "first_green", self.first_green

    def _named_turns(self) -> Iterator[tuple[str, str]]:
        for key in ("turns", "banned_turns", "lane_use", "turns_into"):
            for road, items in getattr(self, key).items():
                yield from ((f"{key}.{road}", word) for item in items for word in item.split())


_DEFAULTS = {key: field.default for key, field in Junction.model_fields.items()}
