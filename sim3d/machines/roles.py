"""A role gives some of the agents a chart and a look of their own."""

import keyword
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from PIL import ImageColor

from sim3d.errors import suggestion
from sim3d.machines.behaviours import NAMED_TARGETS
from sim3d.machines.chart import Chart

VEHICLE_BODIES, PERSON_BODIES = ("car", "suv", "truck", "bus", "bicycle"), ("pedestrian", "slow")
PERSON_MODELS = (
    "person",
    *(f"person_{each}" for each in ("with_backpack", "in_skirt", "in_coat", "with_cane")),
)
RESERVED = (
    *VEHICLE_BODIES,
    "vehicle",
    "pedestrian",
    "signal",
    "cyclist",
    "weather",
    *NAMED_TARGETS,
)
_PLAYED = ("vehicle", "cyclist", "pedestrian")
MAX_COUNT, MAX_SEATS = 10**6, 200


class Look(NamedTuple):
    """How a role's agents are drawn. Colours are 0xRRGGBB, or -1 for none."""

    colour: int = -1
    beacon: int = -1
    model: str = ""  # a bundled one's name, or a file
    is_person: bool = False

    @property
    def has_file(self) -> bool:
        return self.model not in ("", *(PERSON_MODELS if self.is_person else VEHICLE_BODIES))

    def portable(self) -> "Look":
        """Without a file, which is of use only on one machine."""
        return self._replace(model="") if self.has_file else self


@dataclass(frozen=True)
class Role:
    """Played by a `share` of all newcomers, or by `count` of them at a time; or placed by hand."""

    name: str  # one word, by which guards name those who play it
    chart: Chart  # a `VehicleMachine()`, `CyclistMachine()` or `PedestrianMachine()`
    _: KW_ONLY
    share: float = 0  # the chance that a newcomer plays it
    #: or so many at a time, each replaced by the next newcomer; such people walk alone
    count: int = 0
    #: `car`, `suv`, `truck`, `bus`, `bicycle`, or `slow` for a person; by default, as the level's
    #: mix
    body: str = ""
    seats: int = 4  # for those who `get_in`, up to 200
    colour: str = ""  # a CSS colour, such as `gold` or `#ff8800`
    model: str | Path = ""  # the name of a bundled vehicle or person, or a glTF file
    beacon: str = ""  # the colour of a flashing light
    beacon_in: str = ""  # the only state or group in which that is lit

    def __post_init__(self) -> None:
        try:
            self._check_cast()
            self._check_look()
        except ValueError as error:
            raise ValueError(f"role {self.name!r}: {error}") from None

    @property
    def is_person(self) -> bool:
        return self.chart.name == "pedestrian"

    @property
    def look(self) -> Look:
        return Look(_colour(self.colour), _colour(self.beacon), str(self.model), self.is_person)

    def _check_cast(self) -> None:
        name = self.name
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise ValueError("a name is one word, such as crossing_guard")
        if name in RESERVED:
            raise ValueError("that name is taken")
        if not isinstance(self.chart, Chart) or self.chart.name not in _PLAYED:
            raise ValueError(
                "its chart is a VehicleMachine(), CyclistMachine() or PedestrianMachine(), with "
                "the brackets"
            )
        if not (isinstance(self.share, Real) and 0 <= self.share <= 1):
            raise ValueError(f"a share is from 0 to 1, not {self.share!r}")
        for key, most in (("count", MAX_COUNT), ("seats", MAX_SEATS)):
            if not (isinstance(value := getattr(self, key), Integral) and 0 <= int(value) <= most):
                raise ValueError(f"{key} is a whole number from 0 to {most:,}, not {value!r}")
        if self.share and self.count:
            raise ValueError("give a share or a count, not both")

    def _check_look(self) -> None:
        _check_among("body", self.body, PERSON_BODIES if self.is_person else VEHICLE_BODIES)
        _check_among("state", self.beacon_in, self.chart.machine.paths)
        if Path(self.model).suffix.lower() not in (".glb", ".gltf"):
            _check_among(
                "model", str(self.model), PERSON_MODELS if self.is_person else VEHICLE_BODIES
            )
        if self.beacon_in and not self.beacon:
            raise ValueError("beacon_in needs a beacon, such as beacon='blue'")
        for colour in (self.colour, self.beacon):
            _colour(colour)


def _check_among(what: str, name: str, known: Iterable[str]) -> None:
    if name and name not in known:
        raise ValueError(f"unknown {what} {name!r}; {suggestion(str(name), known)}")


def _colour(text: str) -> int:
    if not text:
        return -1
    try:
        red, green, blue = ImageColor.getrgb(text)[:3]
    except (ValueError, TypeError, AttributeError):
        raise ValueError(f"a colour is a name or '#rrggbb', not {text!r}") from None
    return red << 16 | green << 8 | blue
