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

SIGNAL_KEYS = (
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
    **dict.fromkeys(SIGNAL_KEYS, ("signal",)),
}
REPLACED_BY_KEY = {
    "phases": ("plan", "protected", "first_green", "greens_s", "arrow_s"),
    "cycle_s": ("green_s",),
    "controller": tuple(key for key in SIGNAL_KEYS if key not in _KEYS_OF_A_SHARER),
    "corner_radius_m": ("widen_m",),
}


class Pockets(Section):
    left_m: PocketLength | None = None
    """The length of an extra lane for left turns, in metres."""
    right_m: PocketLength | None = None
    """The length of an extra lane for right turns, in metres."""
    left_lanes: PocketLanes = 1
    """How many lanes wide the left pocket is. Drivers take the emptier."""
    right_lanes: PocketLanes = 1
    """How many lanes wide the right pocket is."""

    @model_validator(mode="after")
    def _lanes_have_a_length(self) -> Self:
        for side in ("left", "right"):
            if getattr(self, f"{side}_lanes") > 1 and not getattr(self, f"{side}_m"):
                raise ValueError(f"{side}_lanes needs {side}_m")
        return self


class MovementCount(Section):
    """What was counted making one movement."""

    start: Name = Field(alias="from")
    """The road in, which ends at this junction."""
    end: Name = Field(alias="to")
    """The road out. Where junctions act as one, it may end at another of them."""
    per_hour: Annotated[Number, Field(ge=0, le=50_000)]
    """The motor vehicles counted in an hour."""
    label: Annotated[str, Field(max_length=20)] = ""
    """What the count calls the movement, such as `NBL`."""


class Junction(Section):
    at: Point
    """Its middle."""
    name: Title = ""
    """A title for people to read, such as "Main & Elm"."""
    height_m: Height = 0
    """Its height, in metres."""
    control: Annotated[Control, AnyCase] = "none"
    """The rule that says who goes first."""
    signs_on: list[Name] | None = None
    """The roads that have the sign. By default, all."""
    radius_m: Annotated[Number, Field(ge=10, le=100)] | None = None
    """Of the outer lane's line, in metres. By default 14, or 20 with two lanes, or more to fit."""
    ring_lanes: Annotated[int, Field(strict=True, ge=1, le=2)] = 1
    """The lanes round the ring."""
    widen_m: Annotated[Number, Field(ge=0, le=20)] = 0
    """Moves the kerbs back by at least so many metres."""
    sharp_corners: Flag = False
    """Lets the kerbs between roads under 40 degrees apart come to a point, as at a slip road."""
    driveway: Flag = False
    """Whether measures look through it, and count its delay and queues at the next junction."""
    corner_radius_m: CornerRadius | None = None
    """Of all its kerbs, in metres. By default, what the design vehicle needs."""
    corner_radii_m: dict[Name, CornerRadius] = {}
    """By road in, the radius of the corner on its kerb side, in metres. It grows to fit."""
    offsets_m: dict[Name, tuple[Offset, Offset]] = {}
    """By road, where it ends, up to 30 m east and north of the middle, as at a stagger."""
    crosswalks: list[Name] | None = None
    """The roads that have a crosswalk, in place of the usual ones; `[]` for none."""
    kerb_extensions: list[Name] = []
    """The roads whose kerbs come out over their parking, to shorten the crosswalk."""
    refuges: list[Name] = []
    """The roads that get a refuge in their centre turn lane or buffer."""
    raised_crossings: list[Name] = []
    """The roads whose crosswalk is raised, and taken at 20 km/h."""
    beacons: list[Name] = []
    """The roads whose zebra has flashing beacons, at which at least 86% of drivers yield."""
    slip_lanes: list[Name] = []
    """The roads whose turn to the kerb side passes an island, and any signal, to give way."""
    cycle_boxes: list[Name] = []
    """The roads on which drivers stop 5 m short of the line, and leave that to cyclists."""
    turns: dict[Name, Annotated[list[Name], Field(min_length=1)]] = {}
    """By road in, its only ways out. By default, all that fit."""
    banned_turns: dict[Name, dict[Name, Kinds]] = {}
    """By road in and way out, the kinds barred: `banned_turns.side.left = ["truck"]`."""
    lane_use: dict[Name, list[Words]] = {}
    """By road in, each lane's ways out, left to right with pockets: `["left", "left right"]`."""
    turns_into: dict[Name, dict[Name, list[LaneCount]]] = {}
    """By road in and way out, the lanes entered, from 1 at the left. By default, the nearest."""
    pockets: dict[Name, Pockets] = {}
    """By road in, its extra turning lanes."""
    drivers: Drivers = Drivers()
    """The calibration on the roads coming in, in place of the level's."""
    counts: Annotated[list[MovementCount], Field(max_length=MAX_LEGS**2)] = []
    """Counted volumes, to fit routes to and to compare results with."""

    plan: Annotated[StandardPlan, AnyCase] = "concurrent"
    """When people cross: with the green beside them, with a head start, or in their own phase."""
    phases: Annotated[list[Phase], Field(max_length=MAX_PHASES)] = []
    """A timing sheet."""
    coordinated: list[PhaseNumber] = []
    """The numbers of the phases that keep in step. A named plan's count from 1."""
    controller: Name | None = None
    """The junction whose controller runs this one too."""
    protected: list[Name] | None = None
    """The roads whose turn across traffic goes only on an arrow, just before their green."""
    first_green: Name | None = None
    """A road whose phase runs first, after its arrow if it has one."""
    green_s: GreenTime | None = None
    """The green of each phase, in seconds. By default 26, or what people need to cross."""
    greens_s: dict[Name, FixedGreen] = {}
    """By road, a fixed green for its phase, in seconds. Of two in a phase, the longer holds."""
    yellows_s: dict[Name, YellowTime] = {}
    """By road, a fixed yellow, in seconds. One too short to stop in is refused."""
    cycle_s: Annotated[Number, Field(ge=20, le=400)] | None = None
    """The cycle, in seconds. Greens that are not fixed share what is left evenly."""
    walk_s: Annotated[Number, Field(ge=7, le=120)] | None = None
    """How long WALK shows, in seconds. By default, what the green leaves."""
    head_start_s: Annotated[Number, Field(ge=3, le=7)] | None = None
    """How long WALK leads the green, in seconds; 5 by default. It implies the plan `lpi`."""
    arrow_s: GreenTime | None = None
    """The green of an arrow, in seconds; 10 by default. Without `protected`, all get one."""
    offset_s: Annotated[Number, Field(ge=-400, le=400)] = 0
    """When the first phase starts, or the first of the `coordinated`, in seconds."""
    actuated: Flag = False
    """Whether detectors and push buttons call the phases."""
    turn_on_red: Flag = False
    """Whether turns to the kerb side treat red as a stop sign, but not while only people go."""
    two_stage: Flag = False
    """Whether a crosswalk with a refuge is timed for crossing one half at a time."""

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
        for key, overridden in REPLACED_BY_KEY.items():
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
        return {key: given[key] for key in SIGNAL_KEYS if key in given and key != "protected"}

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
