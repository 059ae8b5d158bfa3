"""A phase of a signal, as a timing sheet gives it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim3d.level.fields import AnyCase, Flag, Name, Number, Section

MAX_PHASES = 32
MAX_RINGS = 4
MAX_BARRIERS = 8
MAX_STEPS = 100

Words = Annotated[str, Field(min_length=1, max_length=300)]  # separated by spaces
PhaseNumber = Annotated[int, Field(strict=True, ge=1, le=99)]
Duration = Annotated[Number, Field(ge=1, le=400)]
Recall = Literal["none", "min", "max", "ped"]

MOVEMENT_KEYS = ("green", "permitted", "walk")
ACTUATED_KEYS = ("max_green_s", "passage_s", "recall", "dual_entry")
STEP_KEYS = ("green", "yellow", "walk", "flashing")
_TIMED_BY_STEPS = ("yellow_s", "red_clearance_s", "walk_s", "flashing_s", "head_start_s")


class Step(Section):
    """What is shown for part of the change to the next phase. All else is red."""

    seconds: Annotated[Number, Field(ge=0.1, le=400)] | None = None
    """How long it lasts."""
    green: list[Words] = []
    """The movements that have green."""
    yellow: list[Words] = []
    """The movements that have yellow."""
    walk: list[Name] = []
    """The roads whose crosswalks show WALK."""
    flashing: list[Name] = []
    """The roads whose crosswalks show flashing DON'T WALK."""


class Phase(Section):
    number: PhaseNumber | None = None
    """By default, its place in the list. With a number and a time, it may serve nobody."""
    ring: Annotated[int, Field(strict=True, ge=1, le=MAX_RINGS)] = 1
    """The ring that runs it."""
    barrier: Annotated[int, Field(strict=True, ge=1, le=MAX_BARRIERS)] = 1
    """Which side of the barriers it lies on."""
    green: list[Words] = []
    """The movements with green: each a road in, then its ways out if not all of them."""
    permitted: list[Words] = []
    """The movements that go, but give way. One with `green` elsewhere calls only that phase."""
    walk: list[Name] = []
    """The roads whose crosswalks show WALK."""
    green_s: Duration | None = None
    """Its green, in seconds. By default, as in a named plan."""
    split_s: Duration | None = None
    """Its green, yellow and red clearance together, in seconds, in place of `green_s`."""
    min_green_s: Duration | None = None
    """The green that no gap or command cuts short, in seconds; 5 by default."""
    max_green_s: Duration | None = None
    """The longest green, in seconds from a rival's call, or from its start if coordinated."""
    passage_s: Annotated[Number, Field(ge=0, le=30)] | None = None
    """How long its green outlasts the last call, in seconds; 1 by default."""
    yellow_s: Annotated[Number, Field(ge=1, le=60)] | None = None
    """Its yellow, in seconds. By default, by the formula."""
    red_clearance_s: Annotated[Number, Field(ge=0, le=60)] | None = None
    """Its all-red, in seconds, and at least a tick. By default, by the formula."""
    walk_s: Duration | None = None
    """Its WALK, in seconds. By default, what the green leaves."""
    flashing_s: Duration | None = None
    """Its flashing DON'T WALK, in seconds. By default, by the formula."""
    head_start_s: Annotated[Number, Field(ge=1, le=30)] | None = None
    """How long WALK leads the green, in seconds. It comes out of the green."""
    recall: Annotated[Recall, AnyCase] = "none"
    """Serves it with no call: for its minimum green, in full, or with WALK."""
    dual_entry: Flag = False
    """Whether it runs with no call when another ring enters its side of the barrier."""
    may_meet: Flag = False
    """Whether its movements may cross each other, and its crosswalks."""
    steps: Annotated[list[Step], Field(max_length=MAX_STEPS)] = []
    """The change to the next phase, in place of its yellow, all-red and times for people."""

    @model_validator(mode="after")
    def _times_agree(self) -> Self:
        if self.green_s and self.split_s:
            raise ValueError("green_s has no effect beside split_s; leave one out")
        if self.min_green_s and self.max_green_s and self.min_green_s > self.max_green_s:
            raise ValueError("min_green_s is more than max_green_s")
        for key in (key for key in _TIMED_BY_STEPS if self.steps and key in self.given):
            raise ValueError(f"{key} has no effect beside steps; leave one out")
        return self

    @property
    def given(self) -> list[str]:
        """The keys that differ from their defaults."""
        return [key for key, value in self if value != _DEFAULTS[key]]

    @property
    def movements(self) -> list[str]:
        """All that it and its steps name."""
        in_steps = [item for step in self.steps for item in step.green + step.yellow]
        return self.green + self.permitted + in_steps


_DEFAULTS = {key: field.default for key, field in Phase.model_fields.items()}


def numbers_of(phases: list[Phase]) -> list[int]:
    return [phase.number or place for place, phase in enumerate(phases, 1)]


def check_sheet(phases: list[Phase], is_actuated: bool, coordinated: list[int]) -> None:
    """Of a junction that has its own controller."""
    numbers = _distinct_numbers(phases)
    for index, phase in enumerate(phases):
        idle = [] if is_actuated else [key for key in ACTUATED_KEYS if key in phase.given]
        if idle:
            raise ValueError(f"phases[{index}].{idle[0]} needs actuated = true")
        if phase.max_green_s and (phase.green_s or phase.split_s) and not coordinated:
            raise ValueError(
                f"phases[{index}]: with no coordinated phases, give max_green_s or "
                f"{'green_s' if phase.green_s else 'split_s'}, not both"
            )
    for number in coordinated:
        if number not in numbers:
            raise ValueError(f"coordinated: no phase has the number {number}")
    if any(phase.steps for phase in phases):
        _check_steps(phases)


def _check_steps(phases: list[Phase]) -> None:
    for index, phase in enumerate(phases):
        if not phase.steps:
            raise ValueError(f"phases[{index}]: needs steps, as another phase has them")
        if (phase.ring, phase.barrier) != (1, 1):
            raise ValueError(f"phases[{index}]: steps need one ring and no barrier")
        if not all(step.seconds for step in phase.steps):
            raise ValueError(f"phases[{index}].steps: each needs its seconds")
        if sum(step.seconds or 0 for step in phase.steps) < 1 - 1e-9:
            raise ValueError(f"phases[{index}].steps: must last at least 1 s in all")


def check_shared(phases: list[Phase]) -> None:
    """Of a junction that another's controller runs."""
    if not phases:
        raise ValueError("controller needs phases, to say who goes here in each")
    _distinct_numbers(phases)
    for index, phase in enumerate(phases):
        if phase.number is None:
            raise ValueError(f"phases[{index}]: beside controller, each phase needs its number")
        times = [key for key in phase.given if key not in ("number", "steps", *MOVEMENT_KEYS)]
        for key in times + ["steps.seconds" for step in phase.steps if step.seconds]:
            raise ValueError(f"phases[{index}].{key}: belongs at the junction of the controller")


def _distinct_numbers(phases: list[Phase]) -> list[int]:
    numbers = numbers_of(phases)
    for number in numbers:
        if numbers.count(number) > 1:
            raise ValueError(f"phases: two have the number {number}")
    return numbers
