"""The kinds of value that a level holds, with their limits."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sim3d.errors import suggestion

MAX_COORDINATE_M = 100_000
MAX_POPULATION = 200_000
MAX_LANES = 10
MAX_CORNERS = 2_000
TOP_SPEED_LIMIT_KMH = 130

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
# Names end up in signal ids and CSV cells, so they hold no spaces and cannot start a formula.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=60)]
Title = Annotated[str, Field(pattern=r"^\P{Cc}*$", max_length=100)]
Kind = Annotated[Literal["car", "suv", "truck", "bus", "bicycle"], AnyCase]
Kinds = Annotated[list[Kind], Field(min_length=1)]
Number = Annotated[float, Field(strict=True)]
Flag = Annotated[bool, Field(strict=True)]
Coordinate = Annotated[Number, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Point = tuple[Coordinate, Coordinate]
Longitude = Annotated[Number, Field(ge=-180, le=180)]
Latitude = Annotated[Number, Field(ge=-90, le=90)]
Outline = Annotated[list[Point], Field(min_length=3, max_length=MAX_CORNERS)]
Count = Annotated[int, Field(strict=True, ge=0, le=MAX_POPULATION)]
LaneCount = Annotated[int, Field(strict=True, ge=1, le=MAX_LANES)]
Share = Annotated[Number, Field(ge=0, le=1e6)]
SpeedLimit = Annotated[Number, Field(ge=10, le=TOP_SPEED_LIMIT_KMH)]
GreenTime = Annotated[Number, Field(ge=5, le=180)]


class Section(BaseModel):
    """A table of a level. The docstring under each of its keys is that key's row in the manual."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_for_unknown_keys(cls, data: Any) -> Any:
        known = _keys_of(cls)
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}; {suggestion(key, known)}")
        return data


@cache
def _keys_of(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


class Shares(Section):
    """Relative shares. One that is left out is zero."""

    @model_validator(mode="after")
    def _has_a_share(self) -> Any:
        if not any(self.model_dump().values()):
            raise ValueError("at least one share must be above zero")
        return self
