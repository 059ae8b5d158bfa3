"""A phase of a signal, as a timing sheet gives it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim3d.level.fields import AnyCase, Flag, Name, Number, Section

MAX_PHASES = 32
MAX_RINGS = 4
MAX_BARRIERS = 8

Words = Annotated[str, Field(min_length=1, max_length=300)]  # separated by spaces
PhaseNumber = Annotated[int, Field(strict=True, ge=1, le=99)]
Duration = Annotated[Number, Field(ge=1, le=400)]
Recall = Literal["none", "min", "max", "ped"]

MOVEMENT_KEYS = ("green", "permitted", "walk")
ACTUATED_KEYS = ("max_green_s", "passage_s", "recall", "dual_entry")


class Phase(Section):
    number: PhaseNumber | None = None  # by default, its place in the list
    ring: Annotated[int, Field(strict=True, ge=1, le=MAX_RINGS)] = 1
    barrier: Annotated[int, Field(strict=True, ge=1, le=MAX_BARRIERS)] = 1
    green: list[Words] = []  # a road, then its directions or ways out if not all of them
    permitted: list[Words] = []
    walk: list[Name] = []
    green_s: Duration | None = None
    split_s: Duration | None = None
    min_green_s: Duration | None = None
    max_green_s: Duration | None = None
    passage_s: Annotated[Number, Field(ge=0, le=30)] | None = None
    yellow_s: Annotated[Number, Field(ge=1, le=60)] | None = None
    red_clearance_s: Annotated[Number, Field(ge=0, le=60)] | None = None
    walk_s: Duration | None = None
    flashing_s: Duration | None = None
    head_start_s: Annotated[Number, Field(ge=1, le=30)] | None = None
    recall: Annotated[Recall, AnyCase] = "none"
    dual_entry: Flag = False

    @model_validator(mode="after")
    def _times_agree(self) -> Self:
        if self.green_s and self.split_s:
            raise ValueError("green_s has no effect beside split_s; leave one out")
        if self.min_green_s and self.max_green_s and self.min_green_s > self.max_green_s:
            raise ValueError("min_green_s is more than max_green_s")
        return self

    @property
    def given(self) -> list[str]:
        """The keys that differ from their defaults."""
        return list(self.model_dump(exclude_defaults=True))
