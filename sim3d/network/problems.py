"""Lets a caller hear of every part that cannot be built, rather than only of the first."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from sim3d.errors import LevelError


class Fault(Enum):
    KERBS = auto()  # the roads meet too sharply, or do not fit on the roundabout
    GROUP = auto()  # too many junctions act as one
    SHORT = auto()  # a road leaves no room for a bus, and cannot become part of a junction
    CROSSWALKS = auto()
    LANES = auto()  # the turns or lanes that are asked for do not exist
    TURNS = auto()  # a bus does not fit, or a lane has no way through
    POCKET = auto()
    GRADE = auto()
    OVERLAP = auto()
    STOP = auto()  # a bus stop does not fit
    SIGNAL = auto()
    TRAP = auto()  # traffic can never reach a gate


class Problem(NamedTuple):
    fault: Fault
    places: tuple[str, ...]
    roads: tuple[str, ...]
    message: str


class BuildError(LevelError):
    """A refusal that knows which places and roads it is about."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class Problems:
    """Passes refusals on, unless it is told to collect them."""

    def __init__(self, *, collects: bool = False) -> None:
        self._collects = collects
        self.found: list[Problem] = []

    @contextmanager
    def about(
        self, fault: Fault, places: Iterable[str] = (), roads: Iterable[str] = ()
    ) -> Iterator[None]:
        try:
            yield
        except LevelError as error:
            problem = Problem(fault, tuple(places), tuple(roads), str(error))
            if not self._collects:
                raise (error if isinstance(error, BuildError) else BuildError(problem)) from None
            if problem not in self.found:
                self.found.append(problem)
